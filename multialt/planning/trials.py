"""Fit a model for each panel and each share of the patients, in every fold, from its training rows alone."""

import functools
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from multialt.arrays import Ints, groups_of
from multialt.cohort.cohort import Cohort
from multialt.config.sections import DEFAULT_RULE
from multialt.config.settings import Config
from multialt.ensemble.scorers import Progress
from multialt.errors import CohortError, ConfigError, MultialtError
from multialt.evaluation.crossvalidation import adapts_to_sites, is_barred, of_classes, planned_folds
from multialt.evaluation.folds import Fold, Plan, Side, budget_sides, fold_budget, learnable_classes
from multialt.evaluation.held_out import Examiner, HeldOut, Verdicts, joined
from multialt.evaluation.study import Scheme
from multialt.evaluation.workers import Workers
from multialt.model.fitted import ask
from multialt.model.prices import Prices
from multialt.notices import Notice
from multialt.numerics.sampling import patient_folds
from multialt.parallel import in_threads, one_blas_thread, using_threads
from multialt.planning.ordering import ordered
from multialt.planning.settings import always_in, narrowed, seen_by_the_model
from multialt.rules.ballot import Questions
from multialt.rules.budget import Budget
from multialt.rules.budgeted_majority import BudgetedMajority
from multialt.sequential.fitting import fit_model

# Each panel takes about as long as an evaluation, and the smaller shares together less than two.
SMALLER_PANELS = 8
TIGHTENED = 0.5
_LARGEST_AIM = 64
_PARTS = 8
_SMALLER_SHARES = (1, 2, 4, 6)  # of those parts


class Trial(NamedTuple):
    """A model of the best `size` measurements, learnt from so many `parts` of a fold's training patients."""

    size: int
    parts: int = _PARTS


@dataclass(eq=False)
class Tried:
    """One trial's held-out rows. `learnt_from` and `barred` have an entry for each fold.

    A fold is barred if it had too few patients to set a cut-off. `held.at_budgets` is at the tightened
    budget.
    """

    held: HeldOut
    learnt_from: Ints
    barred: Ints


@dataclass(eq=False)
class Trials:
    """Everything that was observed for a plan, before it is measured.

    Attributes
    ----------
    names : list of str
        The full panel.
    order, fold_orders
        The best measurements, in order, by the whole cohort and by each fold's training patients.
    panels : dict
        By rising size. The last is the full panel.
    shares : list of Tried
        The full panel, learnt from ever more patients. The last had all of each fold's.
    """

    config: Config
    cohort: Cohort
    questions: Questions
    budget: Budget | None
    prices: Prices | None
    scheme: Scheme
    plan: Plan
    names: list[str]
    order: list[str]
    fold_orders: list[list[str]]
    panels: dict[int, Tried] = field(default_factory=dict)
    shares: list[Tried] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)

    @property
    def full(self) -> Tried:
        return self.panels[len(self.names)]


@dataclass(eq=False)
class _Work:
    """What every trial needs, and the task that a worker runs. `unseen` are in no alternative's features."""

    config: Config
    cohort: Cohort
    questions: Questions
    unseen: set[str]
    budget: Budget | None
    sides: list[Side]
    threads: int

    def attempt(self, trial: Trial, number: int, fold: Fold, order: list[str]) -> Tried | str:
        """With fewer measurements or patients an alternative may fail. That loses a point, and says why."""
        with one_blas_thread(), using_threads(self.threads):
            try:
                return self._tried(trial, number, fold, order)
            except MultialtError as error:
                if trial != Trial(len(self.cohort.schema.names)):
                    return str(error)
                if isinstance(error, CohortError | ConfigError):
                    raise CohortError(f"With fold {fold.name} held out: {error}") from error
                raise

    def _tried(self, trial: Trial, number: int, fold: Fold, order: list[str]) -> Tried:
        cohort = self.cohort
        names = cohort.schema.names
        if trial.size < len(names):
            cohort = cohort.of_columns(np.flatnonzero(pd.Index(names).isin(order[: trial.size])))
        known = learnable_classes(cohort, fold.train)
        training = of_classes(
            cohort, _share_of(cohort, fold, trial.parts, self.config.evaluation.seed), known
        )
        config = narrowed(self.config, self.unseen | (set(names) - set(training.schema.names)))
        tightened = []
        if self.budget is not None:
            config = config.with_decision(**fold_budget(self.budget, self.sides, fold)._asdict())
            tightened = [fold_budget(_tightened(self.budget), self.sides, fold)]
        model = fit_model(training, config)
        encoded = model.schema.recode(cohort.encoded.take(fold.test), cohort.schema)
        examiner = Examiner(model, budgets=tightened)
        y = cohort.y[fold.test]
        own_y = np.where(np.isin(y, known), known.searchsorted(y), len(known))
        held = examiner.examine(encoded, fold.test, own_y, fold.patients[fold.test], number)
        if len(known) < len(cohort.classes):
            held = held.widened(y, model.questions, self.questions)
        learnt_from = training.patients.max() + 1
        return Tried(_without_rivals(held), np.array([learnt_from]), np.array([is_barred(model)]))


