"""Each site's figures, and adapting to each."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from multialt.cohort.intake import Parts, build_cohort
from multialt.errors import ConfigError
from multialt.evaluation.folds import folds_within
from multialt.tables.frames import table_of
from tests.evaluation.cohorts import evaluated, made_up


@pytest.fixture(scope="module")
def table():
    """At the small hospital, the healthy look a little sicker."""
    sizes = {"north": 500, "south": 500, "veterans": 120}
    parts = [
        made_up({"well": n, "ill": n}, seed=seed).assign(hospital=name)
        for seed, (name, n) in enumerate(sizes.items())
    ]
    table = pd.concat(parts, ignore_index=True)
    table.loc[(table["hospital"] == "veterans") & (table["truth"] == "well"), "x0"] += 0.6
    return table


def test_a_failing_site_is_named_in_the_opening_sentences(table, tmp_path):
    result = evaluated(table, site="hospital", out=tmp_path)
    own = result.patients.query("fold == 'veterans'")
    found = result.summary["sites"]["veterans"]
    alarms = (own.query("truth == 'well'")["outcome"] == "sick").mean()
    assert found["false_alarms"]["value"] == pytest.approx(alarms)
    assert found["auc"]["value"] == pytest.approx(roc_auc_score(own["truth"] == "ill", own["probability"]))
    assert found["calibration"]["intercept"]["high"] < 0
    assert f"The budget is broken at veterans ({alarms:.1%} false alarms)" in repr(result)
    assert "veterans" in (tmp_path / "figures/by-site.svg").read_text()
    assert list(result.tables["sites"].index) == ["north", "south", "veterans"]


def test_cutoffs_by_the_site_adapts_to_each(table):
    result = evaluated(table, site="hospital", cutoffs_by="Hospital")
    assert result.summary["sites"]["veterans"]["false_alarms"]["value"] < 0.07
    assert result.summary["folds"] == 3
    assert list(result.patients["fold"]) == list(table["hospital"])
    assert "broken" not in repr(result)


def test_a_part_of_a_site_is_adapted_on_its_other_patients_alone(table):
    table = table.assign(who=table.index // 3)
    cohort = build_cohort(table_of(table), Parts("truth", id="who", site="hospital"))
    site = np.flatnonzero(table["hospital"] == "veterans")
    parts = folds_within(cohort, site, 5, 0)
    assert sorted(np.concatenate([part.test for part in parts])) == list(site)
    for part in parts:
        assert set(part.train) == set(site) - set(part.test)
        assert not set(table["who"][part.train]) & set(table["who"][part.test])


def test_a_site_that_lacks_a_class_keeps_the_others_cutoffs(table):
    table = table.query("hospital != 'veterans' or truth == 'ill'")
    plain, adapted = (evaluated(table, site="hospital", cutoffs_by=each) for each in (None, "hospital"))
    assert any("At veterans, a class has too few" in each for each in adapted.summary["warnings"])
    probabilities = [each.patients.query("fold == 'veterans'")["probability"] for each in (plain, adapted)]
    assert list(probabilities[0]) == pytest.approx(list(probabilities[1]))
    with pytest.raises(ConfigError, match="needs a rule with a budget"):
        evaluated(table, site="hospital", cutoffs_by="hospital", rule="majority")
