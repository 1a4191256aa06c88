"""Short hashes of rows, by which a model knows its own cohort in another and confirms no single patient."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from multialt.arrays import Floats, Ints, row_hashes

_MOST_ROWS = 20_000
_MOST_COLUMNS = 64
_SLOTS_EACH = 4  # so more than one stranger in five matches a mark
_DISTINCT = 0.9  # with fewer distinct rows than this, strangers' measurements often agree
_STANDARD_ERRORS = 3.5


@dataclass(eq=False)
class Fingerprints:
    """The `marks` of so many `rows`: hashes of their first `columns`, modulo `slots`."""

    marks: Ints
    slots: int
    rows: int
    columns: int

    @classmethod
    def of(cls, values: Floats) -> Self:
        sample = values[:: len(values) // _MOST_ROWS + 1, :_MOST_COLUMNS]
        hashes = _distinct_hashes(sample)
        rows = len(hashes) if len(hashes) > _DISTINCT * len(sample) else 0
        slots = _SLOTS_EACH * len(hashes) + 1
        return cls(np.unique(hashes[:rows] % slots), slots, rows, _MOST_COLUMNS)

    def share_in(self, values: Floats, errors: float = _STANDARD_ERRORS) -> float:
        """About what share of the marked rows are among `values`: 0 if within so many standard `errors`."""
        hashes = _distinct_hashes(values[:, : self.columns])
        chance = len(self.marks) / self.slots
        excess = np.isin(hashes % self.slots, self.marks).sum() - chance * len(hashes)
        if excess <= errors * math.sqrt(len(hashes) * chance * (1 - chance)):
            return 0.0
        return min(1.0, float(excess / (1 - chance) / self.rows))


def _distinct_hashes(values: Floats) -> Ints:
    hashes = row_hashes(list(np.nan_to_num(values.T, nan=np.inf)))
    return np.unique(hashes >> np.uint64(32)).astype(np.int64)
