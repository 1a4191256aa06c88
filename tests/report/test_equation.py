"""A reader with the printed figures and a calculator gets the model's outcomes."""

import math
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import RidgeClassifier

from tests.evaluation.cohorts import evaluated, made_up
from tests.report.reading import page_text, word_tables, word_text


def cohort(counts, seed):
    table = made_up(counts, seed=seed)
    random = np.random.default_rng(seed)
    table["x0"] = 40 * np.exp(table["x0"] / 3)
    table["x1"] = 7.4 + table["x1"] / 20
    table["x2"] = table["x2"].mask(random.random(len(table)) < 0.1)
    table["pain"] = np.where(
        table["x3"] + (table["truth"] == "ill") > 0.5, "sharp", random.choice(["dull", "no"], len(table))
    )
    return table.assign(sex=random.choice(["f", "m"], len(table)))


def figures(table):
    header, *rows = table
    return {
        row[0]: {name: float(text.replace("−", "-")) for name, text in zip(header[1:], row[1:], strict=True)}
        for row in rows
    }


def total(printed, patient, suffix=""):
    points = printed["Intercept and categories"]
    terms = ["(intercept)", *(f"{name} = {value}" for name, value in patient.items())]
    found = sum(points[term][f"Points{suffix}"] for term in terms if term in points)
    for name, line in printed["Numbers"].items():
        x = line["If blank"] if pd.isna(patient[name]) else patient[name]
        if "Power" in line:
            z, power = (x - line["Centre"]) / line["Spread"], line["Power"]
            t = ((1 + z) ** power - 1) / power if z >= 0 else -((1 - z) ** (2 - power) - 1) / (2 - power)
            x = min(5, max(-5, (t - line["Shift"]) / line["Stretch"]))
        found += line[f"Weight{suffix}"] * x
    return found


def curve(line, value):
    return line["Slope"] * math.asinh((value - line["Centre"]) / line["Scale"]) + line["Offset"]


def read(folder):
    names = ("Numbers", "Intercept and categories", "Curves", "Cut-offs")
    tables = word_tables(folder)
    page = page_text(folder, "equation")
    assert all(" ".join(row) in page for name in names for row in tables[name])
    return {name: figures(tables[name]) for name in names}


def unguarded(model, table):
    """The new patients whom no guard referred, with their diagnoses."""
    diagnoses = model.diagnose(table.drop(columns="truth"))
    kept = ~diagnoses["reason"].str.contains("Cannot be judged|Not trusted")
    assert kept.mean() > 0.9
    return zip(table[kept].to_dict("records"), diagnoses[kept].to_dict("records"), strict=True)


@pytest.mark.parametrize(
    ("counts", "alternative", "options"),
    [
        ({"well": 150, "ill": 150}, "lda", {}),
        (
            {"well": 150, "ill": 150},
            {"kind": "logistic", "prepare": {"scale": "standard"}},
            {"prevalence": 0.1},
        ),
        ({"well": 150, "ill": 150}, {"kind": "least-squares", "prepare": {"scale": "none"}}, {}),
        ({"well": 150, "ill": 150}, {"kind": "lda", "prepare": {"select": 4, "pca": 3}}, {}),
        ({"well": 150, "ill": 150}, RidgeClassifier(), {"cutoffs_by": "sex"}),
        ({"well": 150, "ill": 80, "worse": 80}, "lda", {}),
    ],
)
def test_outcomes_follow_from_the_printed_figures(counts, alternative, options, tmp_path):
    result = evaluated(cohort(counts, 1), alternatives=[alternative], folds=2, out=tmp_path, **options)
    printed = read(tmp_path)
    prior = float(re.search(r"prior = (\S+)\.", word_text(tmp_path))[1].replace("−", "-"))
    suffixes = [""] if len(counts) == 2 else [", ill", ", worse"]
    seen = set()
    for patient, diagnosis in unguarded(result.model, cohort(counts, 2)):
        score = math.log(sum(math.exp(total(printed, patient, suffix)) for suffix in suffixes))
        evidence = curve(printed["Curves"]["First"], score)
        probability = 1 / (1 + math.exp(-curve(printed["Curves"]["Second"], evidence) - prior))
        cutoffs = printed["Cut-offs"].get("All") or printed["Cut-offs"][f"sex = {patient['sex']}"]
        outcome = "sick" if evidence > cutoffs["Upper"] else "needs-exam"
        outcome = "healthy" if evidence < cutoffs["Lower"] and probability <= 0.5 else outcome
        assert (outcome, probability) == (
            diagnosis["outcome"],
            pytest.approx(diagnosis["probability"], abs=1e-4),
        )
        seen.add(outcome)
    assert len(seen) == 3


def test_a_differential_diagnosis_follows_from_them_too(tmp_path):
    counts = {"a": 100, "b": 100, "c": 100}
    result = evaluated(cohort(counts, 1), alternatives=["lda"], folds=2, out=tmp_path)
    printed = read(tmp_path)
    for patient, diagnosis in unguarded(result.model, cohort(counts, 2)):
        totals = {"a": 0} | {label: total(printed, patient, f", {label}") for label in "bc"}
        left = []
        for label, own in totals.items():
            score = own - math.log(sum(math.exp(totals[other]) for other in totals if other != label))
            if (
                curve(printed["Curves"][f"First, {label}"], score)
                >= printed["Cut-offs"][f"All, {label}"]["Cut-off"]
            ):
                left.append(label)
        assert (diagnosis["outcome"] == "sick") == (len(left) == 1)
        assert len(left) != 1 or diagnosis["diagnosis"] == left[0]


@pytest.mark.parametrize("alternatives", [["bayes"], ["tree"], ["knn"], ["kfda"], ["lda", "logistic"]])
def test_no_other_model_has_one(alternatives):
    assert (
        evaluated(made_up({"well": 60, "ill": 60}), alternatives=alternatives, folds=2).summary["equation"]
        is None
    )


def test_an_equation_with_more_terms_than_patients_is_withheld():
    summary = evaluated(made_up({"well": 30, "ill": 30}, columns=80), alternatives=["lda"], folds=2).summary
    assert summary["equation"] is None
    assert any("could give their rows away" in notice for notice in summary["notices"])
