"""The vote on one set of measurements: its alternatives, their weighing and the rule. It has no guard."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from multialt.arrays import Floats, Ints
from multialt.cohort.cohort import Cohort
from multialt.config.entries import parse_alternatives
from multialt.config.settings import Config
from multialt.ensemble.levels import (
    Level,
    Planned,
    Poll,
    decide_levels,
    fit_levels,
    plan_levels,
    voting_regardless,
)
from multialt.ensemble.scorers import Progress, Scorers
from multialt.ensemble.voters import build_electorate, build_voters
from multialt.ensemble.weighing import Weighing
from multialt.errors import ConfigError, blaming
from multialt.model.information import uninformative_outcomes
from multialt.notices import Notice
from multialt.parallel import one_blas_thread
from multialt.rules.ballot import Ballot, Questions, Strata, Truth
from multialt.rules.base import Decision, Rule, fit_rule
from multialt.rules.electorate import Electorate, Tally
from multialt.schema.schema import Schema


@dataclass(eq=False)
class Panel:
    """A fitted vote.

    Attributes
    ----------
    rule_name : str
    strata : Strata
    levels : list of Level
        The nested blocks that have a rule of their own, from the inside out.
    held_out : (Ballot, Truth) or None
        The rows that set the cut-offs. They are not saved.
    """

    scorers: Scorers
    weighing: Weighing
    rule_name: str
    rule: Rule
    strata: Strata
    levels: list[Level]
    held_out: tuple[Ballot, Truth] | None = field(default=None, kw_only=True)

    @classmethod
    def fit(
        cls,
        cohort: Cohort,
        questions: Questions,
        ranges: Floats,
        config: Config,
        progress: Progress | None = None,
    ) -> tuple[Self, list[Notice]]:
        """Fit the alternatives, weigh them and fit the rule. `ranges` are as in `Scorers`."""
        kind, options = config.decision.rule_and_options()
        rule: Rule = kind.factory(**options)
        entries = parse_alternatives(config.alternatives, kind)
        strata = strata_of(cohort.schema, config.decision.cutoffs_by, rule)
        scorers = Scorers(
            cohort.classes, *build_voters(entries, cohort.schema, config.evaluation.seed), ranges
        )
        is_standard = config.alternatives is None and not rule.uses_choices
        weights = config.decision.weights
        truth = Truth(cohort.y, cohort.groups, strata.names)
        electorate = build_electorate(entries, questions.count)
        with one_blas_thread():
            scores = scorers.fit(cohort.values, cohort.schema.levels, cohort.y, cohort.groups, progress)
            weighing, levels, ballot = _weigh(
                Poll(scores, scores.argmax(axis=2) if rule.uses_choices else None),
                truth,
                strata.of(cohort.values),
                questions=questions,
                electorate=electorate,
                planned=plan_levels(entries, electorate),
                rule=rule,
                learns_weights=weights == "learned" or (weights == "auto" and is_standard),
                prevalence=config.data.prevalence,
            )
        panel = cls(scorers, weighing, kind.name, rule, strata, levels, held_out=(ballot, truth))
        return panel.with_rule(rule)

    def recalibrated(
        self, values: Floats, y: Ints, groups: Ints | None, prevalence: float | None
    ) -> tuple[Self, list[Notice]]:
        """Weigh the alternatives and fit the rules again, on rows that the alternatives never saw."""
        truth = Truth(y, groups, self.strata.names)
        weighing, levels, ballot = _weigh(
            Poll(*self.scorers.poll(values, self.rule.uses_choices)),
            truth,
            self.strata.of(values),
            questions=self.weighing.questions,
            electorate=self.weighing.electorate,
            planned=[level.planned for level in self.levels],
            rule=self.rule,
            learns_weights=self.weighing.learns_weights,
            prevalence=prevalence,
        )
        panel = replace(self, weighing=weighing, levels=levels, held_out=(ballot, truth))
        return panel.with_rule(copy.deepcopy(self.rule))

    def with_subgroups_of(self, schema: Schema) -> Self:
        """A copy to recalibrate, in which each category that `cutoffs_by` has in `schema` is a subgroup."""
        if self.strata.column is None:
            return self
        return replace(self, strata=strata_of(schema, schema.columns[self.strata.column].name, self.rule))

    def with_rule(self, rule: Rule) -> tuple[Self, list[Notice]]:
        """A copy in which `rule` has been fitted to the held-out rows, and what its users should know."""
        ballot, truth = self.held_out_rows()
        with blaming(f"The rule '{self.rule_name}'"):
            said = fit_rule(rule, ballot, truth)
        panel = replace(self, rule=rule)
        return panel, [
            *said,
            *(notice for level in self.levels for notice in level.notices),
            *self.weighing.unskilled(),
            *uninformative_outcomes(ballot.questions, truth, panel.ruling(ballot).outcomes),
        ]

    def held_out_rows(self) -> tuple[Ballot, Truth]:
        if self.held_out is None:
            raise ConfigError(
                "Only a model that was fitted in this process can change its budget. Fit it again."
            )
        return self.held_out

    def ballot(self, values: Floats) -> Ballot:
        """Put encoded rows to the alternatives."""
        poll = Poll(*self.scorers.poll(values, self.rule.uses_choices))
        decided, inner_votes = decide_levels(self.levels, poll)
        tally = self.weighing.tally(poll.scores, decided)
        ballot = self.weighing.ballot(tally, poll.choices, self.strata.of(values), decided)
        ballot.inner_votes = inner_votes
        return ballot

    def ruling(self, ballot: Ballot) -> Decision:
        with blaming(f"The rule '{self.rule_name}'"):
            return self.rule.decide(ballot).checked(ballot)

    def decide(self, values: Floats) -> Decision:
        return self.ruling(self.ballot(values))

    def rulings_alone(self, ballot: Ballot) -> list[Decision]:
        """What each alternative and nested block would decide by itself, at cut-offs of its own."""
        held_out, truth = self.held_out_rows()
        rule = copy.copy(self.rule)
        decisions = []
        for node in range(len(ballot.electorate.names)):
            rule.fit(_only(held_out, node), truth)
            decisions.append(rule.decide(_only(ballot, node)))
        return decisions

    def probe_answers(self, rows: Floats) -> Floats:
        ballot = self.ballot(rows)
        decision = self.ruling(ballot)
        evidence = ballot.tally.pooled.reshape(len(rows), -1)
        return np.column_stack([evidence, ballot.probabilities, decision.outcomes, decision.candidates])


def strata_of(schema: Schema, cutoffs_by: str | None, rule: Rule) -> Strata:
    """The subgroups that are to have cut-offs of their own."""
    if cutoffs_by is None:
        return Strata(None, [""])
    place = schema.place_of(cutoffs_by, "cutoffs_by")
    column = schema.columns[place]
    if column.categories is None or not hasattr(rule, "max_missed"):
        raise ConfigError(
            f"cutoffs_by needs a rule with a budget and a categorical column. If '{cutoffs_by}' holds codes, "
            "list it as categorical under 'columns'."
        )
    return Strata(place, [f"with {column.name} = {category}" for category in column.categories])


def _weigh(
    poll: Poll,
    truth: Truth,
    strata: Ints,
    *,
    questions: Questions,
    electorate: Electorate,
    planned: Sequence[Planned],
    rule: Rule,
    learns_weights: bool,
    prevalence: float | None,
) -> tuple[Weighing, list[Level], Ballot]:
    """Learn all that lies between held-out scores and the outermost `rule`, and return that rule's ballot."""
    regardless = voting_regardless(planned, electorate, rule)
    rows = poll.scores, truth, questions, electorate
    levels, decided = fit_levels(
        planned, *rows, learns_weights=learns_weights, regardless=regardless, prevalence=prevalence
    )
    weighing, tally = Weighing.fit(
        *rows, learns_weights=learns_weights, regardless=regardless, prevalence=prevalence, decided=decided
    )
    return weighing, levels, weighing.ballot(tally, poll.choices, strata, decided)


def _only(ballot: Ballot, node: int) -> Ballot:
    tally = ballot.tally
    return replace(
        ballot, tally=Tally(tally.lower[:, [node]], tally.upper[:, [node]], tally.pooled[:, [node]])
    )
