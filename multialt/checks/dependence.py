"""Find the rows that are not independent, so that they are held out together and count as one patient."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from multialt.arrays import Bools, Floats, Ints
from multialt.checks.copies import find_copies, fingerprints
from multialt.checks.near_copies import find_near_copies
from multialt.checks.neighbours import rank_points
from multialt.checks.runs import find_runs
from multialt.parallel import one_blas_thread

_FEWEST_PATIENTS = 3  # of a class, for a fit to run
_SCREEN_ROWS = 100_000  # a longer table is searched only if this many of its rows show something
_SCREEN_STRETCHES = 4
_EVERY_ROW = slice(None)


@dataclass
class Dependence:
    """The patients of a cohort, and the positions of the rows that joined an earlier one, by cause.

    `groups` numbers the patients from 0 by first appearance. It is None if every row stands alone.
    """

    groups: Ints | None
    copies: Ints
    near_copies: Ints
    runs: Ints


@one_blas_thread()
def find_dependence(values: Floats, levels: Ints, y: Ints, declared: Ints | None) -> Dependence:
    """Merge the declared patients that are copies, near copies or runs of each other.

    `values` is (rows, columns) in file or time order, with NaN for a blank and a category as its index.
    `levels` counts each column's categories, 0 for a number. `declared` numbers the patients from 0.
    """
    leaders: Ints = np.arange(len(y))  # each row's patient, as that patient's first row
    if declared is not None:
        leaders = _first_of(declared)
    copied = _merge(leaders, find_copies(values, y, leaders), y)
    in_runs = alike = copied
    heads = _heads(copied)  # a patient is judged by one row, so likeness within a patient adds nothing
    if _worth_searching(values, levels, y, heads):
        points, ties = rank_points(values[heads], levels)
        in_runs = _merge(copied, heads[find_runs(points, y[heads])], y, rows=heads)
        left = (in_runs[heads] == heads) & _is_telling(values[heads])
        heads = heads[left]
        alike = _merge(in_runs, heads[find_near_copies(points[left], ties, y[heads])], y, rows=heads)

    is_head = alike == np.arange(len(y))
    return Dependence(
        groups=None if is_head.all() else (np.cumsum(is_head) - 1)[alike],
        copies=np.flatnonzero(copied != leaders),
        near_copies=np.flatnonzero((alike != in_runs) & (in_runs == leaders)),
        runs=np.flatnonzero((in_runs != copied) & (copied == leaders)),
    )


def _first_of(groups: Ints) -> Ints:
    """For each row, the first row of its group."""
    _, first, inverse = np.unique(groups, return_index=True, return_inverse=True)
    return first[inverse]


def _heads(leaders: Ints) -> Ints:
    return np.flatnonzero(leaders == np.arange(len(leaders)))


def _is_telling(values: Floats) -> Bools:
    """Rows that tie by chance, or are mostly blank, are near to many strangers and would hide the rest."""
    _, pattern, counts = np.unique(fingerprints(values), return_inverse=True, return_counts=True)
    known = (~np.isnan(values)).sum(axis=1)
    return np.asarray((counts[pattern] == 1) & (known > known.mean() / 2))


def _worth_searching(values: Floats, levels: Ints, y: Ints, heads: Ints) -> bool:
    """Whether `heads` are few, or some stretches of them show anything."""
    if len(heads) <= _SCREEN_ROWS:
        return True
    stretches = np.array_split(heads, _SCREEN_STRETCHES)
    rows = np.concatenate([stretch[: _SCREEN_ROWS // _SCREEN_STRETCHES] for stretch in stretches])
    return find_dependence(values[rows], levels, y[rows], None).groups is not None


def _merge(leaders: Ints, links: Ints, y: Ints, rows: Ints | slice = _EVERY_ROW) -> Ints:
    """Join the patient of each of `rows` with that of the row it links to.

    A class that would be left with too few patients keeps its last ones apart.
    """
    if (leaders[rows] == leaders[links]).all():
        return leaders
    graph = coo_array((np.ones(len(links)), (leaders[rows], leaders[links])), shape=(len(y), len(y)))
    merged = connected_components(graph, directed=False)[1][leaders]
    for label in np.unique(y):
        if len(np.unique(merged[y == label])) < _FEWEST_PATIENTS:
            spared = np.isin(leaders, np.unique(leaders[y == label])[1 - _FEWEST_PATIENTS :])
            merged[spared] = len(y) + leaders[spared]
    return _first_of(merged)
