import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from multialt.errors import CohortError, OutputError
from multialt.tables import writing
from multialt.tables.writing import write_table

TEXTS = ["=1+1", "@SUM(A1)", "-2+3", " =A1", "007", "-5", 'žena, "x"', "<r>b</r>", "http://a.example"]
FRAME = pd.DataFrame({"=id": TEXTS, "p": [-0.25, np.nan, *range(7)]})


def test_csv_opens_in_excel_with_text_as_text(tmp_path):
    write_table([FRAME[:3], FRAME[3:]], tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf'=id,p")
    rows = list(csv.reader(io.StringIO((tmp_path / "out.csv").read_text("utf-8-sig"))))[1:]
    assert [row[0] for row in rows] == ["'" + text for text in TEXTS[:4]] + TEXTS[4:]
    assert [row[1] for row in rows[:3]] == ["-0.25", "", "0.0"]


def test_a_workbook_keeps_text_and_numbers_apart(tmp_path):
    write_table([FRAME[:3], FRAME[3:]], tmp_path / "out.XLSX")
    sheet = openpyxl.load_workbook(io.BytesIO((tmp_path / "out.XLSX").read_bytes())).active
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [(text, "s") for text in ["=id", *TEXTS]]
    assert [cell.value for cell in sheet["B"]] == ["p", -0.25, None, *range(7)]


@pytest.mark.parametrize(("is_terminal", "shown"), [(False, "\x1b[2J"), (True, "\\x1b[2J")])
def test_a_terminal_gets_no_control_characters(is_terminal, shown):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    write_table([pd.DataFrame({"id": ["\x1b[2J"]})], stream)
    assert stream.getvalue() == f"id\n{shown}\n"


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_a_failure_leaves_the_earlier_file(tmp_path, name):
    def failing():
        yield FRAME
        raise CohortError("bad row")

    (tmp_path / name).write_text("earlier")
    with pytest.raises(CohortError, match="bad row"):
        write_table(failing(), tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_what_cannot_be_written_whole_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "_SHEET_ROWS", 5)
    for name in ("out.xlsx", "out.ods"):
        with pytest.raises(OutputError, match=r"\.csv"):
            write_table([FRAME], tmp_path / name)
    assert not list(tmp_path.iterdir())
