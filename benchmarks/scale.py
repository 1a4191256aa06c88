"""Time and peak memory of the default vote on long and wide tables, each in a process of its own."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import cohorts
from benchmarks.measuring import in_new_process, show

_SETUP = """
import warnings; warnings.simplefilter("ignore")
from benchmarks.cohorts import synthetic
from multialt import DiagnosticEnsemble
X, y = synthetic({rows}, {columns})
"""
_COMMAND = """
import contextlib, io
from multialt.cli import main
with contextlib.redirect_stderr(io.StringIO()):
    main({arguments!r}, standalone_mode=False)
"""


def _row(work: str, rows: int, columns: int, measured: tuple[float, float]) -> list[str]:
    return [work, f"{rows:,} x {columns:,}", f"{measured[0]:.2f}", f"{measured[1]:,.0f}"]


def _rows(folder: Path) -> Iterator[list[str]]:
    for rows, columns in [(60, 30), (10_000, 30), (100_000, 30), (1_000_000, 30), (200, 50_000)]:
        work = 'DiagnosticEnsemble(healthy="healthy").fit(X, y)'
        yield _row(
            "fit in Python", rows, columns, in_new_process(_SETUP.format(rows=rows, columns=columns), work)
        )
    table, model, out = (str(folder / name) for name in ("cohort.csv", "model.multialt", "diagnoses.csv"))
    for rows, columns in [(100_000, 30), (1_000_000, 30), (200, 50_000)]:
        X, y = cohorts.synthetic(rows, columns)
        X.round(4).assign(state=y).to_csv(table, index=False)
        fit = ["fit", table, "--target", "state", "--healthy", "healthy", "--out", model]
        for arguments in (fit, ["diagnose", model, table, "--out", out]):
            yield _row(
                f"multialt {arguments[0]}",
                rows,
                columns,
                in_new_process("", _COMMAND.format(arguments=arguments)),
            )


def run(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        show("Scale, on synthetic cohorts", ["Work", "Table", "Seconds", "Peak MB"], _rows(Path(folder)))
