"""The range of each measurement in a cohort, robust to the cohort's own typos."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from multialt.arrays import Floats, Ints, row_blocks
from multialt.notices import Notice
from multialt.numerics.quantiles import FEWEST_SHARED
from multialt.numerics.sampling import sample_patients

LEAST_MARGIN = 0.2
_TAIL = 0.05  # the share at each end of a class that has to earn its place
_USUAL_ROWS = 0.95  # the share of new patients who are to be within the margin in every column
_NOT_DONE = np.outer([-1, 1], [99, 999, 9_999, 99_999])  # codes, which do not vouch for each other
_BLUR = 0.25
_SAMPLE_ROWS = 20_000
_BLOCK_CELLS = 1 << 22
_MOST_SHOWN = 10


class Ranges(NamedTuple):
    """What a cohort shows of each column.

    Attributes
    ----------
    ends : ndarray of shape (2, n_columns)
        The lowest and highest value, strays aside. An end that few rows share is moved a little outwards, so
        that it is nobody's value.
    margin : float
        How far beyond the ends, as a share of their span, a new patient's value may still be ordinary.
    """

    ends: Floats
    margin: float


def find_ranges(values: Floats, y: Ints, rows_each: float) -> Ranges:
    """Trust the middle of each class, and then every value within one span of those that are trusted.

    So a long tail counts, and a lone typo does not. `rows_each` is the mean number of rows of a patient.
    """
    reach = max(1.0, (values.shape[1] / len(values)) ** 0.5)  # among many columns, some tail is always long
    sample = sample_patients(y, None, _SAMPLE_ROWS)
    middles = np.array([_middle(values[sample[y[sample] == label]]) for label in np.unique(y)])
    least, most = np.fmin.reduce(middles[:, 0]), np.fmax.reduce(middles[:, 1])
    ends = np.empty((2, values.shape[1]))
    records = np.zeros(len(values))
    for columns in row_blocks(values.shape[1], len(values), _BLOCK_CELLS):
        block = values[:, columns].T
        ordered = np.sort(block, axis=1)
        first, last = _chained(ordered, least[columns], most[columns], reach)
        ends[:, columns] = _blurred(ordered, first, last, round(FEWEST_SHARED * rows_each))
        if len(values) < values.shape[1] * 2 / (1 - _USUAL_ROWS):  # otherwise too few rows hold a record
            records = np.fmax(records, _records(block, ordered, first, last))
    return Ranges(ends, max(LEAST_MARGIN, float(np.quantile(records, _USUAL_ROWS))))


def suspect_cells(
    values: Floats, ranges: Ranges, names: Sequence[str], numeric: Ints, rows: Ints
) -> list[Notice]:
    """Name the cells of the `numeric` columns that lie outside their ranges, if any do."""
    outside = (values < ranges.ends[0]) | (values > ranges.ends[1])
    cells = np.argwhere(outside & np.isin(np.arange(len(names)), numeric))
    if not len(cells):
        return []
    shown = [
        f"{names[column]} {values[row, column]:g} (row {rows[row]})" for row, column in cells[:_MOST_SHOWN]
    ]
    more = f" and {len(cells) - _MOST_SHOWN:,} more" if len(cells) > _MOST_SHOWN else ""
    return [
        Notice.of("suspect-cells", [names[each] for each in np.unique(cells[:, 1])], cells=shown, more=more)
    ]


def _middle(members: Floats) -> Floats:
    ordered = np.sort(np.where(np.isin(members, _NOT_DONE), np.nan, members).T, axis=1)
    last = np.maximum((~np.isnan(ordered)).sum(axis=1) - 1, 0)
    tail = np.minimum(np.ceil(_TAIL * last), last // 2).astype(np.intp)
    return ordered[np.arange(len(ordered)), [tail, last - tail]]


def _chained(ordered: Floats, least: Floats, most: Floats, reach: float) -> tuple[Ints, Ints]:
    """The places of the first and last trusted value in each sorted row."""
    every = np.arange(len(ordered))
    span = np.where(most > least, (most - least) * reach, np.inf)  # if most agree, the rest is the signal
    while True:
        first = (ordered < (np.nan_to_num(least) - span)[:, None]).sum(axis=1)
        last = np.maximum((ordered <= (np.nan_to_num(most) + span)[:, None]).sum(axis=1) - 1, first)
        lower, higher = ordered[every, first], ordered[every, last]
        if not ((lower < least) | (higher > most)).any():
            return first, last
        least, most = lower, higher
        span = np.maximum(span, (most - least) * reach)


def _blurred(ordered: Floats, first: Ints, last: Ints, neighbours: int) -> Floats:
    """Move each end outwards by a share of its distance from its neighbours. A positive one stays so."""
    every = np.arange(len(ordered))
    steps = np.minimum(np.arange(neighbours)[:, None], last - first)
    low, high = ordered[every, first], ordered[every, last]
    below = _BLUR * (ordered[every, first + steps] - low).mean(axis=0)
    above = _BLUR * (high - ordered[every, last - steps]).mean(axis=0)
    below *= np.divide(low, low + below, out=(low < 0).astype(float), where=low > 0)
    return np.array([low - below, high + above])


def _records(block: Floats, ordered: Floats, first: Ints, last: Ints) -> Floats:
    """The furthest that each row lies beyond all others in any column, as a share of their span."""
    every = np.arange(len(ordered))
    low = ordered[every, np.minimum(first + 1, last), None]
    high = ordered[every, np.maximum(last - 1, first), None]
    beyond = np.maximum(low - block, block - high) / np.where(high > low, high - low, np.inf)
    is_stray = (block < ordered[every, first, None]) | (block > ordered[every, last, None])
    return np.asarray(np.fmax.reduce(np.where(is_stray, 0, beyond), axis=0))
