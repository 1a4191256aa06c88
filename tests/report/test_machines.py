"""A report on machines speaks of machines, and leaves the user's own words alone."""

import re

import numpy as np
import pytest
from click.testing import CliRunner

import multialt
from multialt.cli import main
from tests.evaluation.cohorts import evaluated, made_up
from tests.report.reading import page_text, word_tables, word_text

MEDICAL = re.compile(
    r".{0,40}(?<![\w-])(?:patients?|diseases?|exams?|hospitals?|sick)(?![\w-]).{0,40}", re.IGNORECASE
)
USERS = ["sick patient load", "pump disease", "exam hall"]
TWO = {"well": 70, "pump disease": 70}
PRICES = {"sick patient load": 1, "x1": 2, "x2": 3, "x3": 4}


def plant(counts, seed=1):
    table = made_up(counts, seed=seed).rename(columns={"x0": "sick patient load"})
    return table.assign(x2=table["x2"].mask(table.index % 9 == 0))


def medical_words(text):
    """What is left after the user's words, a file's name and the outcome `sick` as files spell it."""
    for kept in [*USERS, "patients.csv", "'sick'", "Ends sick"]:
        text = text.replace(kept, "")
    return MEDICAL.findall(re.sub(r"\bsick(?=\s+\d)", "", text))


@pytest.mark.parametrize(
    ("counts", "options"),
    [
        (TWO, {"alternatives": ["logistic"], "compare": ["x3"], "prevalence": 0.1, "repeats": 2}),
        (TWO | {"leak": 8}, {"time": "extra"}),
        ({"wear": 50, "pump disease": 50, "leak": 50}, {"costs": PRICES}),
        (TWO, {"costs": PRICES}),
        (TWO, {"site": "extra", "cutoffs_by": "extra"}),
        ({"well": 40, "pump disease": 6}, {"alternatives": ["lda", {"kind": "lda", "name": "twin"}]}),
    ],
)
def test_no_medical_word_is_left(counts, options, tmp_path):
    table = plant(counts)
    if "time" in options or "site" in options:
        table["extra"] = table.index if "time" in options else np.where(table.index % 2, "exam hall", "yard")
    result = evaluated(table, subject="machine", folds=2, out=tmp_path, **options)
    for text in (page_text(tmp_path), word_text(tmp_path), repr(result)):
        assert medical_words(text) == []
        assert "machines" in text
    assert "sick patient load" in page_text(tmp_path)
    assert "pump disease" in word_text(tmp_path)
    assert set(result.patients["outcome"].dropna()) <= {"healthy", "sick", "needs-exam"}


def test_a_saved_model_keeps_its_subject_in_the_terminal(tmp_path):
    evaluated(plant(TWO), subject="machine", folds=2).model.save(tmp_path / "model")
    outside = plant({"well": 40, "leak": 20}, seed=2)
    outside.assign(x1=outside["x1"] + 50).to_csv(tmp_path / "new.csv", index=False)
    words = [
        "validate",
        *(str(tmp_path / name) for name in ("model", "new.csv")),
        "--out",
        str(tmp_path / "out"),
    ]
    done = CliRunner().invoke(main, words, catch_exceptions=False)
    assert "of the machines could not be judged" in done.stderr
    assert medical_words(done.stdout + page_text(tmp_path / "out")) == []
    assert "inspection" in done.stdout
    alone = multialt.validate(tmp_path / "model", outside.query("truth == 'well'"), tmp_path / "out")
    assert alone.summary["missed"]["why"] == "there are no faulty machines"
    assert word_tables(tmp_path / "out")["Table 2. Outcomes against the reference standard."][1][0] == "sick"
