"""Writing the files: all or none, and never over an input."""

import pytest

import multialt
from multialt.errors import OutputError
from multialt.report import figures, result
from tests.evaluation.cohorts import evaluated, made_up


@pytest.fixture
def evaluation(monkeypatch):
    monkeypatch.setattr(figures, "pictures", lambda summary: {})
    return evaluated(made_up({"well": 30, "ill": 30}), folds=2)


def test_an_interruption_leaves_the_earlier_files(evaluation, tmp_path, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    evaluation.write(tmp_path)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    evaluation.summary["rows"] = 1
    monkeypatch.setattr(result, "write_table", interrupt)
    with pytest.raises(KeyboardInterrupt):
        evaluation.write(tmp_path)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_an_earlier_runs_figure_is_removed_and_the_users_own_is_not(evaluation, tmp_path):
    (tmp_path / "figures").mkdir()
    for name in ("decision-curve.svg", "mine.svg"):
        (tmp_path / "figures" / name).write_text("")
    evaluation.write(tmp_path)
    assert [file.name for file in (tmp_path / "figures").iterdir()] == ["mine.svg"]


def test_the_cohort_is_never_overwritten(tmp_path):
    cohort = tmp_path / "patients.csv"
    made_up({"well": 30, "ill": 30}).to_csv(cohort, index=False)
    before, options = cohort.read_bytes(), {"target": "truth", "healthy": "well", "alternatives": ["lda"]}
    with pytest.raises(OutputError, match="is an input file"):
        multialt.evaluate(cohort, out=tmp_path, **options)
    with pytest.raises(OutputError, match="is an input file"):
        multialt.evaluate(cohort, **options).write(tmp_path)
    with pytest.raises(OutputError, match="is a file"):
        multialt.evaluate(cohort, out=cohort / "results", **options)
    assert cohort.read_bytes() == before


@pytest.mark.parametrize("name", ["patients.csv", "summary.json", "report.html"])
def test_only_an_earlier_result_is_replaced(evaluation, tmp_path, name):
    evaluation.write(tmp_path)
    evaluation.write(tmp_path)
    (tmp_path / name).write_text("id,age\n7,50\n")
    with pytest.raises(OutputError, match=f"{name} is not an earlier result"):
        evaluation.write(tmp_path)
    assert (tmp_path / name).read_text() == "id,age\n7,50\n"
