"""Everything that was observed in an evaluation or a validation, before it is measured."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from multialt.arrays import Ints
from multialt.cohort.cohort import Cohort
from multialt.config.settings import Config
from multialt.evaluation.held_out import HeldOut
from multialt.evaluation.importance import Shuffled
from multialt.model.description import Description
from multialt.model.fitted import FittedModel
from multialt.notices import Notice
from multialt.rules.ballot import Questions

Scheme = Literal["cross-validation", "leave-one-site-out", "forward-in-time", "validation"]


@dataclass(eq=False)
class Study:
    """A cohort, and its patients as they were judged.

    Attributes
    ----------
    model : FittedModel
        The one that is described: fitted to the whole cohort, or the frozen one.
    y : ndarray
        Each row's place among the model's classes.
    subgroups : dict
        For each column, its levels' names and each row's level, or -1.
    fold_names : list of str
        Of each of `held.folds`.
    budgets : list of float
        Those of `held.at_budgets`.
    extras : dict
        Parts of the summary that only this scheme has.
    """

    scheme: Scheme
    config: Config
    cohort: Cohort
    model: FittedModel
    y: Ints
    subgroups: dict[str, tuple[list[str], Ints]]
    held: HeldOut
    shuffled: list[Shuffled]
    fold_names: list[str]
    repeats: int = 1
    budgets: list[float] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    extras: dict[str, Any] = field(default_factory=dict)

    @property
    def questions(self) -> Questions:
        return self.model.questions

    @cached_property
    def described(self) -> Description:
        return self.model.describe()

    @property
    def max_missed(self) -> float | None:
        budget = self.described.budget
        return None if budget is None else budget.max_missed

    @property
    def max_false_alarms(self) -> float | None:
        budget = self.described.budget
        return None if budget is None or self.questions.healthy is None else budget.max_false_alarms
