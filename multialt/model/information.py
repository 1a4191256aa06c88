"""Whether an outcome tells anything: its likelihood ratio, with an interval."""

import math

import numpy as np

from multialt.arrays import Bools, Floats, Ints, patient_weights
from multialt.notices import Notice
from multialt.rules.ballot import Questions, Truth
from multialt.rules.base import HEALTHY, OUTCOMES, SICK


def outcome_table(sick: Bools, outcomes: Ints, weights: Floats) -> Floats:
    """Patients by truth (sick, then healthy) and outcome, shape (2, 3)."""
    return np.array(
        [np.bincount(outcomes[rows], weights[rows], len(OUTCOMES)) for rows in (sick, ~sick)], float
    )


def likelihood_ratio(table: Floats, outcome: int) -> tuple[float, float, float] | None:
    """P(outcome | sick) / P(outcome | healthy) and its 95% interval; None if it never occurs.

    The interval is by the log method, which adds half a patient to each count when one of them is zero.
    """
    counts, totals = table[:, outcome], table.sum(axis=1)
    if not counts.any() or not totals.all():
        return None
    value = float(counts[0] / totals[0] / (counts[1] / totals[1])) if counts[1] else math.inf
    if not counts.all():
        counts, totals = counts + 0.5, totals + 0.5
    centre = math.log(counts[0] / totals[0] / (counts[1] / totals[1]))
    margin = 1.959964 * math.sqrt(max(0.0, (1 / counts - 1 / totals).sum()))
    return value, min(value, math.exp(centre - margin)), max(value, math.exp(centre + margin))


def uninformative(table: Floats) -> list[Notice]:
    """Warn of each decided outcome whose likelihood ratio may be 1."""
    return [
        Notice.of("uninformative", outcome=OUTCOMES[outcome], low=ratio[1], high=ratio[2])
        for outcome in (HEALTHY, SICK)
        if (ratio := likelihood_ratio(table, outcome)) and ratio[1] <= 1 <= ratio[2]
    ]


def uninformative_outcomes(questions: Questions, truth: Truth, outcomes: Ints) -> list[Notice]:
    """The same for held-out rows, if there is a healthy class."""
    if questions.healthy is None:
        return []
    weights = patient_weights(truth.groups, len(truth.y))
    return uninformative(outcome_table(truth.y != questions.healthy, outcomes, weights))
