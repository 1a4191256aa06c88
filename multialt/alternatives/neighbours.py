"""Search remembered rows in blocks, so that memory never grows with the square of their number."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from multialt.alternatives.distances import Distance
from multialt.alternatives.kernels import squared_distances
from multialt.arrays import Floats, Ints, row_blocks
from multialt.state import PlainState

_TIE = 1e-9  # relative difference below which two distances are equal
_WORTH_AN_INDEX = 200_000  # pairs of rows: the library's search costs this much to start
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
class Neighbours(PlainState):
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
        """The `count` nearest rows and their distances, nearest first."""
        index, distance = np.empty((len(X), count), dtype=np.intp), np.empty((len(X), count))
        norm, (total, width) = self.measure.norm, self.rows.shape
        if norm is not None and len(X) * total > _WORTH_AN_INDEX and 4 * count < total:
            distance[:], index[:] = self._index.kneighbors(X - self._centre, count)
        else:
            for block in row_blocks(len(X), total):
                if norm == 2:
                    whole = squared_distances(X[block] - self._centre, self._centred)
                else:
                    whole = self._distances(X[block])
                index[block] = whole.argpartition(count - 1, axis=1)[:, :count]
                distance[block] = np.take_along_axis(whole, index[block], axis=1)
        if norm == 2:  # measured again, because matrix products blur ties
            for block in row_blocks(len(X), count * width):
                gaps = self.rows.take(index[block], axis=0)
                gaps -= X[block, None]
                distance[block] = np.sqrt(np.einsum("ijk,ijk->ij", gaps, gaps))
        order = distance.argsort(axis=1) + count * np.arange(len(X))[:, None]
        return index.take(order), distance.take(order)

    @functools.cached_property
    def _centre(self) -> Floats:
        return np.asarray(self.rows.mean(axis=0))

    @functools.cached_property
    def _centred(self) -> Floats:
        return self.rows - self._centre

    @functools.cached_property
    def _index(self) -> Any:
        from sklearn.neighbors import NearestNeighbors

        # A tree pays only once the rows fill the space. Until then, blocked products are faster.
        total, width = self.rows.shape
        algorithm = "brute" if self.measure.norm == 2 and np.log2(total) < width + 7 else "auto"
        return NearestNeighbors(algorithm=algorithm, p=self.measure.norm).fit(self._centred)
