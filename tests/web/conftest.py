import csv
import io
import threading
from contextlib import ExitStack, contextmanager

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from starlette.testclient import TestClient

from multialt import DiagnosticEnsemble, SequentialDiagnosis, load
from multialt.cli import main
from multialt.web import server
from multialt.web.access import Access
from multialt.web.app import create_app


@pytest.fixture(scope="session")
def ward():
    """A cohort of 240, half of them ill, in which the marker tells most."""
    random = np.random.default_rng(0)
    ill = np.arange(240) % 2
    return pd.DataFrame(
        {
            "id": [f"{number:04d}" for number in random.permutation(240)],
            "age": random.normal(55 + 4 * ill, 9).round(),
            "pain": np.where(random.random(240) < 0.3 + 0.3 * ill, "sharp", "dull"),
            "glucose": random.normal(5.5 + 1.2 * ill, 0.8).round(1),
            "marker": random.normal(20 + 9 * ill, 3).round(2),
            "state": np.where(ill, "ill", "well"),
        }
    )


@pytest.fixture(scope="session")
def model_file(ward, tmp_path_factory):
    path = tmp_path_factory.mktemp("served") / "ward.multialt"
    DiagnosticEnsemble(healthy="well", id="id").fit(ward.iloc[:, :-1], ward["state"]).save(path)
    return path


@pytest.fixture(scope="session")
def model(model_file):
    return load(model_file)


@pytest.fixture(scope="session")
def sequential_file(ward, model_file):
    costs = pd.DataFrame(
        [
            ("age", 0, None, None),
            ("pain", 1, None, None),
            ("glucose", 5, "blood", 2),
            ("marker", 20, "blood", 2),
        ],
        columns=["feature", "cost", "group", "shared_cost"],
    )
    path = model_file.with_name("exams.multialt")
    SequentialDiagnosis(healthy="well", id="id", costs=costs).fit(ward.iloc[:, :-1], ward["state"]).save(path)
    return path


@pytest.fixture(scope="session")
def sequential(sequential_file):
    return load(sequential_file)


@pytest.fixture
def patient():
    return {"age": 61, "pain": "sharp", "glucose": 7.4, "marker": 31.5}


@pytest.fixture(scope="session")
def client_of():
    """Make an in-process client. It opens no socket, whatever address the application is told."""

    def make(model, access=None):
        return TestClient(
            create_app(model.model_, "ward", access or Access()), base_url="http://127.0.0.1:8000"
        )

    return make


@pytest.fixture(scope="session")
def client(model, client_of):
    with client_of(model) as opened:  # one event loop, and so one worker process, for all tests
        yield opened


@pytest.fixture(scope="session")
def command_line():
    """Run `multialt diagnose`, and return its rows."""

    def diagnose(*arguments):
        done = CliRunner().invoke(main, ["diagnose", *map(str, arguments)])
        assert done.exit_code == 0, done.output
        return list(csv.DictReader(io.StringIO(done.stdout)))

    return diagnose


@contextmanager
def _running(app):
    with server.listen("127.0.0.1", 0) as listener:
        running = server.quiet_server(app)
        thread = threading.Thread(target=running.run, args=([listener],))
        url = server.url_of(listener)
        thread.start()
        try:
            yield url
        finally:
            running.should_exit = True
            thread.join()


@pytest.fixture
def serve():
    """Serve a model on the loopback until the test ends, and return its address."""
    with ExitStack() as stack:
        yield lambda model, token=None: stack.enter_context(
            _running(create_app(model.model_, "ward", Access(token=token)))
        )
