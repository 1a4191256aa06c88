"""Reading a clean CSV beside `pandas.read_csv`, and refusing tables that are past a limit."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import xlsxwriter

from benchmarks.measuring import in_new_process, show

_DISTINCT_ROWS = 20_000
_SETUP = """
import chardet, pandas as pd
from multialt.cohort.intake import Parts, read_cohort
from multialt.cohort.reading import read_table
"""
_WITHOUT_ARROW = "sys.modules['pyarrow'] = None"
_READERS = (
    "pd.read_csv({!r})",
    "read_table({!r}, target='diagnosis')",
    "read_cohort({!r}, Parts('diagnosis')).warnings",
)
_REFUSED = """
from multialt.errors import CohortError
try:
    read_table({!r})
except CohortError as error:
    assert "limit" in str(error), error
else:
    raise AssertionError("not refused")
"""


def _write_cohort(path: Path, rows: int, columns: int, categorical: int) -> None:
    """Write measurements to four decimals. Rows repeat after 20,000, which saves time only in writing."""
    random, distinct = np.random.default_rng(0), min(rows, _DISTINCT_ROWS)
    frame = pd.DataFrame(random.normal(50, 10, (distinct, columns - 1)).round(4)).add_prefix("x")
    for name in frame.columns[:categorical]:
        frame[name] = random.choice(["absent", "mild", "severe"], distinct)
    frame = pd.concat(
        [frame, pd.Series(random.choice(["healthy", "sick"], distinct), name="diagnosis")], axis=1
    )
    body = "".join(",".join(map(str, row)) + "\n" for row in frame.to_numpy().tolist())
    with path.open("w") as stream:
        stream.write(",".join(frame.columns) + "\n")
        stream.writelines([body] * (rows // distinct))


def _readings(folder: Path) -> Iterator[list[str]]:
    path = folder / "cohort.csv"
    for rows, columns, categorical, setup, runs in (
        (1_000_000, 30, 0, _SETUP, 3),
        (1_000_000, 30, 8, _SETUP, 3),
        (1_000_000, 30, 8, _WITHOUT_ARROW + _SETUP, 3),
        (200, 50_000, 0, _SETUP, 1),
    ):
        _write_cohort(path, rows, columns, categorical)
        results = [
            min(in_new_process(setup, code.format(str(path))) for _ in range(runs)) for code in _READERS
        ]
        table = f"{rows:,} x {columns:,}, {categorical} categorical" + ", no pyarrow" * (setup != _SETUP)
        yield [
            table,
            *(f"{time:.2f} s ({time / results[0][0]:.2f}x), {peak:.0f} MB" for time, peak in results),
        ]


def _refusals(folder: Path) -> Iterator[list[str]]:
    files = {
        "6,000,000 rows": "long.csv",
        "300,000 columns": "wide.csv",
        "a cell at XFD1048576": "stray.xlsx",
    }
    (folder / "long.csv").write_text("a,b\n" + "1,2\n" * 6_000_000)
    (folder / "wide.csv").write_text(",".join(map(str, range(300_000))))
    with xlsxwriter.Workbook(folder / "stray.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "age")
        sheet.write("XFD1048576", 1)
    for what, name in files.items():
        time, peak = in_new_process(_SETUP, _REFUSED.format(str(folder / name)))
        yield [what, f"{time:.2f}", f"{peak:.0f}"]


def run(data: Path) -> None:
    """Measure on synthetic files, so `data` is not used. Times are a first call's, without imports."""
    with tempfile.TemporaryDirectory() as name:
        header = ["Table", "pandas.read_csv", "read_table", "read_cohort, with its checks"]
        show("Reading a clean CSV", header, _readings(Path(name)))
        show("Refusing a table past a limit", ["Table", "Seconds", "Peak MB"], _refusals(Path(name)))
