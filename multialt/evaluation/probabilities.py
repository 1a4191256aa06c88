"""Whether probabilities can be taken at their word, and what acting on them is worth."""

import math
from typing import Any

import numpy as np
from scipy.special import logit

from multialt.arrays import Bools, Floats, Ints
from multialt.evaluation.intervals import Measure, margin_of, mean, measure, undefined, wilson
from multialt.numerics.logistic import fit_logistic, uncertainty

THRESHOLDS = np.arange(1, 100) / 100
_NEAREST_CERTAINTY = 1e-12


def squared_errors(probabilities: Floats, y: Ints, healthy: int | None) -> Floats:
    """Each row's Brier score: of being sick or, with no healthy class, summed over the classes."""
    errors = np.square(probabilities - (y[:, None] == np.arange(probabilities.shape[1])))
    return np.asarray(errors.sum(axis=1) if healthy is None else errors[:, healthy])


def at_prevalence(weights: Floats, sick: Bools, prevalence: float) -> Floats:
    """Reweigh the rows so that the sick have that share of the whole."""
    observed = np.average(sick, weights=weights)
    return np.asarray(weights * np.where(sick, prevalence / observed, (1 - prevalence) / (1 - observed)))


def brier(errors: Floats, weights: Floats, patients: Ints) -> Measure:
    """The mean of `squared_errors`. They are skewed, so the interval is on the log scale."""
    plain = mean(errors, weights, patients)
    factor = math.exp((plain["high"] - plain["value"]) / (plain["value"] or 1))
    return measure(plain["value"], plain["value"] / factor, min(plain["value"] * factor, 2.0))


def calibration(probability: Floats, event: Bools, weights: Floats, patients: Ints) -> dict[str, Measure]:
    """The slope of the event's log odds on those predicted (ideally 1), and the intercept at slope 1 (0)."""
    if event.all() or not event.any():
        return dict.fromkeys(("slope", "intercept"), undefined("every patient had the same truth"))
    odds = logit(probability.clip(_NEAREST_CERTAINTY, 1 - _NEAREST_CERTAINTY))
    ones = np.ones_like(odds)
    intercept = _last_coefficient(ones[None], odds, event, weights, patients)
    if np.ptp(odds) < 1e-9:
        slope = undefined("every patient got the same probability")
    elif odds[event].min() >= odds[~event].max() or odds[event].max() <= odds[~event].min():
        slope = undefined("the probabilities separate the patients completely")
    else:
        slope = _last_coefficient(np.array([ones, odds]), 0 * odds, event, weights, patients)
    return {"slope": slope, "intercept": intercept}


def calibration_curve(
    probability: Floats, event: Bools, weights: Floats, patients: Ints
) -> list[dict[str, Any]]:
    """The observed share against the mean probability, in up to ten groups of ten patients or more."""
    count = np.count_nonzero(np.bincount(patients))
    edges = np.quantile(probability, np.linspace(0, 1, int(np.clip(count // 10, 1, 10)) + 1)[1:-1])
    group, points = edges.searchsorted(probability), []
    for rows in (group == number for number in np.unique(group)):
        by_patient = np.bincount(patients[rows], weights[rows])
        effective = by_patient.sum() ** 2 / np.square(by_patient).sum()  # Kish's sample size
        observed = np.average(event[rows], weights=weights[rows])
        predicted = float(np.average(probability[rows], weights=weights[rows]))
        points.append({"predicted": predicted, "observed": wilson(observed * effective, effective)})
    return points


def net_benefit(treated_above: Floats, sick: Bools, weights: Floats) -> Floats:
    """True positives less false ones times the odds of each of `THRESHOLDS`, per patient.

    A row is treated at every threshold up to its `treated_above`.
    """
    last = THRESHOLDS.searchsorted(treated_above, "right")
    found, alarms = (
        np.bincount(last[side], weights[side], len(THRESHOLDS) + 1)[::-1].cumsum()[::-1][1:]
        for side in (sick, ~sick)
    )
    return np.asarray((found - alarms * THRESHOLDS / (1 - THRESHOLDS)) / weights.sum())


def _last_coefficient(
    columns: Floats, offset: Floats, event: Bools, weights: Floats, patients: Ints
) -> Measure:
    """The last column's coefficient in a logistic regression, with a sandwich interval."""
    targets = event.astype(float)
    coefficients, converged = fit_logistic(columns, targets, weights, offset=offset)
    if not converged:
        return undefined("its estimate does not converge")
    _, influence = uncertainty(columns, targets, weights, coefficients @ columns + offset)
    margin = margin_of(influence[:, -1], patients)
    return measure(coefficients[-1], coefficients[-1] - margin, coefficients[-1] + margin)
