"""Sequential diagnosis on the priced cohorts: errors and cost beside other ways to order tests, and speed."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.model_selection import StratifiedKFold

from benchmarks import cohorts
from benchmarks.decisions import OTHER_SEEDS, SEED
from benchmarks.measuring import seconds, show
from multialt import DiagnosticEnsemble, SequentialDiagnosis
from multialt.model.prices import Prices
from multialt.sequential.tree import SequentialTree

PRICED = ("heart_cleveland", "pima_diabetes", "hepatitis", "ann_thyroid")
_MEASURES = ["missed", "false alarms", "referred", "cost"]


def _full_panel(costs, X, y, X_new):
    """Charged for the results that the patient has, as the others are."""
    model = DiagnosticEnsemble(healthy="healthy", n_jobs=1).fit(X, y)
    return model.diagnose(X_new)["outcome"], Prices.read(costs, X.columns).spent(X_new.notna().to_numpy())


def _sequential(**options):
    def decide(costs, X, y, X_new):
        replay = (
            SequentialDiagnosis(healthy="healthy", costs=costs, n_jobs=1, **options).fit(X, y).replay(X_new)
        )
        return replay.diagnoses["outcome"], replay.cost

    return decide


def _tree(costs, X, y, X_new):
    replay = SequentialTree(costs).fit(X, y).replay(X_new)
    return replay["diagnosis"], replay["cost"]


SYSTEMS = {
    "default": _sequential(),
    "full panel": _full_panel,
    "cheapest first": _sequential(order="cheapest"),
    "textbook Wald": _sequential(bounds="wald", min_chance=0),
    "tree": _tree,
}


def cross_validate(data: Path, system: str, name: str, seed: int) -> dict:
    (_, X, y), costs = cohorts.cohort(data, name), data / "costs" / f"{name}.csv"
    outcomes, spent, sick = np.empty(len(y), dtype=object), np.empty(len(y)), y == "sick"
    for train, test in StratifiedKFold(5, shuffle=True, random_state=seed).split(X, y):
        with warnings.catch_warnings(action="ignore"):
            outcomes[test], spent[test] = SYSTEMS[system](costs, X.iloc[train], y[train], X.iloc[test])
    return {
        "system": system,
        "cohort": name,
        "seed": seed,
        "missed": (outcomes[sick] == "healthy").mean(),
        "false alarms": (outcomes[~sick] == "sick").mean(),
        "referred": (outcomes == "needs-exam").mean(),
        "cost": spent.mean() / Prices.read(costs, X.columns).full,
    }


def measure(data: Path, systems: list[str], seeds: tuple[int, ...]) -> pd.DataFrame:
    jobs = [
        delayed(cross_validate)(data, s, name, seed) for name in PRICED for s in systems for seed in seeds
    ]
    return pd.DataFrame(Parallel(n_jobs=-1)(jobs))


def _means(title: str, results: pd.DataFrame, *by: str) -> None:
    means = results.groupby(list(by), sort=False, as_index=False)[_MEASURES].mean()
    rows = ([*row[: len(by)], *(f"{each:.1%}" for each in row[len(by) :])] for row in means.to_numpy())
    show(title, [*by, *_MEASURES], rows)


def _speed(data: Path) -> Iterator[list[str]]:
    cases = [(*cohorts.cohort(data, name), data / "costs" / f"{name}.csv") for name in PRICED]
    (X, y), rng = cohorts.synthetic(10_000, 100), np.random.default_rng(0)
    prices = pd.DataFrame({"feature": X.columns, "cost": rng.integers(1, 100, 100)})
    cases += [
        ("synthetic", X, y, prices),
        ("the same, 10% blank", X.mask(rng.random(X.shape) < 0.1), y, prices),
    ]
    for name, X, y, costs in cases:
        model = SequentialDiagnosis(healthy="healthy", costs=costs)
        (fit,) = seconds(lambda model=model, X=X, y=y: model.fit(X, y))
        first = X.iloc[[1]]
        stages = [
            first.reindex(columns=X.columns[:count]).reindex(columns=X.columns) for count in (0, 3, None)
        ]
        advice = seconds(*(lambda model=model, row=row: model.diagnose(row) for row in stages), budget=1)
        yield [
            f"{name}, {len(X):,} x {X.shape[1]}",
            f"{fit:.2f} s",
            *(f"{1000 * each:.1f} ms" for each in advice),
        ]


def run(data: Path) -> None:
    results = measure(data, list(SYSTEMS), (SEED,))
    _means(f"Four priced cohorts, fold seed {SEED}", results, "system")
    _means("By cohort", results, "cohort", "system")
    _means(f"Fold seeds {OTHER_SEEDS}", measure(data, ["default", "full panel"], OTHER_SEEDS), "system")
    show("Speed", ["Cohort", "Fit", "Advice: no result", "3 results", "all results"], _speed(data))
