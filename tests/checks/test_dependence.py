import warnings

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.spatial.distance import cdist
from scipy.stats import rankdata
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import adjusted_rand_score, roc_auc_score
from sklearn.model_selection import GroupKFold, KFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from multialt import DiagnosticEnsemble
from multialt.checks import dependence, neighbours
from multialt.checks.dependence import find_dependence
from tests.samples import normal_classes


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def find(X, y, declared=None):
    return find_dependence(np.asarray(X, float), np.zeros(X.shape[1], int), np.asarray(y, int), declared)


def noise(rng, rows, columns):
    return rng.normal(size=(rows, columns)), rng.integers(2, size=rows)


def visits(rng, *, columns=12, spread=0.2, each=(4, 4), scattered=False, patients=100):
    X, y = noise(rng, patients, columns)
    patient = np.repeat(np.arange(patients), rng.integers(*each, patients, endpoint=True))
    if scattered:
        rng.shuffle(patient)
    return X[patient] + rng.normal(0, spread, (len(patient), columns)), y[patient], patient


def series(rng, rows, memory):
    return lfilter([1], [1, -memory], rng.normal(size=(rows, 8)), axis=0)


def neighbours_auc(X, y, groups=None):
    folds = KFold(5, shuffle=True, random_state=0) if groups is None else GroupKFold(5)
    scores = cross_val_predict(KNeighborsClassifier(3), X, y, groups=groups, cv=folds, method="predict_proba")
    return roc_auc_score(y, scores[:, 1])


INDEPENDENT = {
    "one column": lambda rng, n: rng.normal(size=(n, 1)),
    "normal": lambda rng, n: rng.normal(size=(n, 13)),
    "wide": lambda rng, n: rng.normal(size=(n, 2000)),
    "skewed": lambda rng, n: np.exp(rng.normal(size=(n, 1)) + rng.normal(0, 0.3, (n, 6))).round(2),
    "clustered": lambda rng, n: rng.normal(0, 5, (4, 8))[rng.integers(4, size=n)] + rng.normal(size=(n, 8)),
    "mostly zero": lambda rng, n: (
        rng.exponential(size=(n, 20)) * (rng.random((n, 20)) < rng.random((n, 1)) - 0.2)
    ),
    "blank rows": lambda rng, n: np.where(rng.random((n, 1)) < 0.2, np.nan, rng.normal(size=(n, 10))),
    "few flags": lambda rng, n: rng.integers(2, size=(n, 5)),
    "many flags": lambda rng, n: rng.integers(2, size=(n, 20)),
    "related flags": lambda rng, n: (rng.random((n, 20)) < 0.05) ^ (rng.random((n, 1)) < 0.5),
    "dummies": lambda rng, n: np.hstack([np.eye(4)[rng.integers(4, size=n)] for _ in range(4)]),
    "constant": lambda rng, n: np.ones((n, 3)),
}


@pytest.mark.parametrize("rows", [20, 60, 400])
@pytest.mark.parametrize("kind", INDEPENDENT)
def test_independent_rows_stand_alone(rng, kind, rows):
    X = INDEPENDENT[kind](rng, rows)
    y = np.nan_to_num(X[:, 0] * 1.0) + rng.normal(size=rows) > 0.5
    assert find(X, y).groups is None


def test_a_long_coarse_table_has_no_copies(rng):
    X = rng.integers(3, size=(100_000, 10))
    assert find(X, rng.integers(2, size=len(X))).groups is None


def test_a_table_of_counts_written_out_has_no_runs(rng):
    X = np.repeat(rng.permutation(np.indices((4, 2, 2)).reshape(3, -1).T), rng.integers(5, 90, 16), axis=0)
    assert find(X, rng.integers(2, size=len(X))).groups is None


