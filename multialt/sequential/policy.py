"""Weigh the results in hand and choose the next test. `diagnose` takes one step, and a replay all."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from multialt.arrays import Bools, Floats, Ints, log_sum_exp, row_blocks
from multialt.model.prices import Prices
from multialt.rules.ballot import Questions, Strata
from multialt.rules.base import NEEDS_EXAM
from multialt.sequential.bounds import Bounds, Standing
from multialt.sequential.density import BLOCK_CELLS, Conditional, Density
from multialt.sequential.plans import Panels, Plans, plans_for

NO_TEST = -1
_LEAST_SHARE = 0.25  # of the full panel's price: however cheap a plan, it needs some chance


class Results(NamedTuple):
    """Rows of results, whether in hand yet or not.

    Attributes
    ----------
    prepared : ndarray of shape (n_rows, n_columns)
    votes : ndarray of shape (n_rows, n_panels + 1, n_classes)
        What the vote on each panel adds to the density's log likelihoods, after zeros for no panel.
    strata : ndarray of shape (n_rows,)
    doubtful : ndarray of shape (n_rows, n_tests)
        The results that a guard refuses.
    """

    prepared: Floats
    votes: Floats
    strata: Ints
    doubtful: Bools

    def take(self, rows: Ints | slice) -> "Results":
        return Results(self.prepared[rows], self.votes[rows], self.strata[rows], self.doubtful[rows])


class Step(NamedTuple):
    """A standing, the next test or `NO_TEST`, and as `worth` the highest `min_chance` that orders it."""

    standing: Standing
    test: Ints
    worth: Floats


@dataclass(eq=False)
class Policy:
    """Everything that turns a set of results into a decision or a next test. Their order plays no part.

    Attributes
    ----------
    shares : ndarray of shape (n_classes,)
        Of the classes in the cohort.
    min_chance : float
        The least chance of settling a case for which the full panel's price is paid.
    cheapest_first : bool
    strata : Strata
    """

    questions: Questions
    shares: Floats
    density: Density
    panels: Panels
    prices: Prices
    bounds: Bounds
    min_chance: float
    cheapest_first: bool
    strata: Strata

    def results(self, values: Floats, voted: Floats, doubtful: Bools | None = None) -> Results:
        """Prepare encoded rows. `voted` has the votes' log likelihoods, (n_rows, n_panels, n_classes)."""
        prepared = self.density.preparation.transform(values)
        votes = np.zeros((len(values), voted.shape[1] + 1, len(self.shares)))
        for index, tests in enumerate(self.panels.tests):
            modelled = self.density.likelihoods(
                prepared, self.density.given(tests[None]), np.zeros(1, np.intp)
            )
            votes[:, index + 1] = voted[:, index] - modelled
        doubtful = np.zeros(values.shape, dtype=bool) if doubtful is None else doubtful
        return Results(prepared, votes, self.strata.of(values), doubtful)

    @property
    def prior(self) -> Floats:
        return self.questions.log_odds(np.log(self.shares))

    @property
    def contrasts(self) -> Floats:
        """For each question, the mixture of the classes that answer yes less that of the others."""
        yes = self.questions.answers(np.arange(len(self.shares))).T
        return np.asarray(
            self.shares * np.where(yes, 1 / (yes @ self.shares)[:, None], -1 / (~yes @ self.shares)[:, None])
        )

    def evidence(self, likelihoods: Floats) -> Floats:
        """Turn log likelihoods on the last axis into each question's log likelihood ratio."""
        return self.questions.log_odds(likelihoods + np.log(self.shares)) - self.prior

    def with_votes(
        self, results: Results, complete: Bools, likelihoods: Floats, to_come: Floats
    ) -> tuple[Floats, Floats]:
        """Let the vote on the largest `complete` panel stand for its tests. The other results still count."""
        rows = np.arange(len(likelihoods)).reshape(-1, *[1] * (complete.ndim - 2))
        pending = (~complete @ self.panels.gains)[..., None]
        return likelihoods + results.votes[rows, complete.sum(axis=-1)], to_come + pending

    def step(self, results: Results, held: Bools, open: Bools) -> Step:
        """Take the results that are `held`, and choose among the `open` tests, each (n_rows, n_tests)."""
        refused = held & results.doubtful
        held, open = held & ~refused, open & ~refused.any(axis=1, keepdims=True)
        parts, places = [], []
        for rows, sets, first in _by_pattern(np.hstack([held, open]), self.density):
            given = self.density.given(held[first])
            standing = self._standing(results.take(rows), held[rows], open[rows], given, sets)
            parts.append((*standing, *self._choose(standing, held[rows], open[rows], given, sets)))
            places.append(rows)
        back = np.argsort(np.concatenate(places))
        *fields, test, worth = (np.concatenate(each)[back] for each in zip(*parts, strict=True))
        return Step(Standing(*fields), test, worth)

    def walk(self, results: Results, available: Bools) -> Iterator[tuple[Ints, Step]]:
        """Follow the advice from what is already known. Yields the rows still going, and their step."""
        held, rows = available & (self.prices.cost == 0), np.arange(len(available))
        while True:
            step = self.step(results.take(rows), held[rows], available[rows] & ~held[rows])
            yield rows, step
            rows, tests = rows[step.test != NO_TEST], step.test[step.test != NO_TEST]
            if not len(rows):
                return
            held[rows, tests] = True

    def _standing(
        self, results: Results, held: Bools, open: Bools, given: Conditional, sets: Ints
    ) -> Standing:
        likelihoods, to_come = self.with_votes(
            results,
            self.panels.complete(held),
            self.density.likelihoods(results.prepared, given, sets),
            self.density.to_come(given.known, self.contrasts)[sets],
        )
        strata = results.strata
        if self.strata.column is not None:
            strata = np.where(held[:, self.strata.column], strata, -1)
        return Standing(likelihoods, self.evidence(likelihoods), to_come, strata, (~open).sum(axis=1))

    def _choose(
        self, standing: Standing, held: Bools, open: Bools, given: Conditional, sets: Ints
    ) -> tuple[Ints, Floats]:
        test, worth = np.full(len(held), NO_TEST), np.zeros(len(held))
        going = open.any(axis=1) & (self.bounds.decide(standing)[0].outcomes == NEEDS_EXAM)
        first = open & (self.prices.cost == 0)
        if self.strata.column is not None:
            first[:, self.strata.column] |= open[:, self.strata.column] & ~first.any(axis=1)
        asked = going & first.any(axis=1)
        test[asked], worth[asked] = first[asked].argmax(axis=1), np.inf
        if len(rows := np.flatnonzero(going & ~asked)):
            standing = Standing._make(each[rows] for each in standing)
            test[rows], worth[rows] = self._plan(standing, held[rows], open[rows], given, sets[rows])
        return np.where(worth >= self.min_chance, test, NO_TEST), worth

    def _plan(
        self, standing: Standing, held: Bools, open: Bools, given: Conditional, sets: Ints
    ) -> tuple[Ints, Floats]:
        """The first test of the plan with the best chance for its price, and the best plan's worth."""
        classes, healthy = len(self.shares), self.questions.healthy
        posterior = standing.likelihoods + np.log(self.shares)
        anchors = posterior.argmax(axis=1) if healthy is None else np.full(len(held), healthy)
        _, first, kinds = np.unique(sets * classes + anchors, return_index=True, return_inverse=True)
        pairs = np.eye(classes) - np.eye(classes)[anchors[first], None]
        gaps = given.means[sets[first]] @ pairs.mT
        plans = plans_for(self.density, self.prices, self.panels, held[first], open[first], gaps)
        to_come = self.density.to_come(given.known[sets[first]], pairs)
        to_come += (~self.panels.complete(held[first]) @ self.panels.gains)[:, None]
        margins = self.bounds.margin(np.maximum(to_come[:, None] - plans.gain, 0))
        plans = Plans._make(each[kinds] for each in plans)
        chance = self._chance(standing, posterior, anchors, plans.gain, margins[kinds]) + 1e-12
        share = plans.price / (self.prices.full or 1)
        # Single precision, so that equal plans tie however the last digits round.
        best = (chance / (share + 1e-9)).astype(np.float32).argmax(axis=1)
        test = plans.first[np.arange(len(best)), best]
        if self.cheapest_first:
            test = np.where(open, self.prices.next(held), np.inf).argmin(axis=1)
        return test, (chance / np.maximum(share, _LEAST_SHARE)).max(axis=1)

    def _chance(
        self, standing: Standing, posterior: Floats, anchors: Ints, gain: Floats, margins: Floats
    ) -> Floats:
        """The chance that each plan settles the case rightly, shape (n_rows, n_plans).

        If the anchor is the true class, every rival must be ruled out. If a rival is, the anchor must be.
        """
        rows, questions = np.arange(len(anchors)), self.questions
        low, high = self.bounds.low[standing.strata], self.bounds.high[standing.strata]
        lead = posterior[rows, anchors, None] - posterior
        to_drop = np.full(posterior.shape, -np.inf)
        to_drop[:, questions.diseases] = (standing.evidence - low)[:, questions.of_diseases]
        if questions.healthy is None:
            bar = -(low + self.prior)[rows, anchors]
        else:
            bar = high + self.prior[0]
            to_clear = -lead - (low + self.prior)[:, :1]
            to_drop = (
                np.maximum(to_drop, to_clear)
                if self.bounds.hardest is None or questions.count == 1
                else to_clear
            )
        to_drop[rows, anchors] = -np.inf
        ahead, spread = gain / 2 - margins, np.sqrt(gain + 1e-12)
        chances = ndtr((ahead - (lead + bar[:, None])[:, None]) / spread)
        chances[rows, :, anchors] = ndtr(((ahead - to_drop[:, None]) / spread).min(axis=2))
        probabilities = np.exp(posterior - log_sum_exp(posterior)[:, None])
        return np.asarray((chances @ probabilities[:, :, None])[:, :, 0])


def _by_pattern(patterns: Bools, density: Density) -> Iterator[tuple[Ints, Ints, Ints]]:
    """Cut rows into blocks of few patterns. Yields the rows, each one's pattern, and a row of each."""
    packed = np.ascontiguousarray(np.packbits(patterns, axis=1))
    _, first, sets = np.unique(
        packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_inverse=True
    )
    order, most = np.argsort(sets, kind="stable"), max(1, BLOCK_CELLS // density.covariance.size)
    for block in np.split(order, np.searchsorted(sets[order], np.arange(most, len(first), most))):
        for part in row_blocks(len(block), density.means.size, BLOCK_CELLS):
            rows = block[part]
            found, places = np.unique(sets[rows], return_inverse=True)
            yield rows, places, first[found]
