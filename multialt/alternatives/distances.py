"""Distances and similarities between rows of measurements."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field
from scipy.spatial.distance import cdist

from multialt.alternatives.disclosure import distinct_patients, telling_columns
from multialt.alternatives.options import WithOptions, build
from multialt.arrays import Floats, Ints

_LEAST_VARIANCE = 1e-6  # as a share of a column's own, for directions in which the rows do not vary


class Distance(WithOptions, ABC):
    """Base of a measure between rows, for ``min-distance`` and ``knn``. Subclasses write `between`.

    Declare options as the fields of a dataclass. Public attributes are saved in the model file.

    Examples
    --------
    >>> import numpy as np
    >>> import multialt
    >>> class Disagreements(multialt.Distance):
    ...     def between(self, A, B):
    ...         return (np.abs(A[:, None] - B) > 1).sum(axis=2)
    >>> Disagreements().between(np.array([[0.0, 0.0]]), np.array([[0.5, 4.0]]))
    array([[1]])
    """

    #: True if larger values mean nearer.
    similarity: ClassVar[bool] = False
    #: "binary" asks the block for unscaled 0/1 columns, and "codes" for unscaled category numbers.
    input_coding: ClassVar[Literal["binary", "codes"] | None] = None

    @abstractmethod
    def between(self, A: Floats, B: Floats) -> Floats:
        """Measure each embedded row of `A` against each of `B`, shape (len(A), len(B))."""

    def check(self, X: Floats) -> None:
        """Raise `ValueError` if the training columns do not suit this measure."""

    def learn(self, X: Floats, y: Ints, weights: Floats) -> None:
        """Adapt to the training rows. A measure that does so is refitted in folds for held-out scores."""

    def embed(self, X: Floats) -> Floats:
        """Map each row on its own, once, to the coordinates that `between` takes."""
        return X

    def centre(self, X: Floats, weights: Floats) -> Floats:
        """Return the row that stands for one class, before embedding. Other classes' rows weigh 0."""
        return np.asarray(weights @ X / weights.sum())

    def gives_rows_away(self, X: Floats, y: Ints, groups: Ints | None) -> bool:
        """Whether `learn` or `centre` may have kept one of these training rows."""
        return self.adapts or type(self).centre is not Distance.centre

    @property
    def norm(self) -> float | None:
        """The order m if `between` is the Minkowski distance, which lets an index find neighbours."""
        return None

    @property
    def adapts(self) -> bool:
        """Whether the measure depends on the training rows."""
        return type(self).learn is not Distance.learn


#: A registered name, or ``{kind: name, option: value}``.
DistanceChoice = str | dict[str, Any] | Distance


def make_distance(choice: DistanceChoice) -> Distance:
    """Build a fresh measure from its name, its name with options, or an instance."""
    if isinstance(choice, Distance):
        return choice.from_state(choice.export_state())
    measure: Distance = build("distance", choice)
    return measure


@dataclass
class Euclidean(Distance):
    """√Σ(x - y)², the straight line."""

    def between(self, A: Floats, B: Floats) -> Floats:
        return np.asarray(cdist(A, B, "euclidean"))

    @property
    def norm(self) -> float:
        return 2


@dataclass
class Manhattan(Distance):
    """Σ|x - y|, which one outlying column sways less."""

    def between(self, A: Floats, B: Floats) -> Floats:
        return np.asarray(cdist(A, B, "cityblock"))

    @property
    def norm(self) -> float:
        return 1


@dataclass
class Minkowski(Distance):
    """(Σ|x - y|^m)^(1/m), where m is `order`."""

    order: Annotated[float, Field(ge=1)] = 3.0

    def between(self, A: Floats, B: Floats) -> Floats:
        return np.asarray(cdist(A, B, "minkowski", p=self.order))

    @property
    def norm(self) -> float:
        return self.order


@dataclass
class Chebyshev(Distance):
    """max|x - y|, the largest difference in any column."""

    def between(self, A: Floats, B: Floats) -> Floats:
        return np.asarray(cdist(A, B, "chebyshev"))

    @property
    def norm(self) -> float:
        return np.inf


@dataclass
class Mahalanobis(Euclidean):
    """√((x - y)ᵀS⁻¹(x - y)), where S is the `covariance` within classes (pooled) or of all rows (total)."""

    covariance: Literal["pooled", "total"] = "pooled"

    def learn(self, X: Floats, y: Ints, weights: Floats) -> None:
        sets = y if self.covariance == "pooled" else np.zeros_like(y)
        means = np.array([self.centre(X[sets == s], weights[sets == s]) for s in range(sets.max() + 1)])
        self.origin_ = self.centre(X, weights)
        scale = np.sqrt(self.centre((X - self.origin_) ** 2, weights))
        scale[np.ptp(X, axis=0) == 0] = np.inf
        residuals = (X - means[sets]) / scale * np.sqrt(weights)[:, None]
        variances, axes = np.linalg.eigh(residuals.T @ residuals / max(weights.sum() - len(means), 1))
        self.whitening_ = axes / np.sqrt(np.maximum(variances, _LEAST_VARIANCE)) / scale[:, None]

    def embed(self, X: Floats) -> Floats:
        return np.asarray((X - self.origin_) @ self.whitening_)

    def gives_rows_away(self, X: Floats, y: Ints, groups: Ints | None) -> bool:
        sets = y if self.covariance == "pooled" else np.zeros_like(y)
        return bool(telling_columns(distinct_patients(X, sets, groups)).any())


@dataclass
class Canberra(Distance):
    """Σ|x - y| / (|x| + |y|), with 0/0 = 0."""

    def between(self, A: Floats, B: Floats) -> Floats:
        return np.asarray(cdist(A, B, "canberra"))


@dataclass
class DotProduct(Distance):
    """xᵀy, a similarity."""

    similarity = True

    def between(self, A: Floats, B: Floats) -> Floats:
        return A @ B.T


@dataclass
class Cosine(DotProduct):
    """xᵀy / (‖x‖‖y‖), a similarity. It is 0 for a row of zeros."""

    def embed(self, X: Floats) -> Floats:
        return ratio(X, np.linalg.norm(X, axis=1, keepdims=True), empty=0.0)


@dataclass
class Pearson(Cosine):
    """The correlation of two rows across their columns, a similarity. It is 0 for a constant row."""

    def embed(self, X: Floats) -> Floats:
        shifted = X - X[:, :1]  # makes a constant row exactly zero, which its rounded mean would not
        return super().embed(shifted - shifted.mean(axis=1, keepdims=True))


@dataclass
class Tanimoto(Distance):
    """xᵀy / (‖x‖² + ‖y‖² - xᵀy), a similarity."""

    similarity = True

    def between(self, A: Floats, B: Floats) -> Floats:
        products = A @ B.T
        return ratio(products, (A**2).sum(axis=1)[:, None] + (B**2).sum(axis=1) - products, empty=1.0)


def ratio(top: Floats, bottom: Floats, *, empty: float) -> Floats:
    """Divide, giving `empty` for 0/0."""
    return np.asarray(np.divide(top, bottom, out=np.full(top.shape, empty), where=bottom != 0))
