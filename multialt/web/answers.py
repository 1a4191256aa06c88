"""What the server says about the patients in a JSON request."""

import json
import math
from typing import Any

import numpy as np
import pandas as pd

from multialt.api import diagnose_tables
from multialt.cohort.columns import columns_of
from multialt.ensemble.model import DiagnosticEnsemble
from multialt.sequential.cases import Cases, read_cases
from multialt.sequential.model import SequentialDiagnosis
from multialt.web.limits import Refusal
from multialt.web.patients import Intake, parse


def as_json(content: object) -> bytes:
    return json.dumps(content, allow_nan=False, separators=(",", ":")).encode()


def diagnose(model: DiagnosticEnsemble, body: bytes, options: dict[str, Any]) -> bytes:
    """Answer a list of patients with the rows that `multialt diagnose` would write."""
    patients = parse(body)
    return as_json(_diagnoses(model, Intake(model).table(patients), options) if patients else [])


def explain(model: DiagnosticEnsemble, body: bytes, options: dict[str, Any]) -> bytes:
    """Answer a list of one patient with the diagnosis and all that the page shows beside it."""
    patients, intake = parse(body), Intake(model)
    if len(patients) != 1:
        raise Refusal("Send a list of exactly one patient, or use /diagnose.")
    table, schema = intake.table(patients), model.schema_
    encoded, exams = schema.encode(table), {}
    if isinstance(model, SequentialDiagnosis):
        cases = read_cases(table, schema, options.get("unavailable", ()))
        doubts = model.doubts(cases)
        exams = _exams(model, table, cases, intake.places([key for key, _ in patients[0]], 0))
    else:
        doubts = model.judge(encoded).doubts
    read = list(zip(schema.columns, encoded.values[0].tolist(), strict=True))
    probabilities = model.predict_proba(table)[0].tolist()
    return as_json(
        {
            "diagnosis": _diagnoses(model, table, options)[0],
            "doubts": doubts.get(0, []),
            "probabilities": _ranked(model.block_.questions.classes, probabilities, "probability"),
            "influence": _ranked(schema.names, model.influence(table).iloc[0].tolist(), "evidence"),
            "numbers": {c.name: value for c, value in read if c.categories is None and not math.isnan(value)},
            "blank": [column.name for column, value in read if math.isnan(value)],
            **exams,
        }
    )


def _exams(
    model: SequentialDiagnosis, table: pd.DataFrame, cases: Cases, places: list[int]
) -> dict[str, Any]:
    """Where the patient stood before any result and after each, taking them in the order of `places`."""
    names, held = model.schema_.names, cases.held[0]
    order = [place for place in places if place < len(names) and held[place]]
    is_number = np.array([c.categories is None for c in model.schema_.columns]) & ~np.isnan(cases.values[0])
    # As numbers, since whether `2,711` can be read depends on the cells beside it.
    cells = np.where(is_number, cases.values[0].astype(object), table.to_numpy()[0, : len(names)])
    stages = np.full((len(order) + 1, len(names)), None, dtype=object)
    for step, place in enumerate(order, 1):
        stages[step:, place] = cells[place]
    unavailable = [names[place] for place in np.flatnonzero(cases.unavailable[0])]
    progress = model.progress(pd.DataFrame(stages, columns=names, dtype=object), unavailable)
    steps = progress[["tests", "spent", "evidence", "low", "high"]].to_dict("records")
    return {
        "path": [
            {"name": name, **{str(what): _finite(figure) for what, figure in step.items()}}
            for name, step in zip([None, *(names[place] for place in order)], steps, strict=True)
        ],
        "next_price": _finite(progress["next_price"].iloc[-1]),
    }


def _ranked(names: list[str], figures: list[float], what: str) -> list[dict[str, Any]]:
    pairs = sorted(zip(names, figures, strict=True), key=lambda pair: -abs(pair[1]))
    return [{"name": name, what: figure} for name, figure in pairs]


def _diagnoses(
    model: DiagnosticEnsemble, table: pd.DataFrame, options: dict[str, Any]
) -> list[dict[str, Any]]:
    (diagnoses,) = diagnose_tables(model, [table], **options)
    columns = [map(_plain, cells.tolist()) for cells in columns_of(diagnoses)]
    names = diagnoses.columns.tolist()
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def _finite(figure: float) -> float | None:
    return figure if math.isfinite(figure) else None


def _plain(cell: object) -> object:
    """An empty cell is null. JSON has no infinity, so that is spelt as in the CSV."""
    if isinstance(cell, float) and not math.isfinite(cell):
        return None if math.isnan(cell) else str(cell)
    return None if cell == "" else cell
