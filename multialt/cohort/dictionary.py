"""The data dictionary: what a user or a file says of each column."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from multialt.cohort.cohort import Cohort
from multialt.errors import CohortError, choices
from multialt.schema.cells import quoted
from multialt.schema.codes import without_codes
from multialt.schema.names import Names
from multialt.schema.raw import RawTable
from multialt.schema.schema import Column, Role
from multialt.schema.units import label_and_unit

Dictionary = Mapping[str, Role | Mapping[str, Any]]


class WithMissing(BaseModel):
    """Settings of a column that may have codes for a blank."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    missing: list[float | str] = []
    """Codes that stand for a blank, such as 0, 999 or ND."""

    @field_validator("missing", mode="before")
    @classmethod
    def _as_list(cls, given: object) -> object:
        return given if isinstance(given, list | tuple) else [given]


class Entry(WithMissing):
    """One column's entry."""

    role: Role | None = None
    """By default it is guessed."""
    label: str | None = None
    """What people call it."""
    unit: str | None = None
    """What it is measured in."""


def entries_of(dictionary: Dictionary) -> dict[str, Entry]:
    """Check each column's entry, which may be a bare role."""
    entries = {}
    for name, given in dictionary.items():
        if not isinstance(given, Mapping) and given not in get_args(Role):
            raise CohortError(f"Column {quoted(name)} has no such role. {choices(given, get_args(Role))}")
        try:
            entries[name] = Entry.model_validate(given if isinstance(given, Mapping) else {"role": given})
        except ValidationError as error:
            first = error.errors()[0]
            raise CohortError(
                f"Column {quoted(name)}, '{first['loc'][0]}': {first['msg']}. An entry may have a role, "
                "a label, a unit and missing."
            ) from None
    return entries


def entries_by_place(names: Names, dictionary: Dictionary) -> dict[int, Entry]:
    return {
        names.require(name, f"for the role '{entry.role}'" if entry.role else "to describe"): entry
        for name, entry in entries_of(dictionary).items()
    }


def without_missing(table: RawTable, entries: Mapping[int, Entry]) -> RawTable:
    """Blank the cells that hold their column's missing codes."""
    columns = list(table.columns)
    for place, entry in entries.items():
        if entry.missing:
            columns[place] = without_codes(columns[place], entry.missing)
    return replace(table, columns=columns)


def described(column: Column, table: RawTable, entry: Entry | None) -> Column:
    """Give a column what its entry says of it, or else what its file says."""
    if column.name in table.labels:
        column.label, column.unit = label_and_unit(table.labels[column.name])
    column.unit = table.units.get(column.name, column.unit)
    if entry is None:
        return column
    return replace(
        column, label=entry.label or column.label, unit=entry.unit or column.unit, missing=entry.missing
    )


def dictionary_of(cohort: Cohort) -> dict[str, Any]:
    """The entries by which the same measurements would be read again.

    A column with rare categories gets no role, since `categorical` would declare them.
    """
    rare = {cause.columns[0] for cause in cohort.encoded.causes}
    dictionary: dict[str, Any] = {}
    for column in cohort.schema.columns:
        role = None if column.name in rare else column.role
        said = {"role": role, "label": column.label, "unit": column.unit, "missing": column.missing}
        entry = {key: value for key, value in said.items() if value}
        dictionary[column.name] = role if entry.keys() == {"role"} else entry
    return dictionary
