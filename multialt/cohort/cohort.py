"""Read a labelled cohort: its measurements, labels and patients, and an account of what was read."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from multialt.arrays import Floats, Ints, Labels
from multialt.cohort.datasets import table_of
from multialt.cohort.labels import describe_classes
from multialt.cohort.leaks import cohort_warnings
from multialt.cohort.loading import Loaded
from multialt.cohort.names import Names
from multialt.cohort.parts import (
    Parts,
    detected_id,
    find_measurements,
    ids_in,
    patients_of,
    sites_in,
    take_labelled,
    take_measurements,
    text_column,
)
from multialt.cohort.roles import Role, roles_by_place
from multialt.cohort.schema import Schema
from multialt.cohort.table import Request
from multialt.errors import listed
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
    texts = [name for name in (target, id, site) if name is not None]
    texts += [*ignore, *(name for name, role in roles.items() if role != "numeric")]
    texts += [column.name for column in schema.columns if column.categories] if schema else []
    table = _load(source, Request([] if target is None else [target], texts, sheet, encoding, header), target)
    names = Names(table.names)
    parts = Parts.find(names, target, id, site, ignore)
    y, unlabelled = take_labelled(table, parts.target)
    groups = None if parts.id is None else patients_of(table, ids_in(table, parts.id))
    if schema is None:
        X, schema, left_out = find_measurements(table, parts, roles_by_place(names, roles), y, groups)
    else:
        X, left_out = take_measurements(table, parts, schema)
    id_place = detected_id(names, left_out) if parts.id is None else parts.id
    values = schema.encode(X).values
    subgroup_places = [names.require(name, "to be a subgroup") for name in subgroups]
    return Cohort(
        X=X,
        y=y,
        roles={each.name: "numeric" if each.categories is None else "categorical" for each in schema.columns},
        groups=groups,
        id_name=None if id_place is None else table.names[id_place],
        ids=None if id_place is None else ids_in(table, id_place),
        sites=None if parts.site is None else sites_in(table, parts.site),
        subgroups=table.frame({place: text_column(table, place) for place in subgroup_places}),
        rows=table.block.rows,
        target=table.names[parts.target],
        unlabelled=unlabelled,
        left_out=left_out,
        notices=table.notices,
        warnings=cohort_warnings(values, schema, y, table.block.rows, groups),
        checksum=_checksum(values, schema, y),
    )


def _load(source: PathLike | pd.DataFrame, request: Request, target: str | None) -> Loaded:
    if isinstance(source, pd.DataFrame):
        opened = table_of(source, [])
        return Loaded.from_block(opened, next(iter(opened.blocks)))
    return Loaded.from_file(source, request, None if target is None else str(target))


def _checksum(values: Floats, schema: Schema, y: Labels) -> str:
    codes, classes = pd.factorize(y)
    digest = hashlib.sha256(repr((schema.columns, list(classes))).encode(errors="replace"))
    digest.update(codes.astype("<i8").tobytes())
    for column in values.T:
        digest.update(np.nan_to_num(column + 0.0, nan=np.inf).astype("<f8", copy=False).tobytes())
    return digest.hexdigest()
