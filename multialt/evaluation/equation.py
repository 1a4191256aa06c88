"""The whole of a model that is one linear alternative, in the measurements' own units."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from multialt.alternatives.scoring import class_scores
from multialt.arrays import Floats, row_blocks
from multialt.evaluation.disclosure import named_categories
from multialt.evaluation.study import Study
from multialt.model.description import Curve, Member
from multialt.schema.preparation import Preparation

_MOST_COLUMNS = 10_000
_CHECKED_ROWS = 200
_TOLERANCE = 1e-7


def equation(study: Study) -> dict[str, Any] | None:
    """A score for each class but one, whose score is 0; the way to evidence; and the cut-offs."""
    model, questions = study.described, study.questions
    if len(model.members) > 1 or model.exams is not None or not model.members[0].preparation.one_hot:
        return None
    if study.model.guard.distributions is None and questions.count > len(questions.diseases):
        return None  # a model of format 1 clears nobody until each disease is ruled out
    (member,) = model.members
    reference = questions.healthy or 0
    scored = [index for index in range(len(questions.classes)) if index != reference]
    flat = _flat_scores(study, member, scored, reference)
    if flat is None:
        return None
    intercepts, weights = flat
    preparation = member.preparation
    count = len(preparation.numeric_)
    # Standardising is folded into the weights. The power transform cannot be.
    folded = np.arange(len(weights)) >= (count if preparation.scale == "power" else 0)
    weights[folded] /= preparation.spread_[folded, None]
    intercepts = intercepts - preparation.centre_[folded] @ weights[folded]
    asked = range(questions.count if questions.healthy is None else 1)
    return {
        "alternative": member.name,
        "reference": questions.classes[reference],
        "classes": [questions.classes[index] for index in scored],
        "intercepts": intercepts,
        "numbers": _numbers(study, preparation, weights[:count]),
        "categories": _categories(study, preparation, weights[count:]),
        "evidence": [_curve(model.calibration, (0, question)) for question in asked],
        "likelihood_ratio": [_curve(model.pooling, (question,)) for question in asked],
        "prior": None if model.prevalence is None else logit(model.prevalence),
        "cutoffs": _cutoffs(study),
    }


def gives_rows_away(study: Study, found: dict[str, Any]) -> bool:
    """With a weight for every training patient, or more, their rows might be worked out from an equation."""
    distributions = study.model.guard.distributions
    patients = len(study.y) if distributions is None else distributions.patients.sum()
    terms = len(found["numbers"]) + sum(len(each["points"]) for each in found["categories"])
    return bool(terms >= patients)


def _flat_scores(
    study: Study, member: Member, scored: list[int], reference: int
) -> tuple[Floats, Floats] | None:
    """The intercepts and the prepared columns' weights, or None unless they give back the member's scores.

    Measuring them serves any classifier with a flat boundary, a plugin's too.
    """
    order = pd.Index(member.estimator.classes_).get_indexer(pd.Index(study.model.classes))

    def contrasts(rows: Floats) -> Floats:
        scores = class_scores(member.estimator, rows)[:, order]
        return np.asarray(scores[:, scored] - scores[:, [reference]])

    sample = study.cohort.encoded.take(np.arange(min(len(study.y), _CHECKED_ROWS)))
    rows = member.preparation.transform(study.model.schema.recode(sample, study.cohort.schema).values)
    width = rows.shape[1]
    if width > _MOST_COLUMNS:
        return None
    middle = rows.mean(axis=0, keepdims=True)
    steps = [np.eye(block.stop - block.start, width, block.start) for block in row_blocks(width, width)]
    weights = np.concatenate([contrasts(middle + step) for step in steps]) - contrasts(middle)
    intercepts = (contrasts(middle) - middle @ weights)[0]
    rows = np.concatenate([rows, (rows + middle) / 2])
    expected = contrasts(rows)
    size = np.abs(expected).max()
    if not weights.any() or np.abs(rows @ weights + intercepts - expected).max() > _TOLERANCE * size:
        return None
    return intercepts, np.where(np.abs(weights) > 1e-12 * np.abs(weights).max(), weights, 0.0)


def _numbers(study: Study, preparation: Preparation, weights: Floats) -> list[dict[str, Any]]:
    found = []
    for index in np.flatnonzero(weights.any(axis=1)):
        term = {
            "feature": study.model.schema.columns[preparation.numeric_[index]].name,
            "blank": preparation.fills_[index],
            "weights": weights[index],
        }
        if preparation.scale == "power":
            term["transform"] = {
                "centre": preparation.centre_[index],
                "spread": preparation.spread_[index],
                "power": preparation.powers_[index],
                "shift": preparation.shift_[index],
                "stretch": preparation.stretch_[index],
            }
        found.append(term)
    return found


def _categories(study: Study, preparation: Preparation, weights: Floats) -> list[dict[str, Any]]:
    """What each category adds to the scores. One that may not be named is left out, and counted."""
    fills = preparation.fills_[len(preparation.numeric_) :]
    found = []
    for place in np.unique(preparation.indicated_[weights.any(axis=1)]):
        column, own = study.model.schema.columns[place], preparation.indicated_ == place
        categories = column.categories or []
        points = np.zeros((len(categories), weights.shape[1]))
        points[preparation.levels_[own]] = weights[own]
        shown = _shown_categories(study, column.name)
        found.append(
            {
                "feature": column.name,
                "points": {
                    name: each for name, each in zip(categories, points, strict=True) if name in shown
                },
                "blank": points[int(fills[own][0])],
                "withheld": len(set(categories) - shown),
            }
        )
    return found


def _shown_categories(study: Study, name: str) -> set[str]:
    place = study.cohort.schema.names.index(name)
    categories = study.cohort.schema.columns[place].categories or []
    return {categories[code] for code in np.flatnonzero(named_categories(study.cohort, place))}


def _curve(curve: Curve, index: tuple[int, ...]) -> dict[str, float]:
    found = {name: float(getattr(curve, name)[index]) for name in ("centre", "scale", "slope", "offset")}
    return found if found["slope"] else found | {"scale": 1.0}


def _cutoffs(study: Study) -> list[dict[str, Any]]:
    """On the evidence, for everyone or for each subgroup of `cutoffs_by`. An endless one becomes None."""
    model = study.described
    if model.cutoffs is None:
        return []
    lows, highs = model.cutoffs
    if study.questions.healthy is not None:
        lows = lows[:, :1]
    if model.cutoffs_by is None:
        return [{"subgroup": None, "low": lows[0], "high": highs[0]}]
    schema, shown = study.model.schema, _shown_categories(study, model.cutoffs_by)
    subgroups = schema.columns[schema.names.index(model.cutoffs_by)].categories or []
    return [
        {"subgroup": name, "low": low, "high": high}
        for name, low, high in zip(subgroups, lows, highs, strict=True)
        if name in shown
    ]
