"""A majority vote that keeps an error budget."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from multialt.arrays import Bools, Floats, Ints
from multialt.notices import Notice
from multialt.rules import budget
from multialt.rules.ballot import Ballot, Questions, Truth
from multialt.rules.base import MAJORITY_GROUNDS, NEEDS_EXAM, Decision, Rule, clear_on_sickness, conclude
from multialt.rules.budget import Budget, Confidence, Rate

_TIE = 1e-7  # a patient who ties with a cut-off does not pass it, however the last digits round


@dataclass(eq=False)
class BudgetedMajority(Rule):
    """More than half of the votes decides, at cut-offs that keep an error budget on held-out patients.

    Parameters
    ----------
    max_missed : float, default 0.05
        P(healthy | truly sick), for each disease too. It also bounds each disease's being ruled out.
    max_false_alarms : float, default 0.05
        P(sick | truly healthy).
    confidence : float, optional
        The probability with which each rate is to hold. By default they hold on average over cohorts.

    Attributes
    ----------
    low_ : ndarray of shape (n_strata, n_questions)
    high_ : ndarray of shape (n_strata,)
    hardest_ : ndarray of shape (n_strata,) or None
        The disease whose own cut-off is the most cautious, and so clears patients. None in a model of format
        1, which clears a patient only once every disease is ruled out against all other classes.
    promises_ : list of dict
        For each rate: its `rate` name, whom it is `among`, the `budget`, the `patients` who set its
        cut-off, the rank `k` at or after which it lies, and a 95% `upper_bound` on this model's true rate.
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
        self.low_ = np.empty((len(truth.strata), questions.count))
        self.high_ = np.full(len(truth.strata), np.inf)
        self.hardest_: Ints | None = np.zeros(len(truth.strata), dtype=np.intp)
        self.promises_: list[dict[str, Any]] = []
        warnings: list[Notice] = []
        for stratum, where in enumerate(truth.strata):
            inside = strata == stratum

            def cutoff(
                rate: str, whom: int | str, evidence: Floats, rows: Bools, where: str = where
            ) -> float:
                return self._cutoff(
                    rate,
                    _among(questions, whom, where),
                    isinstance(whom, int),
                    evidence[rows],
                    truth.weights(rows),
                    warnings,
                )

            members = {disease: inside & (truth.y == disease) for disease in questions.diseases}
            if questions.healthy is not None:
                sick = inside & (truth.y != questions.healthy)
                self.low_[stratum, 0] = cutoff("missed", "sick", clearing[:, 0], sick)
                self.high_[stratum] = -cutoff("false_alarms", "healthy", -alarming, inside & ~sick)
            if questions.healthy is not None and len(members) > 1:
                own = [cutoff("missed", disease, clearing[:, 0], rows) for disease, rows in members.items()]
                self.low_[stratum, 0] = min(self.low_[stratum, 0], *own)
                self.hardest_[stratum] = questions.diseases[int(np.argmin(own))]
            if questions.count > 1:
                for question, (disease, rows) in enumerate(members.items(), questions.of_diseases.start):
                    self.low_[stratum, question] = cutoff("ruled_out", disease, clearing[:, question], rows)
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
        decision = conclude(questions, no, alarming > high[:, None, None] + _TIE)
        if self.hardest_ is None:
            return decision
        return clear_on_sickness(questions, decision, no[:, -1, 0], self.hardest_[strata])

    def _cutoff(
        self,
        rate: str,
        among: str,
        is_disease: bool,
        evidence: Floats,
        weights: Floats,
        warnings: list[Notice],
    ) -> float:
        """One of several diseases that is too rare for the budget takes its most extreme patient."""
        allowed = self.max_false_alarms if rate == "false_alarms" else self.max_missed
        patients = round(weights.sum())
        place = budget.place(patients, allowed, self.confidence)
        if place < 1:
            place = float(is_disease and patients > 0 and allowed > 0)
            warning = self._too_few(rate, among, patients, allowed, bool(place))
            if warning not in warnings:
                warnings.append(warning)
        promise = {"rate": rate, "among": among, "budget": allowed, "patients": patients}
        self.promises_.append(promise | {"k": int(place), "upper_bound": budget.upper_bound(patients, place)})
        return budget.low_cutoff(evidence, weights, place)

    def _too_few(self, rate: str, among: str, patients: int, allowed: float, is_rare: bool) -> Notice:
        tightest = math.ceil(1000 * budget.tightest_budget(patients, self.confidence)) / 1000
        facts = {"among": among, "patients": patients, "tightest": tightest, "budget": allowed}
        if is_rare:
            return Notice("rare-disease", values=facts)
        facts["outcome"] = "sick" if rate == "false_alarms" else "healthy"
        facts["option"] = "max_false_alarms" if rate == "false_alarms" else "max_missed"
        if not allowed:
            return Notice("zero-budget", values=facts)
        return Notice("too-few", values=facts | {"needed": budget.patients_needed(allowed, self.confidence)})


def _among(questions: Questions, whom: int | str, where: str) -> str:
    """Name the patients of a class, or the sick or the healthy, in a subgroup."""
    name = questions.classes[whom] if isinstance(whom, int) else whom
    return f"{'class ' if name[:1].isdigit() else ''}{name} patients {where}".strip()
