"""What `GET /model` says. Of the cohort, it tells only ranges, categories and counts."""

from typing import Any

from multialt.model.description import Exams
from multialt.model.fitted import FittedModel
from multialt.rules.electorate import Electorate
from multialt.web import limits


def describe(model: FittedModel, name: str) -> dict[str, Any]:
    """The inputs, and what a user must know to read an outcome."""
    questions = model.questions
    described = model.describe()
    exams = described.exams
    return {
        "name": name,
        "sequential": exams is not None,
        "id": model.origin.id,
        "inputs": _inputs(model, exams),
        "full_price": None if exams is None else exams.prices.full,
        "classes": questions.classes,
        "healthy": None if questions.healthy is None else questions.classes[questions.healthy],
        "prevalence": described.prevalence,
        "rule": described.rule,
        "budget": described.promises,
        "confidence": None if described.budget is None else described.budget.confidence,
        "alternatives": _members(described.electorate, -1),
        "warnings": [notice.on_page() for notice in model.warnings],
        "limits": {
            "json_megabytes": limits.JSON_MEGABYTES,
            "json_patients": limits.JSON_PATIENTS,
            "file_megabytes": limits.FILE_MEGABYTES,
            "file_patients": limits.FILE_PATIENTS,
        },
    }


def _inputs(model: FittedModel, exams: Exams | None) -> list[dict[str, Any]]:
    inputs: list[dict[str, Any]] = [
        {"name": column.name, "type": "numeric", "low": low, "high": high}
        if column.categories is None
        else {"name": column.name, "type": "categorical", "categories": column.categories}
        for column, low, high in (
            (each, *model.guard.shown_range(place)) for place, each in enumerate(model.schema.columns)
        )
    ]
    if exams is not None:
        prices = exams.prices.table().drop(columns="feature").to_dict("records")
        return [{**each, **price} for each, price in zip(inputs, prices, strict=True)]  # type: ignore[dict-item]
    return inputs


def _members(electorate: Electorate, block: int) -> list[dict[str, Any]]:
    members: list[dict[str, Any]] = []
    for node in electorate.blocks[block]:
        members.append({"name": electorate.names[node]})
        if node >= electorate.alternatives:
            members[-1]["alternatives"] = _members(electorate, node - electorate.alternatives)
    return members
