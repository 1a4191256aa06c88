"""What the server says about the patients in a JSON request."""

import json
import math
from typing import Any

import numpy as np

from multialt.cohort.patients import Patients
from multialt.model.diagnoses import for_output
from multialt.model.files import Asking
from multialt.model.fitted import FittedModel
from multialt.model.influence import influence
from multialt.schema.encoded import Encoded
from multialt.web.limits import Refusal
from multialt.web.patients import Form, parse


def as_json(content: object) -> bytes:
    return json.dumps(content, allow_nan=False, separators=(",", ":")).encode()


def diagnose(model: FittedModel, body: bytes, asking: Asking) -> bytes:
    """Answer a list of patients with the rows that `multialt diagnose` would write."""
    given = parse(body)
    return as_json(_diagnoses(model, Form(model, asking.id).read(given), asking) if given else [])


def explain(model: FittedModel, body: bytes, asking: Asking) -> bytes:
    """Answer a list of one patient with the diagnosis and all that the page shows beside it."""
    given = parse(body)
    if len(given) != 1:
        raise Refusal("Send a list of exactly one patient, or use /diagnose.")
    form = Form(model, asking.id)
    patients = form.read(given)
    encoded = patients.encoded
    judgement = model.judge(encoded, asking.unavailable, model.ground_of(encoded, asking.trust))
    read = list(zip(model.schema.columns, encoded.values[0].tolist(), strict=True))
    answer = {
        "diagnosis": _diagnoses(model, patients, asking)[0],
        "doubts": [doubt.on_page() for doubt in judgement.doubts.get(0, [])],
        "remarks": [remark.on_page() for remark in judgement.remarks.get(0, [])],
        "probabilities": _ranked(
            model.questions.classes, judgement.belief.probabilities[0].tolist(), "probability"
        ),
        "influence": _ranked(model.schema.names, influence(model, encoded.values)[0].tolist(), "evidence"),
        "numbers": {c.name: value for c, value in read if c.categories is None and not math.isnan(value)},
        "blank": [column.name for column, value in read if math.isnan(value)],
    }
    if model.orders_exams:
        answer |= _exams(model, encoded, form.places([key for key, _ in given[0]], 0), asking)
    return as_json(answer)


def _exams(model: FittedModel, encoded: Encoded, places: list[int], asking: Asking) -> dict[str, Any]:
    """Where the patient stood before any result and after each, taking them in the order of `places`."""
    names = model.schema.names
    held = ~encoded.without_unavailable()[0].blank[0]
    order = [place for place in places if place < len(names) and held[place]]
    to_come = np.zeros((len(order) + 1, len(names)), dtype=bool)
    for step, place in enumerate(order, 1):
        to_come[:step, place] = True
    stages = encoded.take(np.zeros(len(to_come), dtype=int)).blanked(to_come)
    progress = model.progress(stages, asking.unavailable)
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


def _diagnoses(model: FittedModel, patients: Patients, asking: Asking) -> list[dict[str, Any]]:
    judgement = model.judge(
        patients.encoded, asking.unavailable, model.ground_of(patients.encoded, asking.trust)
    )
    columns = for_output(model, patients, judgement, asking.explain)
    rows = zip(*(map(_plain, cells.tolist()) for cells in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _finite(figure: float) -> float | None:
    return figure if math.isfinite(figure) else None


def _plain(cell: object) -> object:
    """An empty cell is null. JSON has no infinity, so that is spelt as in the CSV."""
    if isinstance(cell, float) and not math.isfinite(cell):
        return None if math.isnan(cell) else str(cell)
    return None if cell == "" else cell
