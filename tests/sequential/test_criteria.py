"""Wald's and Reed's criteria against worked cases and published simulations."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal, norm

from multialt.errors import ConfigError
from multialt.sequential.criteria import UNDECIDED, ModifiedReed, ModifiedWald, Reed, Wald, gaussian_paths
from tests.samples import GROUPS, SUBJECT, VOLUMES


def independent_paths(truth, means, runs, steps, seed):
    """Joint log likelihoods of unit normal results, drawn around `truth`."""
    results = np.random.default_rng(seed).normal(truth, 1, (runs, steps, 1))
    return (-0.5 * (results - means) ** 2).cumsum(axis=1)


@pytest.fixture(scope="module")
def two_classes():
    return [
        independent_paths(mean, np.array([0.5, 0]), 10_000, 250, seed) for seed, mean in enumerate([0.5, 0])
    ]


def test_walds_bounds():
    assert np.exp(Wald(0.05, 0.10).bounds()) == pytest.approx([1 / 18, 9.5])


@pytest.mark.parametrize(("order", "ratios"), [([0, 1], [0, 1 / 3]), ([1, 0], [3 / 8, 1 / 3])])
def test_the_worked_example_runs_out_undecided(order, ratios):
    classes = [VOLUMES[group == GROUPS][:, order] for group in "DH"]
    pooled = np.mean([np.cov(each.T) for each in classes], axis=0)
    paths = gaussian_paths(SUBJECT[:, order], [each.mean(axis=0) for each in classes], pooled)
    assert paths[0, :, 0] - paths[0, :, 1] == pytest.approx(ratios)
    assert [each[0] for each in Wald().run(paths)] == [UNDECIDED, 2, False]
    assert [each[0] for each in ModifiedWald(steps=2, exponent=0).run(paths)] == [0, 2, True]


def test_paths_are_scipys_joint_densities_and_a_copy_adds_nothing():
    random = np.random.default_rng(0)
    X, means, roots = random.normal(size=(5, 3)), random.normal(size=(2, 3)), random.normal(size=(2, 3, 6))
    covariances = roots @ roots.mT
    paths = gaussian_paths(X, means, covariances)
    for step in (1, 2, 3):
        for index in (0, 1):
            density = multivariate_normal(means[index, :step], covariances[index, :step, :step])
            assert paths[:, step - 1, index] == pytest.approx(density.logpdf(X[:, :step]))
    twice = [0, 1, 1, 2]
    copied = gaussian_paths(X[:, twice], means[:, twice], covariances[:, twice][:, :, twice])
    assert copied == pytest.approx(paths[:, twice])


@pytest.mark.parametrize(
    ("criterion", "errors", "steps"),
    [
        (Wald(0.05, 0.10), [0.036, 0.077], [18.9, 22.2]),
        (ModifiedWald(0.05, 0.10, steps=20, exponent=0), [0.128, 0.138], [14.0, 15.7]),
        (ModifiedWald(0.05, 0.10, steps=40, exponent=0.5), [0.079, 0.119], [14.2, 16.0]),
        (ModifiedWald(0.05, 0.10, steps=40, exponent=1), [0.101, 0.144], [12.2, 13.5]),
    ],
)
def test_walds_error_rates(two_classes, criterion, errors, steps):
    verdicts = [criterion.run(paths) for paths in two_classes]
    assert [(each.choice != truth).mean() for truth, each in enumerate(verdicts)] == pytest.approx(
        errors, abs=0.011
    )
    assert [each.steps.mean() for each in verdicts] == pytest.approx(steps, abs=0.5)


@pytest.mark.parametrize(
    ("reed", "wald"),
    [
        (Reed([0.05, 0.10]), Wald(0.05, 0.10)),
        (
            ModifiedReed([0.05, 0.10], steps=40, exponent=0.5),
            ModifiedWald(0.05, 0.10, steps=40, exponent=0.5),
        ),
    ],
)
def test_reed_with_two_classes_is_wald(two_classes, reed, wald):
    for paths in two_classes:
        np.testing.assert_array_equal(reed.run(paths), wald.run(paths))


def test_a_decision_is_forced_only_if_open_bounds_would_not_have_made_it(two_classes):
    plain, cut = Wald().run(two_classes[0]), ModifiedWald(steps=20, exponent=0).run(two_classes[0])
    assert (cut.forced == (plain.steps > 20)).all()
    assert 0 < cut.forced.mean() < 1


def test_reeds_worked_case():
    results = np.array([1.8, 2.2, 1.9, 2.4, 2.1, 2.0])
    paths, reed = norm.logpdf(results[:, None], [0, 1, 2]).cumsum(axis=0)[None], Reed(0.05)
    three, two = np.array([[True, True, True]]), np.array([[False, True, True]])
    assert reed.thresholds(three)[0] == pytest.approx([-1.9803] * 3, abs=1e-4)
    assert reed.thresholds(two)[0, 1:] == pytest.approx([-1.4852] * 2, abs=1e-4)
    assert (reed.survivors(paths[:, 0], three, None) == three).all()
    assert (reed.survivors(paths[:, 1], three, None) == two).all()
    assert [each[0] for each in reed.run(paths)] == [2, 6, False]


@pytest.mark.parametrize(
    ("criterion", "errors", "steps"),
    [
        (Reed(0.05), [0.041, 0.070, 0.042], 28.8),
        (Reed(0.05), [0.037, 0.070, 0.076, 0.072, 0.036], 32.1),
        (ModifiedReed(0.05, steps=40), [0.114, 0.217, 0.113], 16.4),
        (ModifiedReed(0.05, steps=40), [0.108, 0.216, 0.220, 0.217, 0.109], 17.9),
    ],
)
def test_reeds_error_rates(criterion, errors, steps):
    means = np.arange(len(errors)) / 2
    verdicts = [criterion.run(independent_paths(m, means, 4000, 250, seed)) for seed, m in enumerate(means)]
    for truth, (each, error) in enumerate(zip(verdicts, errors, strict=True)):
        spread = np.sqrt(error * (1 - error) * (1 / 4000 + 1 / 5000))
        assert (each.choice != truth).mean() == pytest.approx(error, abs=3 * spread)
    assert np.mean([each.steps for each in verdicts]) == pytest.approx(steps, abs=0.7)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Wald(0.6, 0.5), "add up to less than 1"),
        (lambda: Wald().run(np.zeros((1, 2, 3))), "Use Reed's"),
        (lambda: Wald().run(np.full((1, 2, 2), np.nan)), "no blanks"),
        (lambda: Reed([0.05, 0.05]).run(np.zeros((1, 2, 3))), "3 classes"),
        (lambda: ModifiedReed(steps=3, exponent=2).run(np.zeros((1, 2, 3))), "exponents from 0 to 1"),
    ],
)
def test_mistakes_are_named(attempt, message):
    with pytest.raises(ConfigError, match=message):
        attempt()
