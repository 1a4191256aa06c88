"""What follows from the 3x2 table of outcome by truth."""

import math
from typing import Any

from multialt.arrays import Floats
from multialt.evaluation.intervals import Measure, exact, measure, undefined, wilson
from multialt.model.information import likelihood_ratio
from multialt.rules.base import HEALTHY, NEEDS_EXAM, OUTCOMES, SICK
from multialt.rules.budget import patients_needed

BROKEN, ABOVE, TOO_FEW, WITHIN = "broken", "above, but too few to tell", "too few to tell", "within"
NO_SICK, NO_HEALTHY = "there are no sick patients", "there are no healthy patients"


def table_measures(table: Floats) -> dict[str, Any]:
    """Sensitivity, specificity and likelihood ratios from an `outcome_table`."""
    return {
        "sensitivity": _correct(table[0], SICK, HEALTHY, "sick"),
        "specificity": _correct(table[1], HEALTHY, SICK, "healthy"),
        "likelihood_ratios": {OUTCOMES[each]: _ratio(table, each) for each in (SICK, NEEDS_EXAM, HEALTHY)},
    }


def predictive_values(table: Floats, prevalence: float | None = None) -> dict[str, Any]:
    """How often a decision is right, and a referred patient sick: in the cohort, or at a `prevalence`."""
    sick_if = [_sick_if(table, outcome, prevalence) for outcome in range(len(OUTCOMES))]
    cleared = sick_if[HEALTHY]
    if cleared["value"] is not None:
        cleared = cleared | measure(1 - cleared["value"], 1 - cleared["high"], 1 - cleared["low"])
    return {
        "prevalence": prevalence or float(table[0].sum() / table.sum()),
        "positive": sick_if[SICK],
        "negative": cleared,
        "sick_if_referred": sick_if[NEEDS_EXAM],
    }


def against_budget(rate: Measure, budget: float | None) -> Measure:
    """Add the `budget` and a `verdict`. It is broken if the interval lies wholly above it.

    Wilson's interval is too short for one error in a handful, so there Clopper and Pearson's takes its place.
    """
    if budget is None or rate["value"] is None:
        return rate
    few = budget > 0 and rate["patients"] < patients_needed(budget, None)
    if few:
        rate = rate | exact(rate["value"] * rate["patients"], rate["patients"])
    if rate["value"] > budget + 1e-9:
        verdict = BROKEN if rate["low"] > budget else ABOVE
    else:
        verdict = TOO_FEW if few else WITHIN
    return rate | {"budget": budget, "verdict": verdict}


def _correct(row: Floats, right: int, wrong: int, truth: str) -> dict[str, Measure]:
    nobody = f"there are no {truth} patients"
    undecided = f"no {truth} patient was decided" if row.any() else nobody
    with_referred = row[right] + row[NEEDS_EXAM]
    return {
        "decided": wilson(row[right], row[right] + row[wrong], undecided),
        "intention_to_diagnose": wilson(row[right], row.sum(), nobody),
        "referred_as_sick": wilson(with_referred if right == SICK else row[right], row.sum(), nobody),
        "referred_as_healthy": wilson(row[right] if right == SICK else with_referred, row.sum(), nobody),
    }


def _ratio(table: Floats, outcome: int) -> Measure:
    ratio = likelihood_ratio(table, outcome)
    if ratio is None:
        both = table.sum(axis=1).all()
        return undefined("nobody had this outcome" if both else "it needs both sick and healthy patients")
    informative = {"informative": not ratio[1] <= 1 <= ratio[2]}
    if math.isinf(ratio[0]):
        return undefined("infinite: no healthy patient had this outcome") | {"low": ratio[1]} | informative
    return measure(*ratio) | informative


def _sick_if(table: Floats, outcome: int, prevalence: float | None) -> Measure:
    if prevalence is None:
        return wilson(table[0, outcome], table[:, outcome].sum(), "nobody had this outcome")
    ratio = likelihood_ratio(table, outcome)
    if ratio is None:
        return _ratio(table, outcome)
    odds = prevalence / (1 - prevalence)
    return measure(*(1 - 1 / (1 + odds * each) for each in ratio))
