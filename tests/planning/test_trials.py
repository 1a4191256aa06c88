"""What each fold's choices and models may know."""

import numpy as np
import pandas as pd
import pytest

from multialt.config.settings import Config
from multialt.evaluation.workers import Workers
from multialt.planning import trials
from tests.evaluation.cohorts import evaluated, made_up
from tests.planning.plans import TABLE, planned

VISITS = pd.concat([TABLE, TABLE.assign(x0=TABLE["x0"] + 0.1)]).rename_axis("who").reset_index()
SITES = TABLE.assign(site=np.arange(len(TABLE)) % 3)
LATE_DISEASE = made_up({"well": 120, "a": 100, "b": 30})
LATE_DISEASE["day"] = np.where(LATE_DISEASE["truth"] == "b", 200 + LATE_DISEASE.index / 5, LATE_DISEASE.index)
DESIGNS = {
    "plain": (TABLE, {}),
    "patients": (VISITS, {"id": "who"}),
    "sites": (SITES, {"site": "site"}),
    "time": (TABLE.assign(day=np.arange(len(TABLE))), {"time": "day", "folds": 2}),
}


@pytest.mark.parametrize(("table", "options"), DESIGNS.values(), ids=DESIGNS)
def test_nothing_is_chosen_or_fitted_with_a_held_out_patient(table, options, monkeypatch):
    seen = {"ordered": [], "fit_model": []}
    for name, calls in seen.items():
        real = getattr(trials, name)

        def spy(cohort, *others, real=real, calls=calls):
            calls.append(cohort)
            return real(cohort, *others)

        monkeypatch.setattr(trials, name, spy)
    config = Config().overridden(target="truth", healthy="well", alternatives=["lda"], **options)
    cohort = config.read_cohort(table)
    found = trials.run_trials(cohort, config, Workers(1))
    folds = found.plan.folds
    assert len(seen["ordered"]) == 1 + len(folds)
    assert len(seen["fit_model"]) == len(folds) * (5 + 4)
    for place, training in [*enumerate(seen["ordered"][1:]), *enumerate(seen["fit_model"])]:
        fold = folds[place % len(folds)]
        rows = np.flatnonzero(np.isin(cohort.rows, training.rows))
        assert set(rows) <= set(fold.train)
        assert not set(cohort.patients[rows]) & set(cohort.patients[fold.test])
        if (size := len(training.schema.names)) < 5:
            assert set(training.schema.names) == set(found.fold_orders[place % len(folds)][:size])


@pytest.mark.parametrize(
    ("table", "options"),
    [
        *DESIGNS.values(),
        (TABLE, {"repeats": 2, "seed": 3, "confidence": 0.8}),
        (LATE_DISEASE, {"time": "day"}),
        (TABLE, {"rule": "majority"}),
        (made_up({"well": 60, "a": 40, "b": 30}), {}),
        (made_up({"a": 40, "b": 40, "c": 30}), {}),
    ],
)
def test_the_full_panel_is_what_evaluate_measures(table, options):
    expected = evaluated(table, alternatives=["lda"], **options).summary
    result = planned(table, **options)
    for key in ("auc", "referred", "missed", "false_alarms"):
        assert result.summary["panels"][-1][key] == expected[key]
    assert result.summary["scheme"] == expected["scheme"]
    assert "Which measurements?" in result._repr_html_()


def test_threads_change_nothing():
    assert planned(jobs=3).summary == planned().summary


@pytest.mark.parametrize("count", [1, 2, 9, 10, 13, 64, 200_000])
def test_the_work_does_not_grow_with_the_measurements(count):
    sizes = trials.panel_sizes(count)
    assert sizes == sorted(set(sizes))
    assert (sizes[0], sizes[-1], len(sizes)) == (1, count, min(count, 9))
