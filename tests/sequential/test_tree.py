import numpy as np
import pandas as pd

from multialt.sequential.tree import SequentialTree


def test_a_patient_pays_for_the_tests_on_their_own_path():
    X = pd.DataFrame(np.random.default_rng(0).uniform(-1, 1, (400, 3)), columns=["first", "second", "noise"])
    y = np.where((X["first"] > 0.2) & (X["second"] > -0.7), "ill", "well")
    tree = SequentialTree(pd.DataFrame({"feature": X.columns, "cost": [1, 10, 100]})).fit(X, y)
    new = pd.DataFrame([[-0.5, 0.5, 0], [0.8, 0.5, 0], [0.8, -0.9, 0], [0.8, np.nan, 0]], columns=X.columns)
    assert tree.replay(new).to_numpy().tolist() == [
        ["well", 1, 1, False],
        ["ill", 2, 11, False],
        ["well", 2, 11, False],
        ["ill", 1, 1, True],
    ]
