"""Which alternatives suit which cohorts: held-out AUC across distributions and training sizes."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from benchmarks.measuring import show
from multialt import DiagnosticEnsemble, registry
from multialt.arrays import Floats, Ints

_COLUMNS = 8
_SIZES = {40: 30, 120: 15, 400: 8, 1500: 4}  # training patients: cohorts drawn
_TEST_ROWS = 2000
_FUZZY, _LINEAR, _KERNEL = "fuzzy-knn", "lda", {"kind": "kfda", "kernel": "gaussian"}
_ENTRANTS: dict[str, list[Any] | None] = {
    "fuzzy-knn": [_FUZZY],
    "lda": [_LINEAR],
    "kfda-gaussian": [_KERNEL],
    "Vote of the three": [_FUZZY, _LINEAR, _KERNEL],
    "Default vote": None,
}

Draw = Callable[[np.random.Generator, Ints], Floats]


def _normal(rng: np.random.Generator, y: Ints) -> Floats:
    """Columns correlated at 0.4, of which the first three are 1.1 standard deviations higher in the sick."""
    noise = 0.6**0.5 * rng.normal(size=(len(y), _COLUMNS)) + 0.4**0.5 * rng.normal(size=(len(y), 1))
    return noise + 1.1 * np.outer(y, np.arange(_COLUMNS) < 3)


def _skewed(rng: np.random.Generator, y: Ints) -> Floats:
    """Log-normal, as many laboratory values are."""
    return np.exp(_normal(rng, y))


def _heavy_tailed(rng: np.random.Generator, y: Ints) -> Floats:
    """Student's t with 2 degrees of freedom in each column, three of them 1.5 higher in the sick."""
    return rng.standard_t(2, size=(len(y), _COLUMNS)) + 1.5 * np.outer(y, np.arange(_COLUMNS) < 3)


def _curved(rng: np.random.Generator, y: Ints) -> Floats:
    """The sick lie on a ring round the healthy in two columns: too high and too low are both bad."""
    X, angle = rng.normal(size=(len(y), _COLUMNS)), rng.uniform(0, 2 * np.pi, len(y))
    X[:, :2] += 3 * y[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    return X


_DISTRIBUTIONS = {"Normal": _normal, "Skewed": _skewed, "Heavy-tailed": _heavy_tailed, "Curved": _curved}


def _aucs(draw: Draw, patients: int, seed: int) -> list[float]:
    rng = np.random.default_rng(seed)
    y, truth = np.arange(patients) % 2, np.arange(_TEST_ROWS) % 2
    X, new = draw(rng, y), draw(rng, truth)
    models = (DiagnosticEnsemble(alternatives=each, healthy=0).fit(X, y) for each in _ENTRANTS.values())
    return [roc_auc_score(truth, model.predict_proba(new)[:, 1]) for model in models]


def _rows() -> Iterator[list[object]]:
    for name, draw in _DISTRIBUTIONS.items():
        for patients, cohorts in _SIZES.items():
            aucs = np.array([_aucs(draw, patients, seed) for seed in range(cohorts)])
            error = aucs.std(axis=0, ddof=1).max() / cohorts**0.5
            yield [name, patients, *(f"{auc:.3f}" for auc in aucs.mean(axis=0)), f"{error:.3f}"]


def run(data: Path) -> None:
    if _FUZZY not in registry.installed().names("alternative"):
        raise SystemExit("This suite needs the fuzzy plugin: pip install plugins/multialt-fuzzy-knn")
    with threadpool_limits(1):
        header = ["Distribution", "Patients", *_ENTRANTS, "Largest standard error"]
        show(f"Mean AUC on {_TEST_ROWS:,} new patients", header, _rows())
