"""Judge an outside cohort with a frozen model. Nothing is learnt from it."""

import numpy as np
import pandas as pd

from multialt.arrays import Floats, Ints
from multialt.cohort.cohort import Cohort
from multialt.cohort.labels import describe_classes, match_label
from multialt.cohort.leaks import fingerprints
from multialt.cohort.schema import Encoded, Schema
from multialt.config.settings import Config
from multialt.ensemble.model import DiagnosticEnsemble
from multialt.ensemble.training import number_patients
from multialt.errors import CohortError, listed
from multialt.evaluation import importance
from multialt.evaluation.held_out import Examiner
from multialt.evaluation.shift import NOTABLE_SHARE, shifts
from multialt.evaluation.study import Study
from multialt.evaluation.subgroups import find_subgroups

_BY_CHANCE = 0.15  # of the training rows may have a double in another cohort


def validate_model(model: DiagnosticEnsemble, cohort: Cohort, config: Config) -> Study:
    """Judge a `cohort` that was read by the model's schema."""
    y, encoded, rows = _true_classes(model, cohort), model.schema_.encode(cohort.X), np.arange(len(cohort.y))
    numbered = None if cohort.groups is None else number_patients(cohort.groups)
    patients, values = rows if numbered is None else numbered, encoded.values
    subgroups = find_subgroups(cohort, model.schema_, values, model.cutoffs_by)
    held = Examiner(model).examine(cohort.X, encoded, rows, y, patients, 0)
    guard = model.guard_
    gaps = np.ptp(guard.profiles.typical, axis=0) / np.maximum(guard.seen[1] - guard.seen[0], 1e-300)
    tried = np.argsort(-gaps, kind="stable")[: importance.MOST_TRIED]
    shuffled = importance.shuffle_columns(model, tried, values, y, patients, 1.0, config.evaluation.seed)
    moved = shifts(model, values, _unread(model.schema_, cohort.X, encoded), int(patients.max()) + 1)
    warnings = []
    if names := [each["feature"] for each in moved if each["shifted"]]:
        warnings.append(f"These measurements have shifted since training: {listed(names, 10)}.")
    if names := [each["feature"] for each in moved if each["implausible"] >= NOTABLE_SHARE]:
        warnings.append(
            f"Check the units or spellings of {listed(names, 10)}: many values are implausible or new."
        )
    known = np.isin(model.fingerprints_, fingerprints(values)).mean() if len(model.fingerprints_) else 0
    if known > _BY_CHANCE:
        warnings.append(
            f"The model learnt from this very cohort (about {known:.0%} of its training rows are here), "
            "so the figures flatter it. Remove them."
        )
    return Study(
        "validation",
        config,
        cohort,
        model,
        model.schema_,
        values,
        y,
        subgroups,
        held,
        [shuffled],
        [""],
        warnings=warnings,
        extras={"shift": moved},
    )


def _true_classes(model: DiagnosticEnsemble, cohort: Cohort) -> Ints:
    codes, labels = pd.factorize(cohort.y)
    places = [match_label(label, model.classes_.tolist()) for label in labels]
    if unknown := [label for label, place in zip(labels, places, strict=True) if place is None]:
        raise CohortError(
            f"The model does not know the label {describe_classes(cohort.y[np.isin(cohort.y, unknown)])}. "
            f"Its classes are: {listed(model.classes_)}. Rename the labels to match, or remove those rows."
        )
    return np.array(places)[codes]


def _unread(schema: Schema, X: pd.DataFrame, encoded: Encoded) -> Floats:
    """Each column's share of doubtful cells. They are NaN, like blanks, so they are read again."""
    rows, unread = list(encoded.doubts), np.zeros(len(schema.columns))
    for place in np.flatnonzero(np.isnan(encoded.values[rows]).any(axis=0)):
        unread[place] = len(
            Schema([schema.columns[place]]).encode(X.take([place], axis=1).take(rows)).doubts
        ) / len(X)
    return unread
