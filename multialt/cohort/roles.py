"""Decide which columns are measurements, and of what type."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np
import pandas as pd

from multialt.arrays import Floats, Ints, Labels, row_hashes
from multialt.cohort import identifiers
from multialt.cohort.identifiers import Hint, hint_in
from multialt.errors import CohortError, choices
from multialt.schema.cells import as_text, quoted
from multialt.schema.columns import Cells, Tally, holds_numbers
from multialt.schema.names import Names
from multialt.schema.numbers import read_numbers
from multialt.schema.raw import RawTable
from multialt.schema.schema import Role
from multialt.tables import limits

IDENTIFIER = "an identifier"
ROW_NUMBER = "a row number"
IGNORED = "ignored as asked"
FREE_TEXT = "free text"
DATE = "a date or time"
LIKELY_SITE = "it seems to name a site: give --site to evaluate by it"
CONSTANT = "the same in every row that has it"
_REPEATED = "the same patient in several rows"
_MOST_COMPARED = 30


@dataclass
class Finding:
    """A column's values as numbers or category indices, or why it is left out."""

    why: str = ""
    values: Floats | None = None
    categories: list[str] | None = None


def roles_by_place(names: Names, roles: Mapping[str, Role]) -> dict[int, Role]:
    """Check the roles that a user gave, and find their columns."""
    for name, role in roles.items():
        if role not in get_args(Role):
            raise CohortError(f"Column {quoted(name)} has no such role. {choices(role, get_args(Role))}")
    return {names.require(name, f"for the role '{role}'"): role for name, role in roles.items()}


