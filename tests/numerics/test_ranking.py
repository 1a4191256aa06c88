import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from multialt.numerics.ranking import auc


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("levels", [1, 4, 1000])
def test_auc_agrees_with_scikit_learn_with_ties(levels, weighted):
    generator = np.random.default_rng(levels)
    scores = generator.integers(levels, size=80).astype(float)
    yes = generator.random(80) < 0.3
    weights = generator.random(80) if weighted else None
    assert auc(scores, yes, weights) == pytest.approx(roc_auc_score(yes, scores, sample_weight=weights))
