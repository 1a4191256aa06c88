"""A compared column, and the textbook's ways to order tests, beside the model."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import multialt
from multialt.errors import ConfigError
from multialt.sequential.tree import SequentialTree
from tests.evaluation.cohorts import evaluated, made_up

RATES = ("missed", "false_alarms", "referred")


def scored(seed=1, size=400):
    """A score that falls with sickness."""
    table = made_up({"well": size, "ill": size}, seed=seed)
    noise = np.random.default_rng(seed + 100).normal(size=len(table))
    return table.assign(score=50 - 10 * (1.5 * (table["truth"] == "ill") + noise))


def test_it_does_not_vote_and_gets_the_models_budget():
    table = scored()
    result = evaluated(table, compare=["score"], max_missed=0.1)
    found = result.summary["comparators"]["score"]
    assert result.summary["auc"] == evaluated(table.drop(columns="score"), max_missed=0.1).summary["auc"]
    sick = table["truth"] == "ill"
    by_fold = [
        roc_auc_score(sick[rows], -table["score"][rows])
        for rows in result.patients.groupby("fold").groups.values()
    ]
    assert found["auc"]["value"] == pytest.approx(np.mean(by_fold))
    assert found["sicker_if"] == "lower"
    between = table["score"].between(table["score"][~sick].quantile(0.05), table["score"][sick].quantile(0.9))
    assert [found[name]["value"] for name in RATES] == pytest.approx([0.1, 0.05, between.mean()], abs=0.015)
    for name in ("auc", "referred"):
        gap = found[name]["value"] - result.summary[name]["value"]
        assert found[f"{name}_minus_ensemble"]["value"] == pytest.approx(gap)
    assert result.tables["comparators"].loc["score", "auc"] == found["auc"]["value"]


def test_its_direction_is_learnt_without_the_patient():
    """Turned on everyone, noise would always have an AUC over a half."""
    table = made_up({"well": 30, "ill": 30})
    noise = {f"n{index}": each for index, each in enumerate(np.random.default_rng(7).normal(size=(60, 60)))}
    found = evaluated(table.assign(**noise), compare=list(noise)).summary["comparators"]
    assert np.mean([each["auc"]["value"] for each in found.values()]) == pytest.approx(0.5, abs=0.03)


def test_validate_compares_too_and_a_blank_is_referred(tmp_path):
    model = evaluated(scored().drop(columns="score"), folds=2).model
    outside = scored(seed=2)
    outside.loc[:199, "score"] = np.nan
    found = multialt.validate(model, outside, tmp_path, compare=["score", "x0"]).summary["comparators"]
    known = outside.dropna()
    sick = known["truth"] == "ill"
    assert found["score"]["auc"]["value"] == pytest.approx(roc_auc_score(sick, -known["score"]))
    gap = found["score"]["auc"]["value"] - roc_auc_score(sick, model.diagnose(outside)["probability"][200:])
    assert found["score"]["auc_minus_ensemble"]["value"] == pytest.approx(gap)
    assert found["score"]["blank"]["value"] == 0.25
    assert found["score"]["missed"]["value"] == pytest.approx(0.75 * 0.05, abs=0.01)
    assert found["x0"]["sicker_if"] == "higher"


def test_odd_columns_and_rules(tmp_path):
    table = scored(size=50).assign(empty=np.nan, same=1.0)
    table["test"] = np.where(table["score"] < 42, "positive", "negative")
    found = evaluated(table, compare=["empty", "same", "test"], out=tmp_path).summary["comparators"]
    assert [found[name]["referred"]["value"] for name in ("empty", "same")] == [1, 1]
    assert found["test"]["auc"]["value"] > 0.65
    no_budget = evaluated(table, compare=["score"], rule="majority", out=tmp_path).summary["comparators"]
    assert "no budget" in no_budget["score"]["missed"]["why"]
    with pytest.raises(ConfigError, match="needs a healthy class"):
        evaluated(table.replace({"well": "other"}), compare=["score"])


@pytest.mark.parametrize("counts", [{"well": 100, "ill": 100}, {"a": 60, "b": 60, "c": 60}])
def test_the_textbook_is_what_it_would_be_alone(counts):
    table = made_up(counts)
    table["x1"] = np.array(["mid", "low", "high"])[np.digitize(table["x1"], [0, 1])]
    prices = {"x0": 1, "x1": 10, "x2": 20, "x3": 5}
    result = evaluated(table, costs=prices, folds=2)
    found = result.summary["sequential"]["textbook"]
    alone = evaluated(table, costs=prices, folds=2, bounds="wald").summary
    assert [found["wald"][name] for name in RATES] == [alone[name] for name in RATES]
    assert found["wald"]["cost"] == pytest.approx(alone["sequential"]["cost"])
    assert list(alone["sequential"]["textbook"]) == ["tree"]
    first = result.patients["fold"] == "1"
    X, y = table.drop(columns="truth"), table["truth"]
    costs = [
        SequentialTree(prices).fit(X[rows], y[rows]).replay(X[~rows])["cost"] for rows in (first, ~first)
    ]
    assert found["tree"]["cost"] == pytest.approx(np.concatenate(costs).mean())
    assert found["tree"]["referred"]["value"] == 0
