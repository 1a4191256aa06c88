"""The guard on blanks: refer a patient whose outcome rests on an imputed value, or on a mere limit."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from multialt.arrays import Bools, Floats, Ints
from multialt.rules.base import HEALTHY, NEEDS_EXAM, SICK, Decision
from multialt.schema.encoded import Encoded
from multialt.schema.preparation import column_quantiles, usual_values

_TAIL = 0.1


@dataclass(eq=False)
class Profiles:
    """What each class's tests plausibly show, shape (n_classes, n_columns).

    Attributes
    ----------
    typical : ndarray
        The medians and commonest categories.
    marked : ndarray
        The values that set the class apart most, while one in ten of its patients still reaches them.
    opposite : ndarray
        The same at the other end, for a test that the class moves both ways; otherwise as `marked`.
    """

    typical: Floats
    marked: Floats
    opposite: Floats

    @classmethod
    def fit(cls, values: Floats, y: Ints, levels: Ints, seen: Floats) -> Self:
        each = [
            _profile(values[y == index], values[y != index], levels, seen) for index in range(y.max() + 1)
        ]
        return cls(*map(np.array, zip(*each, strict=True)))

    def overturned(
        self,
        encoded: Encoded,
        blank: Bools,
        decision: Decision,
        healthy: int | None,
        decide: Callable[[Floats], Decision],
    ) -> Ints:
        """The decided rows whose outcome does not survive filling `blank` cells as in a class ruled out.

        With that class's typical values it must stay ruled out. A cleared patient is held to more: a
        disease's marked values must not make them sick. A result such as `>100` takes those values too, where
        they lie beyond its limit.
        """
        values, sides, outcomes = encoded.values, encoded.sides, decision.outcomes
        loose = blank if sides is None else blank | (sides != 0)
        contested: Bools = (loose.any(axis=1) & (outcomes != NEEDS_EXAM))[:, None] & ~decision.candidates
        if healthy is not None:  # between diseases, the outcome stays "sick"
            contested[outcomes == SICK] &= np.arange(contested.shape[1]) == healthy
        rows, rivals = np.nonzero(contested)
        if not len(rows):
            return rows
        cleared = outcomes[rows] == HEALTHY
        two_sided = cleared & (loose[rows] & (self.opposite != self.marked)[rivals]).any(axis=1)
        fills = [self.typical[rivals], self.marked[rivals[cleared]], self.opposite[rivals[two_sided]]]
        tried = np.concatenate([rows, rows[cleared], rows[two_sided]])
        filled = np.concatenate(fills)
        beyond = sides is not None and (filled - values[tried]) * sides[tried] > 0
        retried = decide(np.where(blank[tried] | beyond, filled, values[tried]))
        lost = retried.outcomes == SICK
        lost[: len(rows)] = retried.candidates[np.arange(len(rows)), rivals]
        return np.unique(tried[lost])


def _profile(members: Floats, others: Floats, levels: Ints, seen: Floats) -> tuple[Floats, Floats, Floats]:
    low, high = column_quantiles(members, np.array([_TAIL, 1 - _TAIL]))
    above, below = (others >= high).sum(axis=0), (others <= low).sum(axis=0)
    marked = np.where(above <= below, high, low)
    both_ways = (np.maximum(above, below) < _TAIL / 2 * (~np.isnan(others)).sum(axis=0)) & (levels == 0)
    for column in np.flatnonzero(levels):
        here, there = (
            np.bincount(side[~np.isnan(side)].astype(np.intp), minlength=levels[column])
            for side in (members[:, column], others[:, column])
        )
        marked[column] = (here / (there + 1) * (here >= min(here.max(), _TAIL * here.sum()))).argmax()
    opposite = np.where(both_ways, np.where(above <= below, low, high), marked)
    unknown = np.isnan(members).all(axis=0)  # a test that this class never had could show anything
    typical = usual_values(members, levels)
    return (
        np.where(unknown, seen[0], typical),
        np.where(unknown, seen[1], marked),
        np.where(unknown, seen[0], opposite),
    )
