"""Fit a model in every fold, learning everything there: column types, preparation, tuning and cut-offs."""

import functools
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from multialt.arrays import Ints
from multialt.cohort.cohort import Cohort
from multialt.cohort.labels import match_label
from multialt.config.settings import Config
from multialt.ensemble.block import Progress
from multialt.ensemble.guards import levels_of
from multialt.ensemble.model import DiagnosticEnsemble
from multialt.ensemble.training import Training
from multialt.errors import CohortError, ConfigError, listed
from multialt.evaluation import description, importance
from multialt.evaluation.folds import Fold, Side, budget_sides, drawn_folds, fold_budget, site_folds
from multialt.evaluation.held_out import Examiner, HeldOut, budgets_to_try, joined
from multialt.evaluation.study import Study
from multialt.evaluation.subgroups import find_subgroups
from multialt.evaluation.workers import Workers
from multialt.parallel import one_blas_thread
from multialt.rules.budgeted_majority import BudgetedMajority

BASELINE = {"kind": "logistic", "prepare": {"scale": "standard"}}


@dataclass(eq=False)
class _Part:
    held: HeldOut
    shuffled: importance.Shuffled | None
    barred: bool


@dataclass(eq=False)
class _Work:
    """What every fold needs, and the tasks that a worker runs."""

    model: DiagnosticEnsemble
    cohort: Cohort
    y: Ints
    sides: list[Side]
    budgeted: bool

    @property
    def budgets(self) -> list[float]:
        return budgets_to_try(self.model) if self.budgeted else []

    def whole(self) -> tuple[DiagnosticEnsemble, dict[str, Any]]:
        """Fit the model that `fit` would save, and describe the cohort. No measure rests on either."""
        model = clone(self.model)
        with one_blas_thread():
            training = model.encode_cohort(self.cohort.X, self.cohort.y, self.cohort.groups)
            model.learn(training)
            odds = description.odds_ratios(model, training)
            return model, description.class_geometry(training) | ({"odds_ratios": odds} if odds else {})

    def fold(self, number: int, fold: Fold, shuffles: bool) -> _Part:
        with one_blas_thread():
            try:
                return self._fold(number, fold, shuffles)
            except (CohortError, ConfigError) as error:
                raise CohortError(f"With fold {fold.name} held out: {error}") from error

    def _fold(self, number: int, fold: Fold, shuffles: bool) -> _Part:
        cohort, train = self.cohort, fold.train
        wanted = [(self.model.max_missed, self.model.max_false_alarms), *((b, b) for b in self.budgets)]
        own, *others = (
            fold_budget(
                {"max_missed": missed, "max_false_alarms": alarms}, self.model.confidence, self.sides, fold
            )
            for missed, alarms in wanted
        )
        model, groups = (
            clone(self.model).set_params(**own),
            None if cohort.groups is None else cohort.groups[train],
        )
        training = model.encode_cohort(cohort.X.iloc[train], cohort.y[train], groups)
        _forget(model, training.left_out)
        model.learn(training)
        X, y, patients = cohort.X.iloc[fold.test], self.y[fold.test], fold.patients[fold.test]
        encoded = model.schema_.encode(X)
        examiner = Examiner(model, self._baseline(model, training), others, self.budgeted)
        held, shuffled = examiner.examine(X, encoded, fold.test, y, patients, number), None
        if shuffles:
            differences = description.class_differences(
                training.values, levels_of(training.schema), training.y
            )
            tried, part = (
                np.argsort(-differences, kind="stable")[: importance.MOST_TRIED],
                len(y) / len(self.y),
            )
            seed = (model.random_state or 0) + number
            shuffled = importance.shuffle_columns(model, tried, encoded.values, y, patients, part, seed)
        return _Part(held, shuffled, _is_barred(model))

    def _baseline(self, model: DiagnosticEnsemble, training: Training) -> DiagnosticEnsemble:
        """Plain logistic regression under the same budget or, if there is none, by its own prediction."""
        shared = ["healthy", "differential", "prevalence", "ranges", "n_jobs"]
        shared += ["max_missed", "max_false_alarms", "confidence", "cutoffs_by"] * self.budgeted
        options = {name: getattr(model, name) for name in shared}
        return DiagnosticEnsemble(
            [BASELINE], rule=model.rule if self.budgeted else "majority", **options
        ).learn(training)


def cross_validate(
    model: DiagnosticEnsemble,
    cohort: Cohort,
    config: Config,
    workers: Workers,
    progress: Progress | None = None,
) -> Study:
    """Judge every patient of `cohort` with a copy of the unfitted `model` that never learnt from them."""
    training = clone(model).encode_cohort(cohort.X, cohort.y, cohort.groups)
    subgroups = find_subgroups(cohort, training.schema, training.values, model.cutoffs_by)
    budgeted = config.decision.rule_and_options()[0].factory is BudgetedMajority
    sides = budget_sides(training, model) if budgeted and cohort.sites is None else []
    if cohort.sites is None:
        plan = drawn_folds(training, model, sides, config.evaluation)
    else:
        plan = site_folds(training, cohort.sites, config.evaluation)
    shared = clone(model).set_params(n_jobs=workers.threads_each(len(plan.folds) + 1))
    work = _Work(shared, cohort, training.y, sides, budgeted)
    first_repeat = len(plan.folds) // plan.repeats
    tasks = [functools.partial(work.fold, n, fold, n < first_repeat) for n, fold in enumerate(plan.folds)]
    (whole, extras), *parts = workers.run([work.whole, *tasks], config, progress)
    whole.n_jobs = model.n_jobs
    barred = [fold.name for fold, part in zip(plan.folds, parts, strict=True) if part.barred]
    return Study(
        "cross-validation" if cohort.sites is None else "leave-one-site-out",
        config,
        cohort,
        whole,
        training.schema,
        training.values,
        training.y,
        subgroups,
        joined([part.held for part in parts]),
        [part.shuffled for part in parts[:first_repeat]],
        [fold.name for fold in plan.folds],
        plan.repeats,
        work.budgets,
        plan.notices,
        _barred_warning(barred) if barred and not _is_barred(whole) else [],
        extras,
    )


def _forget(model: DiagnosticEnsemble, lost: Collection[str]) -> None:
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

    if lost:
        model.alternatives = without(model.alternatives)
        model.ranges = {name: model.ranges[name] for name in kept(model.ranges)} if model.ranges else None


def _is_barred(model: DiagnosticEnsemble) -> bool:
    return any(not promise["k"] for promise in getattr(model.rule_, "promises_", ()))


def _barred_warning(folds: list[str]) -> list[str]:
    return [
        f"With {listed(folds, 10)} held out, too few patients were left to set a cut-off. More were referred "
        "there, and fewer errors made, than with the model of the whole cohort."
    ]
