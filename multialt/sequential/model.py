"""The estimator that names the next exam, and stops once the answer is clear."""

import copy
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from multialt.arrays import Bools, Floats, Ints, patient_weights
from multialt.cohort.preparation import Preparation
from multialt.cohort.schema import Encoded
from multialt.config.sections import DEFAULT_RULE
from multialt.config.sequential import MIN_CHANCE, BoundsName, EvidenceName, OrderName, Sequential
from multialt.config.settings import Config, load_config
from multialt.ensemble import influence, information
from multialt.ensemble.block import Progress
from multialt.ensemble.diagnoses import Judgement, as_table, diagnosis_columns
from multialt.ensemble.guards import levels_of
from multialt.ensemble.model import DiagnosticEnsemble
from multialt.ensemble.training import Training
from multialt.errors import CohortError, ConfigError
from multialt.files import PathLike
from multialt.parallel import one_blas_thread
from multialt.rules.ballot import Ballot
from multialt.rules.base import Decision
from multialt.rules.budgeted_majority import BudgetedMajority
from multialt.sequential.advice import NOT_ASKED, Advice, Replay, between_bounds, reasons
from multialt.sequential.bounds import Bounds, TextbookBounds
from multialt.sequential.cases import Cases, read_cases
from multialt.sequential.density import Density
from multialt.sequential.held_out import HeldOut
from multialt.sequential.plans import Panels
from multialt.sequential.policy import EVIDENCE, NO_TEST, Policy, Results
from multialt.sequential.prices import Costs, Prices
from multialt.sequential.votes import add_votes, likelihoods_of

MOST_COLUMNS = 200
Unavailable = str | Iterable[str]


