import numpy as np
import pandas as pd
import pytest

from multialt.cohort.intake import Parts, read_cohort
from multialt.errors import CohortError
from multialt.schema.schema import Column, Schema


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    sick = np.arange(100) >= 60
    return pd.DataFrame(
        {
            "id": [f"{row:03}" for row in range(100)],
            "seen": pd.date_range("2024-01-01", periods=100).strftime("%d.%m.%Y"),
            "crp": random.normal(5 + sick).round(3),
            "age": random.integers(30, 70, 100),
            "sex": random.choice(["f", "m"], 100),
            "y": np.where(sick, "sick", "well"),
        }
    )


@pytest.fixture
def read(tmp_path):
    def read(frame, schema=None, **options):
        frame.to_csv(tmp_path / "cohort.csv", index=False)
        return read_cohort(tmp_path / "cohort.csv", Parts(**{"target": "y"} | options), schema=schema)

    return read


def test_a_cohort_says_what_was_read(read, frame):
    frame.loc[[1, 2], "y"] = ["", "?"]
    cohort = read(frame)
    assert cohort.describe() == [
        "98 rows; y: well (58), sick (40)",
        "2 numeric columns: crp, age",
        "1 categorical column: sex",
        "Left out: 2 rows with no label, id (an identifier), seen (a date or time)",
    ]
    assert (cohort.id_name, cohort.groups, cohort.warnings) == ("id", None, [])
    assert cohort.ids[:2].tolist() == ["000", "003"]
    assert cohort.rows[:2].tolist() == [2, 5]
    assert cohort.values[:, 0].tolist() == frame["crp"].drop([1, 2]).tolist()


def test_a_frame_and_its_file_are_the_same_cohort(read, frame):
    assert read_cohort(frame, Parts("y")).checksum == read(frame).checksum
    assert read(frame.assign(crp=frame["crp"].mask(frame.index == 7))).checksum != read(frame).checksum


