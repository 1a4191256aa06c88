"""A frozen model on an outside cohort."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import multialt
from multialt.errors import CohortError, ConfigError
from tests.evaluation.cohorts import evaluated, made_up
from tests.report.reading import everything_shared


def cohort(seed):
    table = made_up({"well": 120, "ill": 80}, seed=seed).assign(ward=["a", "b"] * 100)
    return table.assign(subject=[f"S{seed}-{row}" for row in range(200)])


@pytest.fixture(scope="module")
def model():
    return evaluated(cohort(1), folds=2).model


def test_it_measures_what_diagnose_says(model):
    outside = cohort(2)
    result = multialt.validate(model, outside.iloc[:, ::-1].replace({"well": "WELL"}))
    diagnoses = model.diagnose(outside)
    assert result.patients["outcome"].tolist() == diagnoses["outcome"].tolist()
    assert result.patients["subject"].tolist() == outside["subject"].tolist()
    assert result.summary["auc"]["value"] == pytest.approx(
        roc_auc_score(outside["truth"] == "ill", diagnoses["probability"])
    )
    assert not result.tables["shift"]["shifted"].any()
    assert result.summary["warnings"] == []


def test_it_names_the_measurements_that_shifted(model):
    outside = cohort(2).assign(x3=np.nan, ward=["a", "b", "a", "b", "new"] * 40)
    outside["x1"] += 1
    result = multialt.validate(model, outside)
    assert list(result.summary["subgroups"]["ward"]) == ["a", "b", "(unreadable or unseen)"]
    shift = result.tables["shift"]
    assert set(shift.index[shift["shifted"]]) == {"x1", "x3", "ward"}
    assert shift.loc["x1", "difference"] == pytest.approx(1, abs=0.25)
    assert shift.loc["ward", ["implausible", "missing"]].tolist() == pytest.approx([0.2, 0])
    assert any("shifted" in warning and "x1" in warning for warning in result.summary["warnings"])


def test_the_training_cohort_is_recognised(model):
    def warnings(table):
        return " ".join(multialt.validate(model, table).summary["warnings"])

    share = re.search(r"this very cohort \(about (\d+)%", warnings(pd.concat([cohort(2), cohort(1)[50:]])))
    assert int(share[1]) == pytest.approx(75, abs=5)  # short fingerprints give only an estimate
    assert "this very cohort" not in warnings(cohort(2))


def test_wrong_units_are_given_as_the_cause(model):
    result = multialt.validate(model, cohort(2).assign(x1=lambda table: table["x1"] + 100))
    assert "healthy" not in set(result.patients["outcome"])
    assert re.search(r"could not be judged: \d+% for x1 \(the value is implausible\)", repr(result))
    assert "Check the units or spellings of x1" in repr(result)


@pytest.mark.parametrize(("truth", "absent", "rows"), [("ill", "false_alarms", 30), ("well", "missed", 1)])
def test_a_cohort_of_one_class_says_what_is_undefined(model, tmp_path, truth, absent, rows):
    summary = multialt.validate(
        model, cohort(2).query("truth == @truth")[:rows], tmp_path, prevalence=0.1
    ).summary
    assert summary[absent]["value"] is None
    assert summary["auc"]["why"] == "it needs patients of two classes"
    assert summary[absent]["why"] in (tmp_path / "report.html").read_text()


def test_what_cannot_be_validated_is_refused(model):
    with pytest.raises(CohortError, match=r"does not know the label normal \(120\).*ill, well"):
        multialt.validate(model, cohort(2).replace({"well": "normal"}))
    with pytest.raises(CohortError, match=r"lacks.*'x0'"):
        multialt.validate(model, cohort(2).drop(columns="x0"))
    with pytest.raises(ConfigError, match="takes no 'max_missed'"):
        multialt.validate(model, cohort(2), max_missed=0.1)


def test_a_disease_that_the_model_never_saw_counts_as_sick_and_is_reported(model, tmp_path):
    outside = made_up({"well": 100, "ill": 60, "new": 30, "a typo": 2}, seed=4).assign(ward=["a", "b"] * 96)
    result = multialt.validate(model, outside, tmp_path)
    outcomes = model.diagnose(outside)["outcome"]
    fates = outcomes[outside["truth"] == "new"].value_counts(normalize=True).to_dict()
    found = {name: each["value"] for name, each in result.summary["unseen"]["new"].items() if each["value"]}
    assert found == pytest.approx(fates)
    assert result.summary["missed"]["value"] == pytest.approx(
        (outcomes[outside["truth"] != "well"] == "healthy").mean()
    )
    assert f"never saw new (30 patients): {30 * fates['healthy']:.0f} called healthy" in repr(result)
    assert list(result.patients["truth"]) == list(outside["truth"])
    assert "a typo" not in everything_shared(tmp_path)


@pytest.mark.filterwarnings("ignore:.*shifted")
def test_in_a_differential_diagnosis_it_is_an_error_to_name_another(tmp_path):
    model = evaluated(made_up({"a": 80, "b": 80, "c": 80}), folds=2).model
    outside = made_up({"a": 1, "b": 1, "c": 1, "new": 60}, seed=2).query("truth == 'new'")
    summary = multialt.validate(model, outside, tmp_path).summary
    named = (model.diagnose(outside)["outcome"] == "sick").mean()
    assert 0 < named == pytest.approx(summary["missed"]["value"])
    assert sum(summary["confusion"]["new"].values()) == 60


def test_unreadable_cells_refer_their_patients_and_the_column_is_named(model):
    outside = cohort(2).astype({"x2": object})
    rows = outside.index[outside["truth"] == "well"][:40]
    outside.loc[rows, "x2"] = "haemolysed"
    result = multialt.validate(model, outside)
    assert "healthy" not in set(result.patients["outcome"][rows])
    assert re.search(r"could not be judged: \d+% for x2 \(the cell cannot be read\)", repr(result))
    assert "haemolysed" not in str(result.summary)
