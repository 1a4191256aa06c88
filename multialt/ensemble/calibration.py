"""From held-out scores to evidence: the log likelihood ratio of yes against no."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from multialt.arrays import Bools, Floats
from multialt.numerics.logistic import fit_logistic
from multialt.schema.preparation import column_quantiles

_EDGE = 0.1
_LEAST_SLOPE = 1e-6
_TOLERANCE = 1e-5


@dataclass(eq=False)
class Calibration:
    """evidence = slope · asinh((score − centre) / scale) + offset, fitted by logistic regression.

    The asinh is nearly straight where the two sides meet, and stops a few wild ones from flattening
    the slope. The slope is never negative: on noise, held-out scores run against the label. Each attribute
    has the shape of one row's scores.
    """

    centre: Floats
    scale: Floats
    slope: Floats
    offset: Floats

    @classmethod
    def fit(cls, scores: Floats, answers: Bools, weights: Floats) -> Self:
        """Fit each column of `scores`, shape (n_rows, ..., n_questions), to the true `answers`."""
        shape = scores.shape[1:]
        yes = np.broadcast_to(answers.reshape(len(answers), *[1] * (len(shape) - 1), -1), scores.shape)
        columns, yes = scores.reshape(len(scores), -1).T.copy(), yes.reshape(len(yes), -1).T.copy()
        centre, scale = _bulk(columns, yes)
        slope, offset = _platt(np.arcsinh((columns - centre[:, None]) / scale[:, None]), yes, weights)
        return cls(*(each.reshape(shape) for each in (centre, scale, slope, offset)))

    def evidence(self, scores: Floats) -> Floats:
        return np.asarray(self.slope * np.arcsinh((scores - self.centre) / self.scale) + self.offset)


def _bulk(columns: Floats, yes: Bools) -> tuple[Floats, Floats]:
    """The middle of where the two sides meet, and twice the nearer side's distance from it.

    Their medians would not do: against several diseases, most of the "no" side lies far from any doubt.
    """
    sides = [np.where(side, columns, np.nan).T for side in (yes, ~yes)]
    low = column_quantiles(sides[0], np.array([_EDGE]))[0]
    high = column_quantiles(sides[1], np.array([1 - _EDGE]))[0]
    centre = (low + high) / 2
    nearer = np.minimum(*(column_quantiles(np.abs(side - centre), np.array([0.5]))[0] for side in sides))
    distance = np.where(nearer > 0, 2 * nearer, columns.std(axis=1))
    return centre, np.where(distance > 1e-12 * np.abs(centre), distance, np.inf)


def _platt(x: Floats, yes: Bools, weights: Floats) -> tuple[Floats, Floats]:
    """A slope and an offset for each row of `x`. Platt's softened targets keep separated classes finite."""
    positives = yes @ weights
    negatives = weights.sum() - positives
    targets = np.where(yes, ((positives + 1) / (positives + 2))[:, None], (1 / (negatives + 2))[:, None])
    prior = np.log(positives / negatives)[:, None]
    columns = np.stack([x, np.ones_like(x)], axis=1)
    slope, offset = fit_logistic(columns, targets, weights, offset=prior, tolerance=_TOLERANCE)[0].T
    skilled = slope > _LEAST_SLOPE
    return slope * skilled, offset * skilled
