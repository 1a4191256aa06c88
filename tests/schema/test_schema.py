import pickle

import numpy as np
import pandas as pd
import pytest

from multialt.cohort.intake import Parts, build_cohort
from multialt.errors import CohortError
from multialt.schema.labels import describe_classes, match_label
from multialt.schema.schema import Column, Schema
from multialt.tables.frames import patients_of, table_of

ROWS = 120
LABELS = np.repeat(["healthy", "sick"], ROWS // 2)
SCHEMA = Schema([Column("crp"), Column("smoker", ["no", "yes"]), Column("stage", ["1", "2"])])
random = np.random.default_rng(0)
NOISE = pd.DataFrame(random.normal(size=(ROWS, 4)), columns=list("abcd"))
count = np.arange(ROWS)


def infer_schema(X, labels=None, groups=None, roles=None):
    labels = np.zeros(len(X)) if labels is None else np.array(labels)
    patients = None if groups is None else np.array(groups)
    cohort = build_cohort(table_of(X), Parts(roles=roles or {}), labels, patients)
    return cohort.schema, cohort.left_out


def encode(schema, X):
    encoded = schema.encode(patients_of(X))
    return encoded.values, {row: list(map(str, causes)) for row, causes in encoded.doubts().items()}


def judged(name, cells, labels=LABELS, **options):
    schema, left_out = infer_schema(NOISE.assign(**{name: cells}), labels=labels, **options)
    return left_out.get(name) or ("numeric" if schema.columns[-1].categories is None else "categorical")


@pytest.mark.parametrize(
    ("name", "cells", "why"),
    [
        ("x", count + 1, "a row number"),
        ("x", count[::-1].astype(float), "a row number"),
        ("x", random.permutation(ROWS), "a row number"),
        ("x", np.sort(random.choice(150, ROWS, replace=False)), "a row number"),
        ("x", 20_230_000_000 + np.cumsum(random.integers(1, 900, ROWS)), "a row number"),
        ("x", count % 60 + 1, "a row number"),
        ("PatientID", random.choice(10**6, ROWS, replace=False), "an identifier"),
        ("Case #", count * 7, "an identifier"),
        ("lab_id", count * 7, "an identifier"),
        ("x", [f"P{row}" for row in count], "an identifier"),
        ("x", [f"{row * 7:05}" for row in count], "an identifier"),
        ("x", pd.date_range("2020-01-01", periods=ROWS), "a date or time"),
        ("x", [f"{row % 3 + 1}. 2. 2021" for row in count], "a date or time"),
        ("x", [f"March {row % 3 + 1}, 2021" for row in count], "a date or time"),
        ("x", 20_210_101 + count % 28, "a date or time"),
        ("visit date", 44_000 + count % 9, "a date or time"),
        ("x", [f"came back after {row % 70} days with a cough" for row in count], "free text"),
        ("Notes", ["called", "fasting"] * 60, "free text"),
        ("x", [1.5, np.nan] * 60, "the same in every row that has it"),
        ("x", ["Yes", "yes "] * 60, "the same in every row that has it"),
        ("x", [None, "?"] * 60, "blank in every row"),
        ("x", NOISE["b"], "a copy of b"),
    ],
)
def test_what_is_no_measurement_is_left_out(name, cells, why):
    assert judged(name, cells) == why


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("age", count + 1, "numeric"),
        ("x", np.sort(random.integers(20, 80, ROWS)), "numeric"),
        ("x", count // 3 + 30, "numeric"),
        ("x", random.choice(400, ROWS, replace=False) + 100, "numeric"),
        ("x", np.sort(random.choice(300_000, ROWS, replace=False)) + 150_000, "numeric"),
        ("x", random.integers(1, 15, ROWS) + 14 * (LABELS == "sick"), "numeric"),
        ("number of warts", random.integers(1, 30, ROWS), "numeric"),
        ("lipid", random.permutation(ROWS) * 3 + 90, "numeric"),
        ("x", [f"{value:.2f}".replace(".", ",") for value in NOISE["a"]], "numeric"),
        ("x", pd.array([1, 2, None] * 40, dtype="Int64"), "numeric"),
        ("ward", [f"W{row // 10}" for row in count], "categorical"),
        ("x", [f"unit {'ABCDEFGHIJKL'[row % 12]}" for row in count], "categorical"),
        ("patient", ["in", "out"] * 60, "categorical"),
        ("x", ["1:40", "1:80", "1:160"] * 40, "categorical"),
        ("x", ["none", "mild"] * 60, "categorical"),
        ("x", count % 2 == 0, "categorical"),
        ("x", pd.Categorical(["b", "a"] * 60), "categorical"),
        ("x", pd.Categorical([1, 2, 3] * 40), "categorical"),
    ],
)
def test_a_measurement_is_never_taken_for_an_id(name, cells, role):
    assert judged(name, cells) == role


BY_PATIENT = np.repeat(random.choice(["healthy", "sick"], 40), 3)


