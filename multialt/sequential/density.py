"""The joint density of the results: normal classes with one covariance, on the prepared columns.

Any set of results has its own marginal density, so a test that is not in hand is never filled in.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from multialt.arrays import Bools, Floats, Ints, row_blocks
from multialt.numerics.outliers import dominated_columns, uncoupled
from multialt.schema.preparation import Preparation

_SHRINKAGE = 2.0  # imagined patients per column, in whom the columns are unrelated
_COPY = 0.999  # such a correlation is not shrunk, or a repeated test would count twice
_LEAST_VARIANCE = 0.1  # of a prepared column; a rare category would otherwise settle a case alone
_LEAST_EIGENVALUE = 0.01
BLOCK_CELLS = 1 << 19


class Conditional(NamedTuple):
    """What some sets of results say, with a first axis for the sets.

    Attributes
    ----------
    slopes : ndarray of shape (n_sets, n_columns, n_classes)
        Σ⁻¹ μ on the columns in hand, and 0 on the others.
    means : ndarray of shape (n_sets, n_columns, n_classes)
        The part of each class's mean that the results in hand do not account for.
    known : ndarray of shape (n_sets, n_classes, n_classes)
        μ' Σ⁻¹ μ on the columns in hand.
    """

    slopes: Floats
    means: Floats
    known: Floats


@dataclass(eq=False)
class Density:
    """Class means and their common covariance.

    Attributes
    ----------
    preparation : Preparation
    means : ndarray of shape (n_columns, n_classes)
    covariance : ndarray of shape (n_columns, n_columns)
    whole : ndarray of shape (n_classes, n_classes)
        μ' Σ⁻¹ μ on the full panel.
    sharpness : float
        What the log likelihoods are multiplied by, to be calibrated on held-out patients.
    """

    preparation: Preparation
    means: Floats
    covariance: Floats
    whole: Floats
    sharpness: float = 1.0

    @classmethod
    def fit(cls, preparation: Preparation, values: Floats, members: Floats) -> Self:
        """Learn from the cells that are not blank. `members` holds each row's weight under its class."""
        seen = ~np.isnan(values[:, tests_of(preparation)]) * 1.0
        prepared, sizes = preparation.transform(values) * seen, members.sum(axis=0)
        overall = prepared.sum(axis=0) / np.maximum(seen.sum(axis=0), 1)
        means = (prepared.T @ members + overall[:, None]) / (seen.T @ members + 1)
        residuals = (prepared - means.T[members.argmax(axis=1)]) * seen
        weights = members @ (1 / np.maximum(sizes, 1e-9))  # a rare class counts as much as a common one
        covariance = _shrunk(residuals, seen, weights, max(sizes.min(), sizes.sum() / 100))
        return cls(preparation, means, covariance, means.T @ np.linalg.solve(covariance, means))

    def recentred(self, values: Floats, y: Ints) -> Self:
        """Move every class alike, by how much higher each test reads in these rows."""
        seen = ~np.isnan(values[:, self.tests])
        residuals = (self.preparation.transform(values) - self.means.T[y]) * seen
        means = self.means + (residuals.sum(axis=0) / np.maximum(seen.sum(axis=0), 1))[:, None]
        return replace(self, means=means, whole=means.T @ np.linalg.solve(self.covariance, means))

    @property
    def tests(self) -> Ints:
        """The test that each prepared column comes from."""
        return tests_of(self.preparation)

    def given(self, held: Bools) -> Conditional:
        """Condition on sets of results, shape (n_sets, n_tests)."""
        columns = held[:, self.tests]
        slopes = np.asarray(np.linalg.solve(only(self.covariance, columns), self.means * columns[:, :, None]))
        return Conditional(slopes, self.means - self.covariance @ slopes, self.means.T @ slopes)

    def likelihoods(self, prepared: Floats, given: Conditional, sets: Ints) -> Floats:
        """Each row's log likelihoods, up to a constant, from the set of results that `sets` points it to."""
        linear = np.einsum("nd,ndc->nc", prepared, given.slopes[sets])
        return np.asarray(self.sharpness * (linear - given.known.diagonal(axis1=1, axis2=2)[sets] / 2))

    def to_come(self, known: Floats, contrasts: Floats) -> Floats:
        """The variance of the evidence that the other tests would add, for each row of `contrasts`."""
        left = np.einsum("...qc,...qc->...q", contrasts @ (self.whole - known), contrasts)
        return np.asarray(self.sharpness**2 * np.maximum(left, 0))

    def unexplained(self, held: Bools) -> Floats:
        """The covariance that is left given each set of results, shape (n_sets, n_columns, n_columns)."""
        columns = held[:, self.tests]
        first = np.argsort(~columns, axis=1, kind="stable")[:, : columns.sum(axis=1).max()]
        real = np.take_along_axis(columns, first, axis=1)
        across = self.covariance[first] * real[:, :, None]
        inverse = np.linalg.inv(only(self.covariance[first[:, :, None], first[:, None, :]], real))
        return np.asarray(self.covariance - across.mT @ (inverse @ across))

    def along(self, prepared: Floats, ranks: Ints, have: Bools, contrasts: Floats) -> tuple[Floats, Floats]:
        """`likelihoods` and `to_come` after each test, for rows whose results come in the order of `ranks`.

        The second axis is the step. A test that a row does not `have` is a step that adds nothing.
        """
        blocks = row_blocks(len(prepared), self.covariance.size, BLOCK_CELLS)
        parts = [self._along(prepared[rows], ranks[rows], have[rows], contrasts) for rows in blocks]
        likelihoods, known = map(np.concatenate, zip(*parts, strict=True))
        whole = self.to_come(np.zeros_like(self.whole), contrasts)
        return self.sharpness * likelihoods, np.maximum(whole - self.sharpness**2 * known, 0)

    def _along(self, prepared: Floats, ranks: Ints, have: Bools, contrasts: Floats) -> tuple[Floats, Floats]:
        rows, order = np.arange(len(ranks))[:, None], np.argsort(ranks[:, self.tests], axis=1, kind="stable")
        tests = self.tests[order]
        vectors = np.concatenate([self.means[order], prepared[rows, order, None]], axis=2)
        white = whitened(self.covariance[order[:, :, None], order[:, None, :]], vectors, have[rows, tests])
        means, last = white[:, :, :-1], np.diff(tests, axis=1, append=-1) != 0
        sums = (
            (means * (white[:, :, -1:] - means / 2)).cumsum(axis=1),
            ((means @ contrasts.T) ** 2).cumsum(axis=1),
        )
        likelihoods, known = (each[last].reshape(*ranks.shape, each.shape[2]) for each in sums)
        return likelihoods, known


