import http.client
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing

import anyio
import httpx
import pytest
from anyio import to_process
from click.testing import CliRunner

from multialt.cli import main
from multialt.web import limits, server

TOKEN = "a-token-of-enough-length"


def refusal(*arguments, token=None):
    done = CliRunner().invoke(main, ["serve", *map(str, arguments)], env={"MULTIALT_TOKEN": token})
    assert done.exit_code == 2, done.output
    return done.stderr


def begin_upload(url, headers=()):
    """Send 8 bytes of an upload of 100."""
    connection = http.client.HTTPConnection("127.0.0.1", httpx.URL(url).port, timeout=30)
    connection.request("POST", "/diagnose/file", b"age\n31.5", {"Content-Length": "100", **dict(headers)})
    return closing(connection)


def test_a_busy_port_is_named(model_file):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in refusal(model_file, "--port", port)


def test_a_mistake_in_the_map_is_named_with_its_line(model_file, tmp_path):
    (tmp_path / "map.yaml").write_text("columns:\n  glucoze: {factor: 18}\n")
    assert "line 2" in refusal(model_file, "--port", 0, "--map", tmp_path / "map.yaml")


def test_a_missing_extra_is_named(model_file, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert "'serve' extra" in refusal(model_file)


def test_the_token_is_checked_before_anything_listens(model_file, monkeypatch, tmp_path):
    monkeypatch.setattr(server, "listen", lambda *_: pytest.fail("it would have listened"))
    assert "needs a token" in refusal(model_file, "--host", "192.0.2.1")
    assert "at least 16" in refusal(model_file, "--host", "192.0.2.1", token="")
    (tmp_path / "token").write_text("short\n")
    assert "at least 16" in refusal(model_file, "--token-file", tmp_path / "token", token=TOKEN)


def test_an_upload_that_stops_arriving_is_dropped(serve, model, monkeypatch):
    monkeypatch.setattr(limits, "SILENT_SECONDS", 0.05)
    with begin_upload(serve(model)) as connection:
        assert connection.getresponse().status == 408


def test_work_stops_when_its_client_leaves(serve, model, monkeypatch):
    started, stopped = threading.Event(), threading.Event()

    async def endless(*arguments, **options):
        started.set()
        try:
            await anyio.sleep_forever()
        finally:
            stopped.set()

    monkeypatch.setattr(to_process, "run_sync", endless)
    with begin_upload(serve(model)) as connection:
        connection.send(b"\n" * 92)
        assert started.wait(30)
        assert not stopped.is_set()
    assert stopped.wait(30)


def test_a_real_server_logs_nothing_and_leaves_nothing(model_file, ward, patient, tmp_path):
    command = [sys.executable, "-m", "multialt", "serve", str(model_file), "--port", "0"]
    environment = os.environ | {"MULTIALT_TOKEN": TOKEN, "TMPDIR": str(tmp_path)}
    bearer = {"Authorization": f"Bearer {TOKEN}"}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=environment
    ) as process:
        try:
            url = process.stdout.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                assert client.get("health").status_code == 401
                client.headers.update(bearer)
                assert client.post("diagnose", json=[patient]).json()[0]["outcome"] == "sick"
                assert client.post("diagnose?marker=31.5", json=[patient]).status_code == 422
                assert client.post("diagnose/file", content=ward.to_csv()).text.count("\n") == 1 + len(ward)
            with begin_upload(url, bearer):
                for _ in range(3_000):
                    if list(tmp_path.iterdir()):
                        break
                    time.sleep(0.01)
                assert list(tmp_path.iterdir())
                process.terminate()
                out, err = process.communicate(timeout=30)
        finally:
            process.kill()
    assert (process.returncode, out) == (0, "")
    leak, *others = err.splitlines()  # of the cohort, said at the start
    assert (leak[:21], others) == ("Warning: Likely leak:", ["Clients need the token. Press Ctrl+C to stop."])
    assert not list(tmp_path.iterdir())
