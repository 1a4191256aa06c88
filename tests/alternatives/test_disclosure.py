"""Try to recover training rows from what fitted alternatives keep."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from multialt import FisherLDA, GaussianBayes, KernelFDA
from multialt.alternatives.knn import NearestNeighbours
from multialt.alternatives.landmarks import mean_landmarks, shared_landmarks
from multialt.alternatives.least_squares import LeastSquares
from multialt.alternatives.logistic import Logistic
from multialt.alternatives.min_distance import MinimumDistance
from multialt.alternatives.multiclass import OneVsOne, OneVsRest
from multialt.alternatives.perceptron import Perceptron
from multialt.alternatives.reduction import Reduced
from multialt.alternatives.scikit import ScikitLearn
from multialt.alternatives.scoring import keeps_rows
from multialt.alternatives.svm import SupportVectorMachine
from multialt.alternatives.tree import ClassificationTree
from multialt.alternatives.tuning import Tuned
from multialt.config.entries import DEFAULT_ALTERNATIVES
from multialt.registry import installed
from multialt.schema.preparation import Preparation
from multialt.state import PlainState


def cohort(sizes=(60, 60), columns=12, seed=0):
    y = np.repeat(np.arange(len(sizes)), sizes)
    return np.random.default_rng(seed).normal(size=(len(y), columns)) + 0.2 * y[:, None], y, None


def copies():
    X, y, _ = cohort()
    rows = np.append(np.arange(len(y)), np.repeat([3, 70], 20))
    return X[rows], y[rows], None


def visits():
    X, y, _ = cohort()
    groups = np.repeat(np.arange(len(y)), 6)
    return X[groups] + np.random.default_rng(1).normal(0, 0.01, (len(groups), X.shape[1])), y[groups], groups


def rare_finding():
    X, y, _ = cohort()
    return np.column_stack([X, np.arange(len(y)) == 7]), y, None


def lone_disagreement():
    X, y, _ = cohort()
    finding = np.arange(len(y)) % 2 == 0
    return np.column_stack([X, finding, finding ^ (np.arange(len(y)) == 7)]), y, None


COHORTS = {
    "plain": cohort(),
    "copies": copies(),
    "visits": visits(),
    "rare finding": rare_finding(),
    "lone disagreement": lone_disagreement(),
    "small class": cohort((100, 7)),
    "tiny": cohort((5, 6)),
    "wide": cohort((15, 15), 200),
}


def standard_vote():
    entries = [{"kind": each} if isinstance(each, str) else dict(each) for each in DEFAULT_ALTERNATIVES]
    return [installed().find("alternative", entry.pop("kind")).factory(**entry) for entry in entries]


def parts(value):
    yield value
    if isinstance(value, PlainState):
        value = list(value.export_state().values())
    for item in value if isinstance(value, list) else ():
        yield from parts(item)


def guesses(estimator, width):
    """Every vector that is as long as a row, as it is and with the estimator's centring undone."""
    arrays = [part for part in parts(estimator) if isinstance(part, np.ndarray) and part.dtype.kind == "f"]
    vectors = np.vstack(
        [a for each in arrays for a in map(np.atleast_2d, (each, each.T)) if a.shape[1] == width]
    )
    return np.vstack([vectors, vectors * getattr(estimator, "spread_", 1) + getattr(estimator, "centre_", 0)])


def leaks_through_covariances(bayes, X, y):
    """Whether W times a column, or a difference of two, is a patient's deviation; or W spans the class."""
    standard, unit = (X - bayes.centre_) / bayes.spread_, np.diag(bayes.spread_)
    directions = np.vstack([unit, *(unit[:column] - unit[column] for column in range(len(unit)))])
    for index, (mean, scatter) in enumerate(
        zip(bayes.gaussians_.means, bayes.gaussians_.scatters, strict=True)
    ):
        if scatter.axes is not None:
            products = directions @ (scatter.axes * scatter.values) @ scatter.axes.T
            angles = cdist(products[products.any(axis=1)], standard[y == index] - mean, "cosine")
            if np.abs(1 - angles).max() > 0.999 or len(scatter.values) >= (y == index).sum() - 1:
                return True
    return False


def recovers_a_row(estimator, X):
    return cdist(guesses(estimator, X.shape[1]), X).min() < 0.2 * np.sqrt(X.shape[1])


@pytest.mark.parametrize("name", COHORTS)
def test_no_row_can_be_recovered_from_the_standard_vote(name):
    X, y, groups = COHORTS[name]
    for estimator in standard_vote():
        estimator.fit(X, y, groups)
        assert not recovers_a_row(estimator, X)
        if isinstance(estimator, GaussianBayes):
            assert not leaks_through_covariances(estimator, X, y)
        assert keeps_rows(estimator) == (isinstance(estimator, FisherLDA) and len(X) <= X.shape[1])


@pytest.mark.parametrize("estimator", [KernelFDA(), NearestNeighbours(), MinimumDistance(linkage="nearest")])
def test_rows_are_recovered_from_those_that_keep_them(estimator):
    X, y, _ = cohort()
    assert recovers_a_row(estimator.fit(X, y), X)
    assert keeps_rows(estimator)


@pytest.mark.parametrize("name", ["rare finding", "lone disagreement", "small class"])
def test_full_covariances_give_a_row_away_and_say_so(name):
    X, y, _ = COHORTS[name]
    bayes = GaussianBayes().fit(X, y)
    assert leaks_through_covariances(bayes, X, y)
    assert keeps_rows(bayes)


