"""What `GET /model` says. Of the cohort, it tells only ranges, categories and counts."""

from typing import Any

from multialt.ensemble.model import DiagnosticEnsemble
from multialt.rules.electorate import Electorate
from multialt.sequential.model import SequentialDiagnosis
from multialt.web import limits


def describe(model: DiagnosticEnsemble, name: str) -> dict[str, Any]:
    """The inputs, and what a user must know to read an outcome."""
    questions = model.block_.questions
    return {
        "name": name,
        "sequential": isinstance(model, SequentialDiagnosis),
        "id": model.id,
        "inputs": _inputs(model),
        "full_price": model.prices_.full if isinstance(model, SequentialDiagnosis) else None,
        "classes": questions.classes,
        "healthy": None if questions.healthy is None else questions.classes[questions.healthy],
        "prevalence": model.prevalence_,
        "rule": model.rule,
        "budget": getattr(model.rule_, "promises_", []),
        "confidence": model.confidence,
        "alternatives": _members(model.block_.electorate, -1),
        "warnings": model.warnings_,
        "limits": {
            "json_megabytes": limits.JSON_MEGABYTES,
            "json_patients": limits.JSON_PATIENTS,
            "file_megabytes": limits.FILE_MEGABYTES,
            "file_patients": limits.FILE_PATIENTS,
        },
    }


def _inputs(model: DiagnosticEnsemble) -> list[dict[str, Any]]:
    inputs: list[dict[str, Any]] = [
        {"name": column.name, "type": "numeric", "low": low, "high": high}
        if column.categories is None
        else {"name": column.name, "type": "categorical", "categories": column.categories}
        for column, low, high in zip(model.schema_.columns, *model.guard_.seen.tolist(), strict=True)
    ]
    if isinstance(model, SequentialDiagnosis):
        prices = model.prices_.table().drop(columns="feature").to_dict("records")
        return [{**each, **price} for each, price in zip(inputs, prices, strict=True)]  # type: ignore[dict-item]
    return inputs


def _members(electorate: Electorate, block: int) -> list[dict[str, Any]]:
    members: list[dict[str, Any]] = []
    for node in electorate.blocks[block]:
        members.append({"name": electorate.names[node]})
        if node >= electorate.alternatives:
            members[-1]["alternatives"] = _members(electorate, node - electorate.alternatives)
    return members
