import numpy as np
import pytest
from scipy.stats import beta, binom

from multialt.rules import budget


@pytest.mark.parametrize(("confidence", "needed"), [(None, 19), (0.95, 59)])
def test_the_patients_needed_at_five_percent(confidence, needed):
    assert budget.patients_needed(0.05, confidence) == needed
    assert [budget.rank(n, 0.05, confidence) for n in (needed - 1, needed)] == [0, 1]
    assert budget.tightest_budget(needed, confidence) <= 0.05 < budget.tightest_budget(needed - 1, confidence)


def test_confidence_takes_the_largest_rank_that_the_binomial_tail_allows():
    k = budget.rank(400, 0.05, 0.9)
    assert binom.sf(k - 1, 400, 0.05) >= 0.9 > binom.sf(k, 400, 0.05)
    assert budget.upper_bound(400, k) == pytest.approx(beta(k, 401 - k).ppf(0.95))


def test_cutoffs():
    evidence = np.array([-1.0, -4, -3, -2, 5, 6])
    assert [budget.low_cutoff(evidence, np.ones(6), k) for k in (0, 1, 3, 5)] == [-np.inf, -4, -2, -0.5]
    assert budget.low_cutoff(evidence, np.array([1, 0.5, 0.5, 1, 1, 1]), 2) == -2
