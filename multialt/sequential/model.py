"""The sequential model: fitted panels, and a policy that names the next exam."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from multialt.arrays import Bools, Floats, Ints, patient_weights, posterior
from multialt.ensemble.model import EnsembleModel
from multialt.ensemble.panel import Panel
from multialt.ensemble.reasons import vote_columns
from multialt.errors import ConfigError
from multialt.model.description import Description, Exams
from multialt.model.fitted import FittedModel
from multialt.model.information import uninformative_outcomes
from multialt.model.judgement import Belief, Paths
from multialt.notices import Notice
from multialt.parallel import one_blas_thread
from multialt.rules.ballot import Truth
from multialt.rules.base import Decision
from multialt.rules.budget import Budget
from multialt.rules.budgeted_majority import BudgetedMajority
from multialt.schema.encoded import Encoded
from multialt.schema.names import Names
from multialt.sequential.advice import NOT_ASKED, Advice, between_bounds
from multialt.sequential.bounds import HELD_OUT, Bounds, Standing, TextbookBounds
from multialt.sequential.held_out import HeldOutPaths
from multialt.sequential.policy import NO_TEST, Policy, Results
from multialt.sequential.votes import likelihoods_of
from multialt.trust.review import Ground


@dataclass(eq=False)
class SequentialModel(FittedModel):
    """Orders tests one at a time. A blank is a test that has not been done, and is never imputed.

    Attributes
    ----------
    smaller : list of Panel
        The votes on fewer tests, in the order of `policy.panels`.
    full : Panel
        The vote on every test.
    policy : Policy
    bounds_name : str
    path_rule : BudgetedMajority
        The budget and, if the bounds keep it, the cut-offs of whole paths.
    held_out : HeldOutPaths or None
        The rows that set the bounds. They are not saved.
    """

    smaller: list[Panel]
    full: Panel
    policy: Policy
    bounds_name: str
    path_rule: BudgetedMajority
    held_out: HeldOutPaths | None = field(default=None, kw_only=True)

    orders_exams = True

    @property
    def rule(self) -> BudgetedMajority:
        return self.path_rule

    def describe(self) -> Description:
        return replace(
            self.full_panel().describe(),
            budget=self.rule.budget,
            promises=self.rule.promises_ if self.bounds_name == HELD_OUT else [],
            cutoffs=None,
            exams=Exams(
                self.policy.prices,
                self.bounds_name,
                self.policy.min_chance,
                self.policy.cheapest_first,
                self.policy.panels.tests.sum(axis=1).tolist(),
            ),
        )

    def row_keepers(self) -> list[str]:
        keepers = [name for panel in (*self.smaller, self.full) for name in panel.scorers.row_keepers()]
        known = self.guard.distributions
        if known is None or known.patients.sum() - len(self.classes) <= len(self.policy.density.covariance):
            keepers.append("the Gaussian evidence")
        return list(dict.fromkeys(keepers))

    def full_panel(self) -> EnsembleModel:
        return EnsembleModel(self.schema, self.classes, self.questions, self.guard, self.origin, self.full)

    def weigh(self, values: Floats) -> Belief:
        return self._belief(self._standing(values))

    def judge(
        self, encoded: Encoded, unavailable: Iterable[str] = (), ground: Ground | None = None
    ) -> Advice:
        encoded, closed = encoded.without_unavailable()
        closed[:, self.guard.never_measured] = True
        for name in unavailable:
            closed[
                :, Names(self.schema.names).require(name, "among the model's tests, to be unavailable")
            ] = True
        return self._advise(encoded, closed, ground)

    def replay(self, encoded: Encoded) -> Advice:
        encoded, _ = encoded.without_unavailable()
        prices = self.policy.prices
        available = ~encoded.blank & (~self.guard.never_measured | (prices.cost == 0))
        held = available & (prices.cost == 0)
        tests, records = [], []
        with one_blas_thread():
            for rows, step in self.policy.walk(self._results(encoded), available):
                records.append(np.full((5, len(held)), np.nan))
                records[-1][:, rows] = (
                    *between_bounds(self.policy, step.standing),
                    prices.spent(held[rows]),
                    step.worth,
                )
                tests.append(np.full(len(held), NO_TEST))
                tests[-1][rows] = step.test
                going = step.test != NO_TEST
                held[rows[going], step.test[going]] = True
        paths = Paths(np.column_stack(tests)[:, :-1], prices.spent(held), *np.stack(records, axis=2))
        return replace(self._advise(encoded.blanked(~held), ~available, None), paths=paths)

    def progress(self, encoded: Encoded, unavailable: Iterable[str] = ()) -> pd.DataFrame:
        advice = self.judge(encoded, unavailable, Ground())
        evidence, low, high = between_bounds(self.policy, advice.step.standing)
        columns = {
            "spent": self.policy.prices.spent(advice.held),
            "tests": advice.held.sum(axis=1),
            "evidence": evidence,
            "low": low,
            "high": high,
            "next_price": advice.next_prices(),
            "doubted": np.isin(np.arange(len(encoded)), list(advice.doubts)),
        }
        return pd.DataFrame(columns)

    def with_budget(self, budget: Budget) -> Self:
        if self.held_out is None:
            raise ConfigError(
                "Only a model that was fitted in this process can change its budget. Fit it again."
            )
        rule = BudgetedMajority(*budget)
        with one_blas_thread():
            if self.bounds_name == HELD_OUT:
                bounds, outcomes, notices = self.held_out.bounds(self.policy, rule)
            else:
                bounds = TextbookBounds.named(
                    self.bounds_name, self.questions, budget, len(self.schema.columns)
                )
                outcomes = self.held_out.advised(replace(self.policy, bounds=bounds))[1]
                notices = [Notice.of("textbook-bounds", bounds=self.bounds_name)]
        notices += uninformative_outcomes(self.questions, self.held_out.truth, outcomes)
        return replace(self, policy=replace(self.policy, bounds=bounds), path_rule=rule, notices=notices)

    def recalibrated(
        self, encoded: Encoded, y: Ints, groups: Ints | None, prevalence: float | None = None
    ) -> Self:
        values = self.full.scorers.tamed(encoded.values)
        full, _ = self.full.with_subgroups_of(self.schema).recalibrated(values, y, groups, prevalence)
        smaller = [
            panel.recalibrated(values[:, tests], y, groups, None)[0]
            for panel, tests in zip(self.smaller, self.policy.panels.tests, strict=False)
        ]
        sizes = np.bincount(y, patient_weights(groups, len(y)))
        policy = replace(
            self.policy,
            shares=sizes / sizes.sum(),
            density=self.policy.density.recentred(values, y),
            strata=full.strata,
        )
        if len(full.strata.names) > len(self.policy.strata.names):
            policy = replace(policy, bounds=Bounds.never(self.questions, len(full.strata.names)))
        held_out = HeldOutPaths.unseen(policy, values, Truth(y, groups, full.strata.names), self.rule.budget)
        for panel in [*smaller, full][: len(self.policy.panels.gains)]:
            held_out.add_vote(likelihoods_of(panel, panel.held_out_rows()[0]))
        if self.bounds_name == HELD_OUT:
            policy = held_out.sharpened(policy)
        return replace(self, smaller=smaller, full=full, policy=policy, held_out=held_out).with_budget(
            self.rule.budget
        )

    def probe_answers(self, rows: Floats) -> Floats:
        answers: list[Any] = [self.full.probe_answers(rows)]
        for values in (rows, np.where(np.arange(rows.shape[1]) % 2, rows, np.nan)):
            held = ~np.isnan(values)
            step = self.policy.step(self._results(Encoded(values)), held, ~held)
            outcomes = self.policy.bounds.decide(step.standing)[0].outcomes
            answers += [
                step.standing.evidence,
                *np.tanh(between_bounds(self.policy, step.standing)),
                outcomes,
            ]
            answers += [step.test, self.policy.prices.spent(held)]
        return np.column_stack(answers)

    def _advise(self, encoded: Encoded, unavailable: Bools, ground: Ground | None) -> Advice:
        held = ~encoded.blank
        open = ~held & ~unavailable
        review = self.review(encoded, self._decide, ground)
        with one_blas_thread():
            step = self.policy.step(self._results(encoded, review.values()), held, open)
        decision, forced = self.policy.bounds.decide(step.standing)
        belief = self._belief(step.standing)
        verdict = review.verdict(decision, belief.probabilities)
        forced[list(verdict.doubts)] = False
        return Advice(
            self.questions,
            encoded,
            belief,
            *verdict,
            tests=self.schema.columns,
            policy=self.policy,
            step=step,
            forced=forced,
            held=held,
            open=open,
            votes=lambda: self._votes(encoded.values),
        )

    def _standing(self, values: Floats) -> Standing:
        held = ~np.isnan(values)
        with one_blas_thread():
            return self.policy.step(self._results(Encoded(values)), held, np.zeros_like(held)).standing

    def _decide(self, values: Floats) -> Decision:
        return self.policy.bounds.decide(self._standing(values))[0]

    def _belief(self, standing: Standing) -> Belief:
        return Belief(standing.evidence, posterior(standing.likelihoods, self.full.weighing.shares))

    def _results(self, encoded: Encoded, values: Floats | None = None) -> Results:
        """Prepare rows. A result that is unreadable, implausible or left out of `values` is refused."""
        values = self.full.scorers.tamed(encoded.values if values is None else values)
        voted = np.zeros((len(values), len(self.policy.panels.gains), len(self.classes)))
        for index, (panel, rows, tests) in self._voting(values):
            voted[rows, index] = likelihoods_of(panel, panel.ballot(values[rows][:, tests]))
        return self.policy.results(values, voted, ~encoded.blank & (values != encoded.values))

    def _votes(self, values: Floats) -> dict[str, Any]:
        """How each alternative votes on the largest panel in hand, at that panel's own cut-offs."""
        names = self.full.weighing.electorate.names
        votes = {f"vote_{name}": np.full(len(values), NOT_ASKED, object) for name in names}
        for _, (panel, rows, tests) in self._voting(values):
            ballot = panel.ballot(values[rows][:, tests])
            for name, cast in vote_columns(ballot, panel.ruling(ballot)).items():
                votes[name][rows] = cast
        return votes

    def _voting(self, values: Floats) -> Iterator[tuple[int, tuple[Panel, Ints, Bools]]]:
        """For each panel that some rows have in hand: its place, and the panel, those rows and its tests."""
        panels = self.policy.panels
        for index, complete in enumerate(panels.complete(~np.isnan(values)).T):
            if complete.any():
                yield (
                    index,
                    ([*self.smaller, self.full][index], np.flatnonzero(complete), panels.tests[index]),
                )
