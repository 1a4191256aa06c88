import numpy as np
import pandas as pd
import pyreadstat
import pytest

from multialt import read_table
from multialt.cohort.intake import Parts, read_cohort
from multialt.cohort.patients import read_patients
from multialt.errors import CohortError
from multialt.schema.schema import Column, Schema

FRAME = pd.DataFrame(
    {"chol": np.linspace(150.5, 290, 20), "seen": 21_000.0 + np.arange(20) % 7 * 40, "y": ["a", "b"] * 10}
)


@pytest.mark.parametrize("codes", [[0.0], [0.0, 5.0], [10.0, 0.0]])
def test_value_labels_are_applied_by_the_models_type(tmp_path, codes):
    frame = pd.DataFrame({"reflex": codes, "tone": codes, "grade": codes})
    labels = {name: {0: "none", 10: "brisk"} for name in frame}
    pyreadstat.write_sav(frame, str(tmp_path / "a.sav"), variable_value_labels=labels)
    schema = Schema(
        [Column("reflex"), Column("tone", ["none", "5", "brisk"]), Column("grade", ["0", "5", "10"])]
    )
    (patients,) = read_patients(tmp_path / "a.sav", schema)
    assert patients.encoded.values.tolist() == [[code, code / 5, code / 5] for code in codes]


@pytest.mark.parametrize(
    ("write", "format"),
    [
        (pyreadstat.write_dta, "%tdnn/dd/CCYY"),
        (pyreadstat.write_dta, "%tcHH:MM"),
        (pyreadstat.write_sav, "MOYR8"),
        (pyreadstat.write_xport, "MONYY7."),
    ],
)
def test_a_date_is_known_by_any_display_format_and_labels_reach_the_schema(tmp_path, write, format):
    labels = ["Cholesterol (mg/dL)", None, None]
    write(FRAME, str(tmp_path / "a"), column_labels=labels, variable_format={"seen": format})
    cohort = read_cohort(tmp_path / "a", Parts("y"))
    assert cohort.left_out == {"seen": "a date or time"}
    assert cohort.schema.columns == [Column("chol", label="Cholesterol", unit="mg/dL")]


@pytest.mark.parametrize("index", [pd.RangeIndex(2, 5, name="id"), pd.Index(["c", "a", "b"])])
def test_the_index_of_a_parquet_file_names_its_patients(tmp_path, index):
    pd.DataFrame({"crp": [1.5, 2.5, 3.5]}, index=index).to_parquet(tmp_path / "a")
    (patients,) = read_patients(tmp_path / "a", Schema([Column("crp")]))
    assert [ids.tolist() for ids in patients.ids.values()] == [list(map(str, index))]


ARFF = """% Made up.
@RELATION ward
@attribute 'serum crp' numeric
@attribute pain {none,'very sharp'}
@attribute class {0,1}
@data
2.5,none,0
?,'very sharp',1
"""


def test_arff_is_read_or_refused_with_its_cause(tmp_path):
    (tmp_path / "a.txt").write_text(ARFF)
    table = read_table(tmp_path / "a.txt", target="class")
    assert table.fillna(-1).to_dict("list") == {
        "serum crp": [2.5, -1],
        "pain": ["none", "very sharp"],
        "class": ["0", "1"],
    }
    (tmp_path / "a.txt").write_text(ARFF.replace("2.5,none", "2.5,dull"))
    with pytest.raises(CohortError, match=r"ARFF file .*dull"):
        read_table(tmp_path / "a.txt")
