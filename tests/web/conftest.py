import csv
import io
import threading
from contextlib import ExitStack

import numpy as np
import pandas as pd
import pytest
from anyio import to_process, to_thread
from click.testing import CliRunner
from starlette.testclient import TestClient

from multialt import DiagnosticEnsemble, SequentialDiagnosis, load
from multialt.cli import main
from multialt.config.map_file import load_map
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


@pytest.fixture(scope="session")
def kinds(ward):
    """The ward's measurements, and three classes."""
    disease = np.where(ward["glucose"] > 6.7, "sweet", "plain")
    return ward.iloc[:, 1:-1], ward["state"].where(ward["state"] == "well", disease)


@pytest.fixture(scope="session")
def one_ward(ward):
    """A model whose cohort had nobody who was pregnant."""
    X = ward.iloc[:, 1:-1].assign(pregnant="no")
    return DiagnosticEnsemble(["lda"], healthy="well").fit(X, ward["state"])


@pytest.fixture(scope="session")
def labelled(model_file):
    """The model, with a label, a unit and a code for a blank in its glucose."""
    model = load(model_file)
    glucose = model.model_.schema.columns[2]
    glucose.label = "Fasting glucose"
    glucose.unit = "mmol/l"
    glucose.missing = [0]
    return model


@pytest.fixture
def patient():
    return {"age": 61, "pain": "sharp", "glucose": 7.4, "marker": 31.5}


def _app(model, access, map):
    fitted = model.model_
    site_map = map and load_map(map, fitted.schema, fitted.classes, [fitted.origin.id])
    return create_app(fitted, "ward", access, site_map)


@pytest.fixture(scope="session")
def abroad():
    """The map of a site that measures no age, has glucose in mg/dL, and has its own names and codes."""
    columns = {
        "id": {"from": "bed"},
        "age": "absent",
        "pain": {"from": "dolor", "values": {"D": "dull", "S": "sharp"}},
        "glucose": {"from": "GLU", "factor": 1 / 18, "missing": [999]},
    }
    return {"columns": columns}


@pytest.fixture(scope="session")
def client_of():
    """Make an in-process client. It opens no socket, whatever address the application is told."""

    def make(model, access=None, map=None):
        return TestClient(_app(model, access or Access(), map), base_url="http://127.0.0.1:8000")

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


class Served:
    """A server on the loopback that can be stopped, and started again at the same address."""

    def __init__(self):
        self._port = 0
        self._running = ExitStack()

    def __call__(self, model, token=None, map=None):
        self.stop()
        listener = self._running.enter_context(server.listen("127.0.0.1", self._port))
        self._port = listener.getsockname()[1]
        url = server.url_of(listener)
        running = server.quiet_server(_app(model, Access(token=token), map))
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        self._running.callback(thread.join)
        self._running.callback(setattr, running, "should_exit", True)
        return url

    def stop(self):
        self._running.close()


@pytest.fixture
def serve():
    """Serve a model until the test ends or serves another, and return its address."""
    served = Served()
    yield served
    served.stop()


@pytest.fixture
def visit(serve, page, monkeypatch):
    """Open a model's page. It must raise no error, break no policy and ask no other host."""
    monkeypatch.setattr(to_process, "run_sync", _in_a_thread)

    def open_page(model, token=None, map=None):
        page.goto(serve(model, token, map))
        return page

    yield open_page
    assert [error for error in page.errors if "Failed to load resource" not in error] == []
    assert all(url.removeprefix("blob:").startswith(page.urls[0]) for url in page.urls)


async def _in_a_thread(work, *arguments, **options):
    """A worker process takes seconds to start, and test_uploads.py has real ones."""
    return await to_thread.run_sync(work, *arguments)
