"""Reasons speak as the data dictionary does."""

import pandas as pd
import pytest

import multialt
from tests.samples import QUICK, clinic

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
COLUMNS = {"glucose": {"label": "Fasting sugar", "unit": "mg/dL"}, "sex": {"label": "Sex at birth"}}
PATIENT = {"age": 50, "glucose": 80, "marker": 1, "sex": "male", "pain": "dull"}


def described(estimator, **options):
    return estimator(alternatives=QUICK, healthy="well", columns=COLUMNS, **options).fit(*clinic())


@pytest.fixture(scope="module")
def model():
    return described(multialt.DiagnosticEnsemble)


@pytest.mark.parametrize(
    ("cells", "says"),
    [
        ({"glucose": -900}, "Fasting sugar: -900 mg/dL is implausible"),
        ({"age": 900}, "age: 900 is implausible"),
        ({"glucose": "high"}, "Fasting sugar: 'high' is not a number"),
        ({"sex": "M"}, "Sex at birth: 'M' was not seen"),
        ({"glucose": "<70"}, "Read as the limit: Fasting sugar."),
        ({"glucose": ">70"}, "so measure Fasting sugar"),
        ({}, "Moved most by: Fasting sugar (towards healthy)"),
    ],
)
def test_a_reason_has_labels_and_units(model, cells, says):
    assert says in model.diagnose(PATIENT | cells, explain=True)["reason"].item()


def test_a_shift_has_its_label_in_reasons_and_its_name_in_the_warning(model):
    X, _ = clinic(seed=1)
    with pytest.warns(UserWarning, match="glucose has shifted"):
        reasons = model.diagnose(X.assign(glucose=X["glucose"] - 35))["reason"]
    assert reasons.str.contains(r"Fasting sugar has shifted .* mg/dL in training").any()


def test_the_next_exam_has_its_label_in_the_reason_and_its_name_in_its_column():
    model = described(multialt.SequentialDiagnosis, costs=dict.fromkeys(PATIENT, 0) | {"glucose": 1})
    advice = model.diagnose(pd.DataFrame([PATIENT | {"glucose": None}])).iloc[0]
    assert advice["next_exam"] == "glucose"
    assert "Measure Fasting sugar next" in advice["reason"]
