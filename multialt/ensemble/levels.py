"""Nested blocks that decide by a rule of their own, and pass up one vote."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from multialt import registry
from multialt.arrays import Bools, Floats, Ints, groups_of
from multialt.config.entries import Entry
from multialt.ensemble.weighing import Weighing
from multialt.errors import blaming
from multialt.notices import Notice
from multialt.numerics.sampling import patient_folds, splits
from multialt.rules.ballot import Ballot, Questions, Truth
from multialt.rules.base import HEALTHY, NAMES_CLASS, SICK, UNSURE, Decision, Rule, fit_rule
from multialt.rules.electorate import Electorate

_FOLDS = 5


class Planned(NamedTuple):
    """A block's node in the whole electorate, and its rule."""

    node: int
    rule_name: str
    rule: Rule


@dataclass(eq=False)
class Level:
    """A fitted block with a rule. It weighs its members as if there were no others.

    Attributes
    ----------
    nodes : list of int
        In the whole electorate: all that is inside the block, and then the block itself.
    notices : list of Notice
        What its rule had to say.
    """

    name: str
    nodes: list[int]
    weighing: Weighing
    rule_name: str
    rule: Rule
    notices: list[Notice]

    @property
    def planned(self) -> Planned:
        return Planned(self.nodes[-1], self.rule_name, self.rule)

    @property
    def alternatives(self) -> list[int]:
        return self.nodes[: self.weighing.electorate.alternatives]

    @property
    def culprit(self) -> str:
        return f"The rule '{self.rule_name}' of the block '{self.name}'"


class Poll(NamedTuple):
    """The alternatives' `scores` of some rows and, if the outermost rule counts them, their `choices`."""

    scores: Floats
    choices: Ints | None


def plan_levels(entries: Sequence[Entry], electorate: Electorate) -> list[Planned]:
    """The blocks that have a rule, from the inside out."""
    planned = []
    for entry in entries:
        planned += plan_levels(entry.members, electorate)
        if entry.rule is not None:
            kind, options = entry.rule
            planned.append(Planned(electorate.names.index(entry.name), kind.name, kind.factory(**options)))
    return planned


def voting_regardless(planned: Sequence[Planned], electorate: Electorate, outermost: Rule) -> Bools:
    """Mark the alternatives that vote even without skill: those whose nearest rule counts choices."""
    marked = np.full(len(electorate.weights), outermost.uses_choices)
    for node, _, rule in reversed(planned):
        marked[electorate.part(node)[1]] = rule.uses_choices
    return marked[: electorate.alternatives]


def fit_levels(
    planned: Sequence[Planned],
    scores: Floats,
    truth: Truth,
    questions: Questions,
    electorate: Electorate,
    *,
    learns_weights: bool,
    regardless: Bools,
    prevalence: float | None,
) -> tuple[list[Level], dict[int, Floats]]:
    """Fit each block's rule on held-out `scores`, and return the blocks with their sides on those rows."""
    truth = Truth(truth.y, truth.groups, [""])  # subgroups are for the outermost rule
    levels: list[Level] = []
    decided: dict[int, Floats] = {}
    for node, rule_name, rule in planned:
        part, nodes = electorate.part(node)
        alternatives = nodes[: part.alternatives]
        inside = _inside(decided, nodes)
        weighing, tally = Weighing.fit(
            scores[:, alternatives],
            truth,
            questions,
            part,
            learns_weights=learns_weights,
            regardless=regardless[alternatives],
            prevalence=prevalence,
            decided=inside,
        )
        choices = scores[:, alternatives].argmax(axis=2) if rule.uses_choices else None
        ballot = weighing.ballot(tally, choices, np.zeros(len(scores), dtype=np.intp), inside)
        level = Level(electorate.names[node], nodes, weighing, rule_name, copy.deepcopy(rule), [])
        with blaming(level.culprit):
            said = fit_rule(level.rule, ballot, truth)
            decided[node] = _held_out_sides(level.rule, ballot, truth)
        level.notices = [
            Notice.of("in-block", block=level.name, told=notice)
            for notice in said
            if notice.code != "no-budget"  # that is for the outermost rule to keep
        ]
        levels.append(level)
    return levels, decided


