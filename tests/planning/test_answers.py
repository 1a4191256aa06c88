"""What a plan concludes."""

import numpy as np
import pytest

from multialt.planning.learning import extrapolate
from tests.evaluation.cohorts import evaluated, made_up
from tests.planning.plans import TABLE, planned


def test_the_one_measurement_that_matters_is_found():
    result = planned()
    summary = result.summary
    assert [panel["size"] for panel in summary["panels"]] == [1, 2, 3, 4, 5]
    assert summary["recommended"] == 1
    assert summary["choices"] == [{"measurement": "x0", "in_panel": True, "folds": 5}]
    assert "1 of the 5 is about as good as all: x0." in repr(result)
    assert result.tables["panels"].loc[1, "auc_low"] == summary["panels"][0]["auc"]["low"]


@pytest.mark.parametrize(("columns", "seed"), [(10, 1), (10, 2), (500, 3), (500, 4)])
def test_on_noise_no_panel_looks_good(columns, seed):
    result = planned(made_up({"well": 50, "ill": 50}, gap=0, columns=columns, seed=seed))
    summary = result.summary
    assert (summary["recommended"], result.config) == (None, None)
    assert np.mean([panel["auc"]["value"] for panel in summary["panels"]]) < 0.62
    assert not any(point["extrapolated"] for point in summary["sizes"])
    assert "No panel can be recommended" in repr(result)


@pytest.mark.parametrize("first", ["well", "c"])
def test_each_disease_gets_its_measurement_and_its_patients(first):
    summary = planned(made_up({first: 200, "a": 100, "b": 50}, gap=4, columns=5)).summary
    assert {each["measurement"] for each in summary["choices"] if each["in_panel"]} == {"x0", "x1"}
    assert summary["needed"]["to_enrol"] == 361 * 350 // 50
    assert summary["needed"]["healthy"] == (361 if first == "well" else None)


def test_the_needs_follow_the_budget_and_the_prevalence():
    result = planned(max_missed=0.01, max_false_alarms=0.2, prevalence=0.1)
    needed = result.summary["needed"]
    assert needed["sick"] > 10 * needed["healthy"]
    assert needed["to_enrol"] == 10 * needed["sick"]
    assert "at least 99 more of 'ill'" in repr(result)  # a cut-off at 0.5% needs 199
    assert "No number of patients" in repr(planned(max_missed=0))


def test_the_price_of_half_the_budget_is_measured():
    halved = evaluated(TABLE, alternatives=["lda"], max_missed=0.025, max_false_alarms=0.025).summary
    assert planned().summary["panels"][-1]["referred_if_tightened"] == halved["referred"]


def test_prices_choose_the_cheaper_of_two_that_say_the_same():
    table = TABLE.assign(cheap=TABLE["x0"] + np.random.default_rng(0).normal(0, 0.1, len(TABLE)))
    panels = planned(table, costs=dict.fromkeys(TABLE.columns[:5], 50) | {"cheap": 2}).summary["panels"]
    assert (panels[0]["measurements"], panels[0]["price"], panels[-1]["price"]) == (["cheap"], 2, 252)


def test_only_what_lies_beyond_the_cohort_is_extrapolated():
    sizes = planned().summary["sizes"]
    assert [point["patients"] for point in sizes] == [22, 44, 88, 132, 176, 440, 880]
    assert [point["extrapolated"] for point in sizes] == [False] * 5 + [True] * 2


def test_extrapolation_follows_a_trend_but_never_for_the_worse():
    def curve(slope):
        values = {n: 0.2 + slope / n for n in (100, 200, 400)}
        return [
            {"patients": n, "x": {"value": v, "low": v - 0.01, "high": v + 0.01}} for n, v in values.items()
        ]

    found = extrapolate(curve(20), "x", 1000, best=0)
    assert (found["value"], found["high"]) == pytest.approx((0.22, 0.26))
    assert found["low"] < 0.21
    assert extrapolate(curve(-20), "x", 1000, best=0)["value"] == pytest.approx(0.15)
    assert extrapolate(curve(-20), "x", 1000, best=1)["value"] == pytest.approx(0.18)
