"""Choose among settings by their held-out scores."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from multialt.alternatives.base import Alternative
from multialt.alternatives.scoring import class_scores, fit_and_hold_out
from multialt.arrays import Floats, Ints, Labels, against_rest, patient_weights


@dataclass(eq=False, repr=False)
class Tuned(Alternative, part="tuned"):
    """The one of `candidates` whose held-out scores rank the patients best. The first wins a tie."""

    candidates: list[Any]

    def learn(self, X: Floats, y: Ints, groups: Ints | None) -> Floats:
        weights, least = patient_weights(groups, len(y)), np.inf
        for index, candidate in enumerate(self.candidates):
            estimator = clone(candidate)
            scores = fit_and_hold_out(estimator, X, self.classes_[y], groups)
            error = ranking_error(scores, y, weights)
            if error < least:
                self.chosen_, self.estimator_, least, held_out = index, estimator, error, scores
        return held_out

    def class_scores(self, X: Floats) -> Floats:
        return class_scores(self.estimator_, X)

    def predict(self, X: ArrayLike) -> Labels:
        rows = self._checked(X)
        return np.asarray(self.estimator_.predict(rows))

    def export_state(self) -> dict[str, Any]:
        return super().export_state() | {"candidates": []}


def ranking_error(scores: Floats, y: Ints, weights: Floats) -> float:
    """1 − AUC of each class against the rest, averaged. Unlike a loss, it does not need calibrated scores."""
    errors = []
    for index in range(scores.shape[1] if scores.shape[1] > 2 else 1):
        ranks = np.unique(against_rest(scores, index), return_inverse=True)[1]
        own, rest = np.bincount(ranks, weights * (y == index)), np.bincount(ranks, weights * (y != index))
        errors.append(rest @ (own.cumsum() - own / 2) / (own.sum() * rest.sum()))
    return round(float(np.mean(errors)), 12)  # so that rounding error never breaks a tie
