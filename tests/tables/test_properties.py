"""Any table reads back the same from any form, and no damage gives anything but our own error."""

import contextlib
import csv

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from multialt import read_table
from multialt.cohort.intake import Parts, read_cohort
from multialt.cohort.patients import read_patients
from multialt.errors import CohortError
from multialt.schema.schema import Column, Schema
from multialt.tables.writing import write_table

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
WORDS = ["mild", "žlutý", "боль", "a, b", "c; d", 'the "worst"', "Crohn's", "x|y"]
SAVERS = {
    "xlsx": lambda frame, path: frame.to_excel(path, index=False, engine="openpyxl"),
    "ods": lambda frame, path: frame.to_excel(path, index=False, engine="odf"),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "sav": lambda frame, path: pyreadstat.write_sav(
        frame.fillna(dict.fromkeys(frame.select_dtypes("str"), "")), str(path)
    ),
    "dta": lambda frame, path: frame.to_stata(path, write_index=False, version=118),
    "xpt": lambda frame, path: pyreadstat.write_xport(
        frame.fillna(dict.fromkeys(frame.select_dtypes("str"), "")), str(path)
    ),
    "own.xlsx": lambda frame, path: write_table([frame], path),
    "own.csv": lambda frame, path: write_table([frame], path),
    "own.tsv": lambda frame, path: write_table([frame], path),
}


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


@st.composite
def tables(draw):
    rows = draw(st.integers(2, 12))

    def column(cells):
        return draw(st.lists(cells, min_size=rows, max_size=rows))

    numbers = st.integers(-(10**8), 10**8).map(lambda whole: whole / 1000) | st.just(np.nan)
    columns = {
        "id": column(st.sampled_from(["007", "07", "7", "1e3", "NA", "P-1"])),
        "dose": [0.5, *column(numbers)[1:]],  # 0,5 shows what the comma in 1,234 means
        "outcome": column(st.sampled_from(["None", "NA", "0", "nemocný"])),
    }
    for number in range(draw(st.integers(0, 3))):
        words = [WORDS[0], *column(st.sampled_from([*WORDS, None]))[1:]]
        columns[f"x{number}"] = column(numbers) if draw(st.booleans()) else words
    return pd.DataFrame(columns)[draw(st.permutations(list(columns)))]


def assert_reads_back(path, frame):
    read = read_table(path, target="outcome", id="id")
    pd.testing.assert_frame_equal(read, frame, check_dtype=False, rtol=1e-14)


