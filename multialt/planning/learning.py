"""The learning curve: what the full panel does with fewer patients to learn from, and may do with more."""

from typing import Any

import numpy as np

from multialt.evaluation.intervals import Measure, measure, undefined
from multialt.planning import measures
from multialt.planning.trials import Trials

Point = dict[str, Any]
GROWTH = (2, 4)  # times the cohort's patients
_LEAST_POINTS = 3
_DECAY = 1.0
_SLOW_DECAY = 0.5


def learning_curve(trials: Trials, is_informative: bool) -> list[Point]:
    """The measured points, and then the extrapolated. Nothing is extrapolated from what may be chance."""
    points: list[Point] = [
        {
            "patients": round(float(tried.learnt_from.mean())),
            "extrapolated": False,
            "too_few_for_budget": bool(tried.barred.any()),
            "auc": measures.auc_of(tried.held, trials.questions).measure(),
            **measures.rates(tried.held, trials.questions, trials.budget),
        }
        for tried in trials.shares
    ]
    if not is_informative or len(points) < _LEAST_POINTS:
        return points
    # Referrals drop at a stroke once a cut-off can be set, which says nothing of how they go on.
    deciding = [point for point in points if not point["too_few_for_budget"]]
    cohort = int(trials.cohort.patients.max()) + 1
    return points + [
        {
            "patients": times * cohort,
            "extrapolated": True,
            "auc": extrapolate(points, "auc", times * cohort, best=1.0),
            "referred": extrapolate(deciding, "referred", times * cohort, best=0.0),
        }
        for times in GROWTH
    ]


def extrapolate(points: list[Point], key: str, patients: int, best: float) -> Measure:
    """Carry the last point on towards `best`, along a + b / n.

    `low` and `high` are a rough range, not a confidence interval. It runs from the worse end of the last
    point's interval, with no gain, to its better end, with the larger gain of a + b / √n.
    """
    if len(points) < _LEAST_POINTS:
        return undefined("too few points")
    direction = 1.0 if best else -1.0
    sizes = np.array([point["patients"] for point in points], dtype=float)
    merits = direction * np.array([point[key]["value"] for point in points])

    def gain(decay: float) -> float:
        slope = np.polyfit(sizes**-decay, merits, 1, w=np.sqrt(sizes))[0]
        return direction * max(0.0, float(slope * (patients**-decay - sizes[-1] ** -decay)))

    last = points[-1][key]
    worse, better = (last["low"], last["high"]) if best else (last["high"], last["low"])
    ends = [worse, better + gain(_DECAY), better + gain(_SLOW_DECAY)]
    return measure(*np.clip([last["value"] + gain(_DECAY), min(ends), max(ends)], 0, 1))