@dataclass(eq=False, repr=False)
class SequentialDiagnosis(DiagnosticEnsemble, part="sequential"):
    """Order tests one at a time, and stop when the evidence decides or nothing is worth its price.

    A blank cell is a test that has not been done. The other parameters are `DiagnosticEnsemble`'s.

    Parameters
    ----------
    costs : path, DataFrame or {feature: cost}
        The columns `feature` and `cost`, and optionally `group` and `shared_cost`, which comes off the second
        and later tests of a group. A cost of 0 means already known.
    bounds : "held-out", "wald", "cut-off" or "closing", default "held-out"
        Only the default keeps the budget. "wald" is the textbook's test, which is Reed's for several
        classes. The other two force a decision by the last test, and mark it.
    evidence : "auto", "gaussian" or "vote", default "auto"
        "auto" takes the alternatives' vote on a panel where it decides more patients than the Gaussian model.
    order : "adaptive" or "cheapest", default "adaptive"
    min_chance : float, default 0.02
        The least chance of settling a case that is worth the full panel's price. 0 never gives up.

    Attributes
    ----------
    prices_ : Prices
    policy_ : Policy
    """

    costs: Costs | None = None
    bounds: BoundsName = "held-out"
    evidence: EvidenceName = "auto"
    order: OrderName = "adaptive"
    min_chance: float = MIN_CHANCE

    @classmethod
    def from_config(cls, config: Config | Mapping[str, Any] | PathLike) -> Self:
        """Make an unfitted model from a YAML file, or from a dict of the same shape."""
        config = load_config(config)
        model: Self = super().from_config(config).set_params(**config.sequential.model_dump())
        return model

    def diagnose(self, X: Any, *, explain: bool = False, unavailable: Unavailable = ()) -> pd.DataFrame:
        """Diagnose each row from the results that it has, or name its next exam.

        Parameters
        ----------
        X : DataFrame or array
            A blank is not measured yet. A cell that says `unavailable` is never asked for.
        explain : bool
            Whether the reason names the results that moved the evidence most.
        unavailable : column names
            Tests that no row can have. A result in hand counts all the same.

        Returns
        -------
        DataFrame
            As `DiagnosticEnsemble.diagnose`, then `forced` if the bounds can force a decision, and
            `next_exam`: a column's name, or None if the row is decided or no test is worth ordering.
        """
        frame = self._frame(X)
        cases = read_cases(frame, self.schema_, unavailable)
        return self._table(frame, cases, self._advise(cases), explain)

    def progress(self, X: Any, unavailable: Unavailable = ()) -> pd.DataFrame:
        """Where each row stands.

        Returns
        -------
        DataFrame
            `spent` and `tests` so far; the `evidence`, a log likelihood ratio that decides below `low` or
            above `high`; the next exam's price `next_price`; and whether a guard `doubted` a result. With no
            healthy class, `evidence` is how far the second-best class is from being ruled out.
        """
        frame = self._frame(X)
        advice = self._advise(read_cases(frame, self.schema_, unavailable))
        rows, tests = np.arange(len(frame)), advice.step.test
        evidence, low, high = between_bounds(self.policy_, advice.step.standing)
        columns = {
            "spent": self.prices_.spent(advice.held),
            "tests": advice.held.sum(axis=1),
            "evidence": evidence,
            "low": low,
            "high": high,
            "next_price": np.where(tests == NO_TEST, np.nan, self.prices_.next(advice.held)[rows, tests]),
            "doubted": np.isin(rows, list(advice.judgement.doubts)),
        }
        return pd.DataFrame(columns, index=frame.index)

    def replay(self, X: Any) -> Replay:
        """Follow the advice for patients whose results are all known. A blank counts as unavailable."""
        frame = self._frame(X)
        cases = read_cases(frame, self.schema_)
        held, tests, records = cases.held & (self.prices_.cost == 0), [], []
        with one_blas_thread():
            for rows, step in self.policy_.walk(self._results(cases), cases.held):
                tests.append(np.full(len(held), NO_TEST))
                records.append(np.full((5, len(held)), np.nan))
                place = between_bounds(self.policy_, step.standing)
                records[-1][:, rows] = *place, self.prices_.spent(held[rows]), step.worth
                tests[-1][rows], going = step.test, step.test != NO_TEST
                held[rows[going], step.test[going]] = True
        ended = cases.only(held)
        advice, (evidence, low, high, spent, worth) = self._advise(ended), np.stack(records, axis=2)
        table, cost = self._table(frame, ended, advice, False), self.prices_.spent(held)
        return Replay(
            np.column_stack(tests)[:, :-1], cost, evidence, low, high, spent, worth, advice.judgement, table
        )

    @property
    def prices_(self) -> Prices:
        return self.policy_.prices

    def learn(self, training: Training, progress: Progress | None = None) -> Self:
        """Fit quietly to an encoded cohort."""
        prices = self._prices(training)
        super().learn(training, progress)
        values, truth, classes = self.guard_.tamed(training.values), self.held_out_[1], len(self.classes_)
        members = np.eye(classes)[truth.y] * patient_weights(truth.groups, len(values))[:, None]
        with one_blas_thread():
            preparation = Preparation(list(range(values.shape[1]))).fit(values, levels_of(self.schema_))
            self.policy_ = policy = Policy(
                training.questions,
                members.sum(axis=0) / members.sum(),
                Density.fit(preparation, values, members),
                Panels(np.empty((0, values.shape[1]), dtype=bool), np.empty(0)),
                prices,
                Bounds.never(training.questions, len(truth.strata)),
                0.0 if self._forces else self.min_chance,
                self.order == "cheapest",
                self.block_.strata_column,
            )
            self._paths = HeldOut.split(
                policy, values, members, truth, min(self.max_missed, self.max_false_alarms)
            )
            self.ensembles_: list[DiagnosticEnsemble] = []
            if self.bounds == "held-out":
                policy.density.sharpness = self._paths.sharpness(policy)
            if self.evidence == "vote" or (self.evidence == "auto" and self.bounds == "held-out"):
                self.ensembles_ = add_votes(self, training, policy, self._paths, self.evidence == "vote")
            return self._set_bounds()

    def doubts(self, cases: Cases) -> dict[int, list[str]]:
        """Why the guards refer some rows."""
        return self._advise(cases).judgement.doubts

    def with_budget(self, max_missed: float, max_false_alarms: float) -> Self:
        """A copy with another budget's bounds. It needs the held-out paths, which are not saved."""
        with one_blas_thread():
            return super().with_budget(max_missed, max_false_alarms)._set_bounds()

    def export_state(self) -> dict[str, Any]:
        return super().export_state() | {"costs": None}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        model = super().from_state(state)
        model.costs = model.prices_.table()
        return model

    def probe_answers(self, rows: Floats) -> Floats:
        answers: list[Any] = [super().probe_answers(rows)]
        for values in (rows, np.where(np.arange(rows.shape[1]) % 2, rows, np.nan)):
            advice = self._advise(Cases(values, np.zeros(rows.shape, dtype=bool), {}))
            standing, outcomes = advice.step.standing, advice.judgement.decision.outcomes
            answers += [standing.evidence, *np.tanh(between_bounds(self.policy_, standing)), outcomes]
            answers += [advice.step.test, self.prices_.spent(advice.held)]
        return np.column_stack(answers)

    @property
    def _forces(self) -> bool:
        return self.bounds in ("cut-off", "closing")

    def _prices(self, training: Training) -> Prices:
        """Check whatever could stop the fit, before the alternatives take their time."""
        options = {name: getattr(self, name) for name in Sequential.model_fields if name != "costs"}
        Config.sections({"sequential": options})
        if self.costs is None:
            raise ConfigError(
                "Sequential diagnosis needs each test's price. Give --costs (costs= in Python)."
            )
        if self.rule != DEFAULT_RULE:
            raise ConfigError(
                f"Sequential diagnosis stops by an error budget, which the rule '{self.rule}' does not keep. "
                "Remove the rule or the costs."
            )
        if self.bounds != "held-out" and (self.confidence is not None or self.cutoffs_by is not None):
            raise ConfigError(
                f"The bounds '{self.bounds}' cannot keep 'confidence' or 'cutoffs_by'. Use held-out."
            )
        levels = levels_of(training.schema)
        if (width := np.where(levels > 2, levels, 1).sum()) > MOST_COLUMNS:
            raise CohortError(
                f"The tests make {width:,} columns, one for each number or category, past the limit of "
                f"{MOST_COLUMNS} for sequential diagnosis. Ignore some, or merge rare categories."
            )
        return Prices.read(self.costs, training.schema.names)

    def _set_bounds(self) -> Self:
        policy, paths, rule = self.policy_, self._paths, copy.copy(self.rule_)
        assert isinstance(rule, BudgetedMajority)
        if self.bounds == "held-out":
            bounds, outcomes, self.warnings_ = paths.bounds(policy, rule)
        else:
            rates = rule.max_missed, rule.max_false_alarms
            bounds = TextbookBounds.named(self.bounds, policy.questions, *rates, len(policy.prices.names))
            outcomes, rule.promises_ = paths.advised(replace(policy, bounds=bounds))[1], []
            self.warnings_ = [
                f"The bounds '{self.bounds}' are the textbook's, and may break the error budget."
            ]
        vars(self.rule_)["promises_"] = rule.promises_
        self.policy_ = replace(policy, bounds=bounds)
        if policy.questions.healthy is not None:
            sick, weights = (
                paths.truth.y != policy.questions.healthy,
                patient_weights(paths.truth.groups, len(outcomes)),
            )
            self.warnings_ += information.uninformative(information.outcome_table(sick, outcomes, weights))
        return self

    def _voting(self, values: Floats) -> Iterator[tuple[int, DiagnosticEnsemble, Ints, Bools]]:
        """Yield each panel that some rows have in hand: its place, its ensemble, those rows and its tests."""
        panels = self.policy_.panels
        for index, complete in enumerate(panels.complete(~np.isnan(values)).T):
            if complete.any():
                yield index, [*self.ensembles_, self][index], np.flatnonzero(complete), panels.tests[index]

    def _results(self, cases: Cases) -> Results:
        values = self.guard_.tamed(cases.values)
        voted = np.zeros((len(values), len(self.policy_.panels.gains), len(self.classes_)))
        for index, ensemble, rows, tests in self._voting(values):
            voted[rows, index] = likelihoods_of(ensemble, ensemble.ballot(values[rows][:, tests]))
        return self.policy_.results(values, voted, cases.held & (values != cases.values))

    def _advise(self, cases: Cases) -> Advice:
        held = cases.held
        open = ~held & ~cases.unavailable
        with one_blas_thread():
            step = self.policy_.step(self._results(cases), held, open)
        decision, forced = self.policy_.bounds.decide(step.standing)
        ballot = self.policy_.ballot(step.standing, self.block_.shares_)
        encoded, healthy = cases.encoded(), self.policy_.questions.healthy
        limits = self.guard_.blank_doubts(
            encoded, np.zeros_like(held), decision, healthy, self._decide_so_far
        )
        judgement = Judgement(ballot, decision, limits | self.guard_.doubts(encoded))
        forced[list(judgement.doubts)] = False
        return Advice(judgement, step, forced, held, open)

    def _so_far(self, values: Floats) -> Judgement:
        return self._advise(Cases(self.guard_.tamed(values), np.ones(values.shape, dtype=bool), {})).judgement

    def _decide_so_far(self, values: Floats) -> Decision:
        return self._so_far(values).decision

    def _weigh(self, values: Floats) -> Ballot:
        return self._so_far(values).ballot

    def _table(self, frame: pd.DataFrame, cases: Cases, advice: Advice, explain: bool) -> pd.DataFrame:
        columns = diagnosis_columns(advice.judgement, self.rule_, self.classes_)
        del columns[f"vote_{EVIDENCE}"]
        words = reasons(advice, self.policy_)
        if explain:
            for row, moved in enumerate(influence.influence(cases.values, self.guard_, self._weigh)):
                words[row] += influence.in_words(moved, self.guard_.names, self.differential) * bool(
                    advice.held[row].any()
                )
        doubted = np.isin(np.arange(len(words)), list(advice.judgement.doubts))
        columns["reason"] = np.where(doubted, columns["reason"], words)
        self.guard_.note_limits(cases.encoded(), columns["reason"])
        columns |= self._votes(self.guard_.tamed(cases.values))
        if self._forces:
            columns["forced"] = advice.forced
        columns["next_exam"] = np.array([*self.schema_.names, None], dtype=object)[advice.step.test]
        return as_table(self._id_column(frame) | columns, frame.index)

    def _votes(self, values: Floats) -> dict[str, Any]:
        """How each alternative votes on the largest panel in hand, at that ensemble's own cut-offs."""
        votes = {
            f"vote_{name}": np.full(len(values), NOT_ASKED, object) for name in self.block_.electorate.names
        }
        for _, ensemble, rows, tests in self._voting(values):
            judgement = ensemble.judge(Encoded(values[rows][:, tests], {}))
            cast = diagnosis_columns(judgement, ensemble.rule_, self.classes_)
            for name, column in votes.items():
                column[rows] = cast[name]
        return votes
