import subprocess
import sys

import pytest
from lightgbm import LGBMClassifier
from multialt_lightgbm import LightGBM
from sklearn.datasets import load_wine

from multialt.testing import check_alternative

X, Y = load_wine(return_X_y=True)


def test_it_conforms_and_survives_a_model_file():
    check_alternative(LightGBM(trees=20))


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("labels", [Y, Y == 1], ids=["three classes", "two classes"])
def test_it_agrees_with_lightgbms_own_classifier(labels):
    ours = LightGBM(trees=20, learning_rate=0.2, leaves=4, min_leaf=7, column_share=1.0, ridge=2.0)
    theirs = LGBMClassifier(
        n_estimators=20,
        learning_rate=0.2,
        num_leaves=4,
        min_child_samples=7,
        reg_lambda=2,
        n_jobs=1,
        verbose=-1,
    )
    assert ours.fit(X, labels).predict_proba(X) == pytest.approx(theirs.fit(X, labels).predict_proba(X))


def test_a_small_cohort_still_splits():
    assert LightGBM().fit(X[::8], Y[::8]).score(X, Y) > 0.8


def test_loading_the_plugin_does_not_import_lightgbm():
    code = "import sys, multialt_lightgbm; assert 'lightgbm' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
