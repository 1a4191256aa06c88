"""Turn the patients of a JSON request into a table, or name the field that is wrong."""

import json
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from multialt.cohort.patients import Patients
from multialt.errors import choices, listed
from multialt.model.files import Asking
from multialt.model.fitted import FittedModel
from multialt.schema.cells import quoted
from multialt.schema.encoded import Encoded, says_unavailable
from multialt.schema.names import Names
from multialt.schema.raw import RawTable
from multialt.web import limits
from multialt.web.limits import Refusal
from multialt.web.site import Site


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

    def __init__(self, model: FittedModel, asking: Asking) -> None:
        self.schema = model.schema
        self.seen = model.guard.seen
        self.site = Site(model, asking.map)
        self.id = asking.id or model.origin.id
        self.is_sequential = model.orders_exams
        self._columns: dict[str, list[int]] = {}  # a map may read several of the model's from one field
        for place, name in enumerate(model.schema.names):
            if name not in self.site.absent:
                self._columns.setdefault(self.site.name_of(name), []).append(place)
        self.inputs = len(self._columns)
        optional = [constant.name for constant in model.schema.constants] + ([self.id] if self.id else [])
        self.names = list(dict.fromkeys([*self._columns, *map(self.site.name_of, optional)]))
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
        return Patients.of(table, self.schema, self.id, map=self.site.map)

    def unreadable(self, encoded: Encoded) -> Refusal | None:
        """The refusal of the first text that should have been a number, if there is one."""
        for row, causes in encoded.doubts().items():
            for cause in causes:
                if cause.code != "unseen" and not (self.is_sequential and says_unavailable(cause)):
                    told = self.site.of_file(cause)
                    return _fault(row, told.columns[0], f"{told}. Write a plain number.")
        return None

    def columns_of(self, patient: Fields) -> list[int]:
        """The places of the model's columns, in the order of a patient's keys."""
        fields = self._places([key for key, _ in patient], 0)
        return [place for field in fields for place in self._columns.get(self.names[field], ())]

    def _places(self, keys: Iterable[str], row: int) -> list[int]:
        """Find each key among the fields."""
        forgiving, places = None, []
        for key in keys:
            place = self._exact.get(key)
            if place is None:
                forgiving = forgiving or Names(self.names)
                place = forgiving.find(key)
            if place is None:
                hint = "" if self.id else " If it names the patient, add ?id=NAME to the address."
                raise _fault(
                    row, key, f"{quoted(key)} is not a field. {choices(key[:200], self.names)}{hint}"
                )
            places.append(place)
        return places

    def _layout(self, keys: tuple[str, ...], row: int) -> list[int]:
        places = self._places(keys, row)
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
        return any(
            self.schema.columns[column].categories is None and self.seen[:, column].tolist() != [0, 1]
            for column in self._columns.get(self.names[place], ())
        )


def _fault(row: int, field: str, message: str) -> Refusal:
    return Refusal(f"Patient {row + 1}: {message}", field=field[: limits.TEXT_CHARACTERS], patient=row + 1)
