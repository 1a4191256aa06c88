import numpy as np
import pytest
from multialt_fuzzy_knn import FuzzyKNN
from sklearn.neighbors import KNeighborsClassifier

from multialt.testing import check_alternative

X = np.array([[2, 12], [4, 10], [3, 8], [5, 7], [3, 9], [4, 5]], dtype=float)
Y = list("DDDHHH")


def test_it_conforms_and_survives_a_model_file():
    check_alternative(FuzzyKNN())


def test_the_worked_example():
    assert FuzzyKNN(k=3).fit(X, Y).memberships([[3.5, 9]])[0] == pytest.approx([2 / 7, 5 / 7])


def test_it_agrees_with_distance_weighted_neighbours():
    rng = np.random.default_rng(0)
    rows, labels, new = rng.normal(size=(400, 3)), rng.integers(0, 3, 400), rng.normal(size=(400, 3))
    expected = KNeighborsClassifier(6, weights="distance").fit(rows, labels).predict_proba(new)
    assert FuzzyKNN(k=6, fuzziness=3).fit(rows, labels).memberships(new) == pytest.approx(expected)


def test_an_exact_match_takes_all():
    assert FuzzyKNN().fit(X, Y).memberships(X[4:5]).tolist() == [[0, 1]]


@pytest.mark.parametrize("rows", [[[-1], [1]], [[1], [-1]]])
def test_equally_near_rows_share(rows):
    assert FuzzyKNN(k=1).fit(rows, [0, 1]).memberships([[0]]).tolist() == [[0.5, 0.5]]


def test_held_out_scores_equal_a_refit_without_the_patient():
    patients = np.array([0, 0, 1, 2, 3, 3])
    held_out = FuzzyKNN().fit_held_out(X, np.array(Y), patients)
    assert held_out[:2] == pytest.approx(FuzzyKNN().fit(X[2:], Y[2:], patients[2:]).class_scores(X[:2]))