@seeded(120)
@given(
    frame=tables(),
    marks=st.sampled_from([",.", ",,", ";,", ";.", "\t.", "\t,", "|."]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.sampled_from(["", "Outcome study\n\n"]),
)
def test_text_reads_back_the_same(tmp_path, frame, marks, encoding, ending, quoting, title):
    text = frame.to_csv(index=False, sep=marks[0], decimal=marks[1], quoting=quoting, lineterminator="\n")
    (tmp_path / "table.csv").write_text(title + text, encoding=encoding, newline=ending)
    assert_reads_back(tmp_path / "table.csv", frame)


@pytest.mark.parametrize("form", SAVERS)
@seeded(10)
@given(frame=tables())
def test_other_forms_read_back_the_same(tmp_path, form, frame):
    SAVERS[form](frame, tmp_path / f"table.{form}")
    assert_reads_back(tmp_path / f"table.{form}", frame)


IDS = ["007", "07", "7", "1e3", "NA", "P-1", "Suma R.", "Max", "Total", "(pending)", "5", "O'Neil", "a, b"]
NOTES = ["", "", 'said "no"', "5'9\" tall", "seen twice, then; left", "one, two\nthree", "x|y", '"', "mg/l"]
MODEL = Schema([Column("dose"), Column("age"), Column("grade", ["2a", "mild"])])


@st.composite
def wards(draw):
    ids = draw(st.lists(st.sampled_from(IDS), min_size=1, max_size=8, unique=True))
    rows = [
        {
            "patient": id,
            "dose": draw(st.sampled_from([np.nan, 0.5, 12.25, 85.0])),
            "age": 30.0 + 7 * row,
            "grade": draw(st.sampled_from(["2a", "mild"])),
            "note": draw(st.sampled_from(NOTES)),
        }
        for row, id in enumerate(ids)
    ]
    return pd.DataFrame(rows)[draw(st.permutations(list(rows[0])))]


def assert_own_answers(path, ward):
    """Each patient has their row, with their own results or else a referral."""
    (patients,) = read_patients(path, MODEL)
    assert patients.ids["patient"].tolist() == ward["patient"].tolist()
    expected = np.column_stack([ward["dose"], ward["age"], ward["grade"] == "mild"])
    referred = patients.encoded.unread.any(axis=1)
    np.testing.assert_equal(patients.encoded.values[~referred], expected[~referred])
    return referred


@seeded(300)
@given(
    ward=wards(),
    marks=st.sampled_from([",.", ",,", ";,", ";.", "\t.", "\t,", "|.", " ."]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
)
def test_each_patient_of_a_text_file_gets_their_own_results(tmp_path, ward, marks, ending, quoting):
    text = ward.replace("", "-").to_csv(
        index=False, sep=marks[0], decimal=marks[1], quoting=quoting, na_rep="NA"
    )
    (tmp_path / "ward.csv").write_text(text, newline=ending)
    try:
        referred = assert_own_answers(tmp_path / "ward.csv", ward)
    except CohortError:
        assert marks[0] == " "  # where a note's words could be cells
    else:
        assert not referred.any() or "Total" in ward["patient"].tolist()


@seeded(200)
@given(
    ward=wards(), marks=st.lists(st.tuples(st.integers(0, 7), st.sampled_from(["note", "bed"])), max_size=4)
)
def test_ditto_marks_never_mix_patients_up(tmp_path, ward, marks):
    ward = ward.assign(note="seen", patient=[f"P{row}" for row in ward.index])
    ward.insert(len(marks), "bed", "3B")
    for row, name in marks:
        ward.loc[row % len(ward), name] = '"'
    lines = [",".join(map(str, row)) for row in [ward.columns, *ward.to_numpy()]]
    (tmp_path / "ward.csv").write_text("\n".join(lines))
    try:
        (patients,) = read_patients(tmp_path / "ward.csv", MODEL)
    except CohortError as error:
        assert "quotation mark" in str(error)  # noqa: PT017
    else:
        read = ~patients.encoded.unread.any(axis=1)
        assert len(read) == len(ward)
        assert patients.encoded.values[read, 1].tolist() == ward["age"][read].tolist()


@pytest.mark.parametrize("form", SAVERS)
@seeded(8)
@given(ward=wards())
def test_each_patient_of_another_form_gets_their_own_results(tmp_path, form, ward):
    SAVERS[form](ward, tmp_path / f"ward.{form}")
    referred = assert_own_answers(tmp_path / f"ward.{form}", ward)
    assert not referred.any() or "Total" in ward["patient"].tolist()


SAMPLE = pd.DataFrame(
    {"id": list("abcdef"), "dose": np.arange(6) * 1.5, "sex": ["f", "m"] * 3, "y": [0, 0, 1] * 2}
)
SCRAPS = [
    b"",
    b",",
    b";",
    b'"',
    b"'",
    b"\\",
    b"\n",
    b"\r",
    b"\t",
    b" ",
    b"\0",
    b"\xff\xfe",
    b"1e999",
    b"9" * 400,
    b"y",
]
damages = st.lists(
    st.tuples(
        st.integers(0, 999),
        st.sampled_from([0, 1, 5, 40, 10**6]),
        st.sampled_from(SCRAPS) | st.binary(max_size=4),
    ),
    min_size=1,
    max_size=4,
)


def read_damaged(path, damage):
    content = path.read_bytes()
    for place, length, scrap in damage:
        start = len(content) * place // 1000
        content = content[:start] + scrap + content[start + length :]
    path.write_bytes(content)
    with contextlib.suppress(CohortError):
        cohort = read_cohort(path, Parts("y"))
        assert len(cohort.values) == len(cohort.y) == len(set(cohort.rows))


@seeded(250)
@given(damage=damages)
def test_damaged_text_gives_our_own_error(tmp_path, damage):
    SAMPLE.to_csv(tmp_path / "table", index=False)
    read_damaged(tmp_path / "table", damage)
    schema = Schema([Column("dose"), Column("sex", ["f", "m"])])
    with contextlib.suppress(CohortError):
        assert read_table(tmp_path / "table").columns.is_unique
    with contextlib.suppress(CohortError):
        for chunk in read_patients(tmp_path / "table", schema, id="id"):
            assert not np.isinf(chunk.encoded.values).any()


@pytest.mark.parametrize("form", ["xlsx", "ods", "parquet", "sav", "dta"])
@seeded(20)
@given(damage=damages)
def test_other_damaged_forms_give_our_own_error(tmp_path, form, damage):
    SAVERS[form](SAMPLE, tmp_path / f"table.{form}")
    read_damaged(tmp_path / f"table.{form}", damage)
