"""Measure a study. The summary is plain JSON, and all that the report and the terminal are made from."""

import math
import os
import platform
from collections.abc import Mapping
from importlib import metadata
from typing import Any

import numpy as np
import pandas as pd

from multialt import registry
from multialt.arrays import Floats
from multialt.evaluation import comparison, curves, outcomes, probabilities, subgroups
from multialt.evaluation.description import baseline_table
from multialt.evaluation.discrimination import mean_auc
from multialt.evaluation.importance import summarise_importance
from multialt.evaluation.intervals import share, undefined
from multialt.evaluation.patients import doubtful_labels
from multialt.evaluation.sequential import summarise_paths
from multialt.evaluation.study import Study
from multialt.model import information
from multialt.notices import Notice, shared_texts
from multialt.rules.base import OUTCOMES

Summary = dict[str, Any]
_LIBRARIES = ("multialt", "numpy", "scipy", "scikit-learn", "pandas")


def summarise(study: Study) -> Summary:
    """Everything statistical about a study."""
    held, questions = study.held, study.questions
    sick = held.sick(questions)
    table = information.outcome_table(sick, held.outcomes, held.side_weights(questions))
    scores = held.probabilities
    if questions.healthy is not None:
        scores = scores[:, questions.diseases].sum(axis=1, keepdims=True).clip(max=1)
    comparisons = held.comparisons(questions)
    # Pooled folds are ranked by evidence: each one's prior leans against the patients whom it held out.
    ranked = held.evidence if any(each.is_pooled for each in comparisons) else scores
    auc = mean_auc(comparisons, ranked)
    summary = _account(study) | {
        "table": _by_outcome(
            information.outcome_table(sick, held.outcomes, np.ones(len(sick))) / study.repeats
        ),
        "patient_table": _by_outcome(table),
        **subgroups.rates(study, held.outcomes, held.verdicts.wrong[:, 0]),
        "referred_by_guards": share(held.guarded, np.ones(len(sick), dtype=bool), held.patients),
        "auc": auc.measure(),
        **_table_measures(study, table),
        **_probability_measures(study, scores),
        **(subgroups.by_disease(study) if len(questions.diseases) > 1 else {}),
        "subgroups": subgroups.by_subgroup(study),
        **comparison.rivals(study, comparisons, auc),
        "hierarchy": comparison.hierarchy(study),
        "agreement": comparison.agreement(study),
        "trade_off": comparison.trade_off(study),
        "importance": summarise_importance(study.shuffled),
        "doubtful_labels": int(doubtful_labels(study).sum()),
        "evidence": curves.evidence_by_truth(study),
        "roc": curves.roc_curves(study, comparisons, ranked),
        "baseline": baseline_table(study.cohort.schema, study.cohort.values, study.y, questions.classes),
        **({"sequential": summarise_paths(held.paths)} if held.paths else {}),
        **study.extras,
        "rerun": _rerun(study),
    }
    summary["warnings"] = shared_texts([*study.cohort.warnings, *_warnings(study, summary, table)])
    return {key: _plain(value) for key, value in summary.items()}


def _account(study: Study) -> Summary:
    """What was studied, and how."""
    cohort, model, questions = study.cohort, study.described, study.questions
    counts = np.bincount(study.y, minlength=len(questions.classes))
    return {
        "scheme": study.scheme,
        "rows": len(study.y),
        "patients": int(cohort.patients.max()) + 1,
        "judged": {"rows": len(np.unique(study.held.rows)), "patients": len(np.unique(study.held.patients))},
        "unlabelled_rows": cohort.unlabelled,
        "target": cohort.target,
        "classes": dict(zip(questions.classes, counts.tolist(), strict=True)),
        "healthy": None if questions.healthy is None else questions.classes[questions.healthy],
        "features": study.cohort.schema.names,
        "left_out": cohort.left_out,
        "blank_cells": float(np.isnan(study.cohort.values).mean()),
        "folds": None if study.scheme == "validation" else len(study.fold_names) // study.repeats,
        "repeats": study.repeats,
        "model": {
            "rule": model.rule,
            "rule_options": model.rule_options,
            "max_missed": study.max_missed,
            "max_false_alarms": study.max_false_alarms,
            "confidence": None if model.budget is None else model.budget.confidence,
            "weights": "learned" if model.learns_weights else "given",
            "cutoffs_by": model.cutoffs_by,
            "bounds": None if model.exams is None else model.exams.bounds,
            "scales": sorted({member.preparation.scale for member in model.members}),
            "prevalence": model.prevalence,
            "promises": model.promises,
        },
        "notices": shared_texts([*cohort.notices, *study.notices]),
        "warnings": [],
    }


