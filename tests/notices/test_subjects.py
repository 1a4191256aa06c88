"""With `subject: machine` our words change, and the user's do not."""

import re

import numpy as np
import pandas as pd
import pytest

from multialt import DiagnosticEnsemble, SequentialDiagnosis, load
from multialt.notices import Notice
from multialt.notices.notice import WORDINGS
from multialt.notices.subjects import in_words_of
from tests.samples import QUICK, normal_classes

CLINICAL = re.compile(r"\b(patient|disease|exam|nobody)s?\b", re.IGNORECASE)
COLUMNS = ["patient load", "exam score", "c", "d"]
LABELS = np.array(["fine", "tin disease", "sick bay leak"])
USERS_OWN = re.compile("|".join([*COLUMNS[:2], *LABELS]))


def table(counts, seed):
    X, y = normal_classes(counts, shift=2.5, seed=seed)
    return pd.DataFrame(X, columns=COLUMNS), LABELS[y]


@pytest.mark.parametrize(
    "model",
    [
        *(DiagnosticEnsemble(QUICK, rule=rule) for rule in ("budgeted-majority", "majority", "min-loss")),
        DiagnosticEnsemble([{"name": "b", "rule": "budgeted-majority", "alternatives": QUICK}]),
        SequentialDiagnosis(QUICK, costs=dict.fromkeys(COLUMNS, 1)),
    ],
)
def test_reasons_and_warnings_speak_of_machines(model, tmp_path, recwarn):
    new = table([60, 60, 60], seed=1)[0]
    new.loc[0, "patient load"] = 1e6
    new.loc[1, "exam score"] = np.nan
    plain = model.set_params(healthy="fine").fit(*table([100, 100, 12], seed=0)).diagnose(new)
    recwarn.clear()
    model.set_params(subject="machine").fit(*table([100, 100, 12], seed=0)).save(tmp_path / "m")
    loaded = load(tmp_path / "m")
    found = loaded.diagnose(new)
    said = " ".join([*found.reason, *loaded.warnings_, *(str(warning.message) for warning in recwarn)])
    assert CLINICAL.findall(USERS_OWN.sub("", said)) == []
    assert "machine faulty" in said
    assert list(map(USERS_OWN.findall, found.reason)) == list(map(USERS_OWN.findall, plain.reason))
    assert found.drop(columns="reason").equals(plain.drop(columns="reason"))


def test_no_wording_is_left_clinical():
    texts = [in_words_of("machine", wording.text) for wording in WORDINGS.values()]
    without_names = [re.sub(r"\{\w+|needs-exam", "", text) for text in texts]
    assert [text for text in without_names if CLINICAL.search(text)] == []


@pytest.mark.parametrize(
    ("among", "expected"),
    [
        ("sick patients", "faulty machines"),
        ("sick bay leak patients with room = patients", "sick bay leak machines with room = patients"),
    ],
)
def test_a_group_keeps_the_users_names(among, expected):
    notice = Notice.of("rare-disease", among=among, patients=3, tightest=0.25, budget=0.05)
    assert f"only 3 {expected}: the fault may" in str(notice.about("machine"))


def test_a_count_and_its_cause_are_reworded():
    notice = Notice.of(
        "not-judged-for",
        ["patient load"],
        count=2,
        cause="they are likelier sick than healthy at this prevalence",
    )
    assert str(notice.about("machine")).startswith(
        "2 machines could not be judged for patient load: they are likelier faulty"
    )
