"""Run the manual's code, and check that what comes from the code is up to date."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from click.testing import CliRunner
from sklearn.datasets import load_breast_cancer

from multialt import DiagnosticEnsemble
from multialt.cli import main
from multialt.config.json_schema import json_schema
from multialt.config.settings import load_config
from multialt.config.yaml_file import read_yaml
from multialt.registry import installed

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
SCHEMA = json_schema(installed().kinds)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    X = X.rename(columns=lambda name: name.replace(" ", "_"))
    X.insert(0, "id", [f"P{row:03}" for row in X.index])
    X.assign(diagnosis=y.map({0: "malignant", 1: "benign"})).to_csv(tmp_path / "cohort.csv", index=False)
    X[15:25].to_csv(tmp_path / "patients.csv", index=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    return tmp_path


def check_config(path):
    load_config(path)
    jsonschema.validate(read_yaml(path), SCHEMA)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(  # the plugin tutorial has a test of its own, which also installs its package
    "page", [p for p in PAGES if p.name != "plugins.md" and BLOCK.search(p.read_text())], ids=lambda p: p.name
)
def test_the_code_runs(page, folder):
    names = {}
    for language, title, code in BLOCK.findall(page.read_text()):
        if title or language == "yaml":
            (folder / (title or "block.yaml")).write_text(code)
        if language == "yaml" and not title.endswith("map.yaml"):
            check_config(folder / (title or "block.yaml"))
        elif language == "python":
            exec(code, names)
        elif language == "sh":
            done = subprocess.run(["sh", "-e", "-c", code], capture_output=True, text=True)
            assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_generated_pages_are_up_to_date():
    for name, text in runpy.run_path(str(ROOT / "docs" / "generate.py"))["pages"]().items():
        assert (ROOT / "docs" / name).read_text() == text, "run 'make docs'"


@pytest.mark.parametrize("config", sorted((ROOT / "configs").glob("*.yaml")), ids=lambda path: path.name)
def test_each_config_runs(config, folder):
    check_config(config)
    arguments = ["cohort.csv", "--target", "diagnosis", "--healthy", "benign", "--config", str(config)]
    assert CliRunner().invoke(main, ["fit", *arguments, "--out", "m"]).exit_code == 0
    assert ",sick," in CliRunner().invoke(main, ["diagnose", "m", "patients.csv"]).stdout


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_default_config_is_the_default():
    X, y = load_breast_cancer(return_X_y=True)
    written = DiagnosticEnsemble.from_config(ROOT / "configs" / "default.yaml").set_params(healthy=1)
    assert written.fit(X, y).diagnose(X).equals(DiagnosticEnsemble(healthy=1).fit(X, y).diagnose(X))


@pytest.mark.parametrize(
    "wrong",
    [
        {"data": {"helthy": 1}},
        {"alternatives": ["bays"]},
        {"alternatives": [{"kind": "lda", "ridge": "x"}]},
        {"decision": {"quorum": 2}},
    ],
)
def test_the_schema_catches_mistakes(wrong):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(wrong, SCHEMA)
