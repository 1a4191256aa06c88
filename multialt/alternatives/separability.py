"""How far apart two classes lie if both are normal, and the error that this would allow."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.linalg import eigh

from multialt.arrays import Floats
from multialt.errors import CohortError

_SINGULAR = 1e-8  # variance, with the columns standardised


@dataclass(frozen=True)
class Separability:
    """Two classes' distances.

    Attributes
    ----------
    classes : tuple
        The two labels.
    bhattacharyya : float
        J(½).
    chernoff, exponent : float
        The largest J(s), and its s.
    error_bound : float
        The least P₁^s·P₂^(1-s)·exp(-J(s)), with the priors of these two classes alone. It bounds the error
        of the best classifier if the fitted normal distributions are true. It is not a held-out estimate,
        and is too hopeful with few patients for each column.
    shrunk : bool
        True if a covariance was singular, so that both were shrunk towards the columns' overall variances.
    """

    classes: tuple[Any, Any]
    bhattacharyya: float
    chernoff: float
    exponent: float
    error_bound: float
    shrunk: bool


def chernoff(
    mean1: ArrayLike, covariance1: ArrayLike, mean2: ArrayLike, covariance2: ArrayLike
) -> Callable[[float], float]:
    """Return J(s) = -ln ∫ p₁^s p₂^(1-s) for two normal distributions. J(½) is Bhattacharyya's distance."""
    # In these axes the second covariance is the identity and the first is diagonal.
    ratios, axes = eigh(np.atleast_2d(covariance1), np.atleast_2d(covariance2))
    gaps = (np.atleast_1d(np.subtract(mean1, mean2)) @ axes) ** 2

    def distance(s: float) -> float:
        mixed = (1 - s) * ratios + s
        return float((s * (1 - s) * gaps / mixed + np.log(mixed) - (1 - s) * np.log(ratios)).sum() / 2)

    return distance


def separability(X: ArrayLike, y: ArrayLike) -> list[Separability]:
    """Compare each pair of the classes in `y` that have two rows or more. `X` holds finite numbers."""
    rows = np.asarray(X, dtype=float)
    codes, labels = pd.factorize(np.asarray(y), sort=True)
    if rows.ndim != 2 or len(rows) != len(codes) or not np.isfinite(rows).all():
        raise CohortError("Distances between classes need finite numbers, and a label for each row.")
    names = labels.tolist()
    return [
        _compare(rows[codes == i], rows[codes == j], (names[i], names[j]))
        for i, j in itertools.combinations(np.flatnonzero(np.bincount(codes[codes >= 0]) > 1), 2)
    ]


def _compare(first: Floats, second: Floats, classes: tuple[Any, Any]) -> Separability:
    spanned = _spanned(np.vstack([first, second]))
    prior, width = len(first) / len(spanned), spanned.shape[1]
    if width == 0:
        return Separability(classes, 0.0, 0.0, 0.5, min(prior, 1 - prior), False)
    parts = np.split(spanned, [len(first)])
    covariances = [np.atleast_2d(np.cov(part.T)) for part in parts]
    shrunk = any(np.linalg.eigvalsh(covariance)[0] < _SINGULAR for covariance in covariances)
    if shrunk:
        share = width / (width + min(map(len, parts)))
        covariances = [(1 - share) * covariance + share * np.eye(width) for covariance in covariances]
    distance = chernoff(parts[0].mean(axis=0), covariances[0], parts[1].mean(axis=0), covariances[1])
    exponent, _ = _least(lambda s: -distance(s))
    _, log_bound = _least(lambda s: s * np.log(prior) + (1 - s) * np.log1p(-prior) - distance(s))
    bound = min(float(np.exp(log_bound)), prior, 1 - prior)
    return Separability(classes, distance(0.5), distance(exponent), exponent, bound, shrunk)


def _spanned(rows: Floats) -> Floats:
    """Standardise, and drop the directions in which no row varies: constant and collinear columns."""
    varied = rows[:, np.ptp(rows, axis=0) > 0]
    left, lengths, _ = np.linalg.svd((varied - varied.mean(axis=0)) / varied.std(axis=0), full_matrices=False)
    return np.asarray((left * lengths)[:, lengths**2 > _SINGULAR * len(rows)])


def _least(function: Callable[[float], float]) -> tuple[float, float]:
    from scipy.optimize import minimize_scalar

    found = minimize_scalar(function, bounds=(0, 1), method="bounded")
    return float(found.x), float(found.fun)
