"""The protocol behind which the plain and the sequential model stand."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np
import pandas as pd

from multialt.arrays import Floats, Ints, Labels
from multialt.checks.fingerprints import Fingerprints
from multialt.cohort.cohort import Cohort
from multialt.config.sections import Data
from multialt.errors import ConfigError
from multialt.model.description import Description
from multialt.model.history import FITTED, Event
from multialt.model.judgement import Belief, Judgement
from multialt.notices import Notice
from multialt.numerics.quantiles import FEWEST_SHARED
from multialt.rules.ballot import Questions
from multialt.rules.base import Rule
from multialt.rules.budget import Budget
from multialt.schema.encoded import Encoded
from multialt.schema.labels import describe_classes, match_label
from multialt.schema.schema import Schema
from multialt.trust.guard import GivenRanges, Guard, trusted_names
from multialt.trust.profiles import Decide
from multialt.trust.review import Ground, Review
from multialt.trust.shift import FEWEST_ROWS, Blocks

if TYPE_CHECKING:
    from multialt.ensemble.model import EnsembleModel


@dataclass(eq=False)
class Origin:
    """What a model remembers of its cohorts.

    `fingerprints` are of the rows that the alternatives learnt from, and `local` of those that the model was
    last adapted on. `warnings` are what might flatter it, such as a leak.
    """

    id: str | None
    target: str | None
    left_out: dict[str, str]
    fingerprints: Fingerprints
    subject: str
    warnings: list[Notice]
    history: list[Event]
    local: Fingerprints | None = None

    @classmethod
    def of(cls, cohort: Cohort, data: Data) -> Self:
        fingerprints = Fingerprints.of(cohort.values)
        warnings = [notice.shared() for notice in cohort.warnings]
        history = [Event.today(FITTED, cohort, data.path)]
        return cls(
            cohort.id_name, cohort.target, cohort.left_out, fingerprints, data.subject, warnings, history
        )

    def share_among(self, values: Floats) -> float:
        """About what share of the rows that the model learnt from, or was adapted on, are among `values`."""
        return max(marks.share_in(values) for marks in (self.fingerprints, self.local) if marks is not None)


@dataclass(eq=False)
class FittedModel(ABC):
    """A model that judges encoded patients. Whoever uses one need not know which kind it is.

    Attributes
    ----------
    schema : Schema
    classes : ndarray
        The labels as the cohort had them.
    questions : Questions
    guard : Guard
    origin : Origin
    notices : list of Notice
        What anyone who uses this model should know.
    """

    schema: Schema
    classes: Labels
    questions: Questions
    guard: Guard
    origin: Origin
    notices: list[Notice] = field(default_factory=list, kw_only=True)

    #: Whether a blank is a test that may still be ordered, and not one to be imputed.
    orders_exams: ClassVar[bool] = False

    @property
    @abstractmethod
    def rule(self) -> Rule:
        """The fitted rule, which alone holds the budget."""

    @abstractmethod
    def describe(self) -> Description:
        """Say how the model decides."""

    @abstractmethod
    def full_panel(self) -> "EnsembleModel":
        """The model that has every result in hand and puts them all to the vote."""

    @abstractmethod
    def weigh(self, values: Floats) -> Belief:
        """The evidence of encoded rows. No guard applies."""

    @abstractmethod
    def judge(
        self, encoded: Encoded, unavailable: Iterable[str] = (), ground: Ground | None = None
    ) -> Judgement:
        """Decide rows from what they have, guard included. `unavailable` tests are never advised.

        `ground` is that of the table which these rows are from. By default they are the whole table.
        """

    @abstractmethod
    def with_budget(self, budget: Budget) -> Self:
        """A copy with another budget. It needs the held-out evidence, which is not saved."""

    @abstractmethod
    def recalibrated(
        self, encoded: Encoded, y: Ints, groups: Ints | None, prevalence: float | None = None
    ) -> Self:
        """A copy whose calibration and cut-offs come from these patients, whom the alternatives never saw.

        The `prevalence` is by default theirs.
        """

    def localised(self, cohort: Cohort, ranges: GivenRanges, prevalence: float | None = None) -> Self:
        """A `recalibrated` copy whose guard is also that of `cohort`, which has this model's classes."""
        model = self.recalibrated(cohort.encoded, cohort.y, cohort.groups, prevalence)
        return replace(model, guard=self.guard.localised(cohort, cohort.y, self.questions.healthy, ranges))

    @abstractmethod
    def probe_answers(self, rows: Floats) -> Floats:
        """Numbers that depend on every fitted part. Their meaning is part of the file format."""

    @property
    def warnings(self) -> list[Notice]:
        """All that anyone who uses this model should know, of its cohort and of its fit."""
        return [notice.about(self.origin.subject) for notice in (*self.origin.warnings, *self.notices)]

    @property
    def history(self) -> list[Event]:
        """Where it was fitted, adapted and measured, the oldest first."""
        return self.origin.history

    def for_readers(self, notice: Notice) -> Notice:
        """A part of a reason, in the words of the model's subject and of its data dictionary."""
        return notice.about(self.origin.subject).titled(*self._titles_and_units)

    @cached_property
    def _titles_and_units(self) -> tuple[dict[str, str], dict[str, str]]:
        columns = [*self.schema.columns, *self.schema.constants]
        return (
            {column.name: column.title for column in columns},
            {column.name: column.unit for column in columns if column.unit},
        )

    def recording(self, event: Event) -> Self:
        """A copy whose history ends with `event`."""
        return replace(self, origin=replace(self.origin, history=[*self.history, event]))

    @abstractmethod
    def row_keepers(self) -> list[str]:
        """The names of the alternatives, and other parts, from which training rows can be recovered."""

    def privacy(self) -> Notice:
        """Whether the model may be shared."""
        keepers = self.row_keepers()
        if self.guard.distributions is not None and self.guard.distributions.patients.min() < FEWEST_SHARED:
            return Notice("keeps-tiny-class")
        return Notice.of("keeps-rows", keepers=keepers) if keepers else Notice("keeps-no-rows")

    def ground(self, blocks: Blocks, trust: Sequence[str] = ()) -> Ground:
        """Test a table for shifted columns. Those to `trust` are the user's word that a shift is real."""
        names = trusted_names(self.schema, trust)
        if (subgroups := self.describe().cutoffs_by) is not None:  # the budget holds in any mix of these
            names.append(subgroups)
        return Ground(self.guard.shifts(blocks, self.schema, names, imputes=not self.orders_exams), names)

    def ground_of(self, encoded: Encoded, trust: Sequence[str] = ()) -> Ground:
        """The same for a table that is held whole."""
        if len(encoded) < FEWEST_ROWS:
            return Ground((), trusted_names(self.schema, trust))
        return self.ground(lambda: [encoded], trust)

    def review(self, encoded: Encoded, decide: Decide, ground: Ground | None) -> Review:
        ground = self.ground_of(encoded) if ground is None else ground
        return Review(self.guard, self.schema, self.questions, decide, not self.orders_exams, encoded, ground)

    def probe_rows(self) -> Floats:
        """A few made-up rows, none of them a patient's."""
        profiles = self.guard.profiles
        return np.vstack([profiles.typical[:4], profiles.marked[:4], np.full_like(self.guard.usual, np.nan)])

    def replay(self, encoded: Encoded) -> Judgement:
        """Judge patients whose results are all known, looking only at those that the model asks for."""
        return self.judge(encoded)

    def progress(self, encoded: Encoded, unavailable: Iterable[str] = ()) -> pd.DataFrame:
        """Where each row stands among its exams."""
        raise ConfigError("Only a model that was fitted with costs orders exams.")


def ask(cohort: Cohort, healthy: object, differential: bool) -> Questions:
    """Settle which class is healthy. That is never guessed."""
    place = None if healthy is None else match_label(healthy, cohort.classes)
    if place is None and not differential:
        problem = "Say which class is healthy" if healthy is None else f"No class is called '{healthy}'"
        raise ConfigError(
            f"{problem}. The labels are {describe_classes(cohort.labels)}. Name one with --healthy "
            "(healthy= in Python), or use --differential if every class is a disease."
        )
    return Questions([str(label) for label in cohort.classes], place)
