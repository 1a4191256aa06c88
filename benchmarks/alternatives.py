"""Each alternative's fit and prediction beside its nearest scikit-learn counterpart, on one thread.

A fit is the public `fit` of both. Where ours also yields held-out scores or tunes itself, the counterpart is
made to do that in its cheapest way, and its name says so.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, RidgeClassifierCV, SGDClassifier
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from benchmarks.measuring import seconds, show
from multialt import registry
from multialt.arrays import Floats, Ints

_COLUMNS = 20
_RIDGES = np.logspace(-3, 4, 15)  # as many as ours try


def _fit(peer: Any, X: Floats, y: Ints) -> None:
    peer.fit(X, y)


def _fit_and_folds(peer: Any, X: Floats, y: Ints) -> None:
    cross_val_predict(peer.fit(X, y), X, y, method="decision_function")


def _fit_and_neighbours(peer: Any, X: Floats, y: Ints) -> None:
    peer.fit(X, y).predict_proba(None)


@dataclass
class Match:
    kind: str
    options: dict[str, Any]
    name: str
    peer: Any
    fit: Callable[[Any, Floats, Ints], None] = _fit


def _matches(rows: int) -> list[Match]:
    perceptron = {"learning_rate": "constant", "eta0": 1, "max_iter": 20, "tol": None, "average": True}
    forest = {"n_estimators": 10, "max_depth": 6, "random_state": 0}
    features = Nystroem(gamma=1 / 32, n_components=min(rows, 500), random_state=0)
    return [
        Match("lda", {}, "LinearDiscriminantAnalysis, 5 folds", LinearDiscriminantAnalysis(), _fit_and_folds),
        Match(
            "kfda",
            {"width": 4.0, "landmarks": 500},
            "Nystroem, RidgeClassifierCV",
            make_pipeline(features, RidgeClassifierCV(_RIDGES)),
        ),
        Match(
            "bayes",
            {},
            "QuadraticDiscriminantAnalysis, 5 folds",
            QuadraticDiscriminantAnalysis(),
            _fit_and_folds,
        ),
        Match("min-distance", {}, "NearestCentroid", NearestCentroid()),
        Match(
            "knn",
            {"k": 15},
            "KNeighborsClassifier, leave-one-out",
            KNeighborsClassifier(15),
            _fit_and_neighbours,
        ),
        Match("least-squares", {}, "RidgeClassifierCV", RidgeClassifierCV(_RIDGES)),
        Match("perceptron", {}, "SGDClassifier", SGDClassifier("perceptron", penalty=None, **perceptron)),
        Match("svm", {}, "SVC", SVC(kernel="linear")),
        Match("svm", {"kernel": "gaussian"}, "SVC", SVC()),
        Match("logistic", {}, "LogisticRegression", LogisticRegression()),
        Match(
            "tree",
            {"min_leaf": 10},
            "DecisionTreeClassifier",
            DecisionTreeClassifier(max_depth=8, min_samples_leaf=10),
        ),
        Match(
            "sklearn",
            {"estimator": "RandomForestClassifier", "params": forest},
            "RandomForestClassifier",
            RandomForestClassifier(**forest),
        ),
    ]


def _cohort(rows: int, seed: int) -> tuple[Floats, Ints]:
    """Two normal classes that overlap by about 4%."""
    rng = np.random.default_rng(seed)
    y = rng.integers(0, 2, rows)
    return rng.normal(size=(rows, _COLUMNS)) + 0.8 * (y[:, None] - 0.5), y


def _race(match: Match, rows: int) -> list[str]:
    (X, y), new = _cohort(rows, 0), _cohort(rows, 1)[0]
    ours = registry.installed().find("alternative", match.kind).factory(**match.options)
    fits = seconds(lambda: ours.fit(X, y), lambda: match.fit(match.peer, X, y), budget=1.0)
    predictions = seconds(lambda: ours.predict(new), lambda: match.peer.predict(new), budget=0.4)
    cells = [f"{match.kind} {match.options.get('kernel', '')}".strip(), match.name]
    for own, peer in (fits, predictions):
        cells += [f"{own * 1e3:,.2f}", f"{peer * 1e3:,.2f}", f"{own / peer:.2f}"]
    return cells


def _races(rows: int) -> Iterator[list[str]]:
    return (_race(match, rows) for match in _matches(rows))


def run(data: Path) -> None:
    header = ["Alternative", "Counterpart", "Fit, ms", "Theirs", "Ratio", "Predict, ms", "Theirs", "Ratio"]
    with threadpool_limits(1):
        for rows in (300, 30_000):
            show(f"Alternatives on {rows:,} rows of {_COLUMNS} columns", header, _races(rows))
