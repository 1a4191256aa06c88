"""The rates of a model on local patients, before it is adapted and after."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from multialt.arrays import Ints
from multialt.evaluation.folds import budget_sides, fold_budget, folds_within
from multialt.evaluation.intervals import Measure, share
from multialt.evaluation.outcomes import against_budget
from multialt.model.adaptation import Adaptation
from multialt.model.judgement import Judgement
from multialt.model.referrals import Referrals
from multialt.rules.base import HEALTHY, NEEDS_EXAM, SICK
from multialt.rules.budget import Budget

_FOLDS = 10
_ENOUGH_TESTED = 2_000  # in a large cohort, no more folds are run once they have tested so many rows


class Rates(NamedTuple):
    """The `overall` rates by name, each disease's if there are several, and whom the guard referred."""

    overall: dict[str, Measure]
    diseases: dict[str, dict[str, Measure]]
    referrals: Referrals


def rates_before(adaptation: Adaptation) -> Rates:
    """The original model never saw any of the local patients."""
    cohort, original = adaptation.cohort, adaptation.original
    rows = np.arange(len(cohort.y))
    return _rates(adaptation, original.describe().budget, rows, [original.replay(cohort.encoded)])


def rates_after(adaptation: Adaptation) -> Rates:
    """Each patient is judged by a model that was adapted on the other folds."""
    cohort, original, budget = adaptation.local, adaptation.original, adaptation.budget
    cutoffs_by = original.describe().cutoffs_by
    sides = [] if budget is None else budget_sides(cohort, original.questions, budget, cutoffs_by)
    folds = folds_within(cohort, np.arange(len(cohort.y)), _FOLDS, 0)
    folds = folds[: int(np.searchsorted(np.cumsum([len(fold.test) for fold in folds]), _ENOUGH_TESTED)) + 1]
    judgements = [
        adaptation.on(fold.train, budget and fold_budget(budget, sides, fold)).replay(
            cohort.encoded.take(fold.test)
        )
        for fold in folds
    ]
    return _rates(adaptation, budget, np.concatenate([fold.test for fold in folds]), judgements)


def _rates(
    adaptation: Adaptation, budget: Budget | None, rows: Ints, judgements: Sequence[Judgement]
) -> Rates:
    questions = adaptation.original.questions
    y, patients = adaptation.cohort.y[rows], adaptation.cohort.patients[rows]
    outcomes = np.concatenate([each.decision.outcomes for each in judgements])
    candidates = np.concatenate([each.decision.candidates for each in judgements])
    everyone, sick = np.ones(len(y), dtype=bool), y != questions.healthy
    if questions.healthy is None:
        name, wrong = "ruled_out", ~candidates[np.arange(len(y)), y]
    else:
        name, wrong = "missed", outcomes == HEALTHY
    max_missed = budget and budget.max_missed
    overall = {name: against_budget(share(wrong, sick, patients), max_missed)}
    if questions.healthy is not None:
        alarms = share(outcomes == SICK, ~sick, patients)
        overall["false_alarms"] = against_budget(alarms, budget and budget.max_false_alarms)
    overall["referred"] = share(outcomes == NEEDS_EXAM, everyone, patients)
    diseases = {
        questions.classes[place]: {name: against_budget(share(wrong, y == place, patients), max_missed)}
        for place in (questions.diseases if len(questions.diseases) > 1 else ())
    }
    referrals = Referrals()
    for each in judgements:
        referrals.add(each.doubts)
    return Rates(overall, diseases, referrals)
