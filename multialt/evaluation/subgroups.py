"""The error rates overall, by subgroup, by site and by disease."""

from typing import Any

import numpy as np

from multialt.arrays import Bools, Floats, Ints
from multialt.evaluation.discrimination import Comparison, mean_auc
from multialt.evaluation.intervals import Measure, mean, share, undefined, weights_among
from multialt.evaluation.levels import site_column
from multialt.evaluation.outcomes import NO_HEALTHY, NO_SICK, against_budget
from multialt.evaluation.probabilities import calibration
from multialt.evaluation.study import Study
from multialt.model.referrals import Referrals
from multialt.rules.base import HEALTHY, NEEDS_EXAM, OUTCOMES, SICK

NO_HEALTHY_CLASS = "no class is healthy"
_MOST_BLAMED = 40


def rates(study: Study, outcomes: Ints, wrong: Bools, among: Bools | None = None) -> dict[str, Measure]:
    """Missed, false alarms and referred, of any system's verdicts on the held-out rows."""
    patients, sick = study.held.patients, study.held.sick(study.questions)
    among = np.ones(len(sick), dtype=bool) if among is None else among
    alarms = share(wrong, among & ~sick, patients, NO_HEALTHY)
    return {
        "missed": against_budget(share(wrong, among & sick, patients, NO_SICK), study.max_missed),
        "false_alarms": undefined(NO_HEALTHY_CLASS)
        if study.questions.healthy is None
        else against_budget(alarms, study.max_false_alarms),
        "referred": share(outcomes == NEEDS_EXAM, among, patients),
    }


def by_subgroup(study: Study) -> dict[str, dict[str, Any]]:
    """The `rates` at each level of each subgroup."""
    held = study.held
    return {
        column: {
            level: rates(study, held.outcomes, held.verdicts.wrong[:, 0], rows)
            for level, rows in subgroup.among(held.rows, held.patients).items()
        }
        for column, subgroup in study.subgroups.items()
    }


def by_site(study: Study, scores: Floats, probability: Floats, event: Bools) -> dict[str, Any]:
    """Each site's `rates`, the AUC of `scores`, and the calibration of an `event`'s `probability`."""
    held, column = study.held, site_column(study.cohort)
    if column is None:
        return {}
    weights, found = held.side_weights(study.questions), {}
    for site, rows in study.subgroups[column].among(held.rows, held.patients).items():
        patients = held.patients[rows]
        comparisons = [each.among(rows) for each in held.comparisons(study.questions)]
        found[site] = rates(study, held.outcomes, held.verdicts.wrong[:, 0], rows) | {
            "auc": mean_auc(comparisons, scores[rows]).measure(),
            "calibration": calibration(probability[rows], event[rows], weights[rows], patients),
        }
    return {"sites": found, "site_column": column}


def by_unseen_class(study: Study) -> dict[str, dict[str, Any]]:
    """What became of the patients of each class that a frozen model does not know."""
    held, found = study.held, {}
    for index, label in enumerate(study.unseen, len(study.questions.classes)):
        own = held.y == index
        found[label] = {
            name: share(held.outcomes == each, own, held.patients) for each, name in enumerate(OUTCOMES)
        }
    return found


def referred_for(study: Study) -> list[dict[str, Any]]:
    """The share of all judged rows that a guard referred for each column and cause, the largest first."""
    referrals = Referrals()
    referrals.add({row: doubts for row, doubts in enumerate(study.held.doubts) if doubts})
    return [
        {"feature": column or None, "cause": cause, "share": count / len(study.held.y)}
        for (column, cause), count in referrals.causes.most_common(_MOST_BLAMED)
    ]


def by_disease(study: Study) -> dict[str, Any]:
    """For several diseases: each one's rates, what was taken for what, and how many candidates were left."""
    held, questions = study.held, study.questions
    left = held.candidates[:, questions.diseases].sum(axis=1)
    named = (held.outcomes == SICK) & (held.candidates.sum(axis=1) == 1)
    said = np.where(named, held.candidates.argmax(axis=1), -1)
    answers = {questions.classes[index]: said == index for index in questions.diseases}
    if questions.healthy is not None:
        answers = {questions.classes[questions.healthy]: held.outcomes == HEALTHY} | answers
        answers["(sick, not named)"] = (held.outcomes == SICK) & ~named
    answers["(needs-exam)"] = held.outcomes == NEEDS_EXAM
    order = [*([] if questions.healthy is None else [questions.healthy]), *questions.diseases]
    order += range(len(questions.classes), len(study.classes))
    weights = {study.classes[index]: weights_among(held.patients, held.y == index) for index in order}
    return {
        "diseases": {questions.classes[index]: _disease(study, index, said) for index in questions.diseases},
        "confusion": {
            truth: {answer: float(own[rows].sum()) for answer, rows in answers.items()}
            for truth, own in weights.items()
        },
        "candidates": {
            "mean": mean(left.astype(float), held.weights, held.patients),
            "sizes": {str(size): float(count) for size, count in enumerate(np.bincount(left, held.weights))},
        },
        "named_rightly": share(said == held.y, held.sick(questions), held.patients),
        "named_wrongly": share(named & (said != held.y), held.sick(questions), held.patients),
    }


def _disease(study: Study, index: int, said: Ints) -> dict[str, Measure]:
    held, own = study.held, study.held.y == index
    called_healthy = share(held.outcomes == HEALTHY, own, held.patients)
    return {
        "ruled_out": against_budget(share(~held.candidates[:, index], own, held.patients), study.max_missed),
        **(
            {}
            if study.questions.healthy is None
            else {"missed": against_budget(called_healthy, study.max_missed)}
        ),
        "named": share(said == index, own, held.patients),
        "referred": share(held.outcomes == NEEDS_EXAM, own, held.patients),
        "auc": Comparison(own, held.patients, held.folds).auc(held.probabilities[:, index]).measure(),
    }
