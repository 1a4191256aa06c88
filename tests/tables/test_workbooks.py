"""A workbook's cell means what its user sees in it."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P

from multialt import read_table
from multialt.cohort.patients import read_patients
from multialt.errors import CohortError
from multialt.schema.schema import Column, Schema

HEADER = ["id", "stenosis", "dose"]
ROWS = [[(2, "000"), (0.85, "0%"), (7, '0" %"')], [(130, "000"), (0.575, "0.0%"), (0.5, "General")]]


def as_xlsx(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(1, 1, HEADER)
        for row, cells in enumerate(ROWS, 2):
            for column, (value, format) in enumerate(cells, 1):
                sheet.write(row, column, value, book.add_format({"num_format": format}))
        sheet.set_row(3, options={"hidden": True})


def as_xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("ward")
    for column, name in enumerate(HEADER, 1):
        sheet.write(1, column, name)
    for row, cells in enumerate(ROWS, 2):
        for column, (value, format) in enumerate(cells, 1):
            sheet.write(row, column, value, xlwt.easyxf(num_format_str=format))
    sheet.row(3).hidden = True
    book.save(path)


def as_ods(path):
    def line(*cells, **options):
        row = TableRow(**options)
        row.addElement(TableCell(numbercolumnsrepeated=2))
        for shown, kind, value in cells:
            cell = TableCell(valuetype=kind, **({} if value is None else {"value": value}))
            cell.addElement(P(text=shown))
            row.addElement(cell)
        sheet.addElement(row)

    sheet = Table(name="ward")
    line()
    line(*((name, "string", None) for name in HEADER))
    line(("002", "float", 2), ("85%", "percentage", 0.85), ("7 %", "float", 7))
    line(("130", "float", 130), ("57.5%", "percentage", 0.575), ("0.5", "float", 0.5), visibility="collapse")
    book = OpenDocumentSpreadsheet()
    book.spreadsheet.addElement(sheet)
    book.save(str(path))


@pytest.mark.parametrize("save", [as_xlsx, as_xls, as_ods])
def test_percentages_padded_ids_and_hidden_rows(tmp_path, save):
    save(tmp_path / "book")
    with pytest.warns(UserWarning, match="Hidden rows are read .* 1 row, such as row 4"):
        table = read_table(tmp_path / "book", id="id")
    assert table.to_numpy().tolist() == [["002", 85, 7], ["130", 57.5, 0.5]]


def test_a_percent_sign_in_text_is_read_alike(tmp_path):
    (tmp_path / "ward.csv").write_text("id;stenosis\na;85%\nb;57,5 %\nc;40\n")
    assert read_table(tmp_path / "ward.csv")["stenosis"].tolist() == [85, 57.5, 40]


@pytest.mark.parametrize("engine", ["xlsxwriter", "openpyxl"])
def test_a_formula_that_was_never_calculated_is_unreadable(tmp_path, engine):
    pd.DataFrame({"stenosis": ["=80+5"], "age": [60]}).to_excel(
        tmp_path / "a.xlsx", index=False, engine=engine
    )
    (patients,) = read_patients(tmp_path / "a.xlsx", Schema([Column("stenosis"), Column("age")]))
    assert str(patients.encoded.doubts()[0][0]) == "stenosis: its formula was never calculated"
    with pytest.raises(CohortError, match="Row 2, column 'stenosis': its formula was never calculated"):
        read_table(tmp_path / "a.xlsx")


def test_a_calculated_formula_is_read_and_errors_are_counted(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["age", 50, 60, 70])
        sheet.write("B1", "ratio")
        for row, result in enumerate([85, "#DIV/0!", "#N/A"], 1):
            sheet.write_formula(row, 1, "=C1/D1", None, result)
    with pytest.warns(UserWarning, match="2 cells, first in row 3"):
        np.testing.assert_equal(read_table(tmp_path / "a.xlsx")["ratio"].to_numpy(), [85, np.nan, np.nan])


@pytest.mark.parametrize("name", ["a.xlsx", "a.csv"])
def test_a_heading_over_two_columns_gives_way_to_their_names(tmp_path, name):
    rows = [["age", "Laboratory", None, "status"], [None, "crp", "hb", None], [68, 9.9, 11.2, "well"]]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in ("A1:A2", "B1:C1", "D1:D2"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "a.xlsx")
    pd.DataFrame(rows).to_csv(tmp_path / "a.csv", index=False, header=False)
    for target in ("status", None):
        assert list(read_table(tmp_path / name, target=target)) == ["age", "crp", "hb", "status"]
    (patients,) = read_patients(tmp_path / name, Schema([Column("hb"), Column("crp"), Column("age")]))
    assert patients.encoded.values.tolist() == [[11.2, 9.9, 68]]
