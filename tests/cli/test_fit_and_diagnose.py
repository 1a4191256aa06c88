import io
import os
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from multialt.cli import main
from tests.samples import clinic, fitted

X, y = clinic()
DATA = ["cohort.csv", "--target", "state", "--healthy", "well"]


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X.assign(state=y, id=[f"{i:04}" for i in range(len(X))]).to_csv("cohort.csv", index=False)


def test_fit_then_diagnose_gives_what_the_model_in_memory_gives():
    result = run("fit", *DATA, "--id", "id", "--max-missed", "0.02", "--out", "m")
    assert "2.0%" in result.stdout
    assert "upper bound" in result.stdout
    shown = pd.read_csv(io.StringIO(run("diagnose", "m", "cohort.csv").stdout), dtype={"id": str})
    expected = fitted(X, y, None, healthy="well", max_missed=0.02).diagnose(X)
    assert list(shown) == ["id", *expected]
    assert shown["id"][7] == "0007"
    assert list(shown["reason"]) == list(expected["reason"])
    assert shown["probability"].to_numpy() == pytest.approx(expected["probability"], rel=1e-5)


def test_one_patient_with_decimal_commas(tmp_path):
    run("fit", *DATA, "--out", "m")
    (tmp_path / "p.csv").write_text("PAIN;sex;marker;glucose;age\ndull;Male;0,8;85;\n")
    assert run("diagnose", "m", "p.csv", "--out", "d.xlsx").exit_code == 0
    assert pd.read_excel("d.xlsx", engine="calamine").loc[0, ["patient", "outcome"]].tolist() == [
        1,
        "healthy",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fit", "cohort.csv", "--target", "state", "--out", "m"], "Say which class is healthy"),
        (["fit", "cohort.csv", "--out", "m"], "glucose"),
        (["fit", "--target", "state", "--out", "m"], "Name the cohort"),
        (["fit", *DATA, "--differential", "--out", "m"], "not both"),
        (["fit", *DATA, "--out", "./cohort.csv"], "is an input file"),
        (["fit", *DATA[:-1], "[b]\x1b[2J", "--out", "m"], r"'[b]\x1b[2J'"),
        (["diagnose", "cohort.csv", "cohort.csv"], "not a multialt model"),
    ],
)
def test_a_mistake_exits_2_with_its_cause(arguments, message):
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_plugins_lists_kinds_with_packages_and_options():
    line = next(line for line in run("plugins").stdout.splitlines() if "kfda" in line)
    assert "multialt" in line
    assert "kernel, width" in line


def test_help_imports_no_numerics():
    code = "import sys, multialt.cli; print({'numpy', 'pydantic', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_piped_output_is_utf_8_in_any_locale():
    run("fit", *DATA, "--out", "m")
    X[:1].assign(pain="тупая").to_csv("p.csv", index=False)
    command = [sys.executable, "-m", "multialt", "diagnose", "m", "p.csv"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "'тупая' was not seen" in done.stdout.decode()


@pytest.mark.parametrize("out", ["d.csv", "d.tsv", "d.xlsx"])
def test_only_an_earlier_result_is_replaced_and_it_keeps_its_mode(tmp_path, out):
    for command in (["fit", *DATA, "--out", "m"], ["diagnose", "m", "cohort.csv", "--out", out]):
        path = tmp_path / command[-1]
        path.write_text("my thesis")
        assert "--force" in run(*command).stderr
        assert path.read_text() == "my thesis"
        assert run(*command, "--force").exit_code == 0
        path.chmod(0o600)
        assert run(*command).exit_code == 0
        assert path.stat().st_mode & 0o777 == 0o600
    assert "is an input file" in run("diagnose", "m", "cohort.csv", "--out", "cohort.csv", "--force").stderr


def test_a_result_with_somebodys_remarks_is_theirs():
    run("fit", *DATA, "--out", "m")
    run("diagnose", "m", "cohort.csv", "--out", "d.csv")
    pd.read_csv("d.csv").assign(remark="phoned").to_csv("d.csv", index=False)
    assert run("diagnose", "m", "cohort.csv", "--out", "d.csv").exit_code == 2


def test_an_id_that_was_asked_for_must_be_there():
    run("fit", *DATA, "--out", "m")
    assert "no column 'mrn'" in run("diagnose", "m", "cohort.csv", "--id", "mrn").stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_standard_output_gets_a_message():
    run("fit", *DATA, "--out", "m")
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "multialt", "diagnose", "m", "cohort.csv"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert done.stderr.endswith("Error: Cannot write the output: No space left on device.\n")


@pytest.mark.skipif(sys.platform == "win32", reason="SIGTERM cannot be caught")
def test_sigterm_leaves_no_draft(tmp_path):
    run("fit", *DATA, "--out", "m")
    pd.concat([X] * 400).to_csv("many.csv", index=False)
    (out := tmp_path / "out").mkdir()
    command = [sys.executable, "-m", "multialt", "diagnose", "m", "many.csv", "--out", "out/d.xlsx"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(out)}) as child:
        while child.poll() is None and not list(out.glob("*/*")):
            time.sleep(0.02)
        child.terminate()
    assert (child.returncode, list(out.iterdir())) == (143, [])


def test_a_file_in_other_units_names_and_codes_gives_the_same_diagnoses():
    run("fit", *DATA, "--out", "m")
    away = pd.read_csv("cohort.csv", dtype={"id": str}).rename(columns={"glucose": "GLU", "id": "Kennung"})
    away = away.assign(GLU=away["GLU"] / 18.016, sex=away["sex"].str[0], marker=away["marker"].fillna(-9))
    away.to_csv("away.csv", index=False)
    assert "glucose: {from: COLUMN}" in run("diagnose", "m", "away.csv").stderr
    Path("map.yaml").write_text(
        "columns:\n  glucose: {from: GLU, factor: 18.016}\n  sex: {values: {m: male, f: female}}\n"
        "  marker: {missing: [-9]}\n  id: {from: Kennung}\n"
    )
    mapped = run("diagnose", "m", "away.csv", "--map", "map.yaml")
    assert (mapped.exit_code, mapped.stdout) == (0, run("diagnose", "m", "cohort.csv").stdout)
