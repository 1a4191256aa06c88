import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from multialt.cli import main
from multialt.cohort.intake import Parts, read_cohort
from multialt.config.settings import load_config
from multialt.schema.schema import Column

AWKWARD = ["no", "1e3", "a: b", "#n", "[mmol/l]", 'say "x"', "věk", "esc\x1b", "null", "*x", "<<"]


@pytest.fixture
def cohort(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(30, len(AWKWARD))), columns=AWKWARD)
    frame = frame.assign(id=range(30), type=[1, 2, 3] * 10, sex=["f", "m"] * 15, y=["007", "no"] * 15)
    frame.to_csv(tmp_path / "cohort.csv", index=False)
    return tmp_path / "cohort.csv"


def init(path, *options):
    result = CliRunner().invoke(main, ["init", str(path), *options])
    assert result.exit_code == 0, result.output
    (path.parent / "elsewhere").mkdir(exist_ok=True)
    (path.parent / "elsewhere" / "study.yaml").write_bytes(result.stdout_bytes)
    return path.parent / "elsewhere" / "study.yaml"


def test_the_yaml_loads_and_gives_the_same_reading(cohort):
    options = [
        "--target",
        "Y",
        "--healthy",
        "007",
        "--ignore",
        "sex",
        "--subgroup",
        "sex",
        "--max-missed",
        "1e-5",
    ]
    config = load_config(init(cohort, *options))
    again, first = config.read_cohort(), read_cohort(cohort, Parts("y", ignore=["sex"]))
    assert (again.checksum, again.left_out, again.id_name) == (first.checksum, first.left_out, "id")
    assert list(config.data.columns) == [*AWKWARD, "type", "sex"]
    assert (config.data.healthy, config.data.subgroups, config.decision.max_missed) == ("007", ["sex"], 1e-5)


def test_a_role_can_be_corrected_and_the_comments_taken_up(cohort):
    file = init(cohort, "--target", "y")
    text = file.read_text("utf-8")
    assert "only 1, 2, 3: codes for categories?" in text
    assert load_config(file).data.healthy is None
    text = text.replace("type: numeric", "type: categorical").replace("# id: id", "id: id")
    file.write_text(text.replace("# alternatives", "alternatives").replace("#   -", "  -"), "utf-8")
    config = load_config(file)
    assert Column("type", ["1", "2", "3"]) in config.read_cohort().schema.columns
    assert (config.data.id, len(config.alternatives)) == ("id", 7)


def test_a_wide_file_with_no_header_gives_a_short_yaml(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(8, 300))).assign(y=[0, 1] * 4)
    frame.to_csv(tmp_path / "wide.csv", index=False, header=False)
    file = init(tmp_path / "wide.csv", "--no-header", "--target", "301", "--differential")
    assert len(file.read_text().splitlines()) < 50
    assert load_config(file).read_cohort().values.shape == (8, 300)


def test_an_unknown_healthy_label_lists_the_labels(cohort):
    result = CliRunner().invoke(main, ["init", str(cohort), "--target", "y", "--healthy", "well"])
    assert (result.exit_code, result.stdout) == (2, "")
    assert "one of 007 (15), no (15)" in result.stderr


def test_units_are_proposed_and_missing_codes_only_suggested(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"chol (mg/dL)": random.integers(150, 300, 60), "cigarettes": np.arange(60) * 7 % 20}
    )
    frame.iloc[:9, 0] = 0
    frame = frame.assign(job=["pilot", *["clerk"] * 29, *["nurse"] * 30], y=["a", "b", "c"] * 20)
    frame.to_csv(tmp_path / "cohort.csv", index=False)
    file = init(tmp_path / "cohort.csv", "--target", "y", "--healthy", "a", "--healthy", "b")
    text = file.read_text()
    assert (text.count("# missing: [0]"), "pilot" in text) == (1, False)
    cohort = load_config(file).read_cohort()
    assert cohort.schema.columns[0] == Column("chol (mg/dL)", label="chol", unit="mg/dL")
    assert (cohort.schema.columns[2].categories, list(cohort.classes)) == (["clerk", "nurse"], ["a", "c"])
    file.write_text(text.replace("# missing: [0]", "missing: [0]"))
    assert np.isnan(load_config(file).read_cohort().values[:, 0]).sum() == 9
