"""Runs: neighbouring rows of one class that are alike, as visits in a row and the samples of a series are.

The likeness of rows some lag apart is the share of two strangers' mean squared distance that theirs lacks.
"""

import numpy as np
from scipy.ndimage import maximum_filter1d

from multialt.arrays import Bools, Floats, Ints, fixed_generator
from multialt.checks.neighbours import Points

_FEWEST_ROWS = 20
_NEAR_PARTS = 20  # rows a twentieth of a class apart still share its sorting, and their hospital
_FAR_PARTS = 10  # no correlation length is over a tenth of the table
_SHORTEST_LAG = 6
_ALIKE = 0.2  # the least likeness of neighbours that counts
_UNLIKE = 0.1  # rows are unlike if this share of strangers are closer
_FADED = 0.1  # the likeness at the correlation length
_STANDARD_ERRORS = 4
_TINY = 1e-9
_STRAY_STEPS = 0.05  # the share of a sorted column's steps that may go the wrong way
_FEWEST_STEPS = 10
_SORTED_SLOPE = 1.25  # ranks that follow the key climb by 1 over a class, or a little more if unevenly
_STRANGER_SHARES = np.linspace(0.02, 0.5, 13)
_FALSE_CUTS = 0.15  # the share of cuts that may fall within a patient


def find_runs(points: Points, y: Ints) -> Ints:
    """For each row, the first row of its run."""
    leaders = np.arange(len(y))
    if len(y) < _FEWEST_ROWS:
        return leaders
    order = np.argsort(y, kind="stable")
    series = points[order]
    new_class = np.diff(y[order]) != 0
    parts = np.split(series, np.flatnonzero(new_class) + 1)
    for part in parts:
        part -= part.mean(axis=0)
    class_rows = len(y) // len(parts)
    lag = max(class_rows // _NEAR_PARTS, _SHORTEST_LAG)
    if not _neighbours_are_alike(parts, lag, explained=0):
        return leaders
    keys = _sort_keys(points[order], new_class)
    if keys.any():
        series = series[:, ~keys]
        explained = series.shape[1] * (_SORTED_SLOPE * lag / class_rows) ** 2
        if not _neighbours_are_alike([part[:, ~keys] for part in parts], lag, explained):
            return leaders

    lags, likeness = _likeness(series)
    length = lags[np.argmax(likeness <= _FADED)]
    half_life = lags[np.argmax(likeness <= likeness[0] / 2)]
    strangers = _squares(series, fixed_generator().permutation(series))
    jumps = _jumps(_apart(series, 1), strangers, spacing=(half_life - 1) // 2)
    starts = np.r_[True, jumps | new_class | (np.diff(order) > length)]
    starts[_further_cuts(series, starts, length, unlike=float(np.quantile(strangers, _UNLIKE)))] = True
    leaders[order] = order[starts][np.cumsum(starts) - 1]
    return leaders


def _squares(one: Points, other: Points) -> Points:
    difference = one - other
    return np.asarray(np.einsum("ij,ij->i", difference, difference))


def _apart(series: Points, lag: int) -> Points:
    return _squares(series[lag:], series[:-lag])


def _neighbours_are_alike(classes: list[Points], lag: int, explained: float) -> bool:
    """Whether neighbours are closer than rows `lag` apart, and by more than `explained`."""
    further = np.concatenate([_apart(series, lag) for series in classes])
    steps = np.concatenate([_apart(series, 1) for series in classes])
    moves = steps[steps > 0]  # equal neighbours are copies, or a table of counts written out row by row
    if not (len(moves) and len(further)):
        return False
    lack = further.mean() - moves.mean()
    error = further.std() / np.sqrt(len(further))
    return bool(lack > max(_ALIKE * further.mean(), _STANDARD_ERRORS * error, explained))


def _sort_keys(series: Points, new_class: Bools) -> Bools:
    """The columns that the rows are sorted by: first of all, then among the ties, and so on."""
    steps = np.diff(series, axis=0)[~new_class]
    keys = np.zeros(series.shape[1], dtype=bool)
    while len(steps) >= _FEWEST_STEPS:
        ups = (steps > 0).sum(axis=0)
        downs = (steps < 0).sum(axis=0)
        to_blanks = min(new_class.sum() + 1, _STRAY_STEPS * len(steps))  # which are sorted last in each class
        is_sorted = (np.minimum(ups, downs) <= to_blanks + _STRAY_STEPS * (ups + downs)) & (ups + downs > 0)
        if not is_sorted.any():
            break
        keys |= is_sorted
        steps = steps[~steps[:, is_sorted].any(axis=1)]
    return keys


def _likeness(series: Points) -> tuple[Ints, Floats]:
    """Lags from 1 up, and the likeness at each. It is 0 at the last."""
    far = max(len(series) // _FAR_PARTS, _SHORTEST_LAG)
    lags = np.unique(np.geomspace(1, far, 40).round().astype(int))
    squares = np.array([_apart(series, lag).mean() for lag in lags])
    return lags, (squares[-1] - squares) / max(squares[-1], _TINY)


def _jumps(steps: Points, strangers: Points, spacing: int) -> Bools:
    """The steps from one patient to the next: long ones, and the longest within `spacing` rows.

    Steps between patients are spread as strangers' distances are, so the steps beyond any quantile of the
    strangers give a count of patients. The limit is the lowest quantile whose count agrees with the median's.
    """
    limits = np.quantile(strangers, _STRANGER_SHARES)
    patients = (steps > limits[:, None]).sum(axis=1) / (1 - _STRANGER_SHARES)
    limit = limits[np.argmax(patients <= (1 + _FALSE_CUTS) * patients[-1])]
    return np.asarray((steps > limit) & (steps == maximum_filter1d(steps, 2 * spacing + 1)))


def _further_cuts(series: Points, starts: Bools, length: int, unlike: float) -> Ints:
    """Where to cut long runs into pieces of `length` rows or more, unless the pieces' middles are alike."""
    edges = np.flatnonzero(np.r_[starts, True])
    sizes = np.diff(edges)
    pieces = sizes // length
    run = np.cumsum(starts) - 1
    piece = (np.arange(len(series)) - edges[run]) * pieces[run] // sizes[run]
    cuts = np.flatnonzero(np.diff(piece) > 0) + 1
    return cuts[_squares(series[cuts - 1 - length // 2], series[cuts + length // 2]) > unlike]
