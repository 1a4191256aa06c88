"""Estimates with 95% intervals, in which a patient counts once however many rows or repeats they have."""

import math
from typing import Any

import numpy as np
from scipy.special import betaincinv, stdtrit

from multialt.arrays import Bools, Floats, Ints, patient_weights

Measure = dict[str, Any]
"""{"value", "low", "high"}. What is undefined is None, and "why" then says why."""
Z = 1.959963984540054


def measure(value: float, low: float, high: float) -> Measure:
    return {"value": float(value), "low": float(low), "high": float(high)}


def undefined(why: str) -> Measure:
    return {"value": None, "low": None, "high": None, "why": why}


def wilson(count: float, total: float, why: str = "there are no such patients") -> Measure:
    """A proportion with Wilson's interval.

    `count` may add up patients' fractions, their rows or repeats having gone different ways. Fractions vary
    less than zeros and ones do, so the interval then errs on the wide side.
    """
    if total <= 0:
        return undefined(why)
    value = min(1.0, count / total)
    centre = (count + Z * Z / 2) / (total + Z * Z)
    margin = Z * math.sqrt(total * value * (1 - value) + Z * Z / 4) / (total + Z * Z)
    low, high = centre - margin if value else 0.0, centre + margin if value < 1 else 1.0
    return measure(value, low, high) | {"patients": round(float(total), 6)}


def exact(count: float, total: float) -> Measure:
    """A proportion with Clopper and Pearson's interval."""
    low = betaincinv(count, total - count + 1, 0.025) if count > 0 else 0.0
    high = betaincinv(count + 1, total - count, 0.975) if count < total else 1.0
    return measure(count / total, low, high)


def weights_among(patients: Ints, among: Bools) -> Floats:
    """Weigh the rows so that each patient `among` them counts once. The other rows weigh nothing."""
    weights = np.zeros(len(patients))
    weights[among] = patient_weights(patients[among], 0)
    return weights


def share(event: Bools, among: Bools, patients: Ints, why: str = "there are no such patients") -> Measure:
    """The share of patients `among` some rows to whom an `event` happened."""
    weights = patient_weights(patients[among], 0)
    return wilson(float(weights[event[among]].sum()), round(weights.sum()), why)


def margin_of(influence: Floats, patients: Ints, sample: int | None = None) -> float:
    """Half of a 95% interval, from each row's part in an estimate's error. A patient's parts err together.

    This is the infinitesimal jackknife over patients. `sample` is the count that limits the estimate's
    precision, if that is not all of them.
    """
    count = sample or np.count_nonzero(np.bincount(patients))
    variance = np.square(np.bincount(patients, influence)).sum() * count / max(count - 1, 1)
    return float(stdtrit(max(count - 1, 1), 0.975) * math.sqrt(variance))


def mean(values: Floats, weights: Floats, patients: Ints) -> Measure:
    """A weighted mean. Of two systems' differences on the same rows, its interval is the paired one."""
    shares = weights / weights.sum()
    value = float((shares * values).sum())
    margin = margin_of(shares * (values - value), patients)
    return measure(value, value - margin, value + margin)
