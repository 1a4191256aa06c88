"""The default vote beside the stock vote, and tuned kernel Fisher beside tuned kernel peers."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import joblib
import numpy as np
from sklearn.datasets import make_classification
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import RidgeClassifierCV
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from benchmarks import cohorts, peers
from benchmarks.measuring import geometric_mean, seconds, show
from multialt import DiagnosticEnsemble, KernelFDA

COHORTS = ("heart_cleveland", "pima_diabetes", "cardiotocography", "ann_thyroid")
UNTUNED = ("indian_liver", "chronic_kidney", "mammographic_mass", "colon_alon")
SMALL = ("hepatitis", "new_thyroid", "vertebral_column", "seborrheic_dermatitis", "breast_cancer_wisconsin")
_MULTIALT = [sys.executable, "-m", "multialt"]
_STOCK_FIT = """
import joblib, pandas, sys; from benchmarks.peers import stock_vote
X = pandas.read_csv(sys.argv[1]); y = X.pop("state")
joblib.dump(stock_vote(X.shape[1]).fit(X, y), sys.argv[2])
"""
_STOCK_PREDICT = """
import joblib, pandas, sys
pandas.Series(joblib.load(sys.argv[1]).predict(pandas.read_csv(sys.argv[2]))).to_csv(sys.argv[3])
"""


def _cell(ours: float, theirs: float) -> str:
    unit, factor = ("ms", 1000) if theirs < 0.2 else ("s", 1)
    return f"{theirs / ours:.1f}x ({ours * factor:.3g} / {theirs * factor:.3g} {unit})"


def _vote(case: cohorts.Case) -> list[list[float]]:
    _, X, y = case
    ours, stock = DiagnosticEnsemble(healthy="healthy"), peers.stock_vote(X.shape[1])
    many = X.sample(10_000, replace=True, random_state=0)
    fit = seconds(lambda: ours.fit(X, y), lambda: stock.fit(X, y), budget=5)
    gapped = many.assign(**{X.select_dtypes("number").columns[0]: np.nan})
    decided = ours.diagnose(gapped)["outcome"].to_numpy() != "needs-exam"  # so the guard makes a second pass

    def singly(table) -> list[float]:
        ones = [table.iloc[[row]] for row in range(20)]
        times = seconds(lambda: [*map(ours.diagnose, ones)], lambda: [*map(stock.predict, ones)])
        return [each / len(ones) for each in times]

    return [
        fit,
        singly(many),
        singly(gapped[decided]),
        seconds(lambda: ours.diagnose(many), lambda: stock.predict(many)),
    ]


def _votes(data: Path, names: tuple[str, ...]) -> Iterator[list[str]]:
    ratios = []
    cases = {case[0]: case for case in [*cohorts.eleven(data), *cohorts.others(data)]}
    for name in names:
        case = cases[name]
        times = _vote(case)
        ratios.append([theirs / ours for ours, theirs in times])
        yield [f"{name}, {len(case[1]):,} rows", *(_cell(*pair) for pair in times)]
    yield ["geometric mean", *(f"{geometric_mean(column):.1f}x" for column in zip(*ratios, strict=True))]


def _kernels(rows: int) -> list[str]:
    X, y = make_classification(rows + 5000, 20, n_informative=8, flip_y=0.05, random_state=rows)
    X, test = scale(X), slice(rows, None)
    if rows <= 10_000:
        grid = {"gamma": np.geomspace(0.1, 10, 5) / 20, "C": np.geomspace(0.03, 100, 8)}
        name, peer = "GridSearchCV of SVC", GridSearchCV(SVC(), grid, scoring="roc_auc", n_jobs=-1)
    else:
        ridge = RidgeClassifierCV(np.geomspace(1e-4, 100, 8))
        name, peer = (
            "Nystroem + RidgeClassifierCV",
            make_pipeline(Nystroem(n_components=1000, random_state=0), ridge),
        )
    models = KernelFDA(), peer
    times = seconds(*(lambda model=model: model.fit(X[:rows], y[:rows]) for model in models), budget=4)
    areas = [f"{roc_auc_score(y[test], model.decision_function(X[test])):.4f}" for model in models]
    return [f"{rows:,}", name, _cell(*times), " / ".join(areas)]


def _commands(*lines: list[object]) -> str:
    def runner(line: list[object]):
        return lambda: subprocess.run(list(map(str, line)), check=True, capture_output=True)

    return _cell(*seconds(*map(runner, lines), budget=6))


def _command_line(data: Path, folder: Path) -> Iterator[list[str]]:
    yield [
        "--help",
        "importing sklearn.ensemble",
        _commands([*_MULTIALT, "--help"], [sys.executable, "-c", "import sklearn.ensemble"]),
    ]
    table, patients, ours, stock, out = (
        folder / n for n in ("c.csv", "p.csv", "m.multialt", "m.joblib", "d.csv")
    )
    for name in COHORTS[::3]:
        _, X, y = cohorts.cohort(data, name)
        X.assign(state=y).to_csv(table, index=False)
        fit = [*_MULTIALT, "fit", table, "--target", "state", "--healthy", "healthy", "--out", ours]
        yield [
            f"fit, {name}",
            "a script of the stock vote",
            _commands(fit, [sys.executable, "-c", _STOCK_FIT, table, stock]),
        ]
        for rows in (1, 100_000):
            X.sample(rows, replace=True, random_state=0).to_csv(patients, index=False)
            lines = (
                [*_MULTIALT, "diagnose", ours, patients, "--out", out],
                [sys.executable, "-c", _STOCK_PREDICT, stock, patients, folder / "theirs.csv"],
            )
            yield [f"diagnose, {name}, {rows:,}", "the same", _commands(*lines)]


def run(data: Path) -> None:
    joblib.Parallel(n_jobs=2)(
        joblib.delayed(peers.stock_vote)(1) for _ in range(4)
    )  # start the peers' workers
    header = ["Cohort", "Fit", "One patient", "One with a blank", "10,000 patients"]
    show("The default against the stock vote: ratio (ours / theirs)", header, _votes(data, COHORTS))
    show("The same on other cohorts", header, _votes(data, UNTUNED))
    show("The same on small cohorts", header, _votes(data, SMALL))
    show("Tuned KernelFDA", ["Rows", "Peer", "Fit", "Test AUC"], map(_kernels, (300, 1000, 3000, 100_000)))
    with tempfile.TemporaryDirectory() as folder:
        show(
            "The command line, imports included",
            ["Command", "Peer", "Ratio"],
            _command_line(data, Path(folder)),
        )
