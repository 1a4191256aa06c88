"""Several classes out of two-class fits of any classifier."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from multialt.alternatives.base import Alternative
from multialt.alternatives.scoring import class_scores, fit_estimator, keeps_rows
from multialt.arrays import Floats, Ints, groups_of
from multialt.errors import ConfigError


@dataclass(eq=False, repr=False)
class Wrapper(Alternative):
    """Base of an alternative that fits copies of `estimator`, which may be any classifier."""

    estimator: Any

    @property
    def input_coding(self) -> str | None:
        """How the wrapped classifier needs its columns coded."""
        return getattr(self.estimator, "input_coding", None)


class _TwoClassFits(Wrapper):
    estimators_: list[Any]

    @property
    def keeps_rows(self) -> bool:
        """Whether training rows can be recovered from any of the fits."""
        return any(map(keeps_rows, self.estimators_))

    def check_options(self) -> None:
        for name in getattr(self.estimator, "choice_options", ()):
            if not np.array_equal(getattr(self.estimator, name), getattr(type(self.estimator), name)):
                raise ConfigError(
                    f"`{name}` would be ignored, because `multiclass` combines the scores of two-class fits "
                    "and not their choices. Remove one of the two."
                )

    def _margins(self, X: Floats) -> Floats:
        return np.column_stack([_margin(class_scores(fitted, X)) for fitted in self.estimators_])


class OneVsRest(_TwoClassFits):
    """Fit `estimator` to each class against all the others, and choose the largest margin."""

    def learn(self, X: Floats, y: Ints, groups: Ints | None) -> Floats | None:
        codes = [1] if len(self.classes_) == 2 else range(len(self.classes_))
        self.estimators_ = [clone(self.estimator) for _ in codes]
        held_out = [
            fit_estimator(estimator, X, (y == code).astype(int), groups)
            for estimator, code in zip(self.estimators_, codes, strict=True)
        ]
        margins = [_margin(scores) for scores in held_out if scores is not None]
        return margin_scores(np.column_stack(margins)) if len(margins) == len(codes) else None

    def class_scores(self, X: Floats) -> Floats:
        return margin_scores(self._margins(X))


class OneVsOne(_TwoClassFits):
    """Fit `estimator` to each pair of classes.

    A class that wins all its duels is chosen. If there is none, the one whose worst defeat is mildest is.
    """

    def learn(self, X: Floats, y: Ints, groups: Ints | None) -> Floats | None:
        self.estimators_ = []
        duels = []
        for first, second in class_pairs(len(self.classes_)):
            rows = np.flatnonzero((y == first) | (y == second))
            self.estimators_.append(clone(self.estimator))
            sides = (y[rows] == second).astype(int)
            scores = fit_estimator(self.estimators_[-1], X[rows], sides, groups_of(groups, rows))
            if scores is not None:
                duels.append((rows, _margin(scores)))
        if len(duels) < len(self.estimators_) or _has_mixed_patients(y, groups):
            return None
        margins = self._margins(X)  # already held out for the rows of the other classes
        for column, (rows, margin) in enumerate(duels):
            margins[rows, column] = margin
        return duel_scores(margins, len(self.classes_))

    def class_scores(self, X: Floats) -> Floats:
        return duel_scores(self._margins(X), len(self.classes_))


def class_pairs(classes: int) -> list[tuple[int, int]]:
    return list(itertools.combinations(range(classes), 2))


def margin_scores(margins: Floats) -> Floats:
    """Class scores from a margin for each class, or from the one margin of the second of two classes."""
    return margins if margins.shape[1] > 1 else margins @ np.array([[-0.5, 0.5]])


def duel_scores(margins: Floats, classes: int) -> Floats:
    """Score each class by half its worst margin. A column is a pair's second class less its first."""
    worst = np.full((classes, len(margins)), np.inf)
    for margin, (first, second) in zip(margins.T, class_pairs(classes), strict=True):
        np.minimum(worst[first], -margin, out=worst[first])
        np.minimum(worst[second], margin, out=worst[second])
    return np.asarray(worst.T / 2)


def _margin(scores: Floats) -> Floats:
    return scores[:, 1] - scores[:, 0]


def _has_mixed_patients(y: Ints, groups: Ints | None) -> bool:
    if groups is None:
        return False
    label = np.empty(groups.max() + 1, dtype=y.dtype)
    label[groups] = y
    return bool((label[groups] != y).any())
