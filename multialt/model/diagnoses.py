"""The table of diagnoses. Every model and every caller gets it from here."""

import functools
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.internals import create_dataframe_from_blocks  # type: ignore[import-not-found, unused-ignore]

from multialt.arrays import Floats, Labels, for_each_row
from multialt.cohort.patients import Patients
from multialt.errors import listed
from multialt.model import influence
from multialt.model.fitted import FittedModel
from multialt.model.judgement import Judgement
from multialt.notices import Notice
from multialt.notices.subjects import in_words_of
from multialt.rules.ballot import Questions
from multialt.rules.base import HEALTHY, OUTCOMES, SICK

Columns = dict[str, Labels]
_OUTCOMES = np.array(OUTCOMES, dtype=object)


def diagnosis_columns(model: FittedModel, judgement: Judgement, explain: bool = False) -> Columns:
    """The columns of a diagnosis after the id, each as an array of objects or of floats."""
    decision = judgement.decision
    named = (decision.outcomes == SICK) & (decision.candidates.sum(axis=1) == 1)
    diagnoses = np.array([*model.classes.tolist(), None], dtype=object)
    probability, ratio = _probability_and_ratio(judgement)
    classes = model.questions.classes
    return {
        "outcome": _OUTCOMES[decision.outcomes],
        "diagnosis": diagnoses[np.where(named, decision.candidates.argmax(axis=1), -1)],
        "candidates": for_each_row(lambda left: "; ".join(compress(classes, left)), decision.candidates),
        "probability": probability,
        "likelihood_ratio": ratio,
        "reason": _reasons(model, judgement, explain),
        **judgement.further_columns(),
    }


def for_output(
    model: FittedModel, patients: Patients, judgement: Judgement, explain: bool, first: int = 1
) -> Columns:
    """Diagnoses for a file or a reply: rounded, and numbered from `first` if they have no id."""
    columns = diagnosis_columns(model, judgement, explain)
    for name in ("probability", "likelihood_ratio"):  # the last digits depend on the size of the block
        columns[name] = np.array([float(f"{value:.6g}") for value in columns[name].tolist()])
    return (patients.ids or {"patient": first + np.arange(len(patients.encoded))}) | columns


def as_table(columns: Mapping[str, Labels], index: "pd.Index[Any] | None" = None) -> pd.DataFrame:
    """Make the DataFrame from two blocks. Its constructor would take longer than one patient's diagnosis."""
    arrays = list(columns.values())
    blocks = []
    for dtype in (float, object):
        places = [place for place, array in enumerate(arrays) if (array.dtype == float) == (dtype is float)]
        blocks.append((np.array([arrays[place] for place in places], dtype=dtype), np.array(places)))
    index = pd.RangeIndex(len(arrays[0])) if index is None else index
    table: pd.DataFrame = create_dataframe_from_blocks(blocks, index, _header(tuple(columns)).view())
    return table


def not_ruled_out(questions: Questions, outcome: int, left: Sequence[int], subject: str) -> str:
    """The end of a reason that has to say which diseases are `left`."""
    if len(questions.diseases) == 1 or outcome == HEALTHY or sum(left) == 1:
        return ""
    diseases = listed(questions.classes[index] for index in questions.diseases if left[index])
    return f" Not ruled out: {diseases}." if diseases else in_words_of(subject, " No known disease fits.")


@functools.lru_cache(maxsize=16)
def _header(names: tuple[str, ...]) -> "pd.Index[str]":
    return pd.Index(names)


def _probability_and_ratio(judgement: Judgement) -> tuple[Floats, Floats]:
    """The probability of being sick, and its likelihood ratio. With no healthy class, the likeliest's."""
    evidence, probabilities = judgement.belief
    if judgement.questions.healthy is not None:
        return probabilities[:, judgement.questions.diseases].sum(axis=1).clip(max=1), np.exp(evidence[:, 0])
    likeliest = np.arange(len(evidence)), probabilities.argmax(axis=1)
    return probabilities[likeliest], np.exp(evidence[likeliest])


def _reasons(model: FittedModel, judgement: Judgement, explain: bool) -> Labels:
    encoded = judgement.encoded
    subject = model.origin.subject
    reasons = judgement.reasons(subject)
    worded: dict[int, str] = {}  # many rows may share one notice, such as a shift

    def told(notices: list[Notice]) -> str:
        for notice in notices:
            if id(notice) not in worded:
                worded[id(notice)] = str(model.for_readers(notice))
        return "; ".join(worded[id(notice)] for notice in notices)

    for row, doubts in judgement.doubts.items():
        reasons[row] = f"Cannot be judged: {told(doubts)}."
    for row, remarks in judgement.remarks.items():
        reasons[row] += f" Not trusted: {told(remarks)}."
    if encoded.sides is not None:
        titles = [column.title for column in model.schema.columns]
        for row in np.flatnonzero(encoded.sides.any(axis=1)).tolist():
            reasons[row] += f" Read as the limit: {listed(compress(titles, encoded.sides[row]))}."
    if explain:
        measured = np.sum(~np.isnan(encoded.values), axis=1) > 0
        for row, moved in enumerate(influence.influence(model, encoded.values)):
            if measured[row] and row not in judgement.doubts:
                reasons[row] += influence.in_words(model, moved)
    return reasons
