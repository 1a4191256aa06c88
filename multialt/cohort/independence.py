"""Put a cohort's rows in order of time, and hold together those that are not independent."""

import warnings

import numpy as np
import pandas as pd

from multialt.arrays import Floats, Ints
from multialt.checks.dependence import find_dependence
from multialt.errors import CohortError, listed
from multialt.notices import Notice
from multialt.schema.cells import quoted, tidy
from multialt.schema.numbers import read_numbers
from multialt.schema.raw import RawTable

_DAY_AND_MONTH = r"^(\d\d?)([-/.])(\d\d?)[-/.]"
_MONTHS = 12


def independent_patients(
    values: Floats, levels: Ints, y: Ints, declared: Ints | None, order: Ints | None, rows: Ints
) -> tuple[Ints | None, list[Notice]]:
    """Each row's patient, or None if every row is one; and which rows were joined to others, and why."""
    in_time = slice(None) if order is None else np.argsort(order, kind="stable")
    found = find_dependence(
        values[in_time], levels, y[in_time], None if declared is None else declared[in_time]
    )
    if found.groups is None:
        return None, []
    groups = np.empty_like(found.groups)
    groups[in_time] = found.groups
    causes = {"copies": found.copies, "near-copies": found.near_copies, "runs": found.runs}
    patients = int(groups.max()) + 1
    return pd.factorize(groups)[0], [
        Notice.of(code, rows=np.sort(rows[in_time][joined])[:1], count=len(joined), patients=patients)
        for code, joined in causes.items()
        if len(joined)
    ]


def ranks_in_time(table: RawTable, place: int) -> Ints:
    """Rank the rows by a column of numbers, dates or times."""
    tally = table.tally(place)
    if tally.kind == "numbers":
        moments = read_numbers(tally, table.mark).values
    else:
        moments = tally.spread(_ranks_of_dates(tally.cells, table.names[place]), np.nan, float)
    if (rows := table.rows[~np.isfinite(moments)]).size:
        raise CohortError(
            f"Column {quoted(table.names[place])} has no time that can be read in row {listed(rows, 5)}. "
            "Write every one in the same way, as a number or as in 2024-03-31 14:05."
        )
    return np.unique(moments, return_inverse=True)[1]


def _ranks_of_dates(cells: list[object], name: str) -> Floats:
    """Rank distinct cells, NaN for one that is no date. 01/02/2024 is read in the only way that fits all."""
    texts = pd.Series(cells, dtype=object).map(tidy).str.replace(r"(?<=\d\.) (?=\d)", "", regex=True)
    parts = texts.str.extract(_DAY_AND_MONTH)
    first = parts[0].astype(float)
    second = parts[2].astype(float)
    is_day_first = (first > _MONTHS).any() or (parts[1] == ".").any()
    is_month_first = (second > _MONTHS).any()

    def ranks(day_first: bool) -> Floats:
        ordered = texts.str.replace(_DAY_AND_MONTH, r"\3/\1/" if day_first else r"\1/\3/", regex=True)
        with warnings.catch_warnings(action="ignore"):
            read = pd.to_datetime(ordered, format="mixed", errors="coerce", utc=True)
        impossible = (second if day_first else first) > _MONTHS  # pandas would swap such a cell alone
        return np.asarray(read.mask(impossible).rank(method="dense"), dtype=float)

    found = ranks(bool(is_day_first and not is_month_first))
    if (
        first.notna().any()
        and not (is_day_first or is_month_first)
        and not np.array_equal(found, ranks(True), True)
    ):
        raise CohortError(
            f"In column {quoted(name)}, {quoted(cells[0])} could have the day or the month first. "
            "Write the dates as in 2024-03-31."
        )
    return found
