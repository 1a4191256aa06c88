"""Diagnose an uploaded file, as `multialt diagnose` would. This runs in a worker process."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from multialt.cohort.patients import Patients
from multialt.model.files import Asking, FileDiagnosis
from multialt.model.fitted import FittedModel
from multialt.notices import Notice, Notify
from multialt.rules.base import OUTCOMES
from multialt.tables.table import Request
from multialt.tables.writing import write_table
from multialt.web import limits
from multialt.web.limits import Refusal

_MOST_NOTICES = 8
_NOTICE_CHARACTERS = 200


class Download(NamedTuple):
    """A file of diagnoses, with the count of each outcome and what was noticed in reading."""

    content: bytes
    summary: dict[str, Any]


class _LimitedDiagnosis(FileDiagnosis):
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
    model: FittedModel, upload: Path, suffix: str, request: Request, asking: Asking
) -> Download:
    """Read `upload` as `request` says, and diagnose it. Nothing is written outside its folder."""
    notices: list[Notice] = []
    diagnosis = _LimitedDiagnosis(model, upload, request, asking, notices.append)
    out = upload.with_name(f"diagnoses.{suffix}")
    with _scratch_in(upload.parent):
        write_table(diagnosis.tables(), out)
    shown = [notice.on_page()[:_NOTICE_CHARACTERS] for notice in notices[:_MOST_NOTICES]]
    if len(notices) > _MOST_NOTICES:
        shown.append(
            f"There are {len(notices) - _MOST_NOTICES:,} more notices: 'multialt diagnose' shows all."
        )
    return Download(
        out.read_bytes(),
        {
            "outcomes": {each: diagnosis.outcomes[each] for each in OUTCOMES},
            "notices": shown,
            "not_judged": diagnosis.referrals.rows,
            "findings": [each.on_page()[:_NOTICE_CHARACTERS] for each in diagnosis.findings()],
        },
    )


@contextlib.contextmanager
def _scratch_in(folder: Path) -> Iterator[None]:
    """A workbook is drafted in temporary files, which a killed worker could not remove from elsewhere."""
    usual, tempfile.tempdir = tempfile.tempdir, str(folder)
    try:
        yield
    finally:
        tempfile.tempdir = usual
