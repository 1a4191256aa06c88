"""Patients to diagnose, from a file, a Python table or a request alike."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from multialt.arrays import Labels
from multialt.cohort.identifiers import Hint, hint_in
from multialt.cohort.site_map import SiteMap
from multialt.files import PathLike
from multialt.notices import Notice, Notify
from multialt.schema.cells import read_number
from multialt.schema.columns import as_written
from multialt.schema.encoded import Encoded
from multialt.schema.names import names_in
from multialt.schema.raw import RawTable
from multialt.schema.schema import Schema
from multialt.tables.loading import read_blocks
from multialt.tables.table import Request

# The names of the columns that follow the id in a diagnosis.
DIAGNOSIS_COLUMN = re.compile(
    "outcome|diagnosis|candidates|probability|likelihood_ratio|reason|vote_.*|forced|next_exam"
)
_NAMING = (Hint.ID, Hint.MAYBE_ID, Hint.PART_OF_NAME)  # the surest first


@dataclass(frozen=True, eq=False)
class Patients:
    """Rows as a model reads them. `ids` is the column that heads their diagnoses, by its name, if any."""

    encoded: Encoded
    ids: dict[str, Labels]

    @classmethod
    def of(
        cls,
        table: RawTable,
        schema: Schema,
        id: str | None,
        notify: Notify | None = None,
        map: SiteMap | None = None,
    ) -> "Patients":
        """Read a table whose rows the caller can tell apart, so that only a column called `id` leads them."""
        table = table if map is None else map.translate(table, notify)
        place = None if id is None else names_in(table.names).find(id)
        ids = {} if place is None else {_heading(str(id)): np.asarray(table.columns[place], dtype=object)}
        return cls(schema.encode(table, notify), ids)


def read_patients(
    path: PathLike,
    schema: Schema,
    id: str | None = None,
    request: Request | None = None,
    notify: Notify = lambda _: None,
    map: SiteMap | None = None,
) -> Iterator[Patients]:
    """Yield a file's patients in blocks, led by the column `id` or else by the file's own identifier.

    A bad cell or a ragged row does not stop the others, and a blank patient is kept. To refuse a file that
    lacks `id`, name it in `request.needed`.
    """
    said: set[tuple[str, ...]] = set()

    def notify_once(notice: Notice) -> None:
        if (topic := (notice.code, *notice.columns)) not in said:
            said.add(topic)
            notify(notice)

    request = replace(request or Request(), wanted=schema.names, texts=[] if id is None else [id])
    request = request.for_schema(schema)
    leading = None
    for table in read_blocks(path, request if map is None else map.request(request), notify):
        table = table.with_numbered_names()
        table = table if map is None else map.translate(table, notify_once)
        encoded = schema.encode(table, notify_once)
        if leading is None:
            leading = _leading(table, schema, id)
        ids = {name: np.asarray(as_written(table.columns[place]), object) for name, place in leading.items()}
        yield Patients(encoded, ids)


def _heading(name: str) -> str:
    return f"{name} (id)" if DIAGNOSIS_COLUMN.fullmatch(name) else name


def _leading(table: RawTable, schema: Schema, id: str | None) -> dict[str, int]:
    """The heading and the place of the column that names the rows, if there is one."""
    names = names_in(table.names)
    named = None if id is None else names.find(id)
    if named is not None and _variety(table, named):
        return {_heading(str(id)): named}
    read = {*schema.places_in(table.names), *(names.find(each.name) for each in schema.constants)}
    spare = [place for place in range(len(table.names)) if place not in read]
    for hint in _NAMING:
        hinted = [place for place in spare if hint_in(table.names[place]) == hint and _variety(table, place)]
        if hinted:
            place = max(hinted, key=partial(_variety, table))  # the patient's id, and not the study's
            return {_heading(table.names[place]): place}
    for place in spare:
        if _names_each_row(table, place):
            return {_heading(table.names[place]): place}
    return {} if named is None else {_heading(str(id)): named}


def _variety(table: RawTable, place: int) -> int:
    return len(table.tally(place).distinct)


def _names_each_row(table: RawTable, place: int) -> bool:
    """Tell an identifier under any name: a code for each row or, in the first column, a number or a word."""
    if hint_in(table.names[place]) not in (Hint.NONE, Hint.PERSONAL):
        return False
    tally = table.tally(place)
    if not tally.sample or 2 * _variety(table, place) <= len(table) or tally.kind == "dates":
        return False
    cells = [cell for cell, _ in tally.sample]
    numbers = [number.value(".") for number in map(read_number, cells) if number]
    if numbers:
        return (place == 0 or tally.has_codes) and all(number % 1 == 0 for number in numbers)
    return all(re.fullmatch(r"\D\S*\d", str(cell)) for cell in cells) or (place == 0 and len(cells) > 2)
