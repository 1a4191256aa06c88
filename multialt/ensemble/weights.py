"""Learn the weights of a block's votes, shrunk towards the given ones."""

import numpy as np

from multialt.arrays import Bools, Floats
from multialt.numerics.logistic import fit_logistic
from multialt.rules.electorate import Electorate

_SHRINKAGE = 8.0  # in nats of log loss over the whole cohort, so that it fades as the cohort grows
_MOST_LOST = 0.8  # of a share in one step, so that it stays positive
_TOLERANCE = 1e-6


def learn_weights(given: Electorate, evidence: Floats, answers: Bools, weights: Floats) -> Electorate:
    """Weigh each block's members, from the inside out, so that their pooled evidence predicts best."""
    learnt = Electorate(given.names, given.blocks, given.weights.copy())
    pooled = np.empty((len(evidence), *given.weights.shape))
    pooled[:, : given.alternatives] = evidence
    for node, members in enumerate(given.blocks, given.alternatives):
        for question in range(answers.shape[1]):
            start, columns = given.weights[members, question], pooled[:, members, question]
            shares = start / (start.sum() or 1.0)
            if np.count_nonzero(start) > 1 and 0 < answers[:, question].sum() < len(answers):
                voting = start > 0
                shares[voting] = _stack(columns[:, voting], answers[:, question], weights, shares[voting])
            learnt.weights[members, question] = shares * start.sum()
            pooled[:, node, question] = columns @ shares
    return learnt


def _stack(evidence: Floats, yes: Bools, weights: Floats, start: Floats) -> Floats:
    """Minimise log loss − shrinkage · Σ start · ln w over shares w that sum to 1.

    Free weights would reward voters for adding up, which a median cannot do.
    """

    def step(shares: Floats, gradient: Floats, information: Floats) -> Floats:
        pull = _SHRINKAGE * start / shares
        sides = np.array([gradient + pull, np.ones(len(start))]).T
        free, along_sum = np.linalg.solve(information + np.diag(pull / shares), sides).T
        change = free - along_sum * (free.sum() / along_sum.sum())
        return np.asarray(change / max(1.0, (-change / shares).max() / _MOST_LOST))

    prior = np.log((weights @ yes) / (weights @ ~yes))
    columns = np.ascontiguousarray(evidence.T)
    return fit_logistic(
        columns, yes.astype(float), weights, offset=prior, start=start, step=step, tolerance=_TOLERANCE
    )[0]
