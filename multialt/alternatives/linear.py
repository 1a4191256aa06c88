"""What the alternatives with a flat boundary share."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning

from multialt.alternatives.disclosure import Summarising
from multialt.alternatives.multiclass import margin_scores
from multialt.alternatives.threads import borrowed_filters, turn_to_fit
from multialt.arrays import Floats, Ints, Labels, patient_weights


class LinearBoundary(Summarising):
    """Scores wᵀx + w₀. As in scikit-learn, `coef_` has a row for each class, or one row for two classes."""

    coef_: Floats
    intercept_: Floats

    def class_scores(self, X: Floats) -> Floats:
        return margin_scores(X @ self.coef_.T + self.intercept_)

    def predict(self, X: ArrayLike) -> Labels:
        """The class on whose side of the boundary a row lies."""
        margins = self._checked(X) @ self.coef_.T + self.intercept_
        return np.asarray(
            self.classes_.take(margins.argmax(axis=1) if len(self.coef_) > 1 else margins[:, 0] > 0)
        )

    def _adopt(self, fitted: Any) -> None:
        self.coef_, self.intercept_ = np.array(fitted.coef_), np.array(fitted.intercept_)


def solve(solver: Any, X: NDArray[np.floating[Any]], y: Ints, groups: Ints | None, **extras: Any) -> Any:
    """Fit a scikit-learn classifier to input that is already checked, with each patient weighing 1."""
    weights = None if groups is None else patient_weights(groups, len(y))
    with config_context(assume_finite=True, skip_parameter_validation=True), turn_to_fit(solver):
        return solver.fit(X, y, sample_weight=weights, **extras)


def solve_to_cap(solver: Any, X: Floats, y: Ints, groups: Ints | None) -> Any:
    """`solve`, for a solver that classes which overlap or separate can keep going until its cap on steps."""
    with borrowed_filters():
        warnings.filterwarnings("ignore", "Solver terminated early|lbfgs failed", ConvergenceWarning)
        return solve(solver, X, y, groups)
