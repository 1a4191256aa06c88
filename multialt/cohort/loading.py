"""Open a file of any format, and load it whole with its columns typed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from multialt.arrays import Bools, Floats, Ints
from multialt.cohort import limits
from multialt.cohort.cells import quoted, tidy, why_no_number
from multialt.cohort.columns import Cells, Numbers, Tally, blanks_in, holds_numbers
from multialt.cohort.datasets import open_parquet, open_spss, open_stata
from multialt.cohort.delimited import open_delimited
from multialt.cohort.margins import without_margins
from multialt.cohort.names import Names
from multialt.cohort.table import Block, Request, Table
from multialt.cohort.workbooks import open_workbook
from multialt.errors import CohortError, choices, listed
from multialt.files import PathLike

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
    size = file.stat().st_size
    if not file.is_file():
        raise CohortError(f"{path} is not an ordinary file. Name a file that holds the table.")
    limits.FILE_MEGABYTES.check(size / 1e6, str(path))
    with file.open("rb") as stream:
        start = stream.read(16)
    reader = next((read for starts, read in _SIGNATURES.items() if start.startswith(starts)), open_delimited)
    return reader(file, request)


def no_patients(path: PathLike) -> CohortError:
    return CohortError(f"{path} has a header but no patients. Add a row for each patient.")


def raggedness(row: int, width: int, names: list[str]) -> str:
    return f"row {row} has {width} cell{'s' * (width != 1)} where the header has {len(names)}"


def number_notices(name: str, cells: Cells, rows: Ints, numbers: Numbers) -> dict[str, str]:
    """Say what was not read literally in a numeric column."""
    notices = {}
    for what, marked in (("as their limit", numbers.limits), ("as thousands", numbers.grouped)):
        if marked.any():
            first = int(marked.argmax())
            notices[what] = (
                f"Column {quoted(name)}: cells such as {quoted(cells[first])} (row {rows[first]}) "
                f"are read {what}, {numbers.values[first]:.10g}."
            )
    return notices


@dataclass
class Loaded:
    """A whole table in memory, without its blank rows and margins."""

    names: list[str]
    block: Block
    mark: str
    notices: list[str]
    unnamed: set[int]

    @classmethod
    def from_file(cls, path: PathLike, request: Request, target: str | None) -> "Loaded":
        with opening(path):
            table = open_table(path, request)
            if target is not None and Names(table.names).find(target) is None:
                raise _no_target(target, table)
            blocks = without_margins(table.blocks, table.names, table.notices.append, notes=True)
            block = next(blocks, None) or Block.empty(len(table.names))
        if block.ragged:
            row, *others = sorted(block.ragged)
            raise CohortError(
                f"In {path}, {raggedness(row, block.ragged[row], table.names)}, so its cells may be in the "
                "wrong columns. Correct or delete it."
                + (f" Also ragged: row {listed(others, 5)}." if others else "")
            )
        block = block.keep(~block.blank_rows())
        if not len(block):
            raise no_patients(path)
        return cls.from_block(table, block, numbered=not request.header)

    @classmethod
    def from_block(cls, table: Table, block: Block, numbered: bool = False) -> "Loaded":
        """Drop the empty columns that have no name, and name the others by their position."""
        width = len(table.names)
        places = [
            place for place in range(width) if table.names[place] or not _is_empty(block.columns[place])
        ]
        while numbered and len(places) > 1 and _is_empty(block.columns[places[-1]]):
            places.pop()
        names = [table.names[place] or f"column {place + 1}" for place in places]
        Names(names).refuse_repeats()
        unnamed = {index for index, place in enumerate(places) if not table.names[place]}
        block = Block([block.columns[place] for place in places], block.rows)
        return cls(names, block, table.mark, table.notices, unnamed)

    def keep(self, kept: Bools) -> None:
        self.block = self.block.keep(kept)

    def numbers(self, place: int, tally: Tally | None = None) -> Floats:
        """Read a column as numbers, or stop at the first cell that is none."""
        name, cells, rows = self.names[place], self.block.columns[place], self.block.rows
        values = cells
        if not holds_numbers(cells):
            numbers = (tally or Tally(cells)).numbers(self.mark)
            self.notices += number_notices(name, cells, rows, numbers).values()
            values = numbers.values
        if (bad := np.flatnonzero(np.isinf(values))).size:
            others = f" There are more in row {listed(rows[bad[1:]], 5)}." if len(bad) > 1 else ""
            raise CohortError(
                f"Row {rows[bad[0]]}, column {quoted(name)}: {why_no_number(cells[bad[0]])}. Write a plain "
                f"number, with no unit or thousands separator, or leave the cell blank."
                f"{others} If the column is not numeric, leave it out with "
                "--ignore, or make it categorical under data.columns in the YAML (in Python, columns=)."
            )
        return np.asarray(values)

    def frame(self, columns: dict[int, Cells]) -> pd.DataFrame:
        """Put typed columns together under their names."""
        named = {self.names[place]: cells for place, cells in columns.items()}
        return pd.DataFrame(named, index=pd.RangeIndex(len(self.block)), copy=len(named) > 90)


def _is_empty(cells: Cells) -> bool:
    return bool(blanks_in(cells).all())


def _no_target(target: str, table: Table) -> CohortError:
    hints = [choices(target, filter(None, table.names)), *table.notices[:1]]
    if 2 * sum(tidy(name)[:1].isdigit() for name in table.names) > len(table.names) or target.isdigit():
        hints.append("If the file has no header, add --no-header: its columns are then named 1, 2, 3.")
    if not target.isascii():
        hints.append("If the names look garbled, give --encoding.")
    return CohortError(f"There is no column {quoted(target)} to be the target. {' '.join(hints)}")
