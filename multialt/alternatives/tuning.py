"""Choose among settings by their held-out scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from multialt.alternatives.base import Alternative
from multialt.alternatives.scoring import class_scores, fit_and_hold_out, keeps_rows
from multialt.arrays import Floats, Ints, Labels, against_rest, patient_weights
from multialt.numerics.ranking import auc


@dataclass(eq=False, repr=False)
class Tuned(Alternative):
    """The one of `candidates` whose held-out scores rank the patients best. The first wins a tie."""

    candidates: Sequence[Any] = ()  # they are not saved

    def learn(self, X: Floats, y: Ints, groups: Ints | None) -> Floats:
        weights, least = patient_weights(groups, len(y)), np.inf
        for index, candidate in enumerate(self.candidates):
            estimator = clone(candidate)
            scores = fit_and_hold_out(estimator, X, self.classes_[y], groups)
            error = ranking_error(scores, y, weights)
            if error < least:
                self.chosen_, self.estimator_, least, held_out = index, estimator, error, scores
        return held_out

    @property
    def keeps_rows(self) -> bool:
        """Whether training rows can be recovered from the chosen fit."""
        return keeps_rows(self.estimator_)

    def class_scores(self, X: Floats) -> Floats:
        return class_scores(self.estimator_, X)

    def predict(self, X: ArrayLike) -> Labels:
        rows = self._checked(X)
        return np.asarray(self.estimator_.predict(rows))


def ranking_error(scores: Floats, y: Ints, weights: Floats) -> float:
    """1 − AUC of each class against the rest, averaged. Unlike a loss, it does not need calibrated scores."""
    classes = range(scores.shape[1] if scores.shape[1] > 2 else 1)
    areas = [auc(against_rest(scores, index), y == index, weights) for index in classes]
    return round(1 - sum(areas) / len(areas), 12)  # so that rounding error never breaks a tie
