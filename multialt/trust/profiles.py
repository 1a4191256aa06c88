"""What a class's tests plausibly show, for trying a conclusion without the values that it may not rest on."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from multialt.arrays import Bools, Floats, Ints
from multialt.numerics.quantiles import blurred_quantiles
from multialt.rules.base import HEALTHY, SICK, Decision

Decide = Callable[[Floats], Decision]
_TAIL = 0.1


class Loose(NamedTuple):
    """The cells that a conclusion may not rest on. Arrays have the shape (n_rows, n_columns).

    Attributes
    ----------
    cells : ndarray
        Those that count as not measured.
    odd : ndarray of shape (n_rows,)
        The rows in which some of those hold a value that is probably wrong, and so may hide a finding.
    sides : ndarray or None
        As in `Encoded`. A limit is loose only beyond its value.
    contested : ndarray of shape (n_rows, n_classes)
        The classes whose being ruled out is to be tried.
    """

    cells: Bools
    odd: Bools
    sides: Ints | None
    contested: Bools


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
    def fit(cls, values: Floats, y: Ints, levels: Ints, ends: Floats) -> Self:
        each = [
            _profile(values[y == index], values[y != index], levels, ends) for index in range(y.max() + 1)
        ]
        return cls(*map(np.array, zip(*each, strict=True)))

    def without(self, columns: Bools) -> Self:
        """A copy by which those tests stay blank."""
        return type(self)(
            *(np.where(columns, np.nan, each) for each in (self.typical, self.marked, self.opposite))
        )

    def revived(self, values: Floats, loose: Loose, outcomes: Ints, ends: Floats, decide: Decide) -> Bools:
        """The contested classes that come back if the loose cells are as in that class, (n_rows, n_classes).

        With the class's typical values it must stay ruled out. A cleared patient is held to more: the
        disease's marked values must not make them sick. If the cell is odd or a limit, those values must
        leave them cleared, and so must the end of the range beyond a limit.
        """
        rows, rivals = np.nonzero(loose.contested)
        revived = np.zeros_like(loose.contested)
        if not len(rows):
            return revived
        cleared = np.flatnonzero(outcomes[rows] == HEALTHY)
        sides = np.zeros((len(rows), 1)) if loose.sides is None else loose.sides[rows]
        has_limit = np.count_nonzero(sides, axis=1) > 0
        open_cells = loose.cells[rows[cleared]] | (sides[cleared] != 0)
        two_sided = cleared[(open_cells & (self.opposite != self.marked)[rivals[cleared]]).any(axis=1)]
        limited = cleared[has_limit[cleared]]
        furthest = np.where(
            sides[limited] == 0, self.typical[rivals[limited]], np.where(sides[limited] > 0, ends[1], ends[0])
        )
        trials = np.concatenate([np.arange(len(rows)), cleared, two_sided, limited])
        fills = np.concatenate(
            [self.typical[rivals], self.marked[rivals[cleared]], self.opposite[rivals[two_sided]], furthest]
        )
        given = values[rows[trials]]
        beyond = (fills - given) * sides[trials] > 0
        retried = decide(np.where(loose.cells[rows[trials]] | beyond, fills, given))

        is_strict = (loose.odd[rows] | has_limit)[trials]
        lost = np.where(is_strict, retried.outcomes != HEALTHY, retried.outcomes == SICK)
        lost[: len(rows)] = retried.candidates[np.arange(len(rows)), rivals]
        lost[cleared] |= retried.outcomes[cleared] != HEALTHY
        revived[rows[trials[lost]], rivals[trials[lost]]] = True
        return revived


def _profile(members: Floats, others: Floats, levels: Ints, ends: Floats) -> tuple[Floats, Floats, Floats]:
    low, typical, high = blurred_quantiles(members, np.array([_TAIL, 0.5, 1 - _TAIL]))
    above = (others >= high).sum(axis=0)
    below = (others <= low).sum(axis=0)
    marked = np.where(above <= below, high, low)
    both_ways = (np.maximum(above, below) < _TAIL / 2 * (~np.isnan(others)).sum(axis=0)) & (levels == 0)
    for column in np.flatnonzero(levels):
        here, there = (_counts(side[:, column], levels[column]) for side in (members, others))
        typical[column] = here.argmax()
        marked[column] = (here / (there + 1) * (here >= min(here.max(), _TAIL * here.sum()))).argmax()
    opposite = np.where(both_ways, np.where(above <= below, low, high), marked)
    unknown = np.isnan(low)  # a test that this class never had could show anything
    return (
        np.where(unknown, ends[0], typical),
        np.where(unknown, ends[1], marked),
        np.where(unknown, ends[0], opposite),
    )


def _counts(codes: Floats, levels: int) -> Ints:
    return np.bincount(codes[~np.isnan(codes)].astype(np.intp), minlength=levels)
