"""Folds: how many, who is in them, and that nothing is learnt from whoever is held out."""

import numpy as np
import pandas as pd
import pytest

from multialt.cohort.intake import Parts, build_cohort
from multialt.config.sections import Evaluation
from multialt.config.settings import Config
from multialt.errors import CohortError
from multialt.evaluation.folds import budget_sides, drawn_folds, fold_budget, site_folds
from multialt.model.fitted import ask
from multialt.rules.budget import Budget, place
from multialt.tables.frames import table_of
from tests.evaluation.cohorts import QUICK, evaluated, made_up
from tests.samples import fitted


def cohort_of(table, groups=None):
    return build_cohort(table_of(table), Parts("truth"), patients=groups)


def planned(table, groups=None, folds=5, repeats=1, confidence=None, cutoffs_by=None):
    cohort = cohort_of(table, groups)
    questions = ask(cohort, "well", differential=False)
    sides = budget_sides(cohort, questions, Budget(0.05, 0.05, confidence), cutoffs_by)
    config = Config().overridden(folds=folds, repeats=repeats, cutoffs_by=cutoffs_by)
    return drawn_folds(cohort, questions, sides, config), sides


@pytest.mark.parametrize(("few", "option"), [("ill", "max_missed"), ("well", "max_false_alarms")])
@pytest.mark.parametrize(
    ("count", "confidence", "folds"),
    [
        (18, None, 5),
        (19, None, 19),
        (20, None, 20),
        (21, None, 11),
        (22, None, 8),
        (24, None, 5),
        (60, 0.95, 25),
        (66, 0.95, 10),
    ],
)
def test_every_fold_can_decide_if_the_saved_model_can(few, option, count, confidence, folds):
    table = made_up({"well": 150, "ill": 150} | {few: count})
    plan, sides = planned(table, confidence=confidence)
    assert len(plan.folds) == folds
    assert bool(plan.notices) == (folds != 5)
    for fold in plan.folds:
        left = (table["truth"][fold.train] == few).sum()
        budget = getattr(fold_budget(Budget(0.05, 0.05, confidence), sides, fold), option)
        assert int(place(left, budget, confidence)) == int(place(count, 0.05, confidence))
        assert budget < 0.053


@pytest.mark.parametrize("sick", [19, 22])
def test_with_barely_enough_sick_the_evaluation_describes_the_saved_model(sick):
    result = evaluated(made_up({"well": 80, "ill": sick}, gap=4), alternatives=["lda"])
    fresh = made_up({"well": 500, "ill": 5}, gap=4, seed=9).query("truth == 'well'")
    cleared = (result.model.diagnose(fresh)["outcome"] == "healthy").mean()
    assert cleared > 0.8
    assert result.summary["table"]["healthy"]["healthy"] / 80 == pytest.approx(cleared, abs=0.1)
    own = result.tables["trade_off"].query("max_missed == max_false_alarms == 0.05")
    assert own["referred"].item() == result.summary["referred"]["value"]
    assert "folds, not 5" in result.summary["notices"][0]


def test_folds_are_raised_for_a_subgroup_with_cutoffs_of_its_own():
    table = made_up({"well": 200, "ill": 100})
    table["sex"] = np.where(
        table.groupby("truth").cumcount() < np.where(table["truth"] == "ill", 22, 100), "f", "m"
    )
    assert len(planned(table, cutoffs_by="sex")[0].folds) == 8


def test_three_sick_get_fewer_folds_and_no_flattering_headline():
    result = evaluated(made_up({"well": 97, "ill": 3}))
    summary = result.summary
    assert summary["folds"] == 3
    assert summary["table"]["healthy"]["healthy"] == 0
    assert summary["referred"]["value"] > 0.85
    assert summary["missed"]["verdict"] == "too few to tell"
    assert any(
        "Nobody can be called healthy" in warning and "19" in warning for warning in summary["warnings"]
    )


@pytest.mark.parametrize(
    ("counts", "message"),
    [
        ({"well": 97, "ill": 2}, r"ill \(2\), well \(97\)"),
        ({"well": 97, "ill": 1}, r"ill \(1\), well \(97\)"),
        ({"well": 97}, r"well \(97\)"),
    ],
)
def test_too_few_are_refused_with_the_counts(counts, message):
    with pytest.raises(CohortError, match=message):
        evaluated(made_up(counts))


