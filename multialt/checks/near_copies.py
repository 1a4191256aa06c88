"""Near copies: rows scattered through a table that lie too close together to be strangers.

Two signs show them. Among independent rows the gaps k ln(r[k + 1] / r[k]), between the distances to a row's
k-th and next neighbour, have one mean whatever the density and dimension there. A patient's visits widen the
early ones. Noisier visits leave no gap but still leak: the nearest rows share a row's class far more often
than the next do.
"""

import numpy as np
from scipy.spatial.distance import cdist

from multialt.arrays import Floats, Ints, fixed_generator
from multialt.checks.neighbours import Points, all_nearest, nearest

_NEIGHBOURS = 64  # so a patient can have 33 rows
_FEWEST_NEIGHBOURS = 6
_DETAIL = 1.5  # a table is coarse unless its columns tell rows ** 1.5 patterns apart
_ROUNDING = 1e-5  # of a squared distance in single precision
_SCREEN_QUERIES = 96
_TEST_QUERIES = 1024
_STANDARD_ERRORS = 4

_EARLY = np.array([1, 2, 4, 8, 16, 32])  # how many of the gaps may be a patient's own
_WIDER = 1.25  # early gaps over later ones: at most 1.1 in independent cohorts
_WIDEST = 8  # so that no single row decides
_FINE = 0.2  # the chance of a tie in a column that measures rather than codes
_FEWEST_FINE = 3  # so many smooth over the steps between other columns' codes
_STEPS = 2.1  # a gap among codes is over two steps, as one category may be spread over two columns
_CLEAR_GAP = 6  # in usual gaps
_CERTAIN_GAP = 15  # joins rows even of different classes

_NEAREST = range(2)  # ranks among a row's neighbours
_NEXT = range(8, 16)
_SMALL_CLASS = 2 * _NEXT.stop  # too few rows to show a leak, so it is joined when another class is
_STEADY = 0.7  # a true signal's fall from the nearest to the next, over that from the next to the last
_LEAK = 0.14  # over the share of rows in other classes
_SLIGHT_LEAK = 0.05  # likewise; it is left alone once the clear patients are joined
_SCREEN_LEAK = 0.03
_LEAST_SPREAD = 0.25  # of a row's leak, which a small sample may understate
_REACHES = (1, 2, 3, 4, 6, 8, 12, 16)


