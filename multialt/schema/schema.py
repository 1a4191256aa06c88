"""The columns that a model reads, and the one way in which a table's cells become numbers."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, Literal

import numpy as np

from multialt.arrays import Bools, Floats, Ints
from multialt.errors import CohortError, ConfigError, choices
from multialt.notices import Notice, Notify
from multialt.schema.cells import (
    DASHES,
    NO_CATEGORY,
    UNCALCULATED,
    as_text,
    decimal_mark,
    folded,
    read_number,
    tidy,
)
from multialt.schema.codes import without_codes
from multialt.schema.columns import Cells, hashable, holds_numbers, objects
from multialt.schema.encoded import READ, Encoded
from multialt.schema.labels import match_label
from multialt.schema.names import names_in
from multialt.schema.numbers import UNREADABLE, Numbers, read_numbers
from multialt.schema.raw import RawTable
from multialt.schema.starting_map import columns_to_map

Role = Literal["numeric", "categorical", "ignore"]

_FEW_ROWS = 200  # below this, finding the distinct cells costs more than reading them all
_NO_ANSWER = NO_CATEGORY | DASHES


@dataclass
class Column:
    """One measurement.

    Attributes
    ----------
    name : str
    categories : list of str or None
        None for a numeric one.
    label, unit : str or None
        What people call it, and what it is measured in.
    missing : list
        The codes that stand for a blank.
    """

    name: str
    categories: list[str] | None = None
    label: str | None = None
    unit: str | None = None
    missing: list[float | str] = field(default_factory=list)

    @property
    def title(self) -> str:
        return self.label or self.name

    @property
    def role(self) -> Role:
        return "numeric" if self.categories is None else "categorical"

    def fault(self, cell: object) -> Notice:
        """Say why a cell cannot be read."""
        if as_text(cell) == UNCALCULATED:
            return Notice.of("uncalculated", [self.name])
        if self.categories is not None:
            return Notice.of("unseen", [self.name], cell=as_text(cell), known=self.categories)
        number = read_number(cell)
        if number is None:
            return Notice.of("no-number", [self.name], cell=as_text(cell))
        low, high = map(as_text, sorted((number.point, number.comma), key=abs))
        return Notice.of("ambiguous", [self.name], cell=as_text(cell), low=low, high=high)


@dataclass
class Schema:
    """The measurements that a model reads, by name and type.

    `constants` had one value, their only category, in every training row. Nothing is learnt from them and a
    table need not have them, but a patient with another value is on ground that the model has not seen.
    """

    columns: list[Column]
    constants: list[Column] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def levels(self) -> Ints:
        """Each column's number of categories; 0 for a numeric one."""
        return np.array([len(column.categories or ()) for column in self.columns])

    def place_of(self, name: str, setting: str) -> int:
        """The place of a column that a setting names."""
        place = match_label(name, self.names)
        if place is None:
            raise ConfigError(
                f"{setting}: '{name}' is not a column that is learnt from. {choices(name, self.names)}"
            )
        return place

    def take(self, places: Iterable[int]) -> "Schema":
        return replace(self, columns=[self.columns[place] for place in places])

    def places_in(self, header: list[str]) -> Ints:
        """Find each measurement among a table's column names, or stop with those that are absent."""
        return _places(self._names, tuple(header))

    def encode(self, table: RawTable, notify: Notify | None = None) -> Encoded:
        """Read a table by these types. Columns are matched by name, and others are ignored.

        A bad cell never raises: it becomes a fault of its row. `notify` is told what was not read literally.
        """
        places = self.places_in(table.names)
        values = np.empty((len(places), len(table)))
        sides = None
        for index in self._copy_plain_numbers(table, places, values):
            column = self.columns[index]
            own, place = _without_missing(table, places[index], column)
            cells = own.columns[place]
            if column.categories is not None:
                values[index] = _read_categories(own, place, column.categories)
            elif _are_plain_numbers(cells):
                values[index] = cells
            else:
                numbers = read_numbers(own.tally(place), table.mark)
                values[index] = numbers.values
                if numbers.sides.any():
                    sides = np.zeros(values.shape[::-1], dtype=np.int8) if sides is None else sides
                    sides[:, index] = numbers.sides
                if notify is not None:
                    tell_of_numbers(column.name, cells, table.rows, numbers, notify)
        encoded = Encoded(values.T, sides, changed=self._changed(table))
        if table.faults or np.isinf(values).any():
            return self._with_faults(encoded, table, places.tolist())
        return encoded

    def recode(self, encoded: Encoded, source: "Schema") -> Encoded:
        """Read rows that the `source` schema encoded, which has all of these columns and categories."""
        if self == source:
            return encoded
        known = {name: place for place, name in enumerate(source.names)}
        places = [known[name] for name in self.names]
        encoded = replace(encoded.take(columns=np.array(places)), changed=self._changed_from(encoded, source))
        faults = np.full(encoded.values.shape, READ) if encoded.faults is None else encoded.faults
        causes = list(encoded.causes)
        for index, (column, place) in enumerate(zip(self.columns, places, strict=True)):
            given = encoded.values[:, index].copy()
            own = {category: code for code, category in enumerate(column.categories or ())}
            for code, category in enumerate(source.columns[place].categories or ()):
                if category in own:
                    encoded.values[given == code, index] = own[category]
                else:
                    encoded.values[given == code, index] = np.nan
                    faults[given == code, index] = len(causes)
                    causes.append(column.fault(category))
        return replace(encoded, faults=faults if (faults != READ).any() else None, causes=causes)

    @cached_property
    def _names(self) -> tuple[str, ...]:
        return tuple(self.names)

    @cached_property
    def _plain_and_other(self) -> tuple[Ints, list[int]]:
        is_plain = np.array(
            [column.categories is None and not column.missing for column in self.columns], bool
        )
        return np.flatnonzero(is_plain), np.flatnonzero(~is_plain).tolist()

    def _copy_plain_numbers(self, table: RawTable, places: Ints, values: Floats) -> Iterable[int]:
        """Take a few patients' numbers in one step, if that can be done. Return the columns that are left."""
        numeric, other = self._plain_and_other
        if isinstance(table.columns, np.ndarray):
            cells = table.columns[places[numeric]]
            if _are_plain_objects(cells.ravel().tolist()):
                values[numeric] = cells
                return other
        return range(len(places))

    def _changed(self, table: RawTable) -> Bools | None:
        if not self.constants:
            return None
        names = names_in(table.names)
        changed = np.zeros((len(table), len(self.constants)), dtype=bool)
        for index, constant in enumerate(self.constants):
            if (place := names.find(constant.name)) is not None:
                own = _without_missing(table, place, constant)
                changed[:, index] = np.isinf(_read_categories(*own, constant.categories or []))
        return changed

    def _changed_from(self, encoded: Encoded, source: "Schema") -> Bools | None:
        """What is constant here may vary in `source`, or be constant there too."""
        if not self.constants:
            return None
        changed = np.zeros((len(encoded), len(self.constants)), dtype=bool)
        unread = encoded.unread
        varying = {name: place for place, name in enumerate(source.names)}
        fixed = {column.name: place for place, column in enumerate(source.constants)}
        for index, constant in enumerate(self.constants):
            if constant.name in varying:
                place = varying[constant.name]
                categories, (only,) = source.columns[place].categories, constant.categories or []
                usual = float(only) if categories is None else categories.index(only)
                changed[:, index] = np.abs(encoded.values[:, place] - usual) > 0
                changed[:, index] |= unread[:, place]
            elif encoded.changed is not None and constant.name in fixed:
                changed[:, index] = encoded.changed[:, fixed[constant.name]]
        return changed

    def _with_faults(self, encoded: Encoded, table: RawTable, places: list[int]) -> Encoded:
        """Blank the unreadable cells and rows, and give each its cause."""
        values = encoded.values
        faults = np.full(values.shape, READ, dtype=np.int32)
        causes: list[Notice] = []
        for index in np.flatnonzero(np.isinf(values).any(axis=0)).tolist():
            column = self.columns[index]
            rows = np.flatnonzero(np.isinf(values[:, index]))
            numbered: dict[str, int] = {}
            for row, cell in zip(rows.tolist(), objects(table.columns[places[index]][rows]), strict=True):
                values[row, index] = math.nan if column.categories else _by_its_row(cell, table, row, places)
                if math.isnan(values[row, index]):
                    faults[row, index] = numbered.setdefault(as_text(cell), len(causes))
                    if faults[row, index] == len(causes):
                        causes.append(column.fault(cell))
        for row, cause in zip(
            np.searchsorted(table.rows, list(table.faults)), table.faults.values(), strict=True
        ):
            values[row] = np.nan
            faults[row] = len(causes)
            causes.append(cause)
        return replace(encoded, faults=faults, causes=causes) if causes else encoded


