"""Everything that was observed in an evaluation or a validation, before it is measured."""

from dataclasses import dataclass, field
from typing import Any, Literal

from multialt.arrays import Floats, Ints
from multialt.cohort.cohort import Cohort
from multialt.cohort.schema import Schema
from multialt.config.settings import Config
from multialt.ensemble.model import DiagnosticEnsemble
from multialt.evaluation.held_out import HeldOut, has_budget
from multialt.evaluation.importance import Shuffled
from multialt.rules.ballot import Questions

Scheme = Literal["cross-validation", "leave-one-site-out", "validation"]


@dataclass(eq=False)
class Study:
    """A cohort, and its patients as they were judged.

    Attributes
    ----------
    model : DiagnosticEnsemble
        The one that is described: fitted to the whole cohort, or the frozen one.
    schema, values, y
        The cohort in the encoded form.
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
    model: DiagnosticEnsemble
    schema: Schema
    values: Floats
    y: Ints
    subgroups: dict[str, tuple[list[str], Ints]]
    held: HeldOut
    shuffled: list[Shuffled]
    fold_names: list[str]
    repeats: int = 1
    budgets: list[float] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    extras: dict[str, Any] = field(default_factory=dict)

    @property
    def questions(self) -> Questions:
        return self.model.block_.questions

    @property
    def max_missed(self) -> float | None:
        return self.model.max_missed if has_budget(self.model) else None

    @property
    def max_false_alarms(self) -> float | None:
        return self.model.max_false_alarms if has_budget(self.model) and not self.model.differential else None
