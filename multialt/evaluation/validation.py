"""Judge an outside cohort with a frozen model. Nothing is learnt from it."""

from dataclasses import replace

import numpy as np

from multialt.arrays import Ints
from multialt.cohort.cohort import Cohort
from multialt.cohort.labels import unknown_labels
from multialt.config.settings import Config
from multialt.errors import CohortError
from multialt.evaluation import importance
from multialt.evaluation.comparators import Compared, check_comparable, compare_columns
from multialt.evaluation.disclosure import RARE, may_be_named
from multialt.evaluation.folds import budget_sides, fold_budget, folds_within
from multialt.evaluation.held_out import Examiner
from multialt.evaluation.levels import find_subgroups
from multialt.evaluation.shift import NOTABLE_SHARE, shifts
from multialt.evaluation.study import Study
from multialt.model import history
from multialt.model.fitted import FittedModel
from multialt.notices import Notice
from multialt.schema.labels import match_label

COMPARATOR_FOLDS = 10
_BY_CHANCE = 0.15  # of the training rows may have a double in another cohort


def validate_model(model: FittedModel, cohort: Cohort, config: Config) -> Study:
    """Judge a `cohort` that was read by the model's schema."""
    check_comparable(cohort, model.questions)
    y, unseen = true_classes(model, cohort)
    held = Examiner(model).examine(cohort.encoded, np.arange(len(y)), y, cohort.patients, 0)
    tried = importance.worth_trying(model, model.guard.telling_columns())
    shuffled = importance.shuffle_columns(
        model, tried, cohort.values, y, cohort.patients, 1.0, config.evaluation.seed
    )
    moved = shifts(model, cohort.values, cohort.encoded.unread.mean(axis=0), int(cohort.patients.max()) + 1)
    titles = {column.name: column.title for column in model.schema.columns}
    warnings = [Notice.of("unseen-classes", classes=unseen)] if unseen else []
    if names := [titles[each["feature"]] for each in moved if each["shifted"]]:
        warnings.append(Notice.of("shifted-since", names))
    if names := [titles[each["feature"]] for each in moved if each["implausible"] >= NOTABLE_SHARE]:
        warnings.append(Notice.of("check-units", names))
    known = model.origin.share_among(cohort.values)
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
        compared=_compared(model, cohort, y, config.evaluation.seed),
        unseen=unseen,
        extras={"shift": moved, "history": history.as_json(model)},
    )


def true_classes(model: FittedModel, cohort: Cohort) -> tuple[Ints, list[str]]:
    """Each row's place among the model's classes and then the unseen ones, and the names of those.

    Unseen labels of a few patients may be anything that was typed, so they become one class with no name.
    """
    places = [match_label(label, model.classes.tolist()) for label in cohort.classes]
    unknown = [code for code, place in enumerate(places) if place is None]
    healthy = model.questions.healthy
    anchored = len(unknown) < len(places) if healthy is None else healthy in places
    if unknown and len(places) > 1 and not anchored:
        start = unknown_labels(cohort.labels, model.classes.tolist())
        raise CohortError(f"{start}\n\nIf it is a new disease, validate those rows alone.")
    named = may_be_named(cohort.y, len(places), cohort.patients)
    names = {code: str(cohort.classes[code]) if named[code] else RARE for code in unknown}
    unseen = list(dict.fromkeys(names.values()))
    for code, name in names.items():
        places[code] = len(model.classes) + unseen.index(name)
    return np.array(places)[cohort.y], unseen


def _compared(model: FittedModel, cohort: Cohort, y: Ints, seed: int) -> dict[str, Compared]:
    """A compared column has no frozen cut-offs, so the cohort's other patients set each patient's."""
    if not cohort.comparators:
        return {}
    cohort = replace(cohort, y=y)
    budget = model.describe().budget
    folds = folds_within(cohort, np.arange(len(y)), COMPARATOR_FOLDS, seed)
    sides = [] if budget is None else budget_sides(cohort, model.questions, budget, None)
    budgets = [budget and fold_budget(budget, sides, fold) for fold in folds]
    order = np.argsort(np.concatenate([fold.test for fold in folds]))
    return {
        name: Compared(each.scores[order], each.directions[order], each.outcomes[order])
        for name, each in compare_columns(cohort, model.questions.healthy, folds, budgets).items()
    }
