"""What the built-in alternatives share: scikit-learn's interface over one matrix of class scores."""

import math
from abc import ABC, abstractmethod
from typing import Annotated, Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import Field
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from multialt.arrays import Floats, Ints, Labels, log_sum_exp
from multialt.errors import CohortError
from multialt.state import PlainState

Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Count = Annotated[int, Field(ge=1)]


class Alternative(PlainState, ClassifierMixin, BaseEstimator, ABC):
    """Base of a classifier that scores every class. Subclasses write `learn` and `class_scores`.

    Declare options as the fields of a ``@dataclass(eq=False, repr=False)``. Their annotations check what
    users write in YAML.

    Examples
    --------
    >>> import numpy as np
    >>> import multialt
    >>> class NearestMedian(multialt.Alternative):
    ...     def learn(self, X, y, groups):
    ...         self.medians_ = np.array([np.median(X[y == code], axis=0) for code in np.unique(y)])
    ...
    ...     def class_scores(self, X):
    ...         return -np.abs(X[:, None] - self.medians_).sum(axis=2)
    >>> NearestMedian().fit([[1], [2], [8], [9]], ["well", "well", "ill", "ill"]).predict([[7]]).tolist()
    ['ill']
    """

    #: Options that move only `predict`. A rule that calibrates scores would cancel them, so refuses them.
    choice_options: ClassVar[tuple[str, ...]] = ()

    classes_: Labels

    @abstractmethod
    def learn(self, X: Floats, y: Ints, groups: Ints | None) -> Floats | None:
        """Fit to checked input, and return held-out class scores if there is a fast way to them.

        Parameters
        ----------
        X : ndarray of shape (n_rows, n_features)
            Finite floats, which must not be changed.
        y : ndarray of shape (n_rows,)
            Indices into `classes_`.
        groups : ndarray of shape (n_rows,) or None
            Patients, numbered from 0. None when each row is its own patient.

        Returns
        -------
        ndarray of shape (n_rows, n_classes) or None
            Each row's `class_scores` from a fit without that row's patient. None has the block refit
            in folds.
        """

    @abstractmethod
    def class_scores(self, X: Floats) -> Floats:
        """Score checked rows, shape (n_rows, n_classes): log probabilities up to a constant, or the like."""

    def check_options(self) -> None:
        """Raise `ValueError` for options that make no sense together. Called on YAML and before a fit."""

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from rows `X` and labels `y`. Tuning holds out rows that share a `groups` value together."""
        ready = (
            _is_ready(X)
            and isinstance(y, np.ndarray)
            and y.shape == np.shape(X)[:1]
            and y.dtype.kind in "biuU"
        )
        rows, labels = validate_data(self, X, y, dtype=np.float64, skip_check_array=ready)
        if not ready:
            check_classification_targets(labels)
        if groups is not None:
            check_consistent_length(rows, groups)
        patients = None if groups is None else pd.factorize(np.asarray(groups), use_na_sentinel=False)[0]
        self.fit_held_out(rows, labels, patients)
        return self

    def fit_held_out(self, X: Floats, y: Labels, groups: Ints | None = None) -> Floats | None:
        """Fit to checked rows and their labels, and return what `learn` returns."""
        self.check_options()
        codes, classes = pd.factorize(y, sort=True)
        if len(classes) < 2:
            raise CohortError(f"{type(self).__name__} needs two classes or more, and got 1 class.")
        self.classes_ = np.asarray(classes, dtype=y.dtype)
        self.n_features_in_ = X.shape[1]
        return self.learn(X, codes, groups)

    def decision_function(self, X: ArrayLike) -> Floats:
        """Class scores; with two classes, the second's less the first's."""
        scores = self.class_scores(self._checked(X))
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The softmax of the class scores, shape (n_rows, n_classes)."""
        scores = self.class_scores(self._checked(X))
        return np.asarray(np.exp(scores - log_sum_exp(scores)[:, None]))

    def predict(self, X: ArrayLike) -> Labels:
        """The class with the highest score."""
        scores = self.class_scores(self._checked(X))
        best = (scores[:, 1] > scores[:, 0]).view(np.int8) if scores.shape[1] == 2 else scores.argmax(axis=1)
        return np.asarray(self.classes_.take(best))

    def _checked(self, X: Any) -> Floats:
        check_is_fitted(self)
        return np.asarray(
            validate_data(self, X, dtype=np.float64, reset=False, skip_check_array=_is_ready(X))
        )


def _is_ready(X: Any) -> bool:
    """Whether scikit-learn's conversion would change nothing. It costs as much as a small fit."""
    return (
        type(X) is np.ndarray
        and X.dtype == np.float64
        and X.ndim == 2
        and X.size > 0
        and math.isfinite(np.vdot(X, X))
    )
