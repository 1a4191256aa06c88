"""What a column holds, judged and read through its distinct cells."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from multialt.arrays import Bools, Ints
from multialt.schema.cells import (
    DASHES,
    NO_CATEGORY,
    NO_NUMBER,
    UNCALCULATED,
    as_text,
    folded,
    is_date,
    read_number,
    spelling,
)

Cells: TypeAlias = Any  # one column: a numpy array, or a pandas array of text or categories
Kind = Literal["numbers", "dates", "text"]

CODE = re.compile(r"^ *(?:0[0-9]+|[0-9]{16,}) *$", re.MULTILINE)  # digits that a number would not keep
_QUANTITY = re.compile(r"[<>~≤≥$€£]? ?-?[0-9][0-9., ]*(?: ?[%°*$€£]\w?| ?[^\W\d]{1,7}(?:/\w+)?\.?)?")
_GENOTYPE = re.compile(r"([A-HJ-Z])(?!\1)(?i:\1)")
_MOST_JUDGED = 1_000
_MOST_GRADES = 10


def holds_numbers(cells: Cells) -> bool:
    return cells.dtype.kind in "fiu"


def objects(cells: Cells) -> list[Any]:
    return np.asarray(cells).tolist()  # type: ignore[no-any-return]


def hashable(cells: Iterable[object]) -> list[object]:
    """Replace lists and the like, which JSON may put in a cell, by their text."""
    return [cell if isinstance(cell, Hashable) and type(cell) is not tuple else str(cell) for cell in cells]


def blanks_in(cells: Cells) -> Bools:
    """Mark the cells that are empty or only space."""
    return np.asarray(pd.isna(cells if holds_numbers(cells) else as_written(cells)))


def as_written(cells: Cells) -> Cells:
    """Return the cells as text, NaN for a blank, changing nothing but surrounding space."""
    if not isinstance(cells.dtype, pd.StringDtype):
        cells = [as_text(cell) for cell in cells.tolist()]
    text = pd.Series(cells, dtype="str", copy=False).str.strip()
    return text.mask(text == "").array


class Tally:
    """A column's distinct cells, so that each is read once however many rows there are."""

    def __init__(self, cells: Cells) -> None:
        is_python_text = getattr(cells.dtype, "storage", "") == "python"  # faster to tally as bare objects
        try:
            codes, distinct = pd.factorize(np.asarray(cells) if is_python_text else cells, size_hint=1_000)
        except TypeError:
            codes, distinct = pd.factorize(np.array(hashable(cells), dtype=object))
        self.codes: Ints = codes  # -1 for a blank
        self.distinct = distinct
        self._source = cells

    @cached_property
    def cells(self) -> list[Any]:
        return objects(self.distinct)

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes + 1, minlength=len(self.distinct) + 1)[1:]

    @cached_property
    def sample(self) -> list[tuple[Any, int]]:
        """Evenly spread cells that say something, with their counts."""
        step = len(self.distinct) // _MOST_JUDGED + 1
        pairs = zip(objects(self.distinct[::step]), self.counts[::step].tolist(), strict=True)
        return [(cell, count) for cell, count in pairs if folded(cell) not in NO_NUMBER]

    @cached_property
    def has_codes(self) -> bool:
        """Whether some cells are like `007`."""
        return any(isinstance(cell, str) and CODE.fullmatch(cell) for cell, _ in self.sample)

    @property
    def has_words(self) -> bool:
        """Whether some cells are neither numbers nor blanks."""
        return any(read_number(cell) is None for cell, _ in self.sample)

    @cached_property
    def kind(self) -> Kind:
        """What most cells are. Numbers with a typo or a unit among them are still numbers."""
        if isinstance(self._source.dtype, pd.CategoricalDtype):
            return "text"
        if any(cell == UNCALCULATED for cell, _ in self.sample):  # so it is refused, and is no category
            return "numbers"
        filled = sum(count for _, count in self.sample)
        numbers = [None if isinstance(cell, bool) else read_number(cell) for cell, _ in self.sample]
        others = [pair for pair, number in zip(self.sample, numbers, strict=True) if number is None]
        if not others and (not filled or any(number and not number.is_limit for number in numbers)):
            return "numbers" if filled or not self._has_answers() else "text"
        if 2 * sum(count for cell, count in others if is_date(cell)) > filled:
            return "dates"
        words = sum(count for cell, count in others if not _QUANTITY.fullmatch(as_text(cell)))
        return "text" if 2 * words >= filled or self._has_grades(others, filled) else "numbers"

    def _has_answers(self) -> bool:
        return any(folded(cell) not in NO_CATEGORY | DASHES for cell in self.cells)

    def _has_grades(self, others: list[tuple[Any, int]], filled: int) -> bool:
        """Tell `1, 2, 2a, 3` or `<40, 40-60, >60` from numbers with a slip: few values, in regular use."""
        used = sum(count for _, count in others)
        is_regular = not others or used == filled or (used >= max(3, filled / 20) and used >= 2 * len(others))
        return is_regular and len(self.sample) <= min(_MOST_GRADES, filled / 2)

    def spread(self, distinct: Cells | list[Any], blank: object, dtype: type) -> Cells:
        """Give each row the value of its distinct cell."""
        values: Cells = np.empty(len(distinct) + 1, dtype=dtype)
        values[:-1], values[-1] = distinct, blank
        return values[self.codes]

    def categories(self, blanks: frozenset[str] = NO_CATEGORY) -> tuple[list[str], Ints]:
        """Return the sorted categories, each in its commonest spelling, and each row's index (-1: blank)."""
        categories, codes = self._categories(blanks)
        return categories, self.spread(codes, -1, int)

    def _categories(self, blanks: frozenset[str]) -> tuple[list[str], list[int]]:
        texts = [spelling(cell) for cell in self.cells]
        keeps_case = any(_GENOTYPE.fullmatch(text) for text in texts)  # AA, Aa and aa are three genotypes
        if not any("+" in text for text in texts):  # beside +, a dash is a negative result
            blanks = blanks | DASHES
        keys = [
            "" if key in blanks else text if keeps_case else key
            for text, key in zip(texts, map(folded, texts), strict=True)
        ]
        uses: Counter[tuple[str, str]] = Counter()
        for key, text, count in zip(keys, texts, self.counts.tolist(), strict=True):
            uses[key, text] += count
        commonest = {key: text for key, text in sorted(uses, key=lambda use: (uses[use], use)) if key}
        order = {key: index for index, key in enumerate(sorted(commonest))}
        return [commonest[key] for key in order], [order.get(key, -1) for key in keys]

    def respelt(self, blanks: frozenset[str]) -> Cells:
        """Return the column as text, each category in one spelling."""
        categories, codes = self._categories(blanks)
        if isinstance(self._source.dtype, pd.StringDtype) and set(categories) == set(self.cells):
            return self._source
        return pd.array(categories, dtype="str").take(self.spread(codes, -1, int), allow_fill=True)
