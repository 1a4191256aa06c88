"""Build a cohort from a raw table: its labels, patients, sites and measurements."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from multialt.arrays import Floats, Ints, Labels
from multialt.cohort.cohort import Cohort
from multialt.cohort.identifiers import Hint, hint_in
from multialt.cohort.independence import independent_patients, ranks_in_time
from multialt.cohort.labels import NO_CLASS, ids_as_written, number_patients, read_labels
from multialt.cohort.roles import CONSTANT, IDENTIFIER, IGNORED, ROW_NUMBER, Survey, roles_by_place
from multialt.errors import CohortError, listed
from multialt.files import PathLike
from multialt.notices import Notice
from multialt.schema.cells import NO_LABEL, quoted
from multialt.schema.encoded import Encoded
from multialt.schema.names import Names
from multialt.schema.raw import RawTable
from multialt.schema.schema import Column, Role, Schema
from multialt.tables.frames import table_of
from multialt.tables.loading import read_whole
from multialt.tables.table import Request

THE_ID = "the id"
THE_SITE = "the site"
THE_TIME = "the time"
COMPARED = "compared with the model"


@dataclass(frozen=True)
class Parts:
    """The columns that a user named for a part to play. Case and space are forgiven."""

    target: str | None = None
    id: str | None = None
    site: str | None = None
    subgroups: Sequence[str] = ()
    ignore: Sequence[str] = ()
    roles: Mapping[str, Role] = field(default_factory=dict)
    time: str | None = None
    compare: Sequence[str] = ()

    @property
    def texts(self) -> list[str]:
        """The columns whose cells must stay as they are written."""
        named = [name for name in (self.target, self.id, self.site) if name is not None]
        return [*named, *self.ignore, *(name for name, role in self.roles.items() if role != "numeric")]


def read_cohort(
    source: PathLike | pd.DataFrame,
    parts: Parts,
    request: Request | None = None,
    schema: Schema | None = None,
) -> Cohort:
    """Read a cohort whose labels are one of its columns.

    With a `schema`, the measurements are that model's and nothing is guessed.
    """
    notices: list[Notice] = []
    if isinstance(source, pd.DataFrame):
        table = table_of(source)
    else:
        categorical = [column.name for column in schema.columns if column.categories] if schema else []
        wanted = [] if parts.target is None else [parts.target]
        request = replace(request or Request(), wanted=wanted, texts=[*parts.texts, *categorical])
        table = read_whole(source, request, notices.append, parts.target)
    if parts.target is None:
        columns = listed(table.names, 60)
        raise CohortError(f"Name the column that holds the diagnosis with --target. There are: {columns}.")
    return build_cohort(table, parts, schema=schema, notices=notices)


def build_cohort(
    table: RawTable,
    parts: Parts,
    labels: Labels | None = None,
    patients: Labels | None = None,
    schema: Schema | None = None,
    notices: Sequence[Notice] = (),
) -> Cohort:
    """Build a cohort. `labels` and `patients` stand in for the target and id columns, for Python's `fit`."""
    notices = list(notices)
    unnamed = [place for place, name in enumerate(table.names) if not name]
    table = table.with_numbered_names()
    names = Names(table.names)
    names.refuse_repeats()
    target = None if parts.target is None else names.require(parts.target, "to be the target")
    id = None if parts.id is None else names.require(parts.id, "to be the id")
    site = None if parts.site is None else names.require(parts.site, "to be the site")
    time = None if parts.time is None else names.require(parts.time, "to be the time")
    compared = [names.require(name, "to compare with") for name in parts.compare]
    if target is not None and target in (id, site, time, *compared):
        raise CohortError(f"Column {quoted(parts.target)} is the target. It can play no other part.")

    cells = labels if target is None else table.columns[target]
    classes, y = read_labels(cells, target is None, notices.append)
    if schema is None and len(table) == 1:
        raise CohortError(
            "The cohort has one row, so 1 class. Learning needs patients of two classes or more."
        )
    labelled = y != NO_CLASS
    table = table.keep(labelled)
    y = y[labelled]

    if patients is not None:
        patients = patients[labelled]
    elif id is not None:
        patients = table.columns[id]
    groups = None if patients is None else number_patients(patients, table.rows, notices.append)

    roles = roles_by_place(names, parts.roles) if schema is None else {}
    aside = {place: "no name in the header" for place in unnamed if place not in roles}
    aside |= {names.require(name, "to ignore"): IGNORED for name in parts.ignore}
    aside |= {
        place: why for place, why in ((site, THE_SITE), (time, THE_TIME), (id, THE_ID)) if place is not None
    }
    aside |= dict.fromkeys(compared, COMPARED)
    if schema is None:
        schema, reasons = _find_measurements(table, roles, aside, target, y, patients)
        encoded = schema.encode(table, notices.append)
        refuse_faults(encoded, table.rows)
    else:
        reasons = _beside_the_model(table, schema, aside, target)
        encoded = schema.encode(table, notices.append)

    order = None if time is None else ranks_in_time(table, time)
    groups, dependence = independent_patients(encoded.values, schema.levels, y, groups, order, table.rows)
    id = _detected_id(reasons) if id is None else id
    subgroups = [names.require(name, "to be a subgroup") for name in parts.subgroups]
    return Cohort(
        schema=schema,
        encoded=encoded,
        classes=classes,
        y=y,
        groups=groups,
        rows=table.rows,
        target=None if target is None else table.names[target],
        id_name=None if id is None else table.names[id],
        ids=None if id is None else ids_as_written(table.columns[id]),
        sites=None if site is None else _sites(table, site),
        subgroups={table.names[place]: table.tally(place).respelt(NO_LABEL) for place in subgroups},
        comparators={table.names[place]: _scores(table, place) for place in compared},
        order=order,
        unlabelled=int(np.sum(~labelled)),
        left_out={table.names[place]: why for place, why in sorted(reasons.items())},
        notices=notices,
        dependence=dependence,
    )


