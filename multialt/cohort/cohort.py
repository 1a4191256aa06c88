"""Read a labelled cohort: its measurements, labels and patients, and an account of what was read."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from multialt.arrays import Floats, Ints, Labels
from multialt.cohort import limits
from multialt.cohort.cells import NO_CATEGORY, NO_LABEL, folded, quoted, tidy
from multialt.cohort.columns import Cells, Tally, as_written, holds_numbers
from multialt.cohort.datasets import table_of
from multialt.cohort.labels import describe_classes
from multialt.cohort.leaks import duplicated_rows, label_leaks
from multialt.cohort.loading import Loaded
from multialt.cohort.names import Names
from multialt.cohort.ranges import suspect_cells
from multialt.cohort.reading import typed
from multialt.cohort.roles import IDENTIFIER, IGNORED, ROW_NUMBER, Role, roles_by_place
from multialt.cohort.schema import Schema, infer_schema
from multialt.cohort.table import Request
from multialt.errors import CohortError, listed
from multialt.files import PathLike

_MOST_SHOWN = 8


@dataclass(frozen=True)
class Cohort:
    """Labelled patients, ready to learn from.

    Attributes
    ----------
    X : DataFrame
        The usable measurements only.
    y : ndarray
        The labels as text, each class in one spelling.
    roles : dict
        "numeric" or "categorical" for each column of `X`.
    groups : ndarray or None
        Each row's patient, if an id was declared.
    id_name, ids
        The declared id or else a detected one, and its cells as written. None if there is neither.
    sites : ndarray or None
        Each row's site, which is never learnt from.
    subgroups : DataFrame
        The columns asked for, as text.
    rows : ndarray
        Each row's number in the file, as a spreadsheet shows it.
    target : str
    unlabelled : int
        The rows left out for having no label.
    left_out : dict
        Why each other column is not in `X`.
    notices, warnings : list of str
        What was found and done, and what would flatter a result.
    checksum : str
        SHA-256 of the measurements and labels as read, so the same for any format of one table.
    """

    X: pd.DataFrame
    y: Labels
    roles: dict[str, Role]
    groups: Labels | None
    id_name: str | None
    ids: Labels | None
    sites: Labels | None
    subgroups: pd.DataFrame
    rows: Ints
    target: str
    unlabelled: int
    left_out: dict[str, str]
    notices: list[str]
    warnings: list[str]
    checksum: str

    def describe(self) -> list[str]:
        """Say briefly what was read: rows, classes, columns, and what was left out and why."""
        patients = "" if self.groups is None else f" of {len(pd.unique(self.groups)):,} patients"
        lines = [f"{len(self.y):,} rows{patients}; {self.target}: {describe_classes(self.y)}"]
        for role in ("numeric", "categorical"):
            if names := [name for name, its in self.roles.items() if its == role]:
                lines.append(
                    f"{len(names):,} {role} column{'s' * (len(names) > 1)}: {listed(names, _MOST_SHOWN)}"
                )
        reasons = defaultdict(list)
        for name, why in self.left_out.items():
            reasons[why].append(name)
        parts = [f"{listed(names, _MOST_SHOWN)} ({why})" for why, names in reasons.items()]
        if self.unlabelled:
            parts.insert(0, f"{self.unlabelled:,} row{'s' * (self.unlabelled > 1)} with no label")
        return [*lines, f"Left out: {listed(parts, 2 * _MOST_SHOWN)}"] if parts else lines


def read_cohort(
    source: PathLike | pd.DataFrame,
    *,
    target: str | None,
    id: str | None = None,
    site: str | None = None,
    subgroups: Sequence[str] = (),
    ignore: Sequence[str] = (),
    roles: Mapping[str, Role] = {},
    sheet: str | int | None = None,
    encoding: str | None = None,
    header: bool = True,
    schema: Schema | None = None,
) -> Cohort:
    """Read a cohort from a file or a DataFrame.

    `target`, `id`, `site`, `subgroups`, `ignore` and the keys of `roles` name columns, with case and space
    forgiven. With a `schema`, the measurements are that model's and nothing is guessed. `sheet`, `encoding`
    and `header` are as for `read_table`.
    """
    declared = [str(name) for name in (target, id, site) if name is not None]
    texts = [*declared, *ignore, *(name for name, role in roles.items() if role != "numeric")]
    if schema is not None:
        texts += [column.name for column in schema.columns if column.categories is not None]
    table = _load(source, Request(declared[:1], texts, sheet, encoding, header), target)
    names = Names(table.names)
    assert target is not None
    label_place = names.require(target, "to be the target")
    y, unlabelled = _take_labelled(table, label_place)
    id_place, site_place = (
        None if name is None else names.require(name, f"to be the {what}")
        for name, what in ((id, "id"), (site, "site"))
    )
    if label_place in (id_place, site_place):
        raise CohortError(
            f"Column {quoted(target)} cannot be both the target and the id or site. Name another."
        )
    aside = {names.require(name, "to ignore"): IGNORED for name in ignore}
    aside |= {
        place: why for place, why in ((site_place, "the site"), (id_place, "the id")) if place is not None
    }
    ids = None if id_place is None else _ids(table, id_place)
    groups = None if ids is None else _patients(table, ids)
    if schema is None:
        given = roles_by_place(names, roles)
        X, schema, left_out = _find_measurements(table, label_place, aside, given, y, groups)
    else:
        X, left_out = _take_measurements(table, label_place, aside, schema)
    if id_place is None:
        found = [name for why in (IDENTIFIER, ROW_NUMBER) for name in left_out if left_out[name] == why]
        id_place = names.find(found[0]) if found else None
        ids = None if id_place is None else _ids(table, id_place)
    values = schema.encode(X).values
    places = [names.require(name, "to be a subgroup") for name in subgroups]
    return Cohort(
        X=X,
        y=y,
        roles={
            column.name: "numeric" if column.categories is None else "categorical"
            for column in schema.columns
        },
        groups=groups,
        id_name=None if id_place is None else table.names[id_place],
        ids=ids,
        sites=None if site_place is None else _sites(table, site_place),
        subgroups=table.frame({place: _text_column(table, place) for place in places}),
        rows=table.block.rows,
        target=table.names[label_place],
        unlabelled=unlabelled,
        left_out=left_out,
        notices=table.notices,
        warnings=_warnings(values, schema, y, table.block.rows, groups),
        checksum=_checksum(values, schema, y),
    )


def _load(source: PathLike | pd.DataFrame, request: Request, target: str | None) -> Loaded:
    if isinstance(source, pd.DataFrame):
        opened = table_of(source, [])
        table = Loaded.from_block(opened, *opened.blocks)
    else:
        table = Loaded.from_file(source, request, None if target is None else str(target))
    if target is None:
        raise CohortError(
            f"Name the column that holds the diagnosis with --target. The columns are: {listed(table.names, 60)}."
        )
    return table


def _take_labelled(table: Loaded, place: int) -> tuple[Labels, int]:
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
        if folded(label) in NO_CATEGORY
    ]
    table.keep(codes >= 0)
    return np.array(classes, dtype=object)[codes[codes >= 0]], int(np.sum(codes < 0))


def _ids(table: Loaded, place: int) -> Labels:
    return np.asarray(as_written(table.block.columns[place]).fillna(""), dtype=object)


def _patients(table: Loaded, ids: Labels) -> Labels:
    """Number nobody twice: ids that differ only in case are one patient, and each blank id is its own."""
    codes, distinct = pd.factorize(ids)
    spellings: dict[str, str] = {}
    groups = np.array([spellings.setdefault(tidy(id).casefold(), id) for id in distinct], dtype=object)[codes]
    if (blank := np.flatnonzero(ids == "")).size:
        groups[blank] = [f"(row {row})" for row in table.block.rows[blank]]
        table.notices.append(
            f"Each row with no id is taken for a new patient: row {listed(table.block.rows[blank], 5)}."
        )
    return groups


def _text_column(table: Loaded, place: int) -> Cells:
    return Tally(table.block.columns[place]).respelt(NO_LABEL)


def _sites(table: Loaded, place: int) -> Labels:
    sites = _text_column(table, place)
    if (blank := pd.isna(sites)).any():
        raise CohortError(
            f"Column {quoted(table.names[place])} gives no site in row {listed(table.block.rows[blank], 5)}. Fill it in."
        )
    return np.asarray(sites, dtype=object)


def _find_measurements(
    table: Loaded,
    target: int,
    aside: dict[int, str],
    given: dict[int, Role],
    y: Labels,
    groups: Labels | None,
) -> tuple[pd.DataFrame, Schema, dict[str, str]]:
    aside = dict.fromkeys(table.unnamed - set(given), "no name in the header") | aside
    aside = {place: IGNORED for place, role in given.items() if role == "ignore"} | aside
    places = [place for place in range(len(table.names)) if place != target and place not in aside]
    columns = {place: typed(table, place, given.get(place)) for place in places}
    roles = {table.names[place]: role for place, role in given.items() if place in columns}
    frame = table.frame(columns)
    schema, left_out = infer_schema(frame, labels=y, groups=groups, roles=roles)
    left_out = _in_order(
        table.names, left_out | {table.names[place]: why for place, why in aside.items() if place != target}
    )
    if not schema.columns:
        reasons = listed(f"{name} ({why})" for name, why in left_out.items()) or "none"
        raise CohortError(
            f"No column can be learnt from. Beside the target there are: {reasons}. Add measurements."
        )
    place_of = {table.names[place]: place for place in places}
    for column in schema.columns:
        if column.categories is None and not holds_numbers(columns[place_of[column.name]]):  # 098, 120
            frame[column.name] = table.numbers(place_of[column.name])
    return frame[schema.names], schema, left_out


def _take_measurements(
    table: Loaded, target: int, aside: dict[int, str], schema: Schema
) -> tuple[pd.DataFrame, dict[str, str]]:
    places = schema.places_in(table.names)
    columns = {
        column.name: table.block.columns[place] if column.categories else table.numbers(place)
        for column, place in zip(schema.columns, places, strict=True)
    }
    others = sorted(set(range(len(table.names))) - {target, *places})
    return pd.DataFrame(columns), {
        table.names[place]: aside.get(place, "not in the model") for place in others
    }


def _in_order(names: Iterable[str], reasons: dict[str, str]) -> dict[str, str]:
    return {name: reasons[name] for name in names if name in reasons}


def _warnings(values: Floats, schema: Schema, y: Labels, rows: Ints, groups: Labels | None) -> list[str]:
    numeric = [place for place, column in enumerate(schema.columns) if column.categories is None]
    numbers = values if len(numeric) == values.shape[1] else values[:, numeric]
    return [
        *label_leaks(values, schema, y),
        *duplicated_rows(values, rows, groups),
        *suspect_cells(numbers, [schema.columns[place].name for place in numeric], rows),
    ]


def _checksum(values: Floats, schema: Schema, y: Labels) -> str:
    codes, classes = pd.factorize(y)
    digest = hashlib.sha256(repr((schema.columns, list(classes))).encode(errors="replace"))
    digest.update(codes.astype("<i8").tobytes())
    for column in values.T:
        digest.update(np.nan_to_num(column + 0.0, nan=np.inf).astype("<f8", copy=False).tobytes())
    return digest.hexdigest()
