"""A table before any column has a type: what every reader gives, and all that the intake takes."""

from dataclasses import dataclass, field, replace

import numpy as np

from multialt.arrays import Bools, Ints
from multialt.notices import Notice
from multialt.schema.columns import Cells, Tally, blanks_in, holds_numbers


@dataclass(eq=False)
class RawTable:
    """Consecutive rows of a table.

    Attributes
    ----------
    names : list of str
        "" for a column that has none.
    columns : list of arrays, or an array of shape (n_columns, n_rows)
    rows : ndarray
        Each row's number, as a spreadsheet shows it.
    mark : str or None
        The table's decimal mark, or "" if its cells prove none. None if its rows need not share a notation.
    faults : dict
        Why a row cannot be read at all, by its number.
    labels, units : dict
        What the file says of its columns, by name.
    """

    names: list[str]
    columns: list[Cells] | Cells
    rows: Ints
    mark: str | None = ""
    faults: dict[int, Notice] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    _tallies: dict[int, Tally] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.rows)

    def tally(self, place: int) -> Tally:
        """A column's distinct cells, found only once."""
        if place not in self._tallies:
            self._tallies[place] = Tally(self.columns[place])
        return self._tallies[place]

    def with_numbered_names(self) -> "RawTable":
        """Name the columns that have no name by their position."""
        if all(self.names):
            return self
        return replace(self, names=[name or f"column {place + 1}" for place, name in enumerate(self.names)])

    def row(self, position: int) -> list[object]:
        return [cells[position] for cells in self.columns]

    def keep(self, kept: Bools) -> "RawTable":
        """The table with only some of its rows."""
        if kept.all():
            return self
        gone = set(self.rows[~kept].tolist())
        faults = {row: fault for row, fault in self.faults.items() if row not in gone}
        return replace(
            self, columns=[cells[kept] for cells in self.columns], rows=self.rows[kept], faults=faults
        )

    def blank_rows(self) -> Bools:
        positions = np.arange(len(self))
        for cells in sorted(self.columns, key=holds_numbers, reverse=True):
            positions = positions[blanks_in(cells if len(positions) == len(self) else cells[positions])]
            if not len(positions):
                break
        blank = np.zeros(len(self), dtype=bool)
        blank[positions] = True
        return blank
