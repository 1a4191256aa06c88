import csv
import json
import logging

import numpy as np
import pandas as pd
import pytest

from multialt import DiagnosticEnsemble
from multialt.ensemble.model import EnsembleModel
from multialt.web import limits


def as_csv_cells(rows):
    return [{name: "" if cell is None else str(cell) for name, cell in row.items()} for row in rows]


def records(table):
    return json.loads(table.to_json(orient="records"))


@pytest.fixture
def awkward(ward):
    table = ward.iloc[:, :-1].copy()
    table.loc[0, "marker"] = np.nan
    table.loc[1, "age"] = np.nan
    table.loc[2, "pain"] = "burning"
    table.loc[3, "glucose"] = 130
    table.loc[4, "pain"] = " SHARP"
    table.loc[5, ["age", "pain", "glucose", "marker"]] = np.nan
    return table


@pytest.mark.parametrize("rows", [20, 240], ids=["in a thread", "in a worker"])
@pytest.mark.parametrize("explain", [False, True])
def test_a_list_gets_the_command_lines_rows(
    client, model_file, awkward, command_line, tmp_path, rows, explain
):
    awkward[:rows].to_csv(tmp_path / "patients.csv", index=False)
    expected = command_line(model_file, tmp_path / "patients.csv", *["--explain"] * explain)
    answered = client.post("/diagnose", params={"explain": explain}, json=records(awkward[:rows])).json()
    assert as_csv_cells(answered) == expected
    assert list(answered[0]) == list(expected[0])
    assert {row["outcome"] for row in answered} == {"healthy", "sick", "needs-exam"}


def test_a_patient_alone_gets_the_row_of_the_batch(client, awkward):
    patients = records(awkward[:30])
    alone = [client.post("/diagnose", json=[each]).json()[0] for each in patients]
    assert alone == client.post("/diagnose", json=patients).json()
    assert alone == [client.post("/explain", json=[each]).json()["diagnosis"] for each in patients]


@pytest.mark.parametrize("change", [{"pain": "burning"}, {"glucose": 130}])
def test_an_unseen_or_implausible_value_is_never_cleared(client, patient, change):
    patient |= {"glucose": 5.0, "marker": 18.0, "pain": "dull", "age": 45}
    referred, other = client.post("/diagnose", json=[patient | change, patient]).json()
    assert (referred["outcome"], other["outcome"]) == ("needs-exam", "healthy")
    assert next(iter(change)) in referred["reason"]


def test_keys_and_numbers_are_read_as_in_a_file(client, patient):
    written = {"MARKER ": "31,500", "Glucose": "7,4", "pain": "Sharp", "age": " 61"}
    assert client.post("/diagnose", json=[written]).json() == client.post("/diagnose", json=[patient]).json()


@pytest.mark.parametrize(
    ("change", "field", "words"),
    [
        ({"glucoze": 5}, "glucoze", "Did you mean 'glucose'?"),
        ({"state": "ill"}, "state", "not a field"),
        ({"Age": 3}, "age", "given twice"),
        ({"age": "sixty"}, "age", "not a number"),
        ({"glucose": "7,4 mg"}, "glucose", "not a number"),
        ({"marker": "1,234"}, "marker", "could mean 1.234 or 1234"),
        ({"glucose": True}, "glucose", "not true or false"),
        ({"age": [61]}, "age", "one number"),
        ({"pain": {}}, "pain", "one number"),
        ({"id": [1]}, "id", "one number"),
        ({"age": float("nan")}, "age", "Send null"),
        ({"age": float("inf")}, "age", "finite"),
        ({"age": 10**400}, "age", "not a number"),
        ({"pain": "x" * 1001}, "pain", "1,000 characters"),
        ({"\ud800": 1}, "\ud800", "not a field"),
    ],
)
def test_a_bad_field_is_named(client, patient, change, field, words):
    reply = client.post("/diagnose", content=json.dumps([patient, patient | change]))
    assert reply.status_code == 422
    assert (reply.json()["field"], reply.json()["patient"]) == (field, 2)
    assert words in reply.json()["error"]


def test_only_null_says_that_a_measurement_is_missing(client, patient):
    assert client.post("/diagnose", json=[patient | {"age": None}]).json()[0]["outcome"] == "sick"
    del patient["age"]
    reply = client.post("/diagnose", json=[patient])
    assert (reply.status_code, reply.json()["field"]) == (422, "age")


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        (b"", 400, "not JSON"),
        (b"[{", 400, "not JSON"),
        (b"[\xff]", 400, "not JSON"),
        (b"[" * 100_000, 400, "not JSON"),
        (b'{"age": 1}', 422, "in [ ]"),
        (b"[[]]", 422, "not an object"),
        (b'[{"age": 1, "age": 2}]', 422, "given twice"),
    ],
    ids=range(7),
)
def test_a_bad_body_is_refused(client, body, status, words):
    reply = client.post("/diagnose", content=body)
    assert reply.status_code == status
    assert words in reply.json()["error"]


