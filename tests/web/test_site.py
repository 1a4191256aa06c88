"""A server with a site's map."""

import json

import pytest


@pytest.fixture(scope="module")
def mapped(client_of, labelled, abroad):
    with client_of(labelled, map=abroad) as opened:
        yield opened


@pytest.fixture
def theirs(ward):
    table = ward.assign(pain=ward["pain"].str[0].str.upper(), glucose=(ward["glucose"] * 18).round(1))
    return table.drop(columns=["age", "state"]).rename(
        columns={"id": "bed", "pain": "dolor", "glucose": "GLU"}
    )


def test_the_sites_patients_get_the_diagnoses_of_the_originals(mapped, client_of, labelled, ward, theirs):
    ours = ward.drop(columns="state").assign(age=None)[:40]
    expected = client_of(labelled).post("/diagnose", json=ours.to_dict("records")).json()
    assert {row["outcome"] for row in expected} >= {"healthy", "sick"}
    assert mapped.post("/diagnose", json=theirs[:40].to_dict("records")).json() == expected
    assert mapped.post("/explain/file", content=theirs[:40].to_csv(index=False)).json()["rows"] == expected


def test_the_model_is_described_in_the_sites_terms(mapped, client):
    described = mapped.get("/model").json()
    pain, glucose, marker = described["inputs"]
    own = client.get("/model").json()["inputs"]
    assert (described["id"], described["absent"], marker) == ("bed", ["age"], own[3])
    assert (pain["name"], pain["categories"]) == ("dolor", ["D", "S"])
    assert (glucose["title"], glucose["unit"], glucose["missing"]) == ("Fasting glucose, GLU", None, [999])
    assert [glucose["low"], glucose["high"]] == pytest.approx([18 * own[2]["low"], 18 * own[2]["high"]])


def test_what_is_odd_is_told_in_the_sites_terms(mapped):
    explained = mapped.post("/explain", json=[{"dolor": "X", "GLU": "2000,1", "marker": 18}]).json()
    assert explained["numbers"] == {"GLU": 2000.1, "marker": 18}
    texts = {mark["field"]: mark["text"] for mark in explained["marks"]}
    assert "GLU: 2000.1 is implausible" in texts["GLU"]
    assert "(known: D, S)" in texts["dolor"]
    refused = mapped.post("/diagnose", json=[{"dolor": "D", "GLU": "high", "marker": 18}])
    assert (refused.status_code, refused.json()["field"]) == (422, "GLU")


def test_a_shift_is_named_and_trusted_in_the_sites_terms(mapped, theirs):
    content = theirs.assign(GLU=theirs["GLU"] + 40).to_csv(index=False)
    explained = mapped.post("/explain/file", content=content).json()
    assert {"name": "GLU", "can_be_trusted": True} in explained["columns"]
    (shift,) = [each for each in explained["findings"] if each.startswith("GLU has shifted")]
    assert float(shift.split("typically ")[1].split(",")[0]) == pytest.approx(
        theirs["GLU"].median() + 40, 0.03
    )
    trusted = mapped.post("/diagnose/file?trust=GLU", content=content).headers["multialt-summary"]
    assert json.loads(trusted)["not_judged"] < explained["not_judged"]


def test_a_test_that_the_site_does_not_do_is_never_advised(client_of, sequential, abroad):
    client = client_of(sequential, map=abroad)
    advised = []
    while name := client.post("/explain", params={"unavailable": advised}, json=[{}]).json()["next_exam"]:
        assert name not in advised
        advised.append(name)
    assert {"GLU", "marker"} <= set(advised) <= {"dolor", "GLU", "marker"}
