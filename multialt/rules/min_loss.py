"""The outcome with the least expected loss."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.special import expit

from multialt.notices import Notice
from multialt.rules.ballot import Ballot, Truth
from multialt.rules.base import HEALTHY, SICK, Decision, Rule, conclude

Loss = Annotated[float, Field(gt=0)]


@dataclass(eq=False)
class MinLoss(Rule):
    """The least of p · miss (healthy), (1 − p) · false_alarm (sick) and exam (needs-exam, which wins ties).

    p is the block's probability of being sick. A disease is ruled out when its own p · miss is the least.

    Parameters
    ----------
    miss, false_alarm, exam : float
        The losses, in any one unit.
    """

    miss: Loss = 20.0
    false_alarm: Loss = 10.0
    exam: Loss = 1.0

    def fit(self, ballot: Ballot, truth: Truth) -> list[Notice]:
        if self.exam * (self.miss + self.false_alarm) >= self.miss * self.false_alarm:
            return [Notice("no-exams")]
        return []

    def grounds(self, outcome: int) -> str:
        action = ("Clearing the patient", "Calling the patient sick", "An exam")[outcome]
        return f"{action} has the least expected loss"

    def decide(self, ballot: Ballot) -> Decision:
        questions, evidence = ballot.questions, ballot.tally.pooled.copy()
        evidence[:, -1] = ballot.evidence
        p = expit(evidence + ballot.prior)
        p[:, -1, questions.of_diseases] = ballot.probabilities[:, questions.diseases]
        clearing, alarming = p * self.miss, (1 - p) * self.false_alarm
        no = clearing < np.minimum(alarming, self.exam)
        decision = conclude(questions, no, alarming < np.minimum(clearing, self.exam))
        if questions.healthy is not None:
            decision.outcomes[no[:, -1, 0]] = HEALTHY
        decision.candidates[decision.outcomes == HEALTHY] = (
            np.arange(len(questions.classes)) == questions.healthy
        )
        if questions.healthy is None:  # naming the last class left must itself be worth more than an exam
            unsafe = np.where(decision.candidates, alarming[:, -1], 0).sum(axis=1) >= self.exam
            decision.outcomes[(decision.outcomes == SICK) & unsafe] = Decision.NEEDS_EXAM
        return decision
