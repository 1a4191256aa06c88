"""Logistic regression on a few columns by Newton's method, for many small problems at once."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from multialt.arrays import Floats

#: From the coefficients, the log likelihood's gradient and the information, to the coefficients' change.
Step = Callable[[Floats, Floats, Floats], Floats]

_MOST_STEPS = 200
_JITTER = 1e-13  # of the information's trace: a column of zeros then keeps its starting coefficient
_LEAST_INFORMATION = 1e-100


def free_step(coefficients: Floats, gradient: Floats, information: Floats) -> Floats:
    """Newton's step, cut short where it would overshoot into probabilities of 0 and 1."""
    jitter = _JITTER * information.trace(axis1=-2, axis2=-1) + _LEAST_INFORMATION
    regular = information + jitter[..., None, None] * np.eye(gradient.shape[-1])
    step = np.linalg.solve(regular, gradient[..., None])[..., 0]
    longest = 2 + np.abs(coefficients).max(axis=-1, keepdims=True) / 2
    return np.asarray(step / np.maximum(1.0, np.abs(step).max(axis=-1, keepdims=True) / longest))


def fit_logistic(
    columns: Floats,
    targets: Floats,
    weights: Floats,
    *,
    offset: Floats | float = 0.0,
    start: Floats | None = None,
    step: Step = free_step,
    tolerance: float = 1e-9,
) -> tuple[Floats, bool]:
    """Maximise Σ w · (t ln p + (1 − t) ln(1 − p)), where p = expit(coefficients · columns + offset).

    Parameters
    ----------
    columns : ndarray of shape (..., n_columns, n_rows)
        Leading axes number separate problems. An intercept is a column of ones.
    targets, weights, offset : ndarray of shape (..., n_rows), or what broadcasts to it
    start : ndarray of shape (..., n_columns), optional
        Zeros by default.
    step : callable
        Another than `free_step` can add a penalty or a constraint.
    tolerance : float
        The size of the last step. The error left is about its square.

    Returns
    -------
    coefficients : ndarray of shape (..., n_columns)
    converged : bool
        Whether every problem has.
    """
    coefficients = np.zeros(columns.shape[:-1]) if start is None else start
    weighted = columns * weights[..., None, :]
    for _ in range(_MOST_STEPS):
        fitted = expit((coefficients[..., None, :] @ columns)[..., 0, :] + offset)
        gradient = (weighted @ (targets - fitted)[..., None])[..., 0]
        change = step(coefficients, gradient, _information(columns, weighted, fitted))
        coefficients = coefficients + change
        if np.abs(change).max() < tolerance:
            return coefficients, True
    return coefficients, False


def uncertainty(columns: Floats, targets: Floats, weights: Floats, log_odds: Floats) -> tuple[Floats, Floats]:
    """For one problem's fitted `log_odds`: the coefficients' covariance, and each row's part in their error.

    The parts have shape (n_rows, n_columns). Summed by patient and squared, they give the sandwich estimate.
    """
    fitted = expit(log_odds)
    weighted = columns * weights
    covariance = np.asarray(np.linalg.pinv(_information(columns, weighted, fitted)), dtype=float)
    return covariance, (weighted * (targets - fitted)).T @ covariance


def _information(columns: Floats, weighted: Floats, fitted: Floats) -> Floats:
    return np.asarray((weighted * (fitted * (1 - fitted))[..., None, :]) @ columns.mT)
