import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

from multialt.alternatives.distances import make_distance
from multialt.alternatives.knn import NearestNeighbours
from multialt.alternatives.min_distance import MinimumDistance
from multialt.errors import CohortError, ConfigError

X = np.array([[2, 12], [4, 10], [3, 8], [5, 7], [3, 9], [4, 5]], dtype=float)
Y = np.array(list("DDDHHH"))
SUBJECT = np.array([[3.5, 9.0]])
LINKAGES = ["centroid", "nearest", "k-nearest", "farthest", "average", "ward"]
TOTAL = {"kind": "mahalanobis", "covariance": "total"}

# The worked example of Janoušová and Dušek: to D, to H and the class, for each linkage in turn.
WORKED = [
    ("euclidean", "1.1180 2.0616 D|1.1180 .5 H|2.2361 3 D|3.3541 4.0311 D|1.8634 2.3437 D|.9375 3.1875 D"),
    ("manhattan", "1.5 2.5 D|1.5 .5 H|3 4 D|4.5 4.5 tie|2.5 2.8333 D|1.6875 4.6875 D"),
    ("minkowski", "1.04 2.0104 D|1.04 .5 H|2.0801 2.749 D|3.1201 4.0026 D|1.7334 2.2505 D|.8113 3.0312 D"),
    ("chebyshev", "1 2 D|1 .5 H|2 2.5 D|3 4 D|1.6667 2.1667 D|.75 3 D"),
    ("mahalanobis", ".5774 1 D|1 .5774 H|2 2.1049 D|1.7321 2.0817 D|1.2440 1.3955 D|.25 .75 D"),
    (TOTAL, ".493 .8292 D|1.0897 .6401 H|2.1794 2.0811 H|1.479 1.8465 D|1.2195 1.3092 D|.1823 .5156 D"),
    ("canberra", ".1296 .1917 D|.1193 .0769 H|.2550 .3784 D|.4156 .3524 H|.2235 .2436 D|.0126 .0276 D"),
    ("dot-product", "100.5 77 D|115 91.5 D|219 172 D|82.5 59 D|100.5 77 D"),
    ("cosine", ".9968 .9890 D|.99995 .99879 D|1.9999 1.9679 D|.9789 .9542 D|.9929 .9740 D"),
    ("pearson", "1 1 tie|1 1 tie|2 2 tie|1 1 tie|1 1 tie"),
    ("tanimoto", ".9877 .9477 D|.9881 .9973 H|1.9732 1.9252 D|.9109 .7841 D|.9614 .9031 D"),
]


def measure(choice, a, b):
    made = make_distance(choice)
    made.learn(X, (Y == "H").astype(int), np.ones(6))
    return made.between(*(made.embed(np.atleast_2d(rows).astype(float)) for rows in (a, b)))


def verdict(model):
    margin = model.decision_function(SUBJECT)[0]
    return "tie" if abs(margin) < 1e-12 else model.predict(SUBJECT)[0]


@pytest.mark.parametrize(
    ("name", "value"),
    {
        "euclidean": 3.354102,
        "manhattan": 4.5,
        "minkowski": 3.120126,
        "chebyshev": 3,
        "mahalanobis": 1.732051,
        "canberra": 0.415584,
        "dot-product": 115,
        "cosine": 0.978910,
        "pearson": 1,
        "tanimoto": 0.910891,
    }.items(),
)
def test_measures_of_the_worked_example(name, value):
    assert measure(name, SUBJECT, [2, 12]).item() == pytest.approx(value, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "value"),
    {
        "jaccard": 1 / 2,
        "russell-rao": 3 / 10,
        "sokal-michener": 7 / 10,
        "dice": 2 / 3,
        "rogers-tanimoto": 7 / 13,
        "hamann": 2 / 5,
        "hamming": 3,
        "categorical-tanimoto": 1 / 2,
    }.items(),
)
def test_measures_of_binary_rows(name, value):
    assert measure(name, [*map(int, "1110100000")], [*map(int, "1111010000")]).item() == pytest.approx(value)


