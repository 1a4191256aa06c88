"""The estimators inside scikit-learn's searches."""

import copy
import warnings

import pytest
from sklearn.base import clone
from sklearn.datasets import make_circles
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from multialt import DiagnosticEnsemble, KernelFDA, load
from multialt.errors import ConfigError
from tests.samples import normal_classes

RINGS, RING = make_circles(150, noise=0.08, factor=0.5, random_state=0)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("entry", "key"),
    [
        (("k", KernelFDA()), "k__kernel"),
        ({"name": "k", "kind": "kfda"}, "k__kernel"),
        ("kfda", "kfda-gaussian__kernel"),
        ({"name": "b", "alternatives": [("k", KernelFDA())]}, "b__k__kernel"),
    ],
)
def test_a_search_reaches_an_alternatives_option(entry, key, tmp_path):
    model = DiagnosticEnsemble([entry], healthy=0)
    assert model.get_params()[key] == "gaussian"
    best = GridSearchCV(model, {key: ["linear", "laplace"]}, cv=2).fit(RINGS, RING).best_estimator_
    best.save(tmp_path / "m")
    assert load(tmp_path / "m").get_params()[key] == "laplace"


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"k__weight": 2}, {"k__weight": 2, "k__kernel": "polynomial"}),
        ({"k__kernel__degree": 2}, {"k__kernel": {"kind": "polynomial", "degree": 2}}),
        ({"k__prepare__pca": 2}, {"k__prepare": {"pca": 2}}),
        ({"k": SVC(), "k__C": 3}, {"k__C": 3}),
        ({"b__rule": "majority", "b__quorum": 2}, {"b__rule": "majority", "b__quorum": 2}),
        ({"b__pipe__svc__C": 5, "b__lda__ridge": 0}, {"b__pipe__svc__C": 5, "b__lda__ridge": 0}),
        ({"alternatives": ["knn"], "knn__k": 3, "max_missed": 0.1}, {"knn__k": 3, "max_missed": 0.1}),
    ],
)
def test_setting_changes_the_model_and_not_the_users_list(changes, expected):
    members = ["lda", ("pipe", make_pipeline(StandardScaler(), SVC()))]
    given = [{"name": "k", "kind": "kfda", "kernel": "polynomial"}, {"name": "b", "alternatives": members}]
    before = repr(copy.deepcopy(given))
    found = DiagnosticEnsemble(given).set_params(**changes).get_params()
    assert {key: found[key] for key in expected} == expected
    assert repr(given) == before


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_what_get_params_gives_can_be_set_again():
    model = DiagnosticEnsemble([("k", KernelFDA()), {"name": "b", "alternatives": ["lda", "knn"]}], healthy=0)
    again = DiagnosticEnsemble().set_params(**model.get_params())
    assert again.fit(RINGS, RING).diagnose(RINGS).equals(model.fit(RINGS, RING).diagnose(RINGS))


@pytest.mark.parametrize(("key", "meant"), [("max_mised", "max_missed"), ("kn__k", "knn")])
def test_a_mistaken_parameter_gets_the_nearest_name(key, meant):
    with pytest.raises(ConfigError, match=f"Invalid parameter.*Did you mean '{meant}'"):
        DiagnosticEnsemble(["knn"]).set_params(**{key: 1})


def test_a_search_gives_each_warning_once_and_a_plain_fit_every_time():
    X, y = normal_classes([60, 17], shift=4)

    def told(estimator):
        with warnings.catch_warnings(record=True, action="always") as caught:
            estimator.fit(X, y)
        return sum("Nobody can be called healthy" in str(warning.message) for warning in caught)

    model = DiagnosticEnsemble(["lda"], healthy=0)
    search = GridSearchCV(make_pipeline(StandardScaler(), model), {"diagnosticensemble__lda__ridge": [0, 1]})
    copied = clone(model)
    assert [told(each) for each in (search, search, model, model, copied, copied)] == [1] * 6
    assert "there are 17" in search.best_estimator_[-1].warnings_[-1]
