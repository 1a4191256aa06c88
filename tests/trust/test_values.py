import numpy as np
import pandas as pd
import pytest

import multialt
from multialt import DiagnosticEnsemble
from multialt.errors import CohortError
from multialt.model.files import FileDiagnosis
from tests.samples import clinic, fitted, normal_classes

X, y = clinic(400)
FRESH, TRUTH = clinic(2000, seed=1)
WELL = {"age": 50, "glucose": 85, "marker": 0.8, "sex": "male", "pain": "dull"}


@pytest.fixture(scope="module")
def model():
    return fitted(X, y, None, healthy="well")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"pain": "burning"}, "'burning' was not seen"),
        ({"glucose": 7.8}, "glucose: 7.8 is well outside training"),
        ({"glucose": -1e300}, "is implausible"),
        ({"marker": -1}, "marker: -1 is well outside training"),
        ({"glucose": ">85"}, "open-ended tests would overturn the outcome, so measure glucose"),
        ({"glucose": np.inf}, "glucose"),
        ({"glucose": "high"}, "glucose"),
        ({"glucose": None}, "so measure glucose"),
        (dict.fromkeys(WELL), "every measurement is blank"),
    ],
)
def test_a_patient_without_ground_is_referred_and_the_others_are_not(model, change, reason):
    alone, batch = model.diagnose(pd.DataFrame([WELL])), model.diagnose(pd.DataFrame([WELL, WELL | change]))
    assert list(batch["outcome"]) == ["healthy", "needs-exam"]
    assert reason in batch["reason"][1]
    assert batch["probability"][0] == pytest.approx(alone["probability"][0], rel=1e-9)


def test_a_blank_that_cannot_matter_refers_nobody(model):
    assert model.diagnose(pd.DataFrame([WELL | {"age": None}]))["outcome"][0] == "healthy"


@pytest.mark.parametrize("blanked", [["glucose"], ["glucose", "marker"], ["marker", "pain"]])
def test_blanks_do_not_raise_the_misses(model, blanked):
    sick = FRESH[TRUTH == "ill"]
    missed = [
        (model.diagnose(t)["outcome"] == "healthy").sum()
        for t in (sick, sick.assign(**dict.fromkeys(blanked)))
    ]
    assert missed[1] <= missed[0]


def test_a_blank_test_that_moves_both_ways_is_tried_at_both_ends():
    rng = np.random.default_rng(0)
    labels = np.repeat([0, 1], 200)
    table = pd.DataFrame(
        {
            "hormone": rng.normal(size=400) + labels * rng.choice([-4, 4], 400),
            "other": rng.normal(size=400) + labels,
        }
    )
    diagnoses = fitted(table, labels, None, healthy=0).diagnose(table.assign(hormone=np.nan))
    assert "healthy" not in set(diagnoses["outcome"])


def test_ranges_can_be_set():
    model = fitted(X, y, healthy="well", ranges={"glucose": (None, 1000), "age": (31, 79)})
    patients = pd.DataFrame([WELL | {"glucose": 900}, WELL | {"age": 25}])
    assert ["implausible" in reason for reason in model.diagnose(patients)["reason"]] == [False, True]


def test_columns_are_matched_by_name(model):
    assert model.diagnose(FRESH[FRESH.columns[::-1]].assign(note="x")).equals(model.diagnose(FRESH))
    with pytest.raises(CohortError, match="'marker'"):
        model.diagnose(FRESH.drop(columns="marker"))
    assert model.diagnose(FRESH[:0]).empty


def test_a_limit_that_cannot_matter_is_read_as_the_limit_and_the_reason_says_so(model):
    exact, limit = (model.diagnose(pd.DataFrame([WELL | {"glucose": cell}])).iloc[0] for cell in (85, "<85"))
    assert (limit["outcome"], limit["probability"]) == ("healthy", exact["probability"])
    assert limit["reason"] == f"{exact['reason']} Read as the limit: glucose."


def test_a_limit_in_a_file_is_guarded_too(model, tmp_path):
    patients = pd.DataFrame([WELL | {"glucose": cell} for cell in ("85,5", "≥ 85,5", "<85,5")])
    patients.to_csv(tmp_path / "new.csv", sep=";", index=False)
    (diagnoses,) = FileDiagnosis(model.model_, tmp_path / "new.csv").tables()
    assert diagnoses["outcome"].tolist() == ["healthy", "needs-exam", "healthy"]


