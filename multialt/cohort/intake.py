"""Build a cohort from a raw table: its labels, patients, sites and measurements."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from multialt.arrays import Bools, Floats, Ints, Labels
from multialt.cohort.cohort import Cohort
from multialt.cohort.counters import Series
from multialt.cohort.dictionary import (
    Dictionary,
    Entry,
    described,
    entries_by_place,
    entries_of,
    without_missing,
)
from multialt.cohort.identifiers import Hint, hint_in
from multialt.cohort.independence import independent_patients, ranks_in_time
from multialt.cohort.labels import NO_CLASS, ids_as_written, merge_healthy, number_patients, read_labels
from multialt.cohort.rare import NEARLY_CONSTANT, TOO_FEW, schema_of
from multialt.cohort.roles import CONSTANT, IDENTIFIER, IGNORED, ROW_NUMBER, Finding, Survey
from multialt.cohort.site_map import SiteMap
from multialt.errors import CohortError, listed
from multialt.files import PathLike
from multialt.notices import Notice, Notify
from multialt.schema.cells import NO_LABEL, quoted
from multialt.schema.columns import holds_numbers
from multialt.schema.encoded import Encoded
from multialt.schema.names import names_in
from multialt.schema.raw import RawTable
from multialt.schema.schema import Column, Role, Schema
from multialt.tables import limits
from multialt.tables.frames import table_of
from multialt.tables.loading import read_whole
from multialt.tables.table import Request

THE_ID = "the id"
THE_SITE = "the site"
THE_TIME = "the time"
COMPARED = "compared with the model"
_FEW_CATEGORIES = 20


@dataclass(frozen=True)
class Parts:
    """The columns that a user named for a part to play. Case and space are forgiven."""

    target: str | None = None
    id: str | None = None
    site: str | None = None
    subgroups: Sequence[str] = ()
    ignore: Sequence[str] = ()
    roles: Dictionary = field(default_factory=dict)
    time: str | None = None
    compare: Sequence[str] = ()
    healthy: object = None  # if it is a list of labels, they become one class

    def request(self, request: Request) -> Request:
        """Ask a file for the target, and for each column as its part needs it."""
        target = [] if self.target is None else [self.target]
        named = [name for name in (self.target, self.id, self.site) if name is not None]
        roles = {name: entry.role for name, entry in entries_of(self.roles).items() if entry.role}
        numbers = [name for name, role in roles.items() if role == "numeric"]
        texts = [*named, *self.ignore, *(name for name, role in roles.items() if role != "numeric")]
        return replace(request, wanted=target, needed=target, texts=texts, numbers=numbers)


def read_cohort(
    source: PathLike | pd.DataFrame,
    parts: Parts,
    request: Request | None = None,
    schema: Schema | None = None,
    map: SiteMap | None = None,
) -> Cohort:
    """Read a cohort whose labels are one of its columns.

    With a `schema`, the measurements are that model's and nothing is guessed. A `map` says how this
    cohort writes them.
    """
    notices: list[Notice] = []
    if isinstance(source, pd.DataFrame):
        table = table_of(source)
    else:
        request = parts.request(request or Request())
        request = request.for_schema(schema) if schema else request
        table = read_whole(source, map.request(request) if map else request, notices.append)
    if map is not None:
        table = map.translate(table, notices.append, parts.target)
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
    names = names_in(table.names)
    names.refuse_repeats()
    target = None if parts.target is None else names.require(parts.target, "to be the target")
    id = None if parts.id is None else names.require(parts.id, "to be the id")
    site = None if parts.site is None else names.require(parts.site, "to be the site")
    time = None if parts.time is None else names.require(parts.time, "to be the time")
    compared = [names.require(name, "to compare with") for name in parts.compare]
    if target is not None and target in (id, site, time, *compared):
        raise CohortError(f"Column {quoted(parts.target)} is the target. It can play no other part.")

    entries = entries_by_place(names, parts.roles) if schema is None else {}
    table = without_missing(table, entries)
    cells = labels if target is None else table.columns[target]
    classes, y = read_labels(cells, target is None, notices.append)
    if isinstance(parts.healthy, list | tuple) and len(parts.healthy) > 1:
        classes, y = merge_healthy(classes, y, parts.healthy, schema is None, notices.append)
    if schema is None and len(table) == 1:
        raise CohortError(
            "The cohort has one row, so 1 class. Learning needs patients of two classes or more."
        )
    labelled = y != NO_CLASS
    _refuse_split_records(table, labelled, {target, *map(names.find, parts.ignore)})
    table = table.keep(labelled)
    y = y[labelled]

    if patients is not None:
        patients = patients[labelled]
    elif id is not None:
        patients = table.columns[id]
    groups = None if patients is None else number_patients(patients, table.rows, notices.append)

    order = None if time is None else ranks_in_time(table, time)

    roles = {place: entry.role for place, entry in entries.items() if entry.role}
    aside = {place: "no name in the header" for place in unnamed if place not in roles}
    aside |= {names.require(name, "to ignore"): IGNORED for name in parts.ignore}
    aside |= {
        place: why for place, why in ((site, THE_SITE), (time, THE_TIME), (id, THE_ID)) if place is not None
    }
    aside |= dict.fromkeys(compared, COMPARED)
    if schema is None:
        unused: dict[int, Role] = {place: "ignore" for place in [*aside, target] if place is not None}
        findings = Survey(table, y, patients, Series(len(y), groups, order)).findings(roles | unused)
        declared = frozenset(table.names[place] for place in roles if roles[place] == "categorical")
        schema = _measurements(table, findings, entries, groups, declared)
        reasons = _why_left_out(table, schema, findings, aside, target)
        encoded = _encode_for_learning(table, schema, notices.append)
    else:
        declared = frozenset(schema.names)
        reasons = _beside_the_model(table, schema, aside, target)
        encoded = schema.encode(table, notices.append)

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
        declared=declared,
    )


def refuse_faults(encoded: Encoded, rows: Ints) -> None:
    """Stop at the first cell that is no number. What is learnt from must not be guessed at."""
    if encoded.faults is None:
        return
    unread = np.isin(
        encoded.faults, [place for place, cause in enumerate(encoded.causes) if cause.code != "unseen"]
    )
    if not unread.any():
        return
    column = unread.any(axis=0).argmax()
    first, *others = np.flatnonzero(unread[:, column])
    cause = encoded.causes[encoded.faults[first, column]]
    more = f" There are more in row {listed(rows[others], 5)}." if others else ""
    named = replace(cause, columns=[quoted(cause.columns[0])])
    if cause.code == "uncalculated":
        raise CohortError(
            f"Row {rows[first]}, column {named}. Open the workbook in a spreadsheet and save it."
        )
    raise CohortError(
        f"Row {rows[first]}, column {named}. Write a plain number, with no unit or thousands separator, or "
        f"leave the cell blank.{more} If the column is not numeric, leave it out with --ignore, or make it "
        "categorical under data.columns in the YAML (in Python, columns=)."
    )


def _refuse_split_records(table: RawTable, labelled: Bools, unused: set[int | None]) -> None:
    """Stop if labels and results lie on different rows, since leaving out the unlabelled would lose these."""
    if 2 * np.sum(~labelled) < np.sum(labelled):
        return
    apart = [
        quoted(table.names[place])
        for place, cells in enumerate(table.columns)
        if place not in unused
        and holds_numbers(cells)
        and pd.isna(cells[labelled]).all()
        and pd.notna(cells).any()
    ]
    if apart:
        raise CohortError(
            f"Column {listed(apart, 5)} is filled only in rows that have no label. A record seems to be "
            "spread over several rows, as in a REDCap export of repeating instruments or events. Put each "
            "visit's label and results on one row, or leave those columns out with --ignore."
        )


def _measurements(
    table: RawTable,
    findings: list[Finding],
    entries: dict[int, Entry],
    groups: Ints | None,
    declared: frozenset[str],
) -> Schema:
    columns = []
    values = []
    for place, found in enumerate(findings):
        if found.why in ("", CONSTANT) and found.values is not None:
            columns.append(described(Column(table.names[place], found.categories), table, entries.get(place)))
            values.append(found.values)
    schema = schema_of(columns, values, groups, declared)
    coded = sum(levels for levels in schema.levels.tolist() if levels > _FEW_CATEGORIES)
    limits.CODED_CELLS.check(len(table) * coded, f"The cohort, with {coded:,} categories,")
    return schema


def _why_left_out(
    table: RawTable, schema: Schema, findings: list[Finding], aside: dict[int, str], target: int | None
) -> dict[int, str]:
    """Why each column is not learnt from. Stop if that is all of them."""
    learnt = set(schema.names)
    constant = {column.name for column in schema.constants}
    reasons = {
        place: aside.get(place) or found.why or (NEARLY_CONSTANT if name in constant else TOO_FEW)
        for place, (name, found) in enumerate(zip(table.names, findings, strict=True))
        if name not in learnt and place != target
    }
    if not schema.columns:
        others = listed(f"{table.names[place]} ({why})" for place, why in reasons.items()) or "none"
        raise CohortError(f"No column can be learnt from. Add measurements. Beside the target are: {others}.")
    return reasons


def _encode_for_learning(table: RawTable, schema: Schema, notify: Notify) -> Encoded:
    """Here a category can be unseen only by being rare."""
    encoded = schema.encode(table, notify)
    refuse_faults(encoded, table.rows)
    if encoded.causes:
        notify(Notice.of("rare-categories", dict.fromkeys(cause.columns[0] for cause in encoded.causes)))
    return encoded


def _beside_the_model(
    table: RawTable, schema: Schema, aside: dict[int, str], target: int | None
) -> dict[int, str]:
    """Why each column that a frozen model does not read is left out."""
    used = {target, *schema.places_in(table.names)}
    return {
        place: aside.get(place, IDENTIFIER if hint_in(name) == Hint.ID else "not in the model")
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