def test_an_empty_list_has_an_empty_answer(client):
    assert client.post("/diagnose", json=[]).json() == []
    assert client.post("/explain", json=[]).status_code == 422


def test_ids_come_back_as_they_were_sent(client, patient):
    def first_column(patients, **params):
        return [
            next(iter(row.items())) for row in client.post("/diagnose", json=patients, params=params).json()
        ]

    ids = ["007", 7, "=1+1", None]
    assert first_column([patient | {"id": each} for each in ids]) == [("id", each) for each in ids]
    assert first_column([patient | {"bed": "A"}, patient], id="bed") == [("bed", "A"), ("bed", None)]
    assert first_column([patient, patient]) == [("patient", 1), ("patient", 2)]
    assert client.get("/model").json()["id"] == "id"


@pytest.mark.parametrize("query", ["explian=true", "explain=maybe", "id=a&id=b", "sheet=1"])
def test_a_bad_option_is_named(client, patient, query):
    reply = client.post(f"/diagnose?{query}", json=[patient])
    assert (reply.status_code, reply.json()["field"]) == (422, query.split("=")[0])


def test_limits_hold_with_or_without_a_stated_length(client, patient):
    too_large = b" " * (limits.JSON_MEGABYTES * 10**6) + b"[]"
    for body in (too_large, iter([too_large]), b"[" + b"{}," * limits.JSON_PATIENTS + b"{}]"):
        reply = client.post("/diagnose", content=body)
        assert reply.status_code == 413
        assert "past the limit" in reply.json()["error"]
    assert len(client.post("/diagnose", json=[patient] * limits.JSON_PATIENTS).json()) == limits.JSON_PATIENTS


def test_the_model_is_described_without_its_patients(client, ward):
    reply = client.get("/model")
    described = reply.json()
    unnamed = {"label": None, "unit": None, "missing": []}
    pain = {"name": "pain", "title": "pain", "type": "categorical", "categories": ["dull", "sharp"]}
    assert described["inputs"][1] == pain | unnamed
    assert (ward["marker"].min(), ward["marker"].max()) == (11.22, 37.62)
    marker = {"name": "marker", "title": "marker", "type": "numeric", "low": 10, "high": 39, "codes": []}
    assert described["inputs"][3] == marker | unnamed
    assert (described["healthy"], described["prevalence"]) == ("well", 0.5)
    assert [(each["rate"], each["budget"], each["patients"]) for each in described["budget"]] == [
        ("missed", 0.05, 120),
        ("false_alarms", 0.05, 120),
    ]
    assert [(event["kind"], event["patients"]) for event in described["history"]] == [("fitted", 240)]
    assert described["broken"] == []
    numbers, marker = [], ward["marker"]
    json.loads(reply.text, parse_float=lambda text: numbers.append(float(text)))
    assert set(numbers) & set(marker[marker % 1 != 0]) == set()


def test_the_dictionary_is_described_and_makes_another_edition(client, client_of, labelled):
    other = client_of(labelled)
    described = other.get("/model").json()
    glucose = described["inputs"][2]
    assert (glucose["label"], glucose["unit"], glucose["missing"]) == ("Fasting glucose", "mmol/l", [0])
    edition = {"Multialt-Edition": described["edition"]}
    assert other.post("/diagnose", json=[], headers=edition).status_code == 200
    assert client.post("/diagnose", json=[], headers=edition).status_code == 409


def test_a_constant_column_is_optional_and_guarded(client_of, one_ward):
    def outcome(query="", **more):
        well = {"age": 45, "pain": "dull", "glucose": 5, "marker": 18}
        return client.post(f"/diagnose?{query}", json=[well | more]).json()[0]["outcome"]

    client = client_of(one_ward)
    (constant,) = client.get("/model").json()["constants"]
    assert (constant["name"], constant["always"]) == ("pregnant", ["no"])
    assert {outcome(), outcome(pregnant=None), outcome(Pregnant="No")} == {"healthy"}
    assert {outcome(pregnant="yes"), outcome("id=pregnant", pregnant="yes")} == {"needs-exam"}
    assert outcome("trust=pregnant", pregnant="yes") == "healthy"


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_every_odd_field_is_marked_however_many(client_of, ward):
    X = pd.DataFrame(np.random.default_rng(0).normal(50, 1, (len(ward), 15))).add_prefix("x")
    client = client_of(DiagnosticEnsemble(["lda"], healthy="well").fit(X, ward["state"]))
    marks = client.post("/explain", json=[dict.fromkeys(X, 500)]).json()["marks"]
    assert [(mark["field"], mark["code"]) for mark in marks] == [(name, "implausible") for name in X]


def test_health_and_unknown_routes(client):
    assert client.get("/health").json() == {"status": "ok"}
    assert client.get("/diagnose").status_code == 405
    for path in ("/ward.multialt", "/static/app.py", "/static/%2e%2e/app.py"):
        reply = client.get(path)
        assert reply.status_code == 404
        assert "POST /diagnose" in reply.json()["error"]


