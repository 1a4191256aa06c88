"""A table as it lies in a file, whatever the format: its header, and its rows in blocks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any

import numpy as np

from multialt.errors import CohortError
from multialt.notices import Notice
from multialt.schema.cells import as_text, decimal_mark, read_number, tidy
from multialt.schema.names import name_key
from multialt.schema.raw import RawTable
from multialt.schema.schema import Schema
from multialt.tables import limits

Row = Sequence[Any]

_HEAD_ROWS = 200
_HEAD_CELLS = 300_000
_MARK_CELLS = 2_000


@dataclass(frozen=True)
class Request:
    """How to read a file. The header is the row that names the `wanted` columns."""

    wanted: Sequence[str] = ()
    texts: Sequence[str] = ()  # these stay as written, or take their value labels
    sheet: str | int | None = None
    encoding: str | None = None
    header: bool = True
    streaming: bool = False
    name: str = ""  # what messages call the file, if not by its path
    numbers: Sequence[str] = ()  # these keep their codes, whatever value labels they have
    needed: Sequence[str] = ()  # a file without one of these is refused

    def for_schema(self, schema: Schema) -> "Request":
        """Also ask for a model's columns by their types, whatever the file's own cells suggest."""
        columns = [*schema.columns, *schema.constants]
        texts = [column.name for column in columns if column.categories is not None]
        numbers = [column.name for column in columns if all(map(read_number, column.categories or ()))]
        return replace(self, texts=[*self.texts, *texts], numbers=[*self.numbers, *numbers])


@dataclass
class Table:
    """An opened table, whose blocks are read as they are asked for. A column without a name has ""."""

    names: list[str]
    blocks: Iterable[RawTable]
    notices: list[Notice] = field(default_factory=list)


@dataclass
class Layout:
    """Where the table starts in the head of a file. `start` counts the rows above the first patient."""

    names: list[str]
    start: int
    mark: str
    notices: list[Notice]

    @classmethod
    def of(cls, head: Sequence[Row], request: Request) -> "Layout":
        limits.COLUMNS.check(max(map(len, head), default=0), request.name)
        filled = [{place for place, cell in enumerate(row) if cell != "" and as_text(cell)} for row in head]
        if not any(filled):
            raise empty_file(request)
        first = next(position for position, places in enumerate(filled) if places)
        notices = []
        if request.header:
            names, start = _header(head, filled, request.wanted)
            if start > first + 1:
                _refuse_patients_above(head, start, request)
                notices.append(Notice.of("header-row", rows=[start]))
        else:
            names = [str(place + 1) for place in range(max(map(len, head[first : first + 5])))]
            start = first
        cells = [cell for row in head[start:] for cell in row]
        return cls(names, start, decimal_mark(cells[:_MARK_CELLS]), notices)


def empty_file(request: Request) -> CohortError:
    return CohortError(f"{request.name} is empty. It should have a header and one row for each patient.")


def head_of(rows: Iterable[Row]) -> Iterator[Row]:
    """Yield the first rows, which are enough to find the header."""
    cells = filled = 0
    for count, row in enumerate(rows):
        yield row
        cells += len(row)
        filled += row.count("") < len(row)
        if filled >= _HEAD_ROWS or (cells > _HEAD_CELLS and filled >= 6) or count > _HEAD_CELLS:
            return


def named_in(row: Row, wanted: Sequence[str]) -> int:
    """Count the wanted columns that a row names."""
    return len(set(map(name_key, wanted)).intersection(map(name_key, row))) if wanted else 0


def has_number(row: Row) -> bool:
    return any(map(read_number, row[:50]))


def _numbers_in(row: Row) -> tuple[bool, ...]:
    return tuple(bool(read_number(cell)) for cell in row[:50])


def _is_patient(head: Sequence[Row], position: int) -> bool:
    """A patient's label may be the very word that was given as the target. Their numbers give them away."""
    if not has_number(head[position]):
        return False
    most = max(sum(_numbers_in(row)) for row in head[max(position - 3, 0) : position + 4])
    return 2 * sum(_numbers_in(head[position])) >= most


def _refuse_patients_above(head: Sequence[Row], start: int, request: Request) -> None:
    """Sorting can move the header down. Rows above it then have numbers where those below it have."""
    numbers = list(map(_numbers_in, head[: start + 5]))
    for number, places in enumerate(numbers[: start - 1], 1):
        if sum(places) > 1 and places in numbers[start:]:
            raise CohortError(
                f"In {request.name}, row {number} looks like a patient, but the header is row {start}. Move "
                "the header to the top, or delete what is above it."
            )


def _header(head: Sequence[Row], filled: list[set[int]], wanted: Sequence[str]) -> tuple[list[str], int]:
    """Return the columns' names, and the number of the header's last row.

    The header spans the table, as a title does not. Of such rows it is the one that names the wanted columns.
    """
    widest = max(map(len, filled))
    body = [places for places in filled if 2 * len(places) > widest]
    uses = np.bincount([place for places in body for place in places])
    used = np.count_nonzero(2 * uses > len(body))
    spanning = [position for position, places in enumerate(filled) if 2 * len(places) > used]
    naming = (position for position in spanning if named_in(head[position], wanted))
    top = next((position for position in naming if not _is_patient(head, position)), spanning[0])
    lower_rows = [
        position for position in spanning if top < position <= top + 2 and not _is_patient(head, position)
    ]
    headers = [(head[position], position + 1) for position in (top, *lower_rows)]

    # A heading over several columns leaves gaps, and the row below it has their names.
    below = head[top + 1 : top + 3]
    is_header = len(below) == 2 and not has_number(below[0]) and has_number(below[1])
    if is_header and any(place > min(filled[top]) for place in filled[top + 1] - filled[top]):
        joined = [tidy(lower) or upper for upper, lower in zip_longest(head[top], below[0], fillvalue="")]
        headers.insert(0, (joined, top + 2))
    names, last_row = max(headers, key=lambda header: named_in(header[0], wanted))
    return list(map(tidy, names)), last_row
