"""A classification tree, kept as plain arrays."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from multialt.alternatives.base import Count
from multialt.alternatives.disclosure import FEWEST_PATIENTS, Summarising
from multialt.alternatives.linear import solve
from multialt.arrays import Bools, Floats, Ints, patient_weights, row_blocks

_HEADROOM = 20  # a column is scaled to about 2²⁰, so that one outlier does not merge its other values


@dataclass(eq=False, repr=False)
class ClassificationTree(Summarising):
    """Split greedily on one column at a time, to the least Gini impurity.

    Parameters
    ----------
    depth : int
        The most questions asked about one patient.
    min_leaf : int, optional
        The fewest patients in a leaf. By default half the square root of their number, and at most half of
        the smallest class.

    Attributes
    ----------
    feature_ : ndarray of shape (n_nodes,)
        The column that each node asks about, or -1 at a leaf. Node 0 is the root.
    threshold_ : ndarray of shape (n_nodes,)
    children_ : ndarray of shape (n_nodes, 2)
        Where a value at most the threshold leads, and where a greater one does. A leaf leads to itself.
    counts_ : ndarray of shape (n_nodes, n_classes)
        The training patients who reach each node. The scores are the logs of these plus a half.
    """

    depth: Count = 8
    min_leaf: Count | None = None

    def learn(self, X: Floats, y: Ints, groups: Ints | None) -> None:
        from sklearn.tree import DecisionTreeClassifier

        sizes = np.bincount(y, patient_weights(groups, len(y))).round(9)
        least = self.min_leaf or max(1, int(min(np.sqrt(sizes.sum()), sizes.min()) / 2))
        solver = DecisionTreeClassifier(
            max_depth=self.depth,
            min_samples_leaf=least,
            min_weight_fraction_leaf=min(0.5, (least - 1e-6) / sizes.sum()),
            random_state=0,
        )
        # The solver works in single precision, and takes values within 1e-7 as equal, whatever their units.
        shifted = (X - X[0]).astype(np.float32, order="F")
        unit = np.ldexp(np.float32(1), np.frexp(np.abs(shifted).max(axis=0))[1] - _HEADROOM)
        tree = solve(solver, shifted / unit, y, groups, check_input=False).tree_
        leaf = tree.children_left < 0
        children = np.column_stack([tree.children_left, tree.children_right])
        self.feature_ = np.where(leaf, -1, tree.feature)
        self.threshold_ = np.where(leaf, 0.0, tree.threshold * unit[self.feature_] + X[0, self.feature_])
        self.children_ = np.where(leaf[:, None], np.arange(len(leaf))[:, None], children)
        self.counts_ = tree.value[:, 0] * tree.weighted_n_node_samples[:, None]
        self.depth_ = int(tree.max_depth)
        self.keeps_rows_ = bool(self.counts_.sum(axis=1).round(9).min() < FEWEST_PATIENTS)

    def class_scores(self, X: Floats) -> Floats:
        return np.asarray(np.log(self.counts_.round(9) + 0.5).take(self.leaves(X), axis=0))

    def leaves(self, X: Floats) -> Ints:
        """The node at which each complete row ends."""
        return np.concatenate([[*self._descend(X[block])][-1] for block in row_blocks(*X.shape)])

    def path_features(self, X: Floats) -> Bools:
        """Mark the columns that each row is asked about, shape (n_rows, n_features).

        A row's path stops at the first NaN that it is asked about. That column is marked.
        """
        asked = np.zeros(X.shape, dtype=bool)
        rows = np.arange(len(X))
        for nodes in self._descend(X):
            rows = rows[self.feature_[nodes[rows]] >= 0]
            columns = self.feature_[nodes[rows]]
            asked[rows, columns] = True
            rows = rows[~np.isnan(X[rows, columns])]
        return asked

    def _descend(self, X: Floats) -> Iterator[Ints]:
        """Yield every row's node, level by level."""
        cells = X.ravel()
        starts = np.arange(0, X.size, X.shape[1])
        nodes = np.zeros(len(X), dtype=np.intp)
        yield nodes
        for _ in range(self.depth_):
            right = cells.take(starts + self.feature_.take(nodes)) > self.threshold_.take(nodes)
            nodes = self.children_.take(nodes + nodes + right)
            yield nodes