@pytest.mark.parametrize("columns", [slice(None), [0, 2, 3], [0]])
@pytest.mark.parametrize("keys", ["radius", "class", "both"])
def test_sorting_is_no_run(rng, keys, columns):
    X, y = load_breast_cancer(return_X_y=True)
    by = {"radius": [X[:, 0]], "class": [y], "both": [X[:, 0], y]}[keys]
    order = np.lexsort([rng.random(len(y)), *by])
    assert find(X[order][:, columns], y[order]).groups is None


def test_hospitals_one_after_another_are_no_runs(rng):
    X, y = noise(rng, 800, 10)
    assert find(X + np.repeat(rng.normal(0, 0.6, (4, 10)), 200, axis=0), y).groups is None


def test_rows_entered_again_are_copies_whatever_their_label(rng):
    X, y = noise(rng, 200, 8)
    X[3, 2] = np.nan
    found = find(np.vstack([X, X[[3, 50]]]), np.r_[y, y[3], 1 - y[50]])
    assert found.groups.tolist() == [*range(200), 3, 50]
    assert found.copies.tolist() == [200, 201]
    assert len(found.near_copies) == len(found.runs) == 0


def test_oversampled_rows_are_copies(rng):
    X, y = noise(rng, 230, 4)
    rows = np.r_[:230, rng.integers(200, 230, 170)]
    assert find(X[rows].round(2), y[rows]).groups.tolist() == rows.tolist()


def test_a_coarse_cohort_pasted_twice_keeps_its_number_of_patients(rng):
    X = np.tile(rng.integers(3, size=(300, 3)), (2, 1))
    found = find(X, np.tile(rng.integers(2, size=300), 2))
    assert np.bincount(found.groups).tolist() == [2] * 300
    assert len(np.unique(np.column_stack([found.groups, X]), axis=0)) == 300


def test_a_cohort_pasted_under_new_ids_is_found(rng):
    X, y, patient = visits(rng)
    found = find(np.vstack([X, X]), np.r_[y, y], np.r_[patient, patient + 100])
    assert found.groups.tolist() == [*patient, *patient]
    assert found.copies.tolist() == list(range(400, 800))


def test_likeness_that_the_id_explains_adds_nothing(rng):
    X, y, patient = visits(rng)
    X[1] = X[0]
    found = find(X, y, patient)
    assert found.groups.tolist() == patient.tolist()
    assert len(found.copies) == len(found.near_copies) == len(found.runs) == 0


def test_declared_patients_are_never_split(rng):
    X, y, _ = visits(rng)
    declared = np.r_[:390, :10]
    groups = find(X, y, declared).groups
    assert groups[390:].tolist() == groups[:10].tolist()
    assert groups.max() < 110


@pytest.mark.parametrize("scattered", [False, True])
@pytest.mark.parametrize(
    ("columns", "spread", "each"),
    [(3, 0.01, (4, 4)), (12, 0.2, (1, 8)), (500, 0.5, (2, 5)), (12, 0.2, (20, 20))],
)
def test_visits_are_recovered(rng, columns, spread, each, scattered):
    X, y, patient = visits(rng, columns=columns, spread=spread, each=each, scattered=scattered)
    found = find(X, y)
    assert adjusted_rand_score(patient, found.groups) > 0.8
    joined = np.r_[found.copies, found.near_copies, found.runs]
    assert len(set(joined)) == len(joined) == len(y) - found.groups.max() - 1
    assert len(found.near_copies if scattered else found.runs) > len(joined) / 2


@pytest.mark.parametrize("scattered", [False, True])
def test_noisy_visits_with_codes_and_blanks_stop_flattering(rng, scattered):
    X, y, _ = visits(rng, spread=0.4, each=(1, 8), scattered=scattered, patients=200)
    X[:, :3] = np.digitize(X[:, :3], [-0.5, 0.5])
    X[rng.random(X.shape) < 0.05] = np.nan
    groups = find_dependence(X, np.r_[[3] * 3, [0] * 9], y, None).groups
    assert neighbours_auc(np.nan_to_num(X), y) > 0.85
    assert neighbours_auc(np.nan_to_num(X), y, groups) < 0.6


