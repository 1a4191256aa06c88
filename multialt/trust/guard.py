"""The guard. A value that cannot be trusted counts as not measured, and no conclusion may rest on one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from multialt.arrays import Bools, Floats, Ints, groups_of
from multialt.checks.ranges import LEAST_MARGIN
from multialt.cohort.cohort import Cohort
from multialt.errors import ConfigError
from multialt.numerics.quantiles import FEWEST_SHARED, blurred_quantiles
from multialt.numerics.sampling import sample_patients
from multialt.parallel import one_blas_thread
from multialt.schema.names import Names
from multialt.schema.preparation import usual_values
from multialt.schema.schema import Schema
from multialt.trust.likeness import Likeness
from multialt.trust.profiles import Profiles
from multialt.trust.shift import Blocks, Distributions, Shift

GivenRanges = Mapping[str, tuple[float | None, float | None]]
_SAMPLE_ROWS = 20_000
_USUAL_BLANK = 0.02  # a test that this share of a class lacked in training is covered by the cut-offs
_USUAL_ROWS = 0.99


@dataclass(eq=False)
class Guard:
    """What a model knows of the ground that it has seen, in the encoded form.

    Attributes
    ----------
    seen : ndarray of shape (2, n_columns)
        The range in training, typos aside.
    margin : float
        As in `Ranges`.
    plausible : ndarray of shape (2, n_columns)
        A value beyond these is taken for a mistake.
    usual : ndarray of shape (n_columns,)
        The cohort's medians and commonest categories.
    profiles : Profiles
    likenesses : list of Likeness
        Of the healthy class or, if there is none, of every class.
    distributions : Distributions or None
        None for a model of format 1, which can test for no shift.
    most_blanks : int
        The most blanks that a training row had, but for the emptiest 1%.
    """

    seen: Floats
    margin: float
    plausible: Floats
    usual: Floats
    profiles: Profiles
    likenesses: list[Likeness]
    distributions: Distributions | None
    most_blanks: int

    @classmethod
    def fit(cls, cohort: Cohort, y: Ints, healthy: int | None, given: GivenRanges) -> Self:
        """Learn from a cohort, whose rows have the model's classes `y`. `given` replaces plausible ranges."""
        return cls._learnt(cohort, y, healthy, given, *cohort.ranges)

    def localised(self, cohort: Cohort, y: Ints, healthy: int | None, given: GivenRanges) -> Self:
        """The guard of another site. A few local patients show no range, so a test on one scale spans both.

        A test that the site seldom does keeps its range, and a blank there is never filled in on trial.
        """
        ends, margin = cohort.ranges
        usual = usual_values(cohort.values, cohort.schema.levels)
        is_rare = (~np.isnan(cohort.values)).sum(axis=0) < FEWEST_SHARED
        is_alike = (usual >= self.seen[0]) & (usual <= self.seen[1])
        both = np.array([np.fmin(ends[0], self.seen[0]), np.fmax(ends[1], self.seen[1])])
        ends = np.where(is_rare, self.seen, np.where(is_alike, both, ends))
        given = {
            name: each for name, each in given.items() if not is_rare[cohort.schema.place_of(name, "ranges")]
        }
        local = self._learnt(
            cohort, y, healthy, given, ends, self.margin if (is_alike | is_rare).all() else margin
        )
        local.plausible = np.where(is_rare, self.plausible, local.plausible)
        local.usual = np.where(is_rare, self.usual, local.usual)
        local.profiles = local.profiles.without(is_rare)
        return local

    @classmethod
    @one_blas_thread()
    def _learnt(
        cls, cohort: Cohort, y: Ints, healthy: int | None, given: GivenRanges, ends: Floats, margin: float
    ) -> Self:
        levels = cohort.schema.levels
        seen = np.where(levels > 0, [0 * levels, levels - 1], ends)
        plausible = _plausible(cohort.schema, seen, margin, given)
        seen = _within(cohort, seen, plausible, given)
        rows = sample_patients(y, cohort.groups, _SAMPLE_ROWS)
        values, y, groups = cohort.values[rows], y[rows], groups_of(cohort.groups, rows)
        blanks = np.isnan(values).sum(axis=1)
        values = np.where((values < seen[0]) | (values > seen[1]), np.nan, values)
        has_middle = ((values > np.fmin.reduce(values)) & (values < np.fmax.reduce(values))).any(axis=0)
        measured = np.flatnonzero((levels == 0) & has_middle)
        likenesses = [
            Likeness.fit(
                label,
                values[y == label],
                groups_of(groups, np.flatnonzero(y == label)),
                measured,
                seen[1] - seen[0],
            )
            for label in (range(y.max() + 1) if healthy is None else [healthy])
        ]
        return cls(
            seen=seen,
            margin=margin,
            plausible=plausible,
            usual=usual_values(values, levels),
            profiles=Profiles.fit(values, y, levels, seen),
            likenesses=[each for each in likenesses if each is not None],
            distributions=Distributions.fit(cohort.values[rows], y, groups),
            most_blanks=int(np.quantile(blanks, _USUAL_ROWS)),
        )

    @cached_property
    def trusted(self) -> Floats:
        """A value beyond these is well outside the training range, shape (2, n_columns).

        Below a range of positive values the margin is also taken on the log scale, since other units and
        codes such as −1 make a value small without putting it far away.
        """
        low, high = self.seen
        ratio = np.divide(low, high, out=np.zeros(len(low)), where=low > 0)
        floor = np.where((low >= 0) & (self.margin <= 2 * LEAST_MARGIN), low * ratio**self.margin, -np.inf)
        lowest = np.maximum(low - self.margin * (high - low), floor)
        highest = high + self.margin * (high - low)
        return np.array([np.maximum(lowest, self.plausible[0]), np.minimum(highest, self.plausible[1])])

    @property
    def never_measured(self) -> Bools:
        """The tests that no patient had where the model was adapted."""
        if self.distributions is None:
            return np.zeros(len(self.usual), dtype=bool)
        return np.asarray(~self.distributions.filled.any(axis=1))

    def unusual_blanks(self, blank: Bools) -> Bools:
        """Whether each row has blanks that each class seldom had in training, shape (n_rows, n_classes)."""
        many = blank.sum(axis=1, keepdims=True) > self.most_blanks
        if self.distributions is None:
            return np.asarray(many)
        return np.asarray(many | (blank @ (self.distributions.filled > 1 - _USUAL_BLANK)))

    def shown_range(self, column: int) -> tuple[float, float]:
        """A column's range in training, rounded outwards for people to read."""
        low, high = self.seen[:, column].tolist()
        digits = 1 - int(np.floor(np.log10(high - low or 1)))
        low_digits = max(digits, -int(np.floor(np.log10(low)))) if low > 0 else digits
        return (
            round(float(np.floor(round(low * 10.0**low_digits, 6))) / 10.0**low_digits, low_digits),
            round(float(np.ceil(round(high * 10.0**digits, 6))) / 10.0**digits, digits),
        )

    def telling_columns(self) -> Ints:
        """The columns, those first in which the classes' typical values differ most."""
        gaps = np.ptp(self.profiles.typical, axis=0) / np.maximum(self.seen[1] - self.seen[0], 1e-300)
        return np.argsort(-gaps, kind="stable")

    def shifts(self, blocks: Blocks, schema: Schema, trust: Sequence[str], imputes: bool) -> list[Shift]:
        """The columns of a table that have shifted, other than those that the user says to `trust`."""
        if self.distributions is None:
            return []
        trusted = np.isin(schema.names, trust) if trust else np.zeros(len(self.usual), dtype=bool)
        return self.distributions.shifts(blocks, schema, self.usual, trusted, imputes)


