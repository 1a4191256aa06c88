"""Where the evidence must get to: bounds set on held-out paths, or the textbook's."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from multialt.arrays import Bools, Floats, Ints
from multialt.rules.ballot import Questions
from multialt.rules.base import HEALTHY, NEEDS_EXAM, SICK, Decision, clear_on_sickness, conclude
from multialt.rules.budget import Budget
from multialt.sequential.criteria import Criterion, ModifiedReed, ModifiedWald, Reed, Wald, closing

HELD_OUT = "held-out"
_DEVIATIONS = 1.1
_WIDEST = 3.0
_TIE = 1e-7
_EXPONENTS = {"wald": None, "reed": None, "cut-off": 0.0, "closing": 1.0, "modified-reed": 1.0}
FORCING = tuple(name for name, exponent in _EXPONENTS.items() if exponent is not None)


class Standing(NamedTuple):
    """Where the results in hand leave some rows.

    Attributes
    ----------
    likelihoods : ndarray of shape (n_rows, n_classes)
    evidence, to_come : ndarray of shape (n_rows, n_questions)
        The log likelihood ratios, and the variance of what the tests that are not in hand would add.
    strata : ndarray of shape (n_rows,)
        The subgroup for `cutoffs_by`, or -1 if it is not known.
    step : ndarray of shape (n_rows,)
        How many tests are in hand or unavailable.
    """

    likelihoods: Floats
    evidence: Floats
    to_come: Floats
    strata: Ints
    step: Ints


@dataclass(eq=False)
class Bounds:
    """Cut-offs for the full panel, which stand further apart the more evidence is still to come.

    So an early decision is one that the full panel is unlikely to overturn, and the budget is not used up on
    the first few results, whichever those are.

    Attributes
    ----------
    low : ndarray of shape (n_strata + 1, n_questions)
    high : ndarray of shape (n_strata + 1,)
        The last row, the most cautious, is for a patient whose subgroup is not known.
    hardest : ndarray of shape (n_strata,) or None
        As in `BudgetedMajority`.
    deviations : float
        The margin, in standard deviations of the evidence that is still to come.
    usual_gap : float
        The variance that a training patient usually still had to come, for blank cells. It needs no margin.
    """

    questions: Questions
    low: Floats
    high: Floats
    usual_gap: float
    hardest: Ints | None = field(default=None, kw_only=True)
    deviations: float = field(default=_DEVIATIONS, kw_only=True)

    @classmethod
    def never(cls, questions: Questions, strata: int) -> Self:
        """Bounds that decide nobody."""
        return cls(questions, np.full((strata + 1, questions.count), -np.inf), np.full(strata + 1, np.inf), 0)

    @property
    def forces(self) -> bool:
        """Whether a decision may come only from the tests running out."""
        return False

    def moved(self, low: Floats, high: Floats) -> Self:
        """Take each subgroup's cut-offs, and add the most cautious."""
        return replace(self, low=np.vstack([low, low.min(axis=0)]), high=np.append(high, high.max()))

    def margin(self, to_come: Floats) -> Floats:
        """How far beyond the cut-offs the evidence must be."""
        return np.minimum(self.deviations * np.sqrt(np.maximum(to_come - self.usual_gap, 0)), _WIDEST)

    def at(self, standing: Standing) -> tuple[Floats, Floats]:
        """Each row's lower bounds, shape (n_rows, n_questions), and its upper bound on being sick."""
        margin = self.margin(standing.to_come)
        return self.low[standing.strata] - margin, self.high[standing.strata] + margin[:, 0]

    def decide(self, standing: Standing) -> tuple[Decision, Bools]:
        """Decide each row, and say which decisions were forced."""
        (low, high), evidence = self.at(standing), standing.evidence
        no, yes = evidence < low - _TIE, evidence > high[:, None] + _TIE
        decision = conclude(self.questions, no[:, None], yes[:, None])
        if self.hardest is not None:
            decision = clear_on_sickness(self.questions, decision, no[:, 0], self.hardest[standing.strata])
        return Decision(decision.outcomes, decision.candidates), np.zeros(len(no), dtype=bool)


@dataclass(eq=False)
class TextbookBounds(Bounds):
    """Wald's criterion for two classes, and Reed's for more. Each new result readmits every class.

    Attributes
    ----------
    errors : ndarray of shape (n_classes,)
    steps : int
    exponent : float or None
        As in `ModifiedReed`, or None if the bounds stay open.
    """

    errors: Floats
    steps: int
    exponent: float | None

    @classmethod
    def named(cls, name: str, questions: Questions, budget: Budget, steps: int) -> Self:
        """Make the bounds that the setting `bounds` names."""
        missed, false_alarms, _ = budget
        low, high = Wald(missed, missed if questions.healthy is None else false_alarms).bounds()
        errors = np.where(np.arange(len(questions.classes)) == questions.healthy, false_alarms, missed)
        cutoffs = np.full((1, questions.count), low), np.full(1, high)
        return cls(questions, *cutoffs, np.inf, errors, steps, _EXPONENTS[name])

    @property
    def forces(self) -> bool:
        return self.exponent is not None

    def at(self, standing: Standing) -> tuple[Floats, Floats]:
        low, high = super().at(standing)
        left = closing(None if self.exponent is None else standing.step, self.steps, self.exponent or 0.0)
        return low * left, high * left[:, 0]

    def decide(self, standing: Standing) -> tuple[Decision, Bools]:
        everyone = np.ones(standing.likelihoods.shape, dtype=bool)
        criterion = self._criterion()
        left = criterion.survivors(standing.likelihoods, everyone, standing.step)
        supported = criterion.survivors(standing.likelihoods, everyone, None) if self.forces else left
        outcomes = self._outcomes(left)
        return Decision(outcomes, left), (outcomes != NEEDS_EXAM) & (outcomes != self._outcomes(supported))

    def _criterion(self) -> Criterion:
        has_two_classes = len(self.errors) == 2
        if self.exponent is None:
            return Wald(*self.errors) if has_two_classes else Reed(self.errors)
        if has_two_classes:
            return ModifiedWald(*self.errors, steps=self.steps, exponent=self.exponent)
        return ModifiedReed(self.errors, steps=self.steps, exponent=self.exponent)

    def _outcomes(self, left: Bools) -> Ints:
        single, healthy = left.sum(axis=1) == 1, self.questions.healthy
        if healthy is None:
            return np.where(single, SICK, NEEDS_EXAM)
        return np.where(left[:, healthy], np.where(single, HEALTHY, NEEDS_EXAM), SICK)
