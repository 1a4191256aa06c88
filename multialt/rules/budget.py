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


def rank(patients: int, budget: float, confidence: float | None) -> int:
    """k: a cut-off at the k-th most extreme patient keeps `budget`, on average or with that `confidence`."""
    if confidence is None:
        return math.floor(budget * (patients + 1) + 1e-9)
    return int((bdtr(np.arange(patients), patients, budget) <= 1 - confidence).sum())


def patients_needed(budget: float, confidence: float | None) -> int:
    """The fewest patients that give k = 1."""
    exact = 1 / budget - 1 if confidence is None else math.log(1 - confidence) / math.log(1 - budget)
    return math.ceil(exact - 1e-9)


def tightest_budget(patients: int, confidence: float | None) -> float:
    """The rate that k = 1 supports."""
    return 1 / (patients + 1) if confidence is None or not patients else upper_bound(patients, 1, confidence)


def upper_bound(patients: int, k: int, confidence: float = 0.95) -> float:
    """A one-sided bound on the true rate at this k, which follows Beta(k, n + 1 − k)."""
    return float(betaincinv(k, patients + 1 - k, confidence)) if k else 0.0


def low_cutoff(evidence: Floats, weights: Floats, k: int) -> float:
    """The highest cut-off with at most k − 1 patients' weight strictly below it, and at most −MARGIN."""
    if k == 0:
        return -math.inf
    order = np.argsort(evidence)
    place = int(np.searchsorted(weights[order].cumsum(), k - 1 + 1e-6, side="right"))
    return min(float(evidence[order[min(place, len(order) - 1)]]), -MARGIN)
