"""Tell the columns that name a patient, a row or a day from those that measure something.

Leaving out a measurement loses evidence, and learning from an identifier flatters the result. So a column
of numbers is taken for an identifier only if its name says so or its values could hardly be anything else.
"""

import math
import re
from enum import Enum, auto
from functools import lru_cache

import numpy as np
import pandas as pd

from multialt.arrays import Floats, Ints
from multialt.schema.cells import tidy
from multialt.schema.units import label_and_unit

FEWEST_PATIENTS = 10


class Hint(Enum):
    """What a column's name says of it. A name has the first of these that fits."""

    PART_OF_NAME = auto()
    ID = auto()
    PERSONAL = auto()
    SITE = auto()
    DAY = auto()
    NO_ID = auto()
    MAYBE_ID = auto()
    NOTE = auto()
    NONE = auto()


_PERSON = (
    "patient|patients|subject|subj|participant|person|individual|respondent|donor|animal|case|"
    "pacient|pacienta|pacjent|pacjenta|proband|пациент|пациента|больной|больного"
)
_RECORD = "pt|pat|sample|specimen|record|row|study|serial|chart|accession|medical|vzorek|rodné|карты|истории"
_ID = "id|uid|uuid|guid|pid|mrn|ssn|identifier|ident|usubjid|seqn|ид|идентификатор"
_NUMBER = "no|nr|num|number|code|key|#|№|číslo|cislo|kód|номер|код|п|lp|sl|s|unnamed|0"
_FILLER = f"{_PERSON}|{_RECORD}|{_ID}|{_NUMBER}|name|full"
_WORDS = {
    Hint.PART_OF_NAME: rf"(?:(?:{_FILLER}) )*(?:(?:first|last|given|family|sur) ?name|name (?:first|last)"
    r"|initials|jméno|příjmení|имя|фамилия)",
    Hint.ID: rf"(?:(?:{_FILLER}) )*(?:{_PERSON}|{_ID}|name|фио|(?:{_PERSON}|{_RECORD}) ?(?:{_ID}|{_NUMBER}))"
    rf"(?: (?:{_FILLER}))*",
    Hint.PERSONAL: r"(?:\w+ )?(?:post(?:al)? ?code|zip(?: ?code)?|psč|plz|(?:tele)?phone|telefon|телефон"
    rf"|e ?mail|address|adresa|адрес|(?:insurance|policy|nhs|security|passport) (?={_NUMBER}))"
    rf"(?: ?(?:{_NUMBER}))?",
    Hint.SITE: r"(?:study |trial )?(?:site|cent(?:er|re)|hospital|clinic)(?: (?:id|name|code|no|number))?",
    Hint.DAY: r"(?:date|datum|дата|dob|birthdate|timestamp)(?: .*)?|.* (?:date|datum|timestamp)",
    Hint.NO_ID: r".*\b(?:age|věk|vek|wiek|alter|возраст|site|ward|cent(?:er|re)|hospital|clinic|region"
    r"|country|department|unit|batch|type|group|stage|icd\w*|diagnos\w+|oddělení|отделение)\b.*",
    Hint.MAYBE_ID: rf"(?:{_ID}) .*|.* (?:{_ID})|(?!pt$)(?:(?:{_FILLER}|index|idx|n|obs)(?: |$))+",
    Hint.NOTE: r".*\b(?:notes?|comments?|remarks?|poznámk[ay]|komentář|примечани[ея]|комментари[йи])\b.*",
}
_NAMES = {hint: re.compile(pattern) for hint, pattern in _WORDS.items()}


@lru_cache(maxsize=1024)
def hint_in(name: str) -> Hint:
    if label_and_unit(name)[1]:
        return Hint.NO_ID
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", tidy(name)[:80]).casefold()
    words = " ".join(re.findall(r"[^\W_]+|[#№]", spaced))
    return next((hint for hint, pattern in _NAMES.items() if pattern.fullmatch(words)), Hint.NONE)