def test_a_leak_that_fit_warned_of_travels_with_the_model(tmp_path):
    with pytest.warns(UserWarning, match="Likely leak.*'treated'"):
        DiagnosticEnsemble(["lda"], healthy="well").fit(X.assign(treated=y == "ill"), y).save(tmp_path / "m")
    assert "nearly copied by 'treated'" in multialt.load(tmp_path / "m").warnings_[0]


@pytest.mark.parametrize(
    "odd", [{"age": 400}, {"age": 95}, {"sex": "other"}, {"age": "old"}, {"marker": 900}]
)
def test_sick_stands_if_it_does_not_rest_on_the_odd_value(model, odd):
    row = model.diagnose(WELL | {"glucose": 150, "marker": 3, "pain": "sharp"} | odd).iloc[0]
    assert row["outcome"] == "sick"
    assert f"Not trusted: {next(iter(odd))}: " in row["reason"]


def test_sick_does_not_stand_on_a_typo(model):
    assert model.diagnose(WELL | {"glucose": 850})["outcome"][0] == "needs-exam"


def test_a_value_just_outside_is_judged_if_nothing_rests_on_it():
    model = fitted(X.assign(room=np.random.default_rng(9).uniform(1, 25, len(X))), y, None, healthy="well")
    assert model.diagnose(WELL | {"room": -0.5})["outcome"][0] == "healthy"


def test_true_zeros_like_trainings_are_judged():
    rng = np.random.default_rng(9)
    error = np.where(np.arange(len(X)) < 13, 0, rng.uniform(0.002, 0.05, len(X)))
    row = fitted(X.assign(error=error), y, healthy="well").diagnose(WELL | {"error": 0}).iloc[0]
    assert (row["outcome"], "error" in row["reason"]) == ("healthy", False)


def test_a_column_that_no_alternative_sees_is_neither_required_nor_guarded():
    model = fitted(X, y, [{"kind": "lda", "features": ["glucose", "marker"]}], healthy="well")
    for patient in ({"glucose": 85, "marker": 0.8}, WELL | {"age": 999, "pain": "burning"}):
        assert model.diagnose(patient)["outcome"][0] == "healthy"


def test_an_alarm_that_never_rang_in_training_clears_nobody(tmp_path):
    fitted(X.assign(alarm=0), y, healthy="well").save(tmp_path / "m")
    model = multialt.load(tmp_path / "m")
    diagnoses = model.diagnose([WELL | {"alarm": cell} for cell in (0, None, 1)])
    assert diagnoses["outcome"].tolist() == ["healthy", "healthy", "needs-exam"]
    assert "alarm was always 0 in training" in diagnoses["reason"][2]
    assert model.diagnose(WELL)["outcome"][0] == "healthy"
    assert model.diagnose(WELL | {"alarm": 1}, trust="alarm")["outcome"][0] == "healthy"


def test_blanks_as_common_as_in_training_refer_nobody():
    gapped, truth = clinic(3000, seed=2)
    gapped = gapped.mask(np.random.default_rng(0).random(gapped.shape) < 0.08)
    diagnoses = fitted(gapped[:600], truth[:600], healthy="well").diagnose(gapped[600:])
    assert diagnoses["reason"].str.contains("blank").mean() < 0.01
    assert (diagnoses["outcome"][truth[600:] == "ill"] == "healthy").mean() < 0.07


@pytest.mark.parametrize("options", [{"differential": True}, {"healthy": 0}])
def test_no_disease_is_ruled_out_on_blanks(options):
    values, labels = normal_classes([300, 300, 300, 300], shift=4, columns=3)
    model = fitted(values[:600], labels[:600], None, **options)
    alone = pd.concat(model.diagnose([[row[0], np.nan, np.nan]]) for row in values[600:800])
    kept = [
        str(label) in left.split("; ")
        for label, left in zip(labels[600:800], alone["candidates"], strict=True)
    ]
    assert np.mean(kept) > 0.94


def test_a_sequential_model_does_not_clear_on_a_limit_what_it_would_not_beyond_it():
    rng = np.random.default_rng(9)
    table = X.assign(vessels=rng.binomial(3, np.where(y == "ill", 0.55, 0.1)))
    model = multialt.SequentialDiagnosis(["lda"], healthy="well", costs=dict.fromkeys(table, 1)).fit(table, y)
    limit, two, three = (
        model.diagnose(FRESH.assign(vessels=cell), trust="vessels")["outcome"] == "healthy"
        for cell in (">2", 2, 3)
    )
    assert (two & ~three).any()
    assert not (limit & ~three).any()
