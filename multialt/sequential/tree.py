"""The classification tree as a sequential test: each question orders a test, and a leaf decides."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from multialt.alternatives.tree import ClassificationTree
from multialt.cohort.intake import Parts, build_cohort, refuse_faults
from multialt.model.prices import Costs, Prices
from multialt.schema.preparation import Preparation
from multialt.sequential.density import tests_of
from multialt.tables.frames import as_frame, patients_of, table_of


@dataclass(eq=False)
class SequentialTree:
    """A tree that is charged for the tests on each patient's path. It refers nobody and keeps no budget.

    Parameters
    ----------
    costs : path or DataFrame
        As for `SequentialDiagnosis`.
    depth : int, default 8
        The most questions asked about one patient.
    """

    costs: Costs
    depth: int = 8

    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Grow the tree on a cohort."""
        patients = None if groups is None else np.asarray(groups)
        cohort = build_cohort(table_of(as_frame(X)), Parts(), np.asarray(y), patients)
        cohort.check_classes()
        self.schema_ = cohort.schema
        self.classes_ = cohort.classes
        self.prices_ = Prices.read(self.costs, cohort.schema.names)
        self.preparation_ = Preparation(list(range(cohort.values.shape[1])), "none")
        prepared = self.preparation_.fit(cohort.values, cohort.schema.levels).transform(cohort.values)
        self.tree_ = ClassificationTree(self.depth).fit(prepared, cohort.y, cohort.groups)
        return self

    def replay(self, X: Any) -> pd.DataFrame:
        """Send each row down the tree.

        Returns
        -------
        DataFrame
            The `diagnosis`, the number of `tests` and their `cost`. A row that is asked for a blank test
            stops there with the commonest class so far, and is marked as `forced`.
        """
        frame, tree, tests = as_frame(X), self.tree_, tests_of(self.preparation_)
        table = patients_of(frame)
        encoded = self.schema_.encode(table)
        refuse_faults(encoded, table.rows)
        values = encoded.values
        prepared, rows = self.preparation_.transform(values), np.arange(len(values))
        nodes, held = np.zeros(len(values), dtype=np.intp), np.zeros(values.shape, dtype=bool)
        for _ in range(tree.depth_):
            columns = tree.feature_[nodes]
            going = (columns >= 0) & ~np.isnan(values[rows, tests[columns]])
            held[rows[going], tests[columns[going]]] = True
            right = prepared[rows, columns] > tree.threshold_[nodes]
            nodes = np.where(going, tree.children_[nodes, right.astype(np.intp)], nodes)
        found = {
            "diagnosis": self.classes_[tree.counts_[nodes].argmax(axis=1)],
            "tests": held.sum(axis=1),
            "cost": self.prices_.spent(held),
            "forced": tree.feature_[nodes] >= 0,
        }
        return pd.DataFrame(found, index=frame.index)
