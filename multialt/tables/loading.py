"""Open a file of any format, and read it whole or in blocks."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from multialt.errors import CohortError, choices, listed
from multialt.files import PathLike
from multialt.notices import Notify
from multialt.schema.cells import quoted, tidy
from multialt.schema.columns import Cells, blanks_in
from multialt.schema.names import Names
from multialt.schema.raw import RawTable
from multialt.tables import limits
from multialt.tables.datasets import open_parquet, open_spss, open_stata
from multialt.tables.delimited import open_delimited
from multialt.tables.margins import without_margins
from multialt.tables.table import Request, Table
from multialt.tables.workbooks import open_workbook

# By content, since laboratory systems often name a text file .xls.
_SIGNATURES: dict[tuple[bytes, ...], Callable[[Path, Request], Table]] = {
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): open_workbook,
    (b"PAR1\x15",): open_parquet,
    (b"$FL2", b"$FL3"): open_spss,
    (
        b"<stata_dta>",
        *(bytes([version, order, 1]) for version in range(104, 116) for order in (1, 2)),
    ): open_stata,
}


@contextmanager
def opening(path: PathLike) -> Iterator[None]:
    """Turn the system's errors in reading a file into our own."""
    try:
        yield
    except OSError as error:
        raise CohortError(f"Cannot read {path}: {error.strerror or error}. Check the path.") from error


def open_table(path: PathLike, request: Request) -> Table:
    """Open a file by its format."""
    file = Path(path)
    request = replace(request, name=request.name or str(path))
    size = file.stat().st_size
    if not file.is_file():
        raise CohortError(f"{path} is not an ordinary file. Name a file that holds the table.")
    limits.FILE_MEGABYTES.check(size / 1e6, str(request.name))
    with file.open("rb") as stream:
        start = stream.read(16)
    reader = next((read for starts, read in _SIGNATURES.items() if start.startswith(starts)), open_delimited)
    return reader(file, request)


def read_blocks(path: PathLike, request: Request, notify: Notify) -> Iterator[RawTable]:
    """Yield a file's rows in blocks, so that a large CSV is never held whole. Blank and ragged rows stay."""
    found = False
    with opening(path):
        table = open_table(path, replace(request, streaming=True))
        for notice in table.notices:
            notify(notice)
        for block in filter(len, without_margins(table.blocks, notify, notes=False)):
            found = True
            yield block
    if not found:
        raise _no_patients(request.name or path)


def read_whole(path: PathLike, request: Request, notify: Notify, target: str | None = None) -> RawTable:
    """Read a file's table, less its blank rows and margins. A ragged row or absent `target` stops it."""
    with opening(path):
        table = open_table(path, request)
        if target is not None and Names(table.names).find(target) is None:
            raise _no_target(target, table)
        for notice in table.notices:
            notify(notice)
        whole = next(without_margins(table.blocks, notify, notes=True), None)
    if whole is not None and whole.faults:
        row, *others = sorted(whole.faults)
        also = f" Also ragged: row {listed(others, 5)}." if others else ""
        raise CohortError(
            f"In {path}, {whole.faults[row]}, so its cells may be in the wrong columns. "
            f"Correct or delete it.{also}"
        )
    if whole is None or not len(whole := whole.keep(~whole.blank_rows())):
        raise _no_patients(request.name or path)
    return _without_empty_columns(whole, numbered=not request.header)


def _without_empty_columns(table: RawTable, numbered: bool) -> RawTable:
    """Drop those that have no name or, if the names are only numbers, those at the end."""
    places = [place for place, name in enumerate(table.names) if name or not _is_empty(table.columns[place])]
    while numbered and len(places) > 1 and _is_empty(table.columns[places[-1]]):
        places.pop()
    return replace(
        table,
        names=[table.names[place] for place in places],
        columns=[table.columns[place] for place in places],
    )


def _no_patients(path: PathLike) -> CohortError:
    return CohortError(f"{path} has a header but no patients. Add a row for each patient.")


def _is_empty(cells: Cells) -> bool:
    return bool(blanks_in(cells).all())


def _no_target(target: str, table: Table) -> CohortError:
    hints = [choices(target, filter(None, table.names)), *map(str, table.notices[:1])]
    if 2 * sum(tidy(name)[:1].isdigit() for name in table.names) > len(table.names) or target.isdigit():
        hints.append("If the file has no header, add --no-header: its columns are then named 1, 2, 3.")
    if not target.isascii():
        hints.append("If the names look garbled, give --encoding.")
    return CohortError(f"There is no column {quoted(target)} to be the target. {' '.join(hints)}")
