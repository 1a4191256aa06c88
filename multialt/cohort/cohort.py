"""Labelled patients in the encoded form, as every command and estimator learns from them."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from multialt.arrays import Floats, Ints, Labels, groups_of, patients_by_class
from multialt.checks.leaks import label_leaks
from multialt.checks.ranges import Ranges, find_ranges, suspect_cells
from multialt.cohort.rare import schema_of
from multialt.errors import CohortError, listed
from multialt.notices import Notice
from multialt.schema.columns import Cells
from multialt.schema.encoded import Encoded
from multialt.schema.labels import describe_classes
from multialt.schema.schema import Schema

MOST_CLASSES = 100
_MOST_SHOWN = 8


@dataclass(frozen=True, eq=False)
class Cohort:
    """Labelled patients, ready to learn from or to be judged.

    Attributes
    ----------
    schema : Schema
        The usable measurements.
    encoded : Encoded
        A category too rare to be learnt is NaN with a fault: a blank to learn from, and unseen when judged.
    classes : ndarray
        The labels, sorted, each in one spelling.
    y : ndarray
        Each row's place in `classes`.
    groups : ndarray or None
        Each row's patient, numbered from 0. None if no patient has several rows.
    rows : ndarray
        Each row's number in its table, as a spreadsheet shows it.
    target : str or None
        The column of labels, if they came as one.
    id_name, ids
        The declared id or else a detected one, and its cells as written. None if there is neither.
    sites : ndarray or None
        Each row's site, which is never learnt from.
    subgroups : dict
        The columns asked for, as text.
    comparators : dict
        The columns that are to be compared with the model and never learnt from, as numbers.
    order : ndarray or None
        Each row's rank in time, if a column gives it. Rows of one moment share a rank.
    unlabelled : int
        The rows left out for having no label.
    left_out : dict
        Why each other column is not in `schema`.
    notices : list of Notice
        What was found and done in reading.
    dependence : list of Notice
        Which rows were found not to be independent. `groups` already holds them together.
    declared : set of str
        The columns whose categories are all learnt, however few patients have them.
    """

    schema: Schema
    encoded: Encoded
    classes: Labels
    y: Ints
    groups: Ints | None
    rows: Ints
    target: str | None = None
    id_name: str | None = None
    ids: Labels | None = None
    sites: Labels | None = None
    subgroups: dict[str, Cells] = field(default_factory=dict)
    comparators: dict[str, Floats] = field(default_factory=dict)
    order: Ints | None = None
    unlabelled: int = 0
    left_out: dict[str, str] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    dependence: list[Notice] = field(default_factory=list)
    declared: frozenset[str] = frozenset()

    @property
    def values(self) -> Floats:
        return self.encoded.values

    @property
    def labels(self) -> Labels:
        return np.asarray(self.classes[self.y])

    @property
    def patients(self) -> Ints:
        """Each row's patient, from 0."""
        return np.arange(len(self.y)) if self.groups is None else self.groups

    @cached_property
    def ranges(self) -> Ranges:
        return find_ranges(self.values, self.y, len(self.y) / (self.patients.max() + 1))

    @cached_property
    def warnings(self) -> list[Notice]:
        """What a user should check, since it may flatter a result."""
        numeric = np.flatnonzero(self.schema.levels == 0)
        return [
            *label_leaks(self.values, self.schema, self.y, self.classes),
            *self.dependence,
            *suspect_cells(self.values, self.ranges, self.schema.names, numeric, self.rows),
        ]

    @property
    def checksum(self) -> str:
        """SHA-256 of the measurements and labels as read, so the same for any format of one table."""
        codes, classes = pd.factorize(self.labels)
        columns = [(column.name, column.categories) for column in self.schema.columns]
        digest = hashlib.sha256(repr((columns, list(classes))).encode(errors="replace"))
        digest.update(codes.astype("<i8").tobytes())
        for column in self.values.T:
            digest.update(np.nan_to_num(column + 0.0, nan=np.inf).astype("<f8", copy=False).tobytes())
        return digest.hexdigest()

    def subset(self, rows: Ints) -> "Cohort":
        """Some rows as a cohort of their own, which knows only their categories and their varying columns."""
        encoded = self.encoded.take(rows)
        groups = groups_of(self.groups, rows)
        schema = schema_of(self.schema.columns, list(encoded.values.T), groups, self.declared)
        schema.constants += self.schema.constants
        if not schema.columns:
            raise CohortError("No column can be learnt from: each is the same in every row that has it.")
        if groups is not None and groups.max() + 1 == len(rows):
            groups = None
        encoded = schema.recode(encoded, self.schema)
        return Cohort(
            schema, encoded, self.classes, self.y[rows], groups, self.rows[rows], declared=self.declared
        )

    def of_columns(self, places: Ints) -> "Cohort":
        """The same patients, with only some of their measurements."""
        if len(places) == len(self.schema.columns):
            return self
        return replace(self, schema=self.schema.take(places), encoded=self.encoded.take(columns=places))

    def check_classes(self) -> None:
        """Stop unless there are enough classes, and enough patients of each, to learn from."""
        if len(self.classes) < 2:
            raise CohortError(
                f"The cohort has 1 class: {describe_classes(self.labels)}. Learning needs patients of two "
                "classes or more."
            )
        if len(self.classes) > MOST_CLASSES:
            raise CohortError(
                f"The target has {len(self.classes):,} labels, past the limit of {MOST_CLASSES} classes."
            )
        counts = patients_by_class(self.y, self.groups)
        if counts.min() < 2:
            found = listed(f"{label} ({count:,})" for label, count in zip(self.classes, counts, strict=True))
            raise CohortError(
                f"Each class needs at least 2 patients, and '{self.classes[counts.argmin()]}' has 1. The "
                f"patients are: {found}. Add patients, or merge or remove that class."
            )

    def describe(self, subject: str = "patient") -> list[str]:
        """Say briefly what was read: rows, classes, columns, and what was left out and why."""
        patients = "" if self.groups is None else f" of {self.groups.max() + 1:,} {subject}s"
        lines = [f"{len(self.y):,} rows{patients}; {self.target}: {describe_classes(self.labels)}"]
        for role in ("numeric", "categorical"):
            if names := [column.name for column in self.schema.columns if column.role == role]:
                noun = "column" if len(names) == 1 else "columns"
                lines.append(f"{len(names):,} {role} {noun}: {listed(names, _MOST_SHOWN)}")
        reasons = defaultdict(list)
        for name, why in self.left_out.items():
            reasons[why].append(name)
        parts = [f"{listed(names, _MOST_SHOWN)} ({why})" for why, names in reasons.items()]
        if self.unlabelled:
            parts.insert(0, f"{self.unlabelled:,} {'row' if self.unlabelled == 1 else 'rows'} with no label")
        return [*lines, f"Left out: {listed(parts, 2 * _MOST_SHOWN)}"] if parts else lines
