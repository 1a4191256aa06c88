"""Measures between rows of yes/no findings, and between rows of categories."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from multialt.alternatives.distances import Distance, ratio
from multialt.arrays import Floats
from multialt.errors import CohortError, listed

_MOST_CATEGORIES = 30


class _Binary(Distance):
    """A similarity from the counts of positions where both rows, one row and neither row has a 1.

    Against a class's centroid these are the mean counts over the class.
    """

    similarity = True
    input_coding = "binary"

    @abstractmethod
    def from_counts(self, both: Floats, one: Floats, neither: Floats) -> Floats: ...

    def between(self, A: Floats, B: Floats) -> Floats:
        both = A @ B.T
        one = A.sum(axis=1)[:, None] + B.sum(axis=1) - 2 * both
        return self.from_counts(both, one, A.shape[1] - both - one)

    def check(self, X: Floats) -> None:
        _check_columns(X, self, "0/1 or category columns", lambda values: values[0] >= 0 and values[-1] <= 1)


@dataclass
class Jaccard(_Binary):
    """a / (a + b + c): shared findings, among those that either row has. Two empty rows are alike."""

    def from_counts(self, both: Floats, one: Floats, neither: Floats) -> Floats:
        return ratio(both, both + one, empty=1.0)


@dataclass
class RussellRao(_Binary):
    """a / p: shared findings, among all."""

    def from_counts(self, both: Floats, one: Floats, neither: Floats) -> Floats:
        return both / (both + one + neither)


@dataclass
class SokalMichener(_Binary):
    """(a + d) / p: the share of positions that agree."""

    def from_counts(self, both: Floats, one: Floats, neither: Floats) -> Floats:
        return (both + neither) / (both + one + neither)


@dataclass
class Dice(_Binary):
    """2a / (2a + b + c): shared findings count twice. Two empty rows are alike."""

    def from_counts(self, both: Floats, one: Floats, neither: Floats) -> Floats:
        return ratio(2 * both, 2 * both + one, empty=1.0)


@dataclass
class RogersTanimoto(_Binary):
    """(a + d) / (a + d + 2(b + c)): disagreements count twice."""

    def from_counts(self, both: Floats, one: Floats, neither: Floats) -> Floats:
        return (both + neither) / (both + neither + 2 * one)


@dataclass
class Hamann(_Binary):
    """(a + d - b - c) / p: agreements less disagreements."""

    def from_counts(self, both: Floats, one: Floats, neither: Floats) -> Floats:
        return (both + neither - one) / (both + one + neither)


@dataclass
class Hamming(Distance):
    """The number of columns in which two rows of categories differ."""

    input_coding = "codes"

    def between(self, A: Floats, B: Floats) -> Floats:
        return np.asarray(np.rint(cdist(A, B, "hamming") * A.shape[1]))

    def centre(self, X: Floats, weights: Floats) -> Floats:
        """Return each column's commonest category, since categories have no mean."""
        found = (np.unique(column, return_inverse=True) for column in X.T)
        return np.array([values[np.bincount(at, weights).round(9).argmax()] for values, at in found])

    def check(self, X: Floats) -> None:
        needs = f"category or whole-number columns of at most {_MOST_CATEGORIES} values"
        _check_columns(X, self, needs, lambda values: len(values) <= _MOST_CATEGORIES)


@dataclass
class CategoricalTanimoto(Hamming):
    """Equal findings, among the columns where either row has one. Category 0 means absent."""

    similarity = True

    def between(self, A: Floats, B: Floats) -> Floats:
        either = A.shape[1] - (A == 0).astype(float) @ (B == 0).T
        return ratio(either - super().between(A, B), either, empty=1.0)


def _check_columns(X: Floats, measure: Distance, needs: str, suits: Callable[[Floats], bool]) -> None:
    for number, column in enumerate(X.T, start=1):
        values = np.unique(column)
        fractions = np.count_nonzero(values % 1)  # one is allowed: the value that filled the blanks
        if fractions > 1 or not suits(values):
            raise CohortError(
                f"The {type(measure).__name__} measure needs {needs}, but its column {number} of "
                f"{X.shape[1]} holds {listed((f'{value:g}' for value in values), most=4)}. "
                "List the suitable columns under `features:` for this alternative."
            )
