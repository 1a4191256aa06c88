"""Patients to diagnose, from a file, a Python table or a request alike."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from multialt.arrays import Labels
from multialt.files import PathLike
from multialt.notices import Notice, Notify
from multialt.schema.columns import as_written
from multialt.schema.encoded import Encoded
from multialt.schema.names import Names
from multialt.schema.raw import RawTable
from multialt.schema.schema import Schema
from multialt.tables.loading import read_blocks
from multialt.tables.table import Request


@dataclass(frozen=True, eq=False)
class Patients:
    """Rows as a model reads them. `ids` is the column that heads their diagnoses, by its name, if any."""

    encoded: Encoded
    ids: dict[str, Labels]

    @classmethod
    def of(cls, table: RawTable, schema: Schema, id: str | None, notify: Notify | None = None) -> "Patients":
        place = None if id is None else Names(table.names).find(id)
        ids = {} if place is None else {str(id): np.asarray(table.columns[place], dtype=object)}
        return cls(schema.encode(table, notify), ids)


def read_patients(
    path: PathLike,
    schema: Schema,
    id: str | None = None,
    request: Request | None = None,
    notify: Notify = lambda _: None,
) -> Iterator[Patients]:
    """Yield a file's patients in blocks, with their ids as written.

    A bad cell or a ragged row does not stop the others, and a blank patient is kept.
    """
    said: set[tuple[str, ...]] = set()

    def notify_once(notice: Notice) -> None:
        if (topic := (notice.code, *notice.columns)) not in said:
            said.add(topic)
            notify(notice)

    texts = [column.name for column in schema.columns if column.categories is not None]
    request = replace(request or Request(), wanted=schema.names, texts=texts if id is None else [id, *texts])
    for table in read_blocks(path, request, notify):
        patients = Patients.of(table, schema, id, notify_once)
        yield replace(
            patients, ids={name: np.asarray(as_written(ids), object) for name, ids in patients.ids.items()}
        )
