"""Put a cohort's rows in order of time, and hold together those that are not independent."""

import warnings

import numpy as np
import pandas as pd

from multialt.arrays import Floats, Ints
from multialt.checks.dependence import find_dependence
from multialt.errors import CohortError, listed
from multialt.notices import Notice
from multialt.schema.cells import quoted
from multialt.schema.numbers import read_numbers
from multialt.schema.raw import RawTable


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
        moments = tally.spread(_moments(tally.cells, table.names[place]), np.nan, float)
    if (rows := table.rows[~np.isfinite(moments)]).size:
        raise CohortError(
            f"Column {quoted(table.names[place])} has no time that can be read in row {listed(rows, 5)}. "
            "Write every one in the same way, as a number or as in 2024-03-31 14:05."
        )
    return np.unique(moments, return_inverse=True)[1]


def _moments(cells: list[object], name: str) -> Floats:
    """The distinct cells as ranks. 01/02/2024 is read in the only way that fits them all."""
    readings = []
    for day_first in (False, True):
        with warnings.catch_warnings(action="ignore"):  # pandas warns of the very guess that is checked here
            read = pd.to_datetime(pd.Series(cells).astype(str), dayfirst=day_first, errors="coerce", utc=True)
        readings.append(read.rank(method="dense").to_numpy())
    month_first, day_first_ranks = readings
    failures = [int(np.isnan(ranks).sum()) for ranks in readings]
    starts_with_year = str(cells[0])[:4].isdigit()
    if not any(failures) and not starts_with_year and (month_first != day_first_ranks).any():
        raise CohortError(
            f"In column {quoted(name)}, {quoted(cells[0])} could have the day or the month first. Write the "
            "dates as in 2024-03-31."
        )
    return np.asarray(month_first if starts_with_year or failures[0] <= failures[1] else day_first_ranks)
