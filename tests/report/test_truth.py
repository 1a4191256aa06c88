"""What the report says is true of each kind of model."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

import multialt
from multialt.report import narrative
from multialt.report.methods import methods
from tests.evaluation.cohorts import QUICK, evaluated, made_up
from tests.report.reading import page_text, word_text

PRICES = {"x0": 1, "x1": 10, "x2": 20, "x3": 0}


@pytest.fixture(scope="module")
def table():
    return made_up({"well": 100, "ill": 100})


def said(result):
    return " ".join(methods(result.summary))


@pytest.mark.parametrize(
    ("options", "true", "false"),
    [
        (
            {},
            ["a vote of 3 classifiers", "equal weights", "used 4 measurements", "half of the vote"],
            ["Blank c", "each disease"],
        ),
        ({"alternatives": ["lda"]}, ["one classifier (lda)"], ["vote"]),
        (
            {"alternatives": [{"kind": "lda", "features": ["x0"]}]},
            ["was given only x0", "used 1 of the 4 measurements: x0.", "regression on the 1 measurement "],
            ["x1"],
        ),
        (
            {"alternatives": [{"kind": "lda", "prepare": {"select": 1}}, "bayes"]},
            ["The classifier lda selected the 1 column", "those of x0)", "used 4 measurements"],
            ["principal"],
        ),
        (
            {"alternatives": [{"kind": "lda", "ridge": [0, 1], "prepare": {"pca": 2, "scale": "none"}}]},
            ["principal components (2 ", "chosen from a list", "left in their own units"],
            ["Yeo", "selected"],
        ),
        (
            {"alternatives": ["lda", {"name": "b", "alternatives": ["bayes", {"kind": "knn", "weight": 3}]}]},
            ["the block b of", "preset weights"],
            ["equal", "passed up"],
        ),
        (
            {"alternatives": ["lda", {"name": "b", "rule": "majority", "alternatives": ["bayes", "knn"]}]},
            ["The block b decided by a plain majority", "passed up one vote", "Cut-offs were set"],
            ["no error budget"],
        ),
        ({"rule": "majority"}, ["a plain majority", "no error budget"], ["Cut-offs", "Clopper", "None"]),
        ({"rule": "min-loss"}, ["least expected loss (miss = 20"], ["Cut-offs"]),
        (
            {"config": {"sequential": {"costs": PRICES, "evidence": "gaussian"}}},
            [
                "Gaussian classes",
                "from 1.00 to 20.00",
                "full panel cost 31.00",
                "best chance",
                "no price (1)",
            ],
            ["vote of", "median"],
        ),
        (
            {"costs": PRICES, "evidence": "gaussian", "order": "cheapest", "bounds": "cut-off"},
            ["the cheapest", "textbook's 'cut-off' bounds"],
            ["best chance", "held-out training paths", "likely enough"],
        ),
    ],
)
def test_the_methods_are_those_of_the_fitted_model(table, options, true, false):
    text = said(evaluated(table, folds=2, **options))
    assert [each for each in true if each not in text] == []
    assert [each for each in false if each in text] == []


def test_a_sequential_model_speaks_of_a_vote_as_often_as_it_was_asked(table, tmp_path):
    result = evaluated(table, folds=2, costs=PRICES, evidence="vote", out=tmp_path)
    asked = (result.patients["vote_lda"] != "not-asked").mean()
    assert asked > 0
    assert f"as happened for {asked:.1%} of the patients" in said(result)
    assert "ensemble" not in page_text(tmp_path) + word_text(tmp_path)


def test_one_alternative_is_never_called_a_vote(table, tmp_path):
    evaluated(table, folds=2, alternatives=["lda"], out=tmp_path)
    assert not re.findall("ensemble|vote", page_text(tmp_path) + word_text(tmp_path))


def test_prevalence_is_blamed_for_an_intercept_only_if_it_could_explain_it(table):
    model = evaluated(made_up({"well": 1500, "ill": 1500}), folds=2, alternatives=["lda"]).model
    outside = made_up({"well": 600, "ill": 200}, seed=5)
    rarer, moved = (
        narrative.prevalence_note(multialt.validate(model, each).summary)
        for each in (outside, outside.assign(x0=outside["x0"] - 1))
    )
    assert f"intercept of −{-logit(0.25):.2f}" in rarer
    assert rarer.endswith("prevalence may explain it.")
    assert moved.endswith("prevalence does not explain it.")


def test_a_warning_of_the_fit_is_not_a_result_of_the_validation(table, tmp_path):
    model = evaluated(made_up({"well": 60, "ill": 10}), folds=2).model
    summary = multialt.validate(model, table, tmp_path).summary
    assert any("Nobody can be called healthy" in each for each in summary["fit_warnings"])
    assert not any("Nobody can be" in each for each in summary["warnings"])
    assert "From the model's fit, not from this cohort: Nobody can be" in page_text(tmp_path)


def test_normal_findings_are_no_cause_for_a_warning_unless_asked_for():
    table = made_up({"well": 300, "ill": 300}, gap=0)
    abnormal = np.random.default_rng(0).random(600) < np.where(table["truth"] == "ill", 0.9, 0.2)
    table["ecg"] = np.where(abnormal, "abnormal", "normal")
    usual, asked = (evaluated(table, max_missed=0.1, **each).summary for each in ({}, {"subgroups": ["ecg"]}))
    assert usual["subgroups"]["ecg"]["normal"]["missed"]["verdict"] == "broken"
    assert not any("ecg" in warning for warning in usual["warnings"])
    assert any("ecg = normal" in warning for warning in asked["warnings"])


def test_measurements_are_named_by_label_and_unit(table, tmp_path):
    columns = {f"x{index}": {"label": f"Test {index}", "unit": "mg/L"} for index in range(4)}
    evaluated(table, alternatives=["logistic"], folds=2, columns=columns, out=tmp_path)
    for text in (page_text(tmp_path).partition("To run it again")[0], word_text(tmp_path)):
        assert "Test 0 (mg/L)" in text
        assert not re.findall(r"\bx\d", text)


@pytest.mark.parametrize(("twin", "found"), [("lda", [["lda", "twin"]]), ("knn", [])])
def test_copies_are_named_and_alternatives_that_only_agree_are_not(twin, found):
    alternatives = [*QUICK, {"kind": twin, "name": "twin"}]
    summary = evaluated(made_up({"well": 60, "ill": 60}, gap=9), alternatives=alternatives).summary
    assert summary["agreement"]["unanimous"] == 1
    assert summary["copies"] == found
    assert any("lda, twin are copies" in warning for warning in summary["warnings"]) == bool(found)


@pytest.mark.parametrize("name", ["default", "sequential", "majority"])
def test_a_model_of_format_1_is_not_credited_with_later_guards(name, tmp_path):
    folder = Path(__file__).parents[1] / "store/formats/1"
    model = multialt.load(folder / f"{name}.multialt")
    patients = pd.read_csv(folder / "patients.csv")
    outside = patients.assign(truth=np.resize(model.classes_, len(patients)))
    text = said(multialt.validate(model, outside, tmp_path, target="truth"))
    assert "well outside the training range" in text
    assert not re.findall("shifted|unlike|interpolated", text)
