"""The summary as DataFrames of numbers."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from multialt.evaluation.summary import Summary

_MEASURES = (
    "missed",
    "false_alarms",
    "referred",
    "referred_by_guards",
    "named_rightly",
    "named_wrongly",
    "sensitivity",
    "specificity",
    "likelihood_ratios",
    "auc",
    "brier",
    "calibration",
)


def frames(summary: Summary) -> dict[str, pd.DataFrame]:
    """Every table that the summary has rows for, by name. A measure is three columns: x, x_low and x_high."""
    measures = dict(_measures({key: summary[key] for key in _MEASURES if key in summary}))
    agreement, own = summary["agreement"], ("auc", "missed", "false_alarms", "referred")
    rivals = {
        "(the ensemble)": {key: summary[key] for key in own},
        **summary["alternatives"],
        **summary["blocks"],
    }
    if "logistic" in summary:
        rivals["(logistic regression)"] = summary["logistic"]
    sites = {name: each | each["calibration"] for name, each in summary.get("sites", {}).items()}
    for each in sites.values():
        del each["calibration"]
    subgroups = [
        {"column": column, "level": level} | each
        for column, levels in summary["subgroups"].items()
        for level, each in levels.items()
    ]
    found = {
        "table": pd.DataFrame(summary["patient_table"]).rename_axis(index="outcome", columns="truth"),
        "measures": pd.DataFrame.from_dict(measures, orient="index").rename_axis("measure"),
        "predictive_values": as_frame(summary["predictive_values"], "prevalence"),
        "alternatives": _by_name(rivals, "name"),
        "comparators": _by_name(summary["comparators"], "column"),
        "sites": _by_name(sites, "site"),
        "unseen": _by_name(summary["unseen"], "class"),
        "referred_for": as_frame(summary["referred_for"], "feature"),
        "agreement": pd.DataFrame(agreement["pairs"], agreement["names"], agreement["names"], dtype=float),
        "trade_off": as_frame(summary["trade_off"]),
        "subgroups": as_frame(subgroups, "column", "level"),
        "diseases": _by_name(summary.get("diseases", {}), "disease"),
        "confusion": pd.DataFrame.from_dict(summary.get("confusion", {}), orient="index").rename_axis(
            "truth"
        ),
        "importance": as_frame(summary["importance"], "feature"),
        "baseline": as_frame(list(_baseline(summary))),
        "separability": as_frame(summary.get("separability", [])),
        "odds_ratios": as_frame(summary.get("odds_ratios", {}).get("terms", []), "name"),
        "shift": as_frame(summary.get("shift", []), "feature"),
        "exams": as_frame(summary.get("sequential", {}).get("prices", []), "test"),
        "textbook": _by_name(summary.get("sequential", {}).get("textbook", {}), "ordering"),
        "paths": pd.json_normalize(summary.get("sequential", {}).get("paths", [])),
    }
    return {name: frame for name, frame in found.items() if len(frame)}


def _measures(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in tree.items():
        if isinstance(value, Mapping):
            yield from [(prefix + key, value)] if "value" in value else _measures(value, f"{prefix}{key}.")


def as_frame(records: list[dict[str, Any]], *index: str) -> pd.DataFrame:
    frame = pd.DataFrame([dict(_columns(record)) for record in records])
    return frame.set_index(list(index)) if index and records else frame


def _by_name(records: dict[str, dict[str, Any]], index: str) -> pd.DataFrame:
    return as_frame([{index: name} | each for name, each in records.items()], index)


def _columns(record: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, Mapping):
            yield key, value["value"]
            yield from (
                (f"{key}_{part}", value[part]) for part in ("low", "high", "verdict") if part in value
            )
        else:
            yield key, value


def _baseline(summary: Summary) -> Iterator[dict[str, Any]]:
    for each in summary["baseline"]:
        shared = {key: each[key] for key in ("feature", "missing", "difference")}
        for label, quartiles in each.get("quartiles", {}).items():
            yield shared | {"class": label} | dict(zip(("q1", "median", "q3"), quartiles or (), strict=False))
        for category, by_class in each.get("categories", {}).items():
            yield from (shared | {"class": label, "category": category} | n for label, n in by_class.items())