SUMMARIES = [
    FisherLDA(),
    GaussianBayes(),
    GaussianBayes("pooled"),
    KernelFDA(shareable=True),
    LeastSquares(),
    Logistic(),
    MinimumDistance(),
    MinimumDistance("mahalanobis"),
    Perceptron(),
    OneVsOne(FisherLDA()),
    OneVsRest(FisherLDA()),
    Reduced(FisherLDA(), select=8, pca=3, fisher=True),
    Tuned([FisherLDA(), MinimumDistance()]),
]


@pytest.mark.parametrize("estimator", SUMMARIES, ids=repr)
def test_summaries_hide_rows_unless_a_class_has_under_five_patients(estimator):
    X, y, _ = cohort()
    assert not keeps_rows(estimator.fit(X, y))
    few = np.append(np.arange(60), np.repeat([60, 61, 62, 63], 5))
    assert keeps_rows(estimator.fit(X[few], y[few]))
    noisy = X[few] + np.random.default_rng(0).normal(0, 0.1, (len(few), X.shape[1]))
    assert keeps_rows(estimator.fit(noisy, y[few], few))


@pytest.mark.parametrize(
    "estimator",
    [
        SupportVectorMachine(),
        ScikitLearn("GaussianNB"),
        LogisticRegression(),
        ClassificationTree(min_leaf=1),
        OneVsRest(NearestNeighbours()),
        Reduced(NearestNeighbours(), pca=3),
        Tuned([KernelFDA()]),
    ],
    ids=repr,
)
def test_the_others_and_their_wrappers_keep_rows(estimator):
    assert keeps_rows(estimator.fit(*cohort()[:2]))


@pytest.mark.parametrize("estimator", [Reduced(MinimumDistance(), pca=0.99), MinimumDistance("mahalanobis")])
@pytest.mark.parametrize("name", ["wide", "rare finding"])
def test_axes_keep_rows_where_covariances_do(estimator, name):
    assert keeps_rows(estimator.fit(*COHORTS[name]))


@pytest.mark.parametrize("rows_each", [1, 4])
def test_each_landmark_weighs_five_patients_alike_who_are_in_no_other_team(rows_each):
    # With more columns than rows, the weights can be solved for.
    groups = np.repeat(np.arange(43), rows_each)
    X = np.random.default_rng(0).integers(2, size=(len(groups), 2000)).astype(float)
    landmarks = mean_landmarks(X, groups if rows_each > 1 else None, 100)
    by_row = np.linalg.lstsq(X.T, landmarks.T)[0]
    by_patient = by_row.reshape(43, rows_each, -1).sum(axis=1)
    members = by_patient > 0.1
    assert len(landmarks) == 8 * rows_each
    assert members.sum(axis=0).min() >= 5
    assert by_patient == pytest.approx(members / members.sum(axis=0), abs=0.01)
    assert (np.unique(members, axis=1).sum(axis=1) == 1).all()


@pytest.mark.parametrize("groups", [None, np.arange(120) // 3])
def test_the_size_of_an_outlier_leaves_no_trace_in_landmarks(groups):
    X = cohort()[0]
    found = [mean_landmarks(np.vstack([X[:1] * size, X[1:]]), groups, 100) for size in (1e4, 1e6)]
    assert found[0] == pytest.approx(found[1])


def test_the_size_of_an_outlier_leaves_no_trace_in_the_preparation():
    X = cohort()[0]
    found = [
        Preparation(list(range(12))).fit(np.vstack([X[:1] * size, X[1:]]), np.zeros(12, int))
        for size in (1e4, 1e6)
    ]
    for name, value in vars(found[0]).items():
        assert np.array_equal(value, getattr(found[1], name))


def test_shared_landmarks_follow_a_table_that_was_changed_in_place():
    X = cohort()[0]
    before = shared_landmarks(X, None, 50)
    assert shared_landmarks(X, None, 50) is before
    X += 10
    assert shared_landmarks(X, None, 50).mean() == pytest.approx(before.mean() + 10)


@pytest.mark.parametrize("kernel", ["polynomial", "gaussian", "laplace"])
@pytest.mark.parametrize("rows_each", [1, 3])
def test_being_part_of_a_landmark_does_not_flatter_held_out_scores(kernel, rows_each):
    gaps = []
    for seed in range(40):
        X, y, _ = cohort((30, 30), 20, seed)
        groups = np.repeat(np.arange(60), rows_each)
        X = X[groups] + np.random.default_rng(seed).normal(0, 0.1 * (rows_each > 1), (len(groups), 20))
        model = KernelFDA(kernel, width=5, ridge=0.1, shareable=True)
        held_out = model.fit_held_out(X, y[groups], groups if rows_each > 1 else None)
        new, truth, _ = cohort((200, 200), 20, seed + 1000)
        seen = roc_auc_score(y[groups], np.diff(held_out)[:, 0])
        gaps.append(seen - roc_auc_score(truth, model.decision_function(new)))
    assert np.mean(gaps) < 0.02


def test_columns_set_apart_are_held_out_as_by_refitting():
    X, y, _ = rare_finding()
    bayes = GaussianBayes(shrinkage=0.3, shareable=True)
    held_out = bayes.fit_held_out(X, y) - np.log(bayes.priors_)
    standard = (X - bayes.centre_) / bayes.spread_
    for row in (0, 7, 30):
        others = np.delete(standard[:60], row, axis=0)
        covariance = np.cov(others.T)
        covariance[-1, :-1] = covariance[:-1, -1] = 0
        normal = multivariate_normal(others.mean(axis=0), 0.7 * covariance + 0.3 * np.eye(13))
        assert held_out[row, 0] == pytest.approx(normal.logpdf(standard[row]) + 6.5 * np.log(2 * np.pi))
