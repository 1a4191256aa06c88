import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

from multialt import FisherLDA, KernelFDA
from multialt.alternatives.scoring import fit_and_hold_out
from multialt.alternatives.tuning import Tuned, ranking_error
from multialt.numerics.sampling import patient_folds, sample_patients


def test_folds_keep_patients_whole_and_classes_even():
    groups = np.repeat(np.arange(40), np.arange(40) % 4 + 1)
    y = (groups < 10).astype(int)
    fold = patient_folds(y, groups, 5)
    assert all(len(set(fold[groups == patient])) == 1 for patient in range(40))
    assert [len(set(groups[(fold == f) & (y == 1)])) for f in range(5)] == [2] * 5
    assert (patient_folds(np.where(y, "a", "z"), 99 - groups, 5) == fold).all()


def test_a_foreign_classifier_never_sees_the_patient_it_scores():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(100), 3)
    X, y = rng.normal(size=(100, 5))[groups], rng.integers(0, 2, 100)[groups]
    areas = [
        roc_auc_score(y, fit_and_hold_out(KNeighborsClassifier(1), X, y, g)[:, 1]) for g in (None, groups)
    ]
    assert areas[0] > 0.9
    assert areas[1] < 0.62


def test_a_sample_keeps_a_rare_class():
    y = (np.arange(50_000) % 1000 == 0).astype(int)
    rows = sample_patients(y, None, 2000)
    assert y[rows].sum() == 50
    assert 1800 < len(rows) < 2300


def test_ranking_error_is_one_less_the_auc():
    rng = np.random.default_rng(0)
    y, weights = rng.integers(0, 2, 60), rng.random(60)
    scores = (rng.normal(size=60) + y).round()
    expected = 1 - roc_auc_score(y, scores, sample_weight=weights)
    assert ranking_error(np.column_stack([np.zeros(60), scores]), y, weights) == pytest.approx(expected)


def test_tuning_picks_the_candidate_that_fits():
    X = np.random.default_rng(0).normal(size=(150, 2))
    assert Tuned([FisherLDA(), KernelFDA()]).fit(X, X[:, 0] * X[:, 1] > 0).chosen_ == 1
