"""The least-squares boundary."""

from dataclasses import dataclass

import numpy as np

from multialt.alternatives.base import NonNegative
from multialt.alternatives.disclosure import boundary_keeps_rows
from multialt.alternatives.fisher import held_out_errors
from multialt.alternatives.linear import LinearBoundary
from multialt.alternatives.multiclass import margin_scores
from multialt.alternatives.ridge import RidgePath, principal_axes
from multialt.arrays import Floats, Ints, patient_weights
from multialt.numerics.sampling import sample_patients

_TUNING_ROWS = 10_000


@dataclass(eq=False, repr=False)
class LeastSquares(LinearBoundary):
    """Minimise Σ(wᵀx + w₀ - t)² + ridge·‖w‖², where t is 1 for the class and -1 for the rest.

    Parameters
    ----------
    ridge : float, optional
        0 is the textbook rule. By default it is chosen by leave-one-out, and kept in `ridge_`.
    """

    ridge: NonNegative | None = None

    def learn(self, X: Floats, y: Ints, groups: Ints | None) -> Floats | None:
        codes = [1] if len(self.classes_) == 2 else np.arange(len(self.classes_))
        targets = np.where(y[:, None] == codes, 1.0, -1.0)
        level = np.average(targets, axis=0, weights=patient_weights(groups, len(y)))
        # With more columns than rows, the solution lies in the span of the rows.
        span = principal_axes(X - X.mean(axis=0))[1] if X.shape[1] > len(X) else None
        features = X if span is None else X @ span
        path = RidgePath(features.__getitem__, features.shape[1], targets - level, groups, None)
        self.ridge_ = _best_ridge(path, y) if self.ridge is None else self.ridge
        slopes = path.coefficients(self.ridge_)
        self.intercept_ = level - path.mean @ slopes
        self.coef_ = (slopes if span is None else span @ slopes).T
        self.keeps_rows_ = boundary_keeps_rows(X, y, groups)
        held_out = path.held_out(np.arange(len(y)), np.array([self.ridge_]))[:, 0] + level
        return margin_scores(held_out) if np.isfinite(held_out).all() else None


def _best_ridge(path: RidgePath, y: Ints) -> float:
    rows, ridges = sample_patients(y, path.groups, _TUNING_ROWS), path.ridges()
    return float(ridges[held_out_errors(path, rows, path.held_out(rows, ridges)).argmin()])
