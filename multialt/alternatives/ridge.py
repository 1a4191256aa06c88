"""Ridge regression with a free intercept: every ridge value, and held-out fits, from one decomposition."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg import blas, lapack

from multialt.arrays import Floats, Ints, patient_weights, row_blocks

Features = Callable[[Ints], Floats]
BLOCK_CELLS = 1 << 20
_CACHED_CELLS = 1 << 16
_NULL = 1e-14  # an eigenvalue this far below the largest is rounding error
_DEPENDENT = 1e-8  # a landmark that the others span this closely adds nothing


class RidgePath:
    """Minimise Σ wᵢ ‖tᵢ − b − βᵀφᵢ‖² + ridge · βᵀPβ, where wᵢ is 1 / (the patient's row count).

    Parameters
    ----------
    features : callable
        Gives φ for some rows, as a new array. It is asked block by block, so the whole matrix need not exist.
    width : int
        The length of φ.
    targets : ndarray of shape (n_rows, n_targets)
        With a weighted mean of zero.
    groups : ndarray of shape (n_rows,) or None
        Patients, numbered from 0.
    penalty : ndarray of shape (width, width) or None
        P, positive semi-definite. None is the identity.
    """

    def __init__(
        self, features: Features, width: int, targets: Floats, groups: Ints | None, penalty: Floats | None
    ) -> None:
        self.features, self.targets, self.groups = features, targets, groups
        self.weights = patient_weights(groups, len(targets))
        self.mean, gram, cross = self._moments(width)
        self.values, self.basis = _generalised_eigen(gram, penalty)
        self.moments = self.basis.T @ cross

    def ridges(self) -> Floats:
        """Ridge values from hardly any smoothing to nearly all."""
        return np.asarray((self.values.sum() or 1.0) * 10.0 ** np.arange(-6.5, 0.6, 0.5))

    def coefficients(self, ridge: float) -> Floats:
        """β, shape (width, n_targets), for features less their `mean`."""
        return self.basis @ (self.moments / (self.values + ridge)[:, None])

    def explained(self, ridge: float) -> Floats:
        """The weighted mean of t t̂ᵀ, where t̂ is the fitted value."""
        return np.asarray(self.moments.T / (self.values + ridge) @ self.moments / self.weights.sum())

    def held_out(self, rows: Ints, ridges: Floats) -> Floats:
        """Predict `rows`, which are whole patients, each from the fit without that patient.

        Returns shape (len(rows), n_ridges, n_targets), with NaN where that fit is not determined.
        """
        shrink = 1.0 / (self.values[:, None] + ridges)
        paths = (shrink[:, :, None] * self.moments[:, None, :]).reshape(len(shrink), -1 if len(shrink) else 0)
        predictions = np.zeros((len(rows), len(ridges), self.targets.shape[1]))
        if not len(shrink):
            return predictions
        groups = None if self.groups is None else self.groups[rows]
        for batch in _patient_batches(groups, len(rows), len(self.mean)):
            chosen = rows[batch.ravel()]
            block = self.features(chosen)
            block -= self.mean
            coordinates = block @ self.basis
            targets = self.targets[chosen, None, :]
            residuals = targets - (coordinates @ paths).reshape(len(chosen), len(ridges), -1)
            inflated = _inflate(coordinates, shrink, residuals, batch.shape[1], 1.0 / self.weights.sum())
            predictions[batch.ravel()] = targets - inflated
        return predictions

    def _moments(self, width: int) -> tuple[Floats, Floats, Floats]:
        gram, cross = np.zeros((width, width)), np.zeros((width, self.targets.shape[1]))
        total, origin = np.zeros(width), None
        every, roots = np.arange(len(self.targets)), np.sqrt(self.weights)
        for rows in row_blocks(len(every), width, BLOCK_CELLS):
            block = self.features(every[rows])
            origin = block.mean(axis=0) if origin is None else origin  # sums about it do not cancel
            block -= origin
            if self.groups is not None:
                block *= roots[rows, None]
            gram += block.T @ block
            cross += block.T @ (self.targets[rows] * roots[rows, None])
            total += roots[rows] @ block
        shift = total / self.weights.sum()
        return np.asarray(origin) + shift, gram - np.outer(total, shift), cross


def principal_axes(rows: Floats) -> tuple[Floats, Floats]:
    """The non-zero eigenvalues of rowsᵀ rows and their axes, through whichever Gram matrix is smaller."""
    if rows.shape[1] <= len(rows):
        return _eigen(rows.T @ rows)
    values, vectors = _eigen(rows @ rows.T, 1e-11)
    return values, rows.T @ (vectors / np.sqrt(values))


def _eigen(matrix: Floats, null: float = _NULL) -> tuple[Floats, Floats]:
    values, vectors = np.linalg.eigh(matrix, UPLO="L")
    kept = values > null * values.max(initial=0.0)
    return values[kept], vectors[:, kept]


def _generalised_eigen(gram: Floats, penalty: Floats | None) -> tuple[Floats, Floats]:
    """Solve G v = λ P v with vᵀ P v = 1. Pivoting drops the directions in which P is singular."""
    if penalty is None:
        return _eigen(gram)
    factor, pivots, rank, _ = lapack.dpstrf(penalty, lower=True, tol=_DEPENDENT * penalty.diagonal().max())
    if rank == 0:
        return np.zeros(0), np.zeros((len(gram), 0))
    kept, root = pivots[:rank] - 1, factor[:rank, :rank]
    values, vectors = _eigen(lapack.dsygst(gram[np.ix_(kept, kept)].T, root, lower=True, overwrite_a=True)[0])
    basis = np.zeros((len(gram), len(values)))
    basis[kept] = blas.dtrsm(1.0, root, vectors, lower=True, trans_a=True)
    return values, basis


def _patient_batches(groups: Ints | None, rows: int, width: int) -> Iterator[Ints]:
    """Yield row positions of shape (patients, rows of each), for patients with equally many rows."""
    if groups is None:
        tables = [np.arange(rows)[:, None]]
    else:
        order = np.argsort(groups, kind="stable")
        sizes = np.bincount(groups)[groups[order]]
        tables = [order[sizes == size].reshape(-1, size) for size in np.unique(sizes)]
    for table in tables:
        for patients in row_blocks(len(table), table.shape[1] * width, BLOCK_CELLS):
            yield table[patients]


def _inflate(coordinates: Floats, shrink: Floats, residuals: Floats, size: int, intercept: float) -> Floats:
    """Turn residuals e into held-out ones, (I − H)⁻¹ e, where H is a patient's block of the hat matrix."""
    if size == 1:
        slack = 1.0 - intercept - np.square(coordinates, out=coordinates) @ shrink
        return np.asarray(residuals / np.where(slack > 1e-9, slack, np.nan)[:, :, None])
    inflated = np.empty_like(residuals)
    for ridges in row_blocks(shrink.shape[1], coordinates.size, _CACHED_CELLS):
        scaled = coordinates * np.sqrt(shrink.T[ridges, None])
        roots = np.concatenate([scaled, np.full((*scaled.shape[:2], 1), intercept**0.5)], axis=2) / size**0.5
        U = roots.reshape(len(roots), -1, size, roots.shape[2])  # H = U Uᵀ, by ridge and patient
        errors = residuals[:, ridges].swapaxes(0, 1).reshape(*U.shape[:3], -1)
        if size <= U.shape[3]:
            solved = _solve_slack(U @ U.mT, errors)
        else:  # Woodbury's identity, so that a patient with thousands of rows costs no more than the fit
            solved = errors + U @ _solve_slack(U.mT @ U, U.mT @ errors)
        inflated[:, ridges] = solved.reshape(len(U), len(residuals), -1).swapaxes(0, 1)
    return inflated


def _solve_slack(hat: Floats, right: Floats) -> Floats:
    """Solve (I − H) x = right. A ridge, on the first axis, at which that is singular gets NaN."""
    identity = np.eye(hat.shape[-1])
    try:
        np.linalg.cholesky(identity * (1 - 1e-9) - hat)
    except np.linalg.LinAlgError:
        if len(hat) == 1:
            return np.full_like(right, np.nan)
        return np.concatenate([_solve_slack(hat[[ridge]], right[[ridge]]) for ridge in range(len(hat))])
    return np.asarray(np.linalg.solve(identity - hat, right))
