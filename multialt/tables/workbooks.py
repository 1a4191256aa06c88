"""Read xlsx, xls and ods, and choose the sheet that holds the table."""

import os
import pickle
import subprocess
import sys
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from multialt.errors import CohortError, choices
from multialt.notices import Notice
from multialt.schema.cells import quoted
from multialt.schema.columns import Cells
from multialt.schema.raw import RawTable
from multialt.tables import limits, sheet_dump
from multialt.tables.table import Layout, Request, Row, Table, head_of, named_in


@dataclass
class _Sheet:
    name: str
    above: int  # empty rows above the first cell
    before: int  # and empty columns before it
    merged: list[tuple[tuple[int, int], tuple[int, int]]]
    rows: list[Row] = field(default_factory=list)


def open_workbook(path: Path, request: Request) -> Table:
    """Read the sheet that was asked for, or else the one that names the wanted columns."""
    names, sheets = _load(path, request.sheet, str(request.name))
    if request.sheet is not None and not sheets:
        raise CohortError(
            f"{request.name} has no sheet {quoted(request.sheet)}. {choices(request.sheet, names)}"
        )
    sheet, layout = _choose([sheet for sheet in sheets if sheet.rows], request, str(request.name))
    others = [name for name in names if name != sheet.name]
    found = Notice.of("read-one-sheet" if others else "read-sheet", sheet=sheet.name, others=others)
    body = sheet.rows[layout.start :]
    cells = np.array(body, dtype=object).reshape(len(body), len(layout.names))
    skipped = sheet.above + layout.start
    for (top, left), (bottom, _) in sheet.merged:  # such as an id that spans a patient's visits
        if 0 <= top - skipped < len(cells) and 0 <= (column := left - sheet.before) < cells.shape[1]:
            cells[top - skipped : bottom - skipped + 1, column] = cells[top - skipped, column]
    rows = np.arange(len(body)) + skipped + 1
    block = RawTable(layout.names, [_typed(column) for column in cells.T], rows, layout.mark)
    return Table(layout.names, [block], [found, *layout.notices])


def _typed(cells: Cells) -> Cells:
    cells = np.where(cells == "", np.nan, cells)
    is_numeric = pd.api.types.infer_dtype(cells) in ("floating", "integer", "mixed-integer-float")
    return cells.astype(float) if is_numeric else cells


def _choose(sheets: list[_Sheet], request: Request, subject: str) -> tuple[_Sheet, Layout]:
    found = []
    for sheet in sheets:
        head = list(head_of(sheet.rows))
        if any(cell != "" and str(cell).strip() for row in head for cell in row):
            layout = Layout.of(head, request, subject, sheet.above)
            values = sum(1 + 9 * (not isinstance(cell, str)) for row in head for cell in row if cell != "")
            found.append(((named_in(layout.names, request.wanted), values), sheet, layout))
    if not found:
        raise CohortError(f"{subject} is empty. It should have a header and one row for each patient.")
    (named, _), sheet, layout = max(found, key=lambda entry: entry[0])
    rivals = [
        other.name
        for (count, _), other, its in found
        if count == named
        and len(other.rows) > its.start
        and 2 * named_in(its.names, layout.names) > len(layout.names)
    ]
    if len(rivals) > 1:
        raise CohortError(Notice.of("rival-sheets", file=subject, sheets=rivals))
    return sheet, layout


def _load(path: Path, only: str | int | None, subject: str) -> tuple[list[str], list[_Sheet]]:
    _check_unpacked_size(path, subject)
    arguments = [path, limits.WORKBOOK_MEMORY.most, limits.WORKBOOK_CELLS.most, "" if only is None else only]
    with subprocess.Popen(
        [sys.executable, "-P", sheet_dump.__file__, *map(str, arguments)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={
            **os.environ,
            "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
            "PYTHONWARNINGS": "ignore",
            "RUST_BACKTRACE": "0",
        },
    ) as child:
        assert child.stdout is not None
        assert child.stderr is not None
        try:
            loaded = _receive(child.stdout, subject)
        except BaseException:
            child.kill()
            raise
        complaint = child.stderr.read().decode(errors="replace").strip()
    if child.returncode == sheet_dump.TOO_MANY_CELLS:
        raise limits.WORKBOOK_CELLS.refusal(subject)
    if child.returncode:
        raise _failure(subject, complaint)
    return loaded


def _receive(stream: IO[bytes], subject: str) -> tuple[list[str], list[_Sheet]]:
    names: list[str] = []
    sheets: list[_Sheet] = []
    size = 0
    while header := stream.read(8):
        size += (length := int.from_bytes(header))
        limits.UNPACKED_MEGABYTES.check(size / 1e6, subject)  # one long text may fill every cell
        if len(message := stream.read(length)) < length:
            break
        kind, content = pickle.loads(message)  # written by sheet_dump, never taken from the file
        if kind == "names":
            names = content
        elif kind == "sheet":
            sheets.append(_Sheet(*content))
        else:
            sheets[-1].rows += content
    return names, sheets


def _check_unpacked_size(path: Path, subject: str) -> None:
    with path.open("rb") as stream:
        if stream.read(2) != b"PK":
            return
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
    except (zipfile.BadZipFile, ValueError, NotImplementedError, OSError) as error:
        raise _failure(subject, str(error)) from error
    limits.UNPACKED_MEGABYTES.check(size / 1e6, subject)


def _failure(subject: str, complaint: str) -> CohortError:
    if "memory allocation" in complaint or "MemoryError" in complaint:
        return limits.WORKBOOK_MEMORY.refusal(subject)
    if "Cell limit exceeded" in complaint:
        return limits.WORKBOOK_CELLS.refusal(subject)
    if "PasswordError" in complaint:
        return CohortError(f"{subject} is protected by a password. Save a copy without one.")
    cause = complaint.rsplit("\n", 1)[-1].split(": ", 1)[-1]
    return CohortError(
        f"{subject} is damaged, or is not a workbook ({quoted(cause)}). Save it again as xlsx or CSV."
    )
