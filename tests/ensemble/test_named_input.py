"""Whatever names its columns is read by those names."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import multialt
from multialt import SequentialDiagnosis
from multialt.errors import CohortError
from tests.samples import QUICK, clinic, fitted

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

X, y = clinic()
FRESH = clinic(60, seed=1)[0]
FRESH = FRESH.mask(np.random.default_rng(0).random(FRESH.shape) < 0.1)
REVERSED = FRESH.iloc[:, ::-1]
TEXT = dict.fromkeys(X.select_dtypes(exclude="number"), "category")
FORMS = {
    "polars": pl.from_pandas,
    "polars categories": lambda table: pl.from_pandas(table.astype(TEXT)),
    "arrow": pa.table,
    "arrow categories": lambda table: pa.table(table.astype(TEXT)),
    "structured array": lambda table: table.to_records(index=False),
    "dict of columns": lambda table: table.to_dict("list"),
    "dicts": lambda table: table.to_dict("records"),
    "series": lambda table: [row for _, row in table.iterrows()],
    "named tuples": lambda table: list(table.itertuples(index=False)),
}
every_form = pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)


@pytest.fixture(scope="module")
def model():
    return fitted(X, y, QUICK, healthy="well")


@every_form
def test_reordered_columns_give_the_same_diagnoses(model, form):
    expected = model.diagnose(FRESH)
    assert expected["outcome"].nunique() == 3
    pd.testing.assert_frame_equal(model.diagnose(form(REVERSED)), expected)


@every_form
def test_a_model_learns_the_names(model, form):
    other = fitted(form(X), y, QUICK, healthy="well")
    assert list(other.feature_names_in_) == list(X)
    pd.testing.assert_frame_equal(other.diagnose(REVERSED), model.diagnose(FRESH))


@pytest.mark.parametrize("patient", [REVERSED.iloc[0], REVERSED.iloc[0].to_dict()], ids=["series", "dict"])
def test_one_patient_needs_no_table(model, patient):
    pd.testing.assert_frame_equal(model.diagnose(patient), model.diagnose(FRESH[:1]))


def test_numbers_are_names_too():
    model = fitted(X.set_axis(range(5), axis=1), y, QUICK, healthy="well")
    table = FRESH.set_axis(range(5), axis=1)
    pd.testing.assert_frame_equal(model.diagnose(FORMS["series"](table.iloc[:, ::-1])), model.diagnose(table))


def test_a_masked_cell_is_blank(model):
    masked = np.ma.array(FRESH.fillna(X.iloc[0]).to_numpy(), mask=FRESH.isna())
    pd.testing.assert_frame_equal(model.diagnose(masked), model.diagnose(FRESH))


def test_sequential_diagnosis_reads_records():
    model = SequentialDiagnosis(QUICK, healthy="well", costs=dict.fromkeys(X, 1)).fit(X, y)
    pd.testing.assert_frame_equal(model.diagnose(REVERSED.to_dict("records")), model.diagnose(FRESH))


def test_a_misspelt_name_is_not_a_blank(model):
    first, second = FRESH[:2].to_dict("records")
    name = X.columns[0]
    second["typo"] = second.pop(name)
    with pytest.raises(CohortError, match=r"rows 0 and 1 has .*'typo'"):
        model.diagnose([first, second])
    with pytest.raises(CohortError, match=f"lacks .*'{name}'"):
        model.diagnose(second)


def test_rows_with_and_without_names_do_not_mix(model):
    with pytest.raises(CohortError, match="Row 0 does not name its values"):
        model.diagnose([FRESH.iloc[0].tolist(), REVERSED.iloc[1]])


def test_evaluate_and_validate_take_another_librarys_table(model):
    cohort, options = X.assign(state=y), {"target": "state", "healthy": "well", "alternatives": QUICK}
    for run in (
        lambda table: multialt.evaluate(table, **options),
        lambda table: multialt.validate(model, table, target="state"),
    ):
        pd.testing.assert_frame_equal(run(pl.from_pandas(cohort)).patients, run(cohort).patients)
