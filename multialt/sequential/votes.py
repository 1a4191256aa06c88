"""Find the panels of tests on which the alternatives' vote decides more patients than the density does."""

import numpy as np
from scipy.special import ndtri

from multialt.arrays import Bools, Floats, groups_of, patients_by_class
from multialt.cohort.cohort import Cohort
from multialt.config.settings import Config
from multialt.ensemble.model import EnsembleModel
from multialt.ensemble.panel import Panel
from multialt.errors import MultialtError
from multialt.model.influence import influence
from multialt.numerics.ranking import auc
from multialt.numerics.sampling import sample_patients
from multialt.rules.ballot import Ballot, Questions, Truth
from multialt.rules.base import NEEDS_EXAM
from multialt.rules.budgeted_majority import BudgetedMajority
from multialt.sequential.held_out import HeldOutPaths
from multialt.sequential.plans import Panels
from multialt.sequential.policy import Policy

_INFLUENCE = (0.8, 0.95)  # the shares of the full vote's influence that the smaller panels hold
_CHEAPER = 0.8  # each panel costs at most this share of the next
_PROBED_ROWS = 100
_BUDGET_FACTORS = (1, 1.5, 2)


def likelihoods_of(panel: Panel, ballot: Ballot) -> Floats:
    """A vote's probabilities with the prior taken out."""
    return np.asarray(np.log(np.maximum(ballot.probabilities, 1e-300) / panel.weighing.shares))


def add_votes(
    plain: EnsembleModel, cohort: Cohort, config: Config, policy: Policy, held_out: HeldOutPaths
) -> list[Panel]:
    """Give `policy` its panels and `held_out` their votes, and return the panels that are not the full one.

    Smaller panels take a fit each, so they are tried only where the full vote beats the density.
    """
    always = config.sequential.evidence == "vote"
    everything = np.ones(len(cohort.schema.columns), dtype=bool)
    if not always and _gain(plain.panel, everything, policy, held_out) is None:
        return []
    smaller = []
    for tests in [*_smaller_panels(plain, cohort, policy), everything]:
        panel = plain.panel if tests is everything else _fit_panel(plain, cohort, config, tests)
        gain = None if panel is None else _gain(panel, tests, policy, held_out)
        if panel is None or (gain is None and not always):
            continue
        policy.panels = Panels(
            np.vstack([policy.panels.tests, tests]), np.append(policy.panels.gains, gain or 0.0)
        )
        held_out.add_vote(likelihoods_of(panel, panel.held_out_rows()[0]))
        if panel is not plain.panel:
            smaller.append(panel)
    return smaller


def _gain(panel: Panel, tests: Bools, policy: Policy, held_out: HeldOutPaths) -> float | None:
    """The variance of the evidence that a vote adds, or None unless it decides a standard error more rows."""
    rows = np.flatnonzero(~np.isnan(held_out.values[:, tests]).any(axis=1))
    truth = Truth(held_out.truth.y[rows], groups_of(held_out.truth.groups, rows), [""])
    if len(np.unique(truth.y)) < len(policy.shares):
        return None
    assert isinstance(panel.rule, BudgetedMajority)
    modelled = held_out.standing(policy, tests).evidence[rows]
    voted = policy.evidence(likelihoods_of(panel, panel.held_out_rows()[0])[held_out.rows[rows]])
    before, after = (
        _decided(evidence, policy.questions, truth, panel.rule) for evidence in (modelled, voted)
    )
    separation = _separation(voted, policy.questions, truth) - _separation(modelled, policy.questions, truth)
    share = (before + after) / 2
    error = np.sqrt(share * (1 - share) / patients_by_class(truth.y, truth.groups).min())
    return separation if after - before > error and separation > 0 else None


def _decided(evidence: Floats, questions: Questions, truth: Truth, given: BudgetedMajority) -> float:
    """The share decided, averaged over a few budgets so that the luck of one cut-off does not choose."""
    strata = np.zeros(len(evidence), dtype=np.intp)
    shares = []
    for factor in _BUDGET_FACTORS:
        rule = BudgetedMajority(
            *(min(factor * each, 0.99) for each in (given.max_missed, given.max_false_alarms))
        )
        rule.set_cutoffs(questions, evidence, evidence[:, 0], strata, truth)
        decision = rule.at_cutoffs(questions, evidence[:, None], evidence[:, None], strata)
        shares.append((decision.outcomes != NEEDS_EXAM).mean())
    return float(np.mean(shares))


def _separation(evidence: Floats, questions: Questions, truth: Truth) -> float:
    """Δ² = 2 Φ⁻¹(AUC)², the variance of normal evidence that ranks as well; a mean over questions."""
    areas = list(map(auc, evidence.T, questions.answers(truth.y).T))
    return float(np.mean(2 * ndtri(np.clip(areas, 0.5, 1 - 1e-6)) ** 2))


def _smaller_panels(plain: EnsembleModel, cohort: Cohort, policy: Policy) -> list[Bools]:
    """The tests that move the full vote most for their price, with those that are already known."""
    prices = policy.prices
    rows = sample_patients(cohort.y, None, _PROBED_ROWS)
    moved = (influence(plain, cohort.values[rows]) ** 2).mean(axis=0)
    order = np.argsort(
        -np.where(prices.cost > 0, moved / np.maximum(prices.cost, 1e-300), np.inf), kind="stable"
    )
    panels: list[Bools] = []
    dearer = prices.full
    for share in reversed(_INFLUENCE):
        count = np.searchsorted(moved[order].cumsum(), share * moved.sum()) + 1
        tests = (order.argsort() < count) | (prices.cost == 0)
        price = float(prices.spent(tests[None])[0])
        if price < _CHEAPER * dearer:
            panels.insert(0, tests)
            dearer = price
    return panels


def _fit_panel(plain: EnsembleModel, cohort: Cohort, config: Config, tests: Bools) -> Panel | None:
    config = config.with_decision(cutoffs_by=None)
    ranges = plain.panel.scorers.ranges[:, tests]
    try:
        return Panel.fit(cohort.of_columns(np.flatnonzero(tests)), plain.questions, ranges, config)[0]
    except MultialtError:  # the settings fitted the full panel, so they name a column that this one lacks
        return None
