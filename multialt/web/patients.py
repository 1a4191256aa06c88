"""Turn the patients of a JSON request into a table, or name the field that is wrong."""

import json
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from multialt.cohort.patients import Patients
from multialt.errors import choices, listed
from multialt.model.fitted import FittedModel
from multialt.schema.cells import quoted
from multialt.schema.encoded import Encoded, says_unavailable
from multialt.schema.names import Names
from multialt.schema.raw import RawTable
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


class Form:
    """The fields that a model takes. Keys are matched as a file's columns are, and none is ignored."""

    def __init__(self, model: FittedModel, id: str | None) -> None:
        self.schema = model.schema
        self.seen = model.guard.seen
        self.id = id or model.origin.id
        self.names = model.schema.names
        self.inputs = len(self.names)
        self.is_sequential = model.orders_exams
        self.takes_id = self.id is not None and self.id not in self.names
        if self.takes_id:
            self.names.append(str(self.id))
        self.names += [constant.name for constant in model.schema.constants]
        self._exact = {name: place for place, name in enumerate(self.names)}

    def read(self, patients: list[Fields]) -> Patients:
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
        given = sorted({*range(self.inputs)}.union(*layouts.values()))
        rows = np.arange(len(patients)) + 1
        table = RawTable(
            [self.names[place] for place in given], [cells[:, place] for place in given], rows, mark=None
        )
        read = Patients.of(table, self.schema, self.id)
        self._check_numbers(read.encoded)
        return read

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

    def _check_numbers(self, encoded: Encoded) -> None:
        for row, causes in encoded.doubts().items():
            for cause in causes:
                if cause.code != "unseen" and not (self.is_sequential and says_unavailable(cause)):
                    raise _fault(row, cause.columns[0], f"{cause}. Write a plain number.")


def _fault(row: int, field: str, message: str) -> Refusal:
    return Refusal(f"Patient {row + 1}: {message}", field=field[: limits.TEXT_CHARACTERS], patient=row + 1)
