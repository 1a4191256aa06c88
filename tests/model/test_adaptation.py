"""A model adapted to another site keeps its budget there."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import multialt
from multialt import MultialtError, SequentialDiagnosis
from tests.samples import QUICK, clinic, fitted, normal_classes

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
FORMAT_1 = Path(__file__).parents[1] / "store" / "formats" / "1"


def site(counts, seed, shifted=True):
    """At the other site the telling test reads higher, and another is never done."""
    X, y = normal_classes(counts, shift=2.5, seed=seed)
    if shifted:
        X[:, 0] += 1.5
        X[:, 3] = np.nan
    return pd.DataFrame(X).add_prefix("x").assign(state=y)


def first_model(counts=(150, 150), **options):
    first = site(counts, 0, shifted=False)
    return fitted(first.drop(columns="state"), first["state"], None, **{"healthy": 0} | options)


@pytest.fixture(scope="module")
def model():
    return first_model()


def rates(model, table, **options):
    outcome, sick = model.diagnose(table, **options)["outcome"], table["state"] > 0
    return (
        (outcome[sick] == "healthy").mean(),
        (outcome[~sick] == "sick").mean(),
        (outcome == "needs-exam").mean(),
    )


@pytest.mark.parametrize(("each", "most_referred"), [(19, 0.45), (80, 0.3)])
def test_the_budget_holds_after_a_shift(model, each, most_referred):
    new = site([500, 500], 1)
    assert rates(model, new)[2] > 0.7
    assert rates(model, new, trust=["x0", "x3"])[1] > 0.25
    found = [rates(multialt.adapt(model, site([each, each], seed), "state"), new) for seed in range(2, 62)]
    missed, false_alarms, referred = np.mean(found, axis=0)
    assert max(missed, false_alarms) < 0.06
    assert referred < most_referred


def test_the_original_is_unchanged_and_the_result_is_saved_whole(model, tmp_path):
    new = site([50, 50], 1)
    before = model.diagnose(new)
    local = multialt.adapt(model, site([120, 40], 2), "state")
    assert model.diagnose(new).equals(before)
    assert (model.prevalence_, local.prevalence_) == (0.5, 0.25)
    local.save(tmp_path / "local")
    opened = multialt.load(tmp_path / "local")
    assert opened.diagnose(new).equals(local.diagnose(new))
    assert [(each["kind"], each["patients"]) for each in opened.history_] == [
        ("fitted", 300),
        ("adapted", 160),
    ]


def test_the_budget_and_the_prevalence_can_change(model):
    cohort, new = site([400, 400], 2), site([2000, 2000], 1)
    local = multialt.adapt(model, cohort, "state", max_missed=0.01, prevalence=0.2)
    assert (local.max_missed, local.max_false_alarms, local.prevalence_) == (0.01, 0.05, pytest.approx(0.2))
    assert rates(local, new)[0] < 0.02 < rates(multialt.adapt(model, cohort, "state"), new)[0]


def test_weights_move_to_the_alternative_that_still_works():
    rng = np.random.default_rng(0)

    def table(rows, first_tells):
        sick = rng.random(rows) < 0.5
        X = rng.normal(size=(rows, 2)) + np.outer(sick, [first_tells, 1.5])
        return pd.DataFrame(X, columns=["a", "b"]).assign(state=sick.astype(int))

    first = table(400, 2.5)
    voters = [{"kind": "lda", "name": name, "features": [name]} for name in "ab"]
    model = fitted(first[["a", "b"]], first["state"], voters, healthy=0, weights="learned")
    local = multialt.adapt(model, table(1000, 0.4), "state")
    (a, b), (local_a, local_b) = (each.model_.describe().electorate.weights[:2, 0] for each in (model, local))
    assert a > b
    assert local_a < local_b


def test_too_few_sick_patients_clear_nobody_and_say_how_many_are_needed(model):
    with pytest.warns(UserWarning, match="needs 19 sick patients, and there are 12"):
        local = multialt.adapt(model, site([60, 12], 2), "state")
    outcomes = set(local.diagnose(site([100, 100], 1))["outcome"])
    assert outcomes == {"sick", "needs-exam"}


@pytest.mark.parametrize(
    ("cohort", "message"),
    [
        (site([60, 3], 2), r"19 to keep a budget of 5.0%. The class '1' has 3"),
        (site([60], 2), "The class '1' has 0"),
        (site([30, 30, 30], 2), "(?s)does not know the label 2.*labels:"),
        (site([150, 150], 0, shifted=False)[:80], "learnt from about"),
    ],
)
def test_a_cohort_that_cannot_support_a_budget_is_refused(model, cohort, message):
    with pytest.raises(MultialtError, match=message):
        multialt.adapt(model, cohort, "state")


def test_a_rule_without_a_budget_cannot_be_given_one():
    with pytest.raises(MultialtError, match="keeps no budget"):
        multialt.adapt(first_model(rule="min-loss"), site([40, 40], 2), "state", max_missed=0.1)


@pytest.mark.parametrize("options", [{}, {"healthy": None, "differential": True}])
def test_each_of_several_diseases_keeps_the_budget(options):
    model, new = first_model([120, 120, 120], **options), site([400, 400, 400], 1)
    lost = []
    for seed in range(2, 22):
        found = multialt.adapt(model, site([60, 60, 60], seed), "state").diagnose(new)
        is_lost = (
            found["outcome"] == "healthy"
            if not options
            else [
                str(state) not in names
                for state, names in zip(new["state"], found["candidates"], strict=True)
            ]
        )
        lost.append(
            [*pd.Series(is_lost).groupby(new["state"]).mean()[1:], (found["outcome"] == "needs-exam").mean()]
        )
    assert (np.mean(lost, axis=0) < [0.065, 0.065, 0.5]).all()


def test_a_sequential_model_keeps_the_budget_and_never_advises_a_test_that_the_site_lacks():
    first, new = site([150, 150], 0, shifted=False), site([500, 500], 1)
    costs = pd.DataFrame({"feature": ["x0", "x1", "x2", "x3"], "cost": [50, 5, 5, 1]})
    first["x3"] += first["state"]
    model = SequentialDiagnosis(QUICK, healthy=0, costs=costs).fit(
        first.drop(columns="state"), first["state"]
    )
    nothing = new[:1] * np.nan
    assert model.diagnose(nothing)["next_exam"].item() == "x3"
    found = []
    for seed in range(2, 17):
        local = multialt.adapt(model, site([60, 60], seed), "state")
        assert local.diagnose(nothing)["next_exam"].item() != "x3"
        outcome, sick = local.replay(new).diagnoses["outcome"], new["state"] > 0
        found.append(
            [
                (outcome[sick] == "healthy").mean(),
                (outcome[~sick] == "sick").mean(),
                (outcome == "needs-exam").mean(),
            ]
        )
    assert (np.mean(found, axis=0) < [0.06, 0.06, 0.45]).all()


def test_a_local_category_and_a_former_constant_are_accepted_and_a_stray_one_is_not():
    X, y = clinic(300)
    model = fitted(X.assign(ward="east"), y, healthy="well")
    local, labels = clinic(300, seed=1)
    local = local.assign(ward="west", pain=local["pain"].replace("dull", "burning"), state=labels)
    local.loc[0, "sex"] = "x"
    patient = local[["age", "glucose", "marker", "sex", "pain", "ward"]][:1].assign(
        glucose=80, marker=0.8, sex="male", pain="Burning"
    )
    assert model.diagnose(patient)["outcome"].item() == "needs-exam"
    with pytest.warns(UserWarning, match="never learnt burning in pain"):
        adapted = multialt.adapt(model, local, "state")
    assert adapted.diagnose(patient)["outcome"].item() == "healthy"
    assert adapted.diagnose(patient.assign(sex="x"))["outcome"].item() == "needs-exam"


def test_the_local_guard_refers_the_first_sites_units():
    X, y = clinic(300)
    model = fitted(X, y, healthy="well")
    local, labels = clinic(300, seed=1)
    with pytest.warns(UserWarning, match="multiplied by about 18"):
        adapted = multialt.adapt(model, local.assign(glucose=local["glucose"] / 18, state=labels), "state")
    assert "implausible" in adapted.diagnose(local[:1])["reason"].item()


def test_a_map_gives_the_same_model_as_the_original_file(model):
    cohort, new = site([60, 60], 2), site([50, 50], 1)
    theirs = cohort.assign(state=cohort["state"].map({0: "no", 1: "yes"}), X0=cohort["x0"] / 8)
    theirs = theirs.drop(columns=["x0", "x3"]).rename(columns={"X0": "first"})
    map = {"labels": {"no": 0, "yes": 1}, "columns": {"x0": {"from": "first", "factor": 8}, "x3": "absent"}}
    mapped, plain = multialt.adapt(model, theirs, "state", map), multialt.adapt(model, cohort, "state")
    pd.testing.assert_frame_equal(mapped.diagnose(new), plain.diagnose(new))


@pytest.mark.parametrize("name", ["default", "sequential", "min-loss"])
def test_a_model_of_format_1_can_be_adapted(name, tmp_path):
    old = multialt.load(FORMAT_1 / f"{name}.multialt")
    X, y = clinic(400, seed=5)
    cohort = X.assign(smoker=np.nan, state=y)
    local = multialt.adapt(old, cohort, "state")
    local.save(tmp_path / "local")
    assert not any("0.1" in warning for warning in multialt.load(tmp_path / "local").warnings_)
    assert {"healthy", "sick"} <= set(local.diagnose(cohort)["outcome"])


def test_the_range_of_a_column_that_no_alternative_sees_is_no_obstacle():
    first = site([150, 150], 0, shifted=False)
    voters = [{"kind": "lda", "features": ["x0"]}]
    ranges = {"x0": (-9, 9), "x1": (-9, 9)}
    model = fitted(first.drop(columns="state"), first["state"], voters, healthy=0, ranges=ranges)
    local = multialt.adapt(model, site([80, 80], 2)[["x0", "state"]], "state")
    assert local.model_.guard.plausible.tolist() == [[-9], [9]]


@pytest.mark.parametrize("costs", [None, {"x0": 1, "x1": 2, "x2": 3, "x3": 4, "ward": 0}])
def test_a_new_ward_gets_cut_offs_of_its_own(costs, tmp_path):
    first = site([200, 200], 0, shifted=False).assign(ward=["A", "B"] * 200)
    options = {"alternatives": QUICK, "healthy": 0, "cutoffs_by": "ward"}
    model = SequentialDiagnosis(costs=costs, **options) if costs else multialt.DiagnosticEnsemble(**options)
    model.fit(first.drop(columns="state"), first["state"])
    multialt.adapt(model, site([300, 300], 2).assign(ward="C"), "state").save(tmp_path / "local")
    local = multialt.load(tmp_path / "local")
    new = site([1000, 1000], 1)
    missed, false_alarms, referred = rates(local, new.assign(ward="C"))
    assert max(missed, false_alarms) < 0.07
    assert referred < 0.4
    assert rates(local, new.assign(ward="A"))[2] == 1  # no local patient supports a cut-off there


def test_a_column_of_unreadable_cells_is_not_called_blank(model):
    with pytest.warns(UserWarning, match="no longer expected") as caught:
        multialt.adapt(model, site([80, 80], 2).assign(x2="see note"), "state")
    assert "Blank for every local patient, and no longer expected: x3." in [str(w.message) for w in caught]


def test_a_constant_that_is_no_longer_guarded_is_named():
    first = site([150, 150], 0, shifted=False).assign(alarm=0)
    model = fitted(first.drop(columns="state"), first["state"], healthy=0)
    with pytest.warns(UserWarning, match="neither weighs nor guards it: alarm"):
        multialt.adapt(model, site([80, 80], 2).assign(alarm=[0, 1] * 80), "state")
