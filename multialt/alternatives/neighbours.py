"""Search remembered rows in blocks, so that memory never grows with the square of their number."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from multialt.alternatives.distances import Distance
from multialt.arrays import Floats, Ints, row_blocks
from multialt.state import PlainState

_TIE = 1e-9  # relative difference below which two distances are equal
_WORTH_AN_INDEX = 50_000  # pairs of rows: the library's search costs this much to start
_SEARCH_CELLS = 1 << 20


@dataclass
class Near:
    """For some query `rows`: candidates, nearest first, and the weights that they may vote with."""

    rows: Ints
    index: Ints
    distance: Floats
    weight: Floats

    def edge(self, k: float) -> tuple[Floats, Floats]:
        """Return the bounds of the distances that tie for the k-th place."""
        place = (self.weight.cumsum(axis=1)[:, :-1] < k - _TIE).sum(axis=1, keepdims=True)
        kth = np.take_along_axis(self.distance, place, axis=1)
        slack = _TIE * (np.abs(kth) + _TIE)
        return kth - slack, kth + slack

    def votes(self, k: float) -> Floats:
        """Deal k votes to the nearest. Those tied for the last place share what is left."""
        low, high = self.edge(k)
        inside = self.weight * (self.distance < low)
        tied = self.weight * (self.distance <= high) - inside
        left = k - inside.sum(axis=1, keepdims=True)
        return np.asarray(inside + tied * (left / np.maximum(tied.sum(axis=1, keepdims=True), left)))

    def take(self, chosen: Any) -> "Near":
        return Near(self.rows[chosen], self.index[chosen], self.distance[chosen], self.weight[chosen])


#: The patients of the query rows and of the remembered rows. A patient's own rows get no weight.
Patients = tuple[Ints, Ints]


@dataclass(eq=False, repr=False)
class Neighbours(PlainState, part="neighbours"):
    """Embedded rows and their weights. Distances here are small for near rows: similarities are negated."""

    measure: Distance
    rows: Floats
    weights: Floats

    def scan(self, X: Floats, patients: Patients | None) -> Iterator[tuple[slice, Floats, Floats]]:
        """Yield blocks of `X`, with their distances to every remembered row and those rows' weights."""
        for block in row_blocks(len(X), len(self.rows)):
            allowed = True if patients is None else patients[0][block, None] != patients[1]
            yield block, self._distances(X[block]), self.weights * allowed

    def search(self, X: Floats, k: int, patients: Patients | None) -> Iterator[Near]:
        """Yield each row of `X` once, with candidates that hold its k nearest and all their ties."""
        total = len(self.rows)
        pending = np.arange(len(X))
        count = round((k + (patients is not None)) / self.weights.mean()) + 1
        while len(pending):
            count = min(count, total)
            unsettled = []
            for block in row_blocks(len(pending), count, _SEARCH_CELLS):
                rows = pending[block]
                index, distance = self._candidates(X[rows], count)
                allowed = True if patients is None else patients[0][rows, None] != patients[1][index]
                near = Near(rows, index, distance, self.weights[index] * allowed)
                settled = (distance[:, -1] > near.edge(k)[1][:, 0]) | (count == total)
                yield near if settled.all() else near.take(settled)
                unsettled.append(rows[~settled])
            pending, count = np.concatenate(unsettled), 4 * count

    def _distances(self, X: Floats) -> Floats:
        values = self.measure.between(X, self.rows)
        return -values if self.measure.similarity else values

    def _candidates(self, X: Floats, count: int) -> tuple[Ints, Floats]:
        total, width = self.rows.shape
        indexed = self.measure.norm is not None and len(X) * total > _WORTH_AN_INDEX and 4 * count < total
        index, distance = np.empty((len(X), count), dtype=np.intp), np.empty((len(X), count))
        if indexed:
            centre, library = self._index
            index[:] = library.kneighbors(X - centre, count, return_distance=False)
        for block in row_blocks(len(X), count * width if indexed else total):
            if indexed:  # measured again, because the library's matrix products blur ties
                distance[block] = _lengths(self.rows[index[block]] - X[block, None], self.measure.norm)
            else:
                whole = self._distances(X[block])
                index[block] = whole.argpartition(count - 1, axis=1)[:, :count]
                distance[block] = np.take_along_axis(whole, index[block], axis=1)
        order = distance.argsort(axis=1, kind="stable")
        return np.take_along_axis(index, order, axis=1), np.take_along_axis(distance, order, axis=1)

    @functools.cached_property
    def _index(self) -> tuple[Floats, Any]:
        from sklearn.neighbors import NearestNeighbors

        centre = self.rows.mean(axis=0)
        return centre, NearestNeighbors(p=self.measure.norm).fit(self.rows - centre)


def _lengths(differences: Floats, norm: float | None) -> Floats:
    if norm == 2:
        return np.asarray(np.sqrt(np.einsum("ijk,ijk->ij", differences, differences)))
    return np.asarray(np.linalg.norm(differences, norm, axis=2))
