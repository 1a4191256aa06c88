"""The arithmetic of an error budget: which order statistic keeps it, and what that promises."""

import math
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field
from scipy.special import bdtr, betaincinv

from multialt.arrays import Floats

Rate = Annotated[float, Field(ge=0, lt=1)]
Confidence = Annotated[float, Field(gt=0, lt=1)]
MARGIN = 0.5  # the least evidence that decides anyone: a likelihood ratio of 1.65


class Budget(NamedTuple):
    """The error rates that a user accepts. Each holds on average, or else with that `confidence`."""

    max_missed: float
    max_false_alarms: float
    confidence: float | None = None


def place(patients: int, budget: float, confidence: float | None) -> float:
    """Where among the patients, from the most extreme at 1, a cut-off keeps `budget`. Under 1, none does.

    A new patient falls below the k-th of n with probability k / (n + 1). A `confidence` needs whole ranks.
    """
    if confidence is None:
        return round(budget * (patients + 1), 6)
    return float((bdtr(np.arange(patients), patients, budget) <= 1 - confidence).sum())


def patients_needed(budget: float, confidence: float | None) -> int:
    """The fewest patients that give place 1."""
    exact = 1 / budget - 1 if confidence is None else math.log(1 - confidence) / math.log(1 - budget)
    return math.ceil(exact - 1e-9)


def tightest_budget(patients: int, confidence: float | None) -> float:
    """The rate that place 1 supports."""
    return 1 / (patients + 1) if confidence is None or not patients else upper_bound(patients, 1, confidence)


def upper_bound(patients: int, place: float, confidence: float = 0.95) -> float:
    """A one-sided bound on the true rate. It is at most that at the next whole rank k, Beta(k, n + 1 − k)."""
    k = min(math.ceil(place), patients)
    return float(betaincinv(k, patients + 1 - k, confidence)) if place >= 1 else 0.0


def low_cutoff(evidence: Floats, weights: Floats, place: float) -> float:
    """The evidence at that place, between its two neighbours, and at most −MARGIN.

    At a whole rank k it is the highest value with at most k − 1 patients' weight strictly below it.
    """
    if place < 1:
        return -math.inf
    order = np.argsort(evidence)
    k, share = divmod(place, 1)
    ranks = np.searchsorted(weights[order].cumsum(), np.array([k - 1, k]) + 1e-6, side="right")
    lower, upper = evidence[order[np.minimum(ranks, len(order) - 1)]]
    return min(float(lower + share * (upper - lower)), -MARGIN)
