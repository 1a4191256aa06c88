"""Try to get patients back from every array in a model file."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import multialt
from multialt.checks.fingerprints import Fingerprints
from multialt.cli import main
from multialt.schema.preparation import Preparation
from tests.samples import fitted

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
RNG = np.random.default_rng(0)
y = np.repeat([0, 1], 75)
X = pd.DataFrame(np.exp(0.3 * RNG.normal(size=(150, 30)) + 0.2 * y[:, None])).add_prefix("x")
X["rare"] = np.where(np.arange(150) == 3, 7.77, np.arange(150) % 3 / 100)  # one patient stands out


def arrays_of(model, folder):
    model.save(folder / "model")
    with zipfile.ZipFile(folder / "model") as archive:
        arrays = [
            np.load(io.BytesIO(archive.read(name))) for name in archive.namelist() if name.endswith("npy")
        ]
    return [array for array in arrays if array.dtype == float]


def best_likeness(arrays):
    """The highest correlation of any vector in the file with any patient's deviation, raw or prepared."""
    values = X.to_numpy()
    prepared = Preparation(list(range(31))).fit(values, np.zeros(31, int)).transform(values)
    vectors = [
        np.moveaxis(array, axis, -1).reshape(-1, 31)[:, :30]
        for array in arrays
        for axis in range(array.ndim)
        if array.shape[axis] == 31
    ]
    vectors = np.concatenate(vectors)
    vectors = vectors[np.isfinite(vectors).all(axis=1) & (vectors.std(axis=1) > 0)]
    rows = np.vstack([values, values - values.mean(axis=0), prepared])[:, :30]
    return np.abs(np.corrcoef(vectors, rows)[: len(vectors), len(vectors) :]).max()


@pytest.mark.parametrize("priced", [False, True])
def test_a_default_model_holds_no_row_and_nobodys_value(priced, tmp_path):
    model = multialt.DiagnosticEnsemble(healthy=0)
    if priced:
        model = multialt.SequentialDiagnosis(healthy=0, costs=dict.fromkeys(X, 1), evidence="vote")
    arrays = arrays_of(model.fit(X, y), tmp_path)
    assert not multialt.load(tmp_path / "model").keeps_rows_
    assert best_likeness(arrays) < 0.9
    own = np.append(X.to_numpy()[:, :30], 7.77)
    assert not np.isin(np.concatenate([array.ravel() for array in arrays]).round(9), own.round(9)).any()


@pytest.mark.parametrize("kind", ["knn", "kfda", {"kind": "svm", "kernel": "gaussian"}])
def test_a_model_that_gives_rows_back_says_so(kind, tmp_path):
    model = fitted(X, y, [kind], healthy=0)
    assert model.keeps_rows_
    assert best_likeness(arrays_of(model, tmp_path)) > 0.99


@pytest.mark.parametrize(
    ("rows", "says"),
    [
        (slice(None), "no patient's row"),
        (slice(60, 88), "can be recovered"),
        (slice(78), "under five patients"),
    ],
)
def test_fit_says_which_kind_it_saved(rows, says, tmp_path):
    X.assign(state=y)[rows].to_csv(tmp_path / "cohort.csv", index=False)
    arguments = [str(tmp_path / "cohort.csv"), "--target=state", "--healthy=0", f"--out={tmp_path / 'model'}"]
    assert says in CliRunner().invoke(main, ["fit", *arguments]).stdout


def test_fingerprints_show_an_overlap_and_confirm_no_single_patient():
    values = np.random.default_rng(1).normal(size=(3000, 5))
    known = Fingerprints.of(values[:300])
    assert known.share_in(values[150:600]) == pytest.approx(0.5, abs=0.1)
    assert known.share_in(values[300:]) == 0
    assert len(known.marks) / known.slots > 0.2
    assert not any(known.share_in(row[None]) for row in values[:300])
