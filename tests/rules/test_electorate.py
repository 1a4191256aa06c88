import numpy as np
import pytest

from multialt.rules.electorate import Electorate


@pytest.mark.parametrize("seed", range(20))
def test_the_middle_values_are_a_majority_of_majorities(seed):
    rng = np.random.default_rng(seed)
    blocks = [[0, 1, 2, 3], [4, 5, 8], [6, 7, 9]]
    weights = rng.integers(1, 1 + seed % 3 + 1, 11).astype(float)
    electorate = Electorate(list("abcdefghij"), blocks, weights[:, None]).among(rng.random((8, 1)) > 0.2)
    evidence = rng.integers(-3, 4, (200, 8, 1)).astype(float)
    tally, weights = electorate.tally(evidence), electorate.weights[:, 0]
    for row, values in enumerate(evidence[:, :, 0]):
        for votes, passes in [
            (list(values < -1), tally.upper[row] < -1),
            (list(values > 1), tally.lower[row] > 1),
        ]:
            for members in blocks:
                votes.append(sum(weights[m] for m in members if votes[m]) > weights[members].sum() / 2)
            assert votes == list(passes[:, 0])
