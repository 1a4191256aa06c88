"""The tutorial in docs/plugins.md, followed to the letter, and the rules for the packages in plugins/."""

import ast
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import multialt

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?( append)?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def run(line, folder):
    """Run one of the tutorial's commands, but install offline and into a folder of its own."""
    program, *arguments = shlex.split(line)
    site = folder.parent / "site"
    if program == "pip":
        assert arguments == ["install", "-e", "."]
        offline = ["--no-index", "--no-build-isolation", "--no-deps", "--no-cache-dir"]
        arguments = ["install", *offline, "--upgrade", "--target", str(site), "."]
    command = [sys.executable, "-P", *([] if program == "python" else ["-m", program]), *arguments]
    environment = os.environ | {"PYTHONPATH": str(site), "COLUMNS": "200"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{line}\n{done.stdout}\n{done.stderr}"
    return done.stdout + done.stderr


def test_the_tutorial_leads_from_an_empty_folder_to_a_diagnosis(tmp_path):
    folder, shown = tmp_path / "plugin", {}
    for language, name, append, text in BLOCK.findall((ROOT / "docs/plugins.md").read_text(encoding="utf-8")):
        if name:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("a" if append else "w", encoding="utf-8") as file:
                file.write(text)
        else:
            assert language == "sh"
            shown |= {line: run(line, folder) for line in text.splitlines()}

    assert re.search(r"nearest-median\W+multialt-median 0\.1\.0\W+cap", shown["multialt plugins"])
    summary = json.loads((folder / "results/summary.json").read_text(encoding="utf-8"))
    assert "nearest-median" in summary["alternatives"]
    assert summary["auc"]["value"] > 0.97
    sick = pd.read_csv(folder / "cohort.csv").diagnosis == "malignant"
    votes = pd.read_csv(folder / "diagnoses.csv")["vote_nearest-median"]
    assert (votes[sick] == "sick").mean() > 0.8 < (votes[~sick] == "healthy").mean()
    extras = pd.read_csv(folder / "extras.csv")
    assert extras.probability[extras.outcome == "healthy"].max() < 0.01
    assert extras.probability[extras.outcome == "sick"].min() > 0.9
    assert "keep no error budget" in shown["multialt fit --config extras.yaml --out extras.multialt"]

    missing = r"needs the alternative 'nearest-median' .* Install multialt-median==0\.1\.0"
    with pytest.raises(multialt.MultialtError, match=missing):
        multialt.load(folder / "median.multialt")


@pytest.mark.parametrize(
    "source", sorted(ROOT.glob("plugins/*/src/*/*.py")), ids=lambda path: path.parent.name
)
def test_the_example_plugins_use_public_names_only(source):
    nodes = list(ast.walk(ast.parse(source.read_text(encoding="utf-8"))))
    imports = [ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
    used = {n.attr for n in nodes if isinstance(n, ast.Attribute) and ast.unparse(n.value) == "multialt"}
    assert [line for line in imports if "multialt" in line] == ["import multialt"]
    assert {"hookimpl"} <= used <= set(multialt.__all__)