def test_rows_interpolated_between_the_sick_stop_flattering(rng):
    X, _ = noise(rng, 230, 8)
    ends = X[rng.integers(200, 230, (2, 170))]
    X = np.vstack([X, ends[0] + rng.random((170, 1)) * (ends[1] - ends[0])])
    groups = find(X, np.arange(400) >= 200).groups
    assert len(set(groups[200:])) < 60


@pytest.mark.parametrize("declared", [None, np.arange(1600)])
def test_a_drifting_series_stops_flattering(rng, declared):
    X = series(rng, 1600, memory=0.98)
    y = np.repeat(rng.integers(2, size=40), 40)
    groups = find(np.column_stack([np.arange(1600), X]), y, declared).groups
    assert neighbours_auc(X, y) > 0.95
    assert neighbours_auc(X, y, groups) < 0.65


def test_long_episodes_are_cut_at_the_correlation_length(rng):
    groups = find(series(rng, 4000, memory=0.9), np.arange(4000) // 2000).groups
    faded = np.log(0.1) / np.log(0.9)
    assert faded / 2 < np.bincount(groups).mean() < 2 * faded


def test_a_class_keeps_three_patients(rng):
    X, y = noise(rng, 202, 8)
    rows = np.r_[:200, [200] * 10, [201] * 10]
    y = (rows >= 200).astype(int)
    assert len(set(find(X[rows], y).groups[200:])) in (3, 4)


@pytest.mark.parametrize("scattered", [False, True])
def test_units_and_the_order_of_columns_do_not_matter(rng, scattered):
    X, y, _ = visits(rng, spread=0.4, scattered=scattered)
    X = X.round(1)
    other = (X * rng.uniform(0.001, 1000, 12) + 7)[:, rng.permutation(12)]
    assert find(other, y).groups.tolist() == find(X, y).groups.tolist()


def test_a_long_table_is_screened_and_searched_in_parts(rng, monkeypatch):
    monkeypatch.setattr(dependence, "_SCREEN_ROWS", 1000)
    monkeypatch.setattr(neighbours, "_LEAF_ROWS", 256)
    X, y, patient = visits(rng, scattered=True, patients=500)
    assert adjusted_rand_score(patient, find(X, y).groups) > 0.8
    assert find(*noise(rng, 2000, 12)).groups is None


def test_ranks_and_neighbours_agree_with_scipy(rng):
    X = rng.normal(size=(50, 4)).round(1)
    X[rng.random(X.shape) < 0.1] = np.nan
    ranks = (rankdata(X, axis=0, nan_policy="omit") - 0.5) / np.isfinite(X).sum(axis=0) - 0.5
    expected = np.sort(cdist(np.nan_to_num(ranks), np.nan_to_num(ranks), "sqeuclidean"))[:, 1:6]
    points, _ = neighbours.rank_points(X, np.zeros(4, int))
    assert neighbours.all_nearest(points, 5)[1] == pytest.approx(expected, abs=1e-5)


def test_the_budget_holds_on_new_patients(rng):
    missed = []
    for _ in range(3):
        X, y, _ = visits(rng, scattered=True, patients=200)
        with warnings.catch_warnings(action="ignore"):
            model = DiagnosticEnsemble(healthy=0).fit(X, y, groups=find(X, y).groups)
            outcomes = model.diagnose(rng.normal(size=(500, 12)))["outcome"]
        missed.append((outcomes == "healthy").mean())
    assert np.mean(missed) < 0.08


@pytest.mark.parametrize("rows", [2, 5, 19])
def test_a_handful_of_rows_stand_alone(rng, rows):
    assert find(*noise(rng, rows, 4)).groups is None


@pytest.mark.parametrize("counts", [(30, 30, 20), (60, 40)])
def test_small_classes_that_are_truly_apart_are_not_near_copies(counts):
    cohorts = [normal_classes(counts, shift=6, seed=seed) for seed in range(40)]
    assert not any(len(find_dependence(X, np.zeros(4, int), y, None).near_copies) for X, y in cohorts)
