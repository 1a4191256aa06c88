"""An id that is written once for all of a patient's visits."""

import openpyxl
import pandas as pd
import pytest

from multialt import DiagnosticEnsemble
from multialt.cohort.intake import Parts, read_cohort
from multialt.errors import CohortError

VISITS = pd.DataFrame(
    [[f"P{row // 3}", row * 7 % 11 + 0.5, "ill" if row < 12 else "well"] for row in range(24)],
    columns=["patient", "pitch", "state"],
)


def test_merged_cells_fill_their_rows(tmp_path):
    VISITS.to_excel(path := tmp_path / "visits.xlsx", index=False, startrow=2, startcol=1)
    book = openpyxl.load_workbook(path)
    for row in range(4, 28, 3):
        book.active.merge_cells(f"B{row}:B{row + 2}")
        book.active.merge_cells(f"D{row}:D{row + 2}")
    book.save(path)
    cohort = read_cohort(path, Parts("state", id="patient"))
    assert [list(cohort.ids), list(cohort.labels)] == [list(VISITS["patient"]), list(VISITS["state"])]


def test_the_same_saved_as_csv_is_refused(tmp_path):
    once = VISITS.assign(patient=VISITS["patient"].mask(VISITS["patient"].duplicated()))
    once.to_csv(tmp_path / "visits.csv", index=False)
    with pytest.raises(CohortError, match="16 of the 24 rows have no id"):
        read_cohort(tmp_path / "visits.csv", Parts("state", id="patient"))
    with pytest.raises(CohortError, match="16 of the 24 rows have no id"):
        DiagnosticEnsemble(healthy="well", id="patient").fit(once[["patient", "pitch"]], once["state"])
