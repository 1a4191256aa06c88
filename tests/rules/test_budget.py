import numpy as np
import pytest
from scipy.stats import beta, binom, expon, norm, t

from multialt.rules import budget


@pytest.mark.parametrize(("confidence", "needed"), [(None, 19), (0.95, 59)])
def test_the_patients_needed_at_five_percent(confidence, needed):
    assert budget.patients_needed(0.05, confidence) == needed
    assert budget.place(needed - 1, 0.05, confidence) < 1 == budget.place(needed, 0.05, confidence)
    assert budget.tightest_budget(needed, confidence) <= 0.05 < budget.tightest_budget(needed - 1, confidence)


def test_confidence_takes_the_largest_rank_that_the_binomial_tail_allows():
    k = budget.place(400, 0.05, 0.9)
    assert binom.sf(k - 1, 400, 0.05) >= 0.9 > binom.sf(k, 400, 0.05)
    assert budget.upper_bound(400, k) == pytest.approx(beta(k, 401 - k).ppf(0.95))


def test_cutoffs():
    evidence = np.array([-1.0, -4, -3, -2, 5, 6])
    assert [budget.low_cutoff(evidence, np.ones(6), k) for k in (0, 1, 3, 5)] == [-np.inf, -4, -2, -0.5]
    assert budget.low_cutoff(evidence, np.array([1, 0.5, 0.5, 1, 1, 1]), 2) == -2


@pytest.mark.parametrize("patients", [19, 20, 30, 38, 39, 250])
def test_a_cutoff_is_the_quantile_at_the_budget_of_n_plus_one(patients):
    evidence = np.random.default_rng(0).normal(-5, 1, patients)
    cutoff = budget.low_cutoff(evidence, np.ones(patients), budget.place(patients, 0.05, None))
    assert cutoff == pytest.approx(np.quantile(evidence, 0.05, method="weibull"))


@pytest.mark.parametrize("patients", [19, 30, 38, 75])
@pytest.mark.parametrize(
    "truth", [norm(-9), expon(-30), t(2, -500), beta(0.3, 1, -9)], ids=lambda each: each.dist.name
)
def test_the_upper_bound_holds_for_an_interpolated_cutoff(truth, patients):
    place = budget.place(patients, 0.05, None)
    cohorts = truth.rvs((2000, patients), random_state=0)
    rates = truth.cdf([budget.low_cutoff(each, np.ones(patients), place) for each in cohorts])
    assert np.mean(rates > budget.upper_bound(patients, place)) < 0.06
    if truth.dist.name != "beta":  # evidence that piles up against a floor has no tail to interpolate in
        assert rates.mean() < 0.053
