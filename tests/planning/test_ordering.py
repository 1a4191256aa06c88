"""The order in which measurements join a panel."""

import numpy as np
import pandas as pd

from multialt.config.settings import Config
from multialt.model.prices import Prices
from multialt.planning.ordering import ordered
from tests.evaluation.cohorts import made_up


def cohort_of(table, **options):
    return Config().overridden(target="truth", **options).read_cohort(table)


def test_it_is_forward_least_squares_on_ranks():
    table = made_up({"well": 150, "ill": 150}, columns=8)
    mixing = np.random.default_rng(0).normal(size=(8, 8)) / 2 + np.eye(8)
    X = pd.DataFrame(table.drop(columns="truth").to_numpy() @ mixing).add_prefix("x")
    ranks = X.rank().assign(one=1.0)
    ill = (table["truth"] == "ill").astype(float)
    chosen = []
    for _ in range(4):
        left = {n: np.linalg.lstsq(ranks[["one", *chosen, n]], ill)[1][0] for n in X if n not in chosen}
        chosen.append(min(left, key=left.get))
    assert ordered(cohort_of(np.exp(X).assign(truth=table["truth"])), 4) == chosen


def test_a_near_copy_adds_nothing_and_a_rare_disease_counts():
    table = made_up({"well": 300, "common": 300, "rare": 15}, gap=3, columns=6)
    table["again"] = table["x0"] + np.random.default_rng(0).normal(0, 0.01, len(table))
    assert set(ordered(cohort_of(table), 2)) in ({"x0", "x1"}, {"again", "x1"})


def test_a_category_is_one_measurement_whose_codes_have_no_order():
    random = np.random.default_rng(0)
    table = made_up({"well": 100, "ill": 100}, gap=0.7)
    table["kind"] = np.where(table["truth"] == "ill", "b", random.choice(["a", "c"], 200))
    table["many"] = random.choice(list("abcdefghi"), 200)
    table.loc[::9, ["kind", "x0"]] = np.nan
    assert ordered(cohort_of(table), 1) == ["kind"]
    assert ordered(cohort_of(table.drop(columns="kind")), 1) == ["x0"]


def test_prices_put_the_cheap_first_and_a_shared_cost_is_paid_once():
    table = made_up({"well": 300, "a": 100, "b": 100, "c": 100})
    cohort = cohort_of(table.drop(columns="x3"))
    costs = pd.DataFrame({"feature": ["x0", "x1", "x2"], "cost": [30, 10, 50]})
    shared = costs.assign(group=["", "scan", "scan"], shared_cost=[0, 9, 9]).assign(cost=[14, 10, 15.0])
    assert ordered(cohort, 3, prices=Prices.read(costs, cohort.schema.names)) == ["x1", "x0", "x2"]
    assert ordered(cohort, 3, prices=Prices.read(shared, cohort.schema.names)) == ["x1", "x2", "x0"]
