import numpy as np
import pandas as pd
import pytest

from multialt.cohort.patients import read_patients
from multialt.errors import CohortError
from multialt.schema.schema import Column, Schema
from multialt.tables import delimited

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