@pytest.mark.parametrize(
    ("name", "cells", "labels"),
    [
        ("subject", [f"S{row // 3}" for row in count], None),
        ("patient_id", count // 3 * 17, None),
        ("x", [f"S{row // 3}" for row in count], random.permutation(LABELS)),
        ("x", np.repeat([chr(65 + row % 26) * (1 + row // 26) for row in range(40)], 3), BY_PATIENT),
        ("x", count // 3 + 1, BY_PATIENT),
        ("x", count // 3 * 37 + 500, BY_PATIENT),
        ("x", count // 3 + 101, LABELS),
        ("x", count % 40 + 1, np.tile(BY_PATIENT[::3], 3)),
        ("x", np.repeat(random.choice(10**6, 40, replace=False) + 10**6, 3), BY_PATIENT),
    ],
)
def test_repeated_patients_must_be_declared(name, cells, labels):
    with pytest.raises(CohortError, match=f"--id '{name}'.*groups="):
        judged(name, cells, labels)
    assert judged(name, cells, labels, groups=cells) == "an identifier"
    assert judged(name, cells, labels, roles={name: "categorical"}) == "categorical"


def test_patients_whose_labels_change_are_known_by_their_likeness():
    X = pd.DataFrame(np.repeat(NOISE[:40], 3, axis=0) + 0.05 * NOISE.to_numpy()).assign(x=count // 3)
    with pytest.raises(CohortError, match="--id 'x'"):
        infer_schema(X, labels=["a", "b"] * 60)


def test_roles_override_guesses_but_not_constancy():
    X = pd.DataFrame({0: count, "code": count % 3, "flat": 1, "x": NOISE["a"]})
    schema, left_out = infer_schema(
        X, roles={"0": "numeric", "Code": "categorical", "flat": "numeric", "x": "ignore"}
    )
    assert schema.columns == [Column("0"), Column("code", ["0", "1", "2"])]
    assert list(left_out) == ["flat", "x"]
    assert encode(schema, X)[0][4].tolist() == [4, 1]
    with pytest.raises(CohortError, match="Did you mean 'code'"):
        infer_schema(X, roles={"cod": "numeric"})


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ([2.5, "yes", "2"], [2.5, 1, 1]),
        (["2,5", " YES", 2.0], [2.5, 1, 1]),
        (["<0.5", False, "1.0"], [0.5, 0, 0]),
        ([3, True, 1], [3, 1, 0]),
        (["n/a", None, "?"], [np.nan] * 3),
        ([pd.NA, "", np.nan], [np.nan] * 3),
    ],
)
@pytest.mark.parametrize("dtype", [None, object])
@pytest.mark.parametrize("copies", [1, 300])
def test_cells_are_read_by_the_models_types(row, expected, dtype, copies):
    values, doubts = encode(
        SCHEMA, pd.DataFrame([row] * copies, columns=[" CRP", "smoker", "Stage"], dtype=dtype)
    )
    np.testing.assert_equal(values, [expected] * copies)
    assert doubts == {}


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        *(("crp", cell) for cell in ["1,234", "5 mg", np.inf, "-inf", 10**400, [1], {"a": 1}, 1j, b"1"]),
        *(("smoker", cell) for cell in ["former", 1, ["yes"]]),
    ],
)
def test_a_bad_cell_is_a_doubt_of_its_row_alone(column, cell):
    good = {"crp": "2,5", "smoker": True, "stage": 1}
    values, doubts = encode(SCHEMA, pd.DataFrame([good, good | {column: cell}], dtype=object))
    assert values[0].tolist() == [2.5, 1, 0]
    assert np.isnan(values[1]).tolist() == [name == column for name in SCHEMA.names]
    assert list(doubts) == [1]
    assert doubts[1][0].startswith(column)


def test_columns_are_matched_by_name():
    X = pd.DataFrame({"stage": [2], "extra": ["x"], "smoker": ["no"], "crp": [4.0]})
    assert encode(SCHEMA, X)[0].tolist() == [[4, 0, 1]]
    with pytest.raises(CohortError, match="column 'crp', 'stage'"):
        encode(SCHEMA, X[["smoker"]])
    with pytest.raises(CohortError, match="both named 'crp'"):
        encode(SCHEMA, pd.concat([X, X["crp"]], axis=1))
    with pytest.raises(CohortError, match="column 't3'"):
        encode(Schema([Column("T3"), Column("t3")]), pd.DataFrame({"T3": [1.0]}))


def test_a_used_schema_can_be_sent_to_a_worker():
    encode(SCHEMA, pd.DataFrame([[1, "no", "1"]], columns=SCHEMA.names))
    assert pickle.loads(pickle.dumps(SCHEMA)) == SCHEMA


@pytest.mark.parametrize(
    ("wanted", "classes", "index"),
    [
        ("Benign ", ["malignant", "benign"], 1),
        ("a", ["A", "a"], 1),
        (0, ["1", "0"], 1),
        ("0", np.array([0.0, 1.0]), 0),
        (False, ["yes", "no"], 1),
        (False, [1, 0], 1),
        ("no", [True, False], 1),
        (1, ["no", "yes"], None),
        ("well", ["sick"], None),
    ],
)
def test_a_label_is_matched_as_a_user_would_write_it(wanted, classes, index):
    assert match_label(wanted, classes) == index


def test_classes_are_described_largest_first():
    assert describe_classes(["a"] + ["b"] * 1200) == "b (1,200), a (1)"
