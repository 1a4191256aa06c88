"""Replay held-out patients through a sequential model, and sum up what their paths cost."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from multialt.arrays import Bools, Floats, Ints, fixed_generator
from multialt.model.fitted import FittedModel
from multialt.model.judgement import Judgement, Paths
from multialt.rules.base import NEEDS_EXAM, OUTCOMES
from multialt.sequential.advice import NOT_ASKED
from multialt.sequential.policy import NO_TEST

_CHANCES = (0.0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0)
_PATHS = 8
_TRACES = 40


@dataclass(eq=False)
class Replayed:
    """One fold's paths, beside the full panel.

    Attributes
    ----------
    diagnoses : DataFrame
        What `diagnose` says at the end of each path, then the `path`, its number of `tests` and its `cost`.
    measures : dict
        Each row's `cost`, `tests` and whether it was `referred`, `forced` or `voted` on. With `full_` in
        front, the same for every test that the row has and the ensemble's outcome.
    curve : dict
        For each `min_chance` from the model's own up, each row's cost and whether it is referred.
    steps : dict
        The tests of each `path`.
    ordered : DataFrame
        Whether each row's path has each test.
    """

    diagnoses: pd.DataFrame
    weights: Floats
    measures: dict[str, Floats]
    curve: dict[float, tuple[Floats, Floats]]
    steps: dict[str, list[str]]
    ordered: pd.DataFrame
    prices: dict[str, float]
    full_price: float
    traces: list[dict[str, Any]]
    differential: bool


def replayed(
    model: FittedModel,
    judgement: Judgement,
    diagnoses: pd.DataFrame,
    full: Judgement,
    y: Ints,
    weights: Floats,
) -> Replayed:
    """Sum up the paths of labelled rows, beside the `full` panel's judgement of them."""
    paths, exams = judgement.paths, model.describe().exams
    assert paths is not None
    assert exams is not None
    prices = exams.prices
    counts = (paths.tests != NO_TEST).sum(axis=1)
    present = ~np.isnan(full.encoded.values)
    referred = judgement.decision.outcomes == NEEDS_EXAM
    steps = [[prices.names[test] for test in row if test != NO_TEST] for row in paths.tests.tolist()]
    told = [" > ".join(tests) for tests in steps]
    ordered = np.zeros((len(y), len(prices.names) + 1), dtype=bool)
    np.put_along_axis(ordered, paths.tests, True, axis=1)
    measures = {
        "cost": paths.cost,
        "tests": counts,
        "referred": referred,
        "forced": diagnoses.get("forced", np.zeros(len(y))),
        "voted": diagnoses[f"vote_{model.describe().members[0].name}"] != NOT_ASKED,
        "full_cost": prices.spent(present),
        "full_tests": (present & (prices.cost > 0)).sum(axis=1),
        "full_referred": full.decision.outcomes == NEEDS_EXAM,
    }
    chances = [exams.min_chance, *(chance for chance in _CHANCES if chance > exams.min_chance)]
    return Replayed(
        diagnoses=diagnoses.assign(path=told, tests=counts, cost=paths.cost),
        weights=weights,
        measures={name: np.asarray(each, dtype=float) for name, each in measures.items()},
        curve={chance: _giving_up(paths, referred, counts, chance) for chance in chances},
        steps=dict(zip(told, steps, strict=True)),
        ordered=pd.DataFrame(ordered[:, :-1], columns=prices.names),
        prices=dict(zip(prices.names, prices.cost.tolist(), strict=True)),
        full_price=prices.full,
        traces=_traces(judgement, counts, y),
        differential=model.questions.healthy is None,
    )


def summarise_paths(parts: Sequence[Replayed]) -> dict[str, Any]:
    """The `sequential` part of a summary, as plain data. Every figure is a mean over the patients."""
    weights = np.concatenate([part.weights for part in parts])

    def mean(columns: Sequence[ArrayLike]) -> float:
        return float(np.average(np.concatenate(columns), weights=weights))

    means = {name: mean([part.measures[name] for part in parts]) for name in parts[0].measures}
    full = {name: means.pop(f"full_{name}") for name in ("cost", "tests", "referred")}
    prices = {name: price for part in parts for name, price in part.prices.items()}
    price = max(part.full_price for part in parts)
    ordered = {name: mean([part.ordered.get(name, 0 * part.weights) for part in parts]) for name in prices}
    return means | {
        "share": means["cost"] / price if price else 0.0,
        "full_panel": full | {"price": price},
        "curve": [
            {
                "min_chance": chance,
                "cost": mean([part.curve[chance][0] for part in parts]),
                "referred": mean([part.curve[chance][1] for part in parts]),
            }
            for chance in parts[0].curve
        ],
        "prices": [
            {"test": name, "price": prices[name], "ordered": ordered[name]}
            for name in sorted(prices, key=lambda name: -ordered[name])
        ],
        "paths": _usual_paths(parts, weights),
        "traces": [trace for part in parts for trace in part.traces[: -(-_TRACES // len(parts))]][:_TRACES],
        "differential": parts[0].differential,
    }


def _giving_up(paths: Paths, referred: Bools, counts: Ints, chance: float) -> tuple[Floats, Floats]:
    """A higher `min_chance` only cuts a path short, so one replay gives every point of the curve."""
    stop = ((paths.worth < chance) | (np.arange(paths.worth.shape[1]) == counts[:, None])).argmax(axis=1)
    referred = (stop < counts) | referred
    return paths.spent[np.arange(len(stop)), stop], referred.astype(float)


def _usual_paths(parts: Sequence[Replayed], weights: Floats) -> list[dict[str, Any]]:
    diagnoses = pd.concat([part.diagnoses for part in parts])
    steps = {path: tests for part in parts for path, tests in part.steps.items()}
    shares = Counter[str]()
    for path, weight in zip(diagnoses["path"], weights / weights.sum(), strict=True):
        shares[path] += weight
    found = []
    for path, share in shares.most_common(_PATHS):
        rows = (diagnoses["path"] == path).to_numpy()
        ends = {
            name: float(np.average(diagnoses["outcome"][rows] == name, weights=weights[rows]))
            for name in OUTCOMES
        }
        found.append(
            {
                "path": path,
                "tests": steps[path],
                "share": float(share),
                "cost": float(diagnoses["cost"][rows].iloc[0]),
                "outcomes": ends,
            }
        )
    return found


def _traces(judgement: Judgement, counts: Ints, y: Ints) -> list[dict[str, Any]]:
    """The paths of a few rows, drawn from each class in turn. An endless bound is None."""
    shuffled = fixed_generator().permutation(len(y))
    turns = pd.Series(y[shuffled]).groupby(y[shuffled]).cumcount().to_numpy()
    return [
        {
            "sick": y[row] != judgement.questions.healthy,
            "outcome": OUTCOMES[judgement.decision.outcomes[row]],
            **{
                name: [
                    round(v, 3) if np.isfinite(v) else None
                    for v in getattr(judgement.paths, name)[row, : counts[row] + 1].tolist()
                ]
                for name in ("spent", "evidence", "low", "high")
            },
        }
        for row in shuffled[np.argsort(turns, kind="stable")[:_TRACES]].tolist()
    ]
