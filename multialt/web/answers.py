"""What the server says about a model and about the patients in a JSON request."""

import json
import math
from typing import Any

import numpy as np
import pandas as pd

from multialt.api import diagnose_tables
from multialt.cohort.columns import columns_of
from multialt.ensemble.model import DiagnosticEnsemble
from multialt.web import limits
from multialt.web.limits import Refusal
from multialt.web.patients import Intake, parse


def as_json(content: object) -> bytes:
    return json.dumps(content, allow_nan=False, separators=(",", ":")).encode()


def describe(model: DiagnosticEnsemble, name: str) -> dict[str, Any]:
    """The inputs and what a user must know. Of the cohort, it tells only ranges, categories and counts."""
    questions, electorate = model.block_.questions, model.block_.electorate

    def members(block: list[int]) -> list[dict[str, Any]]:
        return [
            {"name": electorate.names[node]}
            | ({"alternatives": members(electorate.blocks[inner])} if inner >= 0 else {})
            for node in block
            for inner in [node - electorate.alternatives]
        ]

    return {
        "name": name,
        "sequential": False,
        "id": model.id,
        "inputs": [
            {"name": column.name, "type": "numeric", "low": low, "high": high}
            if column.categories is None
            else {"name": column.name, "type": "categorical", "categories": column.categories}
            for column, low, high in zip(model.schema_.columns, *model.guard_.seen.tolist(), strict=True)
        ],
        "classes": questions.classes,
        "healthy": None if questions.healthy is None else questions.classes[questions.healthy],
        "prevalence": model.prevalence_,
        "rule": model.rule,
        "budget": getattr(model.rule_, "promises_", []),
        "confidence": model.confidence,
        "alternatives": members(electorate.blocks[-1]),
        "warnings": model.warnings_,
        "limits": {
            "json_megabytes": limits.JSON_MEGABYTES,
            "json_patients": limits.JSON_PATIENTS,
            "file_megabytes": limits.FILE_MEGABYTES,
            "file_patients": limits.FILE_PATIENTS,
        },
    }


def diagnose(model: DiagnosticEnsemble, body: bytes, options: dict[str, Any]) -> bytes:
    """Answer a list of patients with the rows that `multialt diagnose` would write."""
    patients = parse(body)
    return as_json(_diagnoses(model, Intake(model).table(patients), options) if patients else [])


def explain(model: DiagnosticEnsemble, body: bytes, options: dict[str, Any]) -> bytes:
    """Answer a list of one patient with the diagnosis and all that the page shows beside it."""
    patients = parse(body)
    if len(patients) != 1:
        raise Refusal("Send a list of exactly one patient, or use /diagnose.")
    table = Intake(model).table(patients)
    encoded = model.schema_.encode(table)
    judgement = model.judge(encoded)
    shares = zip(judgement.ballot.questions.classes, judgement.ballot.probabilities[0].tolist(), strict=True)
    moved = model.influence(table).iloc[0]
    return as_json(
        {
            "diagnosis": _diagnoses(model, table, options)[0],
            "doubts": judgement.doubts.get(0, []),
            "probabilities": [
                {"name": name, "probability": share}
                for name, share in sorted(shares, key=lambda item: -item[1])
            ],
            "numbers": {
                column.name: value
                for column, value in zip(model.schema_.columns, encoded.values[0].tolist(), strict=True)
                if column.categories is None and not math.isnan(value)
            },
            "blank": [
                name
                for name, value in zip(model.schema_.names, encoded.values[0], strict=True)
                if np.isnan(value)
            ],
            "influence": [
                {"name": name, "evidence": evidence}
                for name, evidence in sorted(moved[moved != 0].items(), key=lambda item: -abs(item[1]))
            ],
        }
    )


def _diagnoses(
    model: DiagnosticEnsemble, table: pd.DataFrame, options: dict[str, Any]
) -> list[dict[str, Any]]:
    (diagnoses,) = diagnose_tables(model, [table], **options)
    columns = [map(_plain, cells.tolist()) for cells in columns_of(diagnoses)]
    names = diagnoses.columns.tolist()
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def _plain(cell: object) -> object:
    """An empty cell is null. JSON has no infinity, so that is spelt as in the CSV."""
    if isinstance(cell, float) and not math.isfinite(cell):
        return None if math.isnan(cell) else str(cell)
    return None if cell == "" else cell
