"""Draw the folds, so that each fold's model can do what the model of the whole cohort can."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from multialt.arrays import Bools, Ints, Labels, patients_by_class
from multialt.cohort.cohort import Cohort
from multialt.config.sections import Evaluation
from multialt.config.settings import Config
from multialt.errors import CohortError, listed
from multialt.notices import Notice
from multialt.numerics.sampling import patient_folds, splits
from multialt.rules.ballot import Questions, Strata
from multialt.rules.budget import Budget, patients_needed, tightest_budget

MOST_SITES = 1000
_MOST_RAISED = 25
_LEAST_TO_LEARN = 2


@dataclass(eq=False)
class Fold:
    """The rows that one model is tested on, and each row's patient in the whole cohort.

    If only some rows may be learnt from, such as those before the tested ones, `allowed` marks them.
    """

    name: str
    test: Ints
    patients: Ints
    allowed: Bools | None = None

    @property
    def size(self) -> int:
        """How many patients are tested."""
        return _count(self.patients, self.test)

    @property
    def train(self) -> Ints:
        """The rows of every other patient. One who was seen at this site is not learnt from at another."""
        others = ~np.isin(self.patients, self.patients[self.test])
        return np.flatnonzero(others if self.allowed is None else others & self.allowed)


@dataclass(eq=False)
class Plan:
    """All repeats' folds, in order, and notices of how they differ from those asked for."""

    folds: list[Fold]
    repeats: int
    notices: list[Notice]


@dataclass(eq=False)
class Side:
    """The rows that set one cut-off, for the budget named `option`, and the patients `needed` for it."""

    option: str
    who: str
    rows: Bools
    patients: int
    needed: float
    confidence: float | None

    def left_by(self, fold: Fold) -> int:
        return self.patients - _count(fold.patients, fold.test[self.rows[fold.test]])


def site_folds(cohort: Cohort, sites: Labels, settings: Evaluation) -> Plan:
    """Hold out one site at a time."""
    codes, names = pd.factorize(sites, sort=True)
    if not 2 <= len(names) <= MOST_SITES:
        raise CohortError(
            f"Holding out one site at a time needs 2 to {MOST_SITES:,} sites, and there are {len(names):,}. "
            "Check --site, or leave it out."
        )
    patients = cohort.patients
    folds = [Fold(str(name), test, patients) for name, (_, test) in zip(names, splits(codes), strict=True)]
    for fold in folds:
        if not _can_learn(cohort, fold):
            raise CohortError(
                f"Without the site '{fold.name}', a class has too few patients to learn from: "
                f"{_counted(cohort, fold.train)}. Merge sites or classes, or leave out --site."
            )
    return Plan(folds, 1, [Notice("sites-not-repeated")] if settings.repeats > 1 else [])


