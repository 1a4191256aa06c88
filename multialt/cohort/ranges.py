"""The range in which each measurement is plausible, robust to typos in the cohort itself."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from multialt.arrays import Floats, row_blocks
from multialt.errors import listed

_TAIL = 0.02  # the share at each end that has to earn its place
_RATIO = 2.0


def plausible_ranges(values: Floats) -> Floats:
    """Return the lowest and highest plausible value of each column, shape (2, n_columns).

    The middle 96% of a column is trusted. A value beyond is trusted if it is within reach of trusted ones,
    so a long tail counts and a lone typo does not. The range is the reach of all that is trusted.
    """
    # With many columns and few patients, some column of every new patient would be a record.
    margin = max(1.0, (values.shape[1] / len(values)) ** 0.5)
    blocks = row_blocks(values.shape[1], len(values), 1 << 22)
    return np.hstack([_ranges(np.sort(values[:, columns].T, axis=1), margin) for columns in blocks])


def suspect_cells(values: Floats, names: Sequence[str], rows: ArrayLike) -> list[str]:
    """Word a warning about the cells that lie outside their columns' plausible ranges, if any do."""
    low, high = plausible_ranges(values)
    cells, numbers = np.argwhere((values < low) | (values > high)), np.asarray(rows)
    if not len(cells):
        return []
    shown = listed(
        f"{names[column]} {values[row, column]:g} (row {numbers[row]})" for row, column in cells[:10]
    )
    more = f" and {len(cells) - 10:,} more" if len(cells) > 10 else ""
    return [f"Far from the rest of their column, so check them for typos: {shown}{more}."]


def _ranges(ordered: Floats, margin: float) -> Floats:
    last, every = np.maximum((~np.isnan(ordered)).sum(axis=1) - 1, 0), np.arange(len(ordered))
    tail = np.minimum(np.ceil(_TAIL * last), last // 4).astype(np.intp)
    flat = ordered[every, tail] == ordered[every, last - tail]  # nearly all one value: the rest is the signal
    first, final = np.where(flat, 0, tail), np.where(flat, last, last - tail)
    while True:
        low, high = _reach(ordered[every, first], ordered[every, final], margin)
        lower = np.minimum((ordered < low[:, None]).sum(axis=1), first)
        higher = np.maximum((ordered <= high[:, None]).sum(axis=1) - 1, final)
        if (lower == first).all() and (higher == final).all():
            return np.array([low, high])
        first, final = lower, higher


def _reach(least: Floats, most: Floats, margin: float) -> tuple[Floats, Floats]:
    """One span each way. Wrong units divide, so a positive column also stops at a share of its least value."""
    span = (most - least) * margin
    floor = np.where(
        least > 0, least / np.maximum(_RATIO, most / np.maximum(least, 1e-300) / 5) / margin, -span
    )
    return np.maximum(least - span, np.where(least < 0, -np.inf, floor)), most + span
