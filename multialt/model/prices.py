"""What each test costs, given the results already in hand."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from multialt.arrays import Bools, Floats, Ints
from multialt.cohort.reading import read_table
from multialt.errors import CohortError, ConfigError, choices, listed
from multialt.files import PathLike
from multialt.schema.cells import NO_NUMBER, folded, quoted, read_number, spelling
from multialt.schema.names import Names

Costs = PathLike | pd.DataFrame | Mapping[str, float]
_COLUMNS = ("feature", "cost", "group", "shared_cost")


@dataclass(eq=False)
class Prices:
    """The price of each test. Tests of one group share a cost, such as a blood draw, that is paid once.

    Attributes
    ----------
    names : list of str
    cost : ndarray of shape (n_tests,)
        The price when ordered alone. 0 means already known.
    groups : list of str
        Each test's group, or "".
    shared : ndarray of shape (n_tests,)
        What comes off the second and later tests of that group.
    """

    names: list[str]
    cost: Floats
    groups: list[str]
    shared: Floats

    @classmethod
    def read(cls, costs: Costs, names: Sequence[str]) -> Self:
        """Find `names` in a table of `feature`, `cost` and, optionally, `group` and `shared_cost`."""
        table = _table(costs)
        priced = Names(table["feature"].tolist())
        try:
            rows = [priced.find(name) for name in names]
        except CohortError:
            repeated = table["feature"][table["feature"].map(folded).duplicated()]
            raise ConfigError(
                f"There are two prices for {listed(map(quoted, repeated))}. Keep one."
            ) from None
        table = table.reindex([-1 if row is None else row for row in rows])
        cost, shared = (
            np.array([_amount(cell, what, name) for name, cell in zip(names, table[what], strict=True)])
            for what in ("cost", "shared_cost")
        )
        if unpriced := [name for name, price in zip(names, cost, strict=True) if math.isnan(price)]:
            raise ConfigError(
                f"There is no price for {listed(map(quoted, unpriced))}. Give each a cost (0 if it is "
                f"already known), or ignore the column. The prices name: {listed(priced.names) or 'nothing'}."
            )
        groups = [spelling(group) if price else "" for group, price in zip(table["group"], cost, strict=True)]
        return cls(list(names), cost, groups, _shared_by_group(names, cost, groups, shared))

    @property
    def group_codes(self) -> Ints:
        """A number for each test's group. A test with no group is alone in its own."""
        first: dict[str | int, int] = {}
        return np.array(
            [first.setdefault(name.casefold() or test, test) for test, name in enumerate(self.groups)]
        )

    @property
    def full(self) -> float:
        """The price of the full panel."""
        return float(self.spent(np.ones((1, len(self.names)), dtype=bool))[0])

    def spent(self, held: Bools) -> Floats:
        """The price of each row's results, shape (n_rows, n_tests), in whatever order they came."""
        opened = self._opened(held) & (self.group_codes == np.arange(len(self.names)))
        return np.asarray((held @ (self.cost - self.shared) + opened @ self.shared).round(9))

    def next(self, held: Bools) -> Floats:
        """What each test would add to the price of each row's results."""
        return np.asarray((self.cost - self.shared * self._opened(held)).round(9))

    def table(self) -> pd.DataFrame:
        """The prices in the shape that `read` takes."""
        return pd.DataFrame(
            dict(zip(_COLUMNS, (self.names, self.cost, self.groups, self.shared), strict=True))
        )

    def _opened(self, held: Bools) -> Bools:
        codes = self.group_codes
        return np.asarray(held @ (codes[:, None] == codes).astype(float) > 0)


def _table(costs: Costs) -> pd.DataFrame:
    if isinstance(costs, Mapping) and isinstance(costs.get("feature"), list):  # a dict of columns
        costs = pd.DataFrame(costs)
    elif isinstance(costs, Mapping | pd.Series):
        costs = pd.DataFrame(costs.items(), columns=_COLUMNS[:2])
    try:
        table = costs if isinstance(costs, pd.DataFrame) else read_table(costs, target="cost", id="feature")
    except CohortError as error:
        raise ConfigError(
            f"Cannot read the prices, which need the columns feature and cost. {error}"
        ) from None
    header = [folded(name).replace(" ", "_") for name in table.columns]
    for name in _COLUMNS[:2]:
        if name not in header:
            raise ConfigError(f"The prices have no column '{name}'. They need the columns feature and cost.")
    for name in set(header) - set(_COLUMNS):
        if name.startswith(("shar", "group")):  # any other column is somebody's note
            raise ConfigError(f"The prices have an unknown column {quoted(name)}. {choices(name, _COLUMNS)}")
    columns = {name: table.iloc[:, header.index(name)].to_numpy() for name in _COLUMNS if name in header}
    return pd.DataFrame(columns).reindex(columns=_COLUMNS)


def _amount(cell: object, what: str, name: str) -> float:
    if folded(cell) in NO_NUMBER:
        return math.nan
    number = read_number(cell)
    if (
        number is None
        or number.is_limit
        or (number.is_ambiguous and "," in str(cell))
        or number.value(".") < 0
    ):
        raise ConfigError(f"The {what} of {quoted(name)} is {quoted(cell)}. Give a plain number, 0 or more.")
    return number.value(".")


def _shared_by_group(names: Sequence[str], cost: Floats, groups: list[str], given: Floats) -> Floats:
    """Give every test its group's shared cost, which need be written only once."""
    shared, keys = np.zeros(len(names)), np.array([group.casefold() for group in groups])
    for test in np.flatnonzero((keys == "") & (given > 0) & (cost > 0)).tolist():
        raise ConfigError(
            f"{quoted(names[test])} has a shared_cost but no group. Name the group that shares it."
        )
    for group in dict.fromkeys(filter(None, keys.tolist())):
        members = keys == group
        amounts = np.unique(given[members & ~np.isnan(given)])
        if len(amounts) > 1:
            raise ConfigError(
                f"The group {quoted(group)} has several shared costs: {listed(amounts)}. Give one."
            )
        shared[members] = amounts.sum()
    for test in np.flatnonzero(shared > cost).tolist():
        raise ConfigError(
            f"{quoted(names[test])} costs {cost[test]:g}, less than its group's shared_cost of "
            f"{shared[test]:g}. A cost includes the shared part."
        )
    return shared
