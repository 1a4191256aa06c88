"""LDA and kernel Fisher, which share one solver."""

import numpy as np
import pytest
from sklearn.datasets import load_iris, make_circles
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import laplacian_kernel, rbf_kernel
from sklearn.pipeline import make_pipeline

from multialt import FisherLDA, KernelFDA
from multialt.alternatives import fisher, kernels, kfda, ridge
from multialt.arrays import patient_weights
from multialt.errors import ConfigError
from tests.samples import GROUPS, SUBJECT, VOLUMES, normal_classes

REFERENCE = [
    ({"kernel": "linear", "width": 1}, 115, 0.874998, (0.272772, 0.490990), "DDD"),
    ({"kernel": "polynomial", "width": 1, "degree": 2}, 13456, 1.979749, (0.979031, 0.169809), "HDD"),
    ({"kernel": "gaussian", "width": 2}, 0.245061, 4.940458, (1.539646, 0.275192), "HDD"),
    ({"kernel": "exponential", "width": 2}, 0.657531, 17.203799, (2.104115, 1.282506), "HDD"),
    (
        {"kernel": "laplace", "width": 2, "norm": "euclidean"},
        0.186924,
        214.849237,
        (7.506118, 4.461874),
        "HHD",
    ),
]


def test_lda_worked_example():
    model = FisherLDA(ridge=0).fit(VOLUMES, GROUPS)
    found = model.discriminant_
    w = found.axes[:, 0] / found.axes[1, 0] / 6
    assert w == pytest.approx([-1 / 12, 1 / 6])
    assert found.eigenvalues * 6 / 9 == pytest.approx(7 / 12)  # λ = J · n_D n_H / n
    slope, offset = np.diff(found.weights)[:, 0], np.diff(found.offsets)[0]
    assert -offset * w[0] / slope[0] == pytest.approx(9 / 8)
    assert model.predict(SUBJECT) == "D"


def test_iris():
    X, y = load_iris(return_X_y=True)
    lda = FisherLDA(ridge=0).fit(X, y)
    assert lda.discriminant_.eigenvalues == pytest.approx([32.191929, 0.285391], abs=1e-6)
    linear = KernelFDA("linear", ridge=0.001, penalty="coefficients").fit(X, y)
    for model in (lda, linear):
        assert list(np.flatnonzero(model.predict(X) != y) + 1) == [71, 84, 134]
    theirs = LinearDiscriminantAnalysis().fit(X, y).transform(X)
    assert np.abs(np.corrcoef(lda.transform(X).T, theirs.T).diagonal(2)) == pytest.approx(1)


@pytest.mark.parametrize(("options", "value", "eigenvalue", "distances", "labels"), REFERENCE)
def test_kernel_worked_example(options, value, eigenvalue, distances, labels):
    models = [
        KernelFDA(**options, ridge=mu, penalty="coefficients").fit(VOLUMES, GROUPS) for mu in (1e-3, 0.1, 1)
    ]
    kernel, found = models[0]._kernel(), models[0].discriminant_
    assert kernel.shape(kernel.pairwise(SUBJECT, VOLUMES[:1]), options["width"]) == pytest.approx(
        value, abs=1e-6
    )
    assert found.eigenvalues == pytest.approx(eigenvalue, rel=2e-5)
    assert np.abs(models[0].transform(SUBJECT) - found.centroids)[:, 0] == pytest.approx(distances, abs=2e-5)
    assert "".join(model.predict(SUBJECT)[0] for model in models) == labels


def test_laplace_is_manhattan_as_in_scikit_learn():
    kernel = kernels.Laplace()
    assert kernel.shape(kernel.pairwise(SUBJECT, VOLUMES), 2) == pytest.approx(
        laplacian_kernel(SUBJECT, VOLUMES, 0.5)
    )


