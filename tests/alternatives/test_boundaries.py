import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_iris, load_wine
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from multialt.alternatives.least_squares import LeastSquares
from multialt.alternatives.logistic import Logistic
from multialt.alternatives.perceptron import Perceptron
from multialt.alternatives.scikit import ScikitLearn
from multialt.alternatives.svm import SupportVectorMachine
from multialt.alternatives.tree import ClassificationTree
from multialt.errors import ConfigError

# The worked example of Janoušová and Dušek, with 1 for the patients.
X = np.array([[2, 12], [4, 10], [3, 8], [5, 7], [3, 9], [4, 5]], dtype=float)
Y = np.array([1, 1, 1, 0, 0, 0])
SUBJECT = [[3.5, 9.0]]
SEPARABLE = [0, 1, 2, 3, 5]
WINE, CULTIVAR = scale(load_wine().data), load_wine().target


def boundary(model):
    return [*model.coef_[0], *model.intercept_]


def test_least_squares_on_the_worked_example():
    model = LeastSquares(ridge=0).fit(X, Y)
    assert boundary(model) == pytest.approx([-2 / 15, 4 / 15, -1.8])
    assert model.decision_function(SUBJECT) == pytest.approx([2 / 15])


@pytest.mark.parametrize("rows", [slice(None), slice(None, None, 20)], ids=["tall", "wide"])
def test_least_squares_agrees_with_scikit_learn_held_out_too(rows):
    data, labels = WINE[rows], CULTIVAR[rows]
    model = LeastSquares(ridge=2.0)
    held_out = model.fit_held_out(data, labels)
    peer = RidgeClassifier(2.0)
    assert model.decision_function(WINE) == pytest.approx(peer.fit(data, labels).decision_function(WINE))
    assert held_out[:1] == pytest.approx(peer.fit(data[1:], labels[1:]).decision_function(data[:1]))


def test_least_squares_smooths_noise_more_than_signal():
    noise = np.random.default_rng(0).permutation(CULTIVAR)
    assert LeastSquares().fit(WINE, noise).ridge_ > 10 * LeastSquares().fit(WINE, CULTIVAR).ridge_


def test_the_textbook_perceptron_on_the_worked_example():
    model = Perceptron(average=False, shuffle=False).fit(X[SEPARABLE], Y[SEPARABLE])
    assert boundary(model) == [-10, 5, -1]


def test_the_perceptron_stops_where_it_cannot_converge():
    weights = np.zeros(3)
    for _ in range(7):
        for row, sign in zip(np.column_stack([X, np.ones(6)]), 2 * Y - 1, strict=True):
            weights += sign * row * (sign * row @ weights <= 0)
    assert boundary(Perceptron(7, average=False, shuffle=False).fit(X, Y)) == pytest.approx(weights)


def test_svm_on_the_worked_example():
    soft = SupportVectorMachine().fit(X, Y)
    hard = SupportVectorMachine(cost=100).fit(X[SEPARABLE], Y[SEPARABLE])
    assert boundary(soft) == pytest.approx([-0.5, 0.5, -2], abs=5e-3)
    assert soft.decision_function(SUBJECT) == pytest.approx([0.75], abs=1e-3)
    assert boundary(hard) == pytest.approx([-0.8, 0.4, 0.2], abs=5e-3)


def test_svm_stops_at_a_huge_cost():
    assert np.isfinite(boundary(SupportVectorMachine(cost=1e12).fit(X, Y))).all()


@pytest.mark.parametrize(
    ("model", "peer"),
    [
        (SupportVectorMachine(), SVC(kernel="linear")),
        (SupportVectorMachine("gaussian"), SVC()),
        (SupportVectorMachine("gaussian", width=2.0), SVC(gamma=1 / 8)),
        (SupportVectorMachine("polynomial", width=2.0, degree=3), SVC(kernel="poly", gamma=1 / 4, coef0=1)),
    ],
    ids=repr,
)
def test_svm_agrees_with_scikit_learn(model, peer):
    duels = peer.set_params(decision_function_shape="ovo").fit(WINE, CULTIVAR).decision_function(WINE).T
    worst = np.minimum([duels[0], -duels[0], -duels[1]], [duels[1], duels[2], -duels[2]]).T
    assert 2 * model.fit(WINE, CULTIVAR).decision_function(WINE) == pytest.approx(worst, abs=0.01)
    margins = peer.fit(WINE, CULTIVAR == 1).decision_function(WINE)
    assert model.fit(WINE, CULTIVAR == 1).decision_function(WINE) == pytest.approx(margins, abs=0.01)


@pytest.mark.parametrize("options", [{"width": 1.0}, {"kernel": "gaussian", "degree": 2}])
def test_svm_refuses_an_option_that_its_kernel_lacks(options):
    with pytest.raises(ConfigError, match="kernel"):
        SupportVectorMachine(**options).check_options()