def decide_levels(levels: Sequence[Level], poll: Poll) -> tuple[dict[int, Floats], dict[int, Ints]]:
    """Let each block decide. Returns `Ballot.decided` and `Ballot.inner_votes`."""
    decided: dict[int, Floats] = {}
    votes: dict[int, Ints] = {}
    for level in levels:
        inside = _inside(decided, level.nodes)
        tally = level.weighing.tally(poll.scores[:, level.alternatives], inside)
        strata = np.zeros(len(poll.scores), dtype=np.intp)
        ballot = level.weighing.ballot(tally, _choices(level, levels, poll), strata, inside)
        with blaming(level.culprit):
            decision = level.rule.decide(ballot).checked(ballot)
        decided[level.nodes[-1]] = _sides(ballot.questions, decision)
        if decision.votes is not None:
            votes = dict(zip(level.nodes[:-1], decision.votes.T, strict=True)) | votes
        votes[level.nodes[-1]] = _as_vote(ballot.questions, decision)
    return decided, votes


def _choices(level: Level, levels: Sequence[Level], poll: Poll) -> Ints | None:
    """Held-out rows have scores and no `predict`. A rule above that learnt from them needs the same now."""
    if not level.rule.uses_choices:
        return None
    above = [other.rule for other in levels if level.nodes[-1] in other.nodes]
    if poll.choices is not None and all(rule.uses_choices for rule in above):
        return poll.choices[:, level.alternatives]
    return np.asarray(poll.scores[:, level.alternatives].argmax(axis=2))


def _held_out_sides(fitted: Rule, ballot: Ballot, truth: Truth) -> Floats:
    """A plugin's rule may learn its rows by heart, so each fold is decided by a fit without it.

    Ours learn no more than a cut-off, which in a smaller fold might decide nobody and so hide its errors.
    """
    kind = registry.installed().kind_of(fitted)
    if kind is not None and kind.package == "multialt":
        return _sides(ballot.questions, fitted.decide(ballot))
    sides = np.empty(ballot.evidence.shape)
    for train, test in splits(patient_folds(truth.y, truth.groups, _FOLDS)):
        rule = copy.deepcopy(fitted)
        rule.fit(ballot.of_rows(train), Truth(truth.y[train], groups_of(truth.groups, train), truth.strata))
        unseen = ballot.of_rows(test)
        sides[test] = _sides(ballot.questions, rule.decide(unseen).checked(unseen))
    return sides


def _inside(decided: dict[int, Floats], nodes: list[int]) -> dict[int, Floats]:
    """The decided blocks among `nodes`, by their places there."""
    return {place: decided[node] for place, node in enumerate(nodes) if node in decided}


def _sides(questions: Questions, decision: Decision) -> Floats:
    """A decision's answer to each question: 1 for yes, -1 for no and 0 for unsure."""
    sick = decision.outcomes == SICK
    left = decision.candidates[:, questions.diseases]
    named = sick & (left.sum(axis=1) == 1)
    sides = np.empty((len(sick), questions.count))
    sides[:, questions.of_diseases] = np.where(left, named[:, None], -1)
    if questions.healthy is not None:
        sides[:, 0] = np.where(decision.outcomes == HEALTHY, -1, sick)
    return sides


def _as_vote(questions: Questions, decision: Decision) -> Ints:
    if questions.healthy is not None:
        return decision.outcomes
    named = (decision.outcomes == SICK) & (decision.candidates.sum(axis=1) == 1)
    return np.where(named, NAMES_CLASS + decision.candidates.argmax(axis=1), UNSURE)
