"""Timing, peak memory and tables, for every suite."""

import json
import math
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

_ROOT = Path(__file__).parent.parent
_CHILD = """
import json, re, sys, time
{setup}
start = time.perf_counter()
{work}
seconds = time.perf_counter() - start
peak = int(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1])
print(json.dumps([seconds, peak / 1024]))
"""


def seconds(*works: Callable[[], object], budget: float = 2.0) -> list[float]:
    """Time the works in turn, over and over for about `budget` seconds, and return each one's median."""
    runs: list[list[float]] = [[] for _ in works]
    end = time.perf_counter() + budget
    while not runs[0] or time.perf_counter() < end:
        for work, times in zip(works, runs, strict=True):
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
    return [sorted(times)[(len(times) - 1) // 2] for times in runs]


def in_new_process(setup: str, work: str) -> tuple[float, float]:
    """Run Python code alone, and return the seconds of `work` and the process's peak megabytes (Linux)."""
    code = _CHILD.format(setup=setup, work=work)
    done = subprocess.run([sys.executable, "-c", code], cwd=_ROOT, stdout=subprocess.PIPE, check=True)
    elapsed, megabytes = json.loads(done.stdout.splitlines()[-1])
    return elapsed, megabytes


def geometric_mean(ratios: Sequence[float]) -> float:
    return math.exp(sum(map(math.log, ratios)) / len(ratios))


def show(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print(f"\n### {title}\n\n| " + " | ".join(header) + " |\n|" + "---|" * len(header), flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
