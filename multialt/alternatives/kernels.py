"""Kernels. Each is a pairwise quantity, computed once, and a cheap function of it for each width σ."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field
from scipy.spatial.distance import cdist

from multialt.alternatives.base import NonNegative
from multialt.alternatives.options import WithOptions
from multialt.arrays import Floats

Norm = Literal["manhattan", "euclidean"]
Degree = Annotated[int, Field(ge=1, le=10)]


class Kernel(WithOptions, ABC):
    """Base of a positive semi-definite kernel: k(x, y) = ``shape(pairwise(x, y), width)``.

    Declare options as the fields of a dataclass. Their annotations check what users write in YAML.

    Examples
    --------
    >>> import numpy as np
    >>> import multialt
    >>> class Cauchy(multialt.Kernel):
    ...     def shape(self, pairwise, width):
    ...         return 1 / (1 + (pairwise / width) ** 2)
    >>> Cauchy().shape(Cauchy().pairwise(np.array([[0.0, 0.0]]), np.array([[3.0, 4.0]])), width=5)
    array([[0.5]])
    """

    #: Whether k depends on x − y alone. Rows are then centred first, which keeps distances exact.
    stationary: ClassVar[bool] = True

    def pairwise(self, A: Floats, B: Floats) -> Floats:
        """What all widths share, shape (len(A), len(B)). By default the Euclidean distance."""
        squares = squared_distances(A, B)
        return np.sqrt(squares, out=squares)

    @abstractmethod
    def shape(self, pairwise: Floats, width: float) -> Floats:
        """Kernel values, as a new array."""

    def widths(self, pairwise: Floats) -> list[float]:
        """Widths worth trying, given `pairwise` among some training rows."""
        return [typical(pairwise) * factor for factor in (0.5, 2.0)]


#: A registered name, or ``{kind: name, option: value}``.
KernelChoice = str | dict[str, Any] | Kernel


@dataclass
class Linear(Kernel):
    """k = xᵀy / σ² + constant."""

    constant: NonNegative = field(default=0.0, kw_only=True)

    def pairwise(self, A: Floats, B: Floats) -> Floats:
        return A @ B.T

    def shape(self, pairwise: Floats, width: float) -> Floats:
        values = pairwise / width**2
        values += self.constant
        return values

    def widths(self, pairwise: Floats) -> list[float]:
        return [1.0]


@dataclass
class Polynomial(Linear):
    """k = (xᵀy / σ² + constant)^degree."""

    stationary = False
    degree: Degree = 3
    constant: NonNegative = field(default=1.0, kw_only=True)

    def shape(self, pairwise: Floats, width: float) -> Floats:
        base = pairwise * (1.0 / width**2)
        base += self.constant
        power = base if self.degree == 1 else base * base
        for _ in range(self.degree - 2):  # `**` calls pow, which is ten times slower
            power *= base
        return power

    def widths(self, pairwise: Floats) -> list[float]:
        return [typical(np.diag(pairwise)) ** 0.5 * factor for factor in (1.0, 3.0)]


@dataclass
class Gaussian(Kernel):
    """k = exp(−‖x − y‖² / 2σ²)."""

    def pairwise(self, A: Floats, B: Floats) -> Floats:
        return squared_distances(A, B)

    def shape(self, pairwise: Floats, width: float) -> Floats:
        return _decay(pairwise, 2 * width**2)

    def widths(self, pairwise: Floats) -> list[float]:
        return [typical(pairwise) ** 0.5 * factor for factor in (0.3, 0.7, 1.6)]


@dataclass
class Exponential(Kernel):
    """k = exp(−‖x − y‖ / 2σ²)."""

    def shape(self, pairwise: Floats, width: float) -> Floats:
        return _decay(pairwise, 2 * width**2)

    def widths(self, pairwise: Floats) -> list[float]:
        return [(length / 2) ** 0.5 for length in super().widths(pairwise)]


@dataclass
class Laplace(Kernel):
    """k = exp(−‖x − y‖ / σ), in the Manhattan norm unless `norm` says otherwise."""

    norm: Norm = "manhattan"

    def pairwise(self, A: Floats, B: Floats) -> Floats:
        return np.asarray(cdist(A, B, "cityblock")) if self.norm == "manhattan" else super().pairwise(A, B)

    def shape(self, pairwise: Floats, width: float) -> Floats:
        return _decay(pairwise, width)


def squared_distances(A: Floats, B: Floats) -> Floats:
    """‖a − b‖² by one matrix product. The rows should be centred."""
    norms = np.einsum("ij,ij->i", B, B)
    own = np.einsum("ij,ij->i", A, A)
    if A.shape[1] < len(B) < len(A):  # two more columns then cost less than two passes over the result
        left = np.column_stack([A, own, np.ones(len(A))])
        squares: Floats = left @ np.vstack([-2.0 * B.T, np.ones(len(B)), norms])
    else:
        squares = A @ B.T
        squares *= -2.0
        squares += norms
        squares += own[:, None]
    # A floor above the rounding error gives equal rows one distance, whatever batch they come in.
    return np.asarray(np.maximum(squares, 1e-14 * norms.max(), out=squares))


def typical(values: Floats) -> float:
    """The mean size of `values`, or 1 if they are all zero."""
    return float(np.abs(values).mean()) or 1.0


def _decay(distances: Floats, length: float) -> Floats:
    values = distances * (-1.0 / length)
    return np.exp(values, out=values)