def tests_of(preparation: Preparation) -> Ints:
    return np.concatenate([preparation.numeric_, preparation.indicated_])


def only(covariances: Floats, columns: Bools) -> Floats:
    """Cut each set's other columns loose, so that one batch of solves serves sets of any size."""
    return np.where(columns[:, :, None] & columns[:, None, :], covariances, np.eye(columns.shape[1]))


def whitened(covariances: Floats, vectors: Floats, columns: Bools) -> Floats:
    """L⁻¹ v for the Cholesky factor L of each covariance: what each column adds to those before it.

    NumPy has no batched triangular solve, but the factor of [[Σ, v], [v', huge]] holds the answer.
    """
    count, width, extra = vectors.shape
    joined = np.empty((count, width + extra, width + extra))
    joined[:, :width, :width] = only(covariances, columns)
    joined[:, :width, width:] = vectors * columns[:, :, None]
    joined[:, width:, :width] = joined[:, :width, width:].mT
    joined[:, width:, width:] = 1e30 * np.eye(extra)
    return np.linalg.cholesky(joined)[:, width:, :width].mT


def _shrunk(residuals: Floats, seen: Floats, weights: Floats, patients: float) -> Floats:
    """The covariance from pairs of cells that are both present, with its correlations shrunk towards 0."""
    squares = (residuals.T**2 * weights) @ seen
    correlation = (residuals.T * weights) @ residuals / np.sqrt(np.maximum(squares * squares.T, 1e-300))
    spread = np.sqrt(np.maximum(squares.diagonal() / np.maximum(weights @ seen, 1e-300), _LEAST_VARIANCE))
    pairs = seen.T @ seen
    copies = (np.abs(correlation) > _COPY) & (pairs >= 10) | np.eye(len(spread), dtype=bool)
    known = patients * pairs / len(seen)
    correlation *= np.where(copies, 1, known / (known + _SHRINKAGE * (1 / copies.sum(axis=1)).sum()))
    correlation = np.where(copies, correlation, uncoupled(correlation, dominated_columns(residuals)))
    np.fill_diagonal(correlation, 1)
    eigenvalues, axes = np.linalg.eigh(correlation)
    return np.asarray((axes * np.maximum(eigenvalues, _LEAST_EIGENVALUE)) @ axes.T * np.outer(spread, spread))
