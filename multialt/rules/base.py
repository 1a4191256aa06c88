"""The base of decision rules, and what they answer."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from multialt.arrays import Bools, Ints
from multialt.notices import Notice
from multialt.rules.ballot import Ballot, Questions, Truth
from multialt.state import PlainState

HEALTHY, SICK, NEEDS_EXAM = range(3)
UNSURE = NEEDS_EXAM
NAMES_CLASS = 3
OUTCOMES = ("healthy", "sick", "needs-exam")
MAJORITY_GROUNDS = (
    "A majority clears the patient",
    "A majority finds the patient sick",
    "No majority decides",
)


@dataclass(eq=False)
class Decision:
    """A rule's answer for some rows.

    Attributes
    ----------
    outcomes : ndarray of shape (n_rows,)
        `Decision.HEALTHY`, `Decision.SICK` or `Decision.NEEDS_EXAM`.
    candidates : ndarray of shape (n_rows, n_classes)
        The classes that are not ruled out. For a sick patient, a single one is the diagnosis.
    votes : ndarray of shape (n_rows, n_nodes - 1), optional
        How each alternative and nested block voted, in the same codes; `NEEDS_EXAM` reads "unsure".
        In differential diagnosis, 3 + i is a vote for class i.

    Examples
    --------
    >>> import numpy as np
    >>> from multialt import Decision
    >>> outcomes = np.array([Decision.HEALTHY, Decision.NEEDS_EXAM])
    >>> Decision(outcomes, candidates=np.array([[True, False], [True, True]])).outcomes
    array([0, 2])
    """

    HEALTHY: ClassVar[int] = HEALTHY
    SICK: ClassVar[int] = SICK
    NEEDS_EXAM: ClassVar[int] = NEEDS_EXAM

    outcomes: Ints
    candidates: Bools
    votes: Ints | None = None

    def checked(self, ballot: Ballot) -> "Decision":
        """Itself, if it answers `ballot` in the codes above and does not contradict itself."""
        shape = ballot.probabilities.shape
        outcomes = self.outcomes
        if outcomes.shape != shape[:1] or outcomes.dtype.kind != "i" or (outcomes // len(OUTCOMES)).any():
            raise ValueError("its outcomes must be Decision.HEALTHY, SICK or NEEDS_EXAM, one for each row")
        if self.candidates.shape != shape or self.candidates.dtype != bool:
            raise ValueError("its candidates must be true or false for each row and class")
        if ballot.questions.healthy is not None:
            could_be_healthy = self.candidates[:, ballot.questions.healthy]
            if ((outcomes == SICK) & could_be_healthy & (self.candidates.sum(axis=1) == 1)).any():
                raise ValueError("it says sick, but leaves only the healthy class")
            if ((outcomes == HEALTHY) & ~could_be_healthy).any():
                raise ValueError("it says healthy, but rules the healthy class out")
        return self

    def referring(self, rows: Collection[int]) -> "Decision":
        """A copy in which these rows need an exam, with no class ruled out."""
        if not rows:
            return self
        outcomes, candidates = self.outcomes.copy(), self.candidates.copy()
        outcomes[list(rows)] = NEEDS_EXAM
        candidates[list(rows)] = True
        return Decision(outcomes, candidates, self.votes)


class Rule(PlainState, ABC):
    """Base of a decision rule. Options are dataclass fields, and what `fit` learns goes in attributes.

    Examples
    --------
    >>> import numpy as np
    >>> import multialt
    >>> class NeverClears(multialt.Rule):
    ...     def decide(self, ballot):
    ...         left = ballot.probabilities > 0.01
    ...         could_be_healthy = left[:, ballot.questions.healthy]
    ...         outcomes = np.where(could_be_healthy, multialt.Decision.NEEDS_EXAM, multialt.Decision.SICK)
    ...         return multialt.Decision(outcomes, left)
    >>> NeverClears().grounds(multialt.Decision.SICK)
    'The rule finds the patient sick'
    """

    #: Whether the rule counts each alternative's own `predict`, not its calibrated evidence.
    uses_choices: ClassVar[bool] = False

    def fit(self, ballot: Ballot, truth: Truth) -> Sequence[str | Notice]:
        """Learn from the training rows' held-out `ballot`, and return any warnings for the user."""
        return []

    def grounds(self, outcome: int) -> str:
        """How a patient's reason begins. The count of the votes follows it."""
        return ("The rule clears the patient", "The rule finds the patient sick", "The rule cannot decide")[
            outcome
        ]

    @abstractmethod
    def decide(self, ballot: Ballot) -> Decision:
        """Decide every row, each by itself."""


def fit_rule(rule: Rule, ballot: Ballot, truth: Truth) -> list[Notice]:
    """Fit `rule`, and return its warnings as notices."""
    said = rule.fit(ballot, truth) or ()
    return [each if isinstance(each, Notice) else Notice.of("text", text=str(each)) for each in said]


def name_one(chosen: Bools, candidates: Bools) -> Decision:
    """Decide a differential diagnosis: a node that has `chosen` exactly one class names it."""
    single = chosen.sum(axis=2) == 1
    votes = np.where(single, NAMES_CLASS + chosen.argmax(axis=2), UNSURE)
    return Decision(np.where(single[:, -1], SICK, NEEDS_EXAM), candidates, votes[:, :-1])


def conclude(questions: Questions, no: Bools, yes: Bools) -> Decision:
    """Decide from where each node answers a question `no` or `yes`, shape (n_rows, n_nodes, n_questions)."""
    left = ~no[:, :, questions.of_diseases]
    candidates = np.empty((len(no), len(questions.classes)), dtype=bool)
    candidates[:, questions.diseases] = left[:, -1]
    if questions.healthy is None:
        return name_one(left, candidates)
    candidates[:, questions.healthy] = ~yes[:, -1, 0]
    votes = np.where(no[:, :, 0], HEALTHY, np.where(yes[:, :, 0], SICK, UNSURE))
    outcomes = np.where((votes[:, -1] == HEALTHY) & left[:, -1].any(axis=1), NEEDS_EXAM, votes[:, -1])
    return Decision(outcomes, candidates, votes[:, :-1])


def clear_on_sickness(questions: Questions, decision: Decision, cleared: Bools, hardest: Ints) -> Decision:
    """Among several diseases, let the question "sick?" alone say who is `cleared`.

    One disease against all other classes is set by patients who look like another disease, so it would block
    the healthy for nothing. Where a referred row has no disease left, its `hardest` one stands in the way.
    """
    if questions.healthy is None or questions.count == 1:
        return decision
    decision.outcomes[cleared] = HEALTHY
    decision.candidates[cleared] = np.arange(len(questions.classes)) == questions.healthy
    blocked = (decision.outcomes == NEEDS_EXAM) & ~decision.candidates[:, questions.diseases].any(axis=1)
    decision.candidates[blocked, hardest[blocked]] = True
    return decision
