"""The plain model: one vote on all the measurements, behind a guard."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from multialt.arrays import Floats, Ints
from multialt.cohort.cohort import Cohort
from multialt.config.settings import Config
from multialt.ensemble.panel import Panel
from multialt.ensemble.reasons import VoteJudgement
from multialt.ensemble.scorers import Progress
from multialt.errors import ConfigError
from multialt.model.description import Description, Member
from multialt.model.fitted import FittedModel, Origin, ask
from multialt.model.judgement import Belief
from multialt.rules.ballot import Ballot
from multialt.rules.base import Decision, Rule
from multialt.rules.budget import Budget
from multialt.rules.budgeted_majority import BudgetedMajority
from multialt.schema.encoded import Encoded
from multialt.trust.guard import Guard


@dataclass(eq=False)
class EnsembleModel(FittedModel):
    """A panel's vote, as far as the guard lets it stand."""

    panel: Panel

    @classmethod
    def fit(cls, cohort: Cohort, config: Config, progress: Progress | None = None) -> Self:
        cohort.check_classes()
        questions = ask(cohort, config.data.healthy, config.data.differential)
        guard = Guard.fit(cohort.schema, cohort.values, cohort.y, config.data.ranges)
        panel, notices = Panel.fit(cohort, questions, guard.plausible, config, progress)
        return cls(
            cohort.schema,
            cohort.classes,
            questions,
            guard,
            Origin.of(cohort, config.data.subject),
            panel,
            notices=notices,
        )

    @property
    def rule(self) -> Rule:
        return self.panel.rule

    def describe(self) -> Description:
        rule = self.rule if isinstance(self.rule, BudgetedMajority) else None
        weighing = self.panel.weighing
        scorers = self.panel.scorers
        strata = self.panel.strata.column
        return Description(
            rule=self.panel.rule_name,
            rule_options={}
            if rule
            else {k: v for k, v in vars(self.rule).items() if "_" not in (k[0], k[-1])},
            budget=None if rule is None else rule.budget,
            promises=[] if rule is None else rule.promises_,
            cutoffs=None if rule is None else (rule.low_, rule.high_),
            cutoffs_by=None if strata is None else self.schema.columns[strata].name,
            prevalence=weighing.prevalence,
            electorate=weighing.electorate,
            learns_weights=weighing.learns_weights,
            members=[
                Member(v.name, v.estimator, scorers.preparations[v.preparation]) for v in scorers.voters
            ],
        )

    def full_panel(self) -> Self:
        return self

    def weigh(self, values: Floats) -> Belief:
        ballot = self.panel.ballot(values)
        return Belief(ballot.evidence, ballot.probabilities)

    def judge(self, encoded: Encoded, unavailable: Iterable[str] = ()) -> VoteJudgement:
        if unavailable:
            raise ConfigError("--unavailable is for a model that was fitted with --costs. Leave it out.")
        return self.judge_ballot(encoded, self.panel.ballot(encoded.values))

    def judge_ballot(self, encoded: Encoded, ballot: Ballot) -> VoteJudgement:
        """Judge rows whose ballot is at hand, as it is when only the budget has changed."""
        decision = self.panel.ruling(ballot)
        doubts = self.guard.doubts(
            encoded, self.schema, decision, self.questions.healthy, self.panel.decide, True
        )
        belief = Belief(ballot.evidence, ballot.probabilities)
        return VoteJudgement(
            self.questions, encoded, belief, decision.referring(doubts), doubts, ballot, self.rule
        )

    def unguarded(self, values: Floats) -> tuple[Belief, Decision]:
        """What the vote alone makes of encoded rows."""
        ballot = self.panel.ballot(values)
        return Belief(ballot.evidence, ballot.probabilities), self.panel.ruling(ballot)

    def rulings_alone(self, ballot: Ballot) -> list[Decision]:
        """What each alternative and nested block would decide by itself, with no guard."""
        return self.panel.rulings_alone(ballot)

    def with_budget(self, budget: Budget) -> Self:
        panel, notices = self.panel.with_rule(BudgetedMajority(*budget))
        return replace(self, panel=panel, notices=notices)

    def recalibrated(self, encoded: Encoded, y: Ints, groups: Ints | None) -> Self:
        panel, notices = self.panel.recalibrated(encoded.values, y, groups)
        return replace(self, panel=panel, notices=notices)

    def probe_answers(self, rows: Floats) -> Floats:
        return self.panel.probe_answers(rows)
