"""Hashes of rows, by which a model knows its own cohort in another."""

import numpy as np

from multialt.arrays import Floats, Ints, row_hashes

_MOST_COMPARED = 20_000
_FINGERPRINTS = 200


def fingerprints(values: Floats) -> Ints:
    """A 32-bit hash of each row's measurements, by which a cohort knows its own rows in another."""
    hashes = row_hashes([np.nan_to_num(column, nan=np.inf) for column in values.T])
    return np.asarray(hashes >> np.uint64(32), dtype=np.int64)


def sample_of_fingerprints(values: Floats) -> Ints:
    """Some rows' fingerprints; none if the measurements are so coarse that strangers often share them."""
    found = fingerprints(values[:: len(values) // _MOST_COMPARED + 1])
    distinct = np.unique(found)
    return distinct[: _FINGERPRINTS * (len(distinct) > 0.9 * len(found))]
