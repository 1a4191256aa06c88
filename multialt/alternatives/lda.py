"""Fisher's linear discriminant."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from multialt.alternatives import fisher
from multialt.alternatives.base import NonNegative
from multialt.alternatives.disclosure import boundary_keeps_rows
from multialt.alternatives.ridge import RidgePath, principal_axes
from multialt.arrays import Floats, Ints, column_spread


@dataclass(eq=False, repr=False)
class FisherLDA(fisher.Projecting):
    """Fisher's linear discriminant: normal classes that share one covariance.

    It solves S_B w = λ (S_W + ridge · D) w, where D holds the columns' variances, so units do not matter.

    Parameters
    ----------
    ridge : float, optional
        0 is the textbook discriminant. By default it is chosen by leave-one-out.
    priors : "equal" or {label: prior}, optional
        By default the cohort's shares. "equal" puts the threshold midway between the projected means.

    Attributes
    ----------
    discriminant_ : Discriminant
        The ridge used, the eigenvalues, the axes and the projected class means.

    Examples
    --------
    >>> from multialt import FisherLDA
    >>> volumes = [[2, 12], [4, 10], [3, 8], [5, 7], [3, 9], [4, 5]]
    >>> states = ["ill", "ill", "ill", "well", "well", "well"]
    >>> FisherLDA(ridge=0).fit(volumes, states).predict([[3.5, 9]]).tolist()
    ['ill']
    """

    choice_options = ("priors",)
    ridge: NonNegative | None = None
    priors: fisher.Priors = None

    def learn(self, X: Floats, y: Ints, groups: Ints | None) -> Floats | None:
        centre, spread = X.mean(axis=0), column_spread(X)
        shares = fisher.class_shares(y, groups)
        # With more columns than rows, the solution lies in the span of the rows.
        span = principal_axes((X - centre) / spread)[1] if X.shape[1] > len(X) else None

        def features(rows: Ints) -> Floats:
            standard: Floats = (X[rows] - centre) / spread
            return standard if span is None else standard @ span

        width = X.shape[1] if span is None else span.shape[1]
        path = RidgePath(features, width, fisher.class_codes(shares)[y], groups, None)
        found, held_out, _ = fisher.solve(
            path, y, self.ridge, fisher.resolve_priors(self.priors, self.classes_, shares)
        )
        if span is not None:
            found.mean, found.axes, found.weights = span @ found.mean, span @ found.axes, span @ found.weights
        found.mean = found.mean * spread + centre
        found.axes, found.weights = found.axes / spread[:, None], found.weights / spread[:, None]
        found.offsets = found.offsets - centre @ found.weights
        self.discriminant_ = found
        self.keeps_rows_ = boundary_keeps_rows(X, y, groups)
        return held_out

    def class_scores(self, X: Floats) -> Floats:
        return np.asarray((self.discriminant_.weights.T @ X.T + self.discriminant_.offsets[:, None]).T)

    def transform(self, X: ArrayLike) -> Floats:
        """Project rows on Fisher's axes, shape (n_rows, n_classes - 1)."""
        rows = self._checked(X)
        return np.asarray((rows - self.discriminant_.mean) @ self.discriminant_.axes)
