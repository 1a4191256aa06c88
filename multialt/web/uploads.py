"""Diagnose an uploaded file, as `multialt diagnose` would. This runs in a worker process."""

import contextlib
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from multialt.cohort.patients import Patients
from multialt.model.files import Asking, FileDiagnosis
from multialt.model.fitted import FittedModel
from multialt.notices import Notice, Notify
from multialt.rules.base import OUTCOMES
from multialt.tables.table import Request
from multialt.tables.writing import write_table
from multialt.web import limits
from multialt.web.answers import as_json, as_rows
from multialt.web.limits import Refusal
from multialt.web.site import Site

_MOST_NOTICES = 8
_NOTICE_CHARACTERS = 400


class Download(NamedTuple):
    """A file of diagnoses, with its summary as JSON that is short enough for a header."""

    content: bytes
    summary: str


@dataclass(eq=False)
class _Upload(FileDiagnosis):
    """Also keeps what the page shows: the first rows, and how often each class was the diagnosis."""

    first_rows: list[dict[str, Any]] = field(default_factory=list)
    diagnoses: Counter[str] = field(default_factory=Counter)

    def tables(self) -> Iterator[pd.DataFrame]:
        for table in super().tables():
            shown = table.head(limits.SHOWN_PATIENTS - len(self.first_rows))
            self.first_rows += as_rows({str(name): shown[name].to_numpy() for name in shown})
            self.diagnoses.update(map(str, table["diagnosis"].dropna()))
            yield table

    def blocks(self, notify: Notify) -> Iterator[Patients]:
        """Refuse a file that is too large before any of it is diagnosed."""
        kept = []
        patients = 0
        for block in super().blocks(notify):
            patients += len(block.encoded)
            if (
                patients > limits.FILE_PATIENTS
                or patients * len(self.model.schema.columns) > limits.FILE_CELLS
            ):
                raise Refusal(
                    f"The file is past the limit of {limits.FILE_PATIENTS:,} patients or "
                    f"{limits.FILE_CELLS:,} cells. Split it, or use 'multialt diagnose'.",
                    413,
                )
            kept.append(block)
        return iter(kept)


def diagnose_upload(
    model: FittedModel, upload: Path, request: Request, asking: Asking, suffix: str = "csv"
) -> Download:
    """Read `upload` as `request` says, and diagnose it. Nothing is written outside its folder."""
    notices: list[Notice] = []
    diagnosis = _Upload(model, upload, request, asking, notices.append)
    content = _written(diagnosis, upload.with_name(f"diagnoses.{suffix}"))
    return Download(content, _as_header(_summary(diagnosis, notices)))


def explain_upload(model: FittedModel, upload: Path, request: Request, asking: Asking) -> bytes:
    """The same as JSON, with all that the page shows of a file."""
    notices: list[Notice] = []
    diagnosis = _Upload(model, upload, request, asking, notices.append)
    content = _written(diagnosis, upload.with_name("diagnoses.csv"))
    site = Site(model, asking.map)
    shifts = [site.of_file(shift.notice) for shift in diagnosis.shifts[:_MOST_NOTICES]]
    referrals = [site.of_file(notice) for notice in diagnosis.referrals.notices()]
    at_fault = dict.fromkeys(name for finding in (*shifts, *referrals) for name in finding.columns)
    moved = [model.schema.columns[shift.column] for shift in diagnosis.shifts if not shift.blanks]
    trustable = {site.name_of(column.name) for column in (*moved, *model.schema.constants)}
    answer = {
        **_summary(diagnosis, notices),
        "findings": [f"{each.on_page()}." for each in shifts] + [each.on_page() for each in referrals],
        "diagnoses": [{"name": name, "count": count} for name, count in diagnosis.diagnoses.most_common()],
        "columns": [{"name": name, "can_be_trusted": name in trustable} for name in at_fault],
        "header": list(diagnosis.first_rows[0]),
        "rows": diagnosis.first_rows,
        "csv": content.decode(),
    }
    return as_json(answer)


def _written(diagnosis: _Upload, out: Path) -> bytes:
    with _scratch_in(out.parent):
        write_table(diagnosis.tables(), out)
    return out.read_bytes()


def _summary(diagnosis: _Upload, notices: list[Notice]) -> dict[str, Any]:
    def worded(notice: Notice) -> str:
        return notice.about(diagnosis.model.origin.subject).on_page()[:_NOTICE_CHARACTERS]

    shown = [worded(notice) for notice in notices[:_MOST_NOTICES]]
    return {
        "outcomes": {each: diagnosis.outcomes[each] for each in OUTCOMES},
        "not_judged": diagnosis.referrals.rows,
        "findings": [worded(each) for each in diagnosis.findings()],
        "notices": shown,
        "left_off": len(notices) - len(shown),
    }


def _as_header(summary: dict[str, Any]) -> str:
    """Leave off texts, the least important first, until a proxy would pass the header on."""
    while len(header := as_json(summary)) > limits.SUMMARY_BYTES:
        (summary["notices"] or summary["findings"]).pop()
        summary["left_off"] += 1
    return header.decode()


@contextlib.contextmanager
def _scratch_in(folder: Path) -> Iterator[None]:
    """A workbook is drafted in temporary files, which a killed worker could not remove from elsewhere."""
    usual, tempfile.tempdir = tempfile.tempdir, str(folder)
    try:
        yield
    finally:
        tempfile.tempdir = usual
