"""What the server says about the patients in a JSON request."""

import json
import math
from itertools import compress
from typing import Any

import numpy as np

from multialt.model.diagnoses import Columns, for_output
from multialt.model.files import Asking
from multialt.model.fitted import FittedModel
from multialt.model.influence import influence
from multialt.model.judgement import Judgement
from multialt.schema.encoded import Encoded
from multialt.web.limits import Refusal
from multialt.web.marks import marks_of
from multialt.web.patients import Form, parse


def as_json(content: object) -> bytes:
    return json.dumps(content, allow_nan=False, separators=(",", ":")).encode()


def diagnose(model: FittedModel, body: bytes, asking: Asking) -> bytes:
    """Answer a list of patients with the rows that `multialt diagnose` would write."""
    given = parse(body)
    if not given:
        return as_json([])
    form = Form(model, asking)
    patients = form.read(given)
    if refusal := form.unreadable(patients.encoded):
        raise refusal
    judgement = _judge(model, patients.encoded, asking)
    return as_json(as_rows(for_output(model, patients, judgement, asking.explain)))


def explain(model: FittedModel, body: bytes, asking: Asking) -> bytes:
    """Answer a list of one patient with the diagnosis and all that the page shows beside it."""
    given = parse(body)
    if len(given) != 1:
        raise Refusal("Send a list of exactly one patient, or use /diagnose.")
    form = Form(model, asking)
    patients = form.read(given)
    encoded = patients.encoded
    judgement = _judge(model, encoded, asking)
    doubts = judgement.doubts.get(0, [])
    remarks = judgement.remarks.get(0, [])
    unread = judgement.encoded.doubts().get(0, [])
    site = form.site
    marks = marks_of(model, site, encoded.values[0], [*unread, *doubts, *remarks])
    if refusal := form.unreadable(encoded):
        refusal.marks = marks
        raise refusal
    read = list(zip(model.schema.columns, encoded.values[0].tolist(), strict=True))
    names = [site.name_of(name) for name in model.schema.names]
    diagnosis = as_rows(for_output(model, patients, judgement, asking.explain))[0]
    answer = {
        "diagnosis": diagnosis,
        "grounds": None if doubts else judgement.reasons(model.origin.subject)[0],
        "doubts": [site.of_form(doubt).on_page() for doubt in doubts],
        "remarks": [site.of_form(remark).on_page() for remark in remarks],
        "marks": marks,
        "candidates": _candidates(judgement)[0],
        "probabilities": _ranked(
            model.questions.classes, judgement.belief.probabilities[0].tolist(), "probability"
        ),
        "influence": _ranked(names, influence(model, encoded.values)[0].tolist(), "evidence"),
        "numbers": {
            site.name_of(column.name): site.value_of(column.name, value)
            for column, value in read
            if column.categories is None and not math.isnan(value)
        },
        "limits": [] if encoded.sides is None else list(compress(names, encoded.sides[0])),
        "blank": [site.name_of(column.name) for column, value in read if math.isnan(value)],
    }
    if model.orders_exams:
        answer |= _exams(model, encoded, names, form.columns_of(given[0]), asking)
        answer["next_exam"] = diagnosis["next_exam"] and site.name_of(diagnosis["next_exam"])
    return as_json(answer)


def as_rows(columns: Columns) -> list[dict[str, Any]]:
    rows = zip(*(map(_plain, cells.tolist()) for cells in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _judge(model: FittedModel, encoded: Encoded, asking: Asking) -> Judgement:
    return model.judge(encoded, asking.unavailable, model.ground_of(encoded, asking.trust))


def _exams(
    model: FittedModel, encoded: Encoded, names: list[str], places: list[int], asking: Asking
) -> dict[str, Any]:
    """Where the patient stood before any result and after each, taking them in the order of `places`."""
    held = ~encoded.without_unavailable()[0].blank[0]
    order = [place for place in places if held[place]]
    to_come = np.zeros((len(order) + 1, len(names)), dtype=bool)
    for step, place in enumerate(order, 1):
        to_come[:step, place] = True
    stages = encoded.take(np.zeros(len(to_come), dtype=int)).blanked(to_come)
    progress = model.progress(stages, asking.unavailable)
    figures = progress[["tests", "spent", "evidence", "low", "high"]].to_dict("records")
    path: list[dict[str, Any]] = [
        {"name": name, **{str(what): _finite(figure) for what, figure in step.items()}}
        for name, step in zip([None, *(names[place] for place in order)], figures, strict=True)
    ]
    if len(model.classes) > 2:
        ground = model.ground_of(encoded, asking.trust)  # one patient's stages are no table to test for shift
        judgement = model.judge(stages, asking.unavailable, ground)
        for stage, candidates in zip(path, _candidates(judgement), strict=True):
            stage["candidates"] = candidates
    return {"path": path, "next_price": _finite(progress["next_price"].iloc[-1])}


def _candidates(judgement: Judgement) -> list[list[str]]:
    return [list(compress(judgement.questions.classes, left)) for left in judgement.decision.candidates]


def _ranked(names: list[str], figures: list[float], what: str) -> list[dict[str, Any]]:
    pairs = sorted(zip(names, figures, strict=True), key=lambda pair: -abs(pair[1]))
    return [{"name": name, what: figure} for name, figure in pairs]


def _finite(figure: float) -> float | None:
    return figure if math.isfinite(figure) else None


def _plain(cell: object) -> object:
    """An empty cell is null. JSON has no infinity, so that is spelt as in the CSV."""
    if isinstance(cell, float) and not math.isfinite(cell):
        return None if math.isnan(cell) else str(cell)
    return None if cell == "" else cell
