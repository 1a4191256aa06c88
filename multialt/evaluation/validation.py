"""Judge an outside cohort with a frozen model. Nothing is learnt from it."""

import numpy as np

from multialt.arrays import Ints
from multialt.cohort.cohort import Cohort
from multialt.config.settings import Config
from multialt.errors import CohortError, listed
from multialt.evaluation import importance
from multialt.evaluation.held_out import Examiner
from multialt.evaluation.shift import NOTABLE_SHARE, shifts
from multialt.evaluation.study import Study
from multialt.evaluation.subgroups import find_subgroups
from multialt.model.fitted import FittedModel
from multialt.notices import Notice
from multialt.schema.labels import describe_classes, match_label

_BY_CHANCE = 0.15  # of the training rows may have a double in another cohort


def validate_model(model: FittedModel, cohort: Cohort, config: Config) -> Study:
    """Judge a `cohort` that was read by the model's schema."""
    y = true_classes(model, cohort)
    held = Examiner(model).examine(cohort.encoded, np.arange(len(y)), y, cohort.patients, 0)
    tried = model.guard.telling_columns()[: importance.MOST_TRIED]
    shuffled = importance.shuffle_columns(
        model, tried, cohort.values, y, cohort.patients, 1.0, config.evaluation.seed
    )
    moved = shifts(model, cohort.values, cohort.encoded.unread.mean(axis=0), int(cohort.patients.max()) + 1)
    warnings = []
    if names := [each["feature"] for each in moved if each["shifted"]]:
        warnings.append(Notice.of("shifted-since", names))
    if names := [each["feature"] for each in moved if each["implausible"] >= NOTABLE_SHARE]:
        warnings.append(Notice.of("check-units", names))
    known = model.origin.fingerprints.share_in(cohort.values)
    if known > _BY_CHANCE:
        warnings.append(Notice.of("same-cohort", share=known))
    return Study(
        scheme="validation",
        config=config,
        cohort=cohort,
        model=model,
        y=y,
        subgroups=find_subgroups(cohort, model.describe().cutoffs_by),
        held=held,
        shuffled=[shuffled],
        fold_names=[""],
        warnings=warnings,
        extras={"shift": moved},
    )


def true_classes(model: FittedModel, cohort: Cohort) -> Ints:
    """Each row's place among the model's classes."""
    places = [match_label(label, model.classes.tolist()) for label in cohort.classes]
    if unknown := [code for code, place in enumerate(places) if place is None]:
        labels = describe_classes(cohort.labels[np.isin(cohort.y, unknown)])
        raise CohortError(
            f"The model does not know the label {labels}. "
            f"Its classes are: {listed(model.classes)}. Rename the labels to match, or remove those rows."
        )
    return np.array(places)[cohort.y]
