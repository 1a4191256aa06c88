"""Draw the folds, so that each fold's model can do what the model of the whole cohort can."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from multialt.alternatives.scoring import patient_folds, splits
from multialt.arrays import Bools, Ints, Labels
from multialt.config.sections import Evaluation
from multialt.ensemble.model import DiagnosticEnsemble
from multialt.ensemble.training import Training, patients_by_class
from multialt.ensemble.voters import find_column
from multialt.errors import CohortError, listed
from multialt.rules.budget import patients_needed, tightest_budget

Budget = dict[str, float]
MOST_SITES = 1000
_MOST_RAISED = 25
_LEAST_TO_LEARN = 2


@dataclass(eq=False)
class Fold:
    """The rows that one model is tested on, and each row's patient in the whole cohort."""

    name: str
    test: Ints
    patients: Ints

    @property
    def train(self) -> Ints:
        """The rows of every other patient. One who was seen at this site is not learnt from at another."""
        return np.flatnonzero(~np.isin(self.patients, self.patients[self.test]))


@dataclass(eq=False)
class Plan:
    """All repeats' folds, in order, and notices of how they differ from those asked for."""

    folds: list[Fold]
    repeats: int
    notices: list[str]


@dataclass(eq=False)
class Side:
    """The rows that set one cut-off, for the budget named `option`."""

    option: str
    who: str
    rows: Bools
    patients: int

    def left_by(self, fold: Fold) -> int:
        return self.patients - _count(fold.patients, fold.test[self.rows[fold.test]])


def site_folds(training: Training, sites: Labels, settings: Evaluation) -> Plan:
    """Hold out one site at a time."""
    codes, names = pd.factorize(sites, sort=True)
    if not 2 <= len(names) <= MOST_SITES:
        raise CohortError(
            f"Holding out one site at a time needs 2 to {MOST_SITES:,} sites, and there are {len(names):,}. "
            "Check --site, or leave it out."
        )
    patients = patient_numbers(training)
    folds = [Fold(str(name), test, patients) for name, (_, test) in zip(names, splits(codes), strict=True)]
    for fold in folds:
        if not _can_learn(training, fold):
            raise CohortError(
                f"Without the site '{fold.name}', a class has too few patients to learn from: "
                f"{_counted(training, fold.train)}. Merge sites or classes, or leave out --site."
            )
    return Plan(folds, 1, ["Sites are the folds, so they are not repeated."] * (settings.repeats > 1))


def drawn_folds(
    training: Training, model: DiagnosticEnsemble, sides: list[Side], settings: Evaluation
) -> Plan:
    """Deal each class's patients evenly into folds: as many as were asked for, if the cohort allows."""
    counts, healthy = patients_by_class(training.y, training.groups), training.questions.healthy
    fewest = int(counts.max() if healthy is None else min(counts[healthy], counts.sum() - counts[healthy]))
    least = max(2, min(settings.folds, fewest))
    needs = {side: _needed(getattr(model, side.option), model.confidence) for side in sides}
    short: list[Side] = []
    for count in range(least, max(least, _MOST_RAISED) + 1):
        folds = _draw(training, model, count, settings)
        lacking = [side for side in sides if min(map(side.left_by, folds)) < needs[side] <= side.patients]
        short += lacking
        # A side with no patient to spare stays short, however many folds there are.
        finest = all(side.patients == needs[side] <= count for side in lacking)
        if (learnable := all(_can_learn(training, fold) for fold in folds)) and finest:
            break
    if not learnable:
        raise CohortError(
            f"Evaluation needs at least {_LEAST_TO_LEARN + 1} patients of each class, to learn from "
            f"{_LEAST_TO_LEARN} and hold one out. The patients are: "
            f"{_counted(training, np.arange(len(training.y)))}. Add some, or merge or remove that class."
        )
    if short:
        why = f"the budget needs {needs[short[0]]} {short[0].who} to learn from, as the saved model has"
    elif count < settings.folds:
        why = f"a class has only {fewest} patients to hold out"
    else:
        why = f"each must leave {_LEAST_TO_LEARN} patients of every class to learn from"
    notices = [f"There are {count} folds, not {settings.folds}: {why}."] * (count != settings.folds)
    notices += [
        f"The cohort has barely the {needs[side]} {side.who} that the budget needs. So that folds with fewer "
        f"decide as the saved model does, their {side.option} is up to "
        f"{tightest_budget(min(map(side.left_by, folds)), model.confidence):.1%}."
        for side in lacking
    ]
    return Plan(folds, settings.repeats, notices)


def budget_sides(training: Training, model: DiagnosticEnsemble) -> list[Side]:
    """The sick and the healthy, of each subgroup that has cut-offs. A rare disease gets one regardless."""
    if training.questions.healthy is None:
        return []
    sick, patients = training.y != training.questions.healthy, patient_numbers(training)
    strata, where = _strata(training, model), f" in a subgroup of {model.cutoffs_by}" * bool(model.cutoffs_by)
    return [
        Side(option, f"{who} patients{where}", inside := rows & (strata == stratum), _count(patients, inside))
        for option, who, rows in (("max_missed", "sick", sick), ("max_false_alarms", "healthy", ~sick))
        for stratum in np.unique(strata[strata >= 0])
    ]


def fold_budget(budget: Budget, confidence: float | None, sides: list[Side], fold: Fold) -> Budget:
    """The budget by which a fold decides as the saved model would.

    Where the cohort can set a cut-off and the fold is a few patients short, both take their most extreme one.
    """
    found = dict(budget)
    for side in sides:
        if (left := side.left_by(fold)) < _needed(budget[side.option], confidence) <= side.patients:
            found[side.option] = max(found[side.option], tightest_budget(left, confidence) + 1e-9)
    return found


def patient_numbers(training: Training) -> Ints:
    """Each row's patient, from 0."""
    return np.arange(len(training.y)) if training.groups is None else training.groups


def _strata(training: Training, model: DiagnosticEnsemble) -> Ints:
    if model.cutoffs_by is None:
        return np.zeros(len(training.y), dtype=np.intp)
    column = find_column(model.cutoffs_by, training.schema.names, "cutoffs_by")
    return np.nan_to_num(training.values[:, column], nan=-1).astype(np.intp)


def _needed(budget: float, confidence: float | None) -> float:
    return patients_needed(budget, confidence) if budget else math.inf


def _draw(training: Training, model: DiagnosticEnsemble, count: int, settings: Evaluation) -> list[Fold]:
    dealt_by = training.y + len(training.classes) * (_strata(training, model) + 1)
    seeds = [settings.seed + (repeat << 32) for repeat in range(settings.repeats)]
    patients = patient_numbers(training)
    return [
        Fold(str(number), test, patients)
        for seed in seeds
        for number, (_, test) in enumerate(splits(patient_folds(dealt_by, training.groups, count, seed)), 1)
    ]


def _count(patients: Ints, rows: Bools | Ints) -> int:
    return int(np.count_nonzero(np.bincount(patients[rows])))


def _by_class(training: Training, rows: Ints) -> list[int]:
    patients, y = patient_numbers(training), training.y[rows]
    return [_count(patients, rows[y == index]) for index in range(len(training.classes))]


def _can_learn(training: Training, fold: Fold) -> bool:
    return min(_by_class(training, fold.train)) >= _LEAST_TO_LEARN


def _counted(training: Training, rows: Ints) -> str:
    counts = zip(training.classes, _by_class(training, rows), strict=True)
    return listed(f"{label} ({count:,})" for label, count in counts)
