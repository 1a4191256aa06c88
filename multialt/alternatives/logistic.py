"""Logistic regression."""

from dataclasses import dataclass

import numpy as np

from multialt.alternatives.base import NonNegative
from multialt.alternatives.disclosure import boundary_keeps_rows
from multialt.alternatives.linear import LinearBoundary, solve_to_cap
from multialt.arrays import Floats, Ints

_MOST_STEPS = 1000


@dataclass(eq=False, repr=False)
class Logistic(LinearBoundary):
    """Model the log odds as linear in the columns; with several classes, the multinomial form.

    Parameters
    ----------
    ridge : float
        The penalty ½·ridge·‖w‖², scikit-learn's 1 / C. With 0 this is plain maximum likelihood.

    Attributes
    ----------
    separated_ : bool
        True if there is no penalty and the boundary separates the training rows completely. No estimate
        exists then: the boundary can classify, but the size of `coef_` means nothing.
    """

    ridge: NonNegative = 1.0

    def learn(self, X: Floats, y: Ints, groups: Ints | None) -> None:
        from sklearn.linear_model import LogisticRegression

        cost, tolerance = (1 / self.ridge, 1e-4) if self.ridge else (np.inf, 1e-10)
        solver = LogisticRegression(C=cost, tol=tolerance, max_iter=_MOST_STEPS)
        self._adopt(solve_to_cap(solver, X, y, groups))
        self.keeps_rows_ = boundary_keeps_rows(X, y, groups)
        self.separated_ = not self.ridge and bool((self.class_scores(X).argmax(axis=1) == y).all())
