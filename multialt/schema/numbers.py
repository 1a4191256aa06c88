"""Read a column of cells as numbers, settling what `1,234` means by the notation around it."""

import math
from typing import NamedTuple

from multialt.arrays import Bools, Floats, Ints
from multialt.schema.cells import NO_NUMBER, Number, folded, read_number
from multialt.schema.columns import Tally

UNREADABLE = math.inf
_FEWEST_GROUPED = 3


class Numbers(NamedTuple):
    """A column read as numbers.

    Attributes
    ----------
    values : ndarray
        NaN for a blank, and `UNREADABLE` for a cell that is no number or is ambiguous.
    sides : ndarray
        1 for `>200`, −1 for `<0.5`, and otherwise 0.
    grouped : ndarray
        Whether a cell such as `1,234` was read as thousands.
    """

    values: Floats
    sides: Ints
    grouped: Bools


def read_numbers(tally: Tally, table_mark: str | None) -> Numbers:
    """Read each distinct cell once. `table_mark` is as in `RawTable`."""
    numbers = [read_number(cell) for cell in tally.cells]
    marks = {".": ".", ",": ""}
    if table_mark is not None:
        read = [(str(cell), number) for cell, number in zip(tally.cells, numbers, strict=True) if number]
        marks = {sign: _mark_beside(sign, read, table_mark) for sign in ".,"}
    values, grouped = [], []
    for cell, number in zip(tally.cells, numbers, strict=True):
        if number is None:
            values.append(math.nan if folded(cell) in NO_NUMBER else UNREADABLE)
            grouped.append(False)
            continue
        sign = ("," if "," in cell else ".") if number.is_ambiguous else ""
        mark = marks.get(sign, ".")
        values.append(number.value(mark) if mark else UNREADABLE)
        grouped.append(bool(sign and mark) and mark != sign)
    sides = [number.side if number else 0 for number in numbers]
    return Numbers(
        tally.spread(values, math.nan, float), tally.spread(sides, 0, int), tally.spread(grouped, False, bool)
    )


def _mark_beside(sign: str, read: list[tuple[str, Number]], table_mark: str) -> str:
    """Find the decimal mark for cells like `1,234`, whose `sign` may be either that or a separator."""
    other = "," if sign == "." else "."
    doubtful = sum(number.is_ambiguous and sign in text for text, number in read)
    if not doubtful:
        return ""
    proved = {number.mark for _, number in read} - {""}
    if proved == {other} and any(number.mark and sign in text for text, number in read):
        return other  # beside 1,234.5 or 1,234,567
    if proved:
        return sign if proved == {sign} or (sign == "." and sign in proved) else ""
    if table_mark != other:
        return sign if sign in (table_mark, ".") else ""
    largest = max((abs(number.point) for _, number in read if not number.is_ambiguous), default=0)
    return (
        other if doubtful >= _FEWEST_GROUPED and 100 <= largest < 1_000 else ""
    )  # 870, 990, "1,020", "1,150"
