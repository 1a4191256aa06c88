"""Every built-in, as a user meets it: from YAML, in a vote, through a model file."""

import zipfile
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import check_estimator

from multialt import DiagnosticEnsemble, load, registry
from multialt.alternatives.min_distance import Linkage, MinimumDistance
from multialt.alternatives.multiclass import OneVsOne, OneVsRest
from multialt.alternatives.reduction import Reduced
from multialt.alternatives.scoring import fit_and_hold_out
from multialt.errors import MultialtError
from multialt.testing import check_alternative

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def built_in(family):
    return [
        kind for kind in registry.installed().kinds if (kind.family, kind.package) == (family, "multialt")
    ]


KINDS = [
    kind.factory("LogisticRegression") if kind.name == "sklearn" else kind.factory()
    for kind in built_in("alternative")
]
WRAPPED = [
    OneVsRest(MinimumDistance()),
    OneVsOne(MinimumDistance()),
    Reduced(MinimumDistance(), select=5, pca=4, fisher=True),
]
VARIANTS = [
    *(MinimumDistance(kind.name, "average") for kind in built_in("distance")),
    *(MinimumDistance(linkage=linkage) for linkage in get_args(Linkage)),
]


@pytest.mark.parametrize("alternative", KINDS + WRAPPED + VARIANTS, ids=repr)
def test_conformance(alternative):
    check_alternative(alternative)


@pytest.mark.parametrize("alternative", KINDS + WRAPPED, ids=repr)
def test_scikit_learns_estimator_checks(alternative):
    check_estimator(alternative, on_skip=None)


def mixed_cohort():
    """Wines of three cultivars with numbers, categories, yes/no findings and blanks."""
    wine = load_wine(as_frame=True)
    X = wine.data[["alcohol", "flavanoids", "hue", "proline", "ash"]].assign(
        colour=pd.cut(wine.data.color_intensity, [0, 3.5, 7, 99], labels=["pale", "red", "dark"]).astype(str),
        strong=(wine.data.alcohol > 13).astype(float),
        tannic=np.where(wine.data.flavanoids > 1.5, "yes", "no"),
    )
    return X.mask(np.random.default_rng(0).random(X.shape) < 0.02), wine.target


FINDINGS = "features: [colour, strong, tannic]"
ENTRIES = [
    *(f"kind: {kind.name}" for kind in built_in("alternative") if kind.name != "sklearn"),
    *(f"kind: kfda, kernel: {kind.name}" for kind in built_in("kernel")),
    *(f"kind: min-distance, linkage: {linkage}" for linkage in get_args(Linkage)),
    *(
        f"kind: {alternative}, distance: {kind.name}, {FINDINGS if kind.factory.input_coding else ''}"
        for kind in built_in("distance")
        for alternative in ("min-distance", "knn")
    ),
    "kind: knn, k: {tune: [3, 9]}, distance: {kind: minkowski, order: {tune: [1.5, 4]}}",
    "kind: svm, kernel: gaussian",
    "kind: svm, kernel: polynomial, multiclass: one-vs-rest",
    "kind: logistic, ridge: 0, multiclass: one-vs-one",
    "kind: tree, prepare: {scale: none}",
    "kind: knn, prepare: {select: {tune: [3, 6]}, pca: 0.9, fisher: true}",
]


def fit_save_and_load(entries, folder):
    lines = [f"  - {{name: n{number}, {entry}}}" for number, entry in enumerate(entries)]
    (folder / "vote.yaml").write_text("\n".join(["data: {healthy: 0}", "alternatives:", *lines]))
    X, y = mixed_cohort()
    model = DiagnosticEnsemble.from_config(folder / "vote.yaml").fit(X[::2], y[::2])
    model.save(folder / "model")
    diagnoses = model.diagnose(X[1::2])
    pd.testing.assert_frame_equal(load(folder / "model").diagnose(X[1::2]), diagnoses, check_exact=True)
    right = diagnoses.filter(like="vote_").eq(np.where(y[1::2] == 0, "healthy", "sick"), axis=0).mean()
    assert dict(zip(entries, right, strict=True)) == pytest.approx(dict.fromkeys(entries, 1), abs=0.35)
    with zipfile.ZipFile(folder / "model") as archive:
        return {name.rpartition(".")[2] for name in archive.namelist()}


def test_each_alternative_runs_from_yaml_and_is_saved_as_plain_arrays(tmp_path):
    assert fit_save_and_load(ENTRIES, tmp_path) == {"json", "npy"}


def test_scikit_learns_classifiers_run_from_yaml_and_are_saved(tmp_path):
    entries = [
        "kind: sklearn, estimator: RandomForestClassifier, params: {n_estimators: 10}",
        "kind: sklearn, estimator: SVC, params: {C: {tune: [1, 10]}}",
        "kind: sklearn, estimator: GaussianNB, multiclass: one-vs-one",
    ]
    assert "skops" in fit_save_and_load(entries, tmp_path)


@pytest.mark.parametrize("distance", ["jaccard", "hamming"])
def test_a_measure_of_categories_refuses_measurements(distance):
    with pytest.raises(MultialtError, match=r"'knn'.*`features:`"):
        DiagnosticEnsemble([{"kind": "knn", "distance": distance}], healthy=0).fit(*mixed_cohort())


def noise(seed, rows=20):
    return np.random.default_rng(seed).normal(size=(rows, 500)), np.arange(rows) % 2


@pytest.mark.parametrize("step", [{"select": 10}, {"fisher": True}])
def test_learning_the_columns_from_noise_shows_no_skill(step):
    aucs = []
    for X, y in map(noise, range(30)):
        scores = fit_and_hold_out(Reduced(MinimumDistance(), **step), X, y, None)
        aucs.append(roc_auc_score(y, scores[:, 1] - scores[:, 0]))
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.1)


def test_the_budget_holds_on_noise_with_feature_selection():
    vote = [{"kind": kind, "prepare": {"select": 10}} for kind in ("lda", "min-distance", "knn")]
    new, truth = noise(1000, 100)
    missed, alarms = [], []
    for X, y in map(noise, range(30)):
        model = DiagnosticEnsemble(vote, healthy=0, max_missed=0.2, max_false_alarms=0.2).fit(X, y)
        outcomes = model.model_.unguarded(new)[1].outcomes  # the guards would only refer more
        missed.append(np.mean(outcomes[truth == 1] == 0))
        alarms.append(np.mean(outcomes[truth == 0] == 1))
    assert max(np.mean(missed), np.mean(alarms)) <= 0.2
