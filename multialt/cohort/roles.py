"""Decide which columns are measurements, and of what type."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from multialt.arrays import Bools, Floats, Ints, Labels, row_hashes
from multialt.cohort import identifiers
from multialt.cohort.counters import Series
from multialt.cohort.identifiers import FEWEST_PATIENTS, Hint, hint_in
from multialt.errors import CohortError
from multialt.schema.cells import as_text, quoted
from multialt.schema.columns import Tally, holds_numbers
from multialt.schema.numbers import read_numbers
from multialt.schema.raw import RawTable
from multialt.schema.schema import Role
from multialt.tables import limits

IDENTIFIER = "an identifier"
ROW_NUMBER = "a row number"
PERSONAL = "a personal detail"
FREE_TEXT = "free text"
DATE = "a date or time"
LIKELY_SITE = "it seems to name a site: give --site to evaluate by it"
COUNTER = "a counter that only rises"
CONSTANT = "the same in every row that has it"
BLANK = "blank in every row"
IGNORED = "ignored as asked"
_REPEATED = "the same patient in several rows"
_BY_NAME = {Hint.SITE: LIKELY_SITE, Hint.PERSONAL: PERSONAL}
_MOST_COMPARED = 30


@dataclass
class Finding:
    """A column's values as numbers or category indices, and why it is left out, if it is."""

    why: str = ""
    values: Floats | None = None
    categories: list[str] | None = None


