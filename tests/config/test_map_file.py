import numpy as np
import pandas as pd
import pytest

from multialt.cohort.intake import Parts, read_cohort
from multialt.cohort.labels import unknown_labels
from multialt.cohort.patients import Patients, read_patients
from multialt.config.map_file import load_map
from multialt.errors import CohortError, ConfigError
from multialt.notices import on_page
from multialt.schema.schema import Column, Schema
from multialt.tables.frames import patients_of
from tests.samples import clinic

X, y = clinic()
HOME = read_cohort(X.assign(state=y), Parts("state"))
AWAY = pd.DataFrame(
    {
        "Nr": X.index + 500,
        "age": X["glucose"] / 18.016,  # another test, under a name that the model has
        "born": 2024 - X["age"],
        "marker": X["marker"].fillna(-1),
        "Sex": X["sex"].map({"male": "01", "female": "02"}),
        "Dx": np.where(y == "ill", "1.10", "1.1"),
    }
)
MAP = """labels: {1.10: ill, 1.1: WELL}
columns:
  glucose: {from: age, factor: 18.016}
  age: {from: born, factor: -1, offset: 2024}
  marker: {missing: [-1]}
  sex:
    values: {01: male, 02: female}
  pain: absent
  state: {from: Dx}
"""
EXPECTED = HOME.values * [1, 1, 1, 1, np.nan]


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "map.yaml").write_text(text)
        return load_map(tmp_path / "map.yaml", HOME.schema, HOME.classes, ["state", None])

    return load


@pytest.mark.parametrize("marks", [",.", ";,"])
def test_another_sites_file_is_read_as_the_original(tmp_path, load, marks):
    AWAY.to_csv(tmp_path / "away.csv", index=False, sep=marks[0], decimal=marks[1])
    (patients,) = read_patients(tmp_path / "away.csv", HOME.schema, map=load(MAP))
    np.testing.assert_array_equal(patients.encoded.values, EXPECTED)
    assert (list(patients.ids), patients.encoded.faults) == (["Nr"], None)
    for target in ("state", "Dx"):
        site = load(MAP if target == "state" else MAP.replace("  state: {from: Dx}\n", ""))
        cohort = read_cohort(tmp_path / "away.csv", Parts(target), schema=HOME.schema, map=site)
        np.testing.assert_array_equal(cohort.values, EXPECTED)
        assert cohort.labels.tolist() == y.tolist()


def test_one_patient_in_python_is_mapped_alike(load):
    patients = Patients.of(patients_of(AWAY[:1]), HOME.schema, None, map=load(MAP))
    np.testing.assert_array_equal(patients.encoded.values, EXPECTED[:1])


def test_limits_are_converted_and_unreadable_cells_stay_so():
    schema = Schema([Column("a", missing=[999]), Column("b")])
    site = load_map({"columns": {"a": {"factor": -2, "offset": 1}}}, schema, [])
    frame = pd.DataFrame({"a": [">3", "1,234", "high", "", "-499"], "b": "0,5"})
    encoded = Patients.of(patients_of(frame), schema, None, map=site).encoded
    np.testing.assert_equal(encoded.values[:, 0], [-5, *[np.nan] * 4])
    assert (encoded.sides[0, 0], list(encoded.doubts())) == (-1, [1, 2])


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("WELL", "fine", "line 1.*does not know 'fine'"),
        ("glucose:", "glukose:", "line 3.*Did you mean 'glucose'"),
        ("factor: -1", "facter: -1", "line 4.*Did you mean 'factor'"),
        ("factor: -1", "factor: 0", "line 4.*factor of 0"),
        ("missing: [-1]", "values: {low: small}", "line 5.*needs a number"),
        ("02: female", "02: woman", "line 7.*'woman'"),
        ("pain: absent", "pain: Schmerz", "line 8.*from: NAME"),
        ("pain: absent", "pain: {factor: 2}", "line 8.*categories"),
        ("pain: absent", "AGE: absent", "line 8.*twice"),
    ],
)
def test_a_mistake_is_reported_with_its_line(load, right, wrong, message):
    with pytest.raises(ConfigError, match=message):
        load(MAP.replace(right, wrong))


def test_a_table_that_does_not_fit_gets_a_map_to_complete(load):
    table = patients_of(X.rename(columns={"glucose": "Glucose fasting"}))
    with pytest.raises(CohortError, match='perhaps "Glucose fasting"') as refusal:
        Patients.of(table, HOME.schema, None)
    assert "--map" not in on_page(refusal.value)
    start = str(refusal.value).partition("\n\n")[2]
    with pytest.raises(CohortError, match="no column 'COLUMN' for the map to read 'glucose'"):
        Patients.of(table, HOME.schema, None, map=load(start))
    patients = Patients.of(table, HOME.schema, None, map=load(start.replace("COLUMN", "Glucose fasting")))
    np.testing.assert_array_equal(patients.encoded.values, HOME.values)


def test_unknown_labels_get_a_map_to_complete(load):
    notice = unknown_labels(np.array(["well", "a: b", "a: b"], dtype=object), ["ill", "well"])
    assert load(str(notice).partition("\n\n")[2].replace("CLASS", "ill")).labels == {"a: b": "ill"}
