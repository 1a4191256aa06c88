import numpy as np
import pytest
from sklearn.preprocessing import PowerTransformer, StandardScaler

from multialt.schema.preparation import Preparation


def test_it_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=500), rng.gamma(3, size=500), -rng.lognormal(0, 0.4, 500)])
    theirs = PowerTransformer().fit(standard := StandardScaler().fit_transform(X))
    ours = Preparation([0, 1, 2]).fit(X, np.zeros(3, int))
    assert ours.powers_ == pytest.approx(theirs.lambdas_, abs=0.02)
    assert ours.transform(X) == pytest.approx(theirs.transform(standard), abs=0.06)


def test_blanks_are_filled_and_categories_coded():
    values = np.array([[0, 0, 1], [1, 1, 2], [1, 1, 2], [2, 0, 2], [2, 1, 2], [4, 1, 2], [9, 1, 0]])
    values = np.vstack([values, np.full(3, np.nan)])  # its first cell gets the mean of the middle five
    levels = np.array([0, 2, 3])
    assert Preparation([0, 1, 2], "none").fit(values, levels).transform(values[6:]).tolist() == [
        [9, 1, 1, 0, 0],
        [2, 1, 0, 0, 1],
    ]
    assert Preparation([1, 2], "none", one_hot=False).fit(values, levels).transform(values[7:]).tolist() == [
        [1, 2]
    ]