def tell_of_numbers(name: str, cells: Cells, rows: Ints, numbers: Numbers, notify: Notify) -> None:
    """Say what was not read literally in a numeric column."""
    for code, marked in (("limits", numbers.sides != 0), ("thousands", numbers.grouped)):
        if marked.any():
            first = int(marked.argmax())
            value = float(numbers.values[first])
            notify(Notice.of(code, [name], [rows[first]], cell=as_text(cells[first]), value=value))


def _without_missing(table: RawTable, place: int, column: Column) -> tuple[RawTable, int]:
    """A table in which the column's missing codes are blank, and the column's place in it."""
    if not column.missing:
        return table, place
    return RawTable(
        [column.name], [without_codes(table.columns[place], column.missing)], table.rows, table.mark
    ), 0


def _by_its_row(cell: object, table: RawTable, row: int, places: list[int]) -> float:
    """Where rows need not share a notation, `2,711` has a decimal comma beside its own row's `4,19`."""
    number = read_number(cell) if table.mark is None else None
    if number and decimal_mark([table.columns[place][row] for place in places]) == ",":
        return number.comma
    return math.nan


def _are_plain_numbers(cells: Cells) -> bool:
    return holds_numbers(cells) or (len(cells) <= _FEW_ROWS and _are_plain_objects(objects(cells)))


