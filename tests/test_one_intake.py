"""The command line, Python and the server read one cohort and its patients alike."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from starlette.testclient import TestClient

import multialt
from multialt.cli import main
from multialt.errors import ConfigError
from multialt.rules.budget import Budget
from multialt.tables.frames import patients_of
from multialt.trust.review import Ground
from multialt.web.access import Access
from multialt.web.app import create_app
from tests.samples import QUICK, clinic, fitted

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def messy(table, rng):
    """The cells as people type them: other cases, stray space, decimal commas, markers and limits."""

    def typed(cell):
        if isinstance(cell, str):
            return str(rng.choice([cell, cell.upper(), f" {cell} ", "?"], p=[0.7, 0.14, 0.14, 0.02]))
        plain = f"{cell:g}"
        ways = [plain, plain.replace(".", ","), f">{plain}", f"<{plain}", "n/a"]
        return "" if pd.isna(cell) else str(rng.choice(ways, p=[0.72, 0.2, 0.03, 0.03, 0.02]))

    return table.map(typed).astype(object)


@pytest.mark.parametrize("seed", range(6))
def test_every_way_in_gives_the_same_diagnoses(seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(seed)
    X, y = clinic(160, seed)
    cohort = messy(X.assign(state=y), rng)
    cohort["id"] = [f"{rng.choice(['P', 'p'])}{number}" for number in rng.integers(0, 120, len(X))]
    patients = messy(clinic(40, seed + 100)[0], rng).assign(id=[f"{number:03}" for number in range(40)])
    patients.loc[3, "pain"] = "burning"
    cohort.to_csv("cohort.csv", sep=";", index=False)
    patients.to_csv("patients.csv", sep=";", index=False)
    options = {"healthy": "well", "id": "id"}
    arguments = ["--target", "state", "--healthy", "well", "--id", "id"]
    estimator = multialt.DiagnosticEnsemble
    if seed % 2:
        pd.DataFrame({"feature": X.columns, "cost": [0, 5, 9, 0, 2]}).to_csv("costs.csv", index=False)
        estimator = multialt.SequentialDiagnosis
        options["costs"] = "costs.csv"
        arguments += ["--costs", "costs.csv"]

    assert CliRunner().invoke(main, ["fit", "cohort.csv", *arguments, "--out", "model"]).exit_code == 0
    printed = CliRunner().invoke(main, ["diagnose", "model", "patients.csv"]).stdout
    expected = pd.read_csv(io.StringIO(printed), dtype={"id": str})
    assert expected["outcome"].nunique() == 3

    read = multialt.read_table("cohort.csv", target="state", id="id")
    from_cells = estimator(**options).fit(cohort.drop(columns="state"), cohort["state"])
    from_table = estimator(**options).fit(read.drop(columns="state"), read["state"])
    server = TestClient(create_app(multialt.load("model").model_, "", Access()), base_url="http://127.0.0.1")
    upload = server.post("/diagnose/file", content=(tmp_path / "patients.csv").read_bytes())
    for diagnoses in (
        from_cells.diagnose(patients),
        from_table.diagnose(multialt.read_table("patients.csv", id="id")),
        pd.DataFrame(server.post("/diagnose", content=json.dumps(patients.to_dict("records"))).json()),
        pd.read_csv(io.BytesIO(upload.content), dtype={"id": str}),
    ):
        again = pd.read_csv(io.StringIO(diagnoses.to_csv(index=False)), dtype={"id": str})
        pd.testing.assert_frame_equal(again, expected, rtol=1e-5)


def test_ids_and_labels_are_read_in_python_as_in_a_file():
    X, y = clinic(120)
    twice = pd.concat([X, X]).assign(id=[f"{case}{number}" for case in "Pp" for number in range(120)])
    model = fitted(twice, ["?", y[1].upper(), *y[2:]] * 2, healthy="well", id="id")
    assert model.classes_.tolist() == ["ill", "well"]
    assert sum(promise["patients"] for promise in model.rule_.promises_) == 119


def test_a_limit_is_one_in_evaluation_and_validation():
    X, y = clinic(300)
    cohort = X.astype({"glucose": object}).assign(state=y)
    model = fitted(X, y, healthy="well")
    row = model.diagnose(X)["probability"].idxmin()
    cohort.loc[row, "glucose"] = f">{X['glucose'][row]}"
    for result in (
        multialt.evaluate(cohort, target="state", healthy="well", alternatives=QUICK),
        multialt.validate(model, cohort, target="state"),
    ):
        assert result.patients["outcome"][row] == "needs-exam"
        assert "Read as the limit: glucose" in result.patients["reason"][row]


@pytest.mark.parametrize("stated", [{"max_missed": 0.01}, {}])
def test_a_second_budget_among_the_rules_options_is_refused(stated):
    with pytest.raises(ConfigError, match=r"rule_options says 0\.3"):
        fitted(*clinic(), healthy="well", rule_options={"max_missed": 0.3}, **stated)


@pytest.mark.parametrize("priced", [False, True])
def test_cutoffs_can_be_set_again_on_new_patients_without_refitting(priced):
    def drawn(rows, seed, shift):
        X, y = clinic(rows, seed)
        return model.schema.encode(patients_of(X.assign(glucose=X["glucose"] + shift))), (y == "well").astype(
            int
        )

    X, y = clinic(400)
    estimator = multialt.DiagnosticEnsemble(QUICK, healthy="well")
    if priced:
        estimator = multialt.SequentialDiagnosis(QUICK, healthy="well", costs=dict.fromkeys(X, 1))
    model = estimator.fit(X, y).model_
    local = model.recalibrated(*drawn(2000, 1, -12), None)
    new, well = drawn(4000, 2, -12)
    before, after = (
        (each.judge(new, ground=Ground()).decision.outcomes[well == 0] == 0).mean() for each in (model, local)
    )
    assert local.describe().members[0].estimator is model.describe().members[0].estimator
    assert local.describe().budget == Budget(0.05, 0.05)
    assert after < 0.065
    assert before > 2 * after
