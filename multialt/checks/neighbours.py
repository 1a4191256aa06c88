"""Rows as points, free of units, and each point's nearest neighbours."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from multialt.arrays import Floats, Ints, fixed_generator, row_blocks

Points = NDArray[np.float32]

_LEAF_ROWS = 2048  # up to here every row is compared with every other
_TREES = 8


def rank_points(values: Floats, levels: Ints) -> tuple[Points, Floats]:
    """Each value's mid-rank, from -0.5 to 0.5, and for each column the chance that two rows tie in it.

    A blank is a category of its own, and lies in the middle of a number's ranks.
    """
    rows, columns = values.shape
    points = np.empty((columns, rows), dtype=np.float32)
    ties = np.empty(columns)
    for block in row_blocks(columns, rows):
        cells = np.array(values[:, block].T, order="C")
        blank = np.isnan(cells)
        cells[blank] = np.inf
        blank[levels[block] > 0] = False
        order = np.argsort(cells, axis=1) + rows * np.arange(len(cells))[:, None]
        ordered = cells.take(order)
        is_new = np.ones(cells.shape, dtype=bool)
        is_new[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
        starts = np.flatnonzero(is_new)
        counts = np.diff(starts, append=cells.size)
        column = starts // rows
        known = np.maximum(rows - blank.sum(axis=1), 1)
        ranks = (starts - column * rows + counts / 2) / known[column] - 0.5
        points[block].reshape(-1)[order.ravel()] = np.repeat(ranks, counts)
        points[block][blank] = 0
        ties[block] = np.bincount(column, counts**2) / rows**2
    # Columns take an order of their own, lest rounding let the table's order choose among equal distances.
    order = np.argsort(np.abs(points @ fixed_generator().standard_normal(rows, dtype=np.float32)))
    return np.ascontiguousarray(points[order].T), ties[order]


def nearest(points: Points, queries: Ints, count: int) -> tuple[Ints, Points]:
    """The `count` other rows nearest to each of `queries`, nearest first, and their squared distances."""
    lengths = np.einsum("ij,ij->i", points, points)
    found = np.empty((len(queries), count), dtype=np.int32)
    squares = np.empty(found.shape, dtype=np.float32)
    for block in row_blocks(len(queries), len(points), cells=1 << 20):
        rows = queries[block]
        table = -2 * points[rows] @ points.T
        table += lengths
        table[np.arange(len(rows)), rows] = np.inf
        found[block], squares[block] = _smallest(table, count)
    return found, np.maximum(squares + lengths[queries, None], 0)


def all_nearest(points: Points, count: int) -> tuple[Ints, Points]:
    """`nearest` for every row. A long table is searched in the leaves of random trees, which miss a few."""
    everyone = np.arange(len(points))
    if len(points) <= _LEAF_ROWS * _TREES / 2:
        return nearest(points, everyone, count)
    rng = fixed_generator()
    found = np.full((len(points), count), -1, dtype=np.int32)
    squares = np.full(found.shape, np.inf, dtype=np.float32)
    for _ in range(_TREES):
        for leaf in _leaves(points, everyone, rng):
            new, new_squares = nearest(points[leaf], np.arange(len(leaf)), count)
            rivals = np.hstack([found[leaf], leaf[new]])
            order = np.argsort(rivals, axis=1)
            rivals = np.take_along_axis(rivals, order, axis=1)
            table = np.take_along_axis(np.hstack([squares[leaf], new_squares]), order, axis=1)
            table[:, 1:][rivals[:, 1:] == rivals[:, :-1]] = np.inf
            best, squares[leaf] = _smallest(table, count)
            found[leaf] = np.take_along_axis(rivals, best, axis=1)
    return found, squares


def _smallest(table: Points, count: int) -> tuple[Ints, Points]:
    places = np.argpartition(table, count - 1, axis=1)[:, :count]
    rows = np.arange(len(table))[:, None]
    places = places[rows, np.argsort(table[rows, places], axis=1)]
    return places, table[rows, places]


def _leaves(points: Points, rows: Ints, rng: np.random.Generator) -> Iterator[Ints]:
    """Halve `rows` across the line between two of them, until they are few."""
    if len(rows) <= _LEAF_ROWS:
        yield rows
        return
    one, other = points[rng.choice(rows, 2, replace=False)]
    for half in np.array_split(rows[np.argsort(points[rows] @ (one - other))], 2):
        yield from _leaves(points, half, rng)
