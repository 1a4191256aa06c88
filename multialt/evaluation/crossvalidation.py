"""Fit a model in every fold, learning everything there: categories, preparation, tuning and cut-offs."""

import functools
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from multialt.arrays import Ints
from multialt.cohort.cohort import Cohort
from multialt.config.sections import DEFAULT_RULE, Decision
from multialt.config.settings import Config
from multialt.ensemble.model import EnsembleModel
from multialt.ensemble.scorers import Progress
from multialt.errors import CohortError, ConfigError
from multialt.evaluation import description, importance
from multialt.evaluation.comparators import check_comparable, compare_columns
from multialt.evaluation.disclosure import FEWEST_SHOWN, RARE
from multialt.evaluation.folds import (
    Fold,
    Plan,
    Side,
    budget_sides,
    drawn_folds,
    fold_budget,
    folds_within,
    learnable_classes,
    site_folds,
    time_folds,
)
from multialt.evaluation.held_out import Examiner, HeldOut, joined
from multialt.evaluation.levels import find_subgroups, site_column
from multialt.evaluation.study import Scheme, Study
from multialt.evaluation.textbook import Course, Textbook
from multialt.evaluation.workers import Workers
from multialt.model.fitted import FittedModel, ask
from multialt.notices import Notice
from multialt.parallel import one_blas_thread, using_threads
from multialt.rules.ballot import Questions
from multialt.rules.budget import Budget
from multialt.rules.budgeted_majority import BudgetedMajority
from multialt.schema.labels import match_label
from multialt.sequential.fitting import fit_model

BASELINE = {"kind": "logistic", "prepare": {"scale": "standard"}}
BUDGETS = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2)


@dataclass(eq=False)
class _Part:
    """What became of one fold. `unknown` are the classes that its model had not seen."""

    unknown: list[str]
    pieces: list[tuple[Fold, HeldOut]] = field(default_factory=list)
    courses: list[dict[str, Course]] = field(default_factory=list)
    shuffled: importance.Shuffled | None = None
    barred: bool = False
    unadapted: bool = False


@dataclass(eq=False)
class _Work:
    """What every fold needs, and the tasks that a worker runs."""

    config: Config
    cohort: Cohort
    questions: Questions
    budget: Budget | None
    sides: list[Side]
    adapts: bool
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
        known = learnable_classes(cohort, fold.train)
        training = of_classes(cohort, fold.train, known)
        config = without_columns(self.config, set(cohort.schema.names) - set(training.schema.names))
        others = []
        if self.budget is not None:
            config = config.with_decision(**fold_budget(self.budget, self.sides, fold)._asdict())
            others = [
                fold_budget(Budget(each, each, self.budget.confidence), self.sides, fold)
                for each in self.budgets
            ]
        model = fit_model(training, config)
        examiner = Examiner(
            model, self._baseline(training, config, model.schema.names), others, solo=self.budget is not None
        )
        y = np.where(np.isin(cohort.y, known), known.searchsorted(cohort.y), len(known))
        part = _Part(unknown=[str(label) for label in np.delete(cohort.classes, known)])
        textbook = None
        if model.orders_exams and self.budget is not None:
            textbook = Textbook.fit(training, config, model.questions, self.budget)
        for piece, judge in self._pieces(fold, examiner, part):
            rows = piece.test
            encoded = model.schema.recode(cohort.encoded.take(rows), cohort.schema)
            held = judge.examine(encoded, rows, y[rows], fold.patients[rows], number)
            if part.unknown:
                held = held.widened(cohort.y[rows], model.questions, self.questions)
            if textbook is not None:
                part.courses.append(textbook.courses(encoded, y[rows]))
            part.pieces.append((piece, held))
            part.barred |= is_barred(judge.model)
        if shuffles:
            seed = config.evaluation.seed + number
            part.shuffled = self._shuffled(model, training, fold.test, y[fold.test], seed)
        return part

    def _pieces(self, fold: Fold, examiner: Examiner, part: _Part) -> Iterator[tuple[Fold, Examiner]]:
        """The fold and its examiner; or parts of a site, each with one adapted to the rest of the site."""
        if not self.adapts:
            yield fold, examiner
            return
        cohort, settings = self.cohort, self.config.evaluation
        for piece in folds_within(cohort, fold.test, settings.folds, settings.seed):
            if len(learnable_classes(cohort, piece.train)) == len(cohort.classes):
                yield piece, examiner.adapted(cohort, piece.train)
            else:
                part.unadapted = True
                yield replace(piece, allowed=np.isin(np.arange(len(cohort.y)), fold.train)), examiner

    def _shuffled(
        self, model: FittedModel, training: Cohort, rows: Ints, y: Ints, seed: int
    ) -> importance.Shuffled:
        cohort, schema = self.cohort, model.schema
        learnt = schema.recode(training.encoded, training.schema).values
        differences = description.class_differences(learnt, schema.levels, training.y)
        tried = importance.worth_trying(model, np.argsort(-differences, kind="stable"))
        values = schema.recode(cohort.encoded.take(rows), cohort.schema).values
        part = len(rows) / len(cohort.y)
        return importance.shuffle_columns(model, tried, values, y, cohort.patients[rows], part, seed)

    def _baseline(self, training: Cohort, config: Config, names: list[str]) -> EnsembleModel:
        """Logistic regression on the model's columns, under its budget or else by its own prediction."""
        config = without_columns(config, set(training.schema.names) - set(names))
        training = training.of_columns(np.flatnonzero(np.isin(training.schema.names, names)))
        decision = Decision(rule="majority") if self.budget is None else config.decision
        return EnsembleModel.fit(training, replace(config, alternatives=[BASELINE], decision=decision))


