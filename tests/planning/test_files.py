"""The command, the page, and the YAML that fits the panel."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import multialt
from multialt.cli import main
from multialt.cli.plan import plan
from multialt.errors import OutputError
from tests.evaluation.cohorts import evaluated, made_up
from tests.planning.plans import TABLE, planned

SEXES = np.random.default_rng(0).choice(["f", "m"], len(TABLE))
BLOCKS = """
data: {ranges: {x0: [-9, 9], x3: [-9, 9]}, columns: {x4: numeric}}
alternatives:
  - {kind: lda, features: [x0, x1]}
  - {name: rest, alternatives: [{kind: bayes, features: [x2, x3]}]}
"""


def run(command, *arguments):
    done = CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


@pytest.mark.parametrize(
    ("settings", "always"),
    [
        ("alternatives: [lda]", []),
        ("{alternatives: [lda], sequential: {costs: prices.csv}}", []),
        ("{alternatives: [lda], decision: {cutoffs_by: sex}}", ["sex"]),
        (BLOCKS, []),
    ],
)
def test_the_yaml_fits_the_panel_and_needs_no_other_column(settings, always, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = TABLE.assign(sex=SEXES, copy=TABLE["x4"], **{"no: 'so' #1": TABLE["x3"] ** 2})
    table.to_csv("cohort.csv", index=False)
    pd.DataFrame({"feature": table.columns, "cost": 1}).to_csv("prices.csv", index=False)
    (tmp_path / "own.yaml").write_text(settings)
    shown = run(plan, "cohort.csv", "--target=truth", "--healthy=well", "--config=own.yaml", "--out=a/b")
    summary = json.loads((tmp_path / "a/b/summary.json").read_text())
    panel = next(each["measurements"] for each in summary["panels"] if each["size"] == summary["recommended"])
    assert panel[: len(always) + 1] == [*always, "x0"]
    assert len(panel) < 4
    assert ", ".join(panel) in shown

    monkeypatch.chdir(tmp_path / "a")
    run(main, "fit", "--config", "b/panel.yaml", "--out", "model")
    assert set(multialt.load("model").schema_.names) == set(panel)
    table[panel].to_csv("new.csv", index=False)
    diagnosed = run(main, "diagnose", "model", "new.csv")
    assert min(diagnosed.count(",sick,"), diagnosed.count(",healthy,")) > 50


def test_the_config_goes_straight_into_evaluate():
    assert multialt.evaluate(TABLE, planned().config).summary["features"] == ["x0"]


def test_a_table_from_python_is_not_given_the_configured_path():
    result = planned(config={"data": {"path": "other.csv"}})
    assert "path" not in result.summary["rerun"]["config"]["data"]
    assert result.config.data.path is None


def test_a_plan_replaces_only_a_plan(tmp_path):
    result = planned(out=tmp_path / "plan")
    planned(made_up({"well": 40, "ill": 40}, gap=0), out=tmp_path / "plan")
    assert not (tmp_path / "plan/panel.yaml").exists()
    with pytest.raises(OutputError, match=r"summary\.json"):
        evaluated(TABLE, out=tmp_path / "plan")

    evaluated(TABLE, out=tmp_path / "evaluation")
    with pytest.raises(OutputError, match=r"summary\.json"):
        result.write(tmp_path / "evaluation")
    (tmp_path / "panel.yaml").write_text("mine")
    with pytest.raises(OutputError, match=r"panel\.yaml"):
        result.write(tmp_path)
    assert (tmp_path / "panel.yaml").read_text() == "mine"


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (TABLE[["x0", "truth"]], {}),
        (TABLE, {"rule": "majority"}),
        (TABLE, {"costs": dict.fromkeys(TABLE.columns[:5], 0)}),
        (TABLE.assign(site=SEXES), {"site": "site"}),
        (TABLE.assign(day=range(len(TABLE))), {"time": "day"}),
        (made_up({"well": 4, "ill": 3}), {}),
        (made_up({"a": 40, "b": 40, "c": 30}), {}),
    ],
)
def test_unusual_plans_have_a_page(table, options, tmp_path):
    page = planned(table, **options).write(tmp_path).read_text()
    assert page.count("<svg") == 2
    assert not {"None", "nan"} & set(page.replace(">", " ").replace("<", " ").split())


def test_the_page_fits_a_phone_and_keeps_names_as_text(browser, tmp_path):
    name = "<script>alert(1)</script>" + "_long" * 12
    report = planned(TABLE.rename(columns={"x0": name})).write(tmp_path)
    page = browser.new_page(viewport={"width": 360, "height": 700})
    page.goto(report.as_uri())
    assert name in page.inner_text("#answer")
    assert "extrapolated" in page.inner_text("#sizes")
    assert page.evaluate("document.scripts.length") == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_plan_for_machines_keeps_only_the_users_own_patients(tmp_path):
    table = made_up({"well": 80, "a": 60, "b": 30}, gap=3).rename(columns={"x0": "{patient} x"})
    page = planned(table, subject="machine").write(tmp_path).read_text()
    assert "{patient} x" in page
    assert not re.search("patient|disease", page.replace("{patient} x", ""), re.IGNORECASE)
