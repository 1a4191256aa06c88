"""Read a table, or the patients to diagnose, from a file as people save it."""

import warnings
from collections.abc import Callable, Iterator, Mapping

import numpy as np
import pandas as pd

from multialt.cohort import limits
from multialt.cohort.cells import NO_CATEGORY, NO_LABEL, Unreadable, tidy, why_no_number
from multialt.cohort.columns import Cells, Numbers, Tally, as_written, holds_numbers
from multialt.cohort.identifiers import Hint, hint_in
from multialt.cohort.loading import Loaded, no_patients, number_notices, open_table, opening, raggedness
from multialt.cohort.margins import without_margins
from multialt.cohort.names import Names
from multialt.cohort.roles import Role, roles_by_place
from multialt.cohort.schema import Schema
from multialt.cohort.table import Block, Request, Table
from multialt.files import PathLike


def read_table(
    path: PathLike,
    *,
    target: str | None = None,
    id: str | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    header: bool = True,
    columns: Mapping[str, Role] = {},
) -> pd.DataFrame:
    """Read CSV, TSV, xlsx, xls, ods, Parquet, SPSS or Stata into a typed DataFrame.

    Every column is returned, as numbers or as text, with NaN for a blank. A row that is not a patient, such
    as totals, is left out with a warning, and a cell that is not read literally, such as `<0.5`, gives one.

    Parameters
    ----------
    path : path
    target : str, optional
        The column of labels, which stay text. The header is the row that names it.
    id : str, optional
        The column that names the patients, kept as written.
    sheet : str or int, optional
        A workbook's sheet, by name or by number from 1. By default, the one that holds the table.
    encoding : str, optional
        Of a text file. By default it is detected.
    header : bool
        If False, the columns are named "1", "2", "3".
    columns : mapping of column name to "numeric", "categorical" or "ignore"
        Overrides the types that are found. An ignored column is returned as written.

    Raises
    ------
    CohortError
        If the file is damaged or ambiguous. The message names the row and the column.
    """
    wanted = [str(name) for name in (target, id) if name is not None]
    texts = [*wanted, *(name for name, role in columns.items() if role != "numeric")]
    request = Request(wanted, texts, sheet, encoding, header)
    table = Loaded.from_file(path, request, None if target is None else str(target))
    names = Names(table.names)
    given = roles_by_place(names, columns)
    if id is not None:
        given[names.require(id, "to be the id")] = "ignore"
    labels = None if target is None else names.find(target)
    # With no target any column may be the labels, among which NA is a class.
    blanks = NO_LABEL if target is None else NO_CATEGORY
    read = {
        place: Tally(cells).respelt(NO_LABEL)
        if place == labels
        else typed(table, place, given.get(place), blanks)
        for place, cells in enumerate(table.block.columns)
    }
    for notice in table.notices:
        if notice.startswith(("Row ", "Column ")):
            warnings.warn(notice, stacklevel=2)
    return table.frame(read)


def typed(table: Loaded, place: int, role: Role | None, blanks: frozenset[str] = NO_CATEGORY) -> Cells:
    """Return a column as numbers, as categories in one spelling each, or else as written."""
    cells = table.block.columns[place]
    if role == "ignore":
        return as_written(cells)
    if role is None and isinstance(cells, pd.Categorical) and holds_numbers(cells.categories):
        return cells
    if role != "categorical" and holds_numbers(cells):
        return table.numbers(place)
    tally = Tally(cells)
    if role is None and (tally.has_codes or (hint_in(table.names[place]) > Hint.NONE and tally.has_words)):
        return as_written(cells)
    if role == "numeric" or (role is None and tally.kind == "numbers"):
        return table.numbers(place, tally)
    if len(tally.distinct) > 10 * limits.CATEGORIES.most or tally.kind == "dates":
        return as_written(cells)
    return tally.respelt(blanks)


def read_patients(
    path: PathLike,
    schema: Schema,
    *,
    id: str | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    header: bool = True,
    notify: Callable[[str], None] | None = None,
) -> Iterator[pd.DataFrame]:
    """Yield a file of patients in chunks, ready for `schema.encode`. A large CSV is never held whole.

    A chunk has the id, as written, if the file has that column, and then the schema's columns. Its index
    holds the rows' numbers in the file. A bad cell or a ragged row does not stop the others: it is passed
    on, to become a doubt. A blank patient is kept. `notify` is told what was found and done.
    """
    said: set[tuple[str, str]] = set()
    tell = notify or (lambda _: None)
    texts = [column.name for column in schema.columns if column.categories is not None]
    request = Request(schema.names, texts if id is None else [id, *texts], sheet, encoding, header, True)
    patients = 0
    with opening(path):
        table = open_table(path, request)
        for notice in table.notices:
            tell(notice)
        places = schema.places_in(table.names)
        id_place = None if id is None else Names(table.names).find(id)
        for block in filter(len, without_margins(table.blocks, table.names, tell, notes=False)):
            columns = {} if id_place is None else {id: as_written(block.columns[id_place])}
            for column, place in zip(schema.columns, places, strict=True):
                cells = block.columns[place]
                if column.categories is None and not holds_numbers(cells):
                    numbers = Tally(cells).numbers(table.mark)
                    for what, notice in number_notices(column.name, cells, block.rows, numbers).items():
                        if (column.name, what) not in said:
                            said.add((column.name, what))
                            tell(notice)
                    cells = _with_doubts(column.name, cells, numbers)
                columns[column.name] = _without_ragged(cells, block, table)
            patients += len(block)
            yield pd.DataFrame(columns, index=block.rows)
    if not patients:
        raise no_patients(path)


def _with_doubts(name: str, cells: Cells, numbers: Numbers) -> Cells:
    """The numbers, with a limit kept as one and a bad cell marked."""
    bad = np.isinf(numbers.values)
    if not bad.any() and not numbers.limits.any():
        return numbers.values
    values = numbers.values.astype(object)
    for row in np.flatnonzero(numbers.limits):
        values[row] = f"{tidy(cells[row])[0]}{values[row]}"
    values[bad] = [Unreadable(f"{name}: {why_no_number(cell)}", cell) for cell in cells[bad]]
    return values


def _without_ragged(cells: Cells, block: Block, table: Table) -> Cells:
    if not block.ragged:
        return cells
    cells = np.array(cells, dtype=object)
    cells[np.searchsorted(block.rows, list(block.ragged))] = [
        Unreadable(raggedness(row, width, table.names)) for row, width in block.ragged.items()
    ]
    return cells
