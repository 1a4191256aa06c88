"""Fuzzy k-nearest neighbours for multialt: ``kind: fuzzy-knn``."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from scipy.spatial.distance import cdist

import multialt

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]

_BLOCK_CELLS = 1 << 17
_TIE = 1e-9
_LEAST_MEMBERSHIP = 0.02  # keeps the log finite where no neighbour belongs to a class


@dataclass(eq=False, repr=False)
class FuzzyKNN(multialt.Alternative):
    """Membership of a class is its share of the weights d^(-2 / (m - 1)) among the k nearest rows.

    Rows tied with the k-th all count, so their order cannot matter. A patient's rows share one weight.

    Parameters
    ----------
    k : int
        The number of neighbours.
    fuzziness : float
        m, above 1. Near 1 the nearest row decides, and a large value weighs all k alike.
    """

    k: Annotated[int, Field(ge=1)] = 15
    fuzziness: Annotated[float, Field(gt=1)] = 2.0

    keeps_rows = True  # `rows_` is the training cohort

    def learn(self, X: Floats, y: Ints, groups: Ints | None) -> Floats | None:
        patients = np.arange(len(y)) if groups is None else groups
        self.rows_ = X.copy()
        self.votes_ = np.eye(len(self.classes_))[y] / np.bincount(patients)[patients, None]
        if patients.max() == 0:
            return None
        return np.log(self._memberships(X, patients) + _LEAST_MEMBERSHIP)

    def class_scores(self, X: Floats) -> Floats:
        return np.log(self.memberships(X) + _LEAST_MEMBERSHIP)

    def memberships(self, X: Floats) -> Floats:
        """Each row's membership of each class, shape (n_rows, n_classes). A row sums to 1."""
        return self._memberships(X, None)

    def _memberships(self, X: Floats, patients: Ints | None) -> Floats:
        """With `patients`, `X` is the training rows, and none is a neighbour of its own patient."""
        totals = np.empty((len(X), len(self.classes_)))
        step = max(1, _BLOCK_CELLS // len(self.rows_))
        for start in range(0, len(X), step):
            block = slice(start, start + step)
            squares = cdist(X[block], self.rows_, "sqeuclidean")
            if patients is not None:
                squares[patients[block, None] == patients] = np.inf
            totals[block] = self._weights(squares) @ self.votes_
        return totals / totals.sum(axis=1, keepdims=True)

    def _weights(self, squares: Floats) -> Floats:
        """Weigh against the nearest row, so that nothing overflows and an exact match takes all."""
        place = min(self.k, squares.shape[1]) - 1
        kth = np.partition(squares, place, axis=1)[:, place, None]
        rows, near = np.nonzero((squares <= kth * (1 + _TIE)) & np.isfinite(squares))
        found = squares[rows, near]
        closeness = np.divide(squares.min(axis=1)[rows], found, out=np.ones(len(found)), where=found > 0)
        weights = np.zeros_like(squares)
        weights[rows, near] = closeness ** (1 / (self.fuzziness - 1))
        return weights


@multialt.hookimpl
def multialt_register_alternatives(register: multialt.Register) -> None:
    register("fuzzy-knn", FuzzyKNN)
