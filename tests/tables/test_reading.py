import datetime

import numpy as np
import pandas as pd
import pytest

from multialt import read_table
from multialt.errors import CohortError
from multialt.tables import text_file

CLEAN = "age,sex,crp,diagnosis\n61,m,2.5,sick\n47,f,0.75,healthy\n55,f,,sick\n38,m,12.25,healthy\n"
EXPECTED = pd.DataFrame(
    {
        "age": [61, 47, 55, 38],
        "sex": ["m", "f", "f", "m"],
        "crp": [2.5, 0.75, np.nan, 12.25],
        "diagnosis": ["sick", "healthy", "sick", "healthy"],
    }
)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return read


def workbook(path, **sheets):
    with pd.ExcelWriter(path) as writer:
        for name, rows in sheets.items():
            width = max(map(len, rows))
            padded = [row + [None] * (width - len(row)) for row in rows]
            pd.DataFrame(padded).to_excel(writer, sheet_name=name, header=False, index=False)
    return path


def assert_clean(frame):
    pd.testing.assert_frame_equal(frame, EXPECTED, check_dtype=False)
    assert frame["age"].dtype.kind in "if"


@pytest.mark.parametrize("target", ["diagnosis", " Diagnosis", None])
@pytest.mark.parametrize(
    "content",
    [
        EUROPEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", ", "),
        CLEAN.replace(",", ", ").replace("2.5", '"2,5"'),
        CLEAN.replace("sick\n", "sick, \n").replace("healthy\n", "healthy, \n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("diagnosis", "diagnosis,"),
        CLEAN.replace("sick\n", "sick,\n").replace("healthy\n", "healthy,\n"),
        CLEAN.replace("2.5", '"2,5"').replace("0.75", '"0,75"').replace("12.25", '"12,25"'),
        CLEAN.rstrip(),
        CLEAN + ",,,\n,,,\n  \n",
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        "sep=;\n" + EUROPEAN,
        "Diagnosis\n\n" + CLEAN,
        "Liver study, spring\nExported:,2024-03-01,,\n,,,\n" + CLEAN,
        "Patient,,Laboratory,\n" + CLEAN,
        '"A title\non two lines"\n' + CLEAN,
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, content, target):
    assert_clean(read(content, target=target))


@pytest.mark.parametrize(
    ("encoding", "header", "words"),
    [
        ("cp1250", "věk;pohlaví;závěr", ["muž;zdravý", "žena;těžce nemocný"]),
        ("cp1251", "возраст;пол;диагноз", ["мужской;здоров", "женский;болен"]),
        ("cp1252", "age;temp °C;creat µmol/l", ["high;low", "low;high"]),
        ("utf-16-le", "věk;пол;závěr", ["muž;zdravý", "žena;nemocný"]),
    ],
)
def test_the_encoding_is_found(read, encoding, header, words):
    text = "\n".join([header, *(f"{40 + row};{words[row % 2]}" for row in range(12))])
    frame = read(text.encode(encoding))
    assert list(frame.columns) == header.split(";")
    assert ";".join(frame.iloc[1, 1:]) == words[1]


def test_the_encoding_can_be_given(read):
    assert list(read("пол,b\n1,2\n".encode("koi8-r"), encoding="koi8-r").columns) == ["пол", "b"]
    with pytest.raises(CohortError, match=r"not all utf-8 text.*--encoding"):
        read("пол,b\n1,2\n".encode("koi8-r"), encoding="utf-8")
    with pytest.raises(CohortError, match="no encoding 'hex'"):
        read(CLEAN, encoding="hex")


def test_columns_are_numbered_when_there_is_no_header(read):
    frame = read(CLEAN.split("\n", 1)[1], header=False, target="4")
    assert_clean(frame.rename(columns=dict(zip("1234", EXPECTED.columns, strict=True))))
    with pytest.raises(CohortError, match="--no-header"):
        read(CLEAN.split("\n", 1)[1], target="4")


def test_labels_have_one_spelling_and_ids_are_kept(read):
    frame = read(
        "n,x,y\n007,1,Sick\n07,2,sick \n7,3,sick\n1e3,4,None\n1.0,5,NA\n8,6,1\n9,7,1.0\n", target="y", id="n"
    )
    assert frame["y"].tolist() == ["sick", "sick", "sick", "None", "NA", "1", "1"]
    assert frame["n"].tolist() == ["007", "07", "7", "1e3", "1.0", "8", "9"]


def test_ids_and_labels_survive_without_being_named(read):
    frame = read("code,x,y\n007,1,None\n07,2,NA\n7,3,flu\n")
    assert frame.to_numpy().tolist() == [["007", 1, "None"], ["07", 2, "NA"], ["7", 3, "flu"]]


@pytest.mark.parametrize("marker", ["?", "NA", "n/a", "-", "#N/A", "NULL", " ", "\t?", "#DIV/0!", "."])
def test_a_marker_among_numbers_is_a_blank(read, marker):
    assert_clean(read(CLEAN.replace("f,,", f"f,{marker},")))


def test_truth_values_are_categories(read):
    frame = read("a,b,x\nTRUE,true,1\nFALSE,,2\nTRUE,false,3\n").fillna("")
    assert frame[["a", "b"]].to_numpy().tolist() == [["True", "True"], ["False", ""], ["True", "False"]]


def test_a_laboratory_limit_is_read_with_a_notice(read):
    with pytest.warns(UserWarning, match=r"'crp'.*'<0.75' \(row 3\)"):
        frame = read(CLEAN.replace("0.75", "<0.75").replace("12.25", "> 12.25"))
    assert list(map(str, frame["crp"])) == ["2.5", "<0.75", "nan", ">12.25"]
    assert_clean(frame.astype({"crp": float}))


@pytest.mark.parametrize("cell", ["12,5 mg", "1O.5", "1,234", "inf", "1e999", "2..5", "2024-05-01", "1_0"])
def test_a_bad_cell_among_numbers_is_named(read, cell):
    with pytest.raises(CohortError, match="Row 4, column 'crp'"):
        read("Title\n" + CLEAN.replace("0.75", f'"{cell}"'))


def test_numbers_that_all_have_a_unit_are_not_categories(read):
    with pytest.raises(CohortError, match="Row 2, column 'dose'"):
        read("dose,y\n" + "".join(f"{row}.5 mg,a\n" for row in range(30)))


@pytest.mark.parametrize(
    ("cells", "other", "expected"),
    [
        (["1,234", "2,5"], "1", [1.234, 2.5]),
        (["1,234", "2,345"], "0,5", [1.234, 2.345]),
        (["1.234", "2.345"], "1", [1.234, 2.345]),
        (["1,234", "2,345.5"], "1", [1234, 2345.5]),
        (["1.234", "2.345,5"], "1", [1234, 2345.5]),
        (["1 234,5", "−2,5"], "1", [1234.5, -2.5]),
        (["1,5", "2.5"], "1", [1.5, 2.5]),
        (["870", "1,020", "1,150", "1,300"], "0.5", [870, 1020, 1150, 1300]),
        (["1,234", "2,345"], "1", None),
        (["1,234", "2,345"], "0.5", None),
        (["7.800", "6.500"], "0,5", None),
    ],
)
@pytest.mark.filterwarnings("ignore:Column")
def test_three_digits_after_a_mark_need_evidence(read, cells, other, expected):
    content = "a;b;c\n" + "".join(f"{cell};{other};x\n" for cell in cells)
    if expected is None:
        with pytest.raises(CohortError, match=r"Row 2, column 'a'.*could mean"):
            read(content)
    else:
        assert read(content)["a"].tolist() == expected


@pytest.mark.parametrize(
    "grades",
    [["1", "2", "2a", "3"], ["<40", "40-60", ">60"], ["-", "+", "++"], ["AA", "Aa", "aa"], ["<5", ">5"]],
)
def test_grades_are_categories(read, grades):
    assert read("g,x\n" + "".join(f"{grade},1\n" for grade in grades * 5))["g"].tolist() == grades * 5


@pytest.mark.parametrize(
    ("content", "row"),
    [
        (CLEAN.replace("diagnosis\n", "diagnosis\nyears,,mg/l,\n"), 2),
        (CLEAN + "Total,,15.5,\n", 6),
        (CLEAN + "\nMean,,5.2,\nSD,,6.2,\n", 7),
        (CLEAN + "Source: the ward's book\n", 6),
    ],
)
def test_units_totals_and_notes_are_left_out_with_a_notice(read, content, row):
    with pytest.warns(UserWarning, match="is left out") as notices:
        assert_clean(read(content, target="diagnosis"))
    assert str(notices[0].message).startswith(f"Row {row} ")


def test_a_totals_row_needs_no_heading(read):
    rows = [[row, row * row, row % 2] for row in range(1, 9)]
    content = "a,b,y\n" + "".join(",".join(map(str, row)) + "\n" for row in [*rows, np.sum(rows, axis=0)])
    with pytest.warns(UserWarning, match="Row 10 .* totals"):
        assert read(content).to_numpy().tolist() == rows


def test_a_category_called_total_is_not_a_totals_row(read):
    assert len(read("resection,age,y\ntotal,50,1\npartial,60,0\ntotal,70,1\n", target="y")) == 3


def test_a_last_patient_with_only_an_id_is_not_a_note(read):
    assert len(read("id,x,y\nP1,1,a\nP2,2,b\nP3,,\n")) == 3


def test_a_repeated_header_is_left_out(read):
    with pytest.warns(UserWarning, match="Row 4 .* repeats the header"):
        assert_clean(read(CLEAN.replace("55,", "age,sex,crp,diagnosis\n55,")))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("0.75", "0,75"), "row 3 has 5 cells where the header has 4"),
        (CLEAN.replace("47,f,", "47,"), "row 3 has 3 cells"),
        (CLEAN.replace("47,f", '47,"f').replace("38,m", '38,"m"'), "row 3 opens a quotation mark"),
        (CLEAN.replace("crp", "age"), "Columns 1 and 3 are both named 'age'"),
        (CLEAN.replace("47", "4\0"), "NUL"),
        ("29,f,1.5,sick\n" + CLEAN, "row 1 looks like a patient, but the header is row 2"),
        (CLEAN.replace("diagnosis", "diagnose"), "Did you mean 'diagnose'.*age, sex, crp"),
        (CLEAN.replace("diagnosis", "state").replace("sick", "diagnosis"), "no column 'diagnosis'"),
        (CLEAN.split("\n")[0], "no patients"),
        ("\n\n", "is empty"),
    ],
)
def test_a_broken_table_is_refused_with_its_cause(read, content, message):
    with pytest.raises(CohortError, match=message):
        read(content, target="diagnosis")


