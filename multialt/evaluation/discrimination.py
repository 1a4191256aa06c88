"""The AUC and the ROC curve. Patients are compared only with those whom the same model scored."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from multialt.arrays import Bools, Floats, Ints
from multialt.evaluation.intervals import Measure, margin_of, measure, undefined, weights_among, wilson
from multialt.numerics.ranking import share_below

ROC_GRID = np.linspace(0, 1, 201)
_ONE_SIDED = "it needs patients of two classes"


@dataclass(eq=False)
class Auc:
    """An AUC, each row's part in its error (DeLong's), and the patients on the smaller side."""

    value: float
    influence: Floats
    patients: Ints
    sample: int

    def measure(self) -> Measure:
        """With an interval on the logit scale."""
        if not self.sample:
            return undefined(_ONE_SIDED)
        margin = margin_of(self.influence, self.patients, self.sample)
        if margin < 1e-9 or not 1e-9 < self.value < 1 - 1e-9:
            # Every pair is right, or tied. An AUC never varies more than a proportion of the smaller side.
            widest = wilson(self.value * self.sample, self.sample)
            return measure(min(self.value, 1.0), widest["low"], widest["high"])
        margin /= self.value * (1 - self.value)
        return measure(self.value, expit(logit(self.value) - margin), expit(logit(self.value) + margin))

    def minus(self, other: "Auc") -> Measure:
        """The paired difference from another score's AUC on the same rows."""
        if not self.sample:
            return undefined(_ONE_SIDED)
        gap = self.value - other.value
        margin = margin_of(self.influence - other.influence, self.patients, self.sample)
        return measure(gap, gap - margin, gap + margin)


@dataclass(eq=False)
class Comparison:
    """The rows that answer a question `yes`, against the others.

    Folds' scores are calibrated apart, and pooling them lowers the AUC, on noise to well below a half. So
    this is the mean over `folds`, each weighing n₁n₀ / (n₁ + n₀). Only if most folds hold one side alone,
    as in leave-one-out, are they pooled.
    """

    yes: Bools
    patients: Ints
    folds: Ints

    def among(self, rows: Bools) -> "Comparison":
        return Comparison(self.yes[rows], self.patients[rows], self.folds[rows])

    def auc(self, scores: Floats) -> Auc:
        value, placements, parts = 0.0, np.zeros(len(scores)), np.zeros(len(scores))
        for weight, ones, zeros in self._strata:
            placements[ones] = share_below(scores[zeros], self._weights[zeros], scores[ones])
            placements[zeros] = 1 - share_below(scores[ones], self._weights[ones], scores[zeros])
            for side in (ones, zeros):
                parts[side] = weight * self._weights[side] / self._weights[side].sum()
            value += float((parts[ones] * placements[ones]).sum())
        sample = min(round(self._weights[side].sum()) for side in (self.yes, ~self.yes))
        return Auc(value, parts * (placements - value), self.patients, sample)

    def roc(self, scores: Floats) -> Floats:
        """The sensitivity at each false-alarm rate of `ROC_GRID`, averaged over the folds as the AUC is."""
        curve = np.zeros(len(ROC_GRID))
        for weight, *sides in self._strata:
            cuts = np.append(np.inf, np.unique(scores[np.concatenate(sides)])[::-1])
            found, alarms = (1 - share_below(scores[s], self._weights[s], cuts, ties=0) for s in sides)
            curve += weight * np.interp(ROC_GRID, alarms, found)
        return curve

    @property
    def is_pooled(self) -> bool:
        return len(self._strata) == 1 and bool(self.folds.any())

    @cached_property
    def _weights(self) -> Floats:
        return weights_among(self.patients, self.yes) + weights_among(self.patients, ~self.yes)

    @cached_property
    def _strata(self) -> list[tuple[float, Ints, Ints]]:
        order = np.argsort(self.folds, kind="stable")
        folds = np.split(order, np.flatnonzero(np.diff(self.folds[order])) + 1)
        mixed = [rows for rows in folds if 0 < self.yes[rows].sum() < len(rows)]
        rarer = self.yes if self.yes.mean() <= 0.5 else ~self.yes
        if 2 * sum(rarer[rows].sum() for rows in mixed) < rarer.sum():
            mixed = [order]
        sides = [(rows[self.yes[rows]], rows[~self.yes[rows]]) for rows in mixed]
        sizes = [1 / sum(1 / self._weights[side].sum() for side in pair) for pair in sides]
        return [(size / sum(sizes), *pair) for size, pair in zip(sizes, sides, strict=True)]


def mean_auc(comparisons: list[Comparison], scores: Floats) -> Auc:
    """The plain mean over the questions that have both sides, each with its column of `scores`."""
    found = [each.auc(scores[:, index]) for index, each in enumerate(comparisons)]
    kept = [auc for auc in found if auc.sample] or found
    return Auc(
        float(np.mean([auc.value for auc in kept])),
        np.mean([auc.influence for auc in kept], axis=0),
        kept[0].patients,
        min(auc.sample for auc in kept),
    )
