"""Replay held-out patients through a sequential model, and sum up what their paths cost."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from multialt.arrays import Floats, Ints, Labels, fixed_generator
from multialt.cohort.labels import match_label
from multialt.ensemble.diagnoses import Judgement
from multialt.rules.base import NEEDS_EXAM, OUTCOMES
from multialt.sequential.advice import Replay
from multialt.sequential.model import SequentialDiagnosis
from multialt.sequential.policy import NO_TEST

_CHANCES = (0.0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0)
_PATHS = 8
_TRACES = 40


@dataclass(eq=False)
class Replayed:
    """One fold's paths, beside the full panel.

    Attributes
    ----------
    judgement : Judgement
        At the end of each path.
    diagnoses : DataFrame
        What `diagnose` says there, then the `path`, its number of `tests` and its `cost`.
    measures : dict
        Each row's `cost`, `tests` and whether it was `referred` or `forced`. With `full_` in front, the same
        for every test that the row has and the ensemble's outcome.
    curve : dict
        For each `min_chance` from the model's own up, each row's cost and whether it is referred.
    ordered : DataFrame
        Whether each row's path has each test.
    """

    judgement: Judgement
    diagnoses: pd.DataFrame
    weights: Floats
    measures: dict[str, Floats]
    curve: dict[float, tuple[Floats, Floats]]
    ordered: pd.DataFrame
    prices: dict[str, float]
    full_price: float
    traces: list[dict[str, Any]]
    differential: bool


def replay_fold(
    model: SequentialDiagnosis, X: pd.DataFrame, y: ArrayLike, weights: Floats | None = None
) -> Replayed:
    """Follow the advice for labelled patients whom `model` never learnt from. `weights` weigh the rows."""
    replay, prices, encoded = model.replay(X), model.prices_, model.schema_.encode(X)
    counts, present = (replay.tests != NO_TEST).sum(axis=1), ~np.isnan(encoded.values)
    paths = [
        " > ".join(prices.names[test] for test in row if test != NO_TEST) for row in replay.tests.tolist()
    ]
    ordered = np.zeros((len(X), len(prices.names) + 1), dtype=bool)
    np.put_along_axis(ordered, replay.tests, True, axis=1)
    measures = {
        "cost": replay.cost,
        "tests": counts,
        "referred": replay.judgement.decision.outcomes == NEEDS_EXAM,
        "forced": replay.diagnoses.get("forced", np.zeros(len(X))),
        "full_cost": prices.spent(present),
        "full_tests": (present & (prices.cost > 0)).sum(axis=1),
        "full_referred": model.judge(encoded).decision.outcomes == NEEDS_EXAM,
    }
    own = model.policy_.min_chance
    return Replayed(
        replay.judgement,
        replay.diagnoses.assign(path=paths, tests=counts, cost=replay.cost),
        np.ones(len(X)) if weights is None else weights,
        {name: np.asarray(each, dtype=float) for name, each in measures.items()},
        {chance: _giving_up(replay, counts, chance) for chance in [own, *(c for c in _CHANCES if c > own)]},
        pd.DataFrame(ordered[:, :-1], columns=prices.names),
        dict(zip(prices.names, prices.cost.tolist(), strict=True)),
        prices.full,
        _traces(model, replay, counts, np.asarray(y)),
        model.differential,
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
        "paths": _usual_paths(pd.concat([part.diagnoses for part in parts]), weights),
        "traces": [trace for part in parts for trace in part.traces[: -(-_TRACES // len(parts))]][:_TRACES],
        "differential": parts[0].differential,
    }


def _giving_up(replay: Replay, counts: Ints, chance: float) -> tuple[Floats, Floats]:
    """A higher `min_chance` only cuts a path short, so one replay gives every point of the curve."""
    stop = ((replay.worth < chance) | (np.arange(replay.worth.shape[1]) == counts[:, None])).argmax(axis=1)
    referred = (stop < counts) | (replay.judgement.decision.outcomes == NEEDS_EXAM)
    return replay.spent[np.arange(len(stop)), stop], referred.astype(float)


def _usual_paths(diagnoses: pd.DataFrame, weights: Floats) -> list[dict[str, Any]]:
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
                "share": float(share),
                "cost": float(diagnoses["cost"][rows].iloc[0]),
                "outcomes": ends,
            }
        )
    return found


def _traces(model: SequentialDiagnosis, replay: Replay, counts: Ints, y: Labels) -> list[dict[str, Any]]:
    """The paths of a few rows, drawn from each class in turn. An endless bound is None."""
    shuffled = fixed_generator().permutation(len(y))
    turns = pd.Series(y[shuffled]).groupby(y[shuffled]).cumcount().to_numpy()
    healthy = model.policy_.questions.healthy
    return [
        {
            "sick": healthy is None or match_label(y[row], model.classes_) != healthy,
            "outcome": OUTCOMES[replay.judgement.decision.outcomes[row]],
            **{
                name: [
                    round(v, 3) if np.isfinite(v) else None
                    for v in getattr(replay, name)[row, : counts[row] + 1].tolist()
                ]
                for name in ("spent", "evidence", "low", "high")
            },
        }
        for row in shuffled[np.argsort(turns, kind="stable")[:_TRACES]].tolist()
    ]
