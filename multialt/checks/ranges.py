"""The range in which each measurement is plausible, robust to typos in the cohort itself."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from multialt.arrays import Bools, Floats, Ints, row_blocks
from multialt.notices import Notice

_TAIL = 0.02  # the share at each end that has to earn its place
_UNIT_FACTOR = 8.0  # below the least factor between two units of one test, which is about 10
_CODE_SHARE = 0.2  # an end value that is commoner than this is a finding, such as no dose
_SCALE_VALUES = 10  # with fewer distinct values, a column is a grade, whose ends may stand apart
_NINES = (9, 99, 999, 9999, 99999)


def plausible_ranges(values: Floats) -> Floats:
    """Return the lowest and highest plausible value of each column, shape (2, n_columns).

    The middle 96% of a column is trusted. A value beyond is trusted if it is within reach of trusted ones,
    so a long tail counts and a lone typo does not. The range is the reach of all that is trusted. A code
    for "not done" is never trusted, however often it occurs.
    """
    # With many columns and few patients, some column of every new patient would be a record.
    margin = max(1.0, (values.shape[1] / len(values)) ** 0.5)
    blocks = row_blocks(values.shape[1], len(values), 1 << 22)
    return np.hstack([_without_codes(np.sort(values[:, columns].T, axis=1), margin) for columns in blocks])


def suspect_cells(values: Floats, names: Sequence[str], rows: ArrayLike) -> list[Notice]:
    """Word a warning about the cells that lie outside their columns' plausible ranges, if any do."""
    low, high = plausible_ranges(values)
    cells, numbers = np.argwhere((values < low) | (values > high)), np.asarray(rows)
    if not len(cells):
        return []
    shown = [f"{names[column]} {values[row, column]:g} (row {numbers[row]})" for row, column in cells[:10]]
    more = f" and {len(cells) - 10:,} more" if len(cells) > 10 else ""
    return [
        Notice.of("suspect-cells", [names[each] for each in np.unique(cells[:, 1])], cells=shown, more=more)
    ]


def _without_codes(ordered: Floats, margin: float) -> Floats:
    """The ranges of sorted rows, after taking the codes off both ends."""
    ordered = _drop_codes(ordered, margin)
    low, high = _ranges(ordered, margin)
    if margin == 1:  # otherwise some column of every new patient would be the first below zero
        never_negative = ~((ordered < 0) & (ordered >= low[:, None])).any(axis=1)
        low = np.where(never_negative, np.maximum(low, 0), low)
    return np.array([low, high])


def _drop_codes(ordered: Floats, margin: float) -> Floats:
    """Copies of an end value such as −1, 0 or 999 do not vouch for each other."""
    for top in (False, True):
        rows = np.arange(len(ordered))
        while len(rows):
            end = (np.fmax if top else np.fmin).reduce(ordered, axis=1)[rows]
            rows, end = rows[end % 1 == 0], end[end % 1 == 0]
            copies = ordered[rows] == end[:, None]
            rest = np.sort(np.where(copies, np.nan, ordered[rows]), axis=1)
            coded = _is_code(end, copies.sum(axis=1), rest, margin)
            rows = rows[coded]
            ordered[rows] = rest[coded]
    return ordered


def _is_code(end: Floats, copies: Ints, rest: Floats, margin: float) -> Bools:
    (low, high), others = _ranges(rest, margin), (~np.isnan(rest)).sum(axis=1)
    distinct = (np.diff(rest, axis=1) > 0).sum(axis=1) + 1
    nines, symmetric = np.isin(np.abs(end), _NINES), np.fmax.reduce(rest, axis=1) == -end
    only_negative = (end < 0) & ~((rest < 0) & ~np.isin(-rest, _NINES)).any(axis=1) & (nines | ~symmetric)
    rare = copies < _CODE_SHARE * (copies + others)
    only_negative &= rare | (rest[:, 0] - end > 1)  # a common −1 beside 0 is a grade
    stray = (distinct >= _SCALE_VALUES) & (copies > 1) & rare
    median = rest[np.arange(len(rest)), others // 2]
    stray &= (end != 0) | (rest[:, 0] > median / 4)  # a rate comes close to its zeros
    apart = ((end < low) | (end > high)) & (stray | nines)
    return np.asarray((distinct > 1) & (only_negative | apart))


def _ranges(ordered: Floats, margin: float) -> Floats:
    last, every = np.maximum((~np.isnan(ordered)).sum(axis=1) - 1, 0), np.arange(len(ordered))
    tail = np.minimum(np.ceil(_TAIL * last), last // 4).astype(np.intp)
    flat = ordered[every, tail] == ordered[every, last - tail]  # nearly all one value: the rest is the signal
    first, final = np.where(flat, 0, tail), np.where(flat, last, last - tail)
    floor = _unit_floor(ordered, *(ordered[every, place] for place in (first, last // 2, final))) / margin
    while True:
        least, most = ordered[every, first], ordered[every, final]
        span = (most - least) * margin
        low, high = np.maximum(least - span, np.minimum(floor, least / 3)), most + span
        low = np.where(floor > 0, low, least - span)
        lower = np.minimum((ordered < low[:, None]).sum(axis=1), first)
        higher = np.maximum((ordered <= high[:, None]).sum(axis=1) - 1, final)
        if (lower == first).all() and (higher == final).all():
            return np.array([low, high])
        first, final = lower, higher


def _unit_floor(ordered: Floats, least: Floats, median: Floats, most: Floats) -> Floats:
    """Wrong units can shrink a value yet leave it within a span, so a column clear of zero has a floor.

    It is not positive for a column that comes near zero: a score, a count, or one with negative values.
    """
    gaps = np.diff(ordered, axis=1)
    step = gaps.min(axis=1, where=gaps > 0, initial=np.inf)
    signed = ((ordered < 0) & (ordered >= (2 * least - most)[:, None])).any(axis=1)
    clear = (least > 2 * step) & (most < 30 * least) & ~signed
    return np.where(clear, median / _UNIT_FACTOR, 0.0)
