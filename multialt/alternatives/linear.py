"""What the alternatives with a flat boundary share."""

import contextlib
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning

from multialt.alternatives.base import Alternative
from multialt.alternatives.multiclass import margin_scores
from multialt.arrays import Floats, Ints, patient_weights


class LinearBoundary(Alternative):
    """Scores wᵀx + w₀. As in scikit-learn, `coef_` has a row for each class, or one row for two classes."""

    coef_: Floats
    intercept_: Floats

    def class_scores(self, X: Floats) -> Floats:
        return margin_scores(X @ self.coef_.T + self.intercept_)

    def _adopt(self, fitted: Any) -> None:
        self.coef_, self.intercept_ = np.array(fitted.coef_), np.array(fitted.intercept_)


def solve(solver: Any, X: Floats, y: Ints, groups: Ints | None) -> Any:
    """Fit a scikit-learn classifier to input that is already checked, with each patient weighing 1."""
    weights = None if groups is None else patient_weights(groups, len(y))
    with config_context(assume_finite=True, skip_parameter_validation=True), _capped():
        return solver.fit(X, y, sample_weight=weights)


@contextlib.contextmanager
def _capped() -> Iterator[None]:
    """Classes that overlap or separate can keep a solver going for ever, so reaching its cap is normal."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        yield