def trusted_names(schema: Schema, trust: Sequence[str]) -> list[str]:
    """The model's own names for the columns that a user says to trust."""
    if not trust:
        return []
    names = Names([column.name for column in (*schema.columns, *schema.constants)])
    return [str(names.names[names.require(name, "among the model's, to be trusted")]) for name in trust]


def _plausible(schema: Schema, seen: Floats, margin: float, given: GivenRanges) -> Floats:
    """Usually one whole span beyond the training range."""
    reach = (seen[1] - seen[0]) * margin / LEAST_MARGIN
    plausible = np.where(schema.levels > 0, [[-np.inf], [np.inf]], [seen[0] - reach, seen[1] + reach])
    for name, ends in given.items():
        place = schema.place_of(name, "ranges")
        if schema.columns[place].categories is not None:
            raise ConfigError(f"ranges: '{name}' is categorical. Only a numeric column has a range.")
        plausible[:, place] = [
            old if new is None else new for old, new in zip(plausible[:, place], ends, strict=True)
        ]
    return plausible


def _within(cohort: Cohort, seen: Floats, plausible: Floats, given: GivenRanges) -> Floats:
    """The training range. Where the user gives a plausible one, that says which values are typos."""
    seen = seen.copy()
    for name in given:
        place = cohort.schema.place_of(name, "ranges")
        values = cohort.values[:, place]
        inside = values[(values >= plausible[0, place]) & (values <= plausible[1, place])]
        if not len(inside):
            raise ConfigError(f"ranges: no value of '{name}' is inside its range. Check the units.")
        seen[:, place] = blurred_quantiles(inside[:, None], np.array([0.0, 1.0]))[:, 0]
    return seen
