"""Training patients as a policy sees them that did not learn from them, and the bounds that they set."""

import itertools
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from multialt.arrays import Bools, Floats, Ints, fixed_generator, groups_of, log_sum_exp, patient_weights
from multialt.notices import Notice
from multialt.numerics.sampling import patient_folds, splits
from multialt.rules.ballot import Truth
from multialt.rules.budget import Budget
from multialt.rules.budgeted_majority import BudgetedMajority
from multialt.sequential.bounds import Bounds, Standing
from multialt.sequential.density import Density
from multialt.sequential.policy import Policy, Results

_FOLDS = 10
_ERRORS = 15, 50  # a class's sample allows this many: at 5%, 300 to 1,000 patients
_WORK = 1.5e7  # bounds the sample of a wide cohort with gaps
_USUAL = 0.8  # the share of training patients whose gaps need no margin
_SHARPNESS = np.geomspace(0.01, 1.5, 60)


class Extremes(NamedTuple):
    """How low and how high each row's evidence went, beyond the margin, shape (n_rows, n_questions)."""

    least: Floats
    most: Floats


@dataclass(eq=False)
class HeldOutPaths:
    """Some training rows, in the order of their folds, and for each fold a density learnt without it."""

    rows: Ints
    values: Floats
    truth: Truth
    folds: list[tuple[Density, slice]]
    voted: Floats

    @classmethod
    def split(cls, policy: Policy, values: Floats, members: Floats, truth: Truth, budget: Budget) -> Self:
        """Take the rows that `policy` learnt from, and learn a density without each fold of them."""
        folds = [
            (Density.fit(policy.density.preparation, values[train], members[train]), test)
            for train, test in splits(patient_folds(truth.y, truth.groups, _FOLDS))
        ]
        return cls._sampled(policy, values, truth, budget, folds)

    @classmethod
    def unseen(cls, policy: Policy, values: Floats, truth: Truth, budget: Budget) -> Self:
        """Take rows that `policy` never learnt from."""
        return cls._sampled(policy, values, truth, budget, [(policy.density, np.arange(len(values)))])

    @classmethod
    def _sampled(
        cls, policy: Policy, values: Floats, truth: Truth, budget: Budget, folds: list[tuple[Density, Ints]]
    ) -> Self:
        # Rows with the same blanks share their arithmetic. Otherwise a path costs columns² for each test.
        work = len(np.unique(np.packbits(np.isnan(values), axis=1), axis=0)) / len(values) * values.shape[1]
        errors = np.clip(_WORK / (work * policy.density.covariance.size), *_ERRORS)
        tightest = min(budget.max_missed, budget.max_false_alarms)
        kept = _sample(truth, policy.strata.of(values), round(errors / min(tightest or 1, 0.05)))
        chosen = [test[kept[test]] for _, test in folds]
        ends = np.cumsum([0, *map(len, chosen)])
        parts = [(density, slice(*ends[number : number + 2])) for number, (density, _) in enumerate(folds)]
        rows = np.concatenate(chosen)
        truth = Truth(truth.y[rows], groups_of(truth.groups, rows), truth.strata)
        return cls(rows, values[rows], truth, parts, np.empty((len(rows), 0, len(policy.shares))))

    def add_vote(self, likelihoods: Floats) -> None:
        """Take the held-out log likelihoods that the next panel gives all the cohort's rows."""
        self.voted = np.concatenate([self.voted, likelihoods[self.rows, None]], axis=1)

    def sharpened(self, policy: Policy) -> Policy:
        """Scale the log likelihoods so that they predict these rows best, undoing the fit's optimism."""
        policy = replace(policy, density=replace(policy.density, sharpness=1.0))
        y, weights = self.truth.y, patient_weights(self.truth.groups, len(self.rows))
        likelihoods = self.standing(policy, np.ones(self.values.shape[1], dtype=bool)).likelihoods
        scores = _SHARPNESS[:, None, None] * likelihoods + np.log(np.bincount(y, weights))
        losses = (log_sum_exp(scores) - scores[:, np.arange(len(y)), y]) @ weights
        return replace(policy, density=replace(policy.density, sharpness=float(_SHARPNESS[losses.argmin()])))

    def standing(self, policy: Policy, tests: Bools) -> Standing:
        """Where each row stands with all the results that it has among `tests`."""
        parts = [
            fold.step(results, available & tests, np.zeros_like(available)).standing
            for fold, results, available, _ in self._parts(policy)
        ]
        return Standing(*map(np.concatenate, zip(*parts, strict=True)))

    def bounds(self, policy: Policy, rule: BudgetedMajority) -> tuple[Bounds, Ints, list[Notice]]:
        """The loosest bounds that keep the budget, the rows' outcomes under them, and the rule's warnings.

        A patient counts as an error if the evidence passes the wrong bound at any point of the path, or with
        all their results in hand, since a user may order the rest. That must be rare enough when the results
        come in random order, and again on the advised paths. Those depend on the bounds, so the bounds move
        outwards until their own paths keep the budget.
        """
        final = self.standing(policy, np.ones(self.values.shape[1], dtype=bool))
        bounds = replace(policy.bounds, usual_gap=float(np.quantile(final.to_come.mean(axis=1), _USUAL)))
        warnings = self._fit(rule, policy, final, self._in_random_order(replace(policy, bounds=bounds)))
        bounds = replace(bounds.moved(rule.low_, rule.high_), hardest=rule.hardest_)
        for turn in itertools.count():
            extremes, outcomes = self.advised(replace(policy, bounds=bounds))
            self._fit(rule, policy, final, extremes)
            low, high = bounds.low[:-1], bounds.high[:-1]
            short, under = rule.low_ < low - 1e-9, rule.high_ > high + 1e-9
            if not short.any() and not under.any():
                break
            extra = 0.02 * (2**turn - 1)
            bounds = bounds.moved(
                np.where(short, rule.low_ - extra, low), np.where(under, rule.high_ + extra, high)
            )
        return bounds, outcomes, warnings

    def advised(self, policy: Policy) -> tuple[Extremes, Ints]:
        """Each row's extremes along its advised path, and its outcome."""
        shape = len(self.rows), policy.questions.count
        least, most, outcomes = np.full(shape, np.inf), np.full(shape, -np.inf), np.empty(shape[0], np.intp)
        for fold, results, available, part in self._parts(policy):
            for going, (standing, *_) in fold.walk(results, available):
                rows, margin = part.start + going, policy.bounds.margin(standing.to_come)
                least[rows] = np.minimum(least[rows], standing.evidence + margin)
                most[rows] = np.maximum(most[rows], standing.evidence - margin)
                outcomes[rows] = policy.bounds.decide(standing)[0].outcomes
        return Extremes(least, most), outcomes

    def _in_random_order(self, policy: Policy) -> Extremes:
        generator, found = fixed_generator(), []
        for fold, results, available, _ in self._parts(policy):
            ranks = generator.random(available.shape).argsort(axis=1)
            arrivals = np.where(available, ranks, np.inf)[:, None, :]
            completed = np.where(policy.panels.tests, arrivals, 0).max(axis=2)
            complete = completed[:, None, :] <= np.arange(ranks.shape[1])[:, None]
            along = fold.density.along(results.prepared, ranks, available, fold.contrasts)
            likelihoods, to_come = fold.with_votes(results, complete, *along)
            evidence, margin = fold.evidence(likelihoods), fold.bounds.margin(to_come)
            found.append(((evidence + margin).min(axis=1), (evidence - margin).max(axis=1)))
        return Extremes(*map(np.concatenate, zip(*found, strict=True)))

    def _fit(
        self, rule: BudgetedMajority, policy: Policy, final: Standing, extremes: Extremes
    ) -> list[Notice]:
        least = np.minimum(extremes.least, final.evidence)
        most = np.maximum(extremes.most, final.evidence)[:, 0]
        return rule.set_cutoffs(policy.questions, least, most, policy.strata.of(self.values), self.truth)

    def _parts(self, policy: Policy) -> list[tuple[Policy, Results, Bools, slice]]:
        parts = []
        for density, rows in self.folds:
            fold = replace(policy, density=replace(density, sharpness=policy.density.sharpness))
            parts.append(
                (fold, fold.results(self.values[rows], self.voted[rows]), ~np.isnan(self.values[rows]), rows)
            )
        return parts


def _sample(truth: Truth, strata: Ints, most: int) -> Bools:
    """Mark about `most` whole patients of each class in each subgroup, the same on every call."""
    cells = truth.y + (strata + 1) * (truth.y.max() + 1)
    patients = np.arange(len(cells)) if truth.groups is None else truth.groups
    generator, kept = fixed_generator(), np.zeros(patients.max() + 1, dtype=bool)
    for cell in np.unique(cells):
        kept[generator.permutation(np.unique(patients[cells == cell]))[:most]] = True
    return np.asarray(kept[patients])
