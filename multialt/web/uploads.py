"""Diagnose an uploaded file, as `multialt diagnose` would. This runs in a worker process."""

import contextlib
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from multialt.api import diagnose_tables
from multialt.cohort.reading import read_patients
from multialt.cohort.writing import write_table
from multialt.ensemble.model import DiagnosticEnsemble
from multialt.errors import CohortError
from multialt.rules.base import OUTCOMES
from multialt.web import limits
from multialt.web.limits import Refusal

_MOST_NOTICES = 8
_NOTICE_CHARACTERS = 200


class Download(NamedTuple):
    """A file of diagnoses, with the count of each outcome and what was noticed in reading."""

    content: bytes
    summary: dict[str, Any]


def diagnose_upload(
    model: DiagnosticEnsemble, upload: Path, suffix: str, reading: dict[str, Any], options: dict[str, Any]
) -> Download:
    """Read `upload` with the `reading` options, and diagnose it. Nothing is written outside its folder."""
    notices: list[str] = []
    try:
        tables = _within_limit(
            read_patients(upload, model.schema_, id=model.id, notify=notices.append, **reading)
        )
    except CohortError as error:
        raise Refusal(_for_the_web(str(error), upload)) from None
    diagnoses = list(diagnose_tables(model, tables, **options))
    out = upload.with_name(f"diagnoses.{suffix}")
    with _scratch_in(upload.parent):
        write_table(diagnoses, out)
    counts = Counter(outcome for table in diagnoses for outcome in table["outcome"].tolist())
    shown = [_for_the_web(notice, upload)[:_NOTICE_CHARACTERS] for notice in notices[:_MOST_NOTICES]]
    if len(notices) > _MOST_NOTICES:
        shown.append(
            f"There are {len(notices) - _MOST_NOTICES:,} more notices: 'multialt diagnose' shows all."
        )
    return Download(
        out.read_bytes(), {"outcomes": {each: counts[each] for each in OUTCOMES}, "notices": shown}
    )


def _within_limit(tables: Iterator[pd.DataFrame]) -> list[pd.DataFrame]:
    kept, patients, cells = [], 0, 0
    for table in tables:
        patients, cells = patients + len(table), cells + table.size
        if patients > limits.FILE_PATIENTS or cells > limits.FILE_CELLS:
            raise Refusal(
                f"The file is past the limit of {limits.FILE_PATIENTS:,} patients or {limits.FILE_CELLS:,} "
                "cells. Split it, or use 'multialt diagnose'.",
                413,
            )
        kept.append(table)
    return kept


def _for_the_web(message: str, upload: Path) -> str:
    """The reader's messages name a path and the command line's options."""
    message = message.replace(str(upload), "the file").replace("add --no-header", "say so in the options")
    message = re.sub(r"such as --encoding", "such as", message)
    message = re.sub(r"--(sheet|encoding)\b", r"the \1 option", message)
    return message[:1].upper() + message[1:]


@contextlib.contextmanager
def _scratch_in(folder: Path) -> Iterator[None]:
    """A workbook is drafted in temporary files, which a killed worker could not remove from elsewhere."""
    usual, tempfile.tempdir = tempfile.tempdir, str(folder)
    try:
        yield
    finally:
        tempfile.tempdir = usual