def test_categorical_tanimoto_compares_categories_and_not_presence():
    assert measure("categorical-tanimoto", [1, 2, 3, 0], [1, 3, 2, 0]).item() == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("name", "row", "value"),
    [
        *[(name, [0, 0, 0], 1) for name in ("jaccard", "dice", "tanimoto", "categorical-tanimoto")],
        ("cosine", [0, 0, 0], 0),
        ("canberra", [0, 0, 0], 0),
        ("pearson", [0.1, 0.1, 0.1], 0),
    ],
)
def test_degenerate_rows_have_a_value(name, row, value):
    assert measure(name, row, row).item() == value


@pytest.mark.parametrize(("distance", "cells"), WORKED, ids=[str(row[0]) for row in WORKED])
def test_linkages_of_the_worked_example(distance, cells):
    for linkage, cell in zip(LINKAGES, cells.split("|"), strict=False):
        *values, expected = cell.split()
        model = MinimumDistance(distance, linkage, k=2 if linkage == "k-nearest" else None).fit(X, Y)
        assert model.class_distances(SUBJECT)[0] == pytest.approx([*map(float, values)], abs=6e-5), linkage
        assert verdict(model) == expected, linkage


@pytest.mark.parametrize("k", [3, 50])
def test_a_sum_over_a_whole_class_is_k_times_its_average(k):
    summed = MinimumDistance(linkage="k-nearest", k=k).fit(X, Y).class_distances(SUBJECT)
    assert summed[0] / k == pytest.approx([1.8634, 2.3437], abs=1e-4)


def test_majorities_of_the_worked_example():
    assert [verdict(NearestNeighbours(k).fit(X, Y)) for k in range(1, 6)] == ["H", "tie", "D", "tie", "D"]
    assert np.exp(NearestNeighbours(5).fit(X, Y).class_scores(SUBJECT)[0]) - 0.5 == pytest.approx([3, 2])


@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "chebyshev", "cosine", "canberra"])
@pytest.mark.parametrize("columns", [4, 20])
def test_votes_agree_with_scikit_learn(distance, columns):
    rng = np.random.default_rng(0)
    rows, labels, new = (
        rng.normal(size=(500, columns)),
        rng.integers(0, 3, 500),
        rng.normal(size=(200, columns)),
    )
    votes = np.exp(NearestNeighbours(7, distance).fit(rows, labels).class_scores(new)) - 0.5
    peer = KNeighborsClassifier(7, metric=distance).fit(rows, labels)
    assert votes == pytest.approx(7 * peer.predict_proba(new), abs=1e-9)


@pytest.mark.parametrize("columns", [3, 20])
def test_ties_are_shared_in_any_row_order_and_any_batch(columns):
    rng = np.random.default_rng(1)
    cells, labels = rng.integers(0, 2, (600, columns)), rng.integers(0, 2, 600)
    whole = cdist(cells[:150], cells, "cityblock")
    kth = np.sort(whole)[:, 4:5]
    inside, tied = whole < kth, whole == kth
    share = inside + tied * (5 - inside.sum(axis=1, keepdims=True)) / tied.sum(axis=1, keepdims=True)
    rows = cells * 0.1 + 7.3
    for order in (np.arange(600), rng.permutation(600)):
        model = NearestNeighbours(5).fit(rows[order], labels[order])
        scores = model.class_scores(rows[:150])
        assert np.exp(scores[:, 1]) - 0.5 == pytest.approx(share @ labels, abs=1e-8)
        assert model.class_scores(rows[:1]) == pytest.approx(scores[:1], abs=1e-8)


MODELS = [*(MinimumDistance(linkage=linkage) for linkage in LINKAGES), NearestNeighbours(3)]


