"""Everything that was observed in an evaluation or a validation, before it is measured."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from multialt.arrays import Ints
from multialt.cohort.cohort import Cohort
from multialt.config.settings import Config
from multialt.evaluation.comparators import Compared
from multialt.evaluation.held_out import HeldOut
from multialt.evaluation.importance import Shuffled
from multialt.evaluation.levels import Subgroup
from multialt.evaluation.textbook import Course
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
        Each row's place in `classes`.
    subgroups : dict
        By column.
    fold_names : list of str
        Of each of `held.folds`.
    budgets : list of float
        Those of `held.at_budgets`.
    compared : dict
        What each column of `cohort.comparators` made of the rows of `held`.
    textbook : dict
        What the textbook's ways to order tests made of them, beside a sequential model.
    unseen : list of str
        The cohort's classes that a frozen model does not know.
    adapts : bool
        Whether each site's patients were judged at cut-offs that its other patients set.
    extras : dict
        Parts of the summary that only this scheme has.
    """

    scheme: Scheme
    config: Config
    cohort: Cohort
    model: FittedModel
    y: Ints
    subgroups: dict[str, Subgroup]
    held: HeldOut
    shuffled: list[Shuffled]
    fold_names: list[str]
    repeats: int = 1
    budgets: list[float] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    compared: dict[str, Compared] = field(default_factory=dict)
    textbook: dict[str, Course] = field(default_factory=dict)
    unseen: list[str] = field(default_factory=list)
    adapts: bool = False
    extras: dict[str, Any] = field(default_factory=dict)

    @property
    def questions(self) -> Questions:
        return self.model.questions

    @property
    def subject(self) -> str:
        return self.model.origin.subject

    @property
    def classes(self) -> list[str]:
        return [*self.questions.classes, *self.unseen]

    @cached_property
    def titles(self) -> dict[str, str]:
        """What readers call the measurements that have a label or a unit."""
        titles = {
            column.name: f"{column.title} ({column.unit})" if column.unit else column.title
            for column in [*self.cohort.schema.columns, *self.model.schema.columns]
        }
        return {name: title for name, title in titles.items() if title != name}

    def title(self, name: str) -> str:
        return self.titles.get(name, name)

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