@pytest.mark.parametrize("sizes", [None, [1, 2, 3, 4] * 4, [30, 5, 5]])
def test_ridge_path_equals_refitting(sizes, monkeypatch):
    monkeypatch.setattr(ridge, "BLOCK_CELLS", 50)
    X, y = normal_classes([15, 15, 10], columns=6)
    groups = sizes and np.random.default_rng(0).permutation(np.repeat(np.arange(len(sizes)), sizes))
    targets, weights = fisher.class_codes(fisher.class_shares(y, groups))[y], patient_weights(groups, 40)
    ridges, patients = np.array([0.01, 1.0, 30.0]), np.arange(40) if groups is None else groups
    closed = ridge.RidgePath(X.__getitem__, 6, targets, groups, None).held_out(np.arange(40), ridges)
    for patient in set(patients):
        out = patients == patient
        for index, alpha in enumerate(ridges):
            refit = Ridge(alpha).fit(X[~out], targets[~out], sample_weight=weights[~out])
            assert closed[out, index] == pytest.approx(refit.predict(X[out]), abs=1e-8)


@pytest.mark.parametrize("grouped", [False, True])
def test_kernel_held_out_scores_equal_refitting_without_the_patient(grouped):
    X, y = normal_classes([18, 12])
    groups = np.arange(30) // 3 if grouped else None
    patients, weights = np.arange(30) if groups is None else groups, patient_weights(groups, 30)
    held_out = KernelFDA(width=2, ridge=0.1).fit_held_out(X, y, groups)
    K, plain = rbf_kernel(X, gamma=1 / 8), np.empty(30)
    for patient in set(patients):
        out = patients == patient
        ones = np.ones((np.sum(~out), 1))
        system = np.block([[K[~out][:, ~out] + np.diag(0.1 / weights[~out]), ones], [ones.T, 0]])
        solution = np.linalg.solve(system, np.append(y[~out], 0))
        plain[out] = K[out][:, ~out] @ solution[:-1] + solution[-1]
    # The class scores are one increasing straight line of the regression's prediction.
    slope, offset = np.polyfit(plain, np.diff(held_out)[:, 0], 1)
    assert slope > 0
    assert np.diff(held_out)[:, 0] == pytest.approx(slope * plain + offset, abs=1e-6)


def test_an_undetermined_closed_form_is_not_offered():
    X, y = normal_classes([8, 8], columns=40)
    assert FisherLDA(ridge=0).fit_held_out(X, y) is None
    assert FisherLDA().fit_held_out(X, y).shape == (16, 2)


def test_streaming_changes_nothing(monkeypatch):
    X, y = make_circles(600, noise=0.08, factor=0.5, random_state=0)
    whole = KernelFDA(landmarks=60).fit(X[:400], y[:400])
    monkeypatch.setattr(kfda, "_KEPT_CELLS", 0)
    monkeypatch.setattr(ridge, "BLOCK_CELLS", 3000)
    streamed = KernelFDA(landmarks=60).fit(X[:400], y[:400])
    assert whole.score(X[400:], y[400:]) > 0.98
    assert streamed.decision_function(X) == pytest.approx(whole.decision_function(X), abs=1e-3)


def test_a_far_origin_changes_nothing():
    X, y = normal_classes([40, 40])
    near, far = KernelFDA().fit(X, y), KernelFDA().fit(X + 1e8, y)
    assert far.decision_function(X + 1e8) == pytest.approx(near.decision_function(X), abs=1e-4)


def test_an_option_of_another_kernel_is_refused():
    with pytest.raises(ConfigError, match="'gaussian' has no option 'degree'"):
        KernelFDA(degree=2).fit(VOLUMES, GROUPS)


@pytest.mark.parametrize("kind", [FisherLDA, KernelFDA])
def test_a_pipeline_can_ask_for_dataframes(kind):
    X, y = normal_classes([20, 20, 20])
    projected = make_pipeline(kind()).set_output(transform="pandas").fit_transform(X, y)
    np.testing.assert_array_equal(projected, kind().fit(X, y).transform(X))
    assert projected.columns.str.startswith(kind.__name__.lower()).tolist() == [True, True]
