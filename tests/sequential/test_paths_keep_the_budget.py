"""Seeded simulations: the budget holds on fresh patients, over the whole path."""

import numpy as np
import pandas as pd
import pytest

from multialt import SequentialDiagnosis

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
COHORTS, BUDGET = 16, 0.1
NAMES = [f"x{index}" for index in range(6)]
COSTS = pd.DataFrame({"feature": NAMES, "cost": [1, 2, 4, 8, 16, 32]})


def draw(random, rows, kind):
    y = random.choice(3, rows, p=[0.5, 0.35, 0.15]) if kind == "two diseases" else random.integers(0, 2, rows)
    noise = random.standard_t(3, (rows, 6)) if kind == "heavy tails" else random.normal(size=(rows, 6))
    X = noise + random.normal(size=(rows, 1)) / 2
    X += np.array([[0] * 6, [1.5, 1.5, 1, 1, 0.5, 0], [0, 1.5, -1.5, 1, 0, 0]])[y] * (kind != "noise")
    if kind == "gaps":
        X[random.random(X.shape) < 0.15] = np.nan
    return pd.DataFrame(X, columns=NAMES), y


@pytest.mark.parametrize("kind", ["normal", "heavy tails", "gaps", "two diseases", "noise"])
def test_the_budget_holds_however_the_results_come(kind):
    errors, decided, cost = [], [], []
    for seed in range(COHORTS):
        random = np.random.default_rng(seed)
        model = SequentialDiagnosis(
            ["lda"], healthy=0, costs=COSTS, max_missed=BUDGET, max_false_alarms=BUDGET
        )
        model.fit(*draw(random, 200, kind))
        X, y = draw(random, 1000, kind)
        replay = model.replay(X)
        ways = [replay.diagnoses, model.diagnose(X), model.diagnose(X.mask(random.random(X.shape) < 0.5))]
        outcomes = np.array([way["outcome"].to_numpy() for way in ways])
        errors.append(
            [(outcomes[:, y > 0] == "healthy").mean(axis=1), (outcomes[:, y == 0] == "sick").mean(axis=1)]
        )
        decided.append((outcomes[0] != "needs-exam").mean())
        cost.append(replay.cost.mean() / COSTS["cost"].sum())
    assert (np.mean(errors, axis=0) <= BUDGET + 2 * np.std(errors, axis=0) / COHORTS**0.5).all()
    if kind != "noise":
        assert np.mean(decided) > 0.4
        assert np.mean(cost) < 0.6


@pytest.mark.parametrize(("kind", "rows"), [("normal", 60), ("heavy tails", 120), ("two diseases", 240)])
def test_the_budget_holds_along_the_paths_of_the_default_vote(kind, rows):
    errors = []
    for seed in range(COHORTS):
        random = np.random.default_rng(seed)
        model = SequentialDiagnosis(healthy=0, costs=COSTS, evidence="vote", n_jobs=1)
        X, y = draw(random, 600, kind)
        outcomes = model.fit(*draw(random, rows, kind)).replay(X).diagnoses["outcome"]
        wrong = outcomes == np.where(y == 0, "sick", "healthy")
        errors.append(wrong.groupby(y).mean())
    assert (np.mean(errors, axis=0) <= 0.05 + 2 * np.std(errors, axis=0) / COHORTS**0.5).all()
    assert np.mean(errors) > 0.01
