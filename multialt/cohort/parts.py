"""Split a loaded table into its labels, patients, sites and measurements."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from multialt.arrays import Labels
from multialt.cohort import limits
from multialt.cohort.cells import NO_CATEGORY, NO_LABEL, folded, quoted, tidy
from multialt.cohort.columns import Cells, Tally, as_written, holds_numbers
from multialt.cohort.identifiers import Hint, check_blank_ids, hint_in
from multialt.cohort.loading import Loaded
from multialt.cohort.names import Names
from multialt.cohort.reading import typed
from multialt.cohort.roles import IDENTIFIER, IGNORED, ROW_NUMBER, Role
from multialt.cohort.schema import Schema, infer_schema
from multialt.errors import CohortError, listed


@dataclass
class Parts:
    """The places of the columns that a user named. `aside` says why each is not learnt from."""

    target: int
    id: int | None
    site: int | None
    aside: dict[int, str]

    @classmethod
    def find(
        cls, names: Names, target: str | None, id: str | None, site: str | None, ignore: Sequence[str]
    ) -> "Parts":
        if target is None:
            columns = listed(names.names, 60)
            raise CohortError(
                f"Name the column that holds the diagnosis with --target. There are: {columns}."
            )
        labels = names.require(target, "to be the target")
        id_place = None if id is None else names.require(id, "to be the id")
        site_place = None if site is None else names.require(site, "to be the site")
        if labels in (id_place, site_place):
            raise CohortError(f"Column {quoted(target)} is the target. Name another as the id or site.")
        aside = {names.require(name, "to ignore"): IGNORED for name in ignore}
        named = ((site_place, "the site"), (id_place, "the id"))
        return cls(
            labels, id_place, site_place, aside | {place: why for place, why in named if place is not None}
        )


def take_labelled(table: Loaded, place: int) -> tuple[Labels, int]:
    """Drop the rows that have no label, and return the labels of the others and the count dropped."""
    classes, codes = Tally(table.block.columns[place]).categories(NO_LABEL)
    if not classes:
        raise CohortError(f"No row has a label in column {quoted(table.names[place])}. Check --target.")
    if len(classes) > limits.CATEGORIES.most:
        raise CohortError(
            f"Column {quoted(table.names[place])} has {len(classes):,} labels, past the limit of "
            f"{limits.CATEGORIES.most:,} categories. Check --target."
        )
    table.notices += [
        f"The label {quoted(label)} is read as a class. Empty those cells if it means that there is no label."
        for label in classes
        if folded(label) in NO_CATEGORY | {"unknown", "missing", "pending"}
    ]
    table.keep(codes >= 0)
    return np.array(classes, dtype=object)[codes[codes >= 0]], int(np.sum(codes < 0))


def ids_in(table: Loaded, place: int) -> Labels:
    return np.asarray(as_written(table.block.columns[place]).fillna(""), dtype=object)


def detected_id(names: Names, left_out: dict[str, str]) -> int | None:
    """Find the column that best names the rows, among those that are left out."""
    found = [name for why in (IDENTIFIER, ROW_NUMBER) for name in left_out if left_out[name] == why]
    return names.find(found[0]) if found else None


def patients_of(table: Loaded, ids: Labels) -> Labels:
    """Return each row's patient. Ids that differ only in case are one, and each blank id is a new one."""
    codes, distinct = pd.factorize(ids)
    spellings: dict[str, str] = {}
    groups = np.array([spellings.setdefault(tidy(id).casefold(), id) for id in distinct], dtype=object)[codes]
    if (rows := table.block.rows[ids == ""]).size:
        check_blank_ids(len(rows), len(ids))
        groups[ids == ""] = [f"(row {row})" for row in rows]
        table.notices.append(f"Each row with no id is taken for a new patient: row {listed(rows, 5)}.")
    return groups


def text_column(table: Loaded, place: int) -> Cells:
    return Tally(table.block.columns[place]).respelt(NO_LABEL)


def sites_in(table: Loaded, place: int) -> Labels:
    sites = np.asarray(text_column(table, place), dtype=object)
    if (rows := table.block.rows[pd.isna(sites)]).size:
        raise CohortError(
            f"Column {quoted(table.names[place])} has no site in row {listed(rows, 5)}. Add it."
        )
    return sites


def find_measurements(
    table: Loaded, parts: Parts, given: dict[int, Role], y: Labels, groups: Labels | None
) -> tuple[pd.DataFrame, Schema, dict[str, str]]:
    """Return the usable columns, their schema, and why each other column is left out."""
    aside = dict.fromkeys(table.unnamed - set(given), "no name in the header")
    aside |= {place: IGNORED for place, role in given.items() if role == "ignore"} | parts.aside
    aside.pop(parts.target, None)
    places = {
        name: place for place, name in enumerate(table.names) if place not in aside and place != parts.target
    }
    columns = {place: typed(table, place, given.get(place)) for place in places.values()}
    roles = {table.names[place]: role for place, role in given.items() if place in columns}
    frame = table.frame(columns)
    schema, found = infer_schema(frame, labels=y, groups=groups, roles=roles)
    found |= {table.names[place]: why for place, why in aside.items()}
    left_out = {name: found[name] for name in table.names if name in found}
    if not schema.columns:
        reasons = listed(f"{name} ({why})" for name, why in left_out.items()) or "none"
        raise CohortError(
            f"No column can be learnt from. Add measurements. Beside the target are: {reasons}."
        )
    for column in schema.columns:
        if column.categories is None and not holds_numbers(columns[places[column.name]]):  # such as 098, 120
            frame[column.name] = table.numbers(places[column.name])
    return frame[schema.names], schema, left_out


def take_measurements(table: Loaded, parts: Parts, schema: Schema) -> tuple[pd.DataFrame, dict[str, str]]:
    """Return a model's columns, and why each other column is left out."""
    places = schema.places_in(table.names)
    columns = {
        column.name: table.block.columns[place] if column.categories else table.numbers(place)
        for column, place in zip(schema.columns, places, strict=True)
    }
    left_out = {}
    for place in sorted(set(range(len(table.names))) - {parts.target, *places}):
        why = IDENTIFIER if hint_in(table.names[place]) == Hint.CERTAIN else "not in the model"
        left_out[table.names[place]] = parts.aside.get(place, why)
    return pd.DataFrame(columns), left_out