class Survey:
    """Judges each column of a cohort, given its labels and patients where they are known."""

    def __init__(self, table: RawTable, labels: Ints, ids: Labels | None) -> None:
        self.names = table.names
        self._table = table
        self._columns = table.columns
        self._label_codes = labels
        self._groups = ids
        self._rows = len(table)

    def findings(self, given: Mapping[int, Role]) -> list[Finding]:
        """Return a finding for each column. Stop if one shows repeated patients that were not declared."""
        findings = [self._judge(place, given.get(place)) for place in range(len(self.names))]
        repeated = [name for name, found in zip(self.names, findings, strict=True) if found.why == _REPEATED]
        if repeated:
            raise _undeclared(max(repeated, key=hint_in))
        self._mark_copies(findings, given)
        return findings

    def _judge(self, place: int, role: Role | None) -> Finding:
        name, cells = self.names[place], self._columns[place]
        if role == "ignore":
            return Finding(IGNORED)
        if role is None and identifiers.names_a_site(name):
            return Finding(LIKELY_SITE)
        if role != "categorical" and holds_numbers(cells):
            return self._judge_numbers(place, cells.astype(float, copy=False), role)
        tally = self._table.tally(place)
        if role is None and tally.kind == "dates":
            return Finding(DATE)
        if role is None and (why := self._why_not_text(name, tally)):
            return Finding(why)
        if role == "numeric" or (role is None and tally.kind == "numbers"):
            values = read_numbers(tally, self._table.mark).values
            return self._judge_numbers(place, values, role, padded=tally.has_codes)
        categories, codes = tally.categories()
        if len(categories) < 2:
            return Finding(CONSTANT, categories=categories) if categories else Finding("blank in every row")
        if role is None and (why := self._why_not_categories(place, categories, codes)):
            return Finding(why)
        limits.CATEGORIES.check(len(categories), f"Column {quoted(name)}")
        return Finding("", np.where(codes < 0, np.nan, codes), categories)

    def _judge_numbers(self, place: int, values: Floats, role: Role | None, padded: bool = False) -> Finding:
        low, high = np.fmin.reduce(values, initial=np.nan), np.fmax.reduce(values, initial=np.nan)
        if low != low:
            return Finding("blank in every row")
        if low == high and np.isfinite(low):
            return Finding(CONSTANT, categories=[as_text(low)])
        if role is None and low >= 0 and high < np.inf:
            if identifiers.are_day_numbers(self.names[place], values, low, high):
                return Finding(DATE)
            is_whole = low.is_integer() and high.is_integer() and high - low >= 3
            if is_whole and (why := self._why_not_whole_numbers(place, values, padded)):
                return Finding(why)
        return Finding("", values)

    def _why_not_text(self, name: str, tally: Tally) -> str:
        """Spot what needs no reading cell by cell: names, codes and notes."""
        filled, distinct = sum(count for _, count in tally.sample), len(tally.sample)
        is_mixed = tally.kind == "numbers" and tally.has_codes
        if hint_in(name) == Hint.CERTAIN and distinct >= 4 and (tally.kind == "text" or is_mixed):
            return self._identifier(repeats=filled > distinct or self._repeats(tally))
        if tally.kind == "text" and distinct > 1 and identifiers.names_a_note(name):
            return FREE_TEXT
        return ""

    @staticmethod
    def _repeats(tally: Tally) -> bool:
        return len(tally.distinct) > len(tally.sample) and int(np.sum(tally.counts > 1)) > 3

    def _why_not_categories(self, place: int, categories: list[str], codes: Ints) -> str:
        known = codes >= 0
        filled, distinct = int(known.sum()), len(categories)
        words = np.mean([text.count(" ") + 1 for text in categories[:200]])
        is_varied = distinct > filled / 2
        if words >= 4 and (is_varied or distinct > 20):
            return FREE_TEXT
        if distinct == filled >= 6:
            return IDENTIFIER if filled > 0.9 * self._rows and words < 3 else FREE_TEXT
        if distinct >= 10 and hint_in(self.names[place]) != Hint.NEVER and filled > 0.9 * self._rows:
            is_patient = identifiers.are_patient_codes(categories, filled) or self._is_patient(place, codes)
            if is_patient or self._is_declared(place):
                return self._identifier(repeats=True)
        return FREE_TEXT if is_varied and distinct > 10 else ""

    def _why_not_whole_numbers(self, place: int, values: Floats, padded: bool) -> str:
        hint = hint_in(self.names[place])
        known = values[values == values]
        if hint == Hint.NEVER or np.any(known != np.floor(known)):
            return ""
        distinct = np.unique(known)
        repeats = len(distinct) < len(known)
        if self._is_declared(place):
            return IDENTIFIER
        if hint == Hint.CERTAIN and (len(distinct) >= 8 or not repeats):
            return self._identifier(repeats)
        if len(known) < 0.9 * self._rows:
            return ""
        if (hint == Hint.POSSIBLE or padded) and not repeats:
            return IDENTIFIER
        if repeats and self._groups is None:
            is_likely = padded or hint == Hint.POSSIBLE or identifiers.could_number_patients(distinct)
            is_in_runs = np.count_nonzero(np.diff(known)) < len(distinct) <= len(known) / 2
            if is_likely or is_in_runs:
                codes = np.where(values == values, np.searchsorted(distinct, values), -1)
                if self._is_patient(place, codes, ordered=True, is_likely=is_likely):
                    return _REPEATED
        return ROW_NUMBER if identifiers.are_serial(known, len(distinct)) else ""

    def _identifier(self, repeats: bool) -> str:
        return _REPEATED if repeats and self._groups is None else IDENTIFIER

    def _is_declared(self, place: int) -> bool:
        """Tell whether a column is the one that was also passed as the patients' ids."""
        cells = self._columns[place]
        return self._groups is not None and all(
            list(map(as_text, cells[:rows])) == list(map(as_text, self._groups[:rows])) for rows in (3, 1_000)
        )

    def _is_patient(self, place: int, codes: Ints, ordered: bool = False, is_likely: bool = True) -> bool:
        """Tell whether rows that share a value are one patient's: they share a label, or are much alike."""
        if codes.max() + 1 < max(10, np.sqrt(self._rows) / 2):
            return False
        rows = np.flatnonzero((codes >= 0) & self._is_first_copy)
        codes, labels = np.unique(codes[rows], return_inverse=True)[1], self._label_codes[rows]
        if identifiers.share_their_label(codes, labels):
            is_scale = ordered and identifiers.separate_classes(codes, labels)
            if not is_scale or (is_likely and identifiers.are_even(codes)):  # patients numbered by class
                return True
        # Any measurement makes its correlates alike, so numbers must also keep each patient's rows together.
        if not is_likely or (ordered and np.count_nonzero(np.diff(codes)) > codes.max()):
            return False
        others = [values[rows] for other, values in self._measurements.items() if other != place]
        return identifiers.resemble_each_other(codes, labels, others, ordered)

    @cached_property
    def _measurements(self) -> dict[int, Floats]:
        places = [place for place, cells in enumerate(self._columns) if holds_numbers(cells)]
        return {place: self._columns[place].astype(float, copy=False) for place in places[:_MOST_COMPARED]}

    @cached_property
    def _is_first_copy(self) -> Cells:
        """Mark rows that repeat no earlier row: exact copies agree in everything, and so prove nothing."""
        if len(self._measurements) < 3:
            return np.ones(self._rows, dtype=bool)
        return ~pd.Index(row_hashes(list(self._measurements.values()))).duplicated()

    def _mark_copies(self, findings: list[Finding], given: Mapping[int, Role]) -> None:
        seen: dict[tuple[int, tuple[str, ...]], int] = {}
        for place, found in enumerate(findings):
            if found.values is not None:
                first = seen.setdefault((hash(found.values.tobytes()), tuple(found.categories or ())), place)
                if first != place and place not in given:
                    found.why = f"a copy of {self.names[first]}"


def _undeclared(name: str) -> CohortError:
    return CohortError(
        f"Column {quoted(name)} seems to name patients, and some have several rows. One patient's rows must "
        f"be held out together, or the result is flattered. Add --id {quoted(name)} (in Python, pass it as "
        "groups=). If it is a measurement, give it a role under data.columns in the YAML (in Python, "
        "columns=)."
    )
