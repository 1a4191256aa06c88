"""The summary of whole evaluations, against the table of patients and against running again."""

import json
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.metrics import brier_score_loss, roc_auc_score

from multialt import Decision, Rule, registry
from multialt.errors import CohortError, PluginError
from tests.evaluation.cohorts import evaluated, made_up

RATES = ("missed", "false_alarms", "referred")


@pytest.fixture(scope="module")
def table():
    """The disease shows in men alone, and the first row has the wrong label."""
    table = made_up({"well": 250, "ill": 200}, gap=4).assign(sex=["f", "m", "m", "m", "m"] * 90)
    table.loc[(table["sex"] == "f") & (table["truth"] == "ill"), "x0"] -= 3.5
    return table.assign(age=np.arange(450) * 7 % 53 + 20.5)


@pytest.fixture(scope="module")
def result(table):
    return evaluated(table)


def values(part, names=RATES):
    return [part[name]["value"] for name in names]


def test_the_summary_follows_from_the_patients(result):
    patients, summary = result.patients, result.summary
    sick = patients["truth"] == "ill"
    counts = pd.crosstab(sick.map({True: "sick", False: "healthy"}), patients["outcome"])
    assert summary["table"] == counts.to_dict("index")
    assert values(summary) == pytest.approx(
        [
            counts.loc["sick", "healthy"] / 200,
            counts.loc["healthy", "sick"] / 250,
            counts["needs-exam"].sum() / 450,
        ]
    )
    by_fold = [
        roc_auc_score(fold["truth"] == "ill", fold["probability"]) for _, fold in patients.groupby("fold")
    ]
    assert summary["auc"]["value"] == pytest.approx(np.mean(by_fold))
    assert summary["brier"]["value"] == pytest.approx(brier_score_loss(sick, patients["probability"]))
    assert (summary["rows"], summary["classes"]) == (450, {"ill": 200, "well": 250})
    assert json.loads(json.dumps(summary, allow_nan=False)) == summary


def test_the_trade_off_is_what_running_again_gives(table, result):
    (point,) = [
        p for p in result.summary["trade_off"] if (p["max_missed"], p["max_false_alarms"]) == (0.02, 0.1)
    ]
    again = evaluated(table, max_missed=0.02, max_false_alarms=0.1).summary
    assert [point[name] for name in RATES] == pytest.approx(values(again))
    assert point["referred"] != result.summary["referred"]["value"]


@pytest.mark.parametrize("alone", ["bayes", {"kind": "logistic", "prepare": {"scale": "standard"}}])
def test_a_rival_is_what_it_would_be_alone(table, result, alone):
    rival = result.summary["alternatives"]["bayes"] if alone == "bayes" else result.summary["logistic"]
    again = evaluated(table, alternatives=[alone]).summary
    assert values(rival, [*RATES, "auc"]) == pytest.approx(values(again, [*RATES, "auc"]))
    gap = again["auc"]["value"] - result.summary["auc"]["value"]
    assert rival["auc_minus_ensemble"]["value"] == pytest.approx(gap, abs=1e-9)


def test_a_budget_broken_in_a_subgroup_is_flagged_and_cutoffs_by_mends_it(table, result):
    assert list(result.summary["subgroups"]) == ["sex", "age"]
    assert result.summary["subgroups"]["sex"]["f"]["missed"]["verdict"] == "broken"
    assert any("broken for sex = f" in warning for warning in result.summary["warnings"])
    mended = evaluated(table, cutoffs_by="sex", subgroups=["age"]).summary["subgroups"]
    assert mended["sex"]["f"]["missed"]["value"] < 0.08
    assert len(mended["age"]) == 4
    assert sum(level["referred"]["patients"] for level in mended["age"].values()) == 450


def test_a_subgroup_that_would_list_the_patients_is_refused(table):
    with pytest.raises(CohortError, match="past the limit of 50"):
        evaluated(table.assign(name=[f"n{row}" for row in range(450)]), subgroups=["name"])


def test_importance_finds_the_measurement_among_many():
    found = evaluated(made_up({"well": 60, "ill": 60}, gap=4, columns=80).iloc[:, ::-1]).summary["importance"]
    assert found[0]["feature"] == "x0"
    assert found[0]["brier_rise"]["low"] > 5 * found[1]["brier_rise"]["value"]


def test_a_wrong_label_is_marked_and_a_rare_disease_is_not():
    table = made_up({"well": 150, "ill": 150}, gap=5)
    wrong = table["x0"].idxmax()
    table.loc[wrong, "truth"] = "well"
    assert np.flatnonzero(evaluated(table).patients["doubtful_label"] == "yes").tolist() == [wrong]
    assert evaluated(made_up({"well": 600, "ill": 12}, gap=0.5)).summary["doubtful_labels"] == 0


def test_a_stated_prevalence_moves_probabilities_but_not_outcomes_or_calibration(table, result):
    rare = evaluated(table, prevalence=0.02)
    assert rare.summary["table"] == result.summary["table"]
    assert rare.patients["probability"].mean() < result.patients["probability"].mean() - 0.05
    assert rare.summary["prevalence"] == pytest.approx(
        {"cohort": 200 / 450, "model": 0.02, "judged_at": 0.02}
    )
    assert abs(rare.summary["calibration"]["intercept"]["value"]) < 0.6
    assert [each["prevalence"] for each in rare.summary["predictive_values"]] == pytest.approx(
        [200 / 450, 0.02]
    )