def test_declared_columns_are_not_learnt_from(read, frame):
    frame = frame.assign(id=["a", "A ", "", "", *map(str, np.arange(96) // 2)], lab=["x", "X", "z", "z"] * 25)
    cohort = read(frame, id="ID", site="lab", subgroups=["sex", "age"], ignore=["age"])
    assert cohort.schema.columns == [Column("crp"), Column("sex", ["f", "m"])]
    assert cohort.groups[:6].tolist() == [0, 0, 1, 2, 3, 3]
    assert len(set(cohort.sites)) == 2
    assert cohort.subgroups["age"].tolist() == list(map(str, frame["age"]))


def test_repeated_ids_stop_until_they_are_declared(read, frame):
    frame["id"] = [f"{row // 2:03}" for row in range(100)]
    with pytest.raises(CohortError, match="--id 'id'"):
        read(frame)
    assert read(frame, id="id").describe()[0].startswith("100 rows of 50 patients")


@pytest.mark.parametrize("options", [{"target": None}, {"target": "z"}, {"id": "z"}, {"ignore": ["z"]}])
def test_an_unknown_column_lists_those_that_there_are(read, frame, options):
    with pytest.raises(CohortError, match="id, seen, crp, age, sex, y"):
        read(frame, **options)


def test_a_bad_column_can_be_ignored_or_made_categorical(read, frame):
    frame["age"] = ["old", *frame["age"][1:]]
    with pytest.raises(CohortError, match="Row 2, column 'age'"):
        read(frame)
    assert "age" in read(frame, ignore=["age"]).left_out
    assert read(frame, roles={"age": "categorical"}).schema.columns[1].role == "categorical"


def test_a_cohort_needs_a_measurement(read, frame):
    with pytest.raises(CohortError, match=r"No column can be learnt from.*id \(an identifier\)"):
        read(frame[["id", "y"]])


@pytest.mark.parametrize("values", [(0, 1), ("no", "yes"), (3.5, -2.0)])
def test_a_near_copy_of_the_label_is_named(read, frame, values):
    frame["treated"] = np.where((frame["y"] == "sick") ^ (frame.index % 33 == 1), *values[::-1])
    (warning,) = map(str, read(frame).warnings)
    assert "leak" in warning
    assert "by 'treated'." in warning


def test_a_copy_of_one_of_several_classes_is_named(read, frame):
    frame = frame.assign(y=np.arange(100) % 4, flag=(np.arange(100) % 4 == 3) * 1)
    assert "by 'flag'." in str(read(frame).warnings[0])


def test_noise_is_not_called_a_leak():
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(12, 2000))).assign(y=[0, 1] * 6)
    assert not [warning for warning in read_cohort(noise, Parts("y")).warnings if warning.code == "leak"]


def test_blanks_that_predict_the_label_are_named(read, frame):
    frame["age"] = frame["age"].mask(frame.index < 45)
    (warning,) = map(str, read(frame).warnings)
    assert "'age' (blank in 75% of 'well' and 0% of the rest)" in warning


def test_copies_are_one_patient_and_are_named_unless_declared(read, frame):
    frame = frame.assign(hb=np.random.default_rng(1).normal(13, 1, 100))
    frame = pd.concat([frame, frame[4:6]])
    assert read(frame, id="id").warnings == []
    (warning,) = map(str, read(frame.drop(columns="id")).warnings)
    assert warning.startswith("Copies of earlier rows: 2 rows, such as row 102.")
    assert warning.endswith("leaves 100 patients.")


def test_a_suspect_cell_is_named_by_its_row(read, frame):
    frame.loc[10, "crp"] = 470
    assert "crp 470 (row 12)" in str(read(frame).warnings[0])


def test_a_frozen_models_columns_are_taken_without_guessing(read, frame):
    schema = Schema([Column("SEX", ["f"]), Column("age")])
    cohort = read(frame.assign(age=50), schema=schema)
    assert cohort.schema.names == ["SEX", "age"]
    assert len(cohort.encoded.doubts()) == (frame["sex"] == "m").sum()
    assert cohort.ids[0] == "000"


def test_flags_that_together_copy_the_label_are_named(read, frame):
    kinds = {f"type{kind}": ((frame["y"] == "sick") & (frame.index % 3 == kind)) * 1 for kind in range(3)}
    warning = read(frame.assign(**kinds)).warnings[0]
    assert (warning.code, warning.columns) == ("split-leak", list(kinds))
    assert "split-leak" not in repr(read(frame.assign(**kinds).drop(columns="type0")).warnings)


def test_many_flags_of_noise_are_no_leak():
    flags = pd.DataFrame(np.random.default_rng(0).random((40, 3000)) < 0.1).astype(int)
    assert not read_cohort(flags.assign(y=[0, 1] * 20), Parts("y")).warnings


def test_a_site_is_learnt_only_with_a_role(read, frame):
    frame["Site"] = ["colon", "rectum"] * 50
    assert "--site" in read(frame).left_out["Site"]
    assert "Site" in read(frame, roles={"site": "categorical"}).schema.names


@pytest.mark.parametrize("name", ["postcode", "ZIP code", "phone", "Insurance no.", "name_first", "x"])
def test_personal_details_are_left_out(read, frame, name):
    random = np.random.default_rng(0)
    cells = random.integers(10**7, 10**9, 100) if name == "x" else random.choice(list("ABCDEFGHIJKL"), 100)
    assert read(frame.assign(**{name: cells})).left_out[name] == "a personal detail"


def test_large_measurements_are_no_personal_details(read, frame):
    random = np.random.default_rng(0)
    frame = frame.assign(
        load=random.lognormal(19, 3, 100).round(), **{"PT (%)": random.integers(40, 120, 100)}
    )
    assert read(frame.assign(PT=random.integers(9, 30, 100))).schema.names[-3:] == ["load", "PT (%)", "PT"]


def test_a_rare_category_is_neither_learnt_nor_named(read, frame):
    frame["job"] = ["astronaut", *["pilot"] * 5, *["clerk", "nurse"] * 47]
    frame["twin"] = ["yes", *["no"] * 99]
    frame["remedy"] = ["leeches", *[None] * 99]
    cohort = read(frame)
    assert cohort.schema.columns[-1] == Column("job", ["clerk", "nurse", "pilot"])
    assert cohort.schema.constants == [Column("twin", ["no"])]
    told = repr([cohort.schema, cohort.left_out, cohort.notices, cohort.encoded.causes[0].shared()])
    assert not {"astronaut", "leeches"} & set(told.split("'"))
    assert (np.isnan(cohort.values[0, -1]), list(cohort.encoded.doubts())) == (True, [0])

    fold = cohort.subset(np.arange(2, 100))
    assert fold.schema.columns[-1].categories == ["clerk", "nurse"]
    held_out = fold.schema.recode(cohort.encoded.take(np.arange(2)), cohort.schema)
    assert (list(held_out.doubts()), held_out.changed.tolist()) == ([0, 1], [[True], [False]])

    declared = read(frame, roles={"job": "categorical"})
    assert len(declared.subset(np.arange(50)).schema.columns[-1].categories) == 4


def test_one_patients_visits_do_not_make_a_category_common(read, frame):
    frame = frame.assign(id=np.arange(100) // 5, job=["astronaut"] * 5 + ["clerk"] * 45 + ["nurse"] * 50)
    assert read(frame, id="id").schema.columns[-1].categories == ["clerk", "nurse"]


def test_a_column_of_ambiguous_numbers_is_refused_and_not_lost(read, frame):
    with pytest.raises(CohortError, match=r"'wbc'.*could mean"):
        read(frame.assign(wbc=[f"{5 + row % 4},{row:03}" for row in range(100)]))


def test_a_code_for_no_label_is_no_disease(read, frame):
    cohort = read(frame.assign(y=[-99] * 10 + [0, 1] * 45))
    assert (list(cohort.classes), cohort.unlabelled) == (["0", "1"], 10)
    assert list(read(frame.assign(y=[1, 99] * 50)).classes) == ["1", "99"]
    with pytest.raises(CohortError, match="'wel' has 1"):
        read(frame.assign(y=["wel", *frame["y"][1:]])).check_classes()


def test_labels_and_results_on_different_rows_are_refused_as_such(read, frame):
    with pytest.raises(CohortError, match=r"'crp' is filled only in rows that have no label.*REDCap"):
        read(pd.concat([frame.drop(columns="crp"), frame[["id", "crp"]]]))


def test_units_under_the_header_reach_the_schema(read, frame):
    units = pd.DataFrame([{"crp": "[mg/l]", "age": "years"}], columns=frame.columns)
    assert [column.unit for column in read(pd.concat([units, frame])).schema.columns] == [
        "mg/l",
        "years",
        None,
    ]


DAYS = pd.Timestamp("2023-12-20") + pd.to_timedelta(np.random.default_rng(0).permutation(100), "D")


@pytest.mark.parametrize(
    "format", ["%Y-%m-%d", "%d.%m.%Y", "%d. %m. %Y", "%m/%d/%Y", "%d/%m/%y %H:%M", "%b %d, %Y", "%Y%m%d"]
)
def test_time_orders_the_rows_in_any_usual_spelling(read, frame, format):
    cohort = read(frame.assign(seen=DAYS.strftime(format)), time="seen")
    assert cohort.order.tolist() == (DAYS - DAYS.min()).days.tolist()


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/02/2024", "02/01/2024"], "day or the month first"),
        (["13/02/2024", "02/13/2024"], "no time that can be read"),
        (["2024-01-02", ""], "no time that can be read in row 3"),
    ],
)
def test_a_time_in_doubt_is_refused(read, frame, cells, message):
    with pytest.raises(CohortError, match=message):
        read(frame.assign(seen=cells * 50), time="seen")
