import numpy as np
import pytest

from multialt import DiagnosticEnsemble, load, read_table
from multialt.cohort.dictionary import dictionary_of
from multialt.cohort.intake import Parts, read_cohort
from multialt.config.settings import load_config
from multialt.errors import CohortError, ConfigError
from multialt.schema.schema import Column
from multialt.tables.frames import patients_of
from tests.samples import clinic, fitted

X, y = clinic()
CODED = X.assign(marker=X["marker"].fillna(999), pain=X["pain"].replace("dull", "ND"))
BLANK = X.assign(pain=X["pain"].mask(X["pain"] == "dull"))
COLUMNS = {"Marker": {"label": "Tumour marker", "unit": "U/mL", "missing": 999}, "pain": {"missing": ["nd"]}}


def test_missing_codes_are_blanks_in_training_and_ever_after(tmp_path):
    fitted(CODED, y, healthy="well", columns=COLUMNS).save(tmp_path / "m")
    model = load(tmp_path / "m")
    assert model.schema_.columns[2] == Column("marker", None, "Tumour marker", "U/mL", [999])
    expected = fitted(BLANK, y, healthy="well").predict_proba(BLANK)
    np.testing.assert_array_equal(model.predict_proba(CODED), expected)
    for cell in (999, "999,0", " 999"):
        encoded = model.schema_.encode(patients_of(X[:1].assign(marker=cell, pain="ND")))
        assert encoded.blank.tolist() == [[False, False, True, False, True]]


def test_a_file_is_read_by_its_yaml_and_by_read_table(tmp_path):
    CODED.assign(state=["9", *y[1:]]).to_csv(tmp_path / "a.csv", index=False)
    columns = COLUMNS | {"state": {"missing": [9]}}
    cohort = load_config({"data": {"target": "state", "columns": columns}}).read_cohort(tmp_path / "a.csv")
    assert cohort.checksum == read_cohort(BLANK.assign(state=y)[1:], Parts("state")).checksum
    assert (
        read_cohort(CODED.assign(state=y)[1:], Parts("state", roles=dictionary_of(cohort))).schema
        == cohort.schema
    )
    assert read_table(tmp_path / "a.csv", columns=COLUMNS)["marker"].equals(X["marker"])


def test_a_mistake_in_an_entry_is_named(tmp_path):
    (tmp_path / "a.yaml").write_text("data:\n  columns:\n    age: numeric\n    marker:\n      units: U\n")
    with pytest.raises(ConfigError, match=r"line 5.*Did you mean 'unit'"):
        load_config(tmp_path / "a.yaml")
    with pytest.raises(CohortError, match="Column 'marker', 'units'"):
        DiagnosticEnsemble(healthy="well", columns={"marker": {"units": "U"}}).fit(X, y)


STATES = X.assign(state=np.where(y == "ill", "worn", np.where(X.index % 2, "running", "idle")))


def test_several_healthy_labels_are_one_class_here_and_in_an_outside_cohort():
    config = load_config().overridden(target="state", healthy=("Running", "idle"))
    cohort = config.read_cohort(STATES)
    assert cohort.labels.tolist() == np.where(y == "ill", "worn", "running").tolist()
    outside = config.read_cohort(STATES[STATES["state"] != "running"], cohort.schema)
    assert outside.classes.tolist() == [config.data.healthy_class, "worn"]
    with pytest.raises(ConfigError, match="No class is called 'idel'"):
        config.overridden(healthy=["running", "idel"]).read_cohort(STATES)


random = np.random.default_rng(0)
UNEVEN = np.cumsum(random.exponential(3, len(X)))
SHUFFLED = random.permutation(len(X))


@pytest.mark.parametrize(
    ("name", "cells", "options", "is_learnt"),
    [
        ("x", np.cumsum(random.uniform(0.5, 1.5, len(X))), {}, False),
        ("Running hours", UNEVEN, {}, False),
        ("x", UNEVEN[SHUFFLED], {"time": "at"}, False),
        ("x", X.index // 4 * 0.5 + X.index % 4 * 1000.25, {"id": "pump"}, False),
        ("x", UNEVEN, {}, True),
        ("x", np.sort(random.normal(50, 9, len(X))), {}, True),
        ("age (years)", np.linspace(20, 80, len(X)), {}, True),
        ("Running hours", UNEVEN, {"roles": {"running hours": "numeric"}}, True),
    ],
)
def test_a_counter_is_left_out_and_a_sorted_measurement_is_not(name, cells, options, is_learnt):
    frame = X.assign(state=y, at=SHUFFLED + 0.5, pump=X.index % 4, **{name: cells})
    assert read_cohort(frame, Parts("state", **options)).left_out.get(name) == (
        None if is_learnt else "a counter that only rises"
    )
