"""A file's table as a DataFrame, for a user's own work in Python."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd

from multialt.cohort.dictionary import Dictionary, entries_by_place, without_missing
from multialt.cohort.identifiers import Hint, hint_in
from multialt.cohort.intake import Parts, refuse_faults
from multialt.files import PathLike
from multialt.notices import Notice, Notify
from multialt.schema.cells import NO_CATEGORY, NO_LABEL, Limit
from multialt.schema.columns import Cells, as_written, holds_numbers
from multialt.schema.names import Names
from multialt.schema.raw import RawTable
from multialt.schema.schema import Column, Role, Schema
from multialt.tables import limits
from multialt.tables.loading import read_whole
from multialt.tables.table import Request

_NAMING = (Hint.ID, Hint.MAYBE_ID, Hint.PERSONAL)
_MANY_COLUMNS = 90  # pandas calls a frame of more separate arrays fragmented


def read_table(
    path: PathLike,
    *,
    target: str | None = None,
    id: str | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    header: bool = True,
    columns: Dictionary | None = None,
) -> pd.DataFrame:
    """Read CSV, TSV, xlsx, xls, ods, Parquet, SPSS, Stata, SAS or ARFF into a typed DataFrame.

    Every column is returned, as numbers or as text, with NaN for a blank. A row that is not a patient, such
    as totals, is left out with a warning, and a cell that is not read literally, such as `<0.5`, gives one.
    Such a limit stays one among its column's numbers, and `astype(float)` turns it into its value.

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
        Overrides the types that are found. An ignored column is returned as written. A value may also be
        an entry of the data dictionary, such as ``{"missing": [999]}``, whose codes are then blanks.

    Returns
    -------
    DataFrame

    Raises
    ------
    CohortError
        If the file is damaged or ambiguous. The message names the row and the column.

    Examples
    --------
    >>> from pathlib import Path
    >>> import multialt
    >>> _ = Path("visits.csv").write_text("id;crp;state\\n007;2,5;well\\n012;48;ill\\n")
    >>> multialt.read_table("visits.csv", id="id")
        id   crp state
    0  007   2.5  well
    1  012  48.0   ill
    """
    notices: list[Notice] = []
    columns = columns or {}
    parts = Parts(None if target is None else str(target), None if id is None else str(id), roles=columns)
    wanted = [name for name in (parts.target, parts.id) if name is not None]
    request = replace(parts.request(Request(sheet=sheet, encoding=encoding, header=header)), wanted=wanted)
    table = read_whole(path, request, notices.append).with_numbered_names()
    names = Names(table.names)
    names.refuse_repeats()
    entries = entries_by_place(names, columns)
    table = without_missing(table, entries)
    roles = {place: entry.role for place, entry in entries.items()}
    if id is not None:
        roles[names.require(id, "to be the id")] = "ignore"
    labels = None if target is None else names.find(target)
    # With no target any column may be the labels, among which NA is a class.
    blanks = NO_LABEL if target is None else NO_CATEGORY
    typed = {
        name: table.tally(place).respelt(NO_LABEL)
        if place == labels
        else _typed(table, place, roles.get(place), blanks, notices.append)
        for place, name in enumerate(table.names)
    }
    for notice in notices:
        if not notice.wording.routine:
            warnings.warn(str(notice), stacklevel=2)
    return pd.DataFrame(typed, index=pd.RangeIndex(len(table)), copy=len(typed) > _MANY_COLUMNS)


def _typed(table: RawTable, place: int, role: Role | None, blanks: frozenset[str], notify: Notify) -> Cells:
    """Return a column as numbers, as categories in one spelling each, or else as written."""
    cells = table.columns[place]
    if role == "ignore":
        return as_written(cells)
    if role is None and isinstance(cells, pd.Categorical) and holds_numbers(cells.categories):
        return cells
    if role != "categorical" and holds_numbers(cells):
        return _numbers(table, place, notify) if np.isinf(cells).any() else cells
    tally = table.tally(place)
    if role is None and (tally.has_codes or (hint_in(table.names[place]) in _NAMING and tally.has_words)):
        return as_written(cells)
    if role == "numeric" or (role is None and tally.kind == "numbers"):
        return _numbers(table, place, notify)
    if len(tally.distinct) > 10 * limits.CATEGORIES.most or tally.kind == "dates":
        return as_written(cells)
    return tally.respelt(blanks)


def _numbers(table: RawTable, place: int, notify: Notify) -> Cells:
    encoded = Schema([Column(table.names[place])]).encode(table, notify)
    refuse_faults(encoded, table.rows)
    values = encoded.values[:, 0]
    if encoded.sides is None:
        return values
    cells = values.astype(object)
    for row in np.flatnonzero(encoded.sides):
        cells[row] = Limit(cells[row], int(encoded.sides[row, 0]))
    return cells
