"""The commands evaluate, validate and demo."""

import contextlib
import html
import json
import re

import click
import pandas as pd
import pytest
from click.testing import CliRunner

import multialt
from multialt.cli import console, main
from tests.evaluation.cohorts import made_up

DATA = ["--target", "truth", "--healthy", "well", "--config", "quick.yaml"]


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "quick.yaml").write_text("alternatives: [lda, {kind: bayes, name: '[b]ayes'}, min-distance]")
    for name, seed in (("cohort.csv", 1), ("outside.csv", 2)):
        table = made_up({"well": 60, "ill": 50}, seed=seed)
        table.insert(0, "id", ["=1+1", *(f"{row:04}" for row in range(109))])
        table.loc[3, "truth"] = None
        table.to_csv(name, index=False)


def run(*words, status=0):
    done = CliRunner().invoke(main, words, catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def test_evaluate_writes_and_shows_the_result(tmp_path):
    done = run("evaluate", "cohort.csv", *DATA, "--max-missed", "0.1", "--seed", "3", "--out", "out")
    summary, patients = (
        json.loads((tmp_path / "out/summary.json").read_text()),
        pd.read_csv("out/patients.csv", dtype=str),
    )
    assert list(patients.columns[:5]) == ["id", "row", "truth", "fold", "outcome"]
    assert patients["id"][:4].tolist() == ["'=1+1", "0000", "0001", "0003"]
    assert patients["row"][:4].tolist() == ["2", "3", "4", "6"]
    assert list(summary["alternatives"]) == ["lda", "[b]ayes", "min-distance"]
    missed = summary["missed"]
    assert re.search(rf"Missed +10% +{missed['value']:.1%}.* {missed['high']:.1%}", done.stdout)
    assert re.search(rf"needs-exam +{summary['table']['sick']['needs-exam']} ", done.stdout)
    assert "[b]ayes" in done.stdout
    assert "109 rows" in done.stderr

    settings = re.search(r"<pre>(.*)</pre>", (tmp_path / "out/report.html").read_text(), re.DOTALL)[1]
    (tmp_path / "again.yaml").write_text(html.unescape(settings))
    assert multialt.evaluate(config="again.yaml").summary == summary


def test_validate_needs_only_the_model_and_the_cohort(tmp_path):
    run("fit", "cohort.csv", *DATA, "--out", "model")
    run("validate", "model", "outside.csv", "--prevalence", "0.1", "--out", "out")
    run("diagnose", "model", "outside.csv", "--out", "diagnoses.csv")
    assert (
        pd.read_csv("out/patients.csv")["outcome"].tolist()
        == pd.read_csv("diagnoses.csv")["outcome"].drop(3).tolist()
    )
    assert "Shift since training" in (tmp_path / "out/report.html").read_text()


def test_both_commands_compare_a_column():
    evaluation = run("evaluate", "cohort.csv", *DATA, "--compare", "x0", "--out", "out")
    run("fit", "cohort.csv", *DATA, "--out", "model")
    validation = run("validate", "model", "outside.csv", "--compare", "x0", "--out", "out")
    for done in (evaluation, validation):
        assert re.search(r"x0 \(compared\) +0\.[89]", done.stdout)
        assert "Against x0, the ensemble's AUC" in done.stdout


def test_a_mistake_exits_2_and_writes_nothing(tmp_path):
    done = run("evaluate", "cohort.csv", "--target", "truth", "--out", "out", status=2)
    assert "Say which class is healthy" in done.stderr
    assert not (tmp_path / "out").exists()


def test_the_demo_goes_end_to_end(tmp_path):
    done, folder = run("demo"), tmp_path / "multialt-demo"
    diagnoses, learnt_from = pd.read_csv(folder / "diagnoses.csv"), pd.read_csv(folder / "breast_cancer.csv")
    assert len(diagnoses) + len(learnt_from) == 569
    assert not set(diagnoses["id"]) & set(learnt_from["id"])
    for outcome in ("healthy", "sick", "needs-exam"):
        assert re.search(rf"P\d+ +(benign|malignant) +{outcome} ", done.stdout)
    assert "multialt-demo/report.html" in done.stdout.splitlines()[-1]
    assert (folder / "report.html").exists()


def test_the_demo_opens_with_the_answer_and_fits_a_terminal(monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr(console, "progress_bar", lambda title: contextlib.nullcontext())
    lines = click.unstyle(run("demo").output).splitlines()
    assert lines[0].startswith("Of 455 patients")
    assert max(map(len, lines)) <= 80
    assert any(line.startswith("Warning: Some cells of area_error") for line in lines)


def test_the_commands_that_the_demo_offers_give_its_diagnoses(tmp_path, monkeypatch):
    offered = re.findall(r"^multialt (.+?)(?: > (.+))?$", run("demo").stdout, re.MULTILINE)
    monkeypatch.chdir("multialt-demo")
    diagnoses = tmp_path / "multialt-demo" / "diagnoses.csv"
    expected = diagnoses.read_bytes()
    diagnoses.unlink()
    for command, redirected in offered:
        done = run(*command.split())
        if redirected:
            (diagnoses.parent / redirected).write_text(done.stdout, encoding="utf-8")
    assert diagnoses.read_bytes() == expected


@pytest.mark.parametrize("name", ["model.multialt", "diagnoses.csv"])
def test_the_demo_replaces_no_file_of_the_users(tmp_path, name):
    (tmp_path / name).write_text("mine")
    done = CliRunner().invoke(main, ["demo", "--out", str(tmp_path)])
    assert (done.exit_code, (tmp_path / name).read_text()) == (2, "mine")