def _by_outcome(table: Floats) -> dict[str, dict[str, float]]:
    rounded = [
        [round(count) if abs(count - round(count)) < 1e-6 else count for count in row] for row in table
    ]
    return {
        truth: dict(zip(OUTCOMES, row, strict=True))
        for truth, row in zip(("sick", "healthy"), rounded, strict=True)
    }


def _table_measures(study: Study, table: Floats) -> Summary:
    found = outcomes.table_measures(table)
    if study.questions.healthy is None:
        nothing = undefined(subgroups.NO_HEALTHY_CLASS)
        return {name: dict.fromkeys(kinds, nothing) for name, kinds in found.items()} | {
            "predictive_values": []
        }
    stated = study.config.data.prevalence
    prevalences = [None] if stated is None else [None, stated]
    return found | {"predictive_values": [outcomes.predictive_values(table, each) for each in prevalences]}


def _probability_measures(study: Study, scores: Floats) -> Summary:
    """Patients are weighted to a stated prevalence. With no healthy class, the likeliest is judged."""
    held, healthy, stated = study.held, study.questions.healthy, study.config.data.prevalence
    probability, weights, found = scores.max(axis=1), held.side_weights(study.questions), Summary()
    event = scores.argmax(axis=1) == held.y if healthy is None else held.sick(study.questions)
    if healthy is not None:
        observed = float(np.average(event, weights=weights))
        judged_at = stated if stated is not None and 0 < observed < 1 else observed
        if judged_at != observed:
            weights = probabilities.at_prevalence(weights, event, judged_at)
        found["prevalence"] = {
            "cohort": observed,
            "model": study.described.prevalence,
            "judged_at": judged_at,
        }
        found["decision_curve"] = curves.decision_curve(study, probability, event, weights)
    calibration = probabilities.calibration(probability, event, weights, held.patients)
    if not held.evidence.any():
        calibration["slope"] = undefined("no alternative had any skill")
    errors = probabilities.squared_errors(held.probabilities, held.y, healthy)
    curve = probabilities.calibration_curve(probability, event, weights, held.patients)
    return {
        "brier": probabilities.brier(errors, weights, held.patients),
        "calibration": calibration | {"curve": curve},
    } | found


def _rerun(study: Study) -> Summary:
    """Files go by name alone, since a report is passed on and a path may tell whose it is."""
    settings = study.config.to_dict()
    plugins = {kind.package: kind.version for kind in registry.installed().kinds}
    versions = {name: metadata.version(name) for name in _LIBRARIES} | plugins
    return {
        "config": settings,
        "seed": study.config.evaluation.seed,
        "checksum": study.cohort.checksum,
        "versions": {"python": platform.python_version()} | versions,
    }


def _warnings(study: Study, summary: Summary, table: Floats) -> list[Notice]:
    measured = information.uninformative(table) if study.questions.healthy is not None else []
    remeasured = [notice.values["outcome"] for notice in measured]
    own = [
        n for n in study.model.notices if n.code != "uninformative" or n.values["outcome"] not in remeasured
    ]
    groups = {
        f"{c} = {level}": each for c, levels in summary["subgroups"].items() for level, each in levels.items()
    }
    broken = []
    for rate, words in (
        ("missed", "missed patients"),
        ("ruled_out", "ruling out"),
        ("false_alarms", "false alarms"),
    ):
        places = {"the whole cohort": summary} | summary.get("diseases", {}) | groups
        over = [
            f"{name} ({each[rate]['value']:.0%})"
            for name, each in places.items()
            if each.get(rate, {}).get("verdict") == outcomes.BROKEN
        ]
        if over:
            broken.append(Notice.of("broken-budget", rate=words, places=over))
    return [*study.warnings, *own, *measured, *broken]


def _plain(value: Any) -> Any:
    """Strict JSON: no NaN, no infinity, and nothing of NumPy's. An object from Python settings is named."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner) for inner in value]
    if isinstance(value, float):
        return float(f"{value:.12g}") if math.isfinite(value) else None
    if isinstance(value, os.PathLike):
        return os.path.basename(value)  # noqa: PTH119
    if isinstance(value, pd.DataFrame):
        return _plain(value.to_dict("list"))
    return value if value is None or isinstance(value, str | int) else repr(value)
