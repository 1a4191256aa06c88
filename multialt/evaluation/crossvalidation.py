"""Fit a model in every fold, learning everything there: categories, preparation, tuning and cut-offs."""

import functools
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from multialt.cohort.cohort import Cohort
from multialt.config.sections import DEFAULT_RULE, Decision
from multialt.config.settings import Config
from multialt.ensemble.model import EnsembleModel
from multialt.ensemble.scorers import Progress
from multialt.errors import CohortError, ConfigError
from multialt.evaluation import description, importance
from multialt.evaluation.folds import (
    Fold,
    Side,
    budget_sides,
    drawn_folds,
    fold_budget,
    site_folds,
    time_folds,
)
from multialt.evaluation.held_out import Examiner, HeldOut, joined
from multialt.evaluation.study import Scheme, Study
from multialt.evaluation.subgroups import find_subgroups
from multialt.evaluation.workers import Workers
from multialt.model.fitted import FittedModel, ask
from multialt.notices import Notice
from multialt.parallel import one_blas_thread, using_threads
from multialt.rules.budget import Budget
from multialt.rules.budgeted_majority import BudgetedMajority
from multialt.schema.labels import match_label
from multialt.sequential.fitting import fit_model

BASELINE = {"kind": "logistic", "prepare": {"scale": "standard"}}
BUDGETS = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2)


@dataclass(eq=False)
class _Part:
    held: HeldOut
    shuffled: importance.Shuffled | None
    barred: bool


@dataclass(eq=False)
class _Work:
    """What every fold needs, and the tasks that a worker runs."""

    config: Config
    cohort: Cohort
    budget: Budget | None
    sides: list[Side]
    threads: int | None

    @property
    def budgets(self) -> list[float]:
        """Those of the trade-off. A sequential model has its own, and would walk every path for each."""
        if self.budget is None or self.config.sequential.costs is not None:
            return []
        return sorted({*BUDGETS, self.budget.max_missed, self.budget.max_false_alarms})

    def whole(self) -> tuple[FittedModel, dict[str, Any]]:
        """Fit the model that `fit` would save, and describe the cohort. No measure rests on either."""
        with one_blas_thread(), using_threads(self.threads):
            model = fit_model(self.cohort, self.config)
            odds = description.odds_ratios(model, self.cohort)
            geometry = description.class_geometry(self.cohort, model.questions)
        return model, geometry | ({"odds_ratios": odds} if odds else {})

    def fold(self, number: int, fold: Fold, shuffles: bool) -> _Part:
        with one_blas_thread(), using_threads(self.threads):
            try:
                return self._fold(number, fold, shuffles)
            except (CohortError, ConfigError) as error:
                raise CohortError(f"With fold {fold.name} held out: {error}") from error

    def _fold(self, number: int, fold: Fold, shuffles: bool) -> _Part:
        cohort = self.cohort
        training = cohort.subset(fold.train)
        config = _forgetting(self.config, set(cohort.schema.names) - set(training.schema.names))
        others = []
        if self.budget is not None:
            config = config.with_decision(**fold_budget(self.budget, self.sides, fold)._asdict())
            others = [
                fold_budget(Budget(each, each, self.budget.confidence), self.sides, fold)
                for each in self.budgets
            ]
        model = fit_model(training, config)
        encoded = model.schema.recode(cohort.encoded.take(fold.test), cohort.schema)
        y = cohort.y[fold.test]
        patients = fold.patients[fold.test]
        examiner = Examiner(model, self._baseline(training, config), others, solo=self.budget is not None)
        held = examiner.examine(encoded, fold.test, y, patients, number)
        shuffled = None
        if shuffles:
            differences = description.class_differences(training.values, training.schema.levels, training.y)
            tried = np.argsort(-differences, kind="stable")[: importance.MOST_TRIED]
            seed = config.evaluation.seed + number
            shuffled = importance.shuffle_columns(
                model, tried, encoded.values, y, patients, len(y) / len(cohort.y), seed
            )
        return _Part(held, shuffled, _is_barred(model))

    def _baseline(self, training: Cohort, config: Config) -> EnsembleModel:
        """Plain logistic regression under the same budget or, if there is none, by its own prediction."""
        decision = Decision(rule="majority") if self.budget is None else config.decision
        return EnsembleModel.fit(training, replace(config, alternatives=[BASELINE], decision=decision))


def cross_validate(
    cohort: Cohort, config: Config, workers: Workers, progress: Progress | None = None
) -> Study:
    """Judge the patients of `cohort`, each with a model that never learnt from them."""
    cohort.check_classes()
    questions = ask(cohort, config.data.healthy, config.data.differential)
    subgroups = find_subgroups(cohort, config.decision.cutoffs_by)
    budget = None
    if config.decision.rule == DEFAULT_RULE:
        budget = BudgetedMajority(**config.decision.rule_and_options()[1]).budget
    sides = [] if budget is None else budget_sides(cohort, questions, budget, config.decision.cutoffs_by)
    scheme: Scheme
    if cohort.order is not None:
        scheme = "forward-in-time"
        plan = time_folds(cohort, cohort.order, sides, config.evaluation)
    elif cohort.sites is not None:
        scheme = "leave-one-site-out"
        plan = site_folds(cohort, cohort.sites, config.evaluation)
    else:
        scheme = "cross-validation"
        plan = drawn_folds(cohort, questions, sides, config)
    # A fold that lacks a whole site, or all later rows, is too far short for its budget to be stretched.
    stretched = sides if scheme == "cross-validation" else []
    work = _Work(config, cohort, budget, stretched, workers.threads_each(len(plan.folds) + 1))
    first_repeat = len(plan.folds) // plan.repeats
    tasks = [functools.partial(work.fold, n, fold, n < first_repeat) for n, fold in enumerate(plan.folds)]
    (whole, extras), *parts = workers.run([work.whole, *tasks], config, progress)
    barred = [fold.name for fold, part in zip(plan.folds, parts, strict=True) if part.barred]
    return Study(
        scheme=scheme,
        config=config,
        cohort=cohort,
        model=whole,
        y=cohort.y,
        subgroups=subgroups,
        held=joined([part.held for part in parts]),
        shuffled=[part.shuffled for part in parts[:first_repeat]],
        fold_names=[fold.name for fold in plan.folds],
        repeats=plan.repeats,
        budgets=work.budgets,
        notices=plan.notices,
        warnings=[Notice.of("barred-folds", folds=barred)] if barred and not _is_barred(whole) else [],
        extras=extras,
    )


def _forgetting(config: Config, lost: Collection[str]) -> Config:
    """A rare flag is constant in some fold, and so left out there. Settings that name it must let it go."""

    def kept(names: Iterable[str]) -> list[str]:
        return [name for name in names if match_label(name, lost) is None]

    def without(entry: Any) -> Any:
        if isinstance(entry, list):
            return list(map(without, entry))
        if not isinstance(entry, Mapping):
            return entry
        inner = {"features": kept, "alternatives": without}
        return {key: inner[key](value) if key in inner and value else value for key, value in entry.items()}

    ranges = {name: config.data.ranges[name] for name in kept(config.data.ranges)}
    data = config.data.model_copy(update={"ranges": ranges})
    return replace(config, alternatives=without(config.alternatives), data=data)


def _is_barred(model: FittedModel) -> bool:
    return any(not promise["k"] for promise in model.describe().promises)