def test_a_path_that_is_no_file_is_refused(tmp_path):
    for path in (tmp_path, tmp_path / "absent.csv"):
        with pytest.raises(CohortError, match=path.name):
            read_table(path)


def test_quoted_line_breaks_may_cross_pieces_of_the_file(read, monkeypatch):
    monkeypatch.setattr(text_file, "_PIECE_CHARACTERS", 7)
    rows = "".join(f'{row},"one, ""two""\nthree",5\'{row}" tall\n' for row in range(9))
    assert read("x,note,height\n" + rows)["note"].tolist() == ['one, "two" three'] * 9
    with pytest.raises(CohortError, match="row 11 opens"):
        read("x,note,height\n" + rows + '9,"open,1\n')


def test_a_cell_far_below_the_head_is_read_like_any_other(read):
    content = "x,y\n" + "1.5,a\n" * 500
    with pytest.warns(UserWarning, match="row 502"):
        assert read(content + "<0.5,b\n-,b\n")["x"].astype(float).tail(3).tolist()[:2] == [1.5, 0.5]
    with pytest.raises(CohortError, match="Row 502, column 'x'"):
        read(content + "1.5x,b\n")


ROWS = [list(EXPECTED.columns), *EXPECTED.to_numpy().tolist()]


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_the_table_is_found_on_a_later_sheet(tmp_path, suffix):
    about = [["name", "meaning"], ["diagnosis", "what the biopsy showed"], ["age", "in years"]]
    path = workbook(
        tmp_path / f"book.{suffix}", About=about, Data=[[], ["", "Study"], *([None, *row] for row in ROWS)]
    )
    assert_clean(read_table(path, target="diagnosis"))
    assert_clean(read_table(path))
    assert list(read_table(path, sheet="about").columns) == ["name", "meaning"]
    with pytest.raises(CohortError, match=r"no sheet 'Dta'. Did you mean 'Data'"):
        read_table(path, sheet="Dta")


