"""Let --out replace an earlier result of its kind, and nothing else."""

import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path

from multialt.cohort.patients import DIAGNOSIS_COLUMN
from multialt.errors import CohortError, OutputError
from multialt.files import PathLike, refuse_overwriting
from multialt.tables.loading import open_table
from multialt.tables.table import Request


def check_out(
    out: Path, inputs: Iterable[PathLike | None], is_ours: Callable[[Path], bool], force: bool
) -> None:
    """Stop, before any work, if writing `out` would lose something. An input is safe even from `force`."""
    refuse_overwriting([out], inputs)
    if not force and out.is_file() and out.stat().st_size and not is_ours(out):
        raise OutputError(
            f"{out} is not an earlier result of this command, and would be overwritten. Choose another "
            "--out, or add --force."
        )


def is_model(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive, archive.open("manifest.json") as manifest:
            return b'"multialt_format"' in manifest.read(100)
    except (OSError, KeyError, RuntimeError, zipfile.BadZipFile):
        return False


def is_diagnoses(path: Path) -> bool:
    """A result to which somebody has added a column or a sheet is theirs."""
    try:
        table = open_table(path, Request(["likelihood_ratio"], name=str(path)))
    except CohortError:
        return False
    has_other_sheets = any(notice.code == "read-one-sheet" for notice in table.notices)
    has_our_columns = "likelihood_ratio" in table.names and all(
        map(DIAGNOSIS_COLUMN.fullmatch, table.names[1:])
    )
    return has_our_columns and not has_other_sheets
