"""Turn the configured entries into voters, and their blocks into an electorate."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from multialt.alternatives.multiclass import OneVsOne, OneVsRest
from multialt.alternatives.reduction import Reduced
from multialt.alternatives.scoring import class_scores, fit_and_hold_out
from multialt.alternatives.threads import borrowed_filters
from multialt.alternatives.tuning import Tuned
from multialt.arrays import Floats, Ints, Labels
from multialt.config.entries import Entry, Prepare
from multialt.errors import ConfigError, blaming
from multialt.rules.electorate import Electorate
from multialt.schema.preparation import Preparation
from multialt.schema.schema import Schema

_MULTICLASS = {"one-vs-rest": OneVsRest, "one-vs-one": OneVsOne}


@dataclass(eq=False)
class Voter:
    """One alternative in a block: its classifier, and which of the block's preparations feeds it."""

    name: str
    estimator: Any
    preparation: int

    def fit(self, X: Floats, y: Labels, groups: Ints | None, classes: Labels) -> Floats:
        """Learn, and return held-out scores with a column for each of `classes`."""
        with self._blamed():
            scores = fit_and_hold_out(self.estimator, X, y, groups)
            self.order_ = pd.Index(self.estimator.classes_).get_indexer(pd.Index(classes))
            if (self.order_ < 0).any():
                raise ValueError("its classes_ are not the labels that it was given")
            return self._checked(scores, len(X))

    def scores(self, X: Floats) -> Floats:
        with self._blamed():
            return self._checked(class_scores(self.estimator, X), len(X))

    @borrowed_filters()
    def choices(self, X: Floats, classes: Labels) -> Ints:
        """The classifier's own `predict`, as indices into `classes`."""
        with self._blamed():
            matches = np.asarray(self.estimator.predict(X.copy())).reshape(len(X), 1) == classes
            if not matches.any(axis=1).all():
                raise ValueError("it predicted a label that is not in the cohort")
            return np.asarray(matches.argmax(axis=1))

    def _checked(self, scores: Floats, rows: int) -> Floats:
        if scores.shape != (rows, len(self.order_)):
            raise ValueError(f"its scores have the shape {scores.shape}, not one column for each class")
        if not np.isfinite(scores).all():
            raise ValueError("it returned NaN or infinite scores")
        return np.asarray(scores.take(self.order_, axis=1))

    def _blamed(self) -> AbstractContextManager[None]:
        """The electorate never shrinks silently: any failure stops the run."""
        return blaming(f"The alternative '{self.name}'")


def leaves(entries: Sequence[Entry]) -> list[Entry]:
    """The alternatives of a hierarchy, in the order written."""
    return [leaf for entry in entries for leaf in (leaves(entry.members) if entry.members else [entry])]


def build_electorate(entries: Sequence[Entry], questions: int) -> Electorate:
    nodes, blocks = leaves(entries), []

    def add_block(members: Sequence[Entry]) -> None:
        for member in members:
            if member.members:
                add_block(member.members)
                nodes.append(member)
        names = [node.name for node in nodes]
        blocks.append([names.index(member.name) for member in members])

    add_block(entries)
    weights = np.array([*(node.common.weight for node in nodes), 1.0])
    return Electorate([node.name for node in nodes], blocks, np.tile(weights[:, None], questions))


def build_voters(
    entries: Sequence[Entry], schema: Schema, seed: int
) -> tuple[list[Voter], list[Preparation]]:
    """Make unfitted voters. Those that see the same numbers share one preparation."""
    voters, preparations = [], list[Preparation]()
    for entry in leaves(entries):
        candidates = [_compose(classifier, prepare, entry, seed) for classifier, prepare in entry.variants]
        codings = {getattr(classifier, "input_coding", None) for classifier, _ in entry.variants}
        if len(codings) > 1:
            raise ConfigError(f"'{entry.name}' is tuned over measures that need different columns. Split it.")
        coding = codings.pop()
        wanted = Preparation(
            _places(entry, schema), "none" if coding else entry.variants[0][1].scale, coding != "codes"
        )
        if vars(wanted) not in map(vars, preparations):
            preparations.append(wanted)
        estimator = candidates[0] if len(candidates) == 1 else Tuned(candidates)
        voters.append(Voter(entry.name, estimator, [*map(vars, preparations)].index(vars(wanted))))
    return voters, preparations


def columns_seen(entries: Sequence[Entry], schema: Schema) -> set[int] | None:
    """The places of the columns that the alternatives' `features` name, or None if one of them sees all."""
    alternatives = leaves(entries)
    if any(entry.common.features is None for entry in alternatives):
        return None
    return {place for entry in alternatives for place in _places(entry, schema)}


def _compose(classifier: Any, prepare: Prepare, entry: Entry, seed: int) -> Any:
    estimator = clone(classifier, safe=False)
    if hasattr(estimator, "get_params"):
        unseeded = [k for k, v in estimator.get_params().items() if k.endswith("random_state") and v is None]
        if unseeded:
            estimator.set_params(**dict.fromkeys(unseeded, seed))
    if entry.common.multiclass != "native":
        estimator = _MULTICLASS[entry.common.multiclass](estimator)
    if prepare.select or prepare.pca or prepare.fisher:
        estimator = Reduced(estimator, select=prepare.select, pca=prepare.pca, fisher=prepare.fisher)
    return estimator


def _places(entry: Entry, schema: Schema) -> list[int]:
    if entry.common.features is None:
        return list(range(len(schema.columns)))
    return sorted({schema.place_of(name, f"features of '{entry.name}'") for name in entry.common.features})
