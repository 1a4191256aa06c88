"""Rows that are not independent flatter neither a model nor its evaluation."""

import numpy as np
import pandas as pd
import pytest

import multialt
from tests.samples import QUICK, clinic, fitted

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def noise(rows, rng):
    return pd.DataFrame(rng.normal(size=(rows, 10))).add_prefix("x").assign(state=rng.integers(0, 2, rows))


def pasted_twice(rng):
    return pd.concat([noise(120, rng)] * 2)


def visits(rng):
    table = noise(80, rng).loc[np.repeat(np.arange(80), 4)]
    return table + np.column_stack([0.15 * rng.normal(size=(320, 10)), np.zeros(320)])


def scattered_visits(rng):
    return visits(rng).sample(frac=1, random_state=0)


@pytest.mark.parametrize("accident", [pasted_twice, visits, scattered_visits])
def test_noise_shows_no_skill(accident):
    summary = multialt.evaluate(accident(np.random.default_rng(0)), target="state", healthy=0).summary
    assert summary["auc"]["value"] < 0.65
    assert summary["patients"] <= 120
    assert "held out together" in summary["warnings"][0]


def test_a_column_that_names_the_site_is_not_learnt():
    X, y = clinic()
    model = fitted(X.assign(hospital=np.where(y == "ill", "north", "south")), y, QUICK, healthy="well")
    assert "--site" in model.left_out_["hospital"]


def test_coarse_data_has_no_copies():
    rng = np.random.default_rng(0)
    flags = pd.DataFrame(rng.integers(0, 2, (3000, 5))).add_prefix("flag").assign(id=np.arange(3000))
    model = fitted(flags, flags["flag0"] ^ (rng.random(3000) < 0.2), QUICK, healthy=0, id="id")
    assert sum(promise["patients"] for promise in model.rule_.promises_) == 3000
    assert not [warning for warning in model.warnings_ if "held out together" in warning]
