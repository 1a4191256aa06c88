"""The Gaussian Bayes classifier."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from multialt.alternatives import fisher
from multialt.alternatives.disclosure import Summarising, distinct_patients, has_tiny_class, telling_columns
from multialt.alternatives.gaussians import Gaussians
from multialt.alternatives.tuning import ranking_error
from multialt.arrays import Bools, Floats, Ints, Labels, column_spread, patient_weights, row_blocks
from multialt.errors import ConfigError
from multialt.numerics.sampling import patient_folds, sample_patients, splits

Covariance = Literal["per-class", "pooled", "diagonal"]
_SHRINKAGES = np.array([0.9, 0.7, 0.5, 0.3, 0.1, 0.03, 0.003])
_TUNING_ROWS = 5_000
_FOLDS = 10


@dataclass(eq=False, repr=False)
class GaussianBayes(Summarising):
    """Bayes' rule on normal classes: P(class | x) ∝ p(x | class) · prior.

    A covariance S (divisor n − 1) is shrunk to (1 − s) S + s D, where the diagonal D holds the columns'
    variances over the whole cohort. D knows no label, which keeps leave-one-out scores closed in form.

    Parameters
    ----------
    covariance : "per-class", "pooled" or "diagonal", default "per-class"
    shrinkage : float, optional
        s, from 0 (the textbook classifier) to 1. By default it is chosen on held-out patients.
    priors : "equal" or {label: prior}, optional
        By default the cohort's shares.
    criterion : "max-posterior", "min-loss" or "max-likelihood", default "max-posterior"
        How `predict` chooses.
    loss : {decided label: {true label: loss}}, optional
        The loss matrix of "min-loss".
    shareable : bool, default False
        Leave out the covariances that would give a training row away: those of a column in which one patient
        stands out, and all those of a class with no more patients than columns.

    Attributes
    ----------
    shrinkage_ : float
    priors_ : ndarray of shape (n_classes,)

    Examples
    --------
    >>> from multialt import GaussianBayes
    >>> volumes = [[2, 12], [4, 10], [3, 8], [5, 7], [3, 9], [4, 5]]
    >>> states = ["ill", "ill", "ill", "well", "well", "well"]
    >>> GaussianBayes().fit(volumes, states).predict([[3, 11], [5, 6]]).tolist()
    ['ill', 'well']
    """

    choice_options = ("priors", "criterion", "loss")
    covariance: Covariance = "per-class"
    shrinkage: Annotated[float, Field(ge=0, le=1)] | None = None
    priors: fisher.Priors = None
    criterion: Literal["max-posterior", "min-loss", "max-likelihood"] = "max-posterior"
    loss: dict[str | int | bool, dict[str | int | bool, float]] | None = None
    shareable: bool = False

    def check_options(self) -> None:
        if (self.criterion == "min-loss") != (self.loss is not None):
            raise ConfigError("'criterion: min-loss' and a 'loss' matrix go together. Give both or neither.")
        if self.criterion == "max-likelihood" and self.priors is not None:
            raise ConfigError("'criterion: max-likelihood' ignores 'priors'. Remove one of them.")

    def learn(self, X: Floats, y: Ints, groups: Ints | None) -> Floats:
        priors = "equal" if self.criterion == "max-likelihood" else self.priors
        self.priors_ = fisher.resolve_priors(priors, self.classes_, fisher.class_shares(y, groups))
        self.loss_ = None if self.loss is None else self._loss_matrix(self.loss)
        self.centre_, self.spread_ = X.mean(axis=0), column_spread(X)
        standard, weights = self._standard(X), patient_weights(groups, len(y))
        apart = self._columns_apart(standard, y, groups)
        self.gaussians_ = Gaussians.fit(standard, y, weights, apart, len(self.classes_))

        shrinkages = _SHRINKAGES if self.shrinkage is None else np.array([self.shrinkage])
        densities = self._held_out(standard, y, groups, apart, shrinkages)
        rows = sample_patients(y, groups, _TUNING_ROWS)
        errors = [ranking_error(scores, y[rows], weights[rows]) for scores in densities[rows].swapaxes(0, 1)]
        best = int(np.argmin(errors))
        self.shrinkage_ = float(shrinkages[best])
        return np.asarray(densities[:, best] + np.log(self.priors_))

    def class_scores(self, X: Floats) -> Floats:
        shrinkage = np.array([self.shrinkage_])
        scores = np.empty((len(X), len(self.priors_)))
        for rows in row_blocks(*X.shape):
            scores[rows] = self.gaussians_.log_densities(self._standard(X[rows]), shrinkage)[:, 0]
        return np.asarray(scores + np.log(self.priors_))

    def log_likelihoods(self, X: ArrayLike) -> Floats:
        """ln p(x | class), shape (n_rows, n_classes)."""
        scores = self.class_scores(self._checked(X)) - np.log(self.priors_)
        return np.asarray(scores - np.log(self.spread_ * np.sqrt(2 * np.pi)).sum())

    def predict(self, X: ArrayLike) -> Labels:
        """The class that `criterion` chooses."""
        if self.loss is None:
            return super().predict(X)
        expected = self.predict_proba(X) @ np.asarray(self.loss_).T
        return np.asarray(self.classes_[expected.argmin(axis=1)])

    def _standard(self, X: Floats) -> Floats:
        standard: Floats = X - self.centre_
        standard /= self.spread_
        return standard

    def _columns_apart(self, X: Floats, y: Ints, groups: Ints | None) -> Bools:
        """Mark the columns that get no covariances, and settle whether the others give rows away."""
        self.keeps_rows_ = has_tiny_class(X, y, groups)
        if self.covariance == "diagonal":
            return np.ones((len(self.classes_), X.shape[1]), dtype=bool)
        classes = distinct_patients(X, y, groups)
        sets = [classes] if self.covariance == "pooled" else [[rows] for rows in classes]
        telling = np.array([telling_columns(each) for each in sets])
        if self.shareable:
            return telling
        self.keeps_rows_ |= bool(telling.any())
        return np.zeros_like(telling)

    def _loss_matrix(self, loss: dict[Any, Any]) -> Floats:
        rows: list[Any] = fisher.by_class(loss, self.classes_, "loss")
        return np.array([fisher.by_class(row, self.classes_, "loss") for row in rows], dtype=float)

    def _held_out(self, X: Floats, y: Ints, groups: Ints | None, apart: Bools, shrinkages: Floats) -> Floats:
        densities = np.empty((len(X), len(shrinkages), len(self.classes_)))
        if groups is None:
            for rows in row_blocks(len(X), min(X.shape[1], 1_000)):
                densities[rows] = self.gaussians_.left_out(X[rows], y[rows], apart, shrinkages)
            return densities
        weights = patient_weights(groups, len(y))
        for train, test in splits(patient_folds(y, groups, _FOLDS)):
            fitted = Gaussians.fit(X[train], y[train], weights[train], apart, len(self.classes_))
            densities[test] = fitted.log_densities(X[test], shrinkages)
        return densities
