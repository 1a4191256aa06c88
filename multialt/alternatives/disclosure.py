"""Whether the means and covariances that an alternative keeps would give a training row away."""

import numpy as np
import pandas as pd

from multialt.alternatives.base import Alternative
from multialt.alternatives.ridge import principal_axes
from multialt.arrays import Bools, Floats, Ints, row_blocks
from multialt.numerics.outliers import dominated_columns
from multialt.numerics.quantiles import FEWEST_SHARED

FEWEST_PATIENTS = FEWEST_SHARED
_CERTAIN = 1 - 1e-6


class Summarising(Alternative):
    """Base of an alternative that keeps summaries of the cohort, and tells in `learn` if they hide rows."""

    keeps_rows_ = True

    @property
    def keeps_rows(self) -> bool:
        """Whether training rows can be recovered from this fit."""
        return self.keeps_rows_


def is_first_copy(X: Floats) -> Bools:
    """Mark the rows that repeat no earlier one."""
    first = np.zeros(len(X), dtype=bool)
    first[np.unique(_keys(X), return_index=True)[1]] = True
    return first


def patient_means(X: Floats, groups: Ints) -> Floats:
    """The mean of each patient's rows. `groups` numbers the patients from 0, with no gaps."""
    sizes = np.bincount(groups)
    totals = np.add.reduceat(X[np.argsort(groups, kind="stable")], sizes.cumsum() - sizes)
    return np.asarray(totals / sizes[:, None])


def distinct_patients(X: Floats, y: Ints, groups: Ints | None) -> list[Floats]:
    """For each class, one row for each patient who is not a copy of another."""
    classes = []
    for index in range(y.max() + 1):
        rows = X[y == index]
        if groups is not None:
            rows = patient_means(rows, pd.factorize(groups[y == index])[0])
        classes.append(rows[is_first_copy(rows)])
    return classes


def has_tiny_class(X: Floats, y: Ints, groups: Ints | None) -> bool:
    """Whether some class has so few distinct patients that its mean describes them."""
    return min(_class_sizes(X, y, groups)) < FEWEST_PATIENTS


def boundary_keeps_rows(X: Floats, y: Ints, groups: Ints | None) -> bool:
    """Whether a flat boundary may give rows away: it is a sum of them, with a number for each column."""
    sizes = _class_sizes(X, y, groups)
    return min(sizes) < FEWEST_PATIENTS or sum(sizes) <= X.shape[1]


def telling_columns(classes: list[Floats]) -> Bools:
    """Mark the columns whose covariances, pooled over `classes`, would give a patient's row away.

    If one patient alone varies along some direction v, then W v is a multiple of their deviation from the
    mean. The direction may be a column, as with a rare category or an outlier. If it is any other, as it
    is for every patient when there are no more of them than columns, all the columns are marked.
    """
    deviations = np.concatenate([rows - rows.mean(axis=0) for rows in classes])
    everything = np.ones(deviations.shape[1], dtype=bool)
    if len(deviations) - len(classes) <= deviations.shape[1]:
        return everything
    telling = dominated_columns(deviations)
    deviations[:, telling] = 0.0
    values, axes = principal_axes(deviations)
    leverage = np.concatenate([np.full(len(rows), 1 / len(rows)) for rows in classes])  # on their mean
    for block in row_blocks(*deviations.shape):
        leverage[block] += np.square(deviations[block] @ axes) @ (1 / values)
    return everything if leverage.max() > _CERTAIN else telling


def _keys(X: Floats) -> Floats:
    """A number for each row, the same for its copies. A matrix product may round them differently."""
    return np.asarray(np.einsum("ij,j->i", np.ascontiguousarray(X), np.sin(np.arange(1, X.shape[1] + 1))))


def _class_sizes(X: Floats, y: Ints, groups: Ints | None) -> list[int]:
    return [len(rows) for rows in distinct_patients(_keys(X)[:, None], y, groups)]
