"""Check what a Python user brings to `fit`, and put it in the encoded form."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, column_or_1d

from multialt.arrays import Floats, Ints, Labels
from multialt.cohort.cells import folded
from multialt.cohort.identifiers import check_blank_ids
from multialt.cohort.labels import describe_classes, match_label
from multialt.cohort.schema import Role, Schema, infer_schema
from multialt.errors import CohortError, ConfigError, listed
from multialt.rules.ballot import Questions

MOST_CLASSES = 100


@dataclass(eq=False)
class Training:
    """A cohort in the encoded form: `y` indexes `classes`, and `groups` numbers the patients from 0."""

    schema: Schema
    values: Floats
    classes: Labels
    questions: Questions
    y: Ints
    groups: Ints | None
    left_out: dict[str, str]
    unlabelled: int


def encode_training(
    frame: pd.DataFrame,
    y: ArrayLike,
    groups: ArrayLike | None,
    healthy: object,
    differential: bool,
    roles: Mapping[str, Role],
) -> Training:
    """Find the classes, the patients and the measurements. Rows with no label are left out."""
    labels = column_or_1d(y, warn=True)
    check_consistent_length(frame, labels, groups)
    patients = None if groups is None else np.asarray(groups)
    if not (labelled := ~pd.isna(labels)).all():
        frame, labels, patients = (
            frame[labelled],
            labels[labelled],
            None if patients is None else patients[labelled],
        )
    codes, classes = _classes(labels)
    questions = ask(classes, labels, healthy, differential)
    numbered = None if patients is None else number_patients(patients)
    _check_counts(classes, codes, numbered)

    schema, left_out = infer_schema(frame, labels=labels, groups=patients, roles=roles)
    if not schema.columns:
        reasons = listed(f"{name} ({why})" for name, why in left_out.items())
        raise CohortError(f"No column can be learnt from: {reasons or 'there are none'}. Add a measurement.")
    encoded = schema.encode(frame)
    for row, reasons_of_row in encoded.doubts.items():
        raise CohortError(f"Row {frame.index[row]}, {reasons_of_row[0]}. Correct the cell or leave it blank.")
    return Training(
        schema, encoded.values, classes, questions, codes, numbered, left_out, int((~labelled).sum())
    )


def ask(classes: Labels, labels: Labels, healthy: object, differential: bool) -> Questions:
    """Settle which class is healthy. That is never guessed."""
    if differential and healthy is not None:
        raise ConfigError("Give 'healthy' or 'differential', not both.")
    place = None if healthy is None else match_label(healthy, classes)
    if place is None and not differential:
        problem = "Say which class is healthy" if healthy is None else f"No class is called '{healthy}'"
        raise ConfigError(
            f"{problem}. The labels are {describe_classes(labels)}. Name one with --healthy "
            "(healthy= in Python), or use --differential if every class is a disease."
        )
    return Questions([str(label) for label in classes], place)


def number_patients(ids: ArrayLike) -> Ints | None:
    """Number the patients from 0, a row with no id being its own. None if no patient is repeated."""
    numbers = pd.factorize(np.asarray(ids))[0]
    unknown = numbers < 0
    check_blank_ids(int(unknown.sum()), len(numbers))
    numbers[unknown] = numbers.max() + 1 + np.arange(unknown.sum())
    return None if numbers.max() + 1 == len(numbers) else numbers


def patients_by_class(y: Ints, groups: Ints | None) -> Ints:
    """How many patients have a row of each class."""
    return np.bincount(y if groups is None else np.unique(groups * (y.max() + 1) + y) % (y.max() + 1))


def _classes(labels: Labels) -> tuple[Ints, Labels]:
    codes, found = pd.factorize(labels, sort=True)
    classes = np.asarray(found, dtype=labels.dtype)
    if len(classes) < 2:
        raise CohortError(
            f"The cohort has {len(classes)} class: {describe_classes(labels) or 'no row has a label'}. "
            "Learning needs patients of two classes or more."
        )
    if classes.dtype.kind == "f" and not np.isfinite(classes).all():
        raise CohortError("A label is infinite. Correct it or leave it blank.")
    check_classification_targets(np.repeat(classes, 3))
    if len(classes) > MOST_CLASSES:
        raise CohortError(
            f"The target has {len(classes):,} labels, past the limit of {MOST_CLASSES} classes."
        )
    if len({folded(label) for label in classes}) < len(classes):
        raise CohortError(
            f"Some labels differ only in case or spacing: {describe_classes(labels)}. Merge them."
        )
    return codes, classes


def _check_counts(classes: Labels, y: Ints, groups: Ints | None) -> None:
    counts = patients_by_class(y, groups)
    if counts.min() < 2:
        found = listed(f"{label} ({count:,})" for label, count in zip(classes, counts, strict=True))
        raise CohortError(
            f"Each class needs at least 2 patients, and '{classes[counts.argmin()]}' has 1. The patients "
            f"are: {found}. Add patients, or merge or remove that class."
        )
