"""Read xlsx, xls and ods as their user sees them, and choose the sheet that holds the table."""

import os
import pickle
import re
import subprocess
import sys
import zipfile
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from multialt.errors import CohortError, choices
from multialt.notices import Notice
from multialt.schema.cells import UNCALCULATED, as_text, quoted
from multialt.schema.columns import Cells
from multialt.schema.raw import RawTable
from multialt.tables import limits, sheet_dump
from multialt.tables.table import Layout, Request, Table, empty_file, head_of, named_in

_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*]')  # in a number format
_TOLD = {
    sheet_dump.HIDDEN: "hidden-rows",
    sheet_dump.ERROR: "error-cells",
    sheet_dump.UNCALCULATED: "stale-cells",
}


@dataclass
class _Sheet:
    name: str
    rows: list[list[Any]]
    layout: Layout
    notices: list[Notice]


def open_workbook(path: Path, request: Request) -> Table:
    """Read the sheet that was asked for, or else the one that names the wanted columns."""
    names, dumped = _load(path, request)
    if request.sheet is not None and not dumped:
        raise CohortError(
            f"{request.name} has no sheet {quoted(request.sheet)}. {choices(request.sheet, names)}"
        )
    sheets = []
    for name, rows, marks in dumped:
        notices = _apply(marks, rows)
        head = list(head_of(rows))
        if any(as_text(cell) for row in head for cell in row):
            sheets.append(_Sheet(name, rows, Layout.of(head, request), notices))
    sheet = _choose(sheets, request)
    layout = sheet.layout
    cells = np.array(sheet.rows, dtype=object)[layout.start :]
    numbers = np.arange(len(cells)) + layout.start + 1
    block = RawTable(layout.names, [_typed(column) for column in cells.T], numbers, layout.mark)
    others = [name for name in names if name != sheet.name]
    found = Notice.of("read-one-sheet" if others else "read-sheet", sheet=sheet.name, others=others)
    return Table(layout.names, [block], [found, *layout.notices, *sheet.notices])


def _apply(marks: list[sheet_dump.Mark], rows: list[list[Any]]) -> list[Notice]:
    """Make each marked cell what its user sees, and say what cannot be seen."""
    told = defaultdict(list)
    for row, column, what in sorted(marks, key=lambda mark: (mark[2] == sheet_dump.AS_ABOVE, mark[0])):
        if row >= len(rows) or column >= len(rows[row]):
            continue
        if what in _TOLD:
            told[_TOLD[what]].append(row + 1)
        if what == sheet_dump.AS_ABOVE:  # such as an id that spans a patient's visits
            rows[row][column] = rows[row - 1][column]
        elif what == sheet_dump.UNCALCULATED:
            rows[row][column] = UNCALCULATED
        elif what == sheet_dump.ERROR:
            rows[row][column] = ""
        elif type(rows[row][column]) in (int, float):
            rows[row][column] = _as_shown(rows[row][column], _placeholders(what))
    return [Notice.of(code, rows=found[:1], count=len(found)) for code, found in told.items()]


@lru_cache
def _placeholders(format: str) -> str:
    return _LITERAL.sub("", format.partition(";")[0])


def _as_shown(value: float, format: str) -> float | str:
    if "%" in format:
        return float(f"{100 * value:.15g}")
    is_padded = set(format) == {"0"} and value % 1 == 0 and 0 <= value < 10 ** (len(format) - 1)
    return str(int(value)).zfill(len(format)) if is_padded else value


def _typed(cells: Cells) -> Cells:
    cells = np.where(cells == "", np.nan, cells)
    is_numeric = pd.api.types.infer_dtype(cells) in ("floating", "integer", "mixed-integer-float")
    return cells.astype(float) if is_numeric else cells


def _choose(sheets: list[_Sheet], request: Request) -> _Sheet:
    if not sheets:
        raise empty_file(request)
    most = max(named_in(sheet.layout.names, request.wanted) for sheet in sheets)
    sheets = [sheet for sheet in sheets if named_in(sheet.layout.names, request.wanted) == most]
    best = max(sheets, key=_amount_of_data)
    rivals = [
        sheet.name
        for sheet in sheets
        if len(sheet.rows) > sheet.layout.start
        and 2 * named_in(sheet.layout.names, best.layout.names) > len(set(best.layout.names))
    ]
    if len(rivals) > 1:
        raise CohortError(Notice.of("rival-sheets", file=request.name, sheets=rivals))
    return best


def _amount_of_data(sheet: _Sheet) -> int:
    """A sheet of descriptions may be as large as the table, so a number counts for ten texts."""
    return sum(
        1 if isinstance(cell, str) else 10 for row in head_of(sheet.rows) for cell in row if cell != ""
    )


def _load(path: Path, request: Request) -> Any:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        limits.UNPACKED_MEGABYTES.check(size / 1e6, request.name)
    only = "" if request.sheet is None else request.sheet
    arguments = [path, limits.WORKBOOK_MEMORY.most, limits.WORKBOOK_CELLS.most, only]
    child = subprocess.run(
        [sys.executable, "-P", "-Wignore", sheet_dump.__file__, *map(str, arguments)],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "RUST_BACKTRACE": "0"},
    )
    complaint = child.stderr.decode(errors="replace").strip()
    if child.returncode < 0 or complaint.endswith("MemoryError"):  # Rust aborts when it cannot allocate
        raise limits.WORKBOOK_MEMORY.refusal(request.name)
    if "Cell limit exceeded" in complaint:  # the library's own, which has no type
        raise limits.WORKBOOK_CELLS.refusal(request.name)
    if child.returncode:
        raise ValueError(complaint.rpartition("\n")[2].split(": ", 1)[-1])
    limits.UNPACKED_MEGABYTES.check(len(child.stdout) / 1e6, request.name)  # one text may fill every cell
    dumped = pickle.loads(child.stdout)  # written by sheet_dump, never taken from the file
    if dumped == sheet_dump.TOO_LARGE:
        raise limits.WORKBOOK_CELLS.refusal(request.name)
    if dumped == sheet_dump.LOCKED:
        raise CohortError(f"{request.name} is protected by a password. Save a copy without one.")
    return dumped
