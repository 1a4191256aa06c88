"""Leave out the rows that are not patients: units under the header, totals and notes at the foot.

Among patients to diagnose, a row is left out only if it cannot be one. A row in doubt is referred.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from multialt.errors import CohortError
from multialt.notices import Notice, Notify
from multialt.schema.cells import NO_NUMBER, as_text, folded, read_number, tidy
from multialt.schema.columns import Tally, as_written, holds_numbers
from multialt.schema.names import name_key
from multialt.schema.numbers import read_numbers
from multialt.schema.raw import RawTable
from multialt.schema.units import unit_in
from multialt.tables.table import Request, has_number, named_in

_SUMMARY = re.compile(
    r"(?:grand |sub)?(?:totals?|sum|mean|average|avg|median|celkem|součet|průměr|medián|suma|razem|średnia"
    r"|summe|gesamt|mittelwert|итого?|всего|сумма|среднее|медиана)(?: ?[:(±/].*)?"
)
_SPREAD = re.compile(r"(?:sd|std|stdev|se|sem|min|max|minimum|maximum|count|n):?")
_MOST_UNDER_HEADER = 3
_MOST_AT_FOOT = 12
_MOST_COMPARED = 50


def without_margins(blocks: Iterable[RawTable], request: Request, notify: Notify) -> Iterator[RawTable]:
    """Yield the blocks less their margins, each of which is reported."""
    is_cohort = not request.streaming
    previous = None
    for block in filter(len, blocks):
        block = _leave_out(block, _repeated_headers(block, request), notify)
        if previous is None:
            block = _leave_out(block, _under_header(block, is_cohort), notify)
        else:
            yield previous
        previous = block
    if previous is not None:
        yield _leave_out(previous, _foot(previous, is_cohort), notify)


def _leave_out(block: RawTable, found: dict[int, Notice], notify: Notify) -> RawTable:
    kept = np.ones(len(block), dtype=bool)
    for position, what in sorted(found.items()):
        kept[position] = False
        notify(replace(what, rows=[int(block.rows[position])]))
    return block.keep(kept)


def _repeated_headers(block: RawTable, request: Request) -> dict[int, Notice]:
    """Find the header again, as where two exports were pasted together. Stop if it is not the same."""
    places = [place for place, name in enumerate(block.names) if name]
    if len(places) < 2 or any(holds_numbers(block.columns[place]) for place in places):
        return {}
    names = [block.names[place] for place in places]
    lowered = [name.lower() for name in names]
    naming = [pd.Series(as_written(block.columns[place])).str.lower().isin(lowered) for place in places[:5]]
    found = {}
    for position in np.flatnonzero(np.any(naming, axis=0)).tolist():
        row = [block.columns[place][position] for place in places]
        if list(map(name_key, row)) == list(map(name_key, names)):
            found[position] = Notice("repeated-header")
        elif 2 * named_in(row, names) > len(names) and _is_out_of_place(block, position):
            raise CohortError(Notice.of("other-header", rows=[block.rows[position]], file=request.name))
    return found


def _is_out_of_place(block: RawTable, position: int) -> bool:
    """Tell a header from a patient of a form on which a ticked box holds its own name."""
    row = block.row(position)
    others = [cell for cell, name in zip(row, block.names, strict=True) if name_key(cell) != name_key(name)]
    return bool(named_in(others, block.names)) or (
        not has_number(row) and has_number(block.row(position - 1))
    )


def _under_header(block: RawTable, is_cohort: bool) -> dict[int, Notice]:
    """Find the first rows that hold units or, in a cohort, descriptions. The block keeps what they say."""
    filled = np.flatnonzero(~block.blank_rows())[: _MOST_UNDER_HEADER + 10].tolist()
    found = {}
    for count, position in enumerate(filled[:-1][:_MOST_UNDER_HEADER], 1):
        said = {
            place: tidy(cell)
            for place, cell in enumerate(block.row(position))
            if folded(cell) not in NO_NUMBER and tidy(cell) != block.names[place]
        }
        below = {place: [block.columns[place][later] for later in filled[count:]] for place in said}
        if any(read_number(text) or text in map(tidy, below[place]) for place, text in said.items()):
            break
        over_numbers = {text for place, text in said.items() if has_number(below[place])}
        has_units = any(map(unit_in, over_numbers))
        is_margin = has_units or len(over_numbers) >= 2
        if not (is_margin if is_cohort else has_units and all(map(unit_in, said.values()))):
            break
        found[position] = Notice("units-row")
        for place, text in said.items():
            about = block.units if has_units else block.labels
            about.setdefault(block.names[place], unit_in(text) or text)
    return found


def _foot(block: RawTable, is_cohort: bool) -> dict[int, Notice]:
    """Find the last rows that hold notes or summaries. A row that only may be a summary gets a fault."""
    notes: dict[int, Notice] = {}
    headed: dict[int, str] = {}
    totals: dict[int, Notice] = {}
    for position in np.flatnonzero(~block.blank_rows())[:0:-1][:_MOST_AT_FOOT].tolist():
        heading, others = _heading(block, position)
        is_short = int(block.rows[position]) in block.faults and len(others) <= 1
        is_prose = not others and len(block.names) > 2 and (" " in heading or not heading[:1].isalnum())
        if _is_statistic(heading) and all(map(_is_figure, others[:_MOST_COMPARED])):
            headed[position] = heading
        elif is_cohort and heading and (is_short or is_prose):
            notes[position] = Notice.of("note-row", cell=heading)
        else:
            if position > 3 and len(others) > 1 and _states(block, position, [np.nansum]):
                totals[position] = Notice("totals-row")
            break
    # Max is also a name, so it counts only beside a total or a mean.
    first = min((position for position in headed if _SUMMARY.fullmatch(folded(headed[position]))), default=0)
    summaries = {position: Notice.of("summary-row", cell=headed[position]) for position in headed if first}
    is_proved = first > 1 and _states(block, first, [np.nansum, np.nanmean, np.nanmedian])
    if is_cohort:
        is_patient = not is_proved and all(map(as_text, block.row(first)))
        return notes | totals | ({} if is_patient else summaries)
    for position in totals | ({} if is_proved else summaries):
        block.faults[int(block.rows[position])] = Notice.of("maybe-summary", rows=[block.rows[position]])
    return {position: what for position, what in summaries.items() if is_proved and position >= first}


def _heading(block: RawTable, position: int) -> tuple[str, list[Any]]:
    """Split a row into its first cell, if that is text found nowhere else in its column, and the others."""
    (place, first), *others = [
        (place, cell) for place, cell in enumerate(block.row(position)) if as_text(cell)
    ]
    is_text = isinstance(first, str) and read_number(first) is None
    is_heading = is_text and np.count_nonzero(block.columns[place] == first) == 1
    return as_text(first) if is_heading else "", [cell for _, cell in others]


def _is_statistic(cell: Any) -> bool:
    return bool(_SUMMARY.fullmatch(folded(cell)) or _SPREAD.fullmatch(folded(cell)))


def _is_figure(cell: Any) -> bool:
    return bool(read_number(cell)) or folded(cell) in NO_NUMBER or _is_statistic(cell)


def _states(block: RawTable, position: int, statistics: list[Any]) -> bool:
    """Tell whether each number of a row is, as far as it is written out, a statistic of those above it."""
    proofs = 0
    for cells in sorted(block.columns[:_MOST_COMPARED], key=holds_numbers, reverse=True):
        if not read_number(cells[position]):
            continue
        part = cells[: position + 1]
        values = part if holds_numbers(part) else read_numbers(Tally(part), block.mark).values
        above = values[:-1][np.isfinite(values[:-1])]
        rounding = 0.51 * 10.0 ** -min(len(as_text(values[-1]).partition(".")[2]), 6)
        if len(above) and all(abs(statistic(above) - values[-1]) > rounding for statistic in statistics):
            return False
        proofs += int(np.count_nonzero(above) > 1)
    return proofs > 0