@pytest.mark.parametrize("model", [*MODELS, MinimumDistance("cosine", "farthest")], ids=repr)
@pytest.mark.parametrize("repeated", [False, True])
def test_held_out_scores_equal_a_refit_without_the_patient(model, repeated):
    rng = np.random.default_rng(2)
    rows, labels = rng.normal(size=(36, 4)), rng.integers(0, 3, 36)
    patients = np.unique(rng.integers(0, 14, 36), return_inverse=True)[1] if repeated else np.arange(36)
    held_out = model.fit_held_out(rows, labels, patients if repeated else None)
    for patient in range(patients.max() + 1):
        own = patients == patient
        model.fit(rows[~own], labels[~own], patients[~own])
        assert held_out[own] == pytest.approx(model.class_scores(rows[own]))


@pytest.mark.parametrize("model", [MinimumDistance("mahalanobis", "nearest"), NearestNeighbours(3, TOTAL)])
def test_a_measure_that_learns_is_refitted_in_folds(model):
    assert model.fit_held_out(X, Y) is None


def test_a_class_of_one_patient_has_no_held_out_scores():
    assert MinimumDistance().fit_held_out(X, Y, np.array([0, 0, 0, 1, 2, 3])) is None


@pytest.mark.parametrize("model", [*MODELS, MinimumDistance("mahalanobis")], ids=repr)
def test_a_patient_counts_once_however_many_rows_they_have(model):
    expected = model.fit(X, Y).decision_function(SUBJECT)
    visits = np.repeat(np.arange(6), [1, 5, 1, 2, 4, 1])
    assert model.fit(X[visits], Y[visits], visits).decision_function(SUBJECT) == pytest.approx(expected)


def test_mahalanobis_ignores_units_and_constant_or_copied_columns():
    def awkward(rows):
        return np.column_stack([rows * [1e9, 1e-9], rows[:, 0] + 1e4, np.full(len(rows), 0.1)])

    model = MinimumDistance("mahalanobis").fit(awkward(X), Y)
    assert model.class_distances(awkward(SUBJECT))[0] == pytest.approx([0.57735, 1], abs=1e-5)


def test_the_centre_of_categories_is_the_commonest_one():
    model = MinimumDistance("hamming").fit([[0], [2], [2], [1], [1], [0]], Y)
    assert model.class_distances([[1], [2]]).tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("distance", "column"),
    [("jaccard", [0, 1, 2, 0, 1, 2]), ("dice", [0.1, 0.2, 0, 1, 0, 1]), ("hamming", [0.5, 1.5, 0, 1, 2, 3])],
)
def test_unsuitable_columns_are_refused(distance, column):
    with pytest.raises(CohortError, match=r"column 2 of 2 holds .* `features:`"):
        MinimumDistance(distance).fit(np.column_stack([[0, 1, 0.5, 0, 1, 1], column]), Y)


def test_measures_ask_for_their_coding():
    assert [NearestNeighbours(3, name).input_coding for name in ("dice", "hamming", "cosine")] == [
        "binary",
        "codes",
        None,
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"distance": "manhatan"}, "Did you mean 'manhattan'"),
        ({"distance": {"kind": "minkowski", "ordr": 3}}, "Did you mean 'order'"),
        ({"distance": {"kind": "minkowski", "order": 0.5}}, "greater than or equal to 1"),
        ({"distance": {"order": 3}}, "needs its kind"),
        ({"linkage": "centriod"}, "Did you mean 'centroid'"),
        ({"k": 3}, "k-nearest"),
        ({"distance": "cosine", "linkage": "ward"}, "not a similarity"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ConfigError, match=message):
        MinimumDistance(**options).check_options()


@pytest.mark.parametrize(
    "model", [MinimumDistance(linkage="average"), NearestNeighbours(5, "dice")], ids=repr
)
def test_memory_does_not_grow_with_the_square_of_the_rows(model):
    rng = np.random.default_rng(3)
    rows, labels = rng.integers(0, 2, (4000, 12)).astype(float), rng.integers(0, 2, 4000)
    tracemalloc.start()
    model.fit_held_out(rows, labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4000 * 4000 * 8 / 5
