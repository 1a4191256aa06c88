"""Read patients whose tests are not all done: which results are in hand, doubtful, or not to be had."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from multialt.arrays import Bools, Floats
from multialt.cohort.cells import Unreadable
from multialt.cohort.columns import columns_of
from multialt.cohort.labels import match_label
from multialt.cohort.names import Names
from multialt.cohort.schema import Encoded, Schema

UNAVAILABLE = "unavailable"


class Cases(NamedTuple):
    """Encoded rows.

    Attributes
    ----------
    values : ndarray of shape (n_rows, n_tests)
        NaN for a cell that is blank, unavailable or unreadable.
    unavailable : ndarray of shape (n_rows, n_tests)
    unreadable : dict
        What is wrong with the cell at each (row, test).
    sides : ndarray, optional
        As in `Encoded`.
    """

    values: Floats
    unavailable: Bools
    unreadable: dict[tuple[int, int], str]
    sides: Floats | None = None

    @property
    def held(self) -> Bools:
        """The results in hand, readable or not."""
        held = ~np.isnan(self.values)
        for cell in self.unreadable:
            held[cell] = True
        return held

    def only(self, held: Bools) -> "Cases":
        """These patients when only the `held` results had come. What is blank here is unavailable."""
        unreadable = {cell: why for cell, why in self.unreadable.items() if held[cell]}
        sides = None if self.sides is None else self.sides * held
        return Cases(np.where(held, self.values, np.nan), ~self.held, unreadable, sides)

    def encoded(self) -> Encoded:
        doubts: dict[int, dict[str, None]] = {}
        for (row, _), why in self.unreadable.items():
            doubts.setdefault(row, {})[why] = None
        return Encoded(self.values, {row: list(reasons) for row, reasons in doubts.items()}, self.sides)


def read_cases(frame: pd.DataFrame, schema: Schema, unavailable: str | Iterable[str] = ()) -> Cases:
    """Encode a table. A cell that says `unavailable`, unless that is a category, marks that row's test."""
    values, doubts, sides = schema.encode(frame)
    cases = Cases(values, np.zeros(values.shape, dtype=bool), {}, sides)
    for name in [unavailable] if isinstance(unavailable, str) else unavailable:
        cases.unavailable[
            :, Names(schema.names).require(name, "among the model's tests, to be unavailable")
        ] = True
    if not doubts:
        return cases
    table, doubted = columns_of(frame), np.array(list(doubts))
    for test, (column, place) in enumerate(
        zip(schema.columns, schema.places_in(list(frame.columns)), strict=True)
    ):
        if not len(rows := doubted[np.isnan(values[doubted, test])]):
            continue
        cells = table[place][rows]
        alone = pd.DataFrame({column.name: cells}, dtype=object)
        for index, (why, *_) in Schema([column]).encode(alone).doubts.items():
            cell = cells[index].cell if isinstance(cells[index], Unreadable) else cells[index]
            if isinstance(cell, str) and match_label(cell, [UNAVAILABLE]) is not None:
                cases.unavailable[rows[index], test] = True
            else:
                cases.unreadable[int(rows[index]), test] = why
    return cases
