"""Learn the weights of a block's votes, shrunk towards the given ones."""

import numpy as np
from scipy.special import expit

from multialt.arrays import Bools, Floats
from multialt.rules.electorate import Electorate

_SHRINKAGE = 8.0  # in nats of log loss over the whole cohort, so that it fades as the cohort grows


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
    """Minimise log loss − shrinkage · Σ start · ln w over shares w that sum to 1, by Newton's method.

    Free weights would reward voters for adding up, which a median cannot do.
    """
    prior = np.log((weights @ yes) / (weights @ ~yes))
    shares = start.copy()
    for _ in range(50):
        p = expit(evidence @ shares + prior)
        gradient = (weights * (p - yes)) @ evidence - _SHRINKAGE * start / shares
        hessian = (evidence.T * (weights * p * (1 - p))) @ evidence + np.diag(_SHRINKAGE * start / shares**2)
        free, along_sum = np.linalg.solve(hessian, np.array([gradient, np.ones(len(start))]).T).T
        step = free - along_sum * (free.sum() / along_sum.sum())
        shares -= step / max(1.0, (step / shares).max() / 0.8)
        if np.abs(step).max() < 1e-7:
            break
    return shares
