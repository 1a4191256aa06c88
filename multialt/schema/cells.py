"""What one cell says: a blank, a number, a date or text."""

import datetime
import math
import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import NamedTuple

import numpy as np
import pandas as pd

from multialt.notices.wording import in_quotes

# Three widening sets. `NA` may be a class; `-` and `none` may be categories; no word is a number.
NO_LABEL = frozenset(
    {"", "?", "n/a", "nan", "<na>", "#n/a", "#н/д", "#není_k_dispozici", "#nv", "#null!", "#div/0!"}
    | {"#value!", "#ref!", "#num!", "#name?", "#дел/0!", "#знач!", "#hodnota!"}
)
NO_CATEGORY = NO_LABEL | {"na", "n.a", "null", "\\n", "н/д", "нет данных"}
DASHES = frozenset({"-", "--", "---", "–", "—", "−"})
NO_NUMBER = NO_CATEGORY | DASHES | {"none", "missing", "unknown", "not done", "neuvedeno", "nezjištěno"}
UNCALCULATED = "#UNCALCULATED"  # stands for a formula whose result the workbook does not hold

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\u00ad"))
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # not NFKC, which makes 10³ into 103
_PLAIN = _INVISIBLE | _FULL_WIDTH
_NUMBER = re.compile(r"([<>]=?|[≤≥])? ?([-+]?)([0-9.,][0-9.,' ]*)(e[-+]?[0-9]+)?")
_WHOLE = re.compile(r"(-?[0-9]+)[.,]0{1,2}")
_MONTH = (
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|янв|фев|мар|апр|ма[йя]|ию[нл]|авг|сен|окт|ноя|дек)"
)
_DATE = re.compile(
    r"(?:\w+, )?(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.]) ?\d\d?\2 ?(?:\d{4}|\d\d)"
    rf"|(?:\d\d?\w{{0,2}}\.?[- ]?)?{_MONTH}[^\W\d]*\.?,?[- ]?\d[\d, thsnrd]*|\d\d?[- ]{_MONTH}"
    r"|\d\d?\.? [^\W\d]{3,}\.? \d{4}|(?:19|20)\d\d-[01]\d|[01]?\d/(?:19|20)\d\d"
    r"|[0-2]\d:[0-5]\d(?::\d\d)?|\d\d?:\d\d(?::\d\d)? ?[ap]m|\d:\d\d:\d\d)(?:[ t,].*)?"
)


def _notation(mark: str, separators: str) -> re.Pattern[str]:
    grouped = rf"[1-9][0-9]{{0,2}}([{separators}])[0-9]{{3}}(?:\1[0-9]{{3}})*"
    return re.compile(rf"(?:[0-9]+|{grouped})(?:[{mark}][0-9]*)?|[{mark}][0-9]+")


_NOTATIONS = {".": _notation(".", ",' "), ",": _notation(",", ".' ")}


@dataclass(frozen=True)
class Limit:
    """A result such as `>8` in a DataFrame. It converts to its value, and multialt still knows its side."""

    value: float
    side: int

    def __float__(self) -> float:
        return self.value

    def __repr__(self) -> str:
        return f"{'>' if self.side > 0 else '<'}{as_text(self.value)}"


class Number(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma. NaN where that does not fit.

    `side` is 1 for `>200`, −1 for `<0.5` and 0 for an exact value.
    """

    point: float
    comma: float
    side: int = 0

    @property
    def is_limit(self) -> bool:
        return self.side != 0

    @property
    def mark(self) -> str:
        """The decimal mark that the cell proves, or "" if it proves none."""
        return "," if math.isnan(self.point) else "." if math.isnan(self.comma) else ""

    @property
    def is_ambiguous(self) -> bool:
        return not self.mark and self.point != self.comma

    def value(self, mark: str) -> float:
        """The value, taking `mark` for the decimal mark unless the cell proves the other."""
        return self.comma if (self.mark or mark) == "," else self.point


def as_text(cell: object) -> str:
    """Return a cell as a spreadsheet shows it, without surrounding space: "" for a blank, "7" for 7.0."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, float | np.floating):
        is_whole = cell.is_integer() and abs(float(cell)) < 1e16
        return "" if cell != cell else str(int(cell)) if is_whole else str(cell)
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return ""
    return str(cell).removesuffix(" 00:00:00")


def tidy(cell: object) -> str:
    """Return a cell's text with single spaces, composed accents and no invisible characters."""
    text = as_text(cell)
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_PLAIN)
    return " ".join(text.split())


def spelling(cell: object) -> str:
    """Return the `tidy` text of a label or category, in which `1.0` is `1`."""
    text = tidy(cell)
    whole = _WHOLE.fullmatch(text)
    return whole[1] if whole else text


def folded(cell: object) -> str:
    """Return what all spellings of one name, label or category have in common."""
    return spelling(cell).casefold().removesuffix(".")


def quoted(cell: object) -> str:
    """Quote a cell for a message: short, on one line and with no control characters."""
    return in_quotes(as_text(cell))


def read_number(cell: object) -> Number | None:
    """Read a cell as a finite number, or return None. `<0.5` is read as its limit, and `45%` as 45."""
    if not isinstance(cell, str):
        return _native_number(cell)
    text = tidy(cell).lower().replace("−", "-").replace("–", "-").replace("’", "'")
    found = _NUMBER.fullmatch(text.removesuffix("%").rstrip())
    if not found:
        return None
    limit, sign, digits, exponent = found.groups("")
    point, comma = (_value(sign, digits, exponent, mark) for mark in ".,")
    side = 0 if not limit else 1 if limit[0] in ">≥" else -1
    return Number(point, comma, side) if math.isfinite(point) or math.isfinite(comma) else None


def _value(sign: str, digits: str, exponent: str, mark: str) -> float:
    found = _NOTATIONS[mark].fullmatch(digits)
    if not found or (found[1] and exponent):
        return math.nan
    return float(sign + digits.replace(found[1] or " ", "").replace(",", ".") + exponent)


def _native_number(cell: object) -> Number | None:
    if isinstance(cell, Limit):
        return Number(cell.value, cell.value, cell.side)
    if not isinstance(cell, float | int | Real | Decimal | np.bool_):
        return None
    try:
        value = float(cell)
    except (OverflowError, ValueError, TypeError):
        return None
    return Number(value, value) if math.isfinite(value) else None


def is_date(cell: object) -> bool:
    """Tell whether a cell is a date or a time of day, as an object or in a usual spelling."""
    if isinstance(cell, str):
        return len(cell) < 50 and _DATE.fullmatch(tidy(cell).lower()) is not None
    return isinstance(cell, datetime.date | datetime.time | datetime.timedelta | np.datetime64 | pd.Period)


def decimal_mark(cells: list[object]) -> str:
    """Return the decimal mark that some of the cells prove and none contradicts, or ""."""
    texts = {cell for cell in cells if isinstance(cell, str) and ("." in cell or "," in cell)}
    marks = {number.mark for number in map(read_number, texts) if number} - {""}
    return marks.pop() if len(marks) == 1 else ""
