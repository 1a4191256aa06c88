import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from starlette.testclient import TestClient

import multialt
from multialt.cli import main
from multialt.model import files
from multialt.tables import delimited
from multialt.tables.frames import patients_of
from multialt.web.access import Access
from multialt.web.app import create_app
from tests.samples import QUICK, fitted

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def ward(rows, seed):
    """The hormone has a long tail, so that a tenth of its value is still inside its range."""
    rng = np.random.default_rng(seed)
    sick = rng.random(rows) < 0.35
    table = pd.DataFrame(
        {
            "age": rng.integers(20, 90, rows),
            "hormone": rng.lognormal(2.5 * sick, 1.2).round(3),
            "pressure": rng.normal(80 + 3 * sick, 12).round(),
            "pulse": rng.normal(95 + 15 * sick, 12).round(),
            "pain": (rng.random(rows) < 0.1 + 0.3 * sick).astype(int),
            "grade": 1 + rng.binomial(3, 0.3 + 0.3 * sick),
            "smoker": np.where(rng.random(rows) < 0.1 + 0.25 * sick, "yes", "no"),
        }
    )
    return table, sick


X, y = ward(800, 0)
NEW, SICK = ward(600, 1)
ACCIDENTS = {
    "hormone": [NEW.assign(hormone=NEW["hormone"] / 10), NEW.assign(hormone=0)],
    "pulse": [NEW.assign(pulse=NEW["pressure"], pressure=NEW["pulse"])],
    "pain": [NEW.assign(pain=1 - NEW["pain"])],
    "grade": [NEW.assign(grade=NEW["grade"] - 1)],
    "smoker": [NEW.assign(smoker=NEW["smoker"].map({"yes": "no", "no": "yes"}))],
}


@pytest.fixture(scope="module")
def model():
    return fitted(X, y, None, healthy=False)


def shifted(model, table):
    return [
        shift.notice.columns[0]
        for shift in model.model_.ground_of(model.schema_.encode(patients_of(table))).shifts
    ]


@pytest.mark.parametrize(
    ("column", "table"), [(name, each) for name in ACCIDENTS for each in ACCIDENTS[name]]
)
def test_an_accident_is_named_and_keeps_the_budget(model, column, table):
    assert column in shifted(model, table)
    with pytest.warns(UserWarning, match=f"{column} has shifted"):
        diagnoses = model.diagnose(table)
    assert (diagnoses["outcome"][SICK] == "healthy").mean() <= 0.05


def test_the_shift_gives_both_typical_values_and_the_factor(model):
    table = ACCIDENTS["hormone"][0]
    assert (model.diagnose(table, trust="Hormone")["outcome"][SICK] == "healthy").mean() > 0.15
    reason = model.diagnose(table)["reason"].mode()[0]
    assert (
        f"typically {table['hormone'].quantile(0.5, 'lower'):.3g}, against {X['hormone'].median():.2g}"
        in reason
    )
    assert "multiplied by about 10," in reason


def test_sick_patients_whose_one_test_reads_as_healthy_are_shown_up_by_their_other_tests(model):
    table = NEW[SICK].assign(hormone=NEW["hormone"][~SICK].to_numpy()[: SICK.sum()])
    assert "hormone" in shifted(model, table)


@pytest.mark.parametrize("rows", [10, 40, 300, 30_000])
def test_a_clean_table_has_not_shifted_whatever_its_mix(model, rows):
    for seed in range(2, 8):
        table, sick = ward(rows, seed)
        assert [shifted(model, each) for each in (table, table[sick], table[~sick])] == [[]] * 3


def test_a_wide_clean_table_has_not_shifted():
    values = pd.DataFrame(np.random.default_rng(0).lognormal(size=(260, 1500)))
    model = fitted(values[:60], np.arange(60) % 2, ["lda"], healthy=0)
    assert [shifted(model, values[60:][:rows]) for rows in (5, 10, 200)] == [[]] * 3


def test_a_test_that_is_blank_more_often_than_in_training_is_guarded():
    gapped = X.assign(hormone=X["hormone"].mask(np.arange(len(X)) % 10 == 0))
    diagnoses = fitted(gapped, y, healthy=False).diagnose(NEW.assign(hormone=np.nan))
    assert (diagnoses["outcome"][SICK] == "healthy").mean() <= 0.05
    assert diagnoses["reason"].str.contains("hormone is blank in 100% of this table, against 10%").any()


def test_other_rows_can_only_refer_a_patient(model):
    table = ACCIDENTS["hormone"][0][:80]
    together = model.diagnose(table)
    alone = pd.concat(model.diagnose(table.iloc[[row]]) for row in range(len(table)))
    referred = together["reason"].str.contains("has shifted")
    assert set(together["outcome"][referred]) == {"needs-exam"}
    assert 0 < referred.sum() < len(table)
    pd.testing.assert_frame_equal(together[~referred], alone[~referred])
    pd.testing.assert_frame_equal(together.filter(regex="prob|vote"), alone.filter(regex="prob|vote"))
    pd.testing.assert_frame_equal(model.diagnose(table[::-1])[::-1], together)
    pd.testing.assert_frame_equal(model.diagnose(table, trust=["hormone"]), alone)


@pytest.mark.parametrize("priced", [False, True])
def test_every_way_in_tests_the_whole_table(priced, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(delimited, "BLOCK_CELLS", 1)
    monkeypatch.setattr(files, "_KEPT_CELLS", 1)
    model = fitted(X, y, healthy=False)
    if priced:
        model = multialt.SequentialDiagnosis(QUICK, healthy=False, costs=dict.fromkeys(X, 1)).fit(X, y)
    model.save("model")
    table = ACCIDENTS["hormone"][0].sort_values("hormone")  # so that no block is like the whole
    table.to_csv("new.csv", index=False)
    server = TestClient(create_app(model.model_, "", Access()), base_url="http://127.0.0.1")
    for trust in ([], ["hormone"]):
        expected = model.diagnose(table, trust=trust)["reason"].tolist()
        done = CliRunner().invoke(
            main, ["diagnose", "model", "new.csv", *(f"--trust={each}" for each in trust)]
        )
        assert pd.read_csv(io.StringIO(done.stdout))["reason"].tolist() == expected
        listed = server.post("/diagnose", content=table.to_json(orient="records"), params={"trust": trust})
        assert [row["reason"] for row in listed.json()] == expected
        referred = sum("has shifted" in reason for reason in expected)
        assert (f"{referred} patients could not be judged for hormone" in done.stderr) == (not trust)


def test_a_model_of_format_1_says_what_it_lacks():
    model = multialt.load(Path(__file__).parents[1] / "store" / "formats" / "1" / "default.multialt")
    assert "Fit it again to add the tests of shift" in model.warnings_[0]
