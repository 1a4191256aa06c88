"""Fit a sequential model: the full panel's vote, the density, the smaller panels and the bounds."""

import numpy as np

from multialt.arrays import patient_weights
from multialt.cohort.cohort import Cohort
from multialt.config.sections import DEFAULT_RULE
from multialt.config.settings import Config
from multialt.ensemble.model import EnsembleModel, fit_plain
from multialt.ensemble.scorers import Progress
from multialt.errors import CohortError, ConfigError
from multialt.model.fitted import FittedModel
from multialt.model.prices import Prices
from multialt.parallel import one_blas_thread
from multialt.rules.budgeted_majority import BudgetedMajority
from multialt.schema.preparation import Preparation
from multialt.sequential.bounds import FORCING, HELD_OUT, Bounds
from multialt.sequential.density import Density
from multialt.sequential.held_out import HeldOutPaths
from multialt.sequential.model import SequentialModel
from multialt.sequential.plans import Panels
from multialt.sequential.policy import Policy
from multialt.sequential.votes import add_votes

MOST_COLUMNS = 200


def fit_model(cohort: Cohort, config: Config, progress: Progress | None = None) -> FittedModel:
    """Fit the model that `config` describes: a sequential one if it names prices."""
    fit = fit_plain if config.sequential.costs is None else fit_sequential
    return fit(cohort, config, progress)


def fit_sequential(cohort: Cohort, config: Config, progress: Progress | None = None) -> SequentialModel:
    settings = config.sequential
    _check(cohort, config)
    prices = Prices.read(settings.costs, cohort.schema.names)
    plain = EnsembleModel.fit(cohort, config, progress)
    assert isinstance(plain.rule, BudgetedMajority)
    full = plain.panel
    values = full.scorers.tamed(cohort.values)
    members = np.eye(len(cohort.classes))[cohort.y] * patient_weights(cohort.groups, len(values))[:, None]
    with one_blas_thread():
        preparation = Preparation(list(range(values.shape[1]))).fit(values, cohort.schema.levels)
        policy = Policy(
            questions=plain.questions,
            shares=members.sum(axis=0) / members.sum(),
            density=Density.fit(preparation, values, members),
            panels=Panels(np.empty((0, values.shape[1]), dtype=bool), np.empty(0)),
            prices=prices,
            bounds=Bounds.never(plain.questions, len(full.strata.names)),
            min_chance=0.0 if settings.bounds in FORCING else settings.min_chance,
            cheapest_first=settings.order == "cheapest",
            strata=full.strata,
        )
        held_out = HeldOutPaths.split(policy, values, members, full.held_out_rows()[1], plain.rule.budget)
        smaller = []
        if settings.bounds == HELD_OUT:
            policy = held_out.sharpened(policy)
        if settings.evidence == "vote" or (settings.evidence == "auto" and settings.bounds == HELD_OUT):
            smaller = add_votes(plain, cohort, config, policy, held_out)
    unbounded = SequentialModel(
        plain.schema,
        plain.classes,
        plain.questions,
        plain.guard,
        plain.origin,
        smaller=smaller,
        full=full,
        policy=policy,
        bounds_name=settings.bounds,
        path_rule=plain.rule,
        held_out=held_out,
    )
    return unbounded.with_budget(plain.rule.budget)


def _check(cohort: Cohort, config: Config) -> None:
    """Check whatever could stop the fit, before the alternatives take their time."""
    decision, bounds = config.decision, config.sequential.bounds
    if config.sequential.costs is None:
        raise ConfigError("Sequential diagnosis needs each test's price. Give --costs (costs= in Python).")
    if decision.rule != DEFAULT_RULE:
        raise ConfigError(
            f"Sequential diagnosis stops by an error budget, which the rule '{decision.rule}' does not keep. "
            "Remove the rule or the costs."
        )
    confidence = decision.rule_and_options()[1].get("confidence")
    if bounds != HELD_OUT and (confidence is not None or decision.cutoffs_by is not None):
        raise ConfigError(f"The bounds '{bounds}' cannot keep 'confidence' or 'cutoffs_by'. Use held-out.")
    levels = cohort.schema.levels
    if (width := np.where(levels > 2, levels, 1).sum()) > MOST_COLUMNS:
        raise CohortError(
            f"The tests make {width:,} columns, one for each number or category, past the limit of "
            f"{MOST_COLUMNS} for sequential diagnosis. Ignore some, or merge rare categories."
        )
