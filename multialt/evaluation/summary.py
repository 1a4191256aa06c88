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
from multialt.arrays import Bools, Floats
from multialt.evaluation import comparison, curves, outcomes, probabilities, subgroups
from multialt.evaluation.description import baseline_table
from multialt.evaluation.discrimination import mean_auc
from multialt.evaluation.equation import equation, gives_rows_away
from multialt.evaluation.findings import findings, fit_warnings
from multialt.evaluation.importance import summarise_importance
from multialt.evaluation.intervals import share, undefined
from multialt.evaluation.patients import doubtful_labels
from multialt.evaluation.sequential import summarise_paths
from multialt.evaluation.specification import specification
from multialt.evaluation.study import Study
from multialt.model import information
from multialt.notices import Notice, shared_texts
from multialt.notices.subjects import in_words_of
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
    is_pooled = any(each.is_pooled for each in comparisons)
    ranked = held.evidence if is_pooled else scores
    auc = mean_auc(comparisons, ranked)
    event = scores.argmax(axis=1) == held.y if questions.healthy is None else sick
    summary = _account(study)
    summary |= {
        "table": _by_outcome(
            information.outcome_table(sick, held.outcomes, np.ones(len(sick))) / study.repeats
        ),
        "patient_table": _by_outcome(table),
        **subgroups.rates(study, held.outcomes, held.verdicts.wrong[:, 0]),
        "referred_by_guards": share(held.guarded, np.ones(len(sick), dtype=bool), held.patients),
        "referred_for": subgroups.referred_for(study),
        "auc": auc.measure(),
        "auc_pooled": is_pooled,
        **_table_measures(study, table),
        **_probability_measures(study, scores.max(axis=1), event),
        **(subgroups.by_disease(study) if len(questions.diseases) > 1 else {}),
        "subgroups": subgroups.by_subgroup(study),
        **subgroups.by_site(study, ranked, scores.max(axis=1), event),
        "unseen": subgroups.by_unseen_class(study),
        **comparison.rivals(study, comparisons, auc),
        "comparators": comparison.comparators(study, comparisons, ranked),
        "hierarchy": comparison.hierarchy(study),
        "agreement": comparison.agreement(study),
        "copies": comparison.copies(study),
        "trade_off": comparison.trade_off(study),
        "importance": summarise_importance(study.shuffled),
        "doubtful_labels": int(doubtful_labels(study).sum()),
        "evidence": curves.evidence_by_truth(study),
        "roc": curves.roc_curves(study, comparisons, ranked),
        "baseline": baseline_table(study.cohort, study.y, study.classes),
        "equation": equation(study),
        **(
            {"sequential": summarise_paths(held.paths) | {"textbook": comparison.textbook(study)}}
            if held.paths
            else {}
        ),
        **study.extras,
        "rerun": _rerun(study),
    }
    if summary["equation"] and gives_rows_away(study, summary["equation"]):
        summary["equation"] = None
        summary["notices"] += shared_texts([Notice("equation-withheld")], study.subject)
    summary["warnings"] = shared_texts(
        [*study.cohort.warnings, *findings(study, summary, table)], study.subject
    )
    _reword_gaps(summary, study.subject)
    return {key: as_plain_data(value) for key, value in summary.items()}


def _account(study: Study) -> Summary:
    """What was studied, and how."""
    cohort, questions = study.cohort, study.questions
    counts = np.bincount(study.y, minlength=len(study.classes))
    return {
        "scheme": study.scheme,
        "subject": study.subject,
        "rows": len(study.y),
        "patients": int(cohort.patients.max()) + 1,
        "judged": {"rows": len(np.unique(study.held.rows)), "patients": len(np.unique(study.held.patients))},
        "unlabelled_rows": cohort.unlabelled,
        "target": cohort.target,
        "classes": dict(zip(study.classes, counts.tolist(), strict=True)),
        "healthy": None if questions.healthy is None else questions.classes[questions.healthy],
        "features": study.cohort.schema.names,
        "titles": study.titles,
        "left_out": cohort.left_out | ({} if study.scheme == "validation" else study.model.origin.left_out),
        "blank_cells": float(np.isnan(study.cohort.values).mean()),
        "folds": None if study.scheme == "validation" else len(set(study.fold_names)),
        "repeats": study.repeats,
        "adapted_to_sites": study.adapts,
        "model": specification(study),
        "notices": shared_texts([*cohort.notices, *study.notices], study.subject),
        "warnings": [],
        "fit_warnings": shared_texts(fit_warnings(study), study.subject),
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


def _probability_measures(study: Study, probability: Floats, event: Bools) -> Summary:
    """Patients are weighted to a stated prevalence. With no healthy class, the likeliest is judged."""
    held, healthy, stated = study.held, study.questions.healthy, study.config.data.prevalence
    weights = held.side_weights(study.questions)
    found = Summary()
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


def _reword_gaps(part: Any, subject: str) -> None:
    """Say in the subject's words why each undefined measure is."""
    if isinstance(part, dict) and "why" in part and part.get("value", 0) is None:
        part["why"] = in_words_of(subject, part["why"])
    elif isinstance(part, dict | list):
        for inner in part.values() if isinstance(part, dict) else part:
            _reword_gaps(inner, subject)


def as_plain_data(value: Any) -> Any:
    """Strict JSON: no NaN, no infinity, and nothing of NumPy's. An object from Python settings is named."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): as_plain_data(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [as_plain_data(inner) for inner in value]
    if isinstance(value, float):
        return float(f"{value:.12g}") if math.isfinite(value) else None
    if isinstance(value, os.PathLike):
        return os.path.basename(value)  # noqa: PTH119
    if isinstance(value, pd.DataFrame):
        return as_plain_data(value.to_dict("list"))
    return value if value is None or isinstance(value, str | int) else repr(value)
