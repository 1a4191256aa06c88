"""Whether a patient resembles a class. Far from all data, kernels and unequal covariances vote at random."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from multialt.arrays import Bools, Floats, Ints, row_blocks
from multialt.numerics.outliers import dominated_columns, uncoupled
from multialt.numerics.quantiles import FEWEST_SHARED
from multialt.numerics.sampling import patient_folds, splits
from multialt.schema.preparation import likeliest_powers, yeo_johnson

_ALIKE = 0.99  # the share of a class's own patients who pass
_FOLDS = 5
_SHRINKAGES = np.array([0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.4, 0.7, 1.0])
_POWERS = (0.5, 1.5)  # a stronger transform would flatten a long tail, and hide the extreme values in it
_POWER_ROWS = 500
_LEAST_SPREAD = 0.002  # of the cohort's range, for a column that hardly varies in this class
_MOST_CORRELATED = 300
_CACHED_CELLS = 1 << 15
_MOST_NAMED = 3
_NAMED_SHARE = 0.4  # of the largest part


@dataclass(eq=False)
class Likeness:
    """The Mahalanobis distance from a class, on power-transformed numbers that are not clipped.

    Attributes
    ----------
    label : int
        The class's place.
    columns : ndarray
        The numeric columns with over two values. The next five arrays have an entry for each.
    centre, spread, powers, shift, stretch : ndarray
        Standardise, transform and standardise again.
    precision : ndarray or None
        The inverse of the shrunk correlations. None where there are too few patients to tell them.
    cutoff : float
        The oddness that 1% of the class's held-out patients exceed.
    """

    label: int
    columns: Ints
    centre: Floats
    spread: Floats
    powers: Floats
    shift: Floats
    stretch: Floats
    precision: Floats | None
    cutoff: float

    @classmethod
    def fit(
        cls, label: int, members: Floats, groups: Ints | None, columns: Ints, spans: Floats
    ) -> Self | None:
        """Learn from the class's rows. None if they are too few, or have none of the `columns`."""
        patients = len(members) if groups is None else groups.max() + 1
        columns = columns[(~np.isnan(members[:, columns])).sum(axis=0) >= FEWEST_SHARED]
        if patients < FEWEST_SHARED or not len(columns):
            return None
        numbers = members[:, columns]
        centre, spread = _moments(numbers)
        spread = np.maximum(spread, _LEAST_SPREAD * spans[columns])
        standard = (numbers - centre) / spread
        powers = likeliest_powers(np.nan_to_num(standard[:: len(standard) // _POWER_ROWS + 1])).clip(*_POWERS)
        shift, stretch = _moments(yeo_johnson(standard, powers))
        likeness = cls(label, columns, centre, spread, powers, shift, np.maximum(stretch, 0.5), None, np.inf)
        scores = likeness._scores(members)
        folds = list(splits(patient_folds(np.zeros(len(scores)), groups, _FOLDS)))
        if len(columns) < min(patients / 2, _MOST_CORRELATED):
            likeness.precision, oddness = _correlated(scores, folds)
        else:
            oddness = _uncorrelated(scores, folds)
        likeness.cutoff = float(np.quantile(oddness, min(1.0, _ALIKE * (1 + 1 / patients))))
        return likeness

    def strangers(self, values: Floats) -> dict[int, Ints]:
        """For each row that does not resemble the class, the columns that set it apart most."""
        found = {}
        for block in row_blocks(len(values), len(self.columns), _CACHED_CELLS):
            oddness, pulls = _oddness(self._scores(values[block]), self.precision, self.cutoff)
            for row in np.flatnonzero(oddness > self.cutoff).tolist():
                parts = pulls[row] ** 2 / (1 if self.precision is None else self.precision.diagonal())
                largest = np.argsort(-parts, kind="stable")[:_MOST_NAMED]
                found[block.start + row] = self.columns[largest[parts[largest] >= _NAMED_SHARE * parts.max()]]
        return found

    def _scores(self, values: Floats) -> Floats:
        standard = (values[:, self.columns] - self.centre) / self.spread
        return (yeo_johnson(standard, self.powers) - self.shift) / self.stretch


def _moments(numbers: Floats) -> tuple[Floats, Floats]:
    known = ~np.isnan(numbers)
    counts = np.maximum(known.sum(axis=0), 1)
    mean = np.where(known, numbers, 0).sum(axis=0) / counts
    return mean, np.sqrt((np.where(known, numbers - mean, 0) ** 2).sum(axis=0) / counts)


def _correlated(scores: Floats, folds: list[tuple[Ints, Ints]]) -> tuple[Floats, Floats]:
    """The precision and the held-out oddness, at the shrinkage under which held-out rows are likeliest."""
    filled = np.nan_to_num(scores)
    telling = dominated_columns(filled)

    def decomposed(rows: Floats) -> tuple[Floats, Floats]:
        return np.linalg.eigh(uncoupled(rows.T @ rows / len(rows), telling))

    decompositions = [decomposed(filled[train]) for train, _ in folds]
    losses = np.zeros(len(_SHRINKAGES))
    for (variances, axes), (_, test) in zip(decompositions, folds, strict=True):
        shrunk = np.outer(1 - _SHRINKAGES, variances) + _SHRINKAGES[:, None]
        losses += (((filled[test] @ axes) ** 2).sum(axis=0) / shrunk + len(test) * np.log(shrunk)).sum(axis=1)
    shrinkage = _SHRINKAGES[losses.argmin()]

    def precision(variances: Floats, axes: Floats) -> Floats:
        return np.asarray(axes / ((1 - shrinkage) * variances + shrinkage) @ axes.T)

    oddness = np.empty(len(scores))
    for decomposition, (_, test) in zip(decompositions, folds, strict=True):
        oddness[test] = _oddness(scores[test], precision(*decomposition), 0.0)[0]
    return precision(*decomposed(filled)), oddness


def _uncorrelated(scores: Floats, folds: list[tuple[Ints, Ints]]) -> Floats:
    """Each row's oddness by the means and spreads of the other folds."""
    oddness = np.empty(len(scores))
    for train, test in folds:
        mean, spread = _moments(scores[train])
        oddness[test] = _oddness((scores[test] - mean) / np.maximum(spread, 0.5), None, 0.0)[0]
    return oddness


def _oddness(scores: Floats, precision: Floats | None, exact_above: float) -> tuple[Floats, Floats]:
    """Each row's squared distance as a normal deviate (Wilson and Hilferty), and each column's pull on it.

    So rows with more or fewer results are on one scale. A blank is first put at the mean, which overstates
    the distance. If the oddness is then over `exact_above`, the blank takes its likeliest value.
    """
    blank = np.isnan(scores)
    filled = np.where(blank, 0.0, scores)
    counts = np.maximum(scores.shape[1] - blank.sum(axis=1), 1)
    variance = 2 / (9 * counts)

    def measured() -> tuple[Floats, Floats]:
        pulls = filled if precision is None else filled @ precision
        return (np.cbrt(np.vecdot(filled, pulls) / counts) - 1 + variance) / np.sqrt(variance), pulls

    oddness, pulls = measured()
    if precision is None or not blank.any():
        return oddness, pulls
    gapped = np.flatnonzero((oddness > exact_above) & (counts < scores.shape[1]))
    for block in row_blocks(len(gapped), precision.size):
        rows = gapped[block]
        filled[rows] += _likeliest_blanks(filled[rows], blank[rows], precision)
    return measured()


def _likeliest_blanks(filled: Floats, blank: Bools, precision: Floats) -> Floats:
    among = np.where(blank[:, :, None] & blank[:, None, :], precision, np.eye(len(precision)))
    return np.asarray(np.linalg.solve(among, -(filled @ precision * blank)[:, :, None])[:, :, 0])