def test_explain_ranks_the_measurements(client, model, patient):
    explained = client.post("/explain", json=[patient | {"age": None, "glucose": "<7,4"}]).json()
    expected = model.influence(pd.DataFrame([patient | {"age": None}])).iloc[0]
    assert explained["influence"][0] == {"name": "marker", "evidence": pytest.approx(expected["marker"])}
    assert (explained["blank"], explained["numbers"]) == (["age"], {"glucose": 7.4, "marker": 31.5})


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "options", [{"differential": True}, {"healthy": 0}, {"healthy": 0, "rule": "majority"}]
)
def test_several_classes_and_nested_blocks(client_of, command_line, ward, tmp_path, options):
    X, y = ward.iloc[:, 1:-1], (ward["state"] == "ill") * (1 + (ward["glucose"] > 6.7))
    alternatives = ["lda", {"name": "pair", "alternatives": ["bayes", "min-distance"]}]
    model = DiagnosticEnsemble(alternatives, **options).fit(X, y)
    model.save(tmp_path / "model")
    X[:40].to_csv(tmp_path / "patients.csv", index=False)
    client = client_of(model)
    answered = client.post("/diagnose", json=records(X[:40])).json()
    assert as_csv_cells(answered) == command_line(tmp_path / "model", tmp_path / "patients.csv")
    assert client.get("/model").json()["alternatives"] == [
        {"name": "lda"},
        {"name": "pair", "alternatives": [{"name": "pair.bayes"}, {"name": "pair.min-distance"}]},
    ]


def test_a_sequential_list_and_file_get_the_command_lines_rows(
    client_of, sequential, sequential_file, awkward, command_line, tmp_path
):
    table = awkward.mask(np.random.default_rng(0).random(awkward.shape) < [0, 0.2, 0.5, 0.5, 0.5]).astype(
        object
    )
    table.loc[6:20, ["pain", "marker"]] = "unavailable"
    table.to_csv(tmp_path / "patients.csv", index=False)
    expected = command_line(sequential_file, tmp_path / "patients.csv")
    in_hand = [{name: cell for name, cell in row.items() if cell is not None} for row in records(table)]
    with client_of(sequential) as client:
        assert as_csv_cells(client.post("/diagnose", json=in_hand).json()) == expected
        download = client.post("/diagnose/file", content=(tmp_path / "patients.csv").read_bytes())
    assert list(csv.DictReader(download.content.decode("utf-8-sig").splitlines())) == expected
    assert len({row["next_exam"] for row in expected}) > 3


def test_only_a_sequential_model_knows_unavailable_tests(client, client_of, sequential, patient):
    def next_exam(query, **more):
        return exams.post(f"/diagnose?{query}", json=[{"age": 57, **more}]).json()[0]["next_exam"]

    exams = client_of(sequential)
    first = next_exam("")
    assert next_exam(f"unavailable={first}") == next_exam("", **{first: "unavailable"}) != first
    assert next_exam("unavailable=pain&unavailable=glucose&unavailable=marker") is None
    for query, row in (("unavailable=markre", {}), ("", {"markre": 30})):
        reply = exams.post(f"/diagnose?{query}", json=[row])
        assert reply.status_code == 422
        assert "Did you mean 'marker'?" in reply.json()["error"]
    assert client.post("/diagnose", json=[patient | {"age": "unavailable"}]).status_code == 422
    assert client.post("/diagnose?unavailable=age", json=[patient]).status_code == 422


def test_the_path_follows_the_order_of_the_keys(client_of, sequential):
    client = client_of(sequential)
    explained = client.post(
        "/explain", json=[{"id": "A", "marker": "24,500", "pain": None, "glucose": "6,1"}]
    ).json()
    assert [(step["name"], step["spent"]) for step in explained["path"]] == [
        (None, 0),
        ("marker", 20),
        ("glucose", 23),
    ]
    alone = client.post("/diagnose", json=[{"marker": 24.5}]).json()[0]
    ratios = [alone["likelihood_ratio"], explained["diagnosis"]["likelihood_ratio"]]
    assert np.exp([step["evidence"] for step in explained["path"][1:]]) == pytest.approx(ratios, rel=1e-5)
    assert "implausible" in client.post("/explain", json=[{"glucose": 130}]).json()["doubts"][0]
    described = client.get("/model").json()
    assert (described["full_price"], [each["cost"] for each in described["inputs"]]) == (24, [0, 1, 5, 20])


def test_a_failure_logs_no_patient(client, patient, monkeypatch, caplog):
    def fail(self, encoded, *options):
        raise RuntimeError(f"cannot do {encoded.values.tolist()}")

    monkeypatch.setattr(EnsembleModel, "judge", fail)
    with caplog.at_level(logging.DEBUG, "multialt"):
        reply = client.post("/diagnose", json=[patient])
    assert reply.status_code == 500
    assert "No diagnosis was made" in reply.json()["error"]
    assert "RuntimeError in test_api.py" in caplog.text
    assert "31.5" not in caplog.text + reply.text
