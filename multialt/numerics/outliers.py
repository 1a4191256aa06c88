"""Bounds on a column that no single row sets."""

import numpy as np

from multialt.arrays import Floats

_SKIPPED = 2
_AVERAGED = 5


def inner_bounds(rows: Floats) -> tuple[Floats, Floats]:
    """Each column's low and high end: the mean of the five values that follow the two most extreme.

    A mean of five is nobody's value. Under 15 rows, fewer are skipped.
    """
    ordered = np.sort(rows, axis=0)
    skipped = min(_SKIPPED, max(len(rows) // _AVERAGED - 1, 0))
    ends = slice(skipped, skipped + _AVERAGED)
    return ordered[ends].mean(axis=0), ordered[::-1][ends].mean(axis=0)
