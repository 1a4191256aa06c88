"""The plain model: one vote on all the measurements, behind a guard."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from multialt.arrays import Floats, Ints
from multialt.cohort.cohort import Cohort
from multialt.config.entries import parse_alternatives
from multialt.config.settings import Config
from multialt.ensemble.panel import Panel
from multialt.ensemble.reasons import VoteJudgement
from multialt.ensemble.scorers import Progress
from multialt.ensemble.voters import columns_seen
from multialt.errors import ConfigError
from multialt.model.description import Description, Member
from multialt.model.fitted import FittedModel, Origin, ask
from multialt.model.judgement import Belief
from multialt.rules.ballot import Ballot
from multialt.rules.base import Decision, Rule
from multialt.rules.budget import Budget
from multialt.rules.budgeted_majority import BudgetedMajority
from multialt.schema.encoded import Encoded
from multialt.schema.labels import match_label
from multialt.trust.guard import Guard
from multialt.trust.review import Ground, Review

UNSEEN = "no alternative sees it"


@dataclass(eq=False)
class EnsembleModel(FittedModel):
    """A panel's vote, as far as the guard lets it stand."""

    panel: Panel

    @classmethod
    def fit(cls, cohort: Cohort, config: Config, progress: Progress | None = None) -> Self:
        cohort.check_classes()
        _refuse_cutoffs_by_left_out(cohort, config.decision.cutoffs_by)
        questions = ask(cohort, config.data.healthy_class, config.data.differential)
        guard = Guard.fit(cohort, cohort.y, questions.healthy, config.data.ranges)
        panel, notices = Panel.fit(cohort, questions, guard.plausible, config, progress)
        return cls(
            cohort.schema,
            cohort.classes,
            questions,
            guard,
            Origin.of(cohort, config.data),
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
            calibration=weighing.calibration,
            pooling=weighing.pooling,
            block_rules={level.name: level.rule_name for level in self.panel.levels},
        )

    def row_keepers(self) -> list[str]:
        return self.panel.scorers.row_keepers()

    def full_panel(self) -> Self:
        return self

    def weigh(self, values: Floats) -> Belief:
        ballot = self.panel.ballot(values)
        return Belief(ballot.evidence, ballot.probabilities)

    def judge(
        self, encoded: Encoded, unavailable: Iterable[str] = (), ground: Ground | None = None
    ) -> VoteJudgement:
        if unavailable:
            raise ConfigError("--unavailable is for a model that was fitted with --costs. Leave it out.")
        review = self.review(encoded, self.panel.decide, ground)
        return self._judged(review, self.panel.ballot(review.values()))

    def judge_ballot(self, encoded: Encoded, ballot: Ballot) -> VoteJudgement:
        """Judge rows whose ballot is at hand, as it is when only the budget has changed."""
        return self._judged(self.review(encoded, self.panel.decide, None), ballot)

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

    def recalibrated(
        self, encoded: Encoded, y: Ints, groups: Ints | None, prevalence: float | None = None
    ) -> Self:
        panel, notices = self.panel.with_subgroups_of(self.schema).recalibrated(
            encoded.values, y, groups, prevalence
        )
        return replace(self, panel=panel, notices=notices)

    def probe_answers(self, rows: Floats) -> Floats:
        return self.panel.probe_answers(rows)

    def _judged(self, review: Review, ballot: Ballot) -> VoteJudgement:
        verdict = review.verdict(self.panel.ruling(ballot), ballot.probabilities)
        belief = Belief(ballot.evidence, ballot.probabilities)
        return VoteJudgement(self.questions, review.encoded, belief, *verdict, ballot, self.rule)


def _refuse_cutoffs_by_left_out(cohort: Cohort, cutoffs_by: str | None) -> None:
    """Evaluation takes the site for `cutoffs_by`, so its settings may well be given to a fit."""
    if cutoffs_by is None or cutoffs_by in cohort.schema.names:
        return
    if (place := match_label(cutoffs_by, cohort.left_out)) is not None:
        raise ConfigError(
            f"cutoffs_by: '{cutoffs_by}' is left out ({list(cohort.left_out.values())[place]}). For a site, "
            "fit without cutoffs_by and run 'multialt adapt' at each one. To keep the column, give it the "
            "role 'categorical' under 'columns'."
        )


def fit_plain(cohort: Cohort, config: Config, progress: Progress | None = None) -> EnsembleModel:
    """Fit the plain model. A column that no alternative sees is neither required of a patient nor guarded."""
    seen = None
    if config.alternatives is not None:
        entries = parse_alternatives(config.alternatives, config.decision.rule_and_options()[0])
        seen = columns_seen(entries, cohort.schema)
    if seen is None:
        return EnsembleModel.fit(cohort, config, progress)
    if config.decision.cutoffs_by is not None:
        seen.add(cohort.schema.place_of(config.decision.cutoffs_by, "cutoffs_by"))
    ranges = {
        name: ends
        for name, ends in config.data.ranges.items()
        if cohort.schema.place_of(name, "ranges") in seen
    }
    unseen = {name: UNSEEN for place, name in enumerate(cohort.schema.names) if place not in seen}
    cohort = cohort.of_columns(np.array(sorted(seen)))
    cohort = replace(cohort, schema=replace(cohort.schema, constants=[]), left_out=cohort.left_out | unseen)
    return EnsembleModel.fit(
        cohort, replace(config, data=config.data.model_copy(update={"ranges": ranges})), progress
    )
