"""Tell the columns that name a patient, a row or a day from those that measure something.

Leaving out a measurement loses evidence, and learning from an identifier flatters the result. So a column
of numbers is taken for an identifier only if its name says so or its values could hardly be anything else.
"""

import math
import re
from enum import IntEnum
from functools import lru_cache

import numpy as np

from multialt.arrays import Floats, Ints
from multialt.errors import CohortError
from multialt.schema.cells import tidy

_PERSON = (
    "patient|patients|pat|pt|subject|subj|participant|person|individual|respondent|donor|animal|case|"
    "pacient|pacienta|pacjent|pacjenta|proband|пациент|пациента|больной|больного"
)
_RECORD = "sample|specimen|record|row|study|serial|chart|accession|medical|vzorek|vzorku|rodné|карты|истории"
_ID = "id|uid|uuid|guid|pid|mrn|ssn|identifier|ident|usubjid|seqn|ид|идентификатор"
_NUMBER = "no|nr|num|number|code|key|#|№|číslo|cislo|kód|номер|код|п|lp|sl|s|unnamed|0"
_NAME = "name|surname|firstname|lastname|first|last|full|initials|jméno|příjmení|фио|имя|фамилия"
_FILLER = f"{_PERSON}|{_RECORD}|{_ID}|{_NUMBER}|{_NAME}"
_CERTAIN = re.compile(
    rf"(?:(?:{_FILLER}) )*(?:{_PERSON}|{_ID}|name|surname|jméno|příjmení|фио|фамилия"
    rf"|(?:{_PERSON}|{_RECORD}) ?(?:{_ID}|{_NUMBER}))(?: (?:{_FILLER}))*"
)
_POSSIBLE = re.compile(rf"(?:{_ID}) .*|.* (?:{_ID})|(?:(?:{_FILLER}|index|idx|n|obs)(?: |$))+")
_GROUPING = re.compile(
    r"\b(?:site|ward|cent(?:er|re)|hospital|clinic|region|country|department|unit|batch|type|group|stage"
    r"|icd\w*|diagnos\w+|oddělení|nemocnice|отделение|больница)\b"
)
_SITE = re.compile(
    r"(?:study |trial )?(?:site|cent(?:er|re)|hospital|clinic)(?: (?:id|name|code|no|number))?"
)
_AGE = re.compile(r"\b(?:age|věk|vek|wiek|alter|возраст)\b")
_DAY = re.compile(r"(?:date|datum|дата|dob|birthdate|timestamp)(?: .*)?|.* (?:date|datum|timestamp)")
_NOTE = re.compile(r"\b(?:notes?|comments?|remarks?|poznámk[ay]|komentář|примечани[ея]|комментари[йи])\b")
_FEWEST_PATIENTS = 10


class Hint(IntEnum):
    """How strongly a column's name says that it is an identifier."""

    NEVER = 0
    NONE = 1
    POSSIBLE = 2
    CERTAIN = 3


@lru_cache(maxsize=1024)
def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", tidy(name)[:80]).casefold()
    return " ".join(re.findall(r"[^\W_]+|[#№]", spaced))


def hint_in(name: str) -> Hint:
    words = _words(name)
    if _CERTAIN.fullmatch(words):
        return Hint.CERTAIN
    if _AGE.search(words) or _GROUPING.search(words):
        return Hint.NEVER
    return Hint.POSSIBLE if _POSSIBLE.fullmatch(words) else Hint.NONE


def names_a_site(name: str) -> bool:
    return _SITE.fullmatch(_words(name)) is not None


def names_a_note(name: str) -> bool:
    return _NOTE.search(_words(name)) is not None


def are_day_numbers(name: str, values: Floats, low: float, high: float) -> bool:
    """Tell dates stored as numbers: 20240131, or a count of days or seconds under a name such as `date`."""
    if low >= 1_000 and _DAY.fullmatch(_words(name)):
        return True
    if not 19_000_101 <= low <= high <= 21_001_231:
        return False
    month, day = values // 100 % 100, values % 100
    return not np.any((month < 1) | (month > 12) | (day < 1) | (day > 31) | (day % 1 > 0))


