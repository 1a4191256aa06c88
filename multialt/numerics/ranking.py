"""How well scores rank one side above the other."""

import numpy as np

from multialt.arrays import Bools, Floats


def auc(scores: Floats, yes: Bools, weights: Floats | None = None) -> float:
    """The chance that a `yes` row outscores another, a tie counting half. Both sides must have a row."""
    weights = np.ones(len(scores)) if weights is None else weights
    order = np.argsort(scores)  # searching for points in order is several times faster
    ones = order[yes[order]]
    zeros = order[~yes[order]]
    placements = share_below(scores[zeros], weights[zeros], scores[ones])
    return float(weights[ones] @ placements / weights[ones].sum())


def share_below(scores: Floats, weights: Floats, points: Floats, ties: float = 0.5) -> Floats:
    """The weighted share of `scores` under each of `points`, and `ties` of the share that equals it."""
    order = scores.argsort()
    ordered = scores[order]
    below = np.zeros(len(scores) + 1)
    weights[order].cumsum(out=below[1:])
    under = below[ordered.searchsorted(points, "left")]
    up_to = below[ordered.searchsorted(points, "right")]
    return np.asarray((under + ties * (up_to - under)) / below[-1])
