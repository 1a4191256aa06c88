"""Leave out the rows that are not patients: units under the header, totals and notes at the foot."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from multialt.notices import Notice, Notify
from multialt.schema.cells import NO_NUMBER, as_text, folded, read_number
from multialt.schema.columns import as_written, holds_numbers
from multialt.schema.raw import RawTable

_SUMMARY = re.compile(
    r"(?:grand |sub)?(?:totals?|sum|mean|average|avg|median|celkem|součet|průměr|medián|suma|razem|średnia"
    r"|summe|gesamt|mittelwert|итого?|всего|сумма|среднее|медиана)(?:\W.{0,20})?"
)
_STATISTIC = re.compile(r"(?:sd|std|stdev|se|sem|min|max|minimum|maximum|count|n)[.:]?")
_UNIT = re.compile(
    r"[\[(].*[\])]|.*[^\W\d]/.*|%|°.|years?|yrs?|roky|let|лет|[kmµμn]?[glms]|[cm]m ?(?:hg)?|bpm|units?"
)
_MOST_AT_FOOT = 12
_MOST_COMPARED = 50
_MOST_SUMMED = 6


def without_margins(blocks: Iterable[RawTable], notify: Notify, *, notes: bool) -> Iterator[RawTable]:
    """Yield the blocks less their margins, each of which is reported.

    `notes` are descriptions under the header and lone cells of text at the foot. Among patients to diagnose
    they stay, since such a row may be a patient whose results are pending.
    """
    previous = None
    for block in filter(len, blocks):
        block = _leave_out(block, _repeated_headers(block), notify)
        if previous is None:
            block = _leave_out(block, _units(block, notes), notify)
        else:
            yield previous
        previous = block
    if previous is not None:
        yield _leave_out(previous, _foot(previous, notes), notify)


def _leave_out(block: RawTable, found: dict[int, Notice], notify: Notify) -> RawTable:
    kept = np.ones(len(block), dtype=bool)
    for position, what in sorted(found.items()):
        kept[position] = False
        notify(replace(what, rows=[int(block.rows[position])]))
    return block.keep(kept)


def _repeated_headers(block: RawTable) -> dict[int, Notice]:
    named = [(name, cells) for name, cells in zip(block.names, block.columns, strict=True) if name]
    if len(named) < 2 or any(holds_numbers(cells) for _, cells in named):
        return {}
    same = np.logical_and.reduce([as_written(cells) == name for name, cells in named[:5]])
    return dict.fromkeys(np.flatnonzero(same).tolist(), Notice("repeated-header"))


def _units(block: RawTable, notes: bool) -> dict[int, Notice]:
    """Find a first row that has no number, and has units or notes above the columns of numbers."""
    filled = np.flatnonzero(~block.blank_rows())[:6]
    if len(filled) < 2:
        return {}
    words = units = others = 0
    for cells in block.columns[:_MOST_COMPARED]:
        first, *below = [cells[position] for position in filled]
        if folded(first) in NO_NUMBER:
            continue
        if not isinstance(first, str) or read_number(first) or first in map(as_text, below):
            return {}
        is_unit = bool(_UNIT.fullmatch(folded(first)))
        if any(map(read_number, below)):
            words, units = words + 1, units + is_unit
        else:
            others += not is_unit
    is_margin = (units > 0 and not others) or (notes and (words >= 3 or units >= 2))
    return {int(filled[0]): Notice("units-row")} if is_margin else {}


def _foot(block: RawTable, notes: bool) -> dict[int, Notice]:
    found: dict[int, Notice] = {}
    pending: dict[int, Notice] = {}  # Max and SD count only beside a total or a mean: Max is also a name
    filled = np.flatnonzero(~block.blank_rows())
    for position in filled[:0:-1][:_MOST_AT_FOOT].tolist():
        heading, others = _heading(block, position)
        has_figures = all(map(_is_figure, others[:_MOST_COMPARED]))
        is_short = int(block.rows[position]) in block.faults and len(others) <= 1
        is_prose = not others and len(block.columns) > 2 and (" " in heading or not heading[:1].isalnum())
        if has_figures and _SUMMARY.fullmatch(folded(heading)):
            found[position] = Notice.of("summary-row", cell=heading)
        elif has_figures and _STATISTIC.fullmatch(folded(heading)):
            pending[position] = Notice.of("summary-row", cell=heading)
        elif notes and heading and (is_short or is_prose):
            found[position] = Notice.of("note-row", cell=heading)
        elif _is_sum(block, position):
            found[position] = Notice("totals-row")
        else:
            break
    return found | pending if found else {}


def _heading(block: RawTable, position: int) -> tuple[str, list[Any]]:
    """Split a row into its first cell, if that is text found nowhere else in its column, and the others."""
    (place, first), *others = [
        (place, cell) for place, cell in enumerate(block.row(position)) if as_text(cell)
    ]
    is_text = isinstance(first, str) and read_number(first) is None
    is_heading = is_text and np.count_nonzero(block.columns[place] == first) == 1
    return as_text(first) if is_heading else "", [cell for _, cell in others]


def _is_figure(cell: Any) -> bool:
    return bool(read_number(cell) or folded(cell) in NO_NUMBER or _SUMMARY.fullmatch(folded(cell)))


def _is_sum(block: RawTable, position: int) -> bool:
    columns = [cells for cells in block.columns[:_MOST_COMPARED] if holds_numbers(cells)][:_MOST_SUMMED]
    stated = [
        cells for cells in columns if np.isfinite(cells[position]) and np.count_nonzero(cells[:position]) > 3
    ]
    with np.errstate(all="ignore"):
        sums = sum(
            np.isclose(np.nansum(cells[:position]), cells[position], rtol=1e-3, atol=0) for cells in stated
        )
    return bool(sums >= 2 and sums > len(stated) / 2)