def test_logistic_on_the_lectures_irises():
    iris, species = (part[:100] for part in load_iris(return_X_y=True))
    model = Logistic(ridge=0).fit(iris[:, :1], species)
    assert boundary(model) == pytest.approx([5.140336, -27.831451], abs=1e-4)
    assert np.bincount(2 * species + model.predict(iris[:, :1])).tolist() == [45, 5, 6, 44]
    assert not model.separated_
    assert Logistic().fit(iris[:, :1], species).coef_.item() == pytest.approx(3.1758, abs=1e-3)
    assert Logistic(ridge=0).fit(iris[:, 2:3], species).separated_


def test_logistic_probabilities_agree_with_scikit_learn():
    expected = LogisticRegression(C=0.25).fit(WINE, CULTIVAR).predict_proba(WINE)
    assert Logistic(ridge=4).fit(WINE, CULTIVAR).predict_proba(WINE) == pytest.approx(expected, abs=1e-3)


def test_the_worked_examples_two_best_splits_tie_and_disagree():
    # Mirroring the column makes the search meet the other split first.
    trees = [ClassificationTree(depth=1, min_leaf=1).fit(X * sign, Y) for sign in (1, -1)]
    found = {
        (abs(tree.threshold_[0]), tree.predict(np.multiply(SUBJECT, sign))[0])
        for tree, sign in zip(trees, (1, -1), strict=True)
    }
    assert found == {(7.5, 1), (9.5, 0)}
    for tree in trees:
        leaves = tree.counts_[1:]
        assert tree.feature_[0] == 1
        assert 1 - (leaves**2 / leaves.sum(axis=1, keepdims=True)).sum() / 6 == pytest.approx(0.25)


def test_the_tree_agrees_with_scikit_learn():
    new = np.random.default_rng(0).normal(size=(500, 13))
    tree = ClassificationTree(4, 3).fit(WINE, CULTIVAR)
    peer = DecisionTreeClassifier(max_depth=4, min_samples_leaf=3, random_state=0).fit(WINE, CULTIVAR)
    assert (tree.leaves(new) == peer.apply(new)).all()
    assert (tree.predict(new) == peer.predict(new)).all()
    asked = peer.decision_path(new) @ (peer.tree_.feature[:, None] == np.arange(13)) > 0
    assert (tree.path_features(new) == asked).all()


def test_a_path_stops_at_the_first_blank():
    tree = ClassificationTree(4, 3).fit(WINE, CULTIVAR)
    assert np.flatnonzero(tree.path_features(np.full((1, 13), np.nan))).tolist() == [tree.feature_[0]]


@pytest.mark.parametrize(
    "model", [LeastSquares(), Logistic(), SupportVectorMachine(), ClassificationTree(2)], ids=repr
)
def test_a_patient_counts_once_however_many_rows_they_have(model):
    visits = np.repeat(np.arange(len(WINE)), 1 + 4 * (CULTIVAR == 1))
    repeated = clone(model).fit(WINE[visits], CULTIVAR[visits], visits).decision_function(WINE)
    assert repeated == pytest.approx(model.fit(WINE, CULTIVAR).decision_function(WINE), abs=0.02)


def test_a_scikit_learn_classifier_is_seeded_and_takes_its_parameters():
    model = ScikitLearn("RandomForestClassifier", {"n_estimators": 3}).fit(WINE[::3], CULTIVAR[::3])
    peer = RandomForestClassifier(3, random_state=0).fit(WINE[::3], CULTIVAR[::3])
    assert model.predict_proba(WINE) == pytest.approx(peer.predict_proba(WINE), abs=0.003)


def test_scikit_learn_classifiers_nest():
    members = [["a", {"estimator": "GaussianNB"}], ["b", {"estimator": "SVC", "params": {"C": 2.0}}]]
    model = ScikitLearn("VotingClassifier", {"estimators": members}).fit(WINE, CULTIVAR)
    assert model.estimator_.estimators_[1].C == 2
    assert model.score(WINE, CULTIVAR) > 0.95


@pytest.mark.parametrize(
    ("name", "params", "message"),
    [
        ("RandomForest", None, "Did you mean 'RandomForestClassifier'"),
        ("os.system", None, "not a scikit-learn classifier"),
        ("LinearRegression", None, "not a scikit-learn classifier"),
        ("BaggingClassifier", {"estimator": {"estimator": "pathlib.Path"}}, "not a scikit-learn classifier"),
        ("BaggingClassifier", {"estimator": {"estimator": "SVC", "params": 3}}, "names with values"),
        ("SVC", {"kernal": "rbf"}, "Did you mean 'kernel'"),
        ("SVC", {"kernel": "round"}, "'rbf'"),
        ("VotingClassifier", None, "needs estimators"),
    ],
)
def test_bad_scikit_learn_names_and_parameters_are_refused(name, params, message):
    with pytest.raises(ConfigError, match=message):
        ScikitLearn(name, params).check_options()


@pytest.mark.parametrize(("factor", "offset"), [(1e-9, 0), (1e9, 0), (1, 1e8)])
def test_the_tree_ignores_units(factor, offset):
    rows = WINE * factor + offset
    expected = ClassificationTree().fit(WINE, CULTIVAR).leaves(WINE)
    assert (ClassificationTree().fit(rows, CULTIVAR).leaves(rows) == expected).all()
