import numpy as np
import pandas as pd
import pytest

from multialt.cohort.patients import read_patients
from multialt.errors import CohortError
from multialt.notices import on_page
from multialt.schema.schema import Column, Schema
from multialt.tables import delimited
from multialt.tables.table import Request

SCHEMA = Schema([Column("age"), Column("crp"), Column("grade", ["1", "2", "2a"])])
nan = np.nan


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "new.csv").write_text(content, encoding="utf-8")
        (patients,) = read_patients(tmp_path / "new.csv", SCHEMA, id="id", **options)
        doubts = {row: list(map(str, causes)) for row, causes in patients.encoded.doubts().items()}
        return pd.DataFrame(patients.ids), patients.encoded.values, doubts

    return read


@pytest.mark.parametrize(
    "content",
    [
        "age,crp,grade\n61,2.5,2\n",
        "GRADE;remark; Crp;age\n2,0;seen twice;2,5;61\n",
        "New patients\n\nage\tcrp\tgrade\n61\t2,500e0\t2",
        'age,crp,grade,x,x\n61,"2,5",2,1,2\n',
    ],
)
def test_one_patient_is_read_by_the_models_columns(read, content):
    frame, values, doubts = read(content)
    assert (values.tolist(), doubts) == ([[61, 2.5, 1]], {})
    assert frame.empty


def test_an_absent_column_is_refused_by_name(read):
    with pytest.raises(CohortError, match="column 'crp'"):
        read("age,cpr,grade\n61,2.5,2\n")


def test_blank_patients_are_kept_with_ids_as_written(read):
    frame, values, doubts = read("ID,age,crp,grade\n007,61,?,\n,,,\n\n07,,,\n7.0,40,1,2A\nNA,,,\n")
    assert frame["id"].fillna("").tolist() == ["007", "", "07", "7.0", "NA"]
    np.testing.assert_equal(values, [[61, nan, nan], [nan] * 3, [nan] * 3, [40, 1, 2], [nan] * 3])
    assert doubts == {}


def test_a_bad_row_is_doubted_and_leaves_the_others_alone(read):
    frame, values, doubts = read("id,age,crp,grade\na,61,2,5,1\nb,50,high,1\nc,40,1.5,3\nd,30,1.5,1\ne\n")
    assert frame["id"].tolist() == list("abcde")
    assert doubts == {
        0: ["row 2 has 5 cells where the header has 4"],
        1: ["crp: 'high' is not a number"],
        2: ["grade: '3' was not seen in training (known: 1, 2, 2a)"],
        4: ["row 6 has 1 cell where the header has 4"],
    }
    np.testing.assert_equal(values[[0, 3]], [[nan] * 3, [30, 1.5, 0]])


def test_an_ambiguous_number_is_doubted_unless_the_file_settles_it(read):
    assert read("age;crp;grade\n61;1,234;1\n")[2] == {0: ["crp: '1,234' could mean 1.234 or 1234"]}
    assert read("age;crp;grade\n61,5;1,234;1\n")[1].tolist() == [[61.5, 1.234, 0]]
    assert list(read("age;crp;grade\n61,5;1.234;1\n")[2]) == [0]


def test_a_patient_with_words_for_numbers_is_not_taken_for_units(read):
    schema_row = "a,pending,n/d,\nb,50,1,1\nc,40,2,1\n"
    frame, _, doubts = read("id,age,crp,grade\n" + schema_row)
    assert (len(frame), list(doubts)) == (3, [0])


def test_what_was_done_is_told(read):
    told = []
    frame, *_ = read(
        "id,age,crp,grade\n,years,mg/l,\na,61,<0.5,1\nb,50,2,1\nMean,55.5,1.2,\n", notify=told.append
    )
    assert frame["id"].tolist() == ["a", "b"]
    assert [str(line)[:17] for line in told[1:]] == [
        "Row 2 is left out",
        "Row 5 is left out",
        "Column 'crp': cel",
    ]


def test_a_long_file_comes_in_chunks_with_no_row_lost(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CELLS", 1)
    lines = [f"{row:04},{row},1.5,1" + ",9" * (row % 100 == 0) for row in range(450)]
    (tmp_path / "new.csv").write_text("id,age,crp,grade\n" + "\n".join(lines))
    chunks = list(read_patients(tmp_path / "new.csv", SCHEMA, id="id"))
    values = np.concatenate([chunk.encoded.values for chunk in chunks])
    assert [len(chunk.encoded) for chunk in chunks] == [100, 100, 100, 100, 50]
    assert [list(chunk.encoded.doubts()) for chunk in chunks] == [[0]] * 5
    np.testing.assert_equal(values[:, 0], [row if row % 100 else nan for row in range(450)])


@pytest.mark.parametrize(
    ("first", "last"),
    [("(pending),,,", "Suma R.,61,16,1"), ("a,n/d,,", "Max,60,2,1"), ("mg,,,", "Seen later,,,")],
)
def test_every_row_that_could_be_a_patient_is_one(read, first, last):
    frame, _, doubts = read(f"id,age,crp,grade\n{first}\nb,50,1,1\nc,60,2,1\n{last}\n")
    assert frame["id"].tolist() == [first.split(",")[0], "b", "c", last.split(",")[0]]
    assert 3 not in doubts


def test_a_summary_that_its_figures_do_not_prove_is_referred(read):
    frame, _, doubts = read("id,age,crp,grade\nb,50,1,1\nc,60,2,1\nSum,61,16,1\n")
    assert (len(frame), doubts) == (3, {2: ["row 4 may be a summary of the rows above, and not a patient"]})


@pytest.mark.parametrize(
    ("name", "cells", "heading"),
    [
        ("patient", ["5", "3", "9"], "patient"),
        ("Bett", ["5", "3", "9"], "Bett"),
        ("Surname", ["Nowak", "Lee", "Lee"], "Surname"),
        ("", ["A-1", "A-2", "B-1"], "column 1"),
        ("outcome", ["K1", "K2", "K3"], "outcome (id)"),
        ("weight", ["70.5", "81", "64"], None),
        ("seen", ["2024-01-05", "2024-01-06", "2024-01-07"], None),
        ("state", ["ill", "ill", "well"], None),
    ],
)
def test_the_files_own_identifier_leads_though_the_model_has_another(read, name, cells, heading):
    frame, *_ = read(f"{name},age,crp,grade\n" + "".join(f"{cell},61,2.5,1\n" for cell in cells))
    assert frame.to_dict("list") == ({heading: cells} if heading else {})


def test_a_constant_is_optional_and_read_as_text(tmp_path):
    schema = Schema([Column("age")], [Column("alarm", ["00"]), Column("absent", ["0"])])
    (tmp_path / "new.csv").write_text("alarm,age\n00,50\n1,60\n,70\n")
    (patients,) = read_patients(tmp_path / "new.csv", schema)
    assert (patients.encoded.changed.tolist(), patients.ids) == (
        [[False] * 2, [True, False], [False] * 2],
        {},
    )


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"age,crp,grade\n",
        b'age,crp,grade\n"1,2,1\n',
        b"a,b\n1,\0\n" * 9,
        b"PK\x03\x04.",
        b"$FL2...",
        b"PAR1\x15.",
    ],
)
def test_a_refusal_calls_an_upload_by_its_given_name(tmp_path, content):
    (tmp_path / "secret").write_bytes(content)
    with pytest.raises(CohortError, match=r"(?i)the file") as refusal:
        list(read_patients(tmp_path / "secret", SCHEMA, request=Request(name="the file")))
    assert "secret" not in on_page(refusal.value)
    assert "--" not in on_page(refusal.value)