def test_repeats_hold_each_patient_out_once_each_and_whole():
    groups = np.random.default_rng(0).integers(0, 40, 160)
    table = made_up({"well": 160}).assign(truth=np.where(groups % 3, "well", "ill"))
    plan, _ = planned(table, groups, repeats=3)
    assert np.bincount(np.concatenate([fold.test for fold in plan.folds])).tolist() == [3] * 160
    assert not any(set(groups[fold.train]) & set(groups[fold.test]) for fold in plan.folds)
    assert len({tuple(fold.test) for fold in plan.folds}) == 15


def test_near_copies_of_a_patient_do_not_flatter_the_auc():
    aucs = []
    for seed in range(4):
        table = (
            made_up({"well": 20, "ill": 20}, gap=0, columns=10, seed=seed)
            .rename_axis("subject")
            .reset_index()
        )
        table = table.loc[table.index.repeat(3)].reset_index(drop=True)
        table.iloc[:, 1:-1] += np.random.default_rng(seed).normal(0, 0.01, (120, 10))
        result = evaluated(
            table,
            id="subject",
            alternatives=[{"kind": "kfda", "kernel": "gaussian"}],
            max_missed=0.2,
            max_false_alarms=0.2,
        )
        assert (result.patients.groupby("subject")["fold"].nunique() == 1).all()
        assert (result.summary["patients"], result.summary["missed"]["patients"]) == (40, 20)
        aucs.append(result.summary["auc"]["value"])
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.12)


def test_selecting_among_noise_columns_gives_an_auc_near_a_half():
    selecting = [{"kind": "lda", "prepare": {"select": 5}}]
    cohorts = [made_up({"well": 15, "ill": 15}, gap=0, columns=200, seed=seed) for seed in range(4)]
    aucs = [evaluated(table, alternatives=selecting, folds=3).summary["auc"]["value"] for table in cohorts]
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.15)


def test_a_fold_is_judged_by_a_model_fitted_to_the_others_alone():
    table = made_up({"well": 70, "ill": 50}).assign(ward=["a", "b", "c"] * 40)
    table.loc[0, "ward"], table.loc[1::17, "x1"] = "rare", np.nan
    patients = evaluated(table).patients
    held = (patients["fold"] == patients["fold"][0]).to_numpy()
    model = fitted(table[~held].drop(columns="truth"), table["truth"][~held], QUICK, healthy="well")
    expected = model.diagnose(table[held])
    pd.testing.assert_frame_equal(patients[held][expected.columns], expected, check_dtype=False)
    assert "not seen in training" in patients["reason"][0]


def test_settings_may_name_a_column_that_is_constant_in_one_fold():
    table = made_up({"well": 40, "ill": 40}).assign(rare=[1.5] + [0] * 79)
    block = {"name": "some", "features": ["x0", "rare"], "alternatives": ["lda", "bayes"]}
    summary = evaluated(table, alternatives=[block], ranges={"rare": [0, 2]}).summary
    assert summary["blocks"]["some"]["auc"]["value"] > 0.8


def test_sites_are_the_folds():
    table = made_up({"well": 90, "ill": 90}).assign(hospital=["Brno", "Graz", "Lyon"] * 60)
    result = evaluated(table, site="hospital")
    assert result.patients["fold"].tolist() == table["hospital"].tolist()
    assert list(result.summary["subgroups"]["hospital"]) == ["Brno", "Graz", "Lyon"]
    assert "hospital" not in result.summary["features"]
    with pytest.raises(CohortError, match=r"Without the site 'ill'.*ill \(0\)"):
        evaluated(table.assign(hospital=table["truth"]), site="hospital")
    with pytest.raises(CohortError, match="there are 1"):
        evaluated(table.assign(hospital="Brno"), site="hospital")


def test_a_patient_seen_at_two_sites_is_not_learnt_from_when_either_is_held_out():
    table, groups = made_up({"well": 30, "ill": 30}), np.append(np.arange(59), 0)
    table.loc[59, "truth"] = table.loc[0, "truth"]
    plan = site_folds(cohort_of(table, groups), np.repeat(["a", "b", "c"], 20), Evaluation())
    assert [int((groups[fold.train] == 0).sum()) for fold in plan.folds] == [0, 2, 0]


def test_one_worker_and_two_give_the_same():
    table = made_up({"well": 50, "ill": 40})
    one, two = (evaluated(table, alternatives=None, jobs=jobs, folds=3) for jobs in (1, 2))
    assert one.summary == two.summary
    pd.testing.assert_frame_equal(one.patients, two.patients, check_exact=True)
