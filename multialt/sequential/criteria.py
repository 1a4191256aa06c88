"""The classical stopping rules: Wald's for two classes, Reed's for several, and their modified forms.

Each reads the joint log likelihood of the results so far under each class.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from multialt.arrays import Bools, Floats, Ints
from multialt.errors import ConfigError

UNDECIDED = -1
_REDUNDANT = 1e-10  # a column with no more than this share of its variance left is a function of earlier ones


class Verdicts(NamedTuple):
    """How some paths ended, each of shape (n_rows,).

    Attributes
    ----------
    choice
        The class's index, or -1 if the results ran out undecided.
    steps
        How many results were taken.
    forced
        Whether the decision came only from closing or cutting off the bounds.
    """

    choice: Ints
    steps: Ints
    forced: Bools


class Criterion(ABC):
    """Base of a stopping rule."""

    @abstractmethod
    def survivors(self, likelihoods: Floats, alive: Bools, step: Ints | None) -> Bools:
        """Which `alive` classes stay in play, shape (n_rows, n_classes); with no `step`, at open bounds."""

    def run(self, paths: ArrayLike) -> Verdicts:
        """Follow joint log likelihoods of shape (n_rows, n_steps, n_classes) until one class is left."""
        likelihoods = np.asarray(paths, dtype=float)
        if likelihoods.ndim != 3 or np.isnan(likelihoods).any():
            raise ConfigError("Give log likelihoods of the shape (rows, steps, classes), with no blanks.")
        count, length, classes = likelihoods.shape
        alive, rows = np.ones((count, classes), dtype=bool), np.arange(count)
        steps, forced = np.zeros(count, dtype=np.intp), np.zeros(count, dtype=bool)
        for step in range(length):
            steps[rows] += 1
            now = likelihoods[rows, step]
            left = self.survivors(now, alive[rows], steps[rows])
            forced[rows] |= (left != self.survivors(now, alive[rows], None)).any(axis=1)
            alive[rows] = left
            rows = rows[left.sum(axis=1) > 1]
        decided = alive.sum(axis=1) == 1
        return Verdicts(np.where(decided, alive.argmax(axis=1), UNDECIDED), steps, forced & decided)


@dataclass
class Wald(Criterion):
    """Choose class 0 when the likelihood ratio reaches (1 − α)/β, and class 1 when it falls to α/(1 − β).

    Parameters
    ----------
    alpha, beta : float
        P(choose class 1 | class 0) and P(choose class 0 | class 1).
    """

    alpha: float = 0.05
    beta: float = 0.05

    def __post_init__(self) -> None:
        if not (self.alpha > 0 and self.beta > 0 and self.alpha + self.beta < 1):
            raise ConfigError("Wald's bounds need two error rates above 0 that add up to less than 1.")

    def bounds(self, step: Ints | None = None) -> tuple[Floats | float, Floats | float]:
        """The lower and the upper bound on the log likelihood ratio of class 0 against class 1."""
        return math.log(self.alpha / (1 - self.beta)), math.log((1 - self.alpha) / self.beta)

    def survivors(self, likelihoods: Floats, alive: Bools, step: Ints | None) -> Bools:
        if likelihoods.shape[1] != 2:
            raise ConfigError(f"Wald's test is for two classes, not {likelihoods.shape[1]}. Use Reed's.")
        ratio, (low, high) = likelihoods[:, 0] - likelihoods[:, 1], self.bounds(step)
        return np.column_stack([(ratio > low) | (ratio == 0), (ratio < high) | (ratio == 0)])


@dataclass(kw_only=True)
class ModifiedWald(Wald):
    """Wald's log bounds times (1 − i/N)^q at step i, so that the sign decides at step N unless it is 0.

    Parameters
    ----------
    steps : int
        N.
    exponent : float or (float, float), default 1
        q, or one for the upper bound and one for the lower. 0 keeps the bounds open and cuts off at N.
    """

    steps: int
    exponent: float | tuple[float, float] = 1.0

    def bounds(self, step: Ints | None = None) -> tuple[Floats | float, Floats | float]:
        low, high = super().bounds()
        left = closing(step, self.steps, self.exponent)
        return low * left[:, -1], high * left[:, 0]


@dataclass
class Reed(Criterion):
    """Drop each class whose likelihood, over the geometric mean of those in play, falls to its threshold.

    The thresholds are then worked out again for the rest. With two classes this is Wald's test. With more,
    the error rates are nominal: a class that lies between others is missed more often.

    Parameters
    ----------
    errors : float, array of shape (n_classes,), or array of shape (n_classes, n_classes)
        The chance of a wrong decision for each true class, spread evenly over the others. A matrix holds
        P(choose r | class s) at [r, s].
    """

    errors: ArrayLike = 0.05

    def thresholds(self, alive: Bools, step: Ints | None = None) -> Floats:
        """ln A(r) = ln(1 − P[r, r]) − the mean of ln(1 − P[r, s]) over the classes s in play."""
        logs = np.log1p(-self._choices(alive.shape[1]))
        return np.asarray(logs.diagonal() - alive @ logs.T / alive.sum(axis=1, keepdims=True))

    def survivors(self, likelihoods: Floats, alive: Bools, step: Ints | None) -> Bools:
        likeliest = likelihoods == likelihoods.max(axis=1, keepdims=True, where=alive, initial=-np.inf)
        while True:
            ratios = likelihoods - likelihoods.mean(axis=1, keepdims=True, where=alive)
            left = alive & (likeliest | (ratios > self.thresholds(alive, step)))
            if (left == alive).all():
                return np.asarray(left)
            alive = left

    def _choices(self, classes: int) -> Floats:
        given = np.asarray(self.errors, dtype=float)
        if given.shape not in ((), (classes,), (classes, classes)):
            raise ConfigError(f"Reed's errors have the shape {given.shape}, but there are {classes} classes.")
        table = given if given.ndim == 2 else np.where(np.eye(classes), 1 - given, given / (classes - 1))
        if not (((table >= 0) & (table < 1)).all() and np.allclose(table.sum(axis=0), 1)):
            raise ConfigError("Reed's errors must be above 0, and each column of a matrix must add up to 1.")
        return table


@dataclass(kw_only=True)
class ModifiedReed(Reed):
    """Reed's log thresholds times (1 − i/N)^q at step i, so that only the likeliest class survives step N.

    Parameters
    ----------
    steps : int
        N.
    exponent : float or array of shape (n_classes,), default 1
        q. 0 keeps the thresholds and cuts off at N.
    """

    steps: int
    exponent: float | Sequence[float] = 1.0

    def thresholds(self, alive: Bools, step: Ints | None = None) -> Floats:
        return super().thresholds(alive) * closing(step, self.steps, self.exponent)


def closing(step: Ints | None, steps: int, exponent: ArrayLike) -> Floats:
    """(1 − i/N)^q, and 0 from step N on, with a row for each step and a column for each exponent."""
    powers = np.atleast_1d(np.asarray(exponent, dtype=float))
    if steps < 1 or not ((powers >= 0) & (powers <= 1)).all():
        raise ConfigError("Closing bounds need at least 1 step, and exponents from 0 to 1.")
    left = 1 - np.reshape(0 if step is None else step, (-1, 1)) / steps
    return np.where(left > 0, np.abs(left) ** powers, 0.0)


def gaussian_paths(X: ArrayLike, means: ArrayLike, covariances: ArrayLike) -> Floats:
    """The joint normal log density of each row's first 1, 2, … columns, shape (n_rows, n_columns, n_classes).

    Parameters
    ----------
    X : array of shape (n_rows, n_columns)
        The columns in the order in which they are measured. One that repeats earlier ones adds nothing.
    means : array of shape (n_classes, n_columns)
    covariances : array of shape (n_columns, n_columns) or (n_classes, n_columns, n_columns)
    """
    residuals = np.asarray(X, dtype=float)[:, None, :] - np.asarray(means, dtype=float)
    count, classes, width = residuals.shape
    left = np.broadcast_to(np.asarray(covariances, dtype=float), (classes, width, width)).copy()
    least, terms = _REDUNDANT * left.diagonal(axis1=1, axis2=2), np.zeros((count, width, classes))
    for column in range(width):
        variance, residual = left[:, column, column], residuals[:, :, column]
        if (variance <= least[:, column]).any():
            continue
        terms[:, column] = -0.5 * (np.log(2 * np.pi * variance) + residual**2 / variance)
        slopes = left[:, column] / variance[:, None]
        residuals = residuals - residual[:, :, None] * slopes
        left = left - left[:, :, [column]] * slopes[:, None, :]
    return terms.cumsum(axis=1)
