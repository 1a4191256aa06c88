import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit

from multialt.numerics.logistic import fit_logistic, uncertainty


def problem(seed):
    generator = np.random.default_rng(seed)
    columns = np.vstack([np.ones(200), generator.normal(size=(2, 200))])
    targets = (generator.random(200) < expit([0.5, 2, -1] @ columns)).astype(float)
    return columns, targets, generator.uniform(0.2, 1, 200), generator.normal(size=200)


def test_coefficients_and_covariances_agree_with_statsmodels():
    columns, targets, weights, offset = problem(0)
    peer = sm.GLM(targets, columns.T, sm.families.Binomial(), offset=offset, var_weights=weights)
    coefficients, converged = fit_logistic(columns, targets, weights, offset=offset)
    covariance, influence = uncertainty(columns, targets, weights, coefficients @ columns + offset)
    assert converged
    assert coefficients == pytest.approx(peer.fit(tol=1e-13).params)
    assert covariance == pytest.approx(peer.fit(tol=1e-13).cov_params(), rel=1e-5)
    assert influence.T @ influence == pytest.approx(peer.fit(cov_type="HC0").cov_params(), rel=1e-5)


def test_problems_fitted_together_do_not_affect_each_other():
    columns, targets, weights, _ = map(np.array, zip(*map(problem, range(4)), strict=True))
    alone = [fit_logistic(*each)[0] for each in zip(columns, targets, weights, strict=True)]
    assert fit_logistic(columns, targets, weights)[0] == pytest.approx(np.array(alone))


def test_a_column_of_zeros_gets_no_weight():
    columns = np.array([np.ones(4), np.zeros(4)])
    coefficients, converged = fit_logistic(columns, np.array([1.0, 1, 1, 0]), np.ones(4))
    assert converged
    assert coefficients == pytest.approx([np.log(3), 0])


def test_an_offset_far_from_the_truth_is_overcome():
    coefficients, _ = fit_logistic(np.ones((1, 2)), np.array([1.0, 0]), np.ones(2), offset=27.0)
    assert coefficients == pytest.approx([-27])
