"""Run the manual's code, and check that what comes from the code is up to date."""

import inspect
import itertools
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

import multialt
from multialt import DiagnosticEnsemble, testing
from multialt.cli import main
from multialt.config.json_schema import json_schema
from multialt.config.settings import load_config
from multialt.config.yaml_file import read_yaml
from multialt.registry import installed

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
SCHEMA = json_schema(installed().kinds)
GENERATE = runpy.run_path(str(ROOT / "docs" / "generate.py"))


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


def without_code(page):
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text(encoding="utf-8"))


def anchors(page):
    """GitHub's: a heading's text in lower case, without punctuation, hyphenated, and numbered if repeated."""
    found = set()
    for heading in re.findall(r"(?m)^#{1,6} +(.+?) *$", without_code(page)):
        text = re.sub(r"\[(.*?)\]\(.*?\)", r"\1", heading)
        slug = re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-")
        numbered = (f"{slug}-{number}" for number in itertools.count(1))
        found.add(next(each for each in itertools.chain([slug], numbered) if each not in found))
    return found


def broken_links(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)", without_code(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    return broken


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert broken_links(page) == []


def test_a_link_to_an_absent_heading_is_found(tmp_path):
    (tmp_path / "a.md").write_text(
        "# 1. A `rule`'s [cut-off](b.md), again\n## Twice\n## Twice\n```\n# code\n```\n"
    )
    good = ["a.md", "a.md#1-a-rules-cut-off-again", "a.md#twice-1", "#own"]
    bad = ["c.md", "a.md#twice-2", "a.md#code", "#twice"]
    (tmp_path / "b.md").write_text("# Own\n" + " ".join(f"[text]({link})" for link in good + bad))
    assert broken_links(tmp_path / "b.md") == bad


def test_generated_pages_are_up_to_date():
    for name, text in GENERATE["pages"]().items():
        assert (ROOT / "docs" / name).read_text(encoding="utf-8") == text, "run 'make docs'"


def test_the_python_page_has_every_exported_name():
    exported = {name.lower() for name in [*multialt.__all__, *testing.__all__]}
    assert exported - anchors(ROOT / "docs" / "python.md") == set()


@pytest.mark.parametrize(
    "name", [name for name, each in GENERATE["API"].items() if GENERATE["documented"](each)]
)
def test_docstrings_name_exactly_the_parameters(name):
    thing = GENERATE["API"][name]
    parameters = set(inspect.signature(thing).parameters)
    if thing is multialt.SequentialDiagnosis:
        parameters -= set(inspect.signature(DiagnosticEnsemble).parameters)
    assert set(GENERATE["documented"](thing)) == parameters


@pytest.mark.parametrize("estimator", [DiagnosticEnsemble, multialt.SequentialDiagnosis])
def test_the_python_page_has_every_fitted_attribute(estimator):
    page = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    fitted = [name for name in dir(estimator) if re.fullmatch(r"[a-z]\w+_", name)]
    assert fitted
    assert [name for name in fitted if f"- `{name}`" not in page] == []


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
