"""The support vector machine."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from multialt.alternatives.base import Alternative, Count, Positive
from multialt.alternatives.kernels import Gaussian, Polynomial
from multialt.alternatives.linear import solve_to_cap
from multialt.alternatives.multiclass import class_pairs, duel_scores
from multialt.arrays import Floats, Ints, row_blocks
from multialt.errors import ConfigError

_SOLVER_KERNELS = {"linear": "linear", "gaussian": "rbf", "polynomial": "poly"}
_STEPS_PER_ROW = 1000  # the solver can circle for ever on classes that overlap
_FEWEST_STEPS = 1_000_000


@dataclass(eq=False, repr=False)
class SupportVectorMachine(Alternative):
    """Minimise ½‖w‖² + cost·Σ max(0, 1 - t·h) for each pair of classes, which then duel as in `OneVsOne`.

    Parameters
    ----------
    kernel : {"linear", "gaussian", "polynomial"}
        xᵀy, exp(-‖x - y‖² / 2σ²) or (xᵀy / σ² + 1)^degree.
    cost : float
        The price of a patient inside the margin, often written C.
    width : float, optional
        σ. By default the denominator of either kernel is the sum of the columns' variances.
    degree : int, optional
        Of the polynomial kernel; 2 by default.
    """

    kernel: Literal["linear", "gaussian", "polynomial"] = "linear"
    cost: Positive = 1.0
    width: Positive | None = None
    degree: Count | None = None

    keeps_rows = True  # even a flat boundary is a sum of a few rows, which lie exactly on its margin

    def check_options(self) -> None:
        if self.width is not None and self.kernel == "linear":
            raise ConfigError("The linear kernel has no `width`. Remove it, or set `kernel: gaussian`.")
        if self.degree is not None and self.kernel != "polynomial":
            raise ConfigError("`degree` belongs to `kernel: polynomial`. Set that kernel, or remove it.")

    def learn(self, X: Floats, y: Ints, groups: Ints | None) -> None:
        from sklearn.svm import SVC

        factor = 2 if self.kernel == "gaussian" else 1
        self.width_ = self.width or (float(X.var(axis=0).sum()) / factor) ** 0.5 or 1.0
        self.degree_ = self.degree or 2
        self.centre_ = np.zeros(X.shape[1]) if self.kernel == "polynomial" else X.mean(axis=0)
        solver = SVC(
            C=self.cost,
            kernel=_SOLVER_KERNELS[self.kernel],
            gamma=1 / (factor * self.width_**2),
            degree=self.degree_,
            coef0=1.0,
            random_state=0,  # or it would draw a seed from the user's NumPy generator
            max_iter=min(max(_STEPS_PER_ROW * len(y), _FEWEST_STEPS), 2**31 - 1),
        )
        solve_to_cap(solver, X - self.centre_, y, groups)
        # scikit-learn's margin favours the second of two classes, but the first of a pair among more.
        sign = 1.0 if len(self.classes_) == 2 else -1.0
        self.intercept_ = sign * solver.intercept_
        self.coef_ = sign * _by_pair(solver, y[solver.support_])
        if self.kernel == "linear":
            self.coef_ = self.coef_ @ solver.support_vectors_
            self.intercept_ -= self.coef_ @ self.centre_
        else:
            self.support_ = solver.support_vectors_

    def class_scores(self, X: Floats) -> Floats:
        margins = X @ self.coef_.T if self.kernel == "linear" else self._kernel_margins(X)
        return duel_scores(margins + self.intercept_, len(self.classes_))

    def _kernel_margins(self, X: Floats) -> Floats:
        kernel = Gaussian() if self.kernel == "gaussian" else Polynomial(self.degree_)
        margins = np.empty((len(X), len(self.coef_)))
        for block in row_blocks(len(X), len(self.support_)):
            pairwise = kernel.pairwise(X[block] - self.centre_, self.support_)
            margins[block] = kernel.shape(pairwise, self.width_) @ self.coef_.T
        return margins


def _by_pair(solver: Any, codes: Ints) -> Floats:
    """Unpack libsvm's coefficients to shape (n_pairs, n_support_vectors)."""
    dual = solver.dual_coef_
    pairs = class_pairs(len(solver.classes_))
    return np.array([dual[j - 1] * (codes == i) + dual[i] * (codes == j) for i, j in pairs])
