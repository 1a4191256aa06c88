"""A majority vote that keeps an error budget."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from multialt.arrays import Bools, Floats, Ints
from multialt.notices import Notice
from multialt.rules import budget
from multialt.rules.ballot import Ballot, Questions, Truth
from multialt.rules.base import MAJORITY_GROUNDS, NEEDS_EXAM, Decision, Rule, conclude
from multialt.rules.budget import Budget, Confidence, Rate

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

    max_missed: Rate = 0.05
    max_false_alarms: Rate = 0.05
    confidence: Confidence | None = None

    @property
    def budget(self) -> Budget:
        return Budget(self.max_missed, self.max_false_alarms, self.confidence)

    def fit(self, ballot: Ballot, truth: Truth) -> list[Notice]:
        tally = ballot.tally
        return self.set_cutoffs(
            ballot.questions, tally.upper[:, -1], tally.lower[:, -1, 0], ballot.strata, truth
        )

    def set_cutoffs(
        self, questions: Questions, clearing: Floats, alarming: Floats, strata: Ints, truth: Truth
    ) -> list[Notice]:
        """Set the cut-offs on held-out rows.

        A row would have each question answered no if `clearing`, shape (n_rows, n_questions), were below its
        low cut-off, and would be called sick if `alarming` were above the high one.
        """
        answers = questions.answers(truth.y)
        names = ["sick"] * (questions.count - len(questions.diseases))
        names += [questions.classes[c] for c in questions.diseases] if questions.count > 1 else ["sick"]
        self.low_ = np.empty((len(truth.strata), questions.count))
        self.high_ = np.full(len(truth.strata), np.inf)
        self.promises_: list[dict[str, Any]] = []
        warnings: list[Notice] = []
        for stratum, where in enumerate(truth.strata):
            inside = strata == stratum
            for question, name in enumerate(names):
                rate = "missed" if question == 0 and questions.healthy is not None else "ruled_out"
                evidence, rows = clearing[:, question], inside & answers[:, question]
                among = f"{'class ' * name[:1].isdigit()}{name} patients {where}".strip()
                self.low_[stratum, question] = self._cutoff(rate, among, evidence, rows, truth, warnings)
            if questions.healthy is not None:
                evidence, rows = -alarming, inside & ~answers[:, 0]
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
        return self.at_cutoffs(ballot.questions, ballot.tally.upper, ballot.tally.lower, ballot.strata)

    def at_cutoffs(self, questions: Questions, clearing: Floats, alarming: Floats, strata: Ints) -> Decision:
        """Decide by evidence of the shape (n_rows, n_nodes, n_questions), the last node's being final."""
        # A patient of unknown subgroup, -1, takes the last row: the most cautious cut-offs.
        low = np.concatenate([self.low_, self.low_.min(axis=0, keepdims=True)])[strata]
        high = np.concatenate([self.high_, self.high_.max(keepdims=True)])[strata]
        no = clearing < low[:, None, :] - _TIE
        return conclude(questions, no, alarming > high[:, None, None] + _TIE)

    def _cutoff(
        self, rate: str, among: str, evidence: Floats, rows: Bools, truth: Truth, warnings: list[Notice]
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

    def _too_few(self, rate: str, among: str, patients: int, allowed: float, k: int) -> Notice:
        tightest = math.ceil(1000 * budget.tightest_budget(patients, self.confidence)) / 1000
        facts = {"among": among, "patients": patients, "tightest": tightest, "budget": allowed}
        if k:
            return Notice("rare-disease", values=facts)
        facts["outcome"] = "sick" if rate == "false_alarms" else "healthy"
        facts["option"] = "max_false_alarms" if rate == "false_alarms" else "max_missed"
        if not allowed:
            return Notice("zero-budget", values=facts)
        return Notice("too-few", values=facts | {"needed": budget.patients_needed(allowed, self.confidence)})
