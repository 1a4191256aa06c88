"""Read CSV and its relatives, whole or in blocks."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from multialt.arrays import Ints
from multialt.errors import CohortError
from multialt.notices import Notice
from multialt.schema.cells import quoted
from multialt.schema.columns import CODE, blanks_in
from multialt.schema.names import name_key
from multialt.schema.raw import RawTable
from multialt.tables import limits
from multialt.tables.frames import columns_of
from multialt.tables.table import Layout, Request, Row, Table, head_of
from multialt.tables.text_file import DELIMITERS, TextFile

BLOCK_CELLS = 1 << 19
_FEWEST_BLOCK_ROWS = 100
_WIDE = 1_000  # past this, pandas is faster when it takes all rows at once
_USUAL_BLANKS = ["", "?", "NA", "N/A", "n/a", "#N/A", "NaN"]
_DIGITS = re.compile(r" *[-+]?[0-9.,]*[0-9](?:[eE][-+]?[0-9]+)? *")


@dataclass
class _Shape:
    """The number of the last row, and the rows whose width is not the table's."""

    last_row: int
    odd_rows: Ints
    odd_widths: Ints
    widest: int


def open_delimited(path: Path, request: Request) -> Table:
    """Find a text file's encoding, dialect and header. Its blocks are read as they are asked for."""
    file = TextFile(path, request.encoding)
    head = list(head_of(file.rows()))
    layout = Layout.of(head, request, str(request.name))
    decimals = " and decimal commas" if layout.mark == "," else ""
    found = Notice.of(
        "read-text", encoding=file.encoding, delimiters=DELIMITERS[file.delimiter], decimals=decimals
    )
    blocks = _blocks(file, layout, head[layout.start :], request)
    return Table(layout.names, blocks, [found, *layout.notices])


def _blocks(file: TextFile, layout: Layout, head: list[Row], request: Request) -> Iterator[RawTable]:
    shape = _measure(file, layout, _right_widths(layout.names, head), request.streaming)
    if shape.last_row == layout.start:
        return
    forced, texts = _text_columns(layout.names, head, request)
    options = {
        **file.dialect,
        "encoding": file.encoding,
        "compression": None,
        "decimal": layout.mark or ".",
        "skiprows": layout.start,
        "header": None,
        "names": list(range(shape.widest)),
        "index_col": False,
        "dtype": dict.fromkeys(forced, "str"),
        "na_values": _blank_markers(head, texts, shape.widest),
        "keep_default_na": False,
        "skip_blank_lines": False,
        "low_memory": shape.widest < _WIDE,
    }
    rows = max(BLOCK_CELLS // shape.widest, _FEWEST_BLOCK_ROWS) if request.streaming else None
    done = layout.start
    for frame in _frames(file, rows, options):
        yield _block(frame, done + 1, layout, shape)
        done += len(frame)
    if done != shape.last_row:
        raise CohortError(f"{file.path} has quotation marks that do not pair up. Save it again.")


def _frames(file: TextFile, rows: int | None, options: dict[str, Any]) -> Iterator[pd.DataFrame]:
    with file.for_pandas() as source:
        with _parsing(file.path):
            parsed = pd.read_csv(source, chunksize=rows, **options)
        with nullcontext(iter([parsed])) if rows is None else parsed as frames:
            while True:
                with _parsing(file.path):
                    frame: Any = next(frames, None)
                if frame is None:
                    return
                yield frame


@contextmanager
def _parsing(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # such columns are read cell by cell
            warnings.simplefilter("error", pd.errors.ParserWarning)
            yield
    except (ValueError, OverflowError, pd.errors.ParserWarning) as error:
        raise CohortError(
            f"{path} cannot be read as a table ({quoted(str(error))}). Save it again."
        ) from error


def _block(frame: pd.DataFrame, first_row: int, layout: Layout, shape: _Shape) -> RawTable:
    """Mark the ragged rows and drop the empty lines. A row of bare delimiters stays, as a blank patient."""
    width = len(layout.names)
    columns, rows = columns_of(frame), np.arange(first_row, first_row + len(frame))
    here = slice(*np.searchsorted(shape.odd_rows, [first_row, first_row + len(frame)]))
    odd, widths = shape.odd_rows[here], shape.odd_widths[here]
    is_blank = (
        RawTable(layout.names, [cells[odd - first_row] for cells in columns], odd).blank_rows()
        if len(odd)
        else odd > 0
    )
    ragged = {row: len(columns) for cells in columns[width:] for row in rows[~blanks_in(cells)].tolist()}
    ragged |= zip(odd[~is_blank].tolist(), widths[~is_blank].tolist(), strict=True)
    kept = np.ones(len(frame), dtype=bool)
    kept[odd[is_blank & (widths == 1)] - first_row] = False
    faults = {
        row: Notice.of("ragged", rows=[row], width=found, expected=width) for row, found in ragged.items()
    }
    return RawTable(layout.names, columns[:width], rows, layout.mark, faults).keep(kept)


def _measure(file: TextFile, layout: Layout, right: set[int], streaming: bool) -> _Shape:
    """Go through the file once, in little memory, before anything is parsed."""
    is_right = np.zeros(max(right) + 2, dtype=bool)
    is_right[list(right)] = True
    done, odd_count, widest, odd_rows, odd_widths = 0, 0, max(right), [], []
    for widths in file.widths():
        odd = np.flatnonzero(~is_right.take(widths, mode="clip"))
        odd = odd[odd + done >= layout.start]
        odd_rows.append(odd + done + 1)
        odd_widths.append(widths[odd])
        done, odd_count, widest = (
            done + len(widths),
            odd_count + len(odd),
            int(widths[odd].max(initial=widest)),
        )
        limits.check_shape(odd_count if streaming else done - layout.start, widest, str(file.path))
    return _Shape(done, np.concatenate(odd_rows), np.concatenate(odd_widths), widest)


def _right_widths(names: list[str], head: list[Row]) -> set[int]:
    """The header's width, with or without its unnamed end, and that of rows which all end in a delimiter."""
    named = max((place + 1 for place, name in enumerate(names) if name), default=1)
    uses = Counter(len(row) for row in head if len(row) > named and not "".join(row[named:]).strip())
    padded = [width for width, count in uses.items() if count >= max(2, 0.9 * sum(map(bool, head)))]
    return {named, len(names), *padded}


def _blank_markers(head: list[Row], texts: set[int], width: int) -> list[str] | dict[int, list[str]]:
    """Have pandas blank the usual markers among numbers. Any that it leaves are read later, more slowly."""
    if width >= _WIDE and all(set(_USUAL_BLANKS[1:]).isdisjoint(row) for row in head):
        return [""]  # a list for each column doubles the time
    return {place: [""] if place in texts else _USUAL_BLANKS for place in range(width)}


def _text_columns(names: list[str], head: list[Row], request: Request) -> tuple[set[int], set[int]]:
    """Find the columns that pandas must be told are text, which slows it, and all that start as text."""
    asked = set(map(name_key, request.texts))
    starts = dict(enumerate(zip_longest(*head, fillvalue="")))
    forced = {
        place
        for place, name in enumerate(names)
        if name_key(name) in asked or CODE.search("\n".join(starts.get(place, ())))
    }
    words = {place for place, cells in starts.items() if not any(map(_DIGITS.fullmatch, cells))}
    return forced, forced | words
