import numpy as np
import pytest
from scipy.stats import norm

from multialt.ensemble.calibration import Calibration
from multialt.model.information import likelihood_ratio, uninformative


def calibrated(scores, sick):
    return Calibration.fit(scores[:, None], sick[:, None], np.ones(len(sick)))


@pytest.mark.parametrize("prevalence", [0.5, 0.1])
def test_evidence_is_the_log_likelihood_ratio(prevalence):
    rng = np.random.default_rng(0)
    sick = rng.random(40_000) < prevalence
    at = np.linspace(-1, 2.5, 8)
    evidence = calibrated(rng.normal(size=40_000) + 1.5 * sick, sick).evidence(at[:, None])[:, 0]
    assert evidence == pytest.approx(norm(1.5).logpdf(at) - norm.logpdf(at), abs=0.2)


@pytest.mark.parametrize("factor", [-1.0, 0.0])
def test_scores_that_run_against_the_label_or_stand_still_give_no_evidence(factor):
    sick = np.arange(50) < 20
    assert not calibrated(0.3 + factor * sick, sick).evidence(np.array([[-5.0], [5.0]])).any()


def test_an_outcome_whose_ratio_may_be_one_is_named():
    table = np.array([[2.0, 40, 8], [70, 5, 25]])
    assert likelihood_ratio(table, 1) == pytest.approx((16, 6.73, 38.0), rel=2e-3)
    assert not uninformative(table)
    assert "'healthy'" in str(uninformative(np.array([[2.0, 40, 8], [6, 5, 89]]))[0])
