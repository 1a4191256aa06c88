import numpy as np
import pandas as pd
import pytest

from multialt import DiagnosticEnsemble
from multialt.errors import CohortError
from multialt.model.files import FileDiagnosis
from tests.samples import clinic, fitted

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
        ({"glucose": 7.8}, "glucose: 7.8 is implausible"),
        ({"glucose": -1e300}, "is implausible"),
        ({"marker": -1}, "marker: -1 is implausible"),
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


def test_fit_warns_of_a_column_that_copies_the_label():
    with pytest.warns(UserWarning, match="Likely leak.*'treated'"):
        DiagnosticEnsemble(["lda"], healthy="well").fit(X.assign(treated=y == "ill"), y)
