import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.preprocessing import scale

from multialt.alternatives.lda import FisherLDA
from multialt.alternatives.least_squares import LeastSquares
from multialt.alternatives.min_distance import MinimumDistance
from multialt.alternatives.multiclass import OneVsOne, OneVsRest, duel_scores
from multialt.alternatives.reduction import Reduced
from multialt.errors import ConfigError

X, Y = scale(load_wine().data), load_wine().target


def test_one_vs_rest_agrees_with_scikit_learn():
    expected = OneVsRestClassifier(LogisticRegression()).fit(X, Y).decision_function(X)
    assert OneVsRest(LogisticRegression()).fit(X, Y).decision_function(X) == pytest.approx(expected)


def test_one_vs_one_chooses_the_class_that_wins_the_vote():
    labels = Y + 3 * (X[:, 4] > 0)
    model = OneVsOne(LogisticRegression()).fit(X[:, :5], labels)
    votes = OneVsOneClassifier(LogisticRegression()).fit(X[:, :5], labels).decision_function(X[:, :5]).round()
    unbeaten = votes.max(axis=1) == 5
    assert len(model.estimators_) == 15
    assert unbeaten.mean() > 0.9
    assert (model.predict(X[:, :5]) == votes.argmax(axis=1))[unbeaten].all()


def test_a_circle_of_duels_goes_to_the_mildest_defeat():
    # 1 beats 0 by 3, 0 beats 2 by 2, and 2 beats 1 by 1.
    assert duel_scores(np.array([[3.0, -2.0, 1.0]]), 3).argmax() == 1


@pytest.mark.parametrize("wrapper", [OneVsRest, OneVsOne])
def test_two_classes_need_one_fit(wrapper):
    expected = LeastSquares().fit(X, Y == 0).decision_function(X)
    assert wrapper(LeastSquares()).fit(X, Y == 0).decision_function(X) == pytest.approx(expected)


@pytest.mark.parametrize("wrapper", [OneVsRest, OneVsOne])
def test_held_out_scores_equal_a_refit_without_the_patient(wrapper):
    rows, labels, patients = np.repeat(X[::6], 2, axis=0), np.repeat(Y[::6], 2), np.arange(60) // 2
    rows = rows + np.random.default_rng(0).normal(size=rows.shape)
    model = wrapper(LeastSquares(ridge=1.0))
    held_out = model.fit_held_out(rows, labels, patients)
    for own in (patients == 0, patients == 15, patients == 29):
        model.fit(rows[~own], labels[~own], patients[~own])
        assert held_out[own] == pytest.approx(model.class_scores(rows[own]))


def test_one_vs_one_is_refitted_in_folds_if_a_patient_changes_class():
    assert OneVsOne(MinimumDistance()).fit_held_out(X, Y, np.arange(len(Y)) % 100) is None


def test_an_option_that_the_wrapper_would_cancel_is_refused():
    with pytest.raises(ConfigError, match="`priors` would be ignored"):
        OneVsOne(FisherLDA(priors="equal")).check_options()


def test_principal_variances_of_the_worked_example():
    rows = [[2, 12], [4, 10], [3, 8], [5, 7], [3, 9], [4, 5]]
    model = Reduced(MinimumDistance(), pca=2).fit(rows, list("DDDHHH"))
    assert model.variances_ == pytest.approx([6.441088, 0.558912], abs=1e-6)


@pytest.mark.parametrize("pca", [2, 0.9])
def test_selection_then_components_agree_with_scikit_learn(pca):
    model = Reduced(MinimumDistance(), select=6, pca=pca).fit(X, Y)
    selected = SelectKBest(k=6).fit(X, Y)
    assert model.columns_.tolist() == selected.get_support(indices=True).tolist()
    assert model.axes_ == pytest.approx(PCA(pca).fit(selected.transform(X)).components_.T)


def test_fishers_projection_follows_the_discriminant_axes():
    ours = X @ Reduced(MinimumDistance(), fisher=True).fit(X, Y).axes_
    theirs = LinearDiscriminantAnalysis().fit_transform(X, Y)
    assert ours.shape == theirs.shape
    assert np.abs(np.corrcoef(ours.T, theirs.T).diagonal(2)).min() > 0.99


@pytest.mark.parametrize(
    ("step", "fast"), [({"pca": 3}, True), ({"select": 3}, False), ({"fisher": True}, False)]
)
def test_a_step_that_learns_from_labels_is_refitted_in_folds(step, fast):
    assert (Reduced(MinimumDistance(), **step).fit_held_out(X, Y) is not None) == fast


def test_asking_for_more_than_there_is_keeps_everything():
    padded = np.column_stack([X, np.full(len(X), 0.1)])
    reduced = Reduced(MinimumDistance(), select=99, pca=99).fit(padded, Y)
    expected = MinimumDistance().fit(X, Y).decision_function(X)
    assert reduced.decision_function(padded) == pytest.approx(expected)


def test_priors_reach_the_classifier_by_label():
    names = np.array(["a", "b", "c"])[Y]
    model = Reduced(FisherLDA(priors={"a": 1e-30, "b": 1e-30, "c": 1}), select=1).fit(X, names)
    assert set(model.predict(X)) == {"c"}


@pytest.mark.parametrize("options", [{"pca": 0}, {"pca": 1.0}, {"pca": 2.5}, {"select": 0}])
def test_bad_sizes_are_refused(options):
    with pytest.raises(ConfigError, match=next(iter(options))):
        Reduced(MinimumDistance(), **options).check_options()


def test_categories_cannot_be_projected():
    with pytest.raises(ConfigError, match="mix the columns"):
        Reduced(MinimumDistance("hamming"), pca=2).check_options()