def _are_plain_objects(cells: list[Any]) -> bool:
    types = set(map(type, cells)) - {float, np.float64, np.int64}
    return not types or (types == {int} and max(map(abs, filter(_is_int, cells))) < 2**63)


def _is_int(cell: object) -> bool:
    return type(cell) is int


@lru_cache(maxsize=8)
def _places(wanted: tuple[str, ...], header: tuple[str, ...]) -> Ints:
    names = names_in(list(header))
    places = [names.find(name) for name in wanted]
    uses = Counter(places)  # a table's one `T3` does not stand for a model's `T3` and `t3` alike
    absent = [
        name
        for name, place in zip(wanted, places, strict=True)
        if place is None or (uses[place] > 1 and tidy(header[place]) != tidy(name))
    ]
    if absent:
        spare = [name for place, name in enumerate(header) if place not in uses]
        start = columns_to_map(absent, spare)
        raise CohortError(Notice.of("lacks-columns", absent, header=list(header), start=start))
    return np.array(places, dtype=int)


def _read_categories(table: RawTable, place: int, categories: list[str]) -> Floats | list[float]:
    cells = table.columns[place]
    read = _category_reader(tuple(categories))
    if len(cells) > _FEW_ROWS and cells.dtype != object:  # among objects, True would be taken for 1
        tally = table.tally(place)
        return np.asarray(tally.spread(list(map(read, tally.cells)), np.nan, float))
    try:
        return list(map(read, objects(cells)))
    except TypeError:
        return list(map(read, hashable(cells)))


@lru_cache(maxsize=4096)
def _category_reader(categories: tuple[str, ...]) -> Callable[[object], float]:
    exact: dict[object, int] = {category: index for index, category in enumerate(categories)}

    def read(cell: object) -> float:
        return exact[cell] if cell in exact else _respelt_category(cell, categories)

    return read


@lru_cache(maxsize=4096, typed=True)
def _respelt_category(cell: object, categories: tuple[str, ...]) -> float:
    key = folded(cell)
    index = match_label(cell, categories) if key else None
    if index is not None:
        return index
    return math.nan if key in _NO_ANSWER else UNREADABLE