def test_two_sheets_of_patients_are_not_guessed_between(tmp_path):
    path = workbook(tmp_path / "book.xlsx", Spring=ROWS[:3], Autumn=ROWS)
    with pytest.raises(CohortError, match=r"'Spring', 'Autumn'.*--sheet"):
        read_table(path, target="diagnosis")
    assert_clean(read_table(path, sheet=2))


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_a_number_that_a_spreadsheet_made_a_date_is_named_by_its_row(tmp_path, suffix):
    rows = [[], [], *ROWS[:2], [47, "f", datetime.date(2024, 5, 1), "healthy"], *ROWS[3:]]
    with pytest.raises(CohortError, match="Row 5, column 'crp': '2024-05-01'"):
        read_table(workbook(tmp_path / f"book.{suffix}", Data=rows))


def test_the_format_is_known_by_content(tmp_path):
    (tmp_path / "export.xls").write_text(CLEAN.replace(",", "\t"))
    assert_clean(read_table(tmp_path / "export.xls"))
    assert_clean(read_table(workbook(tmp_path / "book.xlsx", Data=ROWS).rename(tmp_path / "book.csv")))


def test_value_labels_replace_codes_but_not_a_scale(tmp_path):
    pyreadstat = pytest.importorskip("pyreadstat")
    frame = pd.DataFrame({"sex": [1.0, 2, 1, 2, 1], "pain": [0.0, 3, 5, 7, 10]})
    labels = {"sex": {1: "male", 2: "female"}, "pain": {0: "no pain", 10: "worst"}}
    pyreadstat.write_sav(frame, str(tmp_path / "a.sav"), variable_value_labels=labels)
    assert read_table(tmp_path / "a.sav").to_numpy().tolist()[:2] == [["male", 0], ["female", 3]]


