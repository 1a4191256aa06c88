"""Decision quality of the default vote beside five single models, at a budget of 5% and 5%."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

from benchmarks import cohorts, peers
from benchmarks.measuring import show
from multialt import Decision, DiagnosticEnsemble
from multialt.tables.frames import patients_of

SEED = 7
OTHER_SEEDS = (0, 1, 2, 3, 4)
OURS = "multialt"
_MEASURES = ["auc", "referred", "missed", "false alarms"]


def ours(X, y, X_new):
    """A patient whom the vote would have decided, and the guard referred, is marked as `guarded`."""
    model = DiagnosticEnsemble(healthy="healthy", n_jobs=1).fit(X, y)
    diagnoses = model.diagnose(X_new)
    _, by_vote = model.model_.unguarded(model.schema_.encode(patients_of(X_new)).values)
    guarded = (diagnoses["outcome"] == "needs-exam") & (by_vote.outcomes != Decision.NEEDS_EXAM)
    return diagnoses["probability"], diagnoses["outcome"].where(~guarded, "guarded")


def peer(name: str) -> Callable:
    return lambda X, y, X_new: peers.conformal(*peers.single_models(X.shape[1])[name], X, y, X_new)


def cross_validate(system: str, case: cohorts.Case, seed: int) -> dict:
    """AUC is the mean over five folds; the rates pool them."""
    (name, X, y), decide = case, ours if system == OURS else peer(system)
    outcomes, areas, sick = np.empty(len(y), dtype=object), [], y == "sick"
    for train, test in StratifiedKFold(5, shuffle=True, random_state=seed).split(X, y):
        train = np.random.default_rng(seed).permutation(train)  # alike neighbours would flatter every system
        with warnings.catch_warnings(action="ignore"):
            scores, outcomes[test] = decide(X.iloc[train], y[train], X.iloc[test])
        areas.append(roc_auc_score(sick[test], scores))
    return {
        "system": system,
        "cohort": name,
        "auc": np.mean(areas),
        "referred": np.isin(outcomes, ["needs-exam", "guarded"]).mean(),
        "missed": (outcomes[sick] == "healthy").mean(),
        "false alarms": (outcomes[~sick] == "sick").mean(),
        "guarded": (outcomes == "guarded").mean(),
    }


def measure(systems: Iterable[str], cases: Iterable[cohorts.Case], seeds: Iterable[int]) -> pd.DataFrame:
    jobs = [delayed(cross_validate)(s, case, seed) for case in cases for s in systems for seed in seeds]
    return pd.DataFrame(Parallel(n_jobs=-1)(jobs)).groupby(["system", "cohort"], sort=False).mean()


def _cells(row: pd.Series) -> list[str]:
    return [f"{row['auc']:.3f}", *(f"{row[name]:.1%}" for name in _MEASURES[1:])]


def compare(title: str, results: pd.DataFrame) -> None:
    rivals = results.drop(index=OURS, level="system").groupby("cohort", sort=False)
    best = pd.DataFrame({"auc": rivals["auc"].max(), "referred": rivals["referred"].min()})
    means = results.groupby("system", sort=False).mean()
    hindsight = [
        "best peer per cohort, with hindsight",
        f"{best['auc'].mean():.3f}",
        f"{best['referred'].mean():.1%}",
        "",
        "",
    ]
    show(
        title, ["System", *_MEASURES], [*([name, *_cells(row)] for name, row in means.iterrows()), hindsight]
    )
    winners = rivals["referred"].idxmin()
    show(
        f"{title}: multialt by cohort",
        ["Cohort", *_MEASURES, "by a guard", "best peer refers"],
        (
            [
                name,
                *_cells(row),
                f"{row['guarded']:.1%}",
                f"{best['referred'][name]:.1%} ({winners[name][0]})",
            ]
            for name, row in results.loc[OURS].iterrows()
        ),
    )


def with_own_labels(X: pd.DataFrame, y: np.ndarray, healthy: str | None) -> list[float]:
    """The share referred, and the mean and worst disease's share missed: cleared, or else ruled out."""
    referred, lost = np.empty((2, len(y)), dtype=bool)
    for train, test in StratifiedKFold(5, shuffle=True, random_state=SEED).split(X, y):
        model = DiagnosticEnsemble(healthy=healthy, differential=healthy is None, n_jobs=1)
        with warnings.catch_warnings(action="ignore"):
            found = model.fit(X.iloc[train], y[train]).diagnose(X.iloc[test])
        referred[test] = found["outcome"] == "needs-exam"
        if healthy is None:
            lost[test] = [
                label not in names.split("; ")
                for label, names in zip(y[test], found["candidates"], strict=True)
            ]
        else:
            lost[test] = found["outcome"] == "healthy"
    by_disease = pd.Series(lost).groupby(y).mean().drop([healthy], errors="ignore")
    return [referred.mean(), by_disease.mean(), by_disease.max()]


def several_diseases(data: Path) -> Iterator[list[str]]:
    found = {name: with_own_labels(X, y, healthy) for name, X, y, healthy in cohorts.several_diseases(data)}
    found["mean"] = np.mean(list(found.values()), axis=0)
    for name in ("dermatology", "steel_plates_faults"):
        table = pd.read_csv(data / "cohorts" / f"{name}.csv").sample(frac=1, random_state=0)
        found[f"{name}, differential"] = with_own_labels(
            table.iloc[:, :-1], table.iloc[:, -1].to_numpy(dtype=object), None
        )
    return ([name, *(f"{rate:.1%}" for rate in rates)] for name, rates in found.items())


def run(data: Path) -> None:
    systems, eleven = [OURS, *peers.single_models(1)], list(cohorts.eleven(data))
    compare(f"Eleven cohorts, fold seed {SEED}", measure(systems, eleven, [SEED]))
    compare("Ten other data sets", measure(systems, list(cohorts.others(data)), [SEED]))
    header = ["Cohort", "referred", "missed, mean disease", "missed, worst disease"]
    show("Several diseases", header, several_diseases(data))
    rows = ([seed, *_cells(measure([OURS], eleven, [seed]).mean())] for seed in OTHER_SEEDS)
    show("Eleven cohorts, multialt on other fold seeds", ["Seed", *_MEASURES], rows)