def refuse_faults(encoded: Encoded, rows: Ints) -> None:
    """Stop at the first cell that is no number. What is learnt from must not be guessed at."""
    if encoded.faults is None:
        return
    column = encoded.unread.any(axis=0).argmax()
    first, *others = np.flatnonzero(encoded.unread[:, column])
    cause = encoded.causes[encoded.faults[first, column]]
    more = f" There are more in row {listed(rows[others], 5)}." if others else ""
    named = replace(cause, columns=[quoted(cause.columns[0])])
    raise CohortError(
        f"Row {rows[first]}, column {named}. Write a plain number, with no unit or thousands separator, or "
        f"leave the cell blank.{more} If the column is not numeric, leave it out with --ignore, or make it "
        "categorical under data.columns in the YAML (in Python, columns=)."
    )


def _find_measurements(
    table: RawTable,
    roles: dict[int, Role],
    aside: dict[int, str],
    target: int | None,
    y: Ints,
    patients: Labels | None,
) -> tuple[Schema, dict[int, str]]:
    """Return the usable columns, and why each other one is left out."""
    unused: dict[int, Role] = {place: "ignore" for place in [*aside, target] if place is not None}
    findings = Survey(table, y, patients).findings(roles | unused)
    columns = [
        Column(name, found.categories)
        for name, found in zip(table.names, findings, strict=True)
        if not found.why
    ]
    reasons = {
        place: aside.get(place, found.why)
        for place, found in enumerate(findings)
        if found.why and place != target
    }
    if not columns:
        others = listed(f"{table.names[place]} ({why})" for place, why in reasons.items()) or "none"
        raise CohortError(f"No column can be learnt from. Add measurements. Beside the target are: {others}.")
    constants = [
        Column(name, found.categories)
        for name, found in zip(table.names, findings, strict=True)
        if found.why == CONSTANT
    ]
    return Schema(columns, constants), reasons


def _beside_the_model(
    table: RawTable, schema: Schema, aside: dict[int, str], target: int | None
) -> dict[int, str]:
    """Why each column that a frozen model does not read is left out."""
    used = {target, *schema.places_in(table.names)}
    return {
        place: aside.get(place, IDENTIFIER if hint_in(name) == Hint.CERTAIN else "not in the model")
        for place, name in enumerate(table.names)
        if place not in used
    }


def _detected_id(reasons: dict[int, str]) -> int | None:
    """The column that best names the rows, among those that are left out."""
    return next(
        (place for why in (IDENTIFIER, ROW_NUMBER) for place in reasons if reasons[place] == why), None
    )


def _sites(table: RawTable, place: int) -> Labels:
    sites = np.asarray(table.tally(place).respelt(NO_LABEL), dtype=object)
    if (rows := table.rows[pd.isna(sites)]).size:
        raise CohortError(
            f"Column {quoted(table.names[place])} has no site in row {listed(rows, 5)}. Add it."
        )
    return sites


def _scores(table: RawTable, place: int) -> Floats:
    """A column as numbers. Two categories, such as negative and positive, are 0 and 1."""
    tally = table.tally(place)
    if tally.kind == "text" and len((found := tally.categories())[0]) == 2:
        return np.where(found[1] < 0, np.nan, found[1])
    encoded = Schema([Column(table.names[place])]).encode(table)
    refuse_faults(encoded, table.rows)
    return encoded.values[:, 0]
