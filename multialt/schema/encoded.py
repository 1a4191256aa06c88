"""A table as numbers, with what is known of the cells that are not plain numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from multialt.arrays import Bools, Floats, Ints
from multialt.notices import Notice
from multialt.schema.cells import folded

READ = -1
UNAVAILABLE = "unavailable"


@dataclass(frozen=True, eq=False)
class Encoded:
    """Rows as a schema reads them. An array has the shape (n_rows, n_columns).

    Attributes
    ----------
    values : ndarray
        A category is its index. A blank or unreadable cell is NaN, and a limit such as `>8` is 8.
    sides : ndarray, optional
        If any cell is a limit: 1 where the result lies above its value, −1 where below, and otherwise 0.
    faults : ndarray, optional
        If any cell is unreadable: the place of its cause in `causes`, and otherwise `READ`.
    causes : list of Notice
    changed : ndarray of shape (n_rows, n_constants), optional
        Whether each of the schema's constants has another value.
    """

    values: Floats
    sides: Ints | None = None
    faults: Ints | None = None
    causes: Sequence[Notice] = ()
    changed: Bools | None = None

    def __len__(self) -> int:
        return len(self.values)

    @property
    def unread(self) -> Bools:
        return np.zeros(self.values.shape, dtype=bool) if self.faults is None else self.faults != READ

    @property
    def blank(self) -> Bools:
        blank: Bools = np.isnan(self.values)
        return blank if self.faults is None else blank & (self.faults == READ)

    def doubts(self) -> dict[int, list[Notice]]:
        """What is wrong with each row that has unreadable cells."""
        if self.faults is None:
            return {}
        rows = np.flatnonzero(self.unread.any(axis=1))
        return {
            row: [self.causes[fault] for fault in dict.fromkeys(faults) if fault != READ]
            for row, faults in zip(rows.tolist(), self.faults[rows].tolist(), strict=True)
        }

    def take(
        self, rows: Ints | Bools | slice = slice(None), columns: Ints | Bools | slice = slice(None)
    ) -> "Encoded":
        """Some of the rows and columns."""
        return replace(
            self,
            values=self.values[rows][:, columns],
            sides=None if self.sides is None else self.sides[rows][:, columns],
            faults=None if self.faults is None else self.faults[rows][:, columns],
            changed=None if self.changed is None else self.changed[rows],
        )

    def blanked(self, cells: Bools) -> "Encoded":
        """The same rows, had these cells been left empty."""
        return replace(
            self,
            values=np.where(cells, np.nan, self.values),
            sides=None if self.sides is None else self.sides * ~cells,
            faults=None if self.faults is None else np.where(cells, READ, self.faults),
        )

    def without_unavailable(self) -> tuple["Encoded", Bools]:
        """Blank the cells that say `unavailable`, where that is no category, and return which they were."""
        saying = [place for place, cause in enumerate(self.causes) if says_unavailable(cause)]
        if self.faults is None or not saying:
            return self, np.zeros(self.values.shape, dtype=bool)
        cells = np.isin(self.faults, saying)
        return self.blanked(cells), cells


def says_unavailable(cause: Notice) -> bool:
    return folded(cause.values.get("cell")) == UNAVAILABLE
