"""The protocol behind which the plain and the sequential model stand."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np
import pandas as pd

from multialt.arrays import Floats, Ints, Labels
from multialt.checks.fingerprints import sample_of_fingerprints
from multialt.cohort.cohort import Cohort
from multialt.errors import ConfigError
from multialt.model.description import Description
from multialt.model.judgement import Belief, Judgement
from multialt.notices import Notice
from multialt.rules.ballot import Questions
from multialt.rules.base import Rule
from multialt.rules.budget import Budget
from multialt.schema.encoded import Encoded
from multialt.schema.labels import describe_classes, match_label
from multialt.schema.schema import Schema
from multialt.trust.guard import Guard

if TYPE_CHECKING:
    from multialt.ensemble.model import EnsembleModel


@dataclass(eq=False)
class Origin:
    """What a model remembers of its cohort: the columns' parts, some rows' hashes, and what a row is of."""

    id: str | None
    target: str | None
    left_out: dict[str, str]
    fingerprints: Ints
    subject: str

    @classmethod
    def of(cls, cohort: Cohort, subject: str) -> Self:
        return cls(
            cohort.id_name, cohort.target, cohort.left_out, sample_of_fingerprints(cohort.values), subject
        )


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
    def judge(self, encoded: Encoded, unavailable: Iterable[str] = ()) -> Judgement:
        """Decide rows from what they have, guard included. `unavailable` tests are never advised."""

    @abstractmethod
    def with_budget(self, budget: Budget) -> Self:
        """A copy with another budget. It needs the held-out evidence, which is not saved."""

    @abstractmethod
    def recalibrated(self, encoded: Encoded, y: Ints, groups: Ints | None) -> Self:
        """A copy whose calibration and cut-offs come from these patients, whom the alternatives never saw."""

    @abstractmethod
    def probe_answers(self, rows: Floats) -> Floats:
        """Numbers that depend on every fitted part. Their meaning is part of the file format."""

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
