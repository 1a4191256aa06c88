"""Later rows are judged by earlier ones, and rows that are not independent never flatter a result."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from multialt.cohort.intake import Parts, build_cohort
from multialt.config.sections import Evaluation
from multialt.errors import CohortError
from multialt.evaluation.folds import time_folds
from multialt.evaluation.patients import NOT_JUDGED
from multialt.tables.frames import table_of
from tests.evaluation.cohorts import evaluated, made_up


def dated(counts, seed=0):
    table = made_up(counts, gap=3)
    return table.assign(day=np.random.default_rng(seed).integers(0, 200, len(table)))


def drifting(seed):
    """Slow noise, and a state that changes at random every 40 rows."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(lfilter([1], [1, -0.97], random.normal(size=(800, 8)), axis=0)).add_prefix("s")
    return table.assign(minute=np.arange(800), truth=np.repeat(random.permutation(["well", "ill"] * 10), 40))


def test_a_fold_learns_only_from_earlier_rows_of_other_patients():
    table = dated({"well": 200, "ill": 200})
    table["who"] = np.random.default_rng(1).integers(0, 250, len(table))
    cohort = build_cohort(table_of(table), Parts("truth", id="who", time="day"))
    folds = time_folds(cohort, cohort.order, [], Evaluation()).folds
    assert len(folds) == 5
    for fold in folds:
        learnt, judged = table.iloc[fold.train], table.iloc[fold.test]
        assert learnt["day"].max() < judged["day"].min()
        assert not set(learnt["who"]) & set(judged["who"])
    tested = np.concatenate([fold.test for fold in folds])
    assert len(set(tested)) == len(tested) > 0.75 * len(table)


def test_the_first_stretch_is_in_no_rate_and_that_is_said(tmp_path):
    table = dated({"well": 200, "ill": 200})
    result = evaluated(table, time="day", out=tmp_path, repeats=2)
    summary = result.summary
    written = pd.read_csv(tmp_path / "patients.csv")
    unjudged = written["outcome"].isna()
    assert list(written["truth"]) == list(table["truth"])
    assert table["day"][unjudged].max() < table["day"][~unjudged].min()
    assert set(written["reason"][unjudged]) == {NOT_JUDGED}
    assert summary["judged"]["rows"] == (~unjudged).sum()
    judged = written[~unjudged]
    assert summary["referred"]["value"] == pytest.approx((judged["outcome"] == "needs-exam").mean())
    assert summary["missed"]["value"] == pytest.approx(
        (judged.query("truth == 'ill'")["outcome"] == "healthy").mean()
    )
    assert f"the first {unjudged.sum()} were only learnt from" in repr(result)
    assert f"{unjudged.sum()} of 400 rows" in (tmp_path / "report.html").read_text()


def test_later_labels_never_change_an_earlier_outcome():
    table = dated({"well": 200, "ill": 200})
    last = table["day"] > 190
    flipped = table.assign(
        truth=table["truth"].mask(last, table["truth"].map({"well": "ill", "ill": "well"}))
    )
    first, second = (evaluated(each, time="day").patients for each in (table, flipped))
    pd.testing.assert_series_equal(first["probability"], second["probability"])


def test_the_first_stretch_grows_until_the_budget_can_be_kept():
    table = dated({"well": 300, "ill": 60})
    patients = evaluated(table, time="day").patients
    assert (patients["truth"][patients["outcome"].isna()] == "ill").sum() in range(19, 23)


def test_patients_who_are_all_there_from_the_start_are_refused():
    table = made_up({"well": 100, "ill": 100}).assign(who=np.arange(200) % 10, day=np.arange(200) // 10)
    with pytest.raises(CohortError, match="nobody can be judged by earlier patients"):
        evaluated(table, time="day", id="who")


@pytest.mark.parametrize("options", [{"time": "minute"}, {"ignore": ["minute"]}])
def test_drifting_noise_shows_no_skill(options):
    summaries = [evaluated(drifting(seed), **options).summary for seed in range(4)]
    assert np.mean([each["auc"]["value"] for each in summaries]) == pytest.approx(0.5, abs=0.12)
    assert np.mean([each["referred"]["value"] for each in summaries]) > 0.9


@pytest.mark.parametrize("patients", [3, 4, 7])
def test_a_few_patients_who_each_have_both_classes_can_be_evaluated(patients):
    table = made_up({"well": 60, "ill": 60})
    summary = evaluated(table.assign(who=np.arange(120) % patients), id="who").summary
    assert summary["folds"] == min(patients, 5)
    assert summary["auc"]["value"] > 0.75
    assert summary["referred"]["value"] == 1


@pytest.mark.parametrize("first", ["well", "other"])
def test_a_disease_that_comes_late_is_judged_by_models_that_never_saw_it(first, tmp_path):
    table = dated({first: 200, "ill": 150, "zoster": 40})
    table.loc[table["truth"] == "zoster", "day"] = 190 + np.arange(40) % 10
    result = evaluated(table, time="day", out=tmp_path)
    late = result.patients.query("truth == 'zoster'")
    assert result.summary["judged"]["rows"] > 300
    assert late["outcome"].notna().all()
    assert result.summary["diseases"]["zoster"]["named"]["value"] == 0
    assert result.summary["diseases"]["ill"]["auc"]["value"] > 0.9
    assert "never seen zoster" in repr(result)