@dataclass(eq=False)
class Survey:
    """Judges each column of a cohort, given its labels, and its patients' ids if they were declared."""

    table: RawTable
    labels: Ints
    ids: Labels | None
    series: Series

    def findings(self, given: Mapping[int, Role]) -> list[Finding]:
        """Return a finding for each column. Stop if one shows repeated patients that were not declared."""
        names = self.table.names
        findings = [self._judge(place, given.get(place)) for place in range(len(names))]
        if repeated := [name for name, found in zip(names, findings, strict=True) if found.why == _REPEATED]:
            raise _undeclared(max(repeated, key=lambda name: hint_in(name) == Hint.ID))
        seen: dict[tuple[int, tuple[str, ...]], int] = {}
        for place, found in enumerate(findings):
            if found.values is not None and not found.why:
                first = seen.setdefault((hash(found.values.tobytes()), tuple(found.categories or ())), place)
                if first != place and place not in given:
                    found.why = f"a copy of {names[first]}"
        return findings

    def _judge(self, place: int, role: Role | None) -> Finding:
        name = self.table.names[place]
        cells = self.table.columns[place]
        if role == "ignore":
            return Finding(IGNORED)
        if role is None and hint_in(name) in _BY_NAME:
            return Finding(_BY_NAME[hint_in(name)])
        if role != "categorical" and holds_numbers(cells):
            return self._judge_numbers(place, cells.astype(float, copy=False), role)
        tally = self.table.tally(place)
        if role is None and (why := self._why_not_text(name, tally)):
            return Finding(why)
        if role == "numeric" or (role is None and tally.kind == "numbers"):
            return self._judge_numbers(
                place, read_numbers(tally, self.table.mark).values, role, tally.has_codes
            )
        categories, codes = tally.categories()
        if not categories:
            return Finding(BLANK)
        if role is None and (why := self._why_not_categories(place, categories, codes)):
            return Finding(why)
        limits.CATEGORIES.check(len(categories), f"Column {quoted(name)}")
        return Finding(
            CONSTANT if len(categories) == 1 else "", np.where(codes < 0, np.nan, codes), categories
        )

    def _judge_numbers(self, place: int, values: Floats, role: Role | None, padded: bool = False) -> Finding:
        low = np.fmin.reduce(values, initial=np.nan)
        high = np.fmax.reduce(values, initial=np.nan)
        if np.isnan(low):
            return Finding(BLANK)
        if low == high and np.isfinite(low):
            return Finding(CONSTANT, values - low, [as_text(low)])
        if role is None and low >= 0 and high < np.inf:
            if identifiers.are_day_numbers(self.table.names[place], values, low, high):
                return Finding(DATE)
            is_whole = low.is_integer() and high.is_integer() and high - low >= 3
            if is_whole and (why := self._why_not_whole_numbers(place, values, padded)):
                return Finding(why)
            if self.series.is_counter(self.table.names[place], values):
                return Finding(COUNTER)
        return Finding("", values)

    def _why_not_text(self, name: str, tally: Tally) -> str:
        """Spot what needs no reading cell by cell: dates, names, codes and notes."""
        if tally.kind == "dates":
            return DATE
        if hint_in(name) == Hint.ID and len(tally.sample) >= 4 and (tally.kind == "text" or tally.has_codes):
            is_sampled = len(tally.distinct) > len(tally.sample)
            repeats = any(count > 1 for _, count in tally.sample) or (
                is_sampled and np.sum(tally.counts > 1) > 3
            )
            return self._identifier(bool(repeats))
        return FREE_TEXT if hint_in(name) == Hint.NOTE and tally.kind == "text" else ""

    def _why_not_categories(self, place: int, categories: list[str], codes: Ints) -> str:
        hint = hint_in(self.table.names[place])
        if hint == Hint.PART_OF_NAME:  # namesakes are common
            return self._identifier(repeats=True) if self._is_patient(place, codes) else PERSONAL
        filled = int(np.sum(codes >= 0))
        is_full = filled > 0.9 * len(codes)
        is_varied = len(categories) > max(filled / 2, 1)
        words = np.mean([text.count(" ") + 1 for text in categories[:200]])
        if words >= 4 and (is_varied or len(categories) > 20):
            return FREE_TEXT
        if len(categories) == filled >= 6:
            return IDENTIFIER if is_full and words < 3 else FREE_TEXT
        if len(categories) >= FEWEST_PATIENTS and hint != Hint.NO_ID and is_full:
            is_patient = identifiers.are_patient_codes(categories, filled) or self._is_patient(place, codes)
            if is_patient or self._is_declared(place):
                return self._identifier(repeats=True)
        return FREE_TEXT if is_varied and len(categories) > 10 else ""

    def _why_not_whole_numbers(self, place: int, values: Floats, padded: bool) -> str:
        hint = hint_in(self.table.names[place])
        known = values[~np.isnan(values)]
        if np.any(known != np.floor(known)):
            return ""
        distinct = np.unique(known)
        repeats = len(distinct) < len(known)
        is_full = len(known) >= 0.9 * len(values)
        is_named = hint == Hint.MAYBE_ID or padded
        if self._is_declared(place) or (is_full and is_named and not repeats):
            return IDENTIFIER
        if hint == Hint.ID and (len(distinct) >= 8 or not repeats):
            return self._identifier(repeats)
        if is_full and repeats and self.ids is None and hint != Hint.NO_ID:
            is_likely = is_named or identifiers.could_number_patients(distinct)
            is_in_runs = np.count_nonzero(np.diff(known)) < len(distinct) <= len(known) / 2
            if (is_likely or is_in_runs) and self._is_patient(
                place, pd.factorize(values, sort=True)[0], is_likely
            ):
                return _REPEATED
        if is_full and hint != Hint.NO_ID and identifiers.are_serial(known, distinct):
            return ROW_NUMBER
        return PERSONAL if identifiers.are_long_codes(distinct) else ""

    def _identifier(self, repeats: bool) -> str:
        return _REPEATED if repeats and self.ids is None else IDENTIFIER

    def _is_declared(self, place: int) -> bool:
        """Tell whether a column is the one that was also passed as the patients' ids."""
        cells = self.table.columns[place]
        return self.ids is not None and all(
            as_text(cell) == as_text(id) for cell, id in zip(cells[:1_000], self.ids, strict=False)
        )

    def _is_patient(self, place: int, codes: Ints, is_likely: bool | None = None) -> bool:
        """Tell whether rows that share a value are one patient's: they share a label, or are much alike.

        For a column of numbers, which may be a scale, `is_likely` says whether they look like ids.
        """
        if codes.max() + 1 < max(FEWEST_PATIENTS, np.sqrt(len(codes)) / 2):
            return False
        rows = (codes >= 0) & self._is_first_copy
        codes = np.unique(codes[rows], return_inverse=True)[1]
        labels = self.labels[rows]
        is_scale = is_likely is not None and identifiers.are_a_scale(codes, labels, is_likely)
        if identifiers.share_their_label(codes, labels) and not is_scale:
            return True
        # Any measurement makes its correlates alike. So numbers must also keep each patient's rows together,
        # and these must differ from the neighbouring groups.
        if is_likely is not None and (not is_likely or np.count_nonzero(np.diff(codes)) > codes.max()):
            return False
        others = {other: values[rows] for other, values in self._measurements.items() if other != place}
        return identifiers.resemble_each_other(
            codes, codes // 3 if is_likely else labels, pd.DataFrame(others)
        )

    @cached_property
    def _measurements(self) -> dict[int, Floats]:
        places = [place for place, cells in enumerate(self.table.columns) if holds_numbers(cells)]
        return {
            place: self.table.columns[place].astype(float, copy=False) for place in places[:_MOST_COMPARED]
        }

    @cached_property
    def _is_first_copy(self) -> Bools:
        """Mark rows that repeat no earlier row: exact copies agree in everything, and so prove nothing."""
        if len(self._measurements) < 3:
            return np.ones(len(self.table), dtype=bool)
        return ~pd.Index(row_hashes(list(self._measurements.values()))).duplicated()


def _undeclared(name: str) -> CohortError:
    return CohortError(
        f"Column {quoted(name)} seems to name patients, and some have several rows. One patient's rows must "
        f"be held out together, or the result is flattered. Add --id {quoted(name)} (in Python, pass it as "
        "groups=). If it is a measurement, give it a role under data.columns in the YAML (in Python, "
        "columns=)."
    )
