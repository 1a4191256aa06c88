"""Cohorts whose rows are not independent and have no id: how many new sick patients does their model miss?"""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from benchmarks import cohorts
from multialt import DiagnosticEnsemble

SEEDS = range(40)
COLUMNS = 12
_NEW_PATIENTS = 2000
_SIGNAL = np.array([0.8, 0.6, 0.4])  # how far the sick lie from the healthy, in the first columns

Rows = tuple[np.ndarray, np.ndarray]  # measurements, and whether each row is sick
Accident = Callable[[np.random.Generator], tuple[Rows, Rows]]  # the cohort, and new independent patients


def _with_signal(X: np.ndarray, sick: np.ndarray) -> Rows:
    X[:, : len(_SIGNAL)] += np.outer(sick, _SIGNAL[: X.shape[1]])
    return X, sick


def patients(rng: np.random.Generator, count: int, columns: int = COLUMNS, noise: float = 0) -> Rows:
    """Independent patients, seen once each with a visit's noise."""
    return _with_signal(rng.normal(0, np.hypot(1, noise), (count, columns)), rng.random(count) < 0.5)


def independent(rng: np.random.Generator) -> tuple[Rows, Rows]:
    return patients(rng, 200), patients(rng, _NEW_PATIENTS)


def pasted_twice(rng: np.random.Generator) -> tuple[Rows, Rows]:
    (X, sick), new = independent(rng)
    return (np.vstack([X, X]), np.r_[sick, sick]), new


def oversampled(rng: np.random.Generator) -> tuple[Rows, Rows]:
    X, sick = patients(rng, 600)
    rows = np.r_[np.flatnonzero(~sick), rng.choice(np.flatnonzero(sick)[:60], 300)]
    return (X[rows], sick[rows]), patients(rng, _NEW_PATIENTS)


def visits(
    rng: np.random.Generator,
    *,
    noise: float,
    scattered: bool,
    each: tuple[int, int] = (4, 4),
    columns: int = COLUMNS,
) -> tuple[Rows, Rows]:
    """150 patients with from `each[0]` to `each[1]` visits. `noise` is in SDs between patients."""
    X, sick = patients(rng, 150, columns)
    rows = np.repeat(np.arange(len(X)), rng.integers(*each, len(X), endpoint=True))
    if scattered:
        rng.shuffle(rows)
    seen = X[rows] + rng.normal(0, noise, (len(rows), columns))
    return (seen, sick[rows]), patients(rng, _NEW_PATIENTS, columns, noise)


def series(rng: np.random.Generator, *, memory: float, episode: int, length: int) -> tuple[Rows, Rows]:
    """Sensors with a lag-1 correlation of `memory`, and faults that come and go every `episode` rows."""
    X = lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.standard_normal((2 * length, COLUMNS)), axis=0)
    sick = np.arange(length) // episode % 2 == 1
    return _with_signal(X[length:], sick), patients(rng, _NEW_PATIENTS)


ACCIDENTS: dict[str, Accident] = {
    "None: independent rows": independent,
    "Pasted twice": pasted_twice,
    "The sick oversampled": oversampled,
    "4 visits in a row, noise 0.2 SD": partial(visits, noise=0.2, scattered=False),
    "1 to 8 visits in a row, noise 0.5 SD": partial(visits, noise=0.5, scattered=False, each=(1, 8)),
    "4 visits scattered, noise 0.2 SD": partial(visits, noise=0.2, scattered=True),
    "1 to 8 visits scattered, noise 0.5 SD": partial(visits, noise=0.5, scattered=True, each=(1, 8)),
    "4 visits scattered, 200 columns": partial(visits, noise=0.5, scattered=True, columns=200),
    "A drifting series": partial(series, memory=0.98, episode=40, length=2000),
    "A stationary series, long episodes": partial(series, memory=0.9, episode=500, length=3000),
}


def _outcomes(accident: Accident, seed: int) -> tuple[float, float]:
    (X, sick), (new, new_sick) = accident(np.random.default_rng(seed))
    with warnings.catch_warnings(action="ignore"):
        model = DiagnosticEnsemble(healthy="healthy").fit(pd.DataFrame(X), cohorts.labelled(sick))
        outcomes = model.diagnose(pd.DataFrame(new))["outcome"].to_numpy()
    return (outcomes[new_sick] == "healthy").mean(), (outcomes == "needs-exam").mean()


def rows(data: Path) -> Iterator[list[str]]:
    """Each accident, with the shares of new patients missed and referred. All are simulated."""
    for name, accident in ACCIDENTS.items():
        missed, referred = np.mean([_outcomes(accident, seed) for seed in SEEDS], axis=0)
        yield [name, f"{missed:.1%}", f"{referred:.1%}"]
