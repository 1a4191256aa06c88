"""What a fitted model makes of some rows, before it is put in words."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import NamedTuple

from multialt.arrays import Floats, Ints, Labels
from multialt.notices import Notice
from multialt.rules.ballot import Questions
from multialt.rules.base import Decision
from multialt.schema.encoded import Encoded


class Belief(NamedTuple):
    """The `evidence` on each question, as a log likelihood ratio, and each class's probability."""

    evidence: Floats
    probabilities: Floats


@dataclass(eq=False)
class Paths:
    """The ways of patients whose results were revealed only as they were advised.

    Attributes
    ----------
    tests : ndarray of shape (n_rows, n_steps)
        The columns in the order in which they were ordered, then -1. Those already known are not among them.
    cost : ndarray of shape (n_rows,)
    evidence, low, high, spent, worth : ndarray of shape (n_rows, n_steps + 1)
        Before the first test and after each, then NaN: the evidence and its bounds, the spending so far, and
        the highest `min_chance` that would go on.
    """

    tests: Ints
    cost: Floats
    evidence: Floats
    low: Floats
    high: Floats
    spent: Floats
    worth: Floats


@dataclass(eq=False)
class Judgement(ABC):
    """The numbers behind some diagnoses.

    Attributes
    ----------
    encoded : Encoded
        The results that were looked at.
    decision : Decision
        It is final: the guard has had its say.
    doubts : dict
        Why the guard referred each row that it did.
    remarks : dict
        What is odd in other rows, whose outcomes do not rest on it.
    paths : Paths or None
        How the rows came to these results, if their tests were ordered one at a time.
    """

    questions: Questions
    encoded: Encoded
    belief: Belief
    decision: Decision
    doubts: dict[int, list[Notice]]
    remarks: dict[int, list[Notice]]
    paths: Paths | None = field(default=None, kw_only=True)

    @abstractmethod
    def reasons(self, subject: str = "patient") -> Labels:
        """Why each row has its outcome, if the guard has no doubt of it."""

    @abstractmethod
    def further_columns(self) -> dict[str, Labels]:
        """The columns of a diagnosis after `reason`: the votes, and what else this model has to tell."""
