"""Each faulty classifier must be caught, and by the check that is meant for it."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression

from multialt import Alternative
from multialt.alternatives.knn import NearestNeighbours
from multialt.alternatives.min_distance import MinimumDistance
from multialt.alternatives.reduction import Reduced
from multialt.testing import check_alternative


class Sound(Alternative):
    def learn(self, X, y, groups):
        self.means_ = np.array([X[y == code].mean(axis=0) for code in range(len(self.classes_))])

    def class_scores(self, X):
        return -((X[:, None] - self.means_) ** 2).sum(axis=2)


class RenamesOption(Sound):
    def __init__(self, size=1):
        self.other = size


class SwapsClasses(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.inner_ = LogisticRegression().fit(X, y)
        self.classes_ = self.inner_.classes_[::-1]
        return self

    def predict(self, X):
        return self.inner_.predict(X)

    def predict_proba(self, X):
        return self.inner_.predict_proba(X)


class TwoClassesOnly(Sound):
    def class_scores(self, X):
        return super().class_scores(X)[:, :2]


class ChangesInput(Sound):
    def learn(self, X, y, groups):
        X -= X.mean(axis=0)
        super().learn(X, y, groups)


class Remembers(Sound):
    def learn(self, X, y, groups):
        earlier = getattr(self, "means_", 0)
        super().learn(X, y, groups)
        self.means_ += earlier


class CentresEachBatch(Sound):
    def class_scores(self, X):
        return super().class_scores(X - X.mean(axis=0))


class DividesByZero(Sound):
    def learn(self, X, y, groups):
        super().learn(X, y, groups)
        self.means_ *= X.std(axis=0) / X.std(axis=0)


class ReturnsTrainingScores(Sound):
    def learn(self, X, y, groups):
        super().learn(X, y, groups)
        return self.class_scores(X)


class CountsItself(NearestNeighbours):
    def learn(self, X, y, groups):
        super().learn(X, y, groups)
        return self.class_scores(X)


class IgnoresPatients(MinimumDistance):
    def learn(self, X, y, groups):
        return super().learn(X, y, None)


class SelectsOnEveryone(Reduced):
    def learn(self, X, y, groups):
        super().learn(X, y, groups)
        return MinimumDistance().fit_held_out(X[:, self.columns_], y, groups)


class ShufflesHeldOutScores(MinimumDistance):
    def learn(self, X, y, groups):
        return super().learn(X, y, groups)[::-1]


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize(
    ("faulty", "line"),
    [
        (object(), "copying: it has no `fit`"),
        (RenamesOption(), "copying: raised AttributeError"),
        (SwapsClasses(), "learning: the highest score"),
        (TwoClassesOnly(), "learning: the scores have shape"),
        (ChangesInput(), "input: it changed"),
        (ExtraTreesClassifier(5), "repeating: two fits differ"),
        (Remembers(), "repeating: a second fit remembers"),
        (CentresEachBatch(), "batches:"),
        (DividesByZero(), "awkward columns: some scores are NaN"),
        (ReturnsTrainingScores(), "held-out scores: a row's score follows its own label"),
        (CountsItself(25), "held-out scores: a row's score follows its own label"),
        (SelectsOnEveryone(MinimumDistance(), select=10), "held-out scores: a row's score follows its own"),
        (IgnoresPatients(), "held-out scores: a row's score follows the label of its patient's other rows"),
        (ShufflesHeldOutScores(), "held-out scores: the scores are right for"),
    ],
    ids=lambda value: "" if isinstance(value, str) else type(value).__name__,
)
def test_a_fault_is_named(faulty, line):
    with pytest.raises(AssertionError, match=f"\n- {line}"):
        check_alternative(faulty, saving=False)


def test_an_unregistered_class_fails_only_at_saving():
    check_alternative(Sound(), saving=False)
    with pytest.raises(AssertionError, match=r"conform:\n- saving: .*Install the plugin"):
        check_alternative(Sound())


def test_a_plain_scikit_learn_classifier_conforms():
    check_alternative(LogisticRegression())
