import numpy as np
import pytest
from scipy import integrate, stats
from sklearn.datasets import load_iris

from multialt.alternatives.separability import chernoff, separability

X = np.array([[2, 12], [4, 10], [3, 8], [5, 7], [3, 9], [4, 5]], dtype=float)
Y = list("DDDHHH")


@pytest.mark.parametrize("rows", [X, np.column_stack([X * [1e9, 1e-9], X.sum(axis=1), np.full(6, 0.1)])])
def test_the_worked_example_with_and_without_awkward_columns(rows):
    (pair,) = separability(rows, Y)
    assert (pair.classes, pair.shrunk) == (("D", "H"), False)
    assert [pair.bhattacharyya, pair.chernoff, pair.error_bound] == pytest.approx([7 / 24, 7 / 24, 0.373509])
    assert stats.norm.cdf(-np.sqrt(2 * pair.bhattacharyya)) == pytest.approx(0.222504, abs=1e-6)


def test_unequal_variances():
    distance = chernoff(0, 1, 2, 4)
    assert [distance(0.3), distance(0.5)] == pytest.approx([0.334035, 0.311572], abs=1e-6)
    (pair,) = separability([[-1], [0], [1], [0], [2], [4]], Y)
    assert pair.chernoff == pytest.approx(0.338277, abs=1e-6)
    assert pair.exponent == pytest.approx(0.3522, abs=1e-4)


def test_the_bound_with_unequal_priors_agrees_with_integration():
    first, second = np.linspace(-2, 2, 30), np.linspace(1, 7, 10)
    (pair,) = separability(np.r_[first, second][:, None], [0] * 30 + [1] * 10)
    grid = np.linspace(-30, 30, 6001)
    p, q = (len(c) / 40 * stats.norm.pdf(grid, c.mean(), c.std(ddof=1)) for c in (first, second))
    bounds = [integrate.trapezoid(p**s * q ** (1 - s), grid) for s in np.linspace(0, 1, 201)]
    assert pair.error_bound == pytest.approx(min(bounds), rel=1e-3)
    assert integrate.trapezoid(np.minimum(p, q), grid) < pair.error_bound


def test_every_pair_of_classes_is_compared():
    pairs = separability(*load_iris(return_X_y=True))
    assert [pair.classes for pair in pairs] == [(0, 1), (0, 2), (1, 2)]
    assert pairs[2].bhattacharyya == pytest.approx(1.96, abs=0.01)


def test_a_rare_finding_does_not_pass_for_separation():
    rows = np.column_stack([np.random.default_rng(0).normal(size=200), np.arange(200) == 0])
    (pair,) = separability(rows, np.arange(200) % 2)
    assert pair.shrunk
    assert pair.error_bound > 0.15


def test_wide_and_constant_tables_give_finite_answers():
    (wide,) = separability(np.random.default_rng(0).normal(size=(6, 50)), Y)
    assert wide.shrunk
    assert 0 < wide.error_bound < 0.5
    assert separability(np.ones((6, 2)), Y)[0].error_bound == 0.5
