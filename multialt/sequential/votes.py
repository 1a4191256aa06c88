"""Find the panels of tests on which the alternatives' vote decides more patients than the density does."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import ndtri
from sklearn.base import clone

from multialt.alternatives.scoring import groups_of, sample_patients
from multialt.arrays import Bools, Floats
from multialt.cohort.schema import Schema
from multialt.ensemble.influence import influence
from multialt.ensemble.model import DiagnosticEnsemble
from multialt.ensemble.training import Training, patients_by_class
from multialt.errors import MultialtError
from multialt.rules.ballot import Ballot, Truth
from multialt.rules.base import NEEDS_EXAM
from multialt.rules.budgeted_majority import BudgetedMajority
from multialt.sequential.held_out import HeldOut
from multialt.sequential.plans import Panels
from multialt.sequential.policy import Policy

_INFLUENCE = (0.8, 0.95)  # the shares of the full vote's influence that the smaller panels hold
_CHEAPER = 0.8  # each panel costs at most this share of the next
_PROBED_ROWS = 100


def likelihoods_of(ensemble: DiagnosticEnsemble, ballot: Ballot) -> Floats:
    """A vote's probabilities with the prior taken out."""
    return np.asarray(np.log(np.maximum(ballot.probabilities, 1e-300) / ensemble.block_.shares_))


def add_votes(
    full: DiagnosticEnsemble, training: Training, policy: Policy, held_out: HeldOut, always: bool
) -> list[DiagnosticEnsemble]:
    """Give `policy` its panels and `held_out` their votes, and return the smaller panels' ensembles.

    Smaller panels take a fit each, so they are tried only where the full vote beats the density.
    """
    everything, ensembles = np.ones(training.values.shape[1], dtype=bool), []
    if not always and _gain(full, everything, policy, held_out) is None:
        return []
    for tests in [*_smaller_panels(full, training, policy), everything]:
        ensemble = full if tests is everything else _fit_panel(full, training, tests)
        gain = None if ensemble is None else _gain(ensemble, tests, policy, held_out)
        if ensemble is None or (gain is None and not always):
            continue
        policy.panels = Panels(
            np.vstack([policy.panels.tests, tests]), np.append(policy.panels.gains, gain or 0.0)
        )
        held_out.voted = np.concatenate([held_out.voted, _held_out_vote(ensemble, held_out)[:, None]], axis=1)
        ensembles += [ensemble] * (ensemble is not full)
    return ensembles


def _held_out_vote(ensemble: DiagnosticEnsemble, held_out: HeldOut) -> Floats:
    return likelihoods_of(ensemble, ensemble.held_out_[0])[held_out.rows]


def _gain(ensemble: DiagnosticEnsemble, tests: Bools, policy: Policy, held_out: HeldOut) -> float | None:
    """The variance of the evidence that a vote adds, or None unless it decides a standard error more rows."""
    rows = np.flatnonzero(~np.isnan(held_out.values[:, tests]).any(axis=1))
    truth = Truth(held_out.truth.y[rows], groups_of(held_out.truth.groups, rows), [""])
    if len(np.unique(truth.y)) < len(policy.shares):
        return None
    standing, measures = held_out.standing(policy, tests), []
    for likelihoods in (standing.likelihoods[rows], _held_out_vote(ensemble, held_out)[rows]):
        now = standing._replace(
            likelihoods=likelihoods, evidence=policy.evidence(likelihoods), strata=0 * rows
        )
        ballot = policy.ballot(now, policy.shares)
        measures.append((_decided(ballot, truth, ensemble), _separation(ballot, truth)))
    decided, separation = np.subtract(measures[1], measures[0])
    share = (measures[0][0] + measures[1][0]) / 2
    error = np.sqrt(share * (1 - share) / patients_by_class(truth.y, truth.groups).min())
    return float(separation) if decided > error and separation > 0 else None


def _decided(ballot: Ballot, truth: Truth, ensemble: DiagnosticEnsemble) -> float:
    """The share decided, averaged over a few budgets so that the luck of one cut-off does not choose."""
    shares = []
    for factor in (1, 1.5, 2):
        rule = BudgetedMajority(
            *(min(factor * each, 0.99) for each in (ensemble.max_missed, ensemble.max_false_alarms))
        )
        rule.fit(ballot, truth)
        shares.append((rule.decide(ballot).outcomes != NEEDS_EXAM).mean())
    return float(np.mean(shares))


def _separation(ballot: Ballot, truth: Truth) -> float:
    """Δ² = 2 Φ⁻¹(AUC)², the variance of normal evidence that ranks as well; a mean over questions."""
    areas = []
    for evidence, yes in zip(ballot.evidence.T, ballot.questions.answers(truth.y).T, strict=True):
        others = np.sort(evidence[~yes])
        below = sum(np.searchsorted(others, evidence[yes], side).mean() for side in ("left", "right"))
        areas.append(below / (2 * len(others)))
    return float(np.mean(2 * ndtri(np.clip(areas, 0.5, 1 - 1e-6)) ** 2))


def _smaller_panels(full: DiagnosticEnsemble, training: Training, policy: Policy) -> list[Bools]:
    """The tests that move the full vote most for their price, with those that are already known."""
    prices, rows = policy.prices, sample_patients(training.y, None, _PROBED_ROWS)
    moved = (influence(training.values[rows], full.guard_, full.ballot) ** 2).mean(axis=0)
    order = np.argsort(
        -np.where(prices.cost > 0, moved / np.maximum(prices.cost, 1e-300), np.inf), kind="stable"
    )
    panels, dearer = list[Bools](), prices.full
    for share in reversed(_INFLUENCE):
        count = np.searchsorted(moved[order].cumsum(), share * moved.sum()) + 1
        tests = (order.argsort() < count) | (prices.cost == 0)
        if (price := float(prices.spent(tests[None])[0])) < _CHEAPER * dearer:
            panels, dearer = [tests, *panels], price
    return panels


def _fit_panel(full: DiagnosticEnsemble, training: Training, tests: Bools) -> DiagnosticEnsemble | None:
    settings: dict[str, Any] = {
        name: getattr(full, name) for name in DiagnosticEnsemble().get_params(deep=False)
    }
    ensemble: DiagnosticEnsemble = clone(DiagnosticEnsemble(**settings)).set_params(
        cutoffs_by=None, ranges=None
    )
    schema = Schema([column for column, wanted in zip(training.schema.columns, tests, strict=True) if wanted])
    try:
        return ensemble.learn(
            replace(training, schema=schema, values=full.guard_.tamed(training.values)[:, tests])
        )
    except MultialtError:  # the settings fitted the full panel, so they name a column that this one lacks
        return None
