import pickle

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from multialt import DiagnosticEnsemble, outcome_scorer
from multialt.errors import ConfigError
from tests.samples import QUICK, fitted, normal_classes

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
X, Y = normal_classes([150, 100, 100])
NEW, TRUTH = normal_classes([200, 100, 100, 20], seed=1)  # the last class was never seen


def test_the_score_is_minus_the_mean_loss():
    model = fitted(X, Y, healthy=0, max_missed=0.1, max_false_alarms=0.1)
    losses = {("healthy", True): 7, ("sick", False): 3, ("needs-exam", True): 1, ("needs-exam", False): 1}
    cases = list(zip(model.diagnose(NEW).outcome, TRUTH > 0, strict=True))
    assert set(losses) <= set(cases)
    scorer = pickle.loads(pickle.dumps(outcome_scorer(miss=7, false_alarm=3, exam=1)))
    assert scorer(model, NEW, TRUTH) == pytest.approx(-np.mean([losses.get(case, 0) for case in cases]))


def test_with_no_healthy_class_the_wrong_disease_is_a_miss():
    model = fitted(X, Y, differential=True)
    named = model.diagnose(NEW).diagnosis
    losses = [1 if name is None else 5 * (name != label) for name, label in zip(named, TRUTH, strict=True)]
    assert outcome_scorer()(model, NEW, TRUTH) == pytest.approx(-np.mean(losses))


@pytest.mark.parametrize(("miss", "best"), [(100, 0.02), (1, 0.2)])
def test_a_search_through_a_pipeline_follows_the_losses(miss, best):
    pipeline = make_pipeline(PCA(3), DiagnosticEnsemble(QUICK, healthy=0))
    grid = {"diagnosticensemble__max_missed": [0.02, 0.2]}
    search = GridSearchCV(pipeline, grid, scoring=outcome_scorer(miss=miss), cv=3).fit(X, Y)
    assert list(search.best_params_.values()) == [best]


def test_mistakes_are_named():
    with pytest.raises(ConfigError, match="'exam' is -1"):
        outcome_scorer(exam=-1)
    with pytest.raises(ConfigError, match="LogisticRegression does not give"):
        outcome_scorer()(LogisticRegression().fit(X, Y), X, Y)
