"""Divide a cohort into the subgroups that its rates are reported by."""

import itertools
import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from multialt.arrays import Bools, Floats, Ints
from multialt.cohort.cohort import Cohort
from multialt.cohort.intake import THE_SITE
from multialt.errors import CohortError
from multialt.evaluation.disclosure import FEWEST_SHOWN, RARE, may_be_named
from multialt.schema.labels import match_label
from multialt.schema.schema import Column, Schema
from multialt.tables.frames import table_of

MOST_LEVELS = 50
BLANK = "(blank)"
UNREAD = "(unreadable or unseen)"
_SMALL = 6
_MOST_DEFAULTS = 16
_MOST_AS_NUMBERS = 12
_SEX_OR_AGE = re.compile(r"(?<![a-z])(sex|gender|age|male|female)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Subgroup:
    """A column's levels, and each row's place among them or -1. A broken budget is warned of if `watched`."""

    names: list[str]
    codes: Ints
    watched: bool = True

    def among(self, rows: Ints, patients: Ints) -> dict[str, Bools]:
        """Which of some rows are at each level. Levels of a few patients are merged, or else left out."""
        codes = self.codes[rows]
        named = np.flatnonzero(may_be_named(codes, len(self.names), patients))
        levels = {self.names[level]: codes == level for level in named}
        others = {RARE: (codes >= 0) & ~np.isin(codes, named), BLANK: codes < 0}
        return levels | {
            name: own for name, own in others.items() if len(np.unique(patients[own])) >= FEWEST_SHOWN
        }


def site_column(cohort: Cohort) -> str | None:
    return next((name for name, why in cohort.left_out.items() if why == THE_SITE), None)


def find_subgroups(cohort: Cohort, cutoffs_by: str | None) -> dict[str, Subgroup]:
    """The chosen columns, or else sex, age and the small categorical ones; also the site and `cutoffs_by`."""
    schema = cohort.schema
    found = {}
    if cohort.sites is not None:
        codes, names = pd.factorize(cohort.sites, sort=True)
        found[str(site_column(cohort))] = Subgroup([str(name) for name in names], codes)
    found |= {str(name): _chosen(name, pd.Series(cells)) for name, cells in cohort.subgroups.items()}
    stratum = None if cutoffs_by is None else match_label(cutoffs_by, schema.names)
    watched = [] if stratum is None else [stratum]
    others = []
    if not cohort.subgroups:
        watched += [
            place
            for place, column in enumerate(schema.columns)
            if _SEX_OR_AGE.search(f"{column.name} {column.title}")
        ][:_MOST_DEFAULTS]
        others = _small_columns(cohort)
    for place in [*watched, *others]:
        subgroup = _measured(schema.columns[place], cohort.values[:, place])
        if (unread := cohort.encoded.take(columns=np.array([place])).unread[:, 0]).any():
            codes = np.where(unread, len(subgroup.names), subgroup.codes)
            subgroup = Subgroup([*subgroup.names, UNREAD], codes)
        if len(subgroup.names) <= MOST_LEVELS:
            found.setdefault(schema.columns[place].name, replace(subgroup, watched=place in watched))
    return found


def _small_columns(cohort: Cohort) -> list[int]:
    sizes, first = cohort.schema.levels, cohort.values[:1000]
    is_flag = ((first == 0) | (first == 1) | np.isnan(first)).all(axis=0)
    return [
        int(place) for place in np.flatnonzero(np.where(sizes, sizes <= _SMALL, is_flag))[:_MOST_DEFAULTS]
    ]


def _measured(column: Column, cells: Floats) -> Subgroup:
    codes, found = pd.factorize(cells, sort=True)
    if column.categories:
        return Subgroup([column.categories[int(each)] for each in found], codes)
    return (
        _quarters(cells)
        if len(found) > _MOST_AS_NUMBERS
        else Subgroup([f"{each:g}" for each in found], codes)
    )


def _chosen(name: str, cells: "pd.Series[str]") -> Subgroup:
    codes, names = pd.factorize(cells, sort=True)
    numbers = Schema([Column(name)]).encode(table_of(cells.to_frame(name)))
    if len(names) > _MOST_AS_NUMBERS and numbers.faults is None:
        return _quarters(numbers.values[:, 0])
    if len(names) > MOST_LEVELS:
        raise CohortError(
            f"The subgroup '{name}' has {len(names):,} values, past the limit of {MOST_LEVELS}. Merge some."
        )
    return Subgroup([str(each) for each in names], codes)


def _quarters(numbers: Floats) -> Subgroup:
    """Cut at the quartiles, rounded so that a long number is nobody's own."""
    digits = 1 - int(np.floor(np.log10(np.ptp(np.nanquantile(numbers, [0.25, 0.75])) or 1)))
    cuts = np.unique(np.nanquantile(numbers, [0.25, 0.5, 0.75], method="lower").round(digits))
    between = [f"over {low:.12g}, up to {high:.12g}" for low, high in itertools.pairwise(cuts)]
    names = [f"up to {cuts[0]:.12g}", *between, f"over {cuts[-1]:.12g}"]
    return Subgroup(names, np.where(np.isnan(numbers), -1, cuts.searchsorted(numbers)))
