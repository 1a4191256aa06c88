"""The largest tables that are read. Each limit is checked before the memory is spent."""

from typing import NamedTuple

from multialt.errors import CohortError

_SMALLER = "Keep only the rows and columns that you need."
_AS_CSV = "Delete any stray cell far from the table, or save the table as CSV, which may be larger."


class Limit(NamedTuple):
    """The most of something that a table may have, and what to do about more."""

    most: int
    unit: str
    remedy: str

    def refusal(self, subject: str) -> CohortError:
        return CohortError(f"{subject} is past the limit of {self.most:,} {self.unit}. {self.remedy}")

    def check(self, amount: float, subject: str) -> None:
        if amount > self.most:
            raise self.refusal(subject)


FILE_MEGABYTES = Limit(2_000, "MB in a file", _SMALLER)
ROWS = Limit(5_000_000, "rows", _SMALLER)
STREAMED_ROWS = Limit(100_000_000, "rows", "Split the file.")
COLUMNS = Limit(200_000, "columns", _SMALLER)
CELLS = Limit(100_000_000, "cells", _SMALLER)
ROW_CHARACTERS = Limit(8_000_000, "characters in a row", "Check that it is a table, one patient a line.")
CATEGORIES = Limit(1_000, "categories in a column", "Merge rare categories, or leave it out with --ignore.")
CODED_CELLS = Limit(
    30_000_000,
    "rows times categories, in columns of over 20 categories",
    "Merge categories, or leave such columns out with --ignore.",
)
UNPACKED_MEGABYTES = Limit(500, "MB in an unpacked workbook", _AS_CSV)
WORKBOOK_CELLS = Limit(8_000_000, "cells in a workbook", _AS_CSV)
WORKBOOK_MEMORY = Limit(750, "MB of memory to open a workbook", _AS_CSV)


def check_shape(rows: int, columns: int, subject: str) -> None:
    """Refuse a table that is too long, too wide or too large to hold in memory."""
    ROWS.check(rows, subject)
    COLUMNS.check(columns, subject)
    CELLS.check(rows * columns, subject)
