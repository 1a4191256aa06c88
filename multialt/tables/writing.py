"""Write a table as CSV or xlsx, so that a spreadsheet shows text as text."""

import csv
import io
import math
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO, TextIO

import numpy as np
import pandas as pd

from multialt.errors import OutputError
from multialt.files import PathLike, replacing
from multialt.tables.frames import columns_of

_FORMULA = re.compile(r"(?![-+]?[0-9.,]*(?:[eE][-+]?[0-9]+)?\Z|[-+]+\Z)(?:[\t\r]|\s*[-+=@])")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_OTHER_FORMATS = re.compile(r"\.(?:xls[mb]?|ods|parquet|sav|dta|xpt|sas7bdat|arff|json|html|gz|zip)")
_SHEET_ROWS, _SHEET_COLUMNS = 1_048_576, 16_384


def write_table(frames: Iterable[pd.DataFrame], out: PathLike | TextIO) -> None:
    """Write the parts of one table, holding only one in memory at a time.

    A path that ends in ``.xlsx`` gets a workbook, ``.tsv`` tab-separated text, and any other path or a stream
    CSV. A file is replaced only once it is whole. In CSV, text that a spreadsheet would run as a formula
    gets a leading apostrophe, and a file starts with the byte-order mark by which Excel knows UTF-8.
    """
    if not isinstance(out, str | os.PathLike):
        _write_csv(frames, out, ",")
        return
    suffix = Path(out).suffix.lower()
    if _OTHER_FORMATS.fullmatch(suffix):
        raise OutputError(
            f"Cannot write {out}: a table is written as .csv, .tsv or .xlsx. Name one of those."
        )
    with replacing(out) as stream:
        if suffix == ".xlsx":
            _write_workbook(frames, stream)
        else:
            text = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="backslashreplace", newline="")
            _write_csv(frames, text, "\t" if suffix == ".tsv" else ",")
            text.detach()


def _parts(frames: Iterable[pd.DataFrame]) -> Iterator[list[list[Any]]]:
    """Yield the header and then each frame, as columns of plain values with None for a blank."""
    for number, frame in enumerate(frames):
        if number == 0:
            yield [[str(name)] for name in frame.columns]
        yield [
            np.where(pd.isna(cells), np.array(None), np.asarray(cells)).tolist()
            for cells in columns_of(frame)
        ]


def _write_csv(frames: Iterable[pd.DataFrame], stream: TextIO, delimiter: str) -> None:
    on_terminal = stream.isatty()
    writer = csv.writer(stream, delimiter=delimiter, lineterminator="\n")
    for columns in _parts(frames):
        writer.writerows(zip(*(_defused(cells, on_terminal) for cells in columns), strict=True))
    stream.flush()


def _defused(cells: Sequence[Any], on_terminal: bool) -> Sequence[Any]:
    changed = {}
    for text in (cell for cell in set(cells) if isinstance(cell, str)):
        safe = "'" + text if _FORMULA.match(text) else text
        safe = _CONTROL.sub(lambda found: repr(found[0])[1:-1], safe) if on_terminal else safe
        if safe is not text or "\r" in text:
            changed[text] = safe.replace("\r\n", "\n").replace("\r", "\n")  # a bare CR would start a row
    return [changed.get(cell, cell) for cell in cells] if changed else cells


def _write_workbook(frames: Iterable[pd.DataFrame], stream: BinaryIO) -> None:
    import xlsxwriter

    with tempfile.TemporaryDirectory() as scratch:
        book = xlsxwriter.Workbook(stream, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        try:
            _fill_sheet(book.add_worksheet(), frames)
        finally:
            try:
                book.close()
            except xlsxwriter.exceptions.FileCreateError as error:
                raise error.args[0] from None


def _fill_sheet(sheet: Any, frames: Iterable[pd.DataFrame]) -> None:
    sheet.freeze_panes(1, 0)
    rows = (row for columns in _parts(frames) for row in zip(*columns, strict=True))
    for number, row in enumerate(rows):
        if number == _SHEET_ROWS or len(row) > _SHEET_COLUMNS:
            raise OutputError(
                f"A sheet holds {_SHEET_ROWS:,} rows and {_SHEET_COLUMNS:,} columns at most. Write a .csv."
            )
        for place, cell in enumerate(row):
            if number == 0:
                sheet.set_column(place, place, max(12, len(cell) + 2))
            _write_cell(sheet, number, place, cell)


def _write_cell(sheet: Any, row: int, place: int, cell: object) -> None:
    if isinstance(cell, bool):
        sheet.write_boolean(row, place, cell)
    elif isinstance(cell, int | float | np.number) and math.isfinite(cell) and not _is_long_code(cell):
        sheet.write_number(row, place, cell)
    elif (text := "" if cell is None else str(cell)).startswith("<r>"):
        sheet.write_rich_string(row, place, "<", "r", text[2:])  # write_string would pass it on as markup
    elif text:
        sheet.write_string(row, place, text)


def _is_long_code(cell: object) -> bool:
    return isinstance(cell, int) and abs(cell) >= 10**15  # Excel keeps 15 digits
