"""A table as it lies in a file, whatever the format: its header, and its rows in blocks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from multialt.errors import CohortError
from multialt.notices import Notice
from multialt.schema.cells import as_text, decimal_mark, read_number, tidy
from multialt.schema.names import name_key
from multialt.schema.raw import RawTable
from multialt.tables import limits

Row = Sequence[Any]

_HEAD_ROWS = 200
_HEAD_CELLS = 300_000
_MARK_CELLS = 2_000


@dataclass(frozen=True)
class Request:
    """How to read a file. The header is the row that names the `wanted` columns; `texts` stay as written."""

    wanted: Sequence[str] = ()
    texts: Sequence[str] = ()
    sheet: str | int | None = None
    encoding: str | None = None
    header: bool = True
    streaming: bool = False
    name: str | None = None  # what messages call the file, if not by its path


@dataclass
class Table:
    """An opened table, whose blocks are read as they are asked for. A column without a name has ""."""

    names: list[str]
    blocks: Iterable[RawTable]
    notices: list[Notice] = field(default_factory=list)


def head_of(rows: Iterable[Row]) -> Iterator[Row]:
    """Yield the first rows, which are enough to find the header."""
    cells = filled = 0
    for count, row in enumerate(rows):
        yield row
        cells, filled = cells + len(row), filled + (row.count("") < len(row))
        if filled >= _HEAD_ROWS or (cells > _HEAD_CELLS and filled >= 6) or count > _HEAD_CELLS:
            return


def named_in(row: Row, wanted: Sequence[str]) -> int:
    """Count the wanted columns that a row names."""
    return len(set(map(name_key, wanted)).intersection(map(name_key, row))) if wanted else 0


def find_header(head: Sequence[Row], wanted: Sequence[str]) -> int:
    """Return the position of the header: the row that names the wanted columns and spans the table.

    A title may name a wanted column too, but does not span. With nothing wanted, it is the first that spans.
    """
    filled = [{place for place, cell in enumerate(row) if cell != "" and as_text(cell)} for row in head]
    widest = max(map(len, filled))
    body = [places for places in filled if 2 * len(places) > widest]
    uses = np.bincount([place for places in body for place in places])
    used = set(np.flatnonzero(2 * uses > len(body)).tolist())
    best, most = -1, 0
    for position, places in enumerate(filled):
        if 2 * len(places) > len(used) and (count := named_in(head[position], wanted)) > most:
            best, most = position, count
        if most and (most == len(wanted) or position > best + 2):
            break
    if most:
        return best
    broad = [position for position, places in enumerate(filled) if 2 * len(places) > len(used)]
    for position in broad:
        if len(used - filled[position] - {min(used, default=0)}) == 0:
            is_data = any(read_number(cell) for cell in head[position][:50])
            return broad[0] if is_data and broad[0] == position - 1 else position
    return broad[0] if broad else 0


@dataclass
class Layout:
    """Where the table starts in the head of a file. `start` counts the rows above the first patient."""

    names: list[str]
    start: int
    mark: str
    notices: list[Notice]

    @classmethod
    def of(cls, head: Sequence[Row], request: Request, subject: str, above: int = 0) -> "Layout":
        limits.COLUMNS.check(max(map(len, head), default=0), subject)
        filled = [position for position, row in enumerate(head) if any(map(as_text, row))]
        if not filled:
            raise CohortError(f"{subject} is empty. It should have a header and one row for each patient.")
        if request.header:
            position = find_header(head, request.wanted)
            names, start = [tidy(cell) for cell in head[position]], position + 1
            skipped = position > filled[0]
        else:
            start, skipped = filled[0], False
            width = max(len(head[position]) for position in filled[:5])
            names = [str(place + 1) for place in range(width)]
        cells = [cell for row in head[start:] for cell in row]
        notices = [Notice.of("header-row", rows=[above + start])] if skipped else []
        return cls(names, start, decimal_mark(cells[:_MARK_CELLS]), notices)
