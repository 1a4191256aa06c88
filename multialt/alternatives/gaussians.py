"""Normal class densities with shrunken covariances, and their exact leave-one-out form."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from multialt.alternatives.ridge import principal_axes
from multialt.arrays import Bools, Floats, Ints
from multialt.state import PlainState

_LEAST_SHRINKAGE = 1e-9  # keeps a singular covariance invertible


@dataclass(eq=False)
class Scatter(PlainState):
    """Sums of squares W = axes · diag(values) · axesᵀ. A diagonal W has no axes.

    The covariance at shrinkage s is (1 − s) W / freedom + s I.
    """

    values: Floats
    axes: Floats | None
    freedom: float

    @classmethod
    def of(cls, deviations: Floats, freedom: float, apart: Bools) -> Self:
        """The columns marked `apart` get their variances, and no covariance with any other."""
        if apart.all():
            return cls(np.square(deviations).sum(axis=0), None, freedom)
        if not apart.any():
            return cls(*principal_axes(deviations), freedom)
        values, joint = principal_axes(deviations[:, ~apart])
        axes = np.zeros((len(apart), len(values) + apart.sum()))
        axes[~apart, : len(values)] = joint
        axes[apart, len(values) :] = np.eye(apart.sum())
        return cls(np.append(values, np.square(deviations[:, apart]).sum(axis=0)), axes, freedom)

    def blocks(self, apart: Bools) -> list[tuple[Bools | slice, "Scatter"]]:
        """The independent sets of columns that `of` made, each with its own scatter."""
        if self.axes is None or not apart.any():
            return [(slice(None), self)]
        joint = len(self.values) - apart.sum()
        return [
            (~apart, Scatter(self.values[:joint], self.axes[~apart, :joint], self.freedom)),
            (apart, Scatter(self.values[joint:], None, self.freedom)),
        ]

    def spectrum(self, shrinkages: Floats, width: int, less: int = 0) -> tuple[Floats, Floats, Floats]:
        """For each shrinkage: the weight of W, the variances along the axes, and ln |Σ|."""
        weight = (1 - shrinkages) / max(self.freedom - less, 1.0)
        variances = self.values[:, None] * weight + shrinkages
        return (
            weight,
            variances,
            np.log(variances).sum(axis=0) + (width - len(variances)) * np.log(shrinkages),
        )

    def product(self, a: Floats, b: Floats, variances: Floats, shrinkages: Floats) -> Floats:
        """aᵀ Σ⁻¹ b for each row and shrinkage."""
        if self.axes is None:
            return np.asarray((a * b) @ (1 / variances))
        along = a @ self.axes
        along *= along if b is a else b @ self.axes
        inside: Floats = along @ (1 / variances)
        if len(self.values) == a.shape[1]:
            return inside
        return np.asarray(inside + (np.einsum("ij,ij->i", a, b) - along.sum(axis=1))[:, None] / shrinkages)


@dataclass(eq=False)
class Gaussians(PlainState):
    """One normal density for each class. `scatters` has one entry if the classes share it."""

    means: Floats
    counts: Floats
    scatters: list[Scatter]

    @classmethod
    def fit(cls, X: Floats, y: Ints, weights: Floats, apart: Bools, classes: int) -> Self:
        """`apart` has a row of `Scatter.of`'s marks for each class, or one if they share a covariance."""
        members = [np.flatnonzero(y == index) for index in range(classes)]
        counts = np.bincount(y, weights, classes).astype(float)
        means = np.array([weights[rows] @ X[rows] for rows in members]) / np.maximum(counts, 1e-9)[:, None]
        deviations = X - means[y]
        deviations *= np.sqrt(weights)[:, None]
        if len(apart) == 1:
            return cls(means, counts, [Scatter.of(deviations, float(counts.sum() - classes), apart[0])])
        scatters = [
            Scatter.of(deviations[rows], float(count - 1), marks)
            for rows, count, marks in zip(members, counts, apart, strict=True)
        ]
        return cls(means, counts, scatters)

    def log_densities(self, X: Floats, shrinkages: Floats) -> Floats:
        """ln p(x | class) less a constant, shape (n_rows, n_shrinkages, n_classes)."""
        shrinkages = np.maximum(shrinkages, _LEAST_SHRINKAGE)
        densities = np.empty((len(X), len(shrinkages), len(self.means)))
        for index, mean in enumerate(self.means):
            scatter, offset = self.scatters[index % len(self.scatters)], X - mean
            _, variances, volume = scatter.spectrum(shrinkages, X.shape[1])
            densities[:, :, index] = -0.5 * (scatter.product(offset, offset, variances, shrinkages) + volume)
        return densities

    def left_out(self, X: Floats, y: Ints, apart: Bools, shrinkages: Floats) -> Floats:
        """`log_densities` of training rows, each from the fit without it."""
        densities = self.log_densities(X, shrinkages)
        shrinkages = np.maximum(shrinkages, _LEAST_SHRINKAGE)
        for own, count in enumerate(self.counts):
            rows = np.flatnonzero(y == own)
            stretch = count / max(count - 1, 1.0)  # without x, x − mean grows by this, and W loses it · d dᵀ
            members = X[rows]
            deviation = members - self.means[own]
            removed = deviation * stretch**0.5
            for index in range(len(self.means)) if len(self.scatters) == 1 else [own]:
                offset = deviation * stretch if index == own else members - self.means[index]
                place = index % len(self.scatters)
                densities[rows, :, index] = sum(
                    _downdated(scatter, offset[:, columns], removed[:, columns], shrinkages)
                    for columns, scatter in self.scatters[place].blocks(apart[place])
                )
        return densities


def _downdated(scatter: Scatter, offset: Floats, removed: Floats, shrinkages: Floats) -> Floats:
    """The log density at `offset` from the mean, once removed · removedᵀ is taken out of the scatter."""
    weight, variances, volume = scatter.spectrum(shrinkages, offset.shape[1], less=1)
    if scatter.axes is None:
        densities = np.empty((len(offset), len(shrinkages)))
        for index, shrinkage in enumerate(shrinkages):
            own = np.maximum(variances[:, index] - weight[index] * np.square(removed), shrinkage)
            densities[:, index] = -0.5 * (np.square(offset) / own + np.log(own)).sum(axis=1)
        return densities
    # Sherman and Morrison's formula, and the determinant lemma.
    slack = np.maximum(1 - weight * scatter.product(removed, removed, variances, shrinkages), 1e-15)
    distance = scatter.product(offset, offset, variances, shrinkages)
    distance += weight * np.square(scatter.product(offset, removed, variances, shrinkages)) / slack
    return np.asarray(-0.5 * (distance + volume + np.log(slack)))
