"""scikit-learn's classifiers as voters: their names, their scores and their saving."""

import numpy as np
import pytest
from sklearn.feature_selection import SelectKBest, SelectPercentile, chi2, mutual_info_classif
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import fbeta_score, make_scorer, pairwise_distances
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler
from sklearn.svm import SVC

from multialt import load
from multialt.errors import ConfigError, ModelFileError
from tests.samples import fitted, normal_classes

X, Y = normal_classes([40, 40])


def search(scoring, **options):
    return GridSearchCV(LogisticRegression(), {"C": [0.1, 1]}, scoring=scoring, cv=2, **options)


@pytest.mark.parametrize(
    "classifier",
    [
        make_pipeline(SelectKBest(k=2), LogisticRegression()),
        make_pipeline(MinMaxScaler(), SelectKBest(chi2, k=2), LogisticRegression()),
        make_pipeline(SelectPercentile(mutual_info_classif, percentile=50), LogisticRegression()),
        search("roc_auc"),
        search(["neg_log_loss", "matthews_corrcoef"], refit="neg_log_loss"),
        search(make_scorer(fbeta_score, beta=2)),
    ],
)
def test_scikit_learns_scoring_functions_are_saved(classifier, tmp_path):
    model = fitted(X, Y, [classifier], healthy=0)
    model.save(tmp_path / "m")
    assert load(tmp_path / "m").diagnose(X).equals(model.diagnose(X))


def own_score(X, y):
    return X.var(axis=0)


@pytest.mark.parametrize(
    "step",
    [SelectKBest(own_score, k=2), FunctionTransformer(inverse_func=pairwise_distances, check_inverse=False)],
)
def test_no_other_function_is_saved_and_no_plugin_is_blamed(step, tmp_path):
    model = fitted(X, Y, [make_pipeline(step, LogisticRegression())], healthy=0)
    with pytest.raises(ModelFileError, match=r"own_score|pairwise_distances") as refusal:
        model.save(tmp_path / "m")
    assert "plugin" not in str(refusal.value)


@pytest.mark.parametrize("classes", [3, 4])
@pytest.mark.parametrize(
    "entry",
    [
        lambda shape: SVC(decision_function_shape=shape),
        lambda shape: make_pipeline(MinMaxScaler(), SVC(decision_function_shape=shape)),
        lambda shape: GridSearchCV(SVC(), {"decision_function_shape": [shape]}, cv=2),
        lambda shape: {"kind": "sklearn", "estimator": "SVC", "params": {"decision_function_shape": shape}},
    ],
)
def test_pair_scores_are_not_taken_for_class_scores(entry, classes):
    X, y = normal_classes([30] * classes, shift=3)
    pairs, rest = (fitted(X, y, [entry(shape)], healthy=0).predict_proba(X) for shape in ("ovo", "ovr"))
    assert (pairs == rest).all()
    assert np.mean(pairs.argmax(axis=1) == y) > 0.8


def names(*estimators):
    entries = [{"kind": "sklearn", "estimator": estimator} for estimator in estimators]
    return [member.name for member in fitted(X, Y, entries, healthy=0).model_.describe().members]


def test_entries_are_named_after_their_classifiers_only_where_they_would_clash():
    assert names("SVC") == ["sklearn"]
    assert names("SVC", "GaussianNB") == ["SVC", "GaussianNB"]
    with pytest.raises(ConfigError, match="Two alternatives are named 'SVC'"):
        names("SVC", "SVC")
