"""Fewer columns for any classifier: univariate selection, principal components, Fisher's axes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from multialt.alternatives.base import Count
from multialt.alternatives.disclosure import boundary_keeps_rows, distinct_patients, telling_columns
from multialt.alternatives.lda import FisherLDA
from multialt.alternatives.multiclass import Wrapper
from multialt.alternatives.ridge import principal_axes
from multialt.alternatives.scoring import class_scores, fit_estimator, keeps_rows
from multialt.arrays import Floats, Ints, Labels, patient_weights
from multialt.errors import ConfigError


@dataclass(eq=False, repr=False)
class Reduced(Wrapper):
    """Reduce the columns, in the order of the options below, and fit `estimator` to what is left.

    Parameters
    ----------
    estimator : classifier
    select : int, optional
        Keep this many columns, those whose class means differ most by the F statistic.
    pca : int or float, optional
        Keep this many principal components or, if below 1, enough for this share of the variance.
    fisher : bool
        Project on Fisher's axes, one fewer than the classes.

    Attributes
    ----------
    columns_ : ndarray of int
        The columns kept.
    mean_, axes_ : ndarray or None
        The projection is (x[columns_] - mean_) @ axes_.
    variances_ : ndarray or None
        Of the principal components kept.
    """

    select: Count | None = None
    pca: int | float | None = None
    fisher: bool = False

    axes_keep_rows_ = True

    @property
    def keeps_rows(self) -> bool:
        """Whether training rows can be recovered from the axes or from the classifier."""
        return (self.axes_ is not None and self.axes_keep_rows_) or keeps_rows(self.estimator_)

    def check_options(self) -> None:
        if self.select is not None and self.select < 1:
            raise ConfigError(f"`select` is a number of columns, 1 or more, not {self.select}.")
        if self.pca is not None and not (0 < self.pca < 1 or (isinstance(self.pca, int) and self.pca >= 1)):
            raise ConfigError(
                f"`pca` is a whole number of components, or a share of the variance below 1, not {self.pca}."
            )
        if self.input_coding and (self.pca or self.fisher):
            raise ConfigError(
                "`pca` and `fisher` mix the columns, but this measure needs them as categories. "
                "Use `select`, or another distance."
            )

    def learn(self, X: Floats, y: Ints, groups: Ints | None) -> Floats | None:
        weights = patient_weights(groups, len(y))
        self.columns_ = _strongest(X, y, weights, self.select) if self.select else np.arange(X.shape[1])
        self.mean_: Floats = np.average(X[:, self.columns_], axis=0, weights=weights)
        self.axes_: Floats | None = None
        self.variances_: Floats | None = None
        self.axes_keep_rows_ = self.fisher and boundary_keeps_rows(X[:, self.columns_], y, groups)
        if self.pca:
            everyone = distinct_patients(X[:, self.columns_], np.zeros_like(y), groups)
            self.axes_keep_rows_ |= bool(telling_columns(everyone).any())
            self.variances_, self.axes_ = _components(X[:, self.columns_] - self.mean_, weights, self.pca)
        if self.fisher:
            axes = _fisher_axes(self._reduce(X), y, groups)
            self.axes_ = axes if self.axes_ is None else self.axes_ @ axes
        self.estimator_ = clone(self.estimator)
        held_out = fit_estimator(self.estimator_, self._reduce(X), self.classes_[y], groups)
        return None if self.select or self.fisher else held_out

    def class_scores(self, X: Floats) -> Floats:
        return class_scores(self.estimator_, self._reduce(X))

    def predict(self, X: ArrayLike) -> Labels:
        """The classifier's own choice."""
        rows = self._reduce(self._checked(X))
        return np.asarray(self.estimator_.predict(rows))

    def _reduce(self, X: Floats) -> Floats:
        kept = X[:, self.columns_]
        return kept if self.axes_ is None else (kept - self.mean_) @ self.axes_


def _strongest(X: Floats, y: Ints, weights: Floats, count: int) -> Ints:
    """Rank by the share of a column's variance that lies between the classes, which orders as F does."""
    centred = X - X[0]  # makes a constant column exactly zero
    centred -= np.average(centred, axis=0, weights=weights)
    members = (y == np.arange(y.max() + 1)[:, None]) * weights
    between = ((members @ centred) ** 2 / members.sum(axis=1, keepdims=True)).sum(axis=0)
    total = weights @ centred**2
    share = between / np.where(total > 0, total, 1.0)
    return np.sort(np.argsort(-share.round(12), kind="stable")[:count])


def _components(centred: Floats, weights: Floats, wanted: float) -> tuple[Floats, Floats]:
    squares, axes = (part[..., ::-1] for part in principal_axes(centred * np.sqrt(weights)[:, None]))
    if not len(squares):
        return np.zeros(1), np.zeros((centred.shape[1], 1))
    count = int(wanted if wanted >= 1 else np.searchsorted(squares.cumsum() / squares.sum(), wanted) + 1)
    axes = axes[:, :count]
    signs = np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
    return squares[:count] / max(weights.sum() - 1, 1), axes * signs


def _fisher_axes(X: Floats, y: Ints, groups: Ints | None) -> Floats:
    lda = FisherLDA()
    lda.fit_held_out(X, y, groups)
    axes = lda.discriminant_.axes[:, : X.shape[1]]
    return np.asarray(axes / ((X @ axes[:, 0]).std() or 1.0))  # the scale that default penalties expect
