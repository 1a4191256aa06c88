"""Rewrite the JSON of an older format as that of the next. A migration knows files, and no class."""

from collections.abc import Callable
from typing import Any

import numpy as np

Node = Any
State = dict[str, Node]
Decode = Callable[[Node], Any]

_PARAMETERS_1 = (
    *(
        "alternatives",
        "healthy",
        "differential",
        "max_missed",
        "max_false_alarms",
        "confidence",
        "prevalence",
    ),
    *("rule", "rule_options", "weights", "cutoffs_by", "id", "columns", "ranges", "n_jobs", "random_state"),
)
_SEQUENTIAL_PARAMETERS_1 = ("bounds", "evidence", "order", "min_chance")
# The fields that a part has gained, or had only at times, with the value that their absence stood for.
_GAINED_OPTIONS_2: dict[str, State] = {
    "sklearn": {"random_state": None},
    "kfda": {"shareable": False, "distance": None},
    "bayes": {"shareable": False},
    "budgeted-majority": {"hardest_": None},
    "bounds": {"hardest": None, "deviations": 1.5},
    "textbook-bounds": {"hardest": None, "deviations": 1.5},
    "schema": {"constants": []},
    "column": {"label": None, "unit": None, "missing": []},
}
_GAINED_LEARNT_2: dict[str, State] = {
    **{
        name: {"keeps_rows_": True}
        for name in ("lda", "bayes", "least-squares", "logistic", "perceptron", "tree")
    },
    "kfda": {"keeps_rows_": True, "nearest_": None},
    "min-distance": {"centres_": None, "members_": None, "keeps_rows_": True},
    "reduced": {"axes_keep_rows_": True},
    "svm": {"support_": None},
}


def from_format_1(content: Node, decode: Decode) -> Node:
    """Format 1 held the estimator's own attributes. Split them into its parameters and a fitted model."""
    content = dict(_with_new_fields(content)["items"])
    old = content["model"]["state"]
    parameters = {name: old[name] for name in _PARAMETERS_1}
    is_sequential = content["model"]["name"] == "sequential"
    model = _shared_fields(old, decode)
    if is_sequential:
        model |= _sequential_fields(old)
        prices = old["policy_"]["state"]["prices"]["state"]
        costs = {"feature": prices["names"], "cost": decode(prices["cost"]).tolist()}
        costs |= {"group": prices["groups"], "shared_cost": decode(prices["shared"]).tolist()}
        parameters |= {name: old[name] for name in _SEQUENTIAL_PARAMETERS_1} | {"costs": _dict(costs)}
    else:
        model["panel"] = _panel(old)
    return _dict(
        {
            "model": _part(content["model"]["name"], model),
            "estimator": "SequentialDiagnosis" if is_sequential else "DiagnosticEnsemble",
            "parameters": _dict(parameters),
            "input_count": old["n_features_in_"],
            "input_names": old.get("feature_names_in_"),
            "probe_rows": content["probe_rows"],
            "probe_answers": content["probe_answers"],
        }
    )


MIGRATIONS: dict[int, Callable[[Node, Decode], Node]] = {1: from_format_1}


def _shared_fields(old: State, decode: Decode) -> State:
    hashed = {"marks": old["fingerprints_"], "rows": len(decode(old["fingerprints_"]))}
    origin = {
        "id": old["id"],
        "target": old["target_"],
        "left_out": _dict({}),
        "fingerprints": _part(
            "fingerprints", hashed | {"slots": 2**32, "columns": len(old["schema_"]["state"]["columns"])}
        ),
        "subject": "patient",
        "warnings": [_notice("format-1")],
        "history": [
            _part("event", {"kind": "fitted", "rates": []} | dict.fromkeys(["where", "date", "patients"]))
        ],
        "local": None,
    }
    return {
        "schema": old["schema_"],
        "classes": old["classes_"],
        "questions": old["block_"]["state"]["questions"],
        "guard": _guard(old["guard_"]["state"], decode),
        "origin": _part("origin", origin),
        "notices": [_notice("text", text=text) for text in old["warnings_"]],
    }


def _guard(old: State, decode: Decode) -> Node:
    """A wide table had a wider plausible range. The margin is a fifth of that."""
    low, high = decode(old["seen"])
    reaches = (decode(old["plausible"])[1] - high) / np.where(high > low, high - low, np.inf)
    margin = np.median([*reaches[np.isfinite(reaches)], 1.0]).clip(min=1) / 5
    new = {"margin": float(margin), "likenesses": [], "distributions": None, "most_blanks": 0}
    return _part("guard", _only(old, "plausible", "seen", "usual", "profiles") | new)


def _sequential_fields(old: State) -> State:
    policy = dict(old["policy_"]["state"])
    del policy["strata_column"]
    return {
        "smaller": [_panel(each["state"]) for each in old["ensembles_"]],
        "full": _panel(old),
        "policy": _part("policy", policy | {"strata": _strata(old)}),
        "bounds": old["bounds"],
        "rule": old["rule_"],
    }


def _panel(old: State) -> Node:
    block = old["block_"]["state"]
    scorers = _only(block, "classes", "voters", "preparations") | {
        "ranges": old["guard_"]["state"]["plausible"]
    }
    weighing = _only(block, "questions", "electorate", "learns_weights")
    weighing |= {name: block[f"{name}_"] for name in ("calibration", "pooling", "shares")}
    parts = {"scorers": _part("scorers", scorers), "weighing": _part("weighing", weighing), "levels": []}
    return _part("panel", parts | {"rule_name": old["rule"], "rule": old["rule_"], "strata": _strata(old)})


def _strata(old: State) -> Node:
    place = old["block_"]["state"]["strata_column"]
    names = [""]
    if place is not None:
        column = old["schema_"]["state"]["columns"][place]["state"]
        names = [f"with {column['name']} = {category}" for category in column["categories"]]
    return _part("strata", {"column": place, "names": names})


def _with_new_fields(node: Node) -> Node:
    if isinstance(node, list):
        return list(map(_with_new_fields, node))
    if not isinstance(node, dict):
        return node
    if "state" not in node:
        return {key: _with_new_fields(value) for key, value in node.items()}
    state = {name: _with_new_fields(value) for name, value in node["state"].items()}
    if node["type"] == "part" or node["package"] == "multialt":
        learnt = _GAINED_LEARNT_2.get(node["name"], {}) if "classes_" in state else {}
        state = _GAINED_OPTIONS_2.get(node["name"], {}) | learnt | state
        if node["name"] == "tuned":
            del state["candidates"]
        if node.get("family") == "alternative":  # of an instance that its user had fitted before passing it
            state.pop("feature_names_in_", None)
    return node | {"state": state}


def _notice(code: str, **values: Node) -> Node:
    return _part("notice", {"code": code, "columns": [], "rows": [], "values": _dict(values)})


def _only(state: State, *names: str) -> State:
    return {name: state[name] for name in names}


def _part(name: str, state: State) -> Node:
    return {"type": "part", "name": name, "state": state}


def _dict(items: State) -> Node:
    return {"type": "dict", "items": [list(pair) for pair in items.items()]}
