"""A vote's judgement in words: how each alternative voted, and the reason that counts them."""

from dataclasses import dataclass

import numpy as np

from multialt.arrays import Ints, Labels, for_each_row
from multialt.model.diagnoses import not_ruled_out
from multialt.model.judgement import Judgement
from multialt.notices.subjects import in_words_of
from multialt.rules.ballot import Ballot
from multialt.rules.base import HEALTHY, NAMES_CLASS, NEEDS_EXAM, SICK, UNSURE, Decision, Rule
from multialt.rules.budgeted_majority import BudgetedMajority

NO_SKILL = "no-skill"
_TIE = 1e-9


@dataclass(eq=False)
class VoteJudgement(Judgement):
    """A judgement by one ballot."""

    ballot: Ballot
    rule: Rule

    def reasons(self, subject: str = "patient") -> Labels:
        questions, electorate = self.questions, self.ballot.electorate
        members = electorate.blocks[-1]
        words, votes = _votes(self.ballot, self.decision)
        # With no healthy class the weights differ by question, so no single share can be quoted.
        weights = (
            [1.0] * len(members) if questions.healthy is None else electorate.weights[members, 0].tolist()
        )

        def reason(facts: list[int]) -> str:
            outcome = facts[0]
            cast = facts[1 : 1 + len(members)]
            left = facts[1 + len(members) :]
            if words[min(cast)] is NO_SKILL:
                return "No alternative showed any skill on the training cohort."
            grounds = in_words_of(subject, self._grounds(outcome, _majority(cast, weights)))
            if questions.healthy is None and outcome == SICK and sum(left) == 1:
                grounds = f"Every class but {questions.classes[left.index(True)]} is ruled out"
            remaining = not_ruled_out(questions, outcome, left, subject)
            return f"{grounds}. Votes: {_count(cast, weights, words)}.{remaining}"

        return for_each_row(reason, self.decision.outcomes, votes[:, members], self.decision.candidates)

    def further_columns(self) -> dict[str, Labels]:
        return vote_columns(self.ballot, self.decision)

    def _grounds(self, outcome: int, majority: int | None) -> str:
        """The rule's own, unless it refers a patient whom a majority of the votes would decide."""
        if outcome == NEEDS_EXAM and majority == HEALTHY and len(self.questions.diseases) > 1:
            return "A majority votes healthy, but a disease stands in the way"
        overruled = outcome == NEEDS_EXAM and majority in (HEALTHY, SICK)
        if overruled and self.ballot.decided and isinstance(self.rule, BudgetedMajority):
            return "A majority agrees, but too weakly for the error budget"
        return self.rule.grounds(outcome)


def vote_columns(ballot: Ballot, decision: Decision) -> dict[str, Labels]:
    """The column `vote_<name>` of each alternative and nested block."""
    words, votes = _votes(ballot, decision)
    return {f"vote_{name}": cast for name, cast in zip(ballot.electorate.names, words[votes.T], strict=True)}


def _votes(ballot: Ballot, decision: Decision) -> tuple[Labels, Ints]:
    """The words for votes, and each node's vote as an index into them. The last word is for the unskilled."""
    questions, votes = ballot.questions, decision.votes
    words = np.array(["healthy", "sick", "unsure", *questions.classes, NO_SKILL], dtype=object)
    if votes is None:  # a plugin's rule need not say how each voted, so show which way the evidence leans
        evidence = ballot.tally.pooled[:, :-1]
        leaning = np.where(evidence[:, :, 0] > 0, SICK, HEALTHY)
        votes = NAMES_CLASS + evidence.argmax(axis=2) if questions.healthy is None else leaning
    if ballot.inner_votes:
        votes = np.column_stack([ballot.inner_votes.get(node, cast) for node, cast in enumerate(votes.T)])
    weights = ballot.electorate.weights[:-1]
    voting = weights.any(axis=1) if questions.healthy is None else weights[:, 0] > 0
    return words, np.where(voting, votes, len(words) - 1)


def _majority(cast: list[int], weights: list[float]) -> int | None:
    """The vote that has more than half of the weight, if one has."""
    return next((vote for vote in set(cast) if _share(vote, cast, weights) > 0.5 + _TIE), None)


def _share(vote: int, cast: list[int], weights: list[float]) -> float:
    return sum(weight for weight, each in zip(weights, cast, strict=True) if each == vote) / sum(weights)


def _count(cast: list[int], weights: list[float], words: Labels) -> str:
    """Count the votes: `5 healthy, 2 unsure`, with their share of the weight where that is unequal."""
    unequal, parts = len(set(weights) - {0.0}) > 1, []
    for vote in sorted(set(cast)):
        share = _share(vote, cast, weights)
        quoted = f" ({share:.0%} of the weight)" if unequal and vote != UNSURE and 0 < share < 1 else ""
        parts.append(f"{cast.count(vote)} {words[vote]}{quoted}")
    return ", ".join(parts)