def find_near_copies(points: Points, ties: Floats, y: Ints) -> Ints:
    """For each row, the first row of its patient. `ties` is each column's chance of a tie."""
    leaders: Ints = np.arange(len(y))
    count = min(_NEIGHBOURS, len(y) // 3)
    if count < _FEWEST_NEIGHBOURS or -np.log(ties).sum() < _DETAIL * np.log(len(y)):
        return leaders
    if not _shows_signs(points, ties, y, count):
        return leaders
    found, squares = all_nearest(points, count)
    leaders = _join(leaders, _clear_pairs(found, _gaps(squares, ties), y), largest=count)
    return _close_leaks(leaders, found, squares, y)


def _close_leaks(leaders: Ints, found: Ints, squares: Points, y: Ints) -> Ints:
    """Join ever more neighbours within each class, until those left outside tell no more than the next."""
    sizes = np.bincount(y)
    allowed = np.full(len(sizes), _SLIGHT_LEAK)
    for reach in _REACHES:
        leaks = _leaks(np.arange(len(y)), found, leaders, y)
        is_leaking = np.bincount(y, leaks) > allowed * sizes * (1 - sizes / len(y))
        if not is_leaking.any():
            break
        allowed[is_leaking] = 0
        is_leaking |= sizes <= _SMALL_CLASS
        row, rank = np.nonzero((y[found[:, :reach]] == y[:, None]) & is_leaking[y, None])
        pairs = np.column_stack([row, found[row, rank]])
        leaders = _join(leaders, pairs[np.argsort(squares[row, rank], kind="stable")], largest=2 * reach + 1)
    return leaders


def _shows_signs(points: Points, ties: Floats, y: Ints, count: int) -> bool:
    """Whether a sample of the rows has wide early gaps, or leaks."""
    alone = np.arange(len(y))
    sizes = np.bincount(y)
    queries = _sample(y, _SCREEN_QUERIES)
    found, squares = nearest(points, queries, count)
    if _widened(squares, ties, y[queries], sizes):
        return True
    if _leaks(queries, found, alone, y).mean() <= _SCREEN_LEAK:
        return False
    queries = _sample(y, _TEST_QUERIES)
    found = nearest(points, queries, count)[0]
    if (
        np.mean(y[found[:, _NEAREST]] == y[queries, None])
        <= _told_by_centres(points, y, queries) + _SCREEN_LEAK
    ):
        return False  # among few rows, classes that are truly apart look like a leak
    leaks = _leaks(queries, found, alone, y)
    other_classes = 1 - sizes[y[queries]].mean() / len(y)
    error = max(leaks.std(), _LEAST_SPREAD) / np.sqrt(len(leaks))
    return bool(leaks.mean() > max(_LEAK * other_classes, _STANDARD_ERRORS * error))


def _told_by_centres(points: Points, y: Ints, queries: Ints) -> float:
    """The share of `queries` that are nearest to the mean of the other rows of their own class."""
    sizes = np.bincount(y)
    centres = np.array([points[y == label].sum(axis=0) / max(size, 1) for label, size in enumerate(sizes)])
    squares = cdist(points[queries], centres, "sqeuclidean")
    own = y[queries]
    squares[np.arange(len(own)), own] *= (sizes[own] / np.maximum(sizes[own] - 1, 1)) ** 2
    return float(np.mean(squares.argmin(axis=1) == own))


def _sample(y: Ints, rows: int) -> Ints:
    """So many rows, from each class alike as far as it has them."""
    shuffled = fixed_generator().permutation(len(y))
    classes = np.flatnonzero(np.bincount(y))
    return np.concatenate([shuffled[y[shuffled] == label][: rows // len(classes) + 1] for label in classes])


def _grain(ties: Floats) -> float:
    """The squared step between two codes of the coarsest column that varies: 1/4 for yes and no."""
    return float(np.minimum(ties[ties < 1], 0.5).max() ** 2) + _ROUNDING


def _gaps(squares: Points, ties: Floats) -> Points:
    ranks = np.arange(1, squares.shape[1], dtype=np.float32)
    return np.asarray(ranks * np.diff(np.log(squares + _grain(ties)), axis=1))


def _widened(squares: Points, ties: Floats, labels: Ints, sizes: Ints) -> bool:
    """Whether the early gaps are wider than the later, in all rows or in one class."""
    sums = _gaps(squares, ties).cumsum(axis=1)
    early = _EARLY[squares.shape[1] >= 2 * _EARLY]
    late = np.minimum(early + _NEXT.stop, sums.shape[1] - early)
    inner = sums[:, early - 1] / early
    outer = (sums[:, early + late - 1] - sums[:, early - 1]) / late + _ROUNDING
    is_coded = (ties < _FINE).sum() < _FEWEST_FINE
    is_step = is_coded & (squares[:, early] - squares[:, :1] <= _STEPS * _grain(ties))
    is_edge_of_class = sizes[labels, None] < 4 * early
    inner = np.minimum(inner, np.where(is_step | is_edge_of_class, 1, _WIDEST) * outer)
    spread = np.sqrt(1 / early + 1 / late)
    for rows in [labels >= 0, *(labels == label for label in np.unique(labels))]:
        ratios = inner[rows].sum(axis=0) / outer[rows].sum(axis=0)
        if (ratios > _WIDER + _STANDARD_ERRORS * spread / np.sqrt(rows.sum())).any():
            return True
    return False


def _leaks(rows: Ints, found: Ints, leaders: Ints, y: Ints) -> Floats:
    """For each of `rows`, how much more often its nearest strangers share its class than the next do.

    A true signal makes the share fall steadily, so the fall from the next to the last is taken off.
    """
    is_stranger = leaders[found] != leaders[rows, None]
    rank = is_stranger.cumsum(axis=1, dtype=np.int8) - 1
    agrees = y[found] == y[rows, None]

    def share(ranks: range) -> Floats:
        among = is_stranger & (rank >= ranks.start) & (rank < ranks.stop)
        return np.asarray((agrees & among).sum(axis=1) / np.maximum(among.sum(axis=1), 1))

    last = range(max(_NEXT.stop, found.shape[1] // 2), found.shape[1])
    leaks = share(_NEAREST) - share(_NEXT) - _STEADY * (share(_NEXT) - share(last))
    return np.where(rank[:, -1] >= last.start, leaks, 0)


def _clear_pairs(found: Ints, gaps: Points, y: Ints) -> Ints:
    """Pairs of rows that each have the other, and as many rows, before a clear gap."""
    reach = (gaps.shape[1] + 1) // 2
    widths = gaps[:, :reach] / (gaps[:, reach:].mean(axis=1, keepdims=True) + _ROUNDING)
    counts = np.arange(1, reach + 1)
    edge = np.argmax((widths > _CLEAR_GAP) * widths / counts, axis=1)
    width = widths[np.arange(len(y)), edge]
    row, rank = np.nonzero((width > _CLEAR_GAP)[:, None] & (counts <= edge[:, None] + 1))
    other = found[row, rank].astype(np.int64)
    mutual = np.isin(row * len(y) + other, other * len(y) + row) & (edge[row] == edge[other])
    is_allowed = (y[row] == y[other]) | (width[row] > _CERTAIN_GAP)
    keep = mutual & is_allowed & (row < other)
    return np.column_stack([row[keep], other[keep]])


def _join(leaders: Ints, pairs: Ints, largest: int) -> Ints:
    """Join the patients of each pair in turn, unless that makes one of more than `largest` rows."""
    above = leaders.tolist()
    sizes = np.bincount(leaders, minlength=len(leaders)).tolist()

    def leader(row: int) -> int:
        while above[row] != row:
            row = above[row]
        return row

    for one, other in pairs[leaders[pairs[:, 0]] != leaders[pairs[:, 1]]].tolist():
        first, second = sorted((leader(one), leader(other)))
        if first != second and sizes[first] + sizes[second] <= largest:
            above[second] = first
            sizes[first] += sizes[second]
    return np.array([leader(row) for row in range(len(leaders))])
