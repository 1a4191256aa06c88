"""Tell a counter, such as running hours, from a measurement by which a file happens to be sorted."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from multialt.arrays import Floats, Ints

_COUNTING = re.compile(r"(?i)hours|hrs|cycles|counter|odomet|mileage|(?:run|up).?time|elapsed|cumul")
_AGE = re.compile(r"(?i)(?<![a-z])(?:age|věk|vek|wiek|alter|возраст)(?![a-z])")
_FEWEST_STEPS = 30
_STEPS_OF_A_MACHINE = 10
_RISING = 0.98  # of the steps, since a service may set a counter back
# The gaps in a sorted sample are roughly exponential, so their spread is as large as their mean, or larger.
_EVEN = 0.6
_FIRST_LOOK = 1_000


@dataclass(eq=False)
class Series:
    """A cohort's rows one after another: by `order` in time if it is known, and within each of `groups`."""

    rows: int
    groups: Ints | None
    order: Ints | None

    def is_counter(self, name: str, values: Floats) -> bool:
        """A column that only rises is one if it does so with time, by even steps, or under such a name."""
        if not _rise(self._steps(values, _FIRST_LOOK)):
            return False
        steps = self._steps(values, self.rows)
        if len(steps) < _FEWEST_STEPS or not _rise(steps) or np.mean(steps > 0) < 0.5:
            return False
        rises = steps[steps >= 0]
        is_even = rises.std() < _EVEN * rises.mean()
        return bool(self.order is not None or is_even or _COUNTING.search(name)) and not _AGE.search(name)

    def _steps(self, values: Floats, most: int) -> Floats:
        """From each known value to the next of the same machine, in the first rows of the series."""
        rows = self._in_order[:most]
        rows = rows[~np.isnan(values[rows])]
        known, machines = values[rows], self._machines[rows]
        steps: Floats = (known[1:] - known[:-1])[machines[1:] == machines[:-1]]
        return steps

    @cached_property
    def _in_order(self) -> Ints:
        return np.lexsort([np.arange(self.rows) if self.order is None else self.order, self._machines])

    @cached_property
    def _machines(self) -> Ints:
        """A patient's few visits are no series of their own."""
        if self.groups is None or self.rows < _STEPS_OF_A_MACHINE * (self.groups.max() + 1):
            return np.zeros(self.rows, dtype=int)
        return self.groups


def _rise(steps: Floats) -> bool:
    return bool(np.count_nonzero(steps >= 0) >= _RISING * len(steps))
