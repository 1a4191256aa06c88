"""A judgement of some rows, and the table of diagnoses that tells it in words."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.internals import create_dataframe_from_blocks  # type: ignore[import-not-found, unused-ignore]

from multialt.arrays import Floats, Ints, Labels, for_each_row
from multialt.errors import listed
from multialt.rules.ballot import Ballot
from multialt.rules.base import HEALTHY, NAMES_CLASS, NEEDS_EXAM, OUTCOMES, SICK, UNSURE, Decision, Rule

_OUTCOMES = np.array(OUTCOMES, dtype=object)
NO_SKILL = "no-skill"


@dataclass(eq=False)
class Judgement:
    """The numbers behind some diagnoses.

    `decision` is final: each row in `doubts` was referred by a guard, for the reasons given there.
    """

    ballot: Ballot
    decision: Decision
    doubts: dict[int, list[str]]

    def __post_init__(self) -> None:
        if self.doubts:
            self.decision.outcomes[list(self.doubts)] = NEEDS_EXAM
            self.decision.candidates[list(self.doubts)] = True

    def probability_and_ratio(self) -> tuple[Floats, Floats]:
        """The probability of being sick, and its likelihood ratio. With no healthy class, the likeliest's."""
        ballot = self.ballot
        if ballot.questions.healthy is not None:
            return ballot.probabilities[:, ballot.questions.diseases].sum(axis=1).clip(max=1), np.exp(
                ballot.evidence[:, 0]
            )
        likeliest = np.arange(len(ballot.evidence)), ballot.probabilities.argmax(axis=1)
        return ballot.probabilities[likeliest], np.exp(ballot.evidence[likeliest])


def diagnosis_columns(judgement: Judgement, rule: Rule, classes: Labels) -> dict[str, Any]:
    """The columns of a diagnosis after the id, each as an array of objects or of floats."""
    decision, questions = judgement.decision, judgement.ballot.questions
    named = (decision.outcomes == SICK) & (decision.candidates.sum(axis=1) == 1)
    diagnoses = np.array([*classes.tolist(), None], dtype=object)
    probability, ratio = judgement.probability_and_ratio()
    words, votes = _votes(judgement)
    return {
        "outcome": _OUTCOMES[decision.outcomes],
        "diagnosis": diagnoses[np.where(named, decision.candidates.argmax(axis=1), -1)],
        "candidates": for_each_row(
            lambda left: "; ".join(compress(questions.classes, left)), decision.candidates
        ),
        "probability": probability,
        "likelihood_ratio": ratio,
        "reason": _reasons(judgement, rule, words, votes),
        **dict(
            zip((f"vote_{name}" for name in judgement.ballot.electorate.names), words[votes.T], strict=True)
        ),
    }


def as_table(columns: Mapping[str, Any], index: "pd.Index[Any]") -> pd.DataFrame:
    """Make the DataFrame from two blocks. Its constructor would take longer than one patient's diagnosis."""
    arrays, blocks = list(columns.values()), []
    for dtype in (float, object):
        places = [place for place, array in enumerate(arrays) if (array.dtype == float) == (dtype is float)]
        blocks.append((np.array([arrays[place] for place in places], dtype=dtype), np.array(places)))
    table: pd.DataFrame = create_dataframe_from_blocks(blocks, index, _header(tuple(columns)).view())
    return table


@functools.lru_cache(maxsize=16)
def _header(names: tuple[str, ...]) -> "pd.Index[str]":
    return pd.Index(names)


def _votes(judgement: Judgement) -> tuple[Labels, Ints]:
    """The words for votes, and each node's vote as an index into them. The last word is for the unskilled."""
    electorate, votes = judgement.ballot.electorate, judgement.decision.votes
    questions = judgement.ballot.questions
    words = np.array(["healthy", "sick", "unsure", *questions.classes, NO_SKILL], dtype=object)
    if votes is None:  # a plugin's rule need not say how each voted, so show which way the evidence leans
        evidence = judgement.ballot.tally.pooled[:, :-1]
        leaning = np.where(evidence[:, :, 0] > 0, SICK, HEALTHY)
        votes = NAMES_CLASS + evidence.argmax(axis=2) if questions.healthy is None else leaning
    weights = electorate.weights[:-1]
    voting = weights.any(axis=1) if questions.healthy is None else weights[:, 0] > 0
    return words, np.where(voting, votes, len(words) - 1)


def _reasons(judgement: Judgement, rule: Rule, words: Labels, votes: Ints) -> Labels:
    decision, ballot = judgement.decision, judgement.ballot
    questions, members = ballot.questions, ballot.electorate.blocks[-1]
    # With no healthy class the weights differ by question, so no single share can be quoted.
    weights = (
        [1.0] * len(members) if questions.healthy is None else ballot.electorate.weights[members, 0].tolist()
    )

    def reason(facts: list[int]) -> str:
        outcome, cast, left = facts[0], facts[1 : 1 + len(members)], facts[1 + len(members) :]
        if min(cast) == len(words) - 1:
            return "No alternative showed any skill on the training cohort."
        grounds = rule.grounds(outcome)
        if questions.healthy is None and outcome == SICK and sum(left) == 1:
            grounds = f"Every class but {questions.classes[left.index(True)]} is ruled out"
        text = f"{grounds}. Votes: {_count(cast, weights, words)}."
        if len(questions.diseases) == 1 or outcome == HEALTHY or sum(left) == 1:
            return text
        diseases = listed(questions.classes[index] for index in questions.diseases if left[index])
        return f"{text} Not ruled out: {diseases}." if diseases else f"{text} No known disease fits."

    reasons = for_each_row(reason, decision.outcomes, votes[:, members], decision.candidates)
    for row, doubts in judgement.doubts.items():
        reasons[row] = f"Cannot be judged: {'; '.join(doubts)}."
    return reasons


def _count(cast: list[int], weights: list[float], words: Labels) -> str:
    """Count the votes: `5 healthy, 2 unsure`, with their share of the weight where that is unequal."""
    unequal, parts = len(set(weights) - {0.0}) > 1, []
    for vote in sorted(set(cast)):
        share = sum(weight for weight, each in zip(weights, cast, strict=True) if each == vote) / sum(weights)
        quoted = f" ({share:.0%} of the weight)" if unequal and vote != UNSURE and 0 < share < 1 else ""
        parts.append(f"{cast.count(vote)} {words[vote]}{quoted}")
    return ", ".join(parts)