def test_repeats_count_each_patient_once(table, result):
    repeated = evaluated(table, repeats=3)
    assert len(repeated.patients) == 450
    assert sum(repeated.summary["table"]["sick"].values()) == pytest.approx(200)
    assert repeated.patients["same_outcome"].between(1 / 3, 1).all()
    widths = [each.summary["auc"]["high"] - each.summary["auc"]["low"] for each in (repeated, result)]
    assert widths[0] == pytest.approx(widths[1], rel=0.15)


def test_differential_diagnosis():
    result = evaluated(made_up({"flu": 60, "cold": 50, "covid": 40}))
    patients, summary = result.patients, result.summary
    left = [
        truth in candidates.split("; ") for truth, candidates in patients[["truth", "candidates"]].to_numpy()
    ]
    assert summary["missed"]["value"] == pytest.approx(1 - np.mean(left))
    assert summary["false_alarms"] == {"value": None, "low": None, "high": None, "why": "no class is healthy"}
    said = pd.crosstab(patients["truth"], patients["diagnosis"].fillna("(needs-exam)"))
    assert summary["confusion"] == said.to_dict("index")
    sizes = patients["candidates"].map(lambda text: len(text.split("; ")) if text else 0)
    assert summary["candidates"]["mean"]["value"] == pytest.approx(sizes.mean())
    assert summary["auc"]["value"] == pytest.approx(
        np.mean([each["auc"]["value"] for each in summary["diseases"].values()])
    )


def test_each_disease_has_its_own_rates():
    result = evaluated(made_up({"well": 100, "mild": 40, "grave": 40}))
    mild = result.patients.query("truth == 'mild'")
    expected = [(mild["outcome"] == "healthy").mean(), (mild["diagnosis"] == "mild").mean()]
    assert values(result.summary["diseases"]["mild"], ["missed", "named"]) == pytest.approx(expected)
    assert [sum(row.values()) for row in result.summary["confusion"].values()] == [100, 40, 40]


def test_an_outcome_that_tells_nothing_is_named():
    summary = evaluated(made_up({"well": 60, "ill": 60}, gap=0), rule="majority").summary
    assert sum("not shown to carry any information" in warning for warning in summary["warnings"]) == 2
    assert "budget" not in summary["missed"]
    assert summary["trade_off"] == []


def test_a_plugins_rule_need_not_tell_the_votes(monkeypatch):
    @dataclass
    class Sign(Rule):
        def decide(self, ballot):
            sick = ballot.evidence[:, 0] > 0
            return Decision(sick.astype(int), np.column_stack([sick, ~sick]))

    installed = registry.installed()
    kind = replace(installed.find("rule", "majority"), name="sign", factory=Sign)
    monkeypatch.setattr(installed, "kinds", [*installed.kinds, kind])
    summary = evaluated(made_up({"well": 40, "ill": 40}), rule="sign").summary
    assert summary["referred"]["value"] == summary["referred_by_guards"]["value"] < 0.1
    assert "does not say" in summary["alternatives"]["lda"]["missed"]["why"]
    assert summary["logistic"]["missed"]["value"] < 0.3

    monkeypatch.setattr(
        Sign, "decide", lambda self, ballot: Decision(np.array(["sick"] * len(ballot.evidence)), None)
    )
    with pytest.raises(PluginError, match=r"The rule 'sign' failed.*Decision\.HEALTHY"):
        evaluated(made_up({"well": 40, "ill": 40}), rule="sign")


def test_the_baseline_table_and_odds_ratios(table, result):
    assert "odds_ratios" not in result.summary
    baseline = result.tables["baseline"].set_index(["feature", "class"]).sort_index()
    assert baseline.loc[("x0", "ill"), "median"].item() == pytest.approx(
        table.query("truth == 'ill'")["x0"].median()
    )
    asked = evaluated(
        table, alternatives=[{"kind": "logistic", "ridge": [1, 10], "features": ["x0", "sex"]}], folds=2
    )
    design = sm.add_constant(np.column_stack([table["x0"], table["sex"] == "f"]))
    expected = np.exp(sm.Logit(table["truth"] == "ill", design).fit(disp=0).params.to_numpy()[1:])
    ratios = asked.tables["odds_ratios"]["odds_ratio"]
    assert ratios.to_dict() == pytest.approx(dict(zip(["x0", "sex: f against m"], expected, strict=True)))


def test_the_fisher_projection_does_not_separate_wide_noise():
    first, second = evaluated(made_up({"well": 30, "ill": 30}, gap=0, columns=300), folds=2).summary[
        "projection"
    ]
    assert np.minimum(first["shares"], second["shares"]).sum() > 0.4


def test_a_sequential_model_is_judged_at_the_end_of_its_paths(tmp_path):
    costs = tmp_path / "costs.csv"
    costs.write_text("feature,cost\nx0,1\nx1,10\nx2,10\nx3,10\n")
    result = evaluated(made_up({"well": 80, "ill": 80}, gap=4), costs=costs, folds=2)
    assert result.summary["sequential"]["cost"] == pytest.approx(result.patients["cost"].mean())
    assert result.summary["sequential"]["share"] < 0.5
    assert result.summary["referred"]["value"] == pytest.approx(
        (result.patients["outcome"] == "needs-exam").mean()
    )
    assert "ordered one at a time" in result.write(tmp_path / "out").read_text()
