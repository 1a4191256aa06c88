"""Draw the folds, so that each fold's model can do what the model of the whole cohort can."""

from dataclasses import dataclass, field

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

MOST_SITES = 1000
_MOST_RAISED = 25
_LEAST_TO_LEARN = 2


@dataclass(eq=False)
class Fold:
    """The rows that one model learns from and is tested on. `budget` overrides the model's, if need be."""

    name: str
    train: Ints
    test: Ints
    budget: dict[str, float] = field(default_factory=dict)


@dataclass(eq=False)
class Plan:
    """All repeats' folds, in order, and notices of how they differ from those asked for."""

    folds: list[Fold]
    repeats: int
    notices: list[str]


@dataclass(eq=False)
class _Side:
    """The rows that set one cut-off, where the whole cohort has the patients `needed` for the `option`."""

    option: str
    who: str
    rows: Bools
    needed: int


def site_folds(training: Training, sites: Labels, settings: Evaluation) -> Plan:
    """Hold out one site at a time. A patient who was seen there is not learnt from at another site."""
    codes, names = pd.factorize(sites, sort=True)
    if not 2 <= len(names) <= MOST_SITES:
        raise CohortError(
            f"Holding out one site at a time needs 2 to {MOST_SITES:,} sites, and there are {len(names):,}. "
            "Check --site, or leave it out."
        )
    patients = patient_numbers(training)
    folds = [
        Fold(str(name), train[~np.isin(patients[train], patients[test])], test)
        for name, (train, test) in zip(names, splits(codes), strict=True)
    ]
    for fold in folds:
        if not _can_learn(training, fold):
            raise CohortError(
                f"Without the site '{fold.name}', a class has too few patients to learn from: "
                f"{_counted(training, fold.train)}. Merge sites or classes, or leave out --site."
            )
    return Plan(folds, 1, ["Sites are the folds, so they are not repeated."] * (settings.repeats > 1))


def drawn_folds(training: Training, model: DiagnosticEnsemble, budgeted: bool, settings: Evaluation) -> Plan:
    """Deal each class's patients evenly into folds: as many as were asked for, if the cohort allows."""
    counts = patients_by_class(training.y, training.groups)
    patients, strata = patient_numbers(training), _strata(training, model)
    sides = _sides(training, model, strata) if budgeted else []
    dealt_by = training.y + len(counts) * (strata + 1)

    def draw(count: int) -> list[Fold]:
        return [
            Fold(str(number), *rows)
            for seed in range(settings.seed * settings.repeats, (settings.seed + 1) * settings.repeats)
            for number, rows in enumerate(splits(patient_folds(dealt_by, training.groups, count, seed)), 1)
        ]

    healthy = training.questions.healthy
    smaller_side = counts.max() if healthy is None else min(counts[healthy], counts.sum() - counts[healthy])
    least = max(2, min(settings.folds, int(smaller_side)))
    most = max(
        least, min(_MOST_RAISED, max([int(smaller_side), 3, *(_count(patients, s.rows) for s in sides)]))
    )
    short: dict[_Side, None] = {}
    for count in range(least, most + 1):
        folds = draw(count)
        lacking = [side for side in sides if any(_left(side, fold, patients) < side.needed for fold in folds)]
        short |= dict.fromkeys(lacking)
        hopeless = all(_count(patients, side.rows) == side.needed <= count for side in lacking)
        if (learnable := all(_can_learn(training, fold) for fold in folds)) and hopeless:
            break
    if not learnable:
        raise CohortError(
            f"Evaluation needs at least {_LEAST_TO_LEARN + 1} patients of each class, to learn from "
            f"{_LEAST_TO_LEARN} and hold one out. The patients are: "
            f"{_counted(training, np.arange(len(patients)))}. Add patients, or merge or remove the rarest class."
        )
    notices = _why_changed(count, settings.folds, list(short), int(smaller_side))
    notices += [_loosen(side, folds, patients, model) for side in lacking]
    return Plan(folds, settings.repeats, notices)


def patient_numbers(training: Training) -> Ints:
    """Each row's patient, from 0."""
    return np.arange(len(training.y)) if training.groups is None else training.groups


def _strata(training: Training, model: DiagnosticEnsemble) -> Ints:
    if model.cutoffs_by is None:
        return np.zeros(len(training.y), dtype=np.intp)
    column = find_column(model.cutoffs_by, training.schema.names, "cutoffs_by")
    return np.nan_to_num(training.values[:, column], nan=-1).astype(np.intp)


def _sides(training: Training, model: DiagnosticEnsemble, strata: Ints) -> list[_Side]:
    if training.questions.healthy is None:  # a disease that is too rare still gets a cut-off
        return []
    sick, patients = training.y != training.questions.healthy, patient_numbers(training)
    where = f" in a subgroup of {model.cutoffs_by}" if model.cutoffs_by else ""
    sides = [
        _Side(
            option,
            f"{who} patients{where}",
            rows & (strata == stratum),
            patients_needed(budget, model.confidence),
        )
        for option, who, rows in (("max_missed", "sick", sick), ("max_false_alarms", "healthy", ~sick))
        if (budget := getattr(model, option))
        for stratum in np.unique(strata[strata >= 0])
    ]
    return [side for side in sides if _count(patients, side.rows) >= side.needed]


def _count(patients: Ints, rows: Bools | Ints) -> int:
    return int(np.count_nonzero(np.bincount(patients[rows])))


def _left(side: _Side, fold: Fold, patients: Ints) -> int:
    return _count(patients, fold.train[side.rows[fold.train]])


def _by_class(training: Training, rows: Ints) -> list[int]:
    patients, y = patient_numbers(training), training.y[rows]
    return [_count(patients, rows[y == index]) for index in range(len(training.classes))]


def _can_learn(training: Training, fold: Fold) -> bool:
    return min(_by_class(training, fold.train)) >= _LEAST_TO_LEARN


def _counted(training: Training, rows: Ints) -> str:
    counts = zip(training.classes, _by_class(training, rows), strict=True)
    return listed(f"{label} ({count:,})" for label, count in counts)


def _why_changed(count: int, asked: int, short: list[_Side], smaller_side: int) -> list[str]:
    if count == asked:
        return []
    if short:
        why = f"the budget needs {short[0].needed} {short[0].who} to learn from, as the saved model has"
    elif count < asked:
        why = f"a class has only {smaller_side} patients to hold out"
    else:
        why = f"each must leave {_LEAST_TO_LEARN} patients of every class to learn from"
    return [f"There are {count} folds, not {asked}: {why}."]


def _loosen(side: _Side, folds: list[Fold], patients: Ints, model: DiagnosticEnsemble) -> str:
    """Where holding anyone out leaves too few, keep the saved model's cut-off: its most extreme patient."""
    for fold in folds:
        if (left := _left(side, fold, patients)) < side.needed:
            supported = tightest_budget(left, model.confidence) + 1e-9
            fold.budget[side.option] = max(supported, fold.budget.get(side.option, 0.0))
    loosest = max(fold.budget.get(side.option, 0.0) for fold in folds)
    return (
        f"The cohort has barely the {side.needed} {side.who} that the budget needs. So that folds with fewer "
        f"decide as the saved model does, their {side.option} is up to {loosest:.1%}."
    )
