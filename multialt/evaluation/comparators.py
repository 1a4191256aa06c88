"""An existing score or a single test, held to the model's budget on the model's patients."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from multialt.arrays import Floats, Ints, groups_of, patient_weights
from multialt.cohort.cohort import Cohort
from multialt.ensemble.calibration import Calibration
from multialt.errors import ConfigError
from multialt.evaluation.folds import Fold
from multialt.numerics.ranking import auc
from multialt.rules.ballot import Questions, Truth
from multialt.rules.base import NEEDS_EXAM
from multialt.rules.budget import Budget
from multialt.rules.budgeted_majority import BudgetedMajority


@dataclass(eq=False)
class Compared:
    """One column's verdicts on held-out rows.

    Attributes
    ----------
    scores : ndarray
        Turned so that higher is sicker, as the patients who were learnt from had it. NaN for a blank.
    directions : ndarray
        1 where they had it that way already, −1 where it was turned, and 0 where they could not tell.
    outcomes : ndarray
        A blank is referred, and so is everyone if there is no budget.
    """

    scores: Floats
    directions: Ints
    outcomes: Ints


def check_comparable(cohort: Cohort, questions: Questions) -> None:
    if cohort.comparators and questions.healthy is None:
        raise ConfigError(
            "--compare needs a healthy class, since one score can only tell the sick from the healthy. "
            "Name one with --healthy, or leave out --compare."
        )


def compare_columns(
    cohort: Cohort, healthy: int | None, folds: Sequence[Fold], budgets: Sequence[Budget | None]
) -> dict[str, Compared]:
    """Judge each fold's rows, end to end, by a direction and cut-offs that its other patients set."""
    found = {}
    for name, column in cohort.comparators.items():
        known = column[~np.isnan(column)]
        # Folds that disagree on the direction turn the score about its middle. That needs no label.
        centred = column - (np.median(known) if len(known) else 0)
        parts = [_judge(cohort, centred, healthy, *each) for each in zip(folds, budgets, strict=True)]
        found[name] = Compared(*map(np.concatenate, zip(*parts, strict=True)))
    return found


def _judge(
    cohort: Cohort, column: Floats, healthy: int | None, fold: Fold, budget: Budget | None
) -> tuple[Floats, Ints, Ints]:
    train = fold.train
    train = train[~np.isnan(column[train])]
    sick = cohort.y[train] != healthy
    outcomes = np.full(len(fold.test), NEEDS_EXAM)
    direction = 0
    if 0 < sick.sum() < len(sick):
        weights = patient_weights(groups_of(cohort.groups, train), len(train))
        direction = 1 if auc(column[train], sick, weights) >= 0.5 else -1
    scores = direction * column
    tested = scores[fold.test]
    if direction and budget is not None:
        measured = ~np.isnan(tested)
        outcomes[measured] = _decide(cohort, scores, healthy, train, fold.test[measured], budget)
    return tested, np.full(len(tested), direction), outcomes


def _decide(
    cohort: Cohort, scores: Floats, healthy: int | None, train: Ints, test: Ints, budget: Budget
) -> Ints:
    """Decide by the model's own rule, so that each disease has the budget here too."""
    classes, y = np.unique(cohort.y[train], return_inverse=True)
    questions = Questions([str(each) for each in classes], classes.tolist().index(healthy))
    truth = Truth(y, groups_of(cohort.groups, train), [""])
    weights = patient_weights(truth.groups, len(y))
    calibration = Calibration.fit(scores[train, None], questions.answers(y)[:, :1], weights)
    evidence = np.tile(calibration.evidence(scores[:, None]), questions.count)
    rule = BudgetedMajority(*budget)
    rule.set_cutoffs(questions, evidence[train], evidence[train, 0], np.zeros_like(train), truth)
    judged = evidence[test, None]
    return rule.at_cutoffs(questions, judged, judged, np.zeros_like(test)).outcomes
