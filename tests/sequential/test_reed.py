"""Reed's criterion as the bounds of a cohort with several diseases."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from starlette.testclient import TestClient

from multialt import load
from multialt.cli import main
from multialt.web.access import Access
from multialt.web.app import create_app
from tests.samples import normal_classes

TESTS = list("abcd")
ERROR = 0.05


def cohort(seed):
    X, y = normal_classes([100, 100, 100], shift=2.5, seed=seed)
    return pd.DataFrame(X, columns=TESTS).assign(state=np.array(["well", "flu", "cold"])[y])


@pytest.fixture(params=["reed", "modified-reed"])
def bounds(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cohort(0).to_csv("cohort.csv", index=False)
    pd.DataFrame({"feature": TESTS, "cost": 1}).to_csv("prices.csv", index=False)
    (tmp_path / "study.yaml").write_text(
        "data: {path: cohort.csv, target: state, healthy: well}\nalternatives: [lda]\n"
        f"sequential: {{costs: prices.csv, bounds: {request.param}}}\n"
    )
    return request.param


def run(command, out):
    result = CliRunner().invoke(main, [command, "--config", "study.yaml", "--out", out])
    assert result.exit_code == 0, result.output


def survivors(likelihoods, closed):
    """Reed's rule as the textbook gives it, with thresholds that have `closed` by that share."""
    left = dict(likelihoods)
    while len(left) > 1:
        mean = np.mean(list(left.values()))
        threshold = (len(left) - 1) / len(left) * np.log(ERROR / (1 - ERROR / 2)) * (1 - closed)
        kept = {
            name: value
            for name, value in left.items()
            if value - mean > threshold or value == max(left.values())
        }
        if kept == left:
            break
        left = kept
    return set(left)


def test_the_candidates_are_the_textbooks(bounds):
    run("fit", "m")
    model = load("m")
    new = cohort(1)[TESTS].assign(c=np.nan, d=np.nan)
    likelihoods = np.log(model.predict_proba(new))  # the classes are equally common
    table = model.diagnose(new)
    judged = ~table.reason.str.startswith("Cannot be judged")
    closed = 0.5 if bounds == "modified-reed" else 0
    expected = [survivors(zip(model.classes_, row, strict=True), closed) for row in likelihoods[judged]]
    assert [set(names.split("; ")) for names in table.candidates[judged]] == expected
    assert {len(left) for left in expected} >= {1, 2}


def test_only_the_modified_form_forces_a_decision(bounds):
    run("fit", "m")
    table = load("m").replay(cohort(1)[TESTS]).diagnoses
    undecided = table.reason.str.contains("does not settle")
    assert ("forced" in table and table.forced.any()) == (bounds == "modified-reed") == (not undecided.any())


def test_evaluate_reports_them(bounds, tmp_path):
    run("evaluate", "results")
    summary = (tmp_path / "results" / "summary.json").read_text()
    assert f"The bounds '{bounds}' are the textbook's" in " ".join(json.loads(summary)["warnings"])
    assert pd.read_csv(tmp_path / "results" / "patients.csv").tests.mean() < len(TESTS)


def test_the_server_follows_the_replay(bounds):
    run("fit", "m")
    model = load("m")
    client = TestClient(create_app(model.model_, "m", Access()), base_url="http://127.0.0.1:8000")
    new = cohort(1)[TESTS][:15]
    for results, expected in zip(
        new.to_dict("records"), model.replay(new).diagnoses.itertuples(), strict=True
    ):
        in_hand = dict.fromkeys(TESTS)
        while exam := (answer := client.post("/diagnose", json=[in_hand]).json()[0])["next_exam"]:
            in_hand[exam] = results[exam]
        assert (answer["outcome"], answer["candidates"]) == (expected.outcome, expected.candidates)
        assert client.post("/explain", json=[in_hand]).status_code == 200
