"""The numbers behind the figures. They are counts in bins and points on grids, never a patient's own."""

from typing import Any

import numpy as np

from multialt.arrays import Bools, Floats
from multialt.evaluation.description import MOST_CLASSES_SHOWN, bin_count
from multialt.evaluation.discrimination import ROC_GRID, Comparison
from multialt.evaluation.probabilities import THRESHOLDS, net_benefit
from multialt.evaluation.study import Study
from multialt.rules.base import HEALTHY, SICK


def evidence_by_truth(study: Study) -> dict[str, Any]:
    """Histograms of the vote's median evidence, and the described model's cut-offs."""
    held, questions = study.held, study.questions
    if questions.healthy is None:
        evidence, yes = held.medians.ravel(), questions.answers(held.y).ravel()
        weights, names = np.repeat(held.weights, questions.count), ("the true class", "the other classes")
    else:
        evidence, yes = held.medians[:, 0], held.sick(questions)
        weights, names = held.weights, ("truly sick", "truly healthy")
    low, high = np.quantile(evidence, [0.005, 0.995])
    edges = np.linspace(min(low, -1.0), max(high, 1.0), bin_count(held.patients.max() + 1) + 1)
    inside = evidence.clip(edges[0], edges[-1])
    shares = {
        name: np.histogram(inside[side], edges, weights=weights[side])[0] / (weights[side].sum() or 1)
        for name, side in zip(names, (yes, ~yes), strict=True)
    }
    found: dict[str, Any] = {"edges": edges, "shares": shares, "low": [], "high": []}
    if study.described.cutoffs is not None:
        low, high = study.described.cutoffs
        lows = low if questions.healthy is None else low[:, 0]
        found |= {"low": lows[np.isfinite(lows)], "high": high[np.isfinite(high)]}
    return found


def roc_curves(study: Study, comparisons: list[Comparison], scores: Floats) -> dict[str, Any]:
    """The sensitivity on a grid of false-alarm rates: of being sick, or of each of the largest classes."""
    names = ["sick"] if study.questions.healthy is not None else study.questions.classes
    largest = np.sort(
        np.argsort([-each.yes.sum() for each in comparisons], kind="stable")[:MOST_CLASSES_SHOWN]
    )
    curves = {
        names[i]: comparisons[i].roc(scores[:, i]) for i in largest if 0 < comparisons[i].yes.mean() < 1
    }
    return {"false_alarms": ROC_GRID, "sensitivity": curves}


def decision_curve(study: Study, probability: Floats, sick: Bools, weights: Floats) -> dict[str, Any]:
    """The net benefit of acting on the probability, on the outcomes, and on everyone."""
    outcomes = study.held.outcomes
    strategies = {
        "probability": probability,
        "sick": (outcomes == SICK).astype(float),
        "sick_or_referred": (outcomes != HEALTHY).astype(float),
        "everyone": np.ones(len(sick)),
    }
    return {"thresholds": THRESHOLDS} | {
        name: net_benefit(each, sick, weights) for name, each in strategies.items()
    }