def time_folds(
    cohort: Cohort, order: Ints, sides: list[Side], settings: Evaluation, questions: Questions | None = None
) -> Plan:
    """Cut the cohort into stretches of time, and judge each but the first by the rows before it.

    A patient belongs, with all their rows, to the stretch in which they first appear. Given `questions`, the
    first stretch need only be able to ask one of them, and other diseases may come later.
    """
    patients = cohort.patients
    arrival = _first_moments(patients, order)[patients]
    learnable = _first_learnable_moment(cohort, order, questions)
    if learnable > arrival.max():
        raise CohortError(
            f"No new patient comes after the first {_LEAST_TO_LEARN} of each class, so nobody can be judged "
            "by earlier patients. Check --time and --id, or leave one out."
        )
    start = max(learnable, _first_judged_moment(cohort, order, arrival, sides, settings.folds))
    later = np.sort(arrival[arrival >= start])
    starts = np.unique(later[np.arange(settings.folds) * len(later) // settings.folds])
    stretch = starts.searchsorted(arrival, "right")
    folds = [
        Fold(str(number), np.flatnonzero(stretch == number), patients, order < moment)
        for number, moment in enumerate(starts, 1)
    ]
    notices = [Notice.of("first-stretch", count=int(np.sum(stretch == 0)), total=len(order))]
    if len(folds) < settings.folds:
        notices.append(Notice.of("folds-for-time", count=len(folds), asked=settings.folds))
    if settings.repeats > 1:
        notices.append(Notice("time-not-repeated"))
    if cohort.sites is not None:
        notices.append(Notice("time-before-sites"))
    return Plan(folds, 1, notices)


def drawn_folds(cohort: Cohort, questions: Questions, sides: list[Side], config: Config) -> Plan:
    """Deal each class's patients evenly into folds: as many as were asked for, if the cohort allows."""
    settings = config.evaluation
    counts = patients_by_class(cohort.y, cohort.groups)
    healthy = questions.healthy
    fewest = int(counts.max() if healthy is None else min(counts[healthy], counts.sum() - counts[healthy]))
    least = max(2, min(settings.folds, fewest))
    short: list[Side] = []
    for count in range(least, max(least, _MOST_RAISED) + 1):
        folds = _draw(cohort, count, config)
        lacking = [side for side in sides if min(map(side.left_by, folds)) < side.needed <= side.patients]
        short += lacking
        # A side with no patient to spare stays short, however many folds there are.
        finest = all(side.patients == side.needed <= count for side in lacking)
        if (learnable := all(_can_learn(cohort, fold) for fold in folds)) and finest:
            break
    if not learnable:
        raise CohortError(
            f"Evaluation needs at least {_LEAST_TO_LEARN + 1} patients of each class, to learn from "
            f"{_LEAST_TO_LEARN} and hold one out. The patients are: "
            f"{_counted(cohort, np.arange(len(cohort.y)))}. Add some, or merge or remove that class."
        )
    notices = []
    count = len(folds) // settings.repeats  # there are never more folds than patients
    if count != settings.folds:
        counted: dict[str, Any] = {"count": count, "asked": settings.folds}
        if short:
            notices.append(Notice.of("folds-for-budget", needed=short[0].needed, who=short[0].who, **counted))
        elif count < settings.folds:
            notices.append(Notice.of("folds-for-class", patients=fewest, **counted))
        else:
            notices.append(Notice.of("folds-for-learning", patients=_LEAST_TO_LEARN, **counted))
    for side in lacking:
        budget = tightest_budget(min(map(side.left_by, folds)), side.confidence)
        notices.append(
            Notice.of("fold-budget", needed=side.needed, who=side.who, option=side.option, budget=budget)
        )
    return Plan(folds, settings.repeats, notices)


def learnable_classes(cohort: Cohort, rows: Ints) -> Ints:
    """The classes that have enough patients among some rows."""
    return np.flatnonzero(np.array(_by_class(cohort, rows)) >= _LEAST_TO_LEARN)


def folds_within(cohort: Cohort, rows: Ints, count: int, seed: int) -> list[Fold]:
    """Deal some rows into folds that learn only from each other."""
    inside = np.zeros(len(cohort.y), dtype=bool)
    inside[rows] = True
    dealt = patient_folds(cohort.y[rows], cohort.patients[rows], count, seed)
    return [
        Fold(str(number), rows[test], cohort.patients, inside)
        for number, (_, test) in enumerate(splits(dealt), 1)
    ]


def budget_sides(cohort: Cohort, questions: Questions, budget: Budget, cutoffs_by: str | None) -> list[Side]:
    """The sick and the healthy, of each subgroup that has cut-offs. A rare disease gets one regardless."""
    if questions.healthy is None:
        return []
    sick = cohort.y != questions.healthy
    strata = _strata(cohort, cutoffs_by)
    where = f" in a subgroup of {cutoffs_by}" if cutoffs_by else ""
    sides = []
    for option, who, rows in (("max_missed", "sick", sick), ("max_false_alarms", "healthy", ~sick)):
        needed = _needed(getattr(budget, option), budget.confidence)
        for stratum in np.unique(strata[strata >= 0]):
            inside = rows & (strata == stratum)
            patients = _count(cohort.patients, inside)
            sides.append(Side(option, f"{who} patients{where}", inside, patients, needed, budget.confidence))
    return sides


def fold_budget(budget: Budget, sides: list[Side], fold: Fold) -> Budget:
    """The budget by which a fold decides as the saved model would.

    Where the cohort can set a cut-off and the fold is a few patients short, both take their most extreme one.
    """
    found = budget._asdict()
    for side in sides:
        left = side.left_by(fold)
        if left < _needed(getattr(budget, side.option), budget.confidence) <= side.patients:
            found[side.option] = max(found[side.option], tightest_budget(left, budget.confidence) + 1e-9)
    return Budget(**found)


def _first_moments(patients: Ints, order: Ints) -> Ints:
    """When each patient is first seen, by their number. One who never is comes after all the others."""
    first = np.full(patients.max(initial=0) + 1, np.iinfo(np.intp).max)
    np.minimum.at(first, patients, order)
    return first


def _moment_with(count: int, rows: Bools, patients: Ints, order: Ints) -> int:
    """The first moment that has `count` patients of these rows before it, as the rows do have."""
    return int(np.sort(_first_moments(patients[rows], order[rows]))[count - 1]) + 1


def _first_judged_moment(cohort: Cohort, order: Ints, arrival: Ints, sides: list[Side], folds: int) -> int:
    """The first stretch is as long as the others, but grows to half of the rows if the budget needs that."""
    patients = cohort.patients
    arrivals = np.sort(arrival)
    even = int(arrivals[len(arrivals) // (folds + 1)])
    half = int(arrivals[len(arrivals) // 2])
    for_budget = [
        min(half, _moment_with(int(side.needed), side.rows, patients, order))
        for side in sides
        if side.needed <= side.patients
    ]
    return max([even, *for_budget])


def _first_learnable_moment(cohort: Cohort, order: Ints, questions: Questions | None) -> int:
    moments = [
        _moment_with(_LEAST_TO_LEARN, cohort.y == index, cohort.patients, order)
        for index in range(len(cohort.classes))
    ]
    if questions is None:
        return max(moments)
    second = sorted(moments)[1]
    return second if questions.healthy is None else max(second, moments[questions.healthy])


def _strata(cohort: Cohort, cutoffs_by: str | None) -> Ints:
    column = None if cutoffs_by is None else cohort.schema.place_of(cutoffs_by, "cutoffs_by")
    return Strata(column, []).of(cohort.values)


def _needed(budget: float, confidence: float | None) -> float:
    return patients_needed(budget, confidence) if budget else math.inf


def _draw(cohort: Cohort, count: int, config: Config) -> list[Fold]:
    settings = config.evaluation
    dealt_by = cohort.y + len(cohort.classes) * (_strata(cohort, config.decision.cutoffs_by) + 1)
    seeds = [settings.seed + (repeat << 32) for repeat in range(settings.repeats)]
    patients = cohort.patients
    return [
        Fold(str(number), test, patients)
        for seed in seeds
        for number, (_, test) in enumerate(splits(patient_folds(dealt_by, cohort.groups, count, seed)), 1)
    ]


def _count(patients: Ints, rows: Bools | Ints) -> int:
    return int(np.count_nonzero(np.bincount(patients[rows])))


def _by_class(cohort: Cohort, rows: Ints) -> list[int]:
    patients, y = cohort.patients, cohort.y[rows]
    return [_count(patients, rows[y == index]) for index in range(len(cohort.classes))]


def _can_learn(cohort: Cohort, fold: Fold) -> bool:
    return min(_by_class(cohort, fold.train)) >= _LEAST_TO_LEARN


def _counted(cohort: Cohort, rows: Ints) -> str:
    counts = zip(cohort.classes, _by_class(cohort, rows), strict=True)
    return listed(f"{label} ({count:,})" for label, count in counts)
