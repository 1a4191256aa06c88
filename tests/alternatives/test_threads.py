import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

from multialt import DiagnosticEnsemble
from multialt.alternatives.logistic import Logistic
from multialt.alternatives.scikit import ScikitLearn
from multialt.alternatives.scoring import fit_estimator
from multialt.alternatives.svm import SupportVectorMachine

X, Y = make_classification(300, 20, flip_y=0.2, random_state=0)
DUAL = {"dual": True, "max_iter": 200, "random_state": 0}
DRAWING = {
    "plain": LinearSVC(**DUAL),
    "by name": ScikitLearn("LinearSVC", DUAL),
    "logistic": LogisticRegression(C=100, solver="liblinear", **DUAL),
    "pipeline": make_pipeline(StandardScaler(), LinearSVC(**DUAL)),
    "search": GridSearchCV(Pipeline([("last", LogisticRegression())]), {"last": [LinearSVC(**DUAL)]}, cv=2),
    "calibrated": CalibratedClassifierCV(LinearSVC(**DUAL), cv=2),
    "probability": SVC(probability=True, random_state=0),
}


def fitted_scores(estimator):
    fitted = clone(estimator)
    fit_estimator(fitted, X, Y, None)
    return fitted.predict_proba(X) if hasattr(fitted, "predict_proba") else fitted.decision_function(X)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", DRAWING)
def test_fits_on_threads_equal_a_fit_alone(name):
    expected = fitted_scores(DRAWING[name])
    with ThreadPoolExecutor(3) as pool:
        found = list(
            pool.map(fitted_scores, [DRAWING[name], DRAWING[name], SupportVectorMachine("gaussian")] * 3)
        )
    del found[2::3]
    assert all(np.array_equal(scores, expected) for scores in found)


@pytest.mark.filterwarnings("ignore")
def test_three_linear_svms_vote_alike_on_any_number_of_threads():
    voters = [(f"svm{cost}", LinearSVC(C=cost, dual=True, max_iter=200)) for cost in (1, 2, 3)]
    runs = [DiagnosticEnsemble(voters, healthy=0, n_jobs=n).fit(X, Y).predict_proba(X) for n in (1, 2, 2)]
    assert all(np.array_equal(run, runs[0]) for run in runs)


@pytest.mark.parametrize(("given", "expected"), [({}, 7), ({"random_state": 3}, 3)])
def test_the_runs_seed_reaches_a_classifier_named_in_yaml(given, expected):
    inner = {"estimator": "ExtraTreeClassifier"}
    params = {"estimator": inner, "n_estimators": 2, **given}
    entry = {"kind": "sklearn", "estimator": "BaggingClassifier", "params": params}
    model = DiagnosticEnsemble([entry], healthy=0, random_state=7).fit(X, Y)
    bagging = model.model_.describe().members[0].estimator.estimator_
    assert (bagging.random_state, bagging.estimator.random_state) == (expected, 7)


def test_fitting_on_threads_leaves_the_warning_filters_alone():
    before = list(warnings.filters)
    estimators = [Logistic(), SupportVectorMachine(), LogisticRegression()] * 20
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda each: fit_estimator(clone(each), X[:60], Y[:60], None), estimators))
    assert warnings.filters == before


@pytest.mark.filterwarnings("error")
def test_a_solver_that_reaches_its_cap_is_quiet(monkeypatch):
    monkeypatch.setattr("multialt.alternatives.logistic._MOST_STEPS", 1)
    assert Logistic().fit(X, Y).score(X, Y) > 0.6


class FiltersWhilePredicting(LogisticRegression):
    """It does for certain what threads that overlap in `catch_warnings` do by chance."""

    def predict(self, X):
        warnings.filterwarnings("ignore", "left behind")
        return super().predict(X)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_predicting_on_threads_leaves_the_warning_filters_alone():
    model = DiagnosticEnsemble([FiltersWhilePredicting()], healthy=0, rule="majority", n_jobs=2).fit(X, Y)
    before = list(warnings.filters)
    model.diagnose(np.tile(X, (10, 1)))
    assert warnings.filters == before
