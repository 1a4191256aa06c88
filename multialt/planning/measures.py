"""The measures of one trial, alone and beside the full panel's."""

import math

import numpy as np
from scipy.special import ndtri

from multialt.arrays import Bools
from multialt.evaluation.discrimination import Auc, mean_auc
from multialt.evaluation.held_out import HeldOut
from multialt.evaluation.intervals import Measure, mean, share, undefined
from multialt.evaluation.outcomes import NO_HEALTHY, NO_SICK, against_budget
from multialt.evaluation.subgroups import NO_HEALTHY_CLASS
from multialt.rules.ballot import Questions
from multialt.rules.base import HEALTHY, NEEDS_EXAM
from multialt.rules.budget import Budget

# Nine panels are looked at, and cross-validated AUCs vary more under chance than independent ones would.
_LEAST_STANDARD_ERRORS = 3.5
_LUCK = 0.01


def auc_of(held: HeldOut, questions: Questions) -> Auc:
    """The AUC that an evaluation reports."""
    comparisons = held.comparisons(questions)
    if any(each.is_pooled for each in comparisons):
        return mean_auc(comparisons, held.evidence)
    if questions.healthy is None:
        return mean_auc(comparisons, held.probabilities)
    sick = held.probabilities[:, questions.diseases].sum(axis=1, keepdims=True)
    return mean_auc(comparisons, sick.clip(max=1))


def beats_chance(auc: Auc, held: HeldOut, questions: Questions, candidates: int) -> bool:
    """Whether the AUC is above a half by more than luck explains, by Mann and Whitney's variance.

    A measurement that follows the label by luck does so in the held-out patients too, and every fold picks
    it. So the bar rises with the `candidates` that a panel was chosen from, as Bonferroni's does.
    """
    bar = max(_LEAST_STANDARD_ERRORS, -float(ndtri(_LUCK / (2 * candidates))))
    errors = []
    for comparison in held.comparisons(questions):
        ones = len(np.unique(held.patients[comparison.yes]))
        zeros = len(np.unique(held.patients[~comparison.yes]))
        if ones and zeros:
            errors.append(math.sqrt((ones + zeros + 1) / (12 * ones * zeros)))
    return bool(errors) and auc.value - 0.5 > bar * float(np.mean(errors))


def rates(held: HeldOut, questions: Questions, budget: Budget | None) -> dict[str, Measure]:
    """Referred, missed and false alarms. With no healthy class, a miss is the true disease ruled out."""
    sick = held.sick(questions)
    wrong = held.verdicts.wrong[:, 0]
    missed = share(wrong, sick, held.patients, NO_SICK)
    alarms = share(wrong, ~sick, held.patients, NO_HEALTHY)
    if questions.healthy is None:
        alarms = undefined(NO_HEALTHY_CLASS)
    return {
        "referred": of_everyone(held.outcomes == NEEDS_EXAM, held),
        "missed": against_budget(missed, None if budget is None else budget.max_missed),
        "false_alarms": against_budget(alarms, None if budget is None else budget.max_false_alarms),
    }


def missed_by_disease(held: HeldOut, questions: Questions, budget: Budget | None) -> dict[str, Measure]:
    """The budget is each disease's, and a small panel may be blind to a rare one."""
    missed = held.verdicts.wrong[:, 0] if questions.healthy is None else held.outcomes == HEALTHY
    limit = None if budget is None else budget.max_missed
    return {
        questions.classes[index]: against_budget(share(missed, held.y == index, held.patients), limit)
        for index in questions.diseases
    }


def more_referred(held: HeldOut, other: HeldOut) -> Measure:
    """The paired difference in referrals between two trials, which judged the same rows."""
    gaps = (held.outcomes == NEEDS_EXAM).astype(float) - (other.outcomes == NEEDS_EXAM)
    return mean(gaps, held.weights, held.patients)


def of_everyone(event: Bools, held: HeldOut) -> Measure:
    return share(event, np.ones(len(event), dtype=bool), held.patients)
