"""Kernels' options, and the kernel discriminant that decides by a distance."""

from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_wine, make_circles
from sklearn.metrics.pairwise import polynomial_kernel
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import scale

from multialt import DiagnosticEnsemble, KernelFDA, load
from multialt.alternatives.kernels import Linear, Polynomial
from multialt.errors import ConfigError
from multialt.testing import check_alternative
from tests.samples import GROUPS, SUBJECT, VOLUMES, clinic, fitted

WINE, CULTIVAR = load_wine(return_X_y=True)
WINE = scale(WINE)
RINGS, RING = make_circles(120, noise=0.08, factor=0.5, random_state=0)


@pytest.mark.parametrize(
    ("kernel", "degree", "constant"),
    [
        (Linear(), 1, 0),
        (Linear(constant=2), 1, 2),
        (Polynomial(), 3, 1),
        (Polynomial(2, constant=0.5), 2, 0.5),
    ],
)
def test_the_constant_is_scikit_learns(kernel, degree, constant):
    expected = polynomial_kernel(WINE, degree=degree, gamma=1 / 9, coef0=constant)
    assert kernel.shape(kernel.pairwise(WINE, WINE), 3) == pytest.approx(expected)


def test_every_way_to_write_a_kernel_gives_one_fit():
    def scores(**options):
        return KernelFDA(**options).fit(WINE, CULTIVAR).decision_function(WINE)

    expected = scores(kernel="polynomial", degree=2)
    assert (scores(kernel={"kind": "polynomial", "degree": 2}) == expected).all()
    assert (scores(kernel=Polynomial(2)) == expected).all()
    assert not np.allclose(scores(kernel=Polynomial(2, constant=0)), expected, atol=0.1)


@pytest.mark.parametrize("degrees", [[1, 2], {"tune": [1, 2]}])
def test_a_kernels_option_is_tuned_and_saved(degrees, tmp_path):
    entry = {"kind": "kfda", "kernel": {"kind": "polynomial", "degree": degrees, "constant": 0.5}}
    fitted(RINGS, RING, [entry], healthy=0).save(tmp_path / "m")
    (member,) = load(tmp_path / "m").model_.describe().members
    assert member.name == "kfda-polynomial"
    assert member.estimator.estimator_.kernel == {"kind": "polynomial", "degree": 2, "constant": 0.5}


def test_a_search_reaches_an_instances_options_and_leaves_it_alone():
    kernel = Polynomial(1)
    search = GridSearchCV(KernelFDA(kernel), {"kernel__degree": [1, 2]}).fit(RINGS, RING)
    assert (search.best_estimator_.kernel.degree, kernel.degree) == (2, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kernel": {"degree": 2}}, "needs its kind"),
        ({"kernel": {"kind": "polynomial", "constnt": 2}}, "Did you mean 'constant'"),
        ({"kernel": {"kind": "polynomial", "constant": -1}}, "'constant'.*greater than or equal to 0"),
        ({"kernel": Polynomial(0)}, "'degree'.*greater than or equal to 1"),
        ({"kernel": Polynomial(), "degree": 2}, "bare name"),
        ({"distance": "jaccard"}, "findings or categories"),
        ({"distance": "pearson"}, "equally near"),
        ({"distance": "euclidean", "priors": "equal"}, "takes no `priors`"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(ConfigError, match=message):
        KernelFDA(**options).fit(RINGS, RING)


@pytest.mark.parametrize(
    ("kernel", "width", "distances"),
    [
        ("linear", 1, [0.272772, 0.490990]),
        ("gaussian", 2, [1.539646, 0.275192]),
        ("exponential", 2, [2.104115, 1.282506]),
    ],
)
def test_the_worked_examples_distances(kernel, width, distances):
    model = KernelFDA(kernel, width, ridge=0.001, penalty="coefficients", distance="euclidean")
    scores = model.fit(VOLUMES, GROUPS).class_scores(SUBJECT)[0]
    assert np.sqrt(-2 * scores / len(VOLUMES)) == pytest.approx(distances, abs=1e-3)


@pytest.mark.parametrize(
    ("distance", "metric"),
    [("manhattan", "cityblock"), ("chebyshev", "chebyshev"), ("canberra", "canberra"), ("cosine", "cosine")],
)
def test_the_nearest_projected_mean_decides(distance, metric):
    model = KernelFDA(distance=distance).fit(WINE, CULTIVAR)
    means = [model.transform(WINE[label == CULTIVAR]).mean(axis=0) for label in range(3)]
    new = np.random.default_rng(0).normal(size=(300, WINE.shape[1]))
    assert (model.predict(new) == cdist(model.transform(new), means, metric).argmin(axis=1)).all()


@pytest.mark.parametrize(
    "options", [{"distance": "manhattan"}, {"distance": "mahalanobis"}, {"kernel": Polynomial(2, constant=3)}]
)
def test_it_conforms(options):
    check_alternative(KernelFDA(**options))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_papers_five_votes_differ_and_disagreement_refers():
    model = DiagnosticEnsemble.from_config(Path(__file__).parents[2] / "configs" / "paper.yaml")
    table = model.set_params(healthy="well").fit(*clinic()).diagnose(clinic(1000, seed=1)[0])
    sick = table.filter(like="vote_") == "sick"
    assert len(sick.T.drop_duplicates()) == 5
    assert set(table.outcome[sick.sum(axis=1).between(1, 4)]) == {"needs-exam"}
