"""The columns that a model reads, and how a table's cells become numbers."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from multialt.arrays import Floats
from multialt.cohort.cells import (
    DASHES,
    NO_CATEGORY,
    NO_NUMBER,
    Unreadable,
    decimal_mark,
    folded,
    quoted,
    read_number,
    tidy,
    why_no_number,
)
from multialt.cohort.columns import Cells, Tally, columns_of, hashable, objects
from multialt.cohort.labels import match_label
from multialt.cohort.names import Names
from multialt.cohort.roles import Role, Survey
from multialt.errors import CohortError, listed
from multialt.state import PlainState

__all__ = ["Column", "Encoded", "Role", "Schema", "infer_schema"]

_DOUBTFUL = math.inf
_FEW_ROWS = 200  # below this, finding the distinct cells costs more than reading them all
_NO_ANSWER = NO_CATEGORY | DASHES


@dataclass
class Column(PlainState, part="column"):
    """One measurement. `categories` is None for a numeric one."""

    name: str
    categories: list[str] | None = None


class Encoded(NamedTuple):
    """A table as numbers.

    Attributes
    ----------
    values : ndarray of shape (rows, columns)
        In the schema's order. A category is its index; a blank or doubtful cell is NaN.
    doubts : dict
        For the position of each row that has doubtful cells, what is wrong with them in plain words.
    sides : ndarray of shape (rows, columns), optional
        If any value is only a limit: 1 where the result lies above it, −1 where below, and otherwise 0.
    """

    values: Floats
    doubts: dict[int, list[str]]
    sides: Floats | None = None


@dataclass
class Schema(PlainState, part="schema"):
    """The measurements that a model reads, by name and type."""

    columns: list[Column]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def places_in(self, header: list[Any]) -> list[int]:
        """Find each measurement among a table's column names, or stop with those that are absent."""
        return _places(tuple(self.names), tuple(header))

    def encode(self, X: pd.DataFrame) -> Encoded:
        """Read a table by these types. Columns are matched by name, and others are ignored.

        A bad cell never raises: it becomes NaN and a doubt. No row's reading depends on another row.
        """
        table = columns_of(X)
        cells = [table[place] for place in self.places_in(X.columns.tolist())]
        values, sides = np.empty((len(cells), len(X))), None
        for index, (column, source) in enumerate(zip(self.columns, cells, strict=True)):
            if column.categories is None and source.dtype.kind != "O":
                values[index] = source
            else:
                values[index] = _read_all(self._readers[index], source)
                if column.categories is None and np.any(found := _read_all(_side, source, 0)):
                    sides = np.zeros((len(X), len(cells))) if sides is None else sides
                    sides[:, index] = found
        doubtful = np.isinf(values)
        doubts: dict[int, list[str]] = {}
        if doubtful.any():
            for row in np.flatnonzero(doubtful.any(axis=0)).tolist():
                if reasons := self._settle([source[row] for source in cells], values[:, row]):
                    doubts[row] = reasons
        return Encoded(values.T, doubts, sides)

    def _settle(self, cells: list[object], values: Floats) -> list[str]:
        """Replace one row's doubtful values, and say why. Beside `4,19`, `2,711` has a decimal comma too."""
        reasons = []
        for index in np.flatnonzero(np.isinf(values)):
            column, cell = self.columns[index], cells[index]
            number = read_number(cell) if column.categories is None else None
            if number and decimal_mark(cells) == ",":
                values[index] = number.comma
            else:
                values[index] = np.nan
                reasons.append(_doubt(column, cell))
        return list(dict.fromkeys(reasons))

    @cached_property
    def _readers(self) -> list[Callable[[Any], float]]:
        return [
            _category_reader(each.categories) if each.categories else _read_numeric for each in self.columns
        ]

    def __getstate__(self) -> dict[str, Any]:
        return self.export_state()


@lru_cache(maxsize=8)
def _places(wanted: tuple[str, ...], header: tuple[Any, ...]) -> list[int]:
    names = Names(header)
    places = [names.find(name) for name in wanted]
    uses = Counter(places)  # a table's one `T3` does not stand for a model's `T3` and `t3` alike
    absent = [
        quoted(name)
        for name, place in zip(wanted, places, strict=True)
        if place is None or (uses[place] > 1 and tidy(header[place]) != tidy(name))
    ]
    if absent:
        raise CohortError(
            f"The table lacks what the model needs: column {listed(absent)}. Add or rename the column; its "
            f"cells may be blank. The table has: {listed(map(tidy, header))}."
        )
    return [place for place in places if place is not None]


def _read_all(read: Callable[[Any], float], cells: Cells, blank: float = math.nan) -> ArrayLike:
    if len(cells) > _FEW_ROWS and cells.dtype != object:  # among objects, True would be taken for 1
        tally = Tally(cells)
        return np.asarray(tally.spread(list(map(read, tally.cells)), blank, float))
    try:
        return list(map(read, objects(cells)))
    except TypeError:
        return list(map(read, hashable(cells)))


def _read_numeric(cell: object) -> float:
    return cell if type(cell) is float else _read_written_number(cell)


@lru_cache(maxsize=4096, typed=True)
def _read_written_number(cell: object) -> float:
    number = read_number(cell)
    if number is None:
        return math.nan if folded(cell) in NO_NUMBER else _DOUBTFUL
    return _DOUBTFUL if number.is_ambiguous and "," in str(cell) else number.value(".")


def _side(cell: object) -> float:
    number = read_number(cell) if isinstance(cell, str) and not cell[:1].isdigit() else None
    return number.side if number else 0


def _category_reader(categories: list[str]) -> Callable[[Any], float]:
    exact = {category: index for index, category in enumerate(categories)}

    @lru_cache(maxsize=2048, typed=True)
    def read(cell: Any) -> float:
        if cell in exact:
            return exact[cell]
        key = folded(cell)
        index = match_label(cell, categories) if key else None
        return index if index is not None else math.nan if key in _NO_ANSWER else _DOUBTFUL

    return read


def _doubt(column: Column, cell: object) -> str:
    if isinstance(cell, Unreadable):
        return cell.reason
    if column.categories is None:
        return f"{column.name}: {why_no_number(cell)}"
    return f"{column.name}: {quoted(cell)} was not seen in training (known: {listed(column.categories, 8)})"


def infer_schema(
    X: pd.DataFrame,
    *,
    labels: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    roles: Mapping[str, Role] = {},
) -> tuple[Schema, dict[str, str]]:
    """Find the measurements among a table's columns.

    Identifiers, row numbers, dates, free text, and constant, blank or copied columns are left out.

    Parameters
    ----------
    X : DataFrame
        Any dtypes and column names.
    labels, groups : array of shape (rows,), optional
        Each row's class and patient. Without `groups`, a column that shows repeated patients is an error.
    roles : mapping of column name to "numeric", "categorical" or "ignore"
        These columns are not guessed at, though a constant or blank one is still left out.

    Returns
    -------
    schema : Schema
    left_out : dict
        Why each of the other columns is left out.
    """
    survey = Survey(X, labels, groups)
    findings = list(zip(survey.names, survey.findings(roles), strict=True))
    columns = [Column(name, found.categories) for name, found in findings if not found.why]
    return Schema(columns), {name: found.why for name, found in findings if found.why}
