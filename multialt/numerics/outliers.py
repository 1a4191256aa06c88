"""Bounds on a column that no single row sets."""

import numpy as np

from multialt.arrays import Bools, Floats

_SKIPPED = 2
_AVERAGED = 5
_DOMINANT = 0.4  # of a column's sum of squares: a patient who is alone or one of two in a category has more


def inner_bounds(rows: Floats) -> tuple[Floats, Floats]:
    """Each column's low and high end: the mean of the five values that follow the two most extreme.

    A mean of five is nobody's value. Under 15 rows, fewer are skipped.
    """
    ordered = np.sort(rows, axis=0)
    skipped = min(_SKIPPED, max(len(rows) // _AVERAGED - 1, 0))
    ends = slice(skipped, skipped + _AVERAGED)
    return ordered[ends].mean(axis=0), ordered[::-1][ends].mean(axis=0)


def dominated_columns(deviations: Floats) -> Bools:
    """Mark the columns in which one row holds much of the variance. Their covariances would show that row."""
    largest = np.maximum(deviations.max(axis=0), -deviations.min(axis=0))
    return np.asarray(np.square(largest) > _DOMINANT * np.einsum("ij,ij->j", deviations, deviations))


def uncoupled(matrix: Floats, columns: Bools) -> Floats:
    """A covariance matrix in which these columns are unrelated to all others."""
    return np.where((columns[:, None] | columns) & ~np.eye(len(columns), dtype=bool), 0.0, matrix)
