"""What the described model is, as plain data: every sentence about it is written from this."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from multialt.alternatives.reduction import Reduced
from multialt.alternatives.tuning import Tuned
from multialt.evaluation.disclosure import named_categories
from multialt.evaluation.study import Study
from multialt.model.description import Member
from multialt.notices.subjects import group_in_words_of


def specification(study: Study) -> dict[str, Any]:
    """The `model` part of a summary."""
    model, names = study.described, study.model.schema.names
    guard = study.model.guard
    members = {
        member.name: _member(member, names, len(study.cohort.schema.columns)) for member in model.members
    }
    used = {name for member in model.members for name in _kept(member, names)}
    exams = None
    if model.exams is not None:
        used = set(names)
        exams = {
            "order": "cheapest" if model.exams.cheapest_first else "adaptive",
            "min_chance": model.exams.min_chance,
            "panels": model.exams.panels,
        }
    return {
        "measurements": [name for name in names if name in used],
        "required": len(names),
        "blank_cells": np.isnan(study.cohort.values)
        .mean(axis=0)[np.isin(study.cohort.schema.names, list(used))]
        .mean(),
        "members": members,
        "checks_likeness": bool(guard.likenesses),
        "format_1": guard.distributions is None,
        "rule": model.rule,
        "rule_options": model.rule_options,
        "max_missed": study.max_missed,
        "max_false_alarms": study.max_false_alarms,
        "confidence": None if model.budget is None else model.budget.confidence,
        "weights": "learned" if model.learns_weights else "given",
        "cutoffs_by": model.cutoffs_by,
        "bounds": None if model.exams is None else model.exams.bounds,
        "exams": exams,
        "scales": sorted({member.preparation.scale for member in model.members}),
        "prevalence": model.prevalence,
        "promises": [
            each | {"among": group_in_words_of(study.subject, each["among"])}
            for each in model.promises
            if not is_of_rare_stratum(study, each["among"])
        ],
    }


def is_of_rare_stratum(study: Study, among: str) -> bool:
    """Whether the patients whom a cut-off is `among` are named by a category that may not be."""
    column, schema = study.described.cutoffs_by, study.cohort.schema
    if column is None:
        return False
    place = schema.names.index(column)
    categories = zip(
        schema.columns[place].categories or (), named_categories(study.cohort, place), strict=True
    )
    return any(among.endswith(f"{column} = {category}") for category, named in categories if not named)


def _layers(estimator: Any) -> Iterator[Any]:
    """An estimator, and those that tuning and reduction have wrapped in it."""
    yield estimator
    if isinstance(estimator, Tuned | Reduced):
        yield from _layers(estimator.estimator_)


def _reduction(member: Member) -> Reduced | None:
    return next((each for each in _layers(member.estimator) if isinstance(each, Reduced)), None)


def _kept(member: Member, names: list[str]) -> list[str]:
    """The measurements that a member reads. Each category is a column of its own to `select`."""
    preparation, reduced = member.preparation, _reduction(member)
    places = np.concatenate([preparation.numeric_, preparation.indicated_])
    return [names[place] for place in np.unique(places if reduced is None else places[reduced.columns_])]


def _member(member: Member, names: list[str], in_cohort: int) -> dict[str, Any]:
    reduced = _reduction(member)
    offered = [names[place] for place in member.preparation.columns]
    found: dict[str, Any] = {"offered": len(offered), "tuned": isinstance(member.estimator, Tuned)}
    if len(offered) < max(len(names), in_cohort):
        found["features"] = offered
    if reduced is not None:
        if reduced.select:
            found |= {"select": len(reduced.columns_), "selected": _kept(member, names)}
        if reduced.variances_ is not None:
            found["components"] = len(reduced.variances_)
        if reduced.fisher:
            found["fisher"] = True
    return found