@pytest.mark.parametrize("target", ["diagnosis", None])
@pytest.mark.parametrize("gap", [" ", "    "])
def test_cells_may_stand_between_spaces(read, gap, target):
    aligned = "".join(f"  {line} \n" for line in CLEAN.replace(",,", ",NA,").replace(",", gap).splitlines())
    assert_clean(read(aligned, target=target))


def test_commas_in_every_name_and_number_do_not_split_cells(read):
    assert read("a, mg;b, mg\n1,5;2,5\n3,5;4,5\n").to_dict("list") == {
        "a, mg": [1.5, 3.5],
        "b, mg": [2.5, 4.5],
    }


@pytest.mark.filterwarnings("ignore:Row")
def test_a_survey_tools_three_headers_are_one(read):
    extra = 'How old?,Your sex,Latest CRP,Outcome\n"{""Id"":""Q1""}",Q2,Q3,Q4\n'
    assert_clean(read(CLEAN.replace("diagnosis\n", "diagnosis\n" + extra), target="diagnosis"))


@pytest.mark.parametrize(
    "second", ["age,crp,sex,diagnosis", "age,sex,esr,diagnosis", "AGE,CRP,SEX,Diagnosis,x"]
)
def test_another_header_further_down_is_refused(read, second):
    with pytest.raises(CohortError, match="row 6 is a second header"):
        read(CLEAN + second + "\n50,1,2,sick\n")


def test_boxes_ticked_with_their_own_name_are_no_header(read):
    assert len(read("id,fever,cough,rash\nP1,,cough,\nP2,fever,cough,rash\nP3,fever,,\n")) == 3


def test_a_last_patient_called_sum_stays_in_a_cohort(read):
    assert len(read("name,crp,y\nAnn,1.5,0\nBo,2.5,1\nSuma,9.5,1\n", target="y")) == 3
