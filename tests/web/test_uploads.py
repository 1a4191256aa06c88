import io
import json
import stat
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from anyio import to_process

from multialt import DiagnosticEnsemble
from multialt.model.files import Asking
from multialt.tables.table import Request
from multialt.web import limits
from multialt.web.limits import Refusal
from multialt.web.uploads import diagnose_upload, explain_upload


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """The server's temporary folder, which must be empty again after every test."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield folder
    assert not list(folder.iterdir())


def table_in(reply):
    return pd.read_csv(io.BytesIO(reply.raise_for_status().content), dtype=str, keep_default_na=False)


def test_a_file_gets_the_command_lines_bytes(client, model_file, ward, command_line, tmp_path):
    saved = (
        ward.assign(id=["=1+1", *ward["id"][1:]]).to_csv(sep=";", decimal=",", index=False)
        + "9;typo;dull;5;20;\n"
    )
    (tmp_path / "patients.csv").write_bytes(saved.encode("utf-16"))
    command_line(model_file, tmp_path / "patients.csv", "--out", tmp_path / "out.csv")
    reply = client.post("/diagnose/file", content=saved.encode("utf-16"))
    assert reply.content == (tmp_path / "out.csv").read_bytes()
    summary = json.loads(reply.headers["multialt-summary"])
    assert summary["outcomes"] == table_in(reply)["outcome"].value_counts().to_dict()
    assert "semicolons" in summary["notices"][0]


def test_a_workbook_goes_in_and_comes_out(client, ward):
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        ward[:5].to_excel(writer, sheet_name="May", index=False)
        ward[5:8].rename(columns={"id": "bed"}).to_excel(writer, sheet_name="June", index=False)
    refused = client.post("/diagnose/file", content=book.getvalue()).json()["error"]
    assert refused.startswith("The file has such a table")
    assert "--" not in refused
    assert "'bde'" in client.post("/diagnose/file?sheet=June&id=bde", content=book.getvalue()).json()["error"]
    reply = client.post("/diagnose/file?sheet=June&id=bed&format=xlsx", content=book.getvalue())
    assert (
        pd.read_excel(io.BytesIO(reply.content), dtype=str, engine="calamine")["bed"].tolist()
        == ward["id"][5:8].tolist()
    )


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "empty"),
        (b"age,pain,glucose\n61,dull,5\n", "'marker'"),
        (b"age,pain,glucose,marker\n", "no patients"),
        (b"PK\x03\x04 cut short", "damaged"),
    ],
)
def test_a_bad_file_is_refused_without_the_servers_paths(client, scratch, content, words):
    reply = client.post("/diagnose/file", content=content)
    assert reply.status_code == 422
    assert words in reply.json()["error"]
    assert str(scratch) not in reply.text


def test_a_file_is_explained_with_its_first_rows_and_all_of_its_csv(client, ward):
    content = pd.concat([ward] * 3).to_csv(index=False)
    explained = client.post("/explain/file", content=content).json()
    reply = client.post("/diagnose/file", content=content)
    assert explained["csv"].encode() == reply.content
    assert explained["header"] == list(table_in(reply))
    assert [row["id"] for row in explained["rows"]] == table_in(reply)["id"][: limits.SHOWN_PATIENTS].tolist()
    assert explained["diagnoses"] == [{"name": "ill", "count": explained["outcomes"]["sick"]}]


def test_a_constant_column_of_a_file_can_be_trusted(one_ward, ward, tmp_path):
    def explained(*trust):
        return json.loads(
            explain_upload(one_ward.model_, tmp_path / "upload", Request(), Asking(trust=trust))
        )

    ward.assign(pregnant="yes").to_csv(tmp_path / "upload", index=False)
    assert {"name": "pregnant", "can_be_trusted": True} in explained()["columns"]
    assert explained()["outcomes"]["healthy"] == 0 < explained("pregnant")["outcomes"]["healthy"]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_long_summary_still_fits_a_proxys_buffer(ward, tmp_path):
    X = pd.DataFrame(np.random.default_rng(0).normal(50, 1, (len(ward), 12))).add_prefix("измерение " * 4)
    model = DiagnosticEnsemble(["lda"], healthy="well").fit(X, ward["state"])
    (X * 10).to_csv(tmp_path / "upload", index=False)
    header = diagnose_upload(model.model_, tmp_path / "upload", Request(), Asking()).summary
    summary = json.loads(header)
    assert len(header) <= limits.SUMMARY_BYTES
    assert "has shifted" in summary["findings"][0]
    assert summary["left_off"] > 0


def test_a_form_is_told_how_to_send_the_file(client):
    reply = client.post("/diagnose/file", files={"file": b"age\n1\n"})
    assert reply.status_code == 415
    assert "--data-binary" in reply.json()["error"]


def test_limits_on_size_and_rows(client, model, ward, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_MEGABYTES", 1)
    assert client.post("/diagnose/file", content=iter([b"1" * 1_000_001])).status_code == 413
    monkeypatch.setattr(limits, "FILE_PATIENTS", len(ward) - 1)
    ward.to_csv(tmp_path / "upload", index=False)
    with pytest.raises(Refusal, match="limit of 239 patients"):
        diagnose_upload(model.model_, tmp_path / "upload", Request(), Asking())


def test_an_upload_in_hand_is_private_and_stalls_nobody(client, ward, patient, scratch, monkeypatch):
    started, finish, run_sync = threading.Event(), threading.Event(), to_process.run_sync

    async def held(*arguments, **options):
        started.set()
        while not finish.is_set():
            await run_sync(int, **options)
        return await run_sync(*arguments, **options)

    monkeypatch.setattr(to_process, "run_sync", held)
    monkeypatch.setattr(limits, "LARGE_REQUESTS", 1)
    with ThreadPoolExecutor(1) as pool:
        upload = pool.submit(client.post, "/diagnose/file", content=ward.to_csv(index=False))
        try:
            assert started.wait(30)
            assert [stat.S_IMODE(path.stat().st_mode) for path in sorted(scratch.rglob("*"))] == [
                0o700,
                0o600,
            ]
            assert client.post("/diagnose", json=[patient]).json()[0]["outcome"] == "sick"
            assert client.post("/diagnose/file", content=b"").status_code == 503
        finally:
            finish.set()
    assert len(table_in(upload.result())) == len(ward)
