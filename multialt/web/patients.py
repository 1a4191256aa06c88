"""Turn the patients of a JSON request into a table, or name the field that is wrong."""

import json
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from multialt.cohort.cells import NO_NUMBER, folded, quoted, why_no_number
from multialt.cohort.names import Names
from multialt.ensemble.model import DiagnosticEnsemble
from multialt.errors import choices, listed
from multialt.sequential.cases import UNAVAILABLE
from multialt.sequential.model import SequentialDiagnosis
from multialt.web import limits
from multialt.web.limits import Refusal


class Fields(tuple[tuple[str, Any], ...]):
    """A JSON object as its pairs. A dict would hide a key that is given twice."""


def parse(body: bytes) -> list[Fields]:
    """Read a request's body as a list of patients."""
    try:
        patients = json.loads(body, object_pairs_hook=Fields)
    except (ValueError, RecursionError) as error:
        cause = f": {error}" if isinstance(error, json.JSONDecodeError) else " that can be read"
        raise Refusal(f"The body is not JSON{cause}. Send a list of patient objects.", 400) from None
    if not isinstance(patients, list):
        raise Refusal("The body must be a list of patient objects. Put even one patient in [ ].")
    if len(patients) > limits.JSON_PATIENTS:
        raise Refusal(
            f"The list is past the limit of {limits.JSON_PATIENTS:,} patients. Split it, or upload a file.",
            413,
        )
    for number, patient in enumerate(patients, 1):
        if not isinstance(patient, Fields):
            raise Refusal(f"Patient {number} is not an object of names and values.", patient=number)
    return patients


class Intake:
    """The fields that a model takes. Keys are matched as a file's columns are, and none is ignored."""

    def __init__(self, model: DiagnosticEnsemble) -> None:
        self.schema, self.seen = model.schema_, model.guard_.seen
        self.names = model.schema_.names
        self.inputs = len(self.names)
        self.is_sequential = isinstance(model, SequentialDiagnosis)
        self.takes_id = model.id is not None and model.id not in self.names
        self.names += [str(model.id)] * self.takes_id
        self._exact = {name: place for place, name in enumerate(self.names)}

    def table(self, patients: list[Fields]) -> pd.DataFrame:
        """One row for each patient, with the id column if any patient has one."""
        if len(patients) * self.inputs > limits.JSON_CELLS:
            raise Refusal(f"The list is past the limit of {limits.JSON_CELLS:,} cells. Split it.", 413)
        cells = np.full((len(patients), len(self.names)), None, dtype=object)
        layouts: dict[tuple[str, ...], list[int]] = {}
        for row, patient in enumerate(patients):
            keys = tuple(key for key, _ in patient)
            if keys not in layouts:
                layouts[keys] = self._layout(keys, row)
            places = layouts[keys]
            cells[row, places] = [
                self._cell(value, place, row) for place, (_, value) in zip(places, patient, strict=True)
            ]
        width = self.inputs + any(self.inputs in places for places in layouts.values())
        table = pd.DataFrame(
            cells[:, :width], columns=pd.Index(self.names[:width], dtype=object), dtype=object
        )
        self._check_numbers(table, cells)
        return table

    def places(self, keys: Iterable[str], row: int) -> list[int]:
        """Find each key among the fields."""
        forgiving, places = None, []
        for key in keys:
            place = self._exact.get(key)
            if place is None:
                forgiving = forgiving or Names(self.names)
                place = forgiving.find(key)
            if place is None:
                hint = "" if self.takes_id else " If it names the patient, add ?id=NAME to the address."
                raise _fault(
                    row, key, f"{quoted(key)} is not a field. {choices(key[:200], self.names)}{hint}"
                )
            places.append(place)
        return places

    def _layout(self, keys: tuple[str, ...], row: int) -> list[int]:
        places = self.places(keys, row)
        counts = np.bincount(np.array(places, dtype=np.intp), minlength=len(self.names))
        if counts.max() > 1:
            name = self.names[counts.argmax()]
            raise _fault(row, name, f"{quoted(name)} is given twice. Keep one.")
        absent = [self.names[place] for place in np.flatnonzero(counts[: self.inputs] == 0)]
        if absent and not self.is_sequential:
            lacks = listed(map(quoted, absent))
            raise _fault(
                row, absent[0], f"the model also needs {lacks}. Send null for what was not measured."
            )
        return places

    def _cell(self, value: object, place: int, row: int) -> object:
        if isinstance(value, float) and not math.isfinite(value):
            problem = "is not a finite number. Send null for what was not measured"
        elif isinstance(value, list | Fields):
            problem = "must be one number, one text or null"
        elif isinstance(value, str) and len(value) > limits.TEXT_CHARACTERS:
            problem = f"is past the limit of {limits.TEXT_CHARACTERS:,} characters"
        elif isinstance(value, bool) and self._is_quantity(place):
            problem = "must be a number, not true or false"
        else:
            return value
        raise _fault(row, self.names[place], f"{quoted(self.names[place])} {problem}.")

    def _is_quantity(self, place: int) -> bool:
        is_numeric = place < self.inputs and self.schema.columns[place].categories is None
        return is_numeric and self.seen[:, place].tolist() != [0, 1]

    def _check_numbers(self, table: pd.DataFrame, cells: Any) -> None:
        encoded = self.schema.encode(table)
        no_number = NO_NUMBER | {UNAVAILABLE} if self.is_sequential else NO_NUMBER
        for row in encoded.doubts:
            for place in np.flatnonzero(np.isnan(encoded.values[row])):
                column, cell = self.schema.columns[place], cells[row, place]
                if column.categories is None and folded(cell) not in no_number:
                    raise _fault(
                        row, column.name, f"{column.name}: {why_no_number(cell)}. Write a plain number."
                    )


def _fault(row: int, field: str, message: str) -> Refusal:
    return Refusal(f"Patient {row + 1}: {message}", field=field[: limits.TEXT_CHARACTERS], patient=row + 1)