def cross_validate(
    cohort: Cohort, config: Config, workers: Workers, progress: Progress | None = None
) -> Study:
    """Judge the patients of `cohort`, each with a model that never learnt from them."""
    cohort.check_classes()
    questions = ask(cohort, config.data.healthy_class, config.data.differential)
    check_comparable(cohort, questions)
    budget = None
    if config.decision.rule == DEFAULT_RULE:
        budget = BudgetedMajority(**config.decision.rule_and_options()[1]).budget
    adapts = adapts_to_sites(cohort, config, budget)
    fitted_by = config.with_decision(cutoffs_by=None) if adapts else config
    cutoffs_by = fitted_by.decision.cutoffs_by
    subgroups = find_subgroups(cohort, cutoffs_by)
    sides = [] if budget is None else budget_sides(cohort, questions, budget, cutoffs_by)
    scheme, plan = planned_folds(cohort, questions, sides, fitted_by)
    # A fold that lacks a whole site, or all later rows, is too far short for its budget to be stretched.
    stretched = sides if scheme == "cross-validation" else []
    threads = workers.threads_each(len(plan.folds) + 1)
    work = _Work(fitted_by, cohort, questions, budget, stretched, adapts, threads)
    first_repeat = len(plan.folds) // plan.repeats
    tasks = [functools.partial(work.fold, n, fold, n < first_repeat) for n, fold in enumerate(plan.folds)]
    (whole, extras), *parts = workers.run([work.whole, *tasks], fitted_by, progress)
    names = [fold.name for fold, part in zip(plan.folds, parts, strict=True) for _ in part.pieces]
    pieces, helds = zip(*(each for part in parts for each in part.pieces), strict=True)
    budgets = [budget and fold_budget(budget, stretched, piece) for piece in pieces]
    courses = [each for part in parts for each in part.courses]
    return Study(
        scheme=scheme,
        config=config,
        cohort=cohort,
        model=whole,
        y=cohort.y,
        subgroups=subgroups,
        held=joined([replace(held, folds=np.full_like(held.folds, n)) for n, held in enumerate(helds)]),
        shuffled=[part.shuffled for part in parts[:first_repeat]],
        fold_names=names,
        repeats=plan.repeats,
        budgets=work.budgets,
        notices=plan.notices,
        warnings=_of_folds(plan.folds, parts, scheme, whole, adapts),
        compared=compare_columns(cohort, questions.healthy, pieces, budgets),
        textbook={name: joined([each[name] for each in courses]) for name in (courses[0] if courses else ())},
        adapts=adapts,
        extras=extras,
    )


def planned_folds(
    cohort: Cohort, questions: Questions, sides: list[Side], config: Config
) -> tuple[Scheme, Plan]:
    if cohort.order is not None:
        return "forward-in-time", time_folds(cohort, cohort.order, sides, config.evaluation, questions)
    if cohort.sites is not None:
        return "leave-one-site-out", site_folds(cohort, cohort.sites, config.evaluation)
    return "cross-validation", drawn_folds(cohort, questions, sides, config)


def has_cutoffs_by_site(cohort: Cohort, config: Config) -> bool:
    cutoffs_by, site = config.decision.cutoffs_by, site_column(cohort)
    return cutoffs_by is not None and site is not None and match_label(cutoffs_by, [site]) is not None


def adapts_to_sites(cohort: Cohort, config: Config, budget: Budget | None) -> bool:
    """Whether `cutoffs_by` names the site. A site that is held out can only get its cut-offs by adapting."""
    if not has_cutoffs_by_site(cohort, config):
        return False
    if budget is None or cohort.order is not None:
        raise ConfigError("cutoffs_by on the site needs a rule with a budget, and no --time. Leave one out.")
    return True


def of_classes(cohort: Cohort, rows: Ints, known: Ints) -> Cohort:
    """Some rows as a cohort that has only the `known` classes."""
    subset = cohort.subset(rows[np.isin(cohort.y[rows], known)])
    return replace(subset, classes=cohort.classes[known], y=known.searchsorted(subset.y))


def _of_folds(
    folds: list[Fold], parts: list[_Part], scheme: Scheme, whole: FittedModel, adapts: bool
) -> list[Notice]:
    """Warn of the folds whose models could not do what the others could."""
    names = [
        RARE if scheme == "leave-one-site-out" and fold.size < FEWEST_SHOWN else fold.name for fold in folds
    ]
    barred = dict.fromkeys(name for name, part in zip(names, parts, strict=True) if part.barred)
    unadapted = dict.fromkeys(name for name, part in zip(names, parts, strict=True) if part.unadapted)
    unknown = dict.fromkeys(label for part in parts for label in part.unknown)
    notices = []
    if barred and not is_barred(whole):
        notices.append(Notice.of("barred-sites" if adapts else "barred-folds", folds=list(barred)))
    if unadapted:
        notices.append(Notice.of("not-adapted", sites=list(unadapted)))
    if unknown:
        notices.append(Notice.of("late-classes", classes=list(unknown)))
    return notices


def without_columns(config: Config, lost: Collection[str]) -> Config:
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


def is_barred(model: FittedModel) -> bool:
    return any(not promise["k"] for promise in model.describe().promises)
