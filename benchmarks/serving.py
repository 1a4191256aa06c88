"""`multialt serve` under load from 16 clients on the loopback: requests a second, errors and memory.

The clients share the machine with the server. Each round is bounded in requests and in time.
"""

import http.client
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import psutil

from benchmarks.measuring import show
from multialt import load

CLIENTS = 16
ROUNDS, ROUND_REQUESTS, ROUND_SECONDS = 5, 4_000, 8
UPLOAD_PATIENTS = 190_000
_COMMAND = [sys.executable, "-m", "multialt"]
_HEADER = [
    "Round",
    "Requests",
    "Errors",
    "Requests a second",
    "Median ms",
    "99% ms",
    "Server CPU ms",
    "Server MB",
]

Case = tuple[bytes, str]  # a request's body, and the outcome that its reply must have


def run(data: Path) -> None:
    cohort = data / "cohorts" / "heart_cleveland.csv"
    patients = pd.read_csv(cohort).iloc[:, :-1]
    kinds = {"an ordinary": [], "a sequential": ["--costs", data / "costs" / "heart_cleveland.csv"]}
    for kind, options in kinds.items():
        with tempfile.TemporaryDirectory() as folder:
            model = Path(folder, "heart.multialt")
            fit = ["fit", cohort, "--target", "diagnosis", "--healthy", "healthy", *options, "--out", model]
            subprocess.run([*_COMMAND, *map(str, fit)], check=True, capture_output=True)
            cases = _cases(model, _partly_measured(patients) if options else patients)
            upload = (
                patients.sample(UPLOAD_PATIENTS, replace=True, random_state=0).to_csv(index=False).encode()
            )
            with _served(model) as (port, server):
                title = f"Serving {kind} model of heart_cleveland to {CLIENTS} clients, one patient a request"
                show(title, _HEADER, _rounds(port, server, cases, upload))


def _partly_measured(patients: pd.DataFrame) -> pd.DataFrame:
    """Patients at every stage of their exams."""
    random = np.random.default_rng(0)
    return patients.where(random.random(patients.shape) < random.random((len(patients), 1)))


def _cases(model: Path, patients: pd.DataFrame) -> list[Case]:
    diagnoses = load(model).diagnose(patients)
    bodies = (json.dumps([patient]).encode() for patient in json.loads(patients.to_json(orient="records")))
    return list(zip(bodies, diagnoses["outcome"], strict=True))


@contextmanager
def _served(model: Path) -> Iterator[tuple[int, psutil.Process]]:
    command = [*_COMMAND, "serve", str(model), "--port", "0"]
    environment = {name: value for name, value in os.environ.items() if name != "MULTIALT_TOKEN"}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, env=environment
    ) as server:
        try:
            yield urlsplit(server.stdout.readline().split()[-1]).port, psutil.Process(server.pid)
        finally:
            server.terminate()


def _rounds(port: int, server: psutil.Process, cases: list[Case], upload: bytes) -> Iterator[list[object]]:
    def memory() -> str:
        return f"{server.memory_info().rss / 1e6:.1f}"

    _load(port, server, cases, 10 * CLIENTS)
    for number in range(1, ROUNDS + 1):
        yield [number, *_load(port, server, cases, ROUND_REQUESTS), memory()]
    with ThreadPoolExecutor(1) as pool:
        uploading = pool.submit(_upload, port, upload)
        figures = _load(port, server, cases, ROUND_REQUESTS)
        if uploading.result() != UPLOAD_PATIENTS:
            raise RuntimeError("The upload's reply does not have a row for each patient.")
    yield [f"Beside an upload of {UPLOAD_PATIENTS:,} patients", *figures, memory()]


def _load(port: int, server: psutil.Process, cases: list[Case], requests: int) -> list[object]:
    """Send up to `requests`. An error is any failure, or an outcome that is not the model's own."""
    start, cpu = time.perf_counter(), sum(server.cpu_times()[:2])

    def client(first: int) -> list[tuple[float, bool]]:
        replies = []
        with closing(_connect(port, ROUND_SECONDS)) as connection:
            for number in range(first, requests, CLIENTS):
                if (sent := time.perf_counter()) > start + ROUND_SECONDS:
                    break
                is_right = _ask(connection, *cases[number % len(cases)])
                replies.append((time.perf_counter() - sent, is_right))
        return replies

    with ThreadPoolExecutor(CLIENTS) as pool:
        waits, right = np.concatenate(list(pool.map(client, range(CLIENTS)))).T
    rate = right.sum() / (time.perf_counter() - start)
    median, slow = np.percentile(1000 * waits, [50, 99])
    each = 1000 * (sum(server.cpu_times()[:2]) - cpu) / len(waits)
    errors = int((right == 0).sum())
    return [f"{len(waits):,}", errors, f"{rate:,.0f}", f"{median:.0f}", f"{slow:.0f}", f"{each:.1f}"]


def _connect(port: int, seconds: float) -> http.client.HTTPConnection:
    return http.client.HTTPConnection("127.0.0.1", port, timeout=seconds)


def _ask(connection: http.client.HTTPConnection, body: bytes, outcome: str) -> bool:
    try:
        connection.request("POST", "/diagnose", body, {"Content-Type": "application/json"})
        reply = connection.getresponse()
        answer = json.load(reply)
    except (OSError, ValueError, http.client.HTTPException):
        connection.close()
        return False
    return reply.status == 200 and answer[0]["outcome"] == outcome


def _upload(port: int, content: bytes) -> int:
    with closing(_connect(port, 90)) as connection:
        connection.request("POST", "/diagnose/file", content)
        return connection.getresponse().read().count(b"\n") - 1
