"""The new patients needed to show that a frozen model keeps this cohort's budget."""

from typing import Any

import numpy as np

from multialt.arrays import Floats, patients_by_class
from multialt.planning.sample_size import smallest_design, to_enrol
from multialt.planning.trials import TIGHTENED, Trials
from multialt.rules.budget import Budget, patients_needed

CONFIDENCE = 0.95
POWER = 0.8
HIGH_POWER = 0.9
_SHARES_OF_BUDGET = (0.2, TIGHTENED, 0.8)


def study_needs(trials: Trials, budget: Budget, panel: dict[str, Any]) -> dict[str, Any]:
    """The designs for several true rates. The headline is for a model that errs at half of its budget.

    A model's cut-offs spend the budget, so its true rates are near it, and no study could show them under.
    """
    confidence = budget.confidence or CONFIDENCE
    budgets = {"missed": budget.max_missed}
    if trials.questions.healthy is not None:
        budgets["false_alarms"] = budget.max_false_alarms
    designs = []
    for rate, limit in budgets.items():
        designs += [_design(rate, limit, share * limit, confidence) for share in _SHARES_OF_BUDGET if limit]
        if (measured := _highest(panel, rate)) is not None:
            designs.append(_design(rate, limit, measured, confidence) | {"measured": True})
    each = {rate: _design(rate, limit, TIGHTENED * limit, confidence) for rate, limit in budgets.items()}
    sick = each["missed"]["patients"]
    healthy = each.get("false_alarms", {}).get("patients")
    return {
        "confidence": confidence,
        "power": POWER,
        "share_of_budget": TIGHTENED,
        "budgets": budgets,
        "sick": sick,
        "healthy": healthy,
        "to_enrol": _to_enrol(trials, sick, healthy),
        "lacking_to_learn": _lacking_to_learn(trials, budget),
        "designs": designs,
    }


def _highest(panel: dict[str, Any], rate: str) -> float | None:
    """Every disease must pass, so the one that is missed most sizes the study."""
    found = panel["diseases"].values() if rate == "missed" and "diseases" in panel else [panel[rate]]
    return max((each["value"] for each in found if each["value"] is not None), default=None)


def _design(rate: str, budget: float, true_rate: float, confidence: float) -> dict[str, Any]:
    usual = smallest_design(budget, true_rate, confidence, POWER)
    surer = smallest_design(budget, true_rate, confidence, HIGH_POWER)
    return {
        "rate": rate,
        "budget": budget,
        "true_rate": true_rate,
        "measured": False,
        "patients": usual and usual.patients,
        "errors_allowed": usual and usual.errors,
        "patients_at_high_power": surer and surer.patients,
        "errors_allowed_at_high_power": surer and surer.errors,
    }


def _lacking_to_learn(trials: Trials, budget: Budget) -> dict[str, int]:
    """How many patients each class is short of those that can set a cut-off at the tightened budget."""
    questions = trials.questions
    lacking = {}
    for index, count in enumerate(patients_by_class(trials.cohort.y, trials.cohort.groups)):
        limit = budget.max_false_alarms if index == questions.healthy else budget.max_missed
        if limit and (short := patients_needed(TIGHTENED * limit, budget.confidence) - count) > 0:
            lacking[questions.classes[index]] = int(short)
    return lacking


def _to_enrol(trials: Trials, sick: int | None, healthy: int | None) -> int | None:
    """The budget is each disease's own, so the rarest sets the count."""
    place = trials.questions.healthy
    wanted = [healthy if index == place else sick for index in range(len(trials.questions.classes))]
    counts = [to_enrol(n, share) for n, share in zip(wanted, _class_shares(trials), strict=True) if n]
    return max(counts) if len(counts) == len(wanted) else None


def _class_shares(trials: Trials) -> Floats:
    """The cohort's, or else with the sick at the stated prevalence."""
    counts = patients_by_class(trials.cohort.y, trials.cohort.groups)
    shares: Floats = counts / counts.sum()
    stated = trials.config.data.prevalence
    place = trials.questions.healthy
    if stated is None or place is None:
        return shares
    return np.where(np.arange(len(shares)) == place, 1 - stated, stated * shares / (1 - shares[place]))
