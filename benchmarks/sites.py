"""Adapting a model to another site: on the four hospitals, and after a shift whose truth is known."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

import multialt
from benchmarks import cohorts
from benchmarks.measuring import seconds, show

SPLITS = 20
RARE_ELSEWHERE = ["chol", "fbs", "slope", "ca", "thal"]
SIMULATIONS = 200
_MEASUREMENTS = 8


def _rates(model, table: pd.DataFrame, sick) -> list[float]:
    outcome, sick = model.diagnose(table)["outcome"].to_numpy(), np.asarray(sick)
    return [
        np.mean(outcome[sick] == "healthy"),
        np.mean(outcome[~sick] == "sick"),
        np.mean(outcome == "needs-exam"),
    ]


def _percent(rates) -> list[str]:
    return [f"{rate:.1%}" for rate in np.mean(rates, axis=0)]


def hospitals(data: Path) -> Iterator[list[str]]:
    """Adapt Cleveland's models on half of another hospital, and test them on the other half."""
    tables = {
        name: pd.read_csv(data / "sites" / f"{name}.csv").drop(columns=["id", "site"])
        for name in ("cleveland", "hungary", "va")
    }
    first = tables.pop("cleveland")
    for dropped in ([], RARE_ELSEWHERE):
        X = first.drop(columns=["disease", *dropped])
        model = multialt.DiagnosticEnsemble(healthy="healthy").fit(X, first["disease"])
        for name, table in tables.items():
            before, after = [], []
            for seed in range(SPLITS):
                local, new = train_test_split(
                    table, test_size=0.5, stratify=table["disease"], random_state=seed
                )
                sick = new["disease"] != "healthy"
                before.append(_rates(model, new, sick))
                after.append(_rates(multialt.adapt(model, local, "disease"), new, sick))
            yield [name, str(X.shape[1]), *_percent(before), *_percent(after)]


def simulated(each: int, seed: int, shifted: bool) -> pd.DataFrame:
    """At the other site one test is offset, one rescaled and one never done."""
    generator = np.random.default_rng(seed)
    sick = np.repeat([False, True], each)
    values = generator.normal(size=(2 * each, _MEASUREMENTS)) + np.outer(
        sick, np.linspace(1.5, 0.3, _MEASUREMENTS)
    )
    if shifted:
        values[:, 0] += 1.5
        values[:, 1] *= 1.6
        values[:, 2] = np.nan
    return pd.DataFrame(values).add_prefix("x").assign(state=cohorts.labelled(sick))


def simulation() -> Iterator[list[str]]:
    first = simulated(200, 0, shifted=False)
    model = multialt.DiagnosticEnsemble(healthy="healthy").fit(first.drop(columns="state"), first["state"])
    new = simulated(2_000, 1, shifted=True)
    sick = new["state"] == "sick"
    yield ["none", *_percent([_rates(model, new, sick)])]
    for each in (19, 30, 50, 100, 400):
        sites = (simulated(each, 2 + seed, shifted=True) for seed in range(SIMULATIONS))
        yield [
            str(each),
            *_percent([_rates(multialt.adapt(model, local, "state"), new, sick) for local in sites]),
        ]


def times() -> Iterator[list[str]]:
    for rows, columns in ((100, 10), (300, 30), (10_000, 30), (60, 2_000)):
        X, y = cohorts.synthetic(rows, columns)
        local, labels = cohorts.synthetic(rows, columns, 1)
        local = local.assign(state=labels)
        model = multialt.DiagnosticEnsemble(healthy="healthy")
        fit, adapt = seconds(lambda: model.fit(X, y), lambda: multialt.adapt(model, local, "state"))  # noqa: B023
        yield [f"{rows:,} x {columns:,}", f"{1000 * fit:.0f} ms", f"{1000 * adapt:.0f} ms"]


def run(data: Path) -> None:
    rates = ["missed", "false alarms", "referred"]
    header = [
        "Hospital",
        "Measurements",
        *(f"{when}: {rate}" for when in ("Before", "After") for rate in rates),
    ]
    show("Cleveland's model elsewhere", header, hospitals(data))
    show("After a simulated shift", ["Local patients of each class", *rates], simulation())
    show("Time", ["Cohort", "Fit", "Adapt"], times())
