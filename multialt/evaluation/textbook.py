"""The textbook's ways to order tests, run on the same patients as a sequential model."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from multialt.arrays import Bools, Floats, Ints
from multialt.cohort.cohort import Cohort
from multialt.config.sections import Decision
from multialt.config.settings import Config
from multialt.evaluation.held_out import Verdicts
from multialt.model.fitted import FittedModel
from multialt.rules import base
from multialt.rules.ballot import Questions
from multialt.rules.budget import Budget
from multialt.schema.encoded import Encoded
from multialt.schema.schema import Schema
from multialt.sequential.fitting import fit_model
from multialt.sequential.policy import NO_TEST
from multialt.sequential.tree import SequentialTree


@dataclass(eq=False)
class Course:
    """How some rows fared: each one's outcome, whether that was an error, and its tests and their cost."""

    outcomes: Ints
    wrong: Bools
    tests: Ints
    cost: Floats


@dataclass(eq=False)
class Textbook:
    """A sequential tree, and Wald's bounds unless they are the model's own. They read rows by `schema`."""

    schema: Schema
    questions: Questions
    tree: SequentialTree
    wald: FittedModel | None

    @classmethod
    def fit(cls, training: Cohort, config: Config, questions: Questions, budget: Budget) -> Self:
        labels = np.array(questions.classes)[training.y]
        tree = SequentialTree(config.sequential.costs)
        tree.fit(_decoded(training.schema, training.values), labels, training.groups)
        wald = None
        if config.sequential.bounds != "wald" and budget.max_missed and budget.max_false_alarms:
            plain = replace(
                config,
                alternatives=["lda"],  # the Gaussian evidence never asks them, so the quickest will do
                decision=Decision.model_validate(budget._replace(confidence=None)._asdict()),
                sequential=config.sequential.model_copy(update={"bounds": "wald", "evidence": "gaussian"}),
            )
            wald = fit_model(training, plain)
        return cls(training.schema, questions, tree, wald)

    def courses(self, encoded: Encoded, y: Ints) -> dict[str, Course]:
        found = {"tree": self._down_the_tree(encoded, y)}
        if self.wald is not None:
            judgement = self.wald.replay(encoded)
            assert judgement.paths is not None
            tests = (judgement.paths.tests != NO_TEST).sum(axis=1)
            found["wald"] = self._course(judgement.decision, y, tests, judgement.paths.cost)
        return found

    def _down_the_tree(self, encoded: Encoded, y: Ints) -> Course:
        table = _decoded(self.schema, encoded.values)
        for column in self.tree.schema_.columns:
            if column.categories is not None:
                table[column.name] = table[column.name].where(table[column.name].isin(column.categories))
        ends = self.tree.replay(table)
        named = ends["diagnosis"].to_numpy()[:, None] == np.array(self.questions.classes, dtype=object)
        outcomes = np.where(named.argmax(axis=1) == self.questions.healthy, base.HEALTHY, base.SICK)
        return self._course(
            base.Decision(outcomes, named), y, ends["tests"].to_numpy(), ends["cost"].to_numpy()
        )

    def _course(self, decision: base.Decision, y: Ints, tests: Ints, cost: Floats) -> Course:
        wrong = Verdicts.of([decision], y, self.questions.healthy).wrong[:, 0]
        return Course(decision.outcomes, wrong, tests, cost)


def _decoded(schema: Schema, values: Floats) -> pd.DataFrame:
    """Encoded rows as a table. A category is named by its code, as text that cannot be taken for a number."""
    table = pd.DataFrame(values, columns=schema.names)
    for column in schema.columns:
        if column.categories is not None:
            table[column.name] = table[column.name].map("category {:.0f}".format, na_action="ignore")
    return table
