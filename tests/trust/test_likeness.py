import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import mahalanobis

from multialt import SequentialDiagnosis
from multialt.trust.likeness import Likeness, _oddness
from tests.samples import fitted, normal_classes


@pytest.mark.parametrize("distance", [4, 6, 10, 30])
def test_the_sicker_the_patient_the_less_likely_they_are_cleared(distance):
    rng = np.random.default_rng(0)
    X = np.vstack([rng.normal(size=(200, 5)), 0.4 * rng.normal(size=(200, 5)) + [1.5, 0, 0, 0, 0]])
    model = fitted(X, np.repeat([0, 1], 200), None, healthy=0)
    far = 0.4 * rng.normal(size=(60, 5)) + [1.5 + distance, 0, 0, 0, 0]
    assert "healthy" not in {model.diagnose(row[None])["outcome"][0] for row in far}


@pytest.mark.parametrize("priced", [False, True])
def test_values_that_are_each_in_range_but_do_not_go_together_are_named(priced):
    rng = np.random.default_rng(0)
    faulty, load = rng.random(400) < 0.4, rng.uniform(20, 100, 400)
    pumps = pd.DataFrame(rng.normal(size=(400, 6))).add_prefix("noise")
    pumps = pumps.assign(
        load=load, current=0.3 * load + rng.normal(0, 0.3, 400), shaking=rng.normal(2 + 2 * faulty, 0.6)
    )
    model = fitted(pumps, faulty, None, healthy=False)
    if priced:
        model = SequentialDiagnosis(healthy=False, costs=dict.fromkeys(pumps, 1)).fit(pumps, faulty)
    pump = dict.fromkeys(pumps, 0) | {"load": 50, "current": 15, "shaking": 1.8}
    usual, off_its_line = (model.diagnose(each).iloc[0] for each in (pump, pump | {"current": 23}))
    assert (usual["outcome"], off_its_line["outcome"]) == ("healthy", "needs-exam")
    assert set(off_its_line["reason"].removesuffix(".").split("above all in ")[1].split(", ")) == {
        "load",
        "current",
    }


def test_a_value_that_only_the_sick_reach_clears_nobody_even_where_the_vote_is_blind_to_it():
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1], 200)
    X = np.column_stack([rng.normal(4 * y), np.exp(rng.normal(0, 0.2 + 1.2 * y))])
    diagnoses = fitted(X, y, ["lda"], healthy=0).diagnose([[-1, 1], [-1, 9]])
    assert diagnoses["outcome"].tolist() == ["healthy", "needs-exam"]


def test_nobody_is_cleared_who_is_likelier_sick():
    X, y = normal_classes([60, 1200], shift=1.2)
    diagnoses = fitted(X, y, healthy=0).diagnose(X)
    assert diagnoses["reason"].str.contains("sick is still likelier").any()
    assert (diagnoses["probability"][diagnoses["outcome"] == "healthy"] <= 0.5).all()


def test_a_differential_diagnosis_names_only_a_class_that_the_patient_resembles():
    X, y = normal_classes([100, 100, 100], shift=6)
    diagnoses = fitted(X, y, differential=True).diagnose([[7, 0, 0, 0], [8.4, -2.6, 2.6, -2.6]])
    assert diagnoses["diagnosis"].tolist() == [1, None]
    assert "unlike 1 in training" in diagnoses["reason"][1]


@pytest.mark.parametrize(("columns", "blanks"), [(5, 0), (20, 0.2), (600, 0)])
def test_few_of_a_classs_new_patients_are_strangers(columns, blanks):
    rng = np.random.default_rng(0)
    values = np.exp(0.4 * (rng.normal(size=(4400, columns)) + rng.normal(size=(4400, 1))))
    values[rng.random(values.shape) < blanks] = np.nan
    likeness = Likeness.fit(0, values[:400], None, np.arange(columns), np.ones(columns))
    assert 0.001 < len(likeness.strangers(values[400:])) / 4000 < 0.03


def test_a_row_with_blanks_gets_the_distance_of_its_other_columns():
    covariance = np.array([[1, 0.8, 0.3], [0.8, 1, 0.5], [0.3, 0.5, 1]])
    oddness, _ = _oddness(np.array([[2, np.nan, -1]]), np.linalg.inv(covariance), 0)
    squared = mahalanobis([2, -1], [0, 0], np.linalg.inv(covariance[np.ix_([0, 2], [0, 2])])) ** 2
    assert oddness[0] == pytest.approx(((squared / 2) ** (1 / 3) - 8 / 9) * 3)
