"""The plain majority of the alternatives' own predictions."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from multialt.errors import ConfigError
from multialt.notices import Notice
from multialt.rules.ballot import Ballot, Truth
from multialt.rules.base import MAJORITY_GROUNDS, NEEDS_EXAM, SICK, Decision, Rule, conclude, name_one


@dataclass(eq=False)
class Majority(Rule):
    """More than half of the alternatives' own predictions decides; a tie is needs-exam. It keeps no budget.

    Parameters
    ----------
    quorum : int, optional
        How many members of the outermost block must agree, besides being a majority.
    """

    uses_choices = True
    quorum: Annotated[int, Field(ge=1)] | None = None

    def fit(self, ballot: Ballot, truth: Truth) -> list[Notice]:
        members = len(ballot.electorate.blocks[-1])
        if (self.quorum or 0) > members:
            raise ConfigError(f"A quorum of {self.quorum} cannot be met by {members} votes. Lower it.")
        return [Notice("no-budget")]

    def grounds(self, outcome: int) -> str:
        if outcome == NEEDS_EXAM and self.quorum:
            return f"No majority reaches the quorum of {self.quorum}"
        return MAJORITY_GROUNDS[outcome]

    def decide(self, ballot: Ballot) -> Decision:
        questions, members = ballot.questions, ballot.electorate.blocks[-1]
        chosen = questions.answers(np.asarray(ballot.choices))
        tally = ballot.electorate.tally(np.where(chosen, 1.0, -1.0), ballot.decided)
        no, yes = tally.upper < 0, tally.lower > 0
        for side in (no, yes):
            side[:, -1] &= side[:, members].sum(axis=1) >= (self.quorum or 0)
        decision = conclude(questions, no, yes)

        # A disease is named by a majority for it. Short of one, any disease with a vote stays a candidate.
        named, voted = yes[:, :, questions.of_diseases], chosen[:, :, questions.of_diseases].any(axis=1)
        if questions.healthy is None:
            decision = name_one(named, decision.candidates)
        undecided = (decision.outcomes == NEEDS_EXAM) | (
            (decision.outcomes == SICK) & ~named[:, -1].any(axis=1)
        )
        decision.candidates[:, questions.diseases] = np.where(undecided[:, None], voted, named[:, -1])
        return decision
