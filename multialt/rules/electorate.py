"""Who votes, in which block and with what weight; and the medians that a majority comes down to."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from multialt.arrays import Bools, Floats

_TIE = 1e-9
_DECISIVE = 10.0  # a likelihood ratio of 22,000, which is past any cut-off that other votes would set


@dataclass(eq=False)
class Tally:
    """Evidence at every node, each of shape (n_rows, n_nodes, n_questions). The outermost block is last.

    More than half of a block votes below a cut-off exactly when `upper` is below it, and above one exactly
    when `lower` is above it. `pooled` is the weighted mean. For an alternative all three are its evidence.
    """

    lower: Floats
    upper: Floats
    pooled: Floats


@dataclass(eq=False)
class Electorate:
    """The hierarchy as a list of nodes: the alternatives, then the blocks from the inside out.

    Attributes
    ----------
    names : list of str
        Of every node but the outermost block.
    blocks : list of list of int
        Each block's members.
    weights : ndarray of shape (n_nodes, n_questions)
        Each node's weight in its block. Zero is out of the vote.
    """

    names: list[str]
    blocks: list[list[int]]
    weights: Floats

    @property
    def alternatives(self) -> int:
        return len(self.weights) - len(self.blocks)

    def among(self, skilled: Bools) -> "Electorate":
        """Leave out the alternatives without skill, and the blocks that this empties."""
        weights = self.weights.copy()
        weights[: self.alternatives] *= skilled
        for node, members in enumerate(self.blocks, self.alternatives):
            weights[node] *= weights[members].any(axis=0)
        return Electorate(self.names, self.blocks, weights)

    def part(self, node: int) -> tuple["Electorate", list[int]]:
        """A nested block as an electorate of its own, and the numbers that its nodes have here."""
        nodes = [node]
        for each in nodes:
            nodes += self.blocks[each - self.alternatives] if each >= self.alternatives else []
        nodes.sort()
        blocks = [self.blocks[each - self.alternatives] for each in nodes if each >= self.alternatives]
        members = [[nodes.index(member) for member in block] for block in blocks]
        return Electorate([self.names[each] for each in nodes[:-1]], members, self.weights[nodes]), nodes

    def tally(self, evidence: Floats, decided: Mapping[int, Floats] | None = None) -> Tally:
        """Pass `evidence`, shape (n_rows, n_alternatives, n_questions), up through the blocks.

        A block that has `decided`, as in `Ballot`, passes up its side as decisive evidence. Its members' own
        evidence is added, so that a budget which cannot afford all such votes drops the weakest first.
        """
        nodes = np.empty((3, len(evidence), *self.weights.shape))
        nodes[:, :, : self.alternatives] = evidence
        for node, members in enumerate(self.blocks, self.alternatives):
            for question, weights in enumerate(self.weights[members].T):
                shares = weights / (weights.sum() or 1.0)
                pooled = nodes[2][:, members, question]
                if max(members) < self.alternatives:  # their lower and upper values are their evidence
                    lower, upper = _middle_values(pooled, shares)
                else:
                    lower = _middle_values(nodes[0][:, members, question], shares)[0]
                    upper = _middle_values(nodes[1][:, members, question], shares)[1]
                nodes[:, :, node, question] = lower, upper, pooled @ shares
            if decided and node in decided:
                sides = decided[node]
                strength = np.maximum(sides * nodes[2, :, node], 0.0)
                nodes[:2, :, node] = sides * (_DECISIVE + strength)
                nodes[2, :, node] = sides * strength
        return Tally(*nodes)


def _middle_values(values: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """In each row, the last value with over half the weight at or above it, and the first with it below."""
    if not shares.any():
        return np.zeros(len(values)), np.zeros(len(values))
    rows = np.arange(len(values))
    order = values.argsort(axis=1)
    below = shares[order].cumsum(axis=1)
    lower = (below >= 0.5 - _TIE).argmax(axis=1)
    upper = (below > 0.5 + _TIE).argmax(axis=1)
    return values[rows, order[rows, lower]], values[rows, order[rows, upper]]
