"""Read CSV and its relatives, whole or in blocks."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from multialt.arrays import Ints
from multialt.errors import CohortError
from multialt.notices import Notice
from multialt.schema.columns import CODE, blanks_in
from multialt.schema.names import name_key
from multialt.schema.raw import RawTable
from multialt.tables import limits
from multialt.tables.frames import columns_of
from multialt.tables.table import Layout, Request, Row, Table, head_of
from multialt.tables.text_file import DELIMITERS, TextFile

BLOCK_CELLS = 1 << 19
_FEWEST_BLOCK_ROWS = 100
_WIDE = 1_000  # past this, pandas is faster with all rows at once, and one list of blanks for all columns
_USUAL_BLANKS = ["", "?", "NA", "N/A", "n/a", "#N/A", "NaN"]
_DIGITS = re.compile(r" *[-+]?[0-9.,]*[0-9](?:[eE][-+]?[0-9]+)? *")


def open_delimited(path: Path, request: Request) -> Table:
    """Find a text file's encoding, delimiter and header. Its blocks are read as they are asked for."""
    file = TextFile(path, request)
    head = list(head_of(file.rows()))
    layout = Layout.of(head, request)
    decimals = " and decimal commas" if layout.mark == "," else ""
    found = Notice.of(
        "read-text", encoding=file.encoding, delimiters=DELIMITERS[file.delimiter], decimals=decimals
    )
    return Table(layout.names, _blocks(file, layout, head[layout.start :], request), [found, *layout.notices])


def _blocks(file: TextFile, layout: Layout, head: list[Row], request: Request) -> Iterator[RawTable]:
    most = limits.STREAMED_ROWS if request.streaming else limits.ROWS
    every = chain.from_iterable(file.widths())
    widths = np.fromiter(islice(every, layout.start, layout.start + most.most + 1), dtype=np.int32)
    most.check(len(widths), request.name)
    widest = int(widths.max(initial=len(layout.names)))
    rows = max(BLOCK_CELLS // widest, _FEWEST_BLOCK_ROWS) if request.streaming else len(widths)
    limits.check_shape(rows, widest, request.name)
    if not len(widths):
        return
    options: dict[str, Any] = {
        "sep": r"\s+" if file.delimiter == " " else file.delimiter,
        "skipinitialspace": file.has_spaced_quotes,  # it halves pandas' speed
        "encoding": file.encoding,
        "compression": None,
        "decimal": layout.mark or ".",
        "skiprows": layout.start,
        "header": None,
        "names": list(range(widest)),
        "index_col": False,
        "keep_default_na": False,
        "skip_blank_lines": False,
        "low_memory": widest < _WIDE and not request.streaming,
        **_types(layout.names, head, widest, request),
    }
    right = _right_widths(layout.names, head)
    done = 0
    for frame in _frames(file, rows if request.streaming else None, options):
        if done + len(frame) <= len(widths):
            yield _block(frame, layout.start + done + 1, layout, widths[done : done + len(frame)], right)
        done += len(frame)
    if done != len(widths):
        raise CohortError(f"{request.name} has quotation marks that do not pair up. Save it again.")


def _frames(file: TextFile, rows: int | None, options: dict[str, Any]) -> Iterator[pd.DataFrame]:
    with file.for_pandas() as source:
        if rows is not None:
            with pd.read_csv(source, chunksize=rows, **options) as frames:
                yield from frames
            return
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):  # read cell by cell
            frame = pd.read_csv(source, **options)
        yield frame


def _block(frame: pd.DataFrame, first_row: int, layout: Layout, widths: Ints, right: list[int]) -> RawTable:
    """Mark the ragged rows and drop the empty lines. A row of bare delimiters stays, as a blank patient."""
    width = len(layout.names)
    columns = columns_of(frame)
    table = RawTable(layout.names, columns[:width], np.arange(len(frame)) + first_row, layout.mark)
    blank = table.blank_rows()
    ragged = ~np.isin(widths, right) & ~blank
    for cells in columns[width:]:
        ragged |= ~blanks_in(cells)
    for row, found in zip(table.rows[ragged].tolist(), widths[ragged].tolist(), strict=True):
        table.faults[row] = Notice.of("ragged", rows=[row], width=found, expected=width)
    return table.keep(~(blank & (widths <= 1) & (width > 1)))


def _right_widths(names: list[str], head: list[Row]) -> list[int]:
    """The header's width, with or without its unnamed end, and that of rows which all end in a delimiter."""
    named = max((place + 1 for place, name in enumerate(names) if name), default=1)
    uses = Counter(len(row) for row in head if len(row) > named and not "".join(row[named:]).strip())
    padded = [width for width, count in uses.items() if count >= max(2, 0.9 * sum(map(bool, head)))]
    return [named, len(names), *padded]


def _types(names: list[str], head: list[Row], width: int, request: Request) -> dict[str, Any]:
    """Tell pandas which columns are text. Among numbers it may blank the usual markers, which saves time."""
    asked = set(map(name_key, request.texts))
    wanted = set(map(name_key, request.wanted))
    starts = dict(enumerate(zip_longest(*head, fillvalue="")))
    texts = {
        place
        for place, key in enumerate(map(name_key, names))
        if key in asked
        or (request.streaming and key not in wanted)  # it may name the patients
        or CODE.search("\n".join(starts.get(place, ())))
    }
    numbers = {place for place, cells in starts.items() if any(map(_DIGITS.fullmatch, cells))} - texts
    blanks = {place: _USUAL_BLANKS if place in numbers else [""] for place in range(width)}
    return {"dtype": dict.fromkeys(texts, "str"), "na_values": blanks if width < _WIDE else [""]}