def run_trials(cohort: Cohort, config: Config, workers: Workers, progress: Progress | None = None) -> Trials:
    """Judge patients by panels that were chosen, and models that were fitted, without them."""
    cohort.check_classes()
    questions = ask(cohort, config.data.healthy_class, config.data.differential)
    budget = None
    if config.decision.rule == DEFAULT_RULE:
        budget = BudgetedMajority(**config.decision.rule_and_options()[1]).budget
    if adapts_to_sites(cohort, config, budget):
        raise ConfigError("A plan does not adapt to each site. Leave out cutoffs_by, or name a measurement.")
    seen = seen_by_the_model(cohort, config)
    names = seen.schema.names
    prices = None if config.sequential.costs is None else Prices.read(config.sequential.costs, names)
    sides = [] if budget is None else budget_sides(seen, questions, budget, config.decision.cutoffs_by)
    scheme, plan = planned_folds(seen, questions, sides, config)
    stretched = sides if scheme == "cross-validation" else []

    first = always_in(seen, config)
    sizes = panel_sizes(len(names), least=len(first) + 1)
    largest_smaller = max(sizes[:-1], default=0)

    def order_by(rows: Ints) -> list[str]:
        return ordered(seen.subset(rows), largest_smaller, first, prices)

    with using_threads(workers.jobs):
        everyone = np.arange(len(seen.y))
        order, *fold_orders = in_threads(order_by, [everyone, *(fold.train for fold in plan.folds)])
    found = Trials(config, cohort, questions, budget, prices, scheme, plan, names, order, fold_orders)

    # The full panel goes first, so that settings which cannot work at all stop the run early.
    trials = [Trial(size) for size in reversed(sizes)]
    trials += [Trial(len(names), parts) for parts in _learnable_shares(seen, plan, config.evaluation.seed)]
    folds = len(plan.folds)
    unseen = set(cohort.schema.names) - set(names)
    work = _Work(
        config, seen, questions, unseen, budget, stretched, workers.threads_each(len(trials) * folds)
    )
    tasks = [
        functools.partial(work.attempt, trial, number, fold, fold_orders[number])
        for trial in trials
        for number, fold in enumerate(plan.folds)
    ]
    results = workers.run(tasks, config, progress)
    by_trial = {trial: results[place * folds : (place + 1) * folds] for place, trial in enumerate(trials)}
    for trial in sorted(trials):
        _record(found, trial, by_trial[trial])
    return found


def panel_sizes(measurements: int, least: int = 1) -> list[int]:
    """Sizes that rise by one at first, and then by an even factor. The last is the full panel."""
    aim = min(measurements, _LARGEST_AIM)
    sizes = [least]
    for steps_left in range(SMALLER_PANELS, 1, -1):
        size = sizes[-1]
        sizes.append(max(size + 1, round(size * (aim / size) ** (1 / steps_left))))
    return [*(size for size in sizes if size < measurements), measurements]


def _share_of(cohort: Cohort, fold: Fold, parts: int, seed: int) -> Ints:
    """The training rows of whole patients, each class in proportion. A larger share holds the smaller."""
    rows = fold.train
    return rows[patient_folds(cohort.y[rows], groups_of(cohort.groups, rows), _PARTS, seed) < parts]


def _learnable_shares(cohort: Cohort, plan: Plan, seed: int) -> list[int]:
    def is_learnable(fold: Fold, parts: int) -> bool:
        rows = _share_of(cohort, fold, parts, seed)
        known = learnable_classes(cohort, fold.train)
        return len(rows) < len(fold.train) and len(learnable_classes(cohort, rows)) == len(known)

    return [parts for parts in _SMALLER_SHARES if all(is_learnable(fold, parts) for fold in plan.folds)]


def _tightened(budget: Budget) -> Budget:
    return Budget(TIGHTENED * budget.max_missed, TIGHTENED * budget.max_false_alarms, budget.confidence)


def _without_rivals(held: HeldOut) -> HeldOut:
    """Folds that chose other measurements may have other alternatives, whose columns could not be joined."""
    rivals = Verdicts(held.rivals.outcomes[:, :0], held.rivals.wrong[:, :0])
    return replace(held, diagnoses=pd.DataFrame(), rival_evidence=held.rival_evidence[:, :0], rivals=rivals)


def _record(found: Trials, trial: Trial, by_fold: list[Tried | str]) -> None:
    problem = next((each for each in by_fold if isinstance(each, str)), None)
    if problem is None:
        tried = joined(by_fold)
        if trial.parts == _PARTS:
            found.panels[trial.size] = tried
        if trial.size == len(found.names):
            found.shares.append(tried)
    elif trial.parts == _PARTS:
        found.warnings.append(Notice.of("panel-failed", size=trial.size, problem=problem))
    else:
        found.warnings.append(Notice.of("share-failed", share=trial.parts / _PARTS, problem=problem))
