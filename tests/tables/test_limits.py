import sys
import zipfile

import pandas as pd
import pytest
import xlsxwriter

from multialt import read_table
from multialt.cohort.intake import Parts, read_cohort
from multialt.errors import CohortError
from multialt.tables import limits


def lower(monkeypatch, name, most):
    monkeypatch.setattr(limits, name, getattr(limits, name)._replace(most=most))


def sheet_with(path, far_cell):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["age", 50, 60])
        sheet.write(far_cell, "x")
    return path


def test_the_limits_leave_room_for_the_largest_cohorts():
    limits.check_shape(3 * 1_000_000, 30, "long")
    limits.check_shape(200, 3 * 50_000, "wide")
    with pytest.raises(CohortError, match="both is past the limit of 100,000,000 cells"):
        limits.check_shape(1_000_000, 50_000, "both")


@pytest.mark.parametrize(
    ("name", "most"), [("ROWS", 9), ("COLUMNS", 2), ("CELLS", 29), ("FILE_MEGABYTES", 0)]
)
@pytest.mark.parametrize("write", [pd.DataFrame.to_csv, pd.DataFrame.to_parquet])
def test_a_table_past_a_limit_is_refused_by_its_name(tmp_path, monkeypatch, name, most, write):
    write(pd.DataFrame([[1, 2, 3]] * 10, columns=list("abc")), tmp_path / "table", index=False)
    lower(monkeypatch, name, most + 1)
    assert read_table(tmp_path / "table").shape == (10, 3)
    lower(monkeypatch, name, most)
    with pytest.raises(CohortError, match=f"limit of {most} {getattr(limits, name).unit}"):
        read_table(tmp_path / "table")


def test_an_endless_line_is_refused(tmp_path):
    (tmp_path / "line.csv").write_text("ab " * 3_000_000)
    with pytest.raises(CohortError, match="characters in a row"):
        read_table(tmp_path / "line.csv")


def test_too_many_categories_are_refused():
    with pytest.raises(CohortError, match="'x' is past the limit of 1,000 categories"):
        read_cohort(pd.DataFrame({"x": range(1001), "y": "a"}), Parts("y", roles={"x": "categorical"}))


@pytest.mark.skipif(sys.platform != "linux", reason="memory is capped only on Linux")
@pytest.mark.parametrize(
    ("cell", "limit"),
    [("XFD1048576", "limit"), ("CB1000000", "MB of memory"), ("J900000", "cells in a workbook")],
)
def test_a_stray_cell_far_from_the_table_is_refused(tmp_path, cell, limit):
    with pytest.raises(CohortError, match=f"{limit}.*stray cell"):
        read_table(sheet_with(tmp_path / "book.xlsx", cell))


def test_a_workbook_that_unpacks_too_far_is_refused(tmp_path, monkeypatch):
    lower(monkeypatch, "UNPACKED_MEGABYTES", 1)
    with zipfile.ZipFile(sheet_with(tmp_path / "book.xlsx", "B1"), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(2_000_000))
    with pytest.raises(CohortError, match="1 MB in an unpacked workbook"):
        read_table(tmp_path / "book.xlsx")


def test_a_parquet_file_that_unpacks_too_far_is_refused(tmp_path, monkeypatch):
    lower(monkeypatch, "FILE_MEGABYTES", 1)
    pd.DataFrame({"note": ["x" * 1_000] * 2_000}).to_parquet(tmp_path / "table")
    with pytest.raises(CohortError, match="unpacked, is past the limit of 1 MB"):
        read_table(tmp_path / "table")


def test_one_long_text_in_every_cell_is_refused(tmp_path, monkeypatch):
    lower(monkeypatch, "UNPACKED_MEGABYTES", 1)
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet().write_column("A1", ["x" * 30_000] * 100)
    with pytest.raises(CohortError, match="1 MB in an unpacked workbook"):
        read_table(tmp_path / "book.xlsx")


def test_many_columns_of_many_categories_are_refused():
    codes = {f"c{step}": [f"k{row * step % 901}" for row in range(10_000)] for step in range(1, 11)}
    with pytest.raises(CohortError, match="9,010 categories, is past the limit"):
        read_cohort(
            pd.DataFrame(codes).assign(y=[0, 1] * 5_000),
            Parts("y", roles=dict.fromkeys(codes, "categorical")),
        )
