"""Many cohorts are drawn, and each model meets fresh patients. The mean rates must keep the budget."""

import numpy as np
import pytest

from tests.samples import QUICK, fitted

KERNELS = [{"kind": "kfda", "kernel": kernel} for kernel in ("gaussian", "laplace")]
NESTED = [
    "lda",
    {"name": "a", "alternatives": ["bayes", "min-distance", {"name": "b", "alternatives": KERNELS}]},
    "knn",
]


def shifted(shifts, columns=5):
    """Class i > 0 differs from the healthy along its own columns."""

    def draw(rng, counts, training):
        y = np.repeat(np.arange(len(counts)), counts)
        X = rng.normal(size=(len(y), columns))
        for label, shift in enumerate(shifts, 1):
            X[y == label, label - 1 : label - 1 + np.size(shift)] += shift
        return X, y, None

    return draw


def uneven(rng, counts, training):
    """An easy patient has six rows and a hard one a single row."""
    y = np.repeat([0, 1], counts)
    easy = rng.random(len(y)) < 0.5
    X = rng.normal(size=(len(y), 4))
    X[:, 0] += (y - 0.5) * np.where(easy, 4.0, 1.0)
    groups = np.repeat(np.arange(len(y)), np.where(easy & training, 6, 1))
    return X[groups] + rng.normal(0, 0.1, (len(groups), 4)), y[groups], groups


def graded(rng, counts, training):
    """Three coarse findings, so that many patients tie."""
    X, y, _ = shifted([np.ones(3)], 3)(rng, counts, training)
    return X.round().clip(-1, 2), y, None


def mislabelled(rng, counts, training):
    """One label in twenty is wrong, among new patients too."""
    X, y, _ = shifted([2.5])(rng, counts, training)
    X[:, 0] += np.where(rng.random(len(y)) < 0.05, 2.5 - 5 * y, 0)
    return X, y, None


def simulate(draw, counts, cohorts, alternatives, **options):
    """For each cohort: the share of each class that was called healthy, and called sick."""
    rng, cleared, alarmed = np.random.default_rng(0), [], []
    for _ in range(cohorts):
        X, y, groups = draw(rng, counts, True)
        fresh, truth, _ = draw(rng, [400] * len(counts), False)
        outcomes = fitted(X, y, alternatives, groups, healthy=0, n_jobs=1, **options).diagnose(fresh)[
            "outcome"
        ]
        cleared.append((outcomes == "healthy").groupby(truth).mean())
        alarmed.append((outcomes == "sick").groupby(truth).mean())
    return np.array(cleared), np.array(alarmed)


def within(rates, budget):
    """The mean may pass the budget by two standard errors of the simulation, and no more."""
    return rates.mean() <= budget + 2 * rates.std() / len(rates) ** 0.5


@pytest.mark.parametrize(
    ("draw", "counts", "cohorts", "alternatives", "budget", "decided"),
    [
        pytest.param(shifted([2.0]), [80, 80], 30, None, 0.05, 0.45, id="balanced"),
        pytest.param(shifted([2.5]), [19, 19], 60, None, 0.05, 0.4, id="19 patients"),
        pytest.param(shifted([2.5]), [30, 30], 60, None, 0.05, 0.5, id="between two ranks"),
        pytest.param(graded, [30, 30], 60, None, 0.05, 0.3, id="ties"),
        pytest.param(mislabelled, [50, 50], 40, None, 0.05, 0.4, id="wrong labels"),
        pytest.param(shifted([3.5, 2.5]), [100, 50, 30], 30, None, 0.05, 0.55, id="two diseases"),
        pytest.param(shifted([2.5]), [760, 40], 40, QUICK, 0.05, 0.6, id="5% prevalence"),
        pytest.param(shifted([0.0]), [50, 50], 30, None, 0.05, 0, id="noise"),
        pytest.param(shifted([np.ones(30)], 200), [40, 40], 20, None, 0.05, 0.7, id="more columns than rows"),
        pytest.param(shifted([0.0], 500), [10, 10], 30, None, 0.2, 0, id="wide noise"),
        pytest.param(uneven, [60, 60], 30, [*QUICK, *KERNELS], 0.05, 0.4, id="uneven repeats"),
        pytest.param(shifted([3.5, 1.5]), [150, 100, 20], 40, QUICK, 0.05, 0.2, id="rare mild disease"),
        pytest.param(shifted([2.0]), [80, 80], 30, NESTED, 0.05, 0.45, id="nested"),
    ],
)
def test_on_average(draw, counts, cohorts, alternatives, budget, decided):
    cleared, alarmed = simulate(
        draw, counts, cohorts, alternatives, max_missed=budget, max_false_alarms=budget
    )
    assert within(alarmed[:, 0], budget)
    assert all(within(cleared[:, disease], budget) for disease in range(1, len(counts)))
    if decided:
        assert min(cleared[:, 0].mean(), alarmed[:, 1].mean()) > decided


@pytest.mark.parametrize("draw", [shifted([2.5]), uneven], ids=["single rows", "uneven repeats"])
def test_with_confidence(draw):
    cleared, alarmed = simulate(draw, [160, 160], 60, QUICK, confidence=0.9)
    assert within(cleared[:, 1] > 0.05, 0.1)
    assert within(alarmed[:, 0] > 0.05, 0.1)
    assert min(cleared[:, 0].mean(), alarmed[:, 1].mean()) > 0.4
