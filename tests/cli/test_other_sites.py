"""`adapt`, and the record that `--record` adds to."""

import json
import re

import pandas as pd
import pytest
from click.testing import CliRunner

import multialt
from multialt.cli import main
from tests.samples import clinic


def run(command, status=0):
    done = CliRunner().invoke(main, command.split(), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return " ".join(done.output.split())


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """At the second site the sick have a lower glucose, which no shift test can tell from a healthier mix."""
    monkeypatch.chdir(tmp_path)
    X, y = clinic(300)
    X.assign(state=y).to_csv("first.csv", index=False)
    X, y = clinic(400, seed=1)
    X.assign(glucose=X["glucose"] - 14 * (y == "ill"), state=y).to_csv("second.csv", index=False)
    run("fit first.csv --target state --healthy well --out first.multialt")
    return tmp_path


def test_a_recorded_breach_is_shown_until_the_model_is_adapted(folder):
    assert "was measured" not in run("diagnose first.multialt second.csv")
    run("validate first.multialt second.csv --record first.multialt --out check")
    missed = json.loads((folder / "check" / "summary.json").read_text())["missed"]["value"]
    told = f"at most 5.0% missed, but {missed:.1%} was measured when the model was validated on 400 patients"
    assert f"{told} of second.csv" in run("diagnose first.multialt second.csv")

    original = (folder / "first.multialt").read_bytes()
    said = run("adapt first.multialt second.csv --out local.multialt")
    before, after = re.search(r"missed ([\d.]+)% \(.*?\), broken ([\d.]+)%", said).groups()
    assert before == f"{100 * missed:.1f}"
    assert float(after) < 7
    assert (folder / "first.multialt").read_bytes() == original
    assert "was measured" not in run("diagnose local.multialt second.csv")
    events = multialt.load("local.multialt").history_
    assert [(each["kind"], each["where"]) for each in events] == [
        ("fitted", "first.csv"),
        ("validated", "second.csv"),
        ("adapted", "second.csv"),
    ]
    assert f"{100 * events[-1]['rates'][0]['value']:.1f}" == after


def test_validating_on_the_patients_of_the_adaptation_is_called_flattering(folder):
    run("adapt first.multialt second.csv --out local.multialt")
    assert "flatter" in run("validate local.multialt second.csv --out check")


def test_adapt_never_writes_over_its_model(folder):
    original = (folder / "first.multialt").read_bytes()
    run("adapt first.multialt second.csv --out first.multialt --force", status=2)
    assert (folder / "first.multialt").read_bytes() == original


def test_an_evaluation_is_recorded_only_in_the_model_that_it_measured(folder):
    evaluate = "evaluate first.csv --target state --healthy well --out results"
    run(f"{evaluate} --record first.multialt")
    assert [each["kind"] for each in multialt.load("first.multialt").history_] == ["fitted", "evaluated"]
    original = (folder / "first.multialt").read_bytes()
    assert "another model" in run(f"{evaluate} --ignore marker --record first.multialt", status=2)
    run(f"{evaluate} --record second.csv", status=2)
    assert (folder / "first.multialt").read_bytes() == original
    assert (folder / "second.csv").read_text().startswith("age")


@pytest.mark.parametrize(
    "command",
    ["diagnose first.multialt coded.csv --out d.csv", "validate first.multialt coded.csv --out check"],
)
def test_categories_spelt_otherwise_get_a_map_to_complete(folder, command):
    table = pd.read_csv("second.csv")
    table.assign(sex=table["sex"].str[0].str.upper()).to_csv("coded.csv", index=False)
    said = CliRunner().invoke(main, command.split()).stderr
    assert "blank in" not in said
    start = re.search(r"^columns:\n(  .*\n)+", said, re.MULTILINE)[0]
    assert "# female, male," in start
    (folder / "map.yaml").write_text(start.replace("M: CATEGORY", "M: male").replace("CATEGORY", "female"))
    assert "CATEGORY" not in run(f"{command} --map map.yaml")
    mapped = run("diagnose first.multialt coded.csv --map map.yaml")
    assert mapped == run("diagnose first.multialt second.csv")


def test_adapting_again_on_the_same_patients_says_that_the_first_rates_are_not_held_out(folder):
    assert "not held out" not in run("adapt first.multialt second.csv --out local.multialt")
    assert "not held out" in run("adapt local.multialt second.csv --out again.multialt")


def test_cutoffs_by_site_are_for_evaluation_alone(folder):
    """The saved model would have pooled cut-offs, beside the rates of models adapted to each site."""
    pd.read_csv("second.csv").assign(site=["north", "south"] * 200).to_csv("both.csv", index=False)
    (folder / "c.yaml").write_text("decision: {cutoffs_by: site}")
    options = "both.csv --target state --healthy well --site site --config c.yaml"
    assert "no single model" in run(f"evaluate {options} --record m --out results", status=2)
    assert "'multialt adapt' at each" in run(f"fit {options} --out m", status=2)
    assert not (folder / "m").exists()