def are_serial(values: Floats, distinct: int) -> bool:
    """Tell whether whole numbers count rows: 1, 2, 3 in any order, or rising with few gaps."""
    rows, low, span = len(values), values.min(), np.ptp(values) + 1
    if rows < 6:
        return False
    steps = np.diff(values)
    if max(np.mean(steps == 1), np.mean(steps == -1)) >= 0.9:  # perhaps starting again in each class
        return bool(low <= 2 or low >= 100 or rows >= 100)
    if distinct < rows or rows < 15:
        return False
    if np.all(steps > 0) or np.all(steps < 0):
        return bool((span <= 2 * rows and (low <= 5 or low >= 1_000)) or span < low / 10 > 1_000)
    return bool(span <= 1.1 * rows and (low <= 2 or low >= 1_000))


def could_number_patients(distinct: Floats) -> bool:
    """Tell whether sorted whole numbers run like ids: from 1, 101 or 1001 with some gaps, or all long."""
    low, span = distinct[0], distinct[-1] - distinct[0] + 1
    is_dense = span <= 2 * len(distinct) and (low % 100 <= 1 or low >= 1_000)
    return len(distinct) >= _FEWEST_PATIENTS and bool(is_dense or low >= 10_000)


def are_patient_codes(categories: list[str], rows: int) -> bool:
    """Tell `P001, P002, ...`: one prefix, many numbers, and few rows to each."""
    if len(categories) < max(2 * _FEWEST_PATIENTS, rows / 10):
        return False
    prefixes = {text.rstrip("0123456789") for text in categories}
    return len(prefixes) == 1 and all(text[-1].isdigit() for text in categories)


def share_their_label(codes: Ints, labels: Ints) -> bool:
    """Tell whether many small groups of rows each have one label, far beyond chance."""
    rows, groups = len(codes), int(codes.max()) + 1
    if groups < max(_FEWEST_PATIENTS, math.sqrt(rows) / 2) or rows < 1.2 * groups:
        return False
    exceptions = len(np.unique(codes * (int(labels.max()) + 1) + labels)) - groups
    chance = float(np.sum((np.bincount(labels) / rows) ** 2))
    return exceptions <= groups / 20 and chance ** (rows - groups) < 1e-4


def separate_classes(codes: Ints, labels: Ints) -> bool:
    """Tell whether the label changes only a few times along ordered groups, as along a good test."""
    label_of = np.zeros(codes.max() + 1, dtype=int)
    label_of[codes] = labels
    return bool(np.count_nonzero(np.diff(label_of)) <= 2 * (labels.max() + 1))


def are_even(codes: Ints) -> bool:
    """Tell whether most groups have the same number of rows, as patients do and measured values do not."""
    sizes = np.bincount(codes)
    return bool(np.bincount(sizes)[2:].max(initial=0) >= 0.7 * len(sizes))


def resemble_each_other(codes: Ints, labels: Ints, measurements: list[Floats], ordered: bool) -> bool:
    """Tell whether rows of one group are much more alike than other rows, in most measurements.

    The other rows are those of the same class or, for `ordered` groups, those of the neighbouring groups:
    along a real scale these are nearly as alike as the group's own.
    """
    if len(codes) < 1.5 * (codes.max() + 1) + 5 or len(measurements) < 2:
        return False
    wider = codes // 3 if ordered else labels
    alike = sum(_spread(values, codes) < 0.5 * _spread(values, wider) for values in measurements)
    return 2 * alike > len(measurements)


def _spread(values: Floats, codes: Ints) -> float:
    """The pooled variance within groups."""
    known = np.isfinite(values)
    values, codes = values[known] / np.abs(values[known]).max(initial=1e-300), codes[known]
    sizes = np.bincount(codes)
    means = np.bincount(codes, values) / np.maximum(sizes, 1)
    return float(np.sum((values - means[codes]) ** 2) / max(len(values) - np.count_nonzero(sizes), 1))


def check_blank_ids(blank: int, rows: int) -> None:
    """A few rows with no id are new patients. Many are more likely the later visits of the patient above."""
    if blank > max(3, rows / 10):
        raise CohortError(
            f"{blank:,} of the {rows:,} rows have no id, so it is unclear whose they are. Fill in the id on "
            "every row, also where it repeats the one above."
        )