def are_day_numbers(name: str, values: Floats, low: float, high: float) -> bool:
    """Tell dates stored as numbers: 20240131, or a count of days or seconds under a name such as `date`."""
    if low >= 1_000 and hint_in(name) == Hint.DAY:
        return True
    if not 19_000_101 <= low <= high <= 21_001_231:
        return False
    month = values // 100 % 100
    day = values % 100
    return not np.any((month < 1) | (month > 12) | (day < 1) | (day > 31) | (day % 1 > 0))


def are_serial(values: Floats, distinct: Floats) -> bool:
    """Tell whether whole numbers count rows: 1, 2, 3 in any order, or rising with few gaps."""
    rows = len(values)
    low = distinct[0]
    span = distinct[-1] - low + 1
    steps = np.diff(values)
    by_ones = max(np.count_nonzero(steps == 1), np.count_nonzero(steps == -1))
    if rows >= 6 and by_ones >= 0.9 * len(steps):  # perhaps anew in each class
        return bool(low <= 2 or low >= 100 or rows >= 100)
    if len(distinct) < rows or rows < 15:
        return False
    is_sorted = np.all(steps > 0) or np.all(steps < 0)
    is_dense = span <= (2 if is_sorted else 1.1) * rows
    return bool((is_dense and not 5 < low < 1_000) or (is_sorted and low > max(10_000, 10 * span)))


def are_long_codes(distinct: Floats) -> bool:
    """Tell insurance numbers: nine digits or more, of much one length, sparse and unrounded."""
    is_long = distinct[len(distinct) // 2] >= 1e8 and distinct[-1] < 10 * distinct[len(distinct) // 4]
    return bool(is_long and np.ptp(distinct) > 1_000 * len(distinct) and np.mean(distinct % 10 == 0) < 0.5)


def could_number_patients(distinct: Floats) -> bool:
    """Tell whether sorted whole numbers run like ids: from 1, 101 or 1001 with some gaps, or all long."""
    low = distinct[0]
    is_dense = distinct[-1] - low < 2 * len(distinct) and (low % 100 <= 1 or low >= 1_000)
    return bool(is_dense or low >= 10_000)


def are_patient_codes(categories: list[str], rows: int) -> bool:
    """Tell `P001, P002, ...`: one prefix, many numbers, and few rows to each."""
    prefixes = {text.rstrip("0123456789") for text in categories}
    return len(prefixes) == 1 and len(categories) >= max(2 * FEWEST_PATIENTS, rows / 10)


def share_their_label(codes: Ints, labels: Ints) -> bool:
    """Tell whether many small groups of rows each have one label, far beyond chance."""
    rows = len(codes)
    groups = int(codes.max()) + 1
    if groups < max(FEWEST_PATIENTS, math.sqrt(rows) / 2) or rows < 1.2 * groups:
        return False
    exceptions = len(np.unique(codes * (int(labels.max()) + 1) + labels)) - groups
    chance = float(np.sum((np.bincount(labels) / rows) ** 2))
    return exceptions <= groups / 20 and chance ** (rows - groups) < 1e-4


def are_a_scale(codes: Ints, labels: Ints, is_likely_id: bool) -> bool:
    """Tell a good test, along which the label seldom changes, from patients who are numbered by class."""
    label_of = np.zeros(codes.max() + 1, dtype=int)
    label_of[codes] = labels
    sizes = np.bincount(codes)
    are_even = np.bincount(sizes)[2:].max(initial=0) >= 0.7 * len(sizes)
    return np.count_nonzero(np.diff(label_of)) <= 2 * (labels.max() + 1) and not (is_likely_id and are_even)


def resemble_each_other(codes: Ints, wider: Ints, measurements: pd.DataFrame) -> bool:
    """Tell whether, in most measurements, rows of a group are far more alike than those of a `wider` one."""
    if len(codes) < 1.5 * (codes.max() + 1) + 5 or measurements.shape[1] < 2:
        return False
    within = measurements.groupby(codes).var().mean()
    return bool(np.mean(within < 0.5 * measurements.groupby(wider).var().mean()) > 0.5)
