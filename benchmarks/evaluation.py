"""What `evaluate` costs: the command against the stock vote, and the report on wide and long cohorts."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import multialt.report.figures  # now, so that the first size does not pay for loading matplotlib
from benchmarks import cohorts
from benchmarks.measuring import seconds, show

_STOCK_FITS = """
import sys
import pandas as pd
from benchmarks.peers import stock_vote
table = pd.read_csv(sys.argv[1])
for _ in range(15):
    stock_vote(table.shape[1] - 1).fit(table.iloc[:, :-1], table.iloc[:, -1])
"""


def _python(*words: object) -> None:
    command = [sys.executable, *map(str, words)]
    subprocess.run(command, cwd=Path(__file__).parent.parent, capture_output=True, check=True)


def _command(data: Path, out: str) -> list[str]:
    heart = (data / "cohorts" / "heart_cleveland.csv").resolve()
    options = ["--target", "diagnosis", "--healthy", "healthy", "--out", out]
    ours, theirs = seconds(
        lambda: _python("-m", "multialt", "evaluate", heart, *options),
        lambda: _python("-c", _STOCK_FITS, heart),
        budget=25,
    )
    return [f"{ours:.1f} s", f"{theirs:.1f} s", f"{theirs / ours:.1f}x"]


def _sizes(data: Path, out: str) -> Iterator[list[str]]:
    cases = [cohorts.cohort(data, name) for name in ("heart_cleveland", "colon_alon")]
    cases += [("synthetic", *cohorts.synthetic(*shape)) for shape in ((500, 2_000), (100_000, 30))]
    for name, X, y in cases:
        table, start = X.assign(truth=y), time.perf_counter()
        result = multialt.evaluate(table, target="truth", healthy="healthy")
        evaluated = time.perf_counter()
        report = result.write(out)
        yield [
            f"{name}, {len(X):,} x {X.shape[1]:,}",
            str(result.summary["folds"]),
            f"{evaluated - start:.1f} s",
            f"{time.perf_counter() - evaluated:.1f} s",
            f"{report.stat().st_size / 1000:.0f} kB",
        ]


def run(data: Path) -> None:
    with tempfile.TemporaryDirectory() as out:
        show(
            "`multialt evaluate` on heart_cleveland, with Python's imports and the report",
            ["multialt", "15 fits of the stock vote", "Ratio"],
            [_command(data, out)],
        )
        show(
            "Evaluation by size",
            ["Cohort", "Folds", "Fits and measures", "Report and files", "report.html"],
            _sizes(data, out),
        )
