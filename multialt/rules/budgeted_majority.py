"""A majority vote that keeps an error budget."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from multialt.arrays import Bools, Floats
from multialt.rules import budget
from multialt.rules.ballot import Ballot, Truth
from multialt.rules.base import MAJORITY_GROUNDS, NEEDS_EXAM, Decision, Rule, conclude

_TIE = 1e-7  # a patient who ties with a cut-off does not pass it, however the last digits round


@dataclass(eq=False)
class BudgetedMajority(Rule):
    """More than half of the votes decides, at cut-offs that keep an error budget on held-out patients.

    Parameters
    ----------
    max_missed : float, default 0.05
        P(healthy | truly sick), and for each disease P(ruled out | truly that disease).
    max_false_alarms : float, default 0.05
        P(sick | truly healthy).
    confidence : float, optional
        The probability with which each rate is to hold. By default they hold on average over cohorts.

    Attributes
    ----------
    low_ : ndarray of shape (n_strata, n_questions)
    high_ : ndarray of shape (n_strata,)
    promises_ : list of dict
        For each rate: its `rate` name, whom it is `among`, the `budget`, the `patients` and rank `k` that
        set its cut-off, and a 95% `upper_bound` on this model's true rate.
    """

    max_missed: budget.Rate = 0.05
    max_false_alarms: budget.Rate = 0.05
    confidence: budget.Confidence | None = None

    def fit(self, ballot: Ballot, truth: Truth) -> list[str]:
        questions, answers = ballot.questions, ballot.questions.answers(truth.y)
        names = ["sick"] * (questions.count - len(questions.diseases))
        names += [questions.classes[c] for c in questions.diseases] if questions.count > 1 else ["sick"]
        self.low_ = np.empty((len(truth.strata), questions.count))
        self.high_ = np.full(len(truth.strata), np.inf)
        self.promises_: list[dict[str, Any]] = []
        warnings: list[str] = []
        for stratum, where in enumerate(truth.strata):
            inside = ballot.strata == stratum
            for question, name in enumerate(names):
                rate = "missed" if question == 0 and questions.healthy is not None else "ruled_out"
                evidence, rows = ballot.tally.upper[:, -1, question], inside & answers[:, question]
                among = f"{'class ' * name[:1].isdigit()}{name} patients {where}".strip()
                self.low_[stratum, question] = self._cutoff(rate, among, evidence, rows, truth, warnings)
            if questions.healthy is not None:
                evidence, rows = -ballot.tally.lower[:, -1, 0], inside & ~answers[:, 0]
                among = f"healthy patients {where}".strip()
                self.high_[stratum] = -self._cutoff("false_alarms", among, evidence, rows, truth, warnings)
        return warnings

    def grounds(self, outcome: int) -> str:
        barred = {"missed": "healthy", "false_alarms": "sick"}
        never = {barred[each["rate"]] for each in self.promises_ if not each["k"] and each["rate"] in barred}
        if outcome == NEEDS_EXAM and never and len(self.high_) == 1:
            words = " or ".join(sorted(never))
            return f"{MAJORITY_GROUNDS[outcome]} (the training cohort was too small to call anyone {words})"
        return MAJORITY_GROUNDS[outcome]

    def decide(self, ballot: Ballot) -> Decision:
        # A patient of unknown subgroup, -1, takes the last row: the most cautious cut-offs.
        low = np.concatenate([self.low_, self.low_.min(axis=0, keepdims=True)])[ballot.strata]
        high = np.concatenate([self.high_, self.high_.max(keepdims=True)])[ballot.strata]
        no = ballot.tally.upper < low[:, None, :] - _TIE
        return conclude(ballot.questions, no, ballot.tally.lower > high[:, None, None] + _TIE)

    def _cutoff(
        self, rate: str, among: str, evidence: Floats, rows: Bools, truth: Truth, warnings: list[str]
    ) -> float:
        allowed = self.max_false_alarms if rate == "false_alarms" else self.max_missed
        weights = truth.weights(rows)
        patients = round(weights.sum())
        k = budget.rank(patients, allowed, self.confidence)
        if k == 0:
            k = int(rate == "ruled_out" and patients > 0 and allowed > 0)
            warnings.append(self._too_few(rate, among, patients, allowed, k))
        bound = budget.upper_bound(patients, k)
        self.promises_.append(
            {
                "rate": rate,
                "among": among,
                "budget": allowed,
                "patients": patients,
                "k": k,
                "upper_bound": bound,
            }
        )
        return budget.low_cutoff(evidence[rows], weights, k)

    def _too_few(self, rate: str, among: str, patients: int, allowed: float, k: int) -> str:
        tightest = math.ceil(1000 * budget.tightest_budget(patients, self.confidence)) / 1000
        if k:
            return (
                f"There are only {patients} {among}: the disease may be wrongly ruled out in up to "
                f"{tightest:.1%} of those who have it, not {allowed:.1%}."
            )
        outcome, option = (
            ("sick", "max_false_alarms") if rate == "false_alarms" else ("healthy", "max_missed")
        )
        needs = (
            f"needs {budget.patients_needed(allowed, self.confidence)}"
            if allowed
            else "is beyond any number of"
        )
        return (
            f"Nobody can be called {outcome}: a budget of {allowed:.1%} {needs} {among}, and there are "
            f"{patients}. The tightest {option} that they support is {tightest:g}."
        )
