"""Open a file of any format, and read it whole or in blocks."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from multialt.errors import CohortError, MultialtError, choices, listed
from multialt.files import PathLike
from multialt.notices import Notice, Notify
from multialt.schema.cells import quoted, tidy
from multialt.schema.columns import blanks_in
from multialt.schema.names import Names
from multialt.schema.raw import RawTable
from multialt.tables import datasets, limits
from multialt.tables.delimited import open_delimited
from multialt.tables.margins import without_margins
from multialt.tables.table import Request, Table
from multialt.tables.workbooks import open_workbook

# Known by how they start, since laboratory systems often name a text file .xls.
_FORMATS: dict[str, tuple[bytes, Callable[[Path, Request], Table]]] = {
    "a workbook": (rb"PK\x03\x04|\xd0\xcf\x11\xe0", open_workbook),
    "a Parquet file": (rb"PAR1\x15", datasets.open_parquet),
    "an SPSS file": (rb"\$FL[23]", datasets.labelled("SPSS", "read_sav")),
    "a Stata file": (rb"<stata_dta>|[h-s][\x01\x02]\x01", datasets.labelled("Stata", "read_dta")),
    "a SAS file": (rb"\0{12}\xc2\xea\x81\x60", datasets.labelled("SAS", "read_sas7bdat")),
    "a SAS transport file": (rb"HEADER RECORD\*{7}LIB", datasets.labelled("SAS", "read_xport")),
    "an ARFF file": (rb"(?i)(?:\xef\xbb\xbf)?(?:\s|%[^\r\n]*+)*+@relation\s", datasets.open_arff),
    "a table": (rb"", open_delimited),
}
_START_BYTES = 1 << 16


def read_blocks(path: PathLike, request: Request, notify: Notify) -> Iterator[RawTable]:
    """Yield a file's rows in blocks, so that a large CSV is never held whole. Blank and ragged rows stay."""
    return _read(path, replace(request, streaming=True, name=request.name or str(path)), notify)


def read_whole(path: PathLike, request: Request, notify: Notify) -> RawTable:
    """Read a file's table, less its blank rows and margins. A ragged row stops it."""
    request = replace(request, name=request.name or str(path))
    (table,) = _read(path, request, notify)
    if table.faults:
        row, *others = sorted(table.faults)
        also = f" Also ragged: row {listed(others, 5)}." if others else ""
        raise CohortError(
            f"In {request.name}, {table.faults[row]}, so its cells may be in the wrong columns. "
            f"Correct or delete it.{also}"
        )
    if not len(table := table.keep(~table.blank_rows())):
        raise _no_patients(request)
    return _without_empty_columns(table, numbered=not request.header)


def open_table(path: PathLike, request: Request) -> Table:
    """Open a file by its format. `request.name` must be set."""
    file = Path(path)
    with _reading(request, "a file"):
        limits.FILE_MEGABYTES.check(file.stat().st_size / 1e6, request.name)
        if not file.is_file():
            raise CohortError(f"{request.name} is not an ordinary file. Name a file that holds the table.")
        with file.open("rb") as stream:
            start = stream.read(_START_BYTES)
    kind = next(kind for kind, (signature, _) in _FORMATS.items() if re.match(signature, start))
    with _reading(request, kind):
        table = _FORMATS[kind][1](file, request)

    def blocks() -> Iterator[RawTable]:
        with _reading(request, kind):
            yield from table.blocks

    return replace(table, blocks=blocks())


def _read(path: PathLike, request: Request, notify: Notify) -> Iterator[RawTable]:
    table = open_table(path, request)
    for name in request.needed:
        if Names(table.names).find(name) is None:
            raise _no_column(name, table)
    for notice in table.notices:
        notify(notice)
    found = False
    for block in filter(len, without_margins(table.blocks, request, notify)):
        found = True
        yield block
    if not found:
        raise _no_patients(request)


@contextmanager
def _reading(request: Request, kind: str) -> Iterator[None]:
    """Turn the errors of the system, and the many that libraries raise for a damaged file, into our own."""
    try:
        yield
    except MultialtError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise CohortError(f"Cannot read {request.name}: {error.strerror}. Check the path.") from error
        cause = quoted(str(error) or type(error).__name__)
        raise CohortError(
            f"{request.name} is damaged, or cannot be read as {kind} ({cause}). Save it again."
        ) from error


def _without_empty_columns(table: RawTable, numbered: bool) -> RawTable:
    """Drop those that have no name or, if the names are only numbers, those at the end."""
    places = [
        place for place, name in enumerate(table.names) if name or not blanks_in(table.columns[place]).all()
    ]
    while numbered and len(places) > 1 and blanks_in(table.columns[places[-1]]).all():
        places.pop()
    names = [table.names[place] for place in places]
    return replace(table, names=names, columns=[table.columns[place] for place in places])


def _no_patients(request: Request) -> CohortError:
    return CohortError(f"{request.name} has a header but no patients. Add a row for each patient.")


def _no_column(name: str, table: Table) -> CohortError:
    hints = f"{choices(name, filter(None, table.names))} {table.notices[0]}"
    if 2 * sum(tidy(each)[:1].isdigit() for each in table.names) > len(table.names) or name.isdigit():
        return CohortError(Notice.of("no-column-or-header", [name], hints=hints))
    return CohortError(
        Notice.of("no-column" if name.isascii() else "no-column-or-garbled", [name], hints=hints)
    )
