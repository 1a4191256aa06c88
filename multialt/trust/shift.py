"""Find the columns of a table that no mixture of the classes explains, such as a test in other units."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import nnls

from multialt.arrays import Bools, Floats, Ints, patients_by_class, row_blocks
from multialt.notices import Notice
from multialt.numerics.quantiles import blurred_quantiles
from multialt.schema.encoded import Encoded
from multialt.schema.schema import Column, Schema

Blocks = Callable[[], Iterable[Encoded]]
FEWEST_ROWS = 4  # fewer can pass no tolerance

_EDGES = np.linspace(0.02, 0.98, 16)
_HARMLESS = 0.1  # a Kolmogorov distance that is let pass, however sure it is
_ERRORS = 0.75  # and so many standard errors beyond it
_DRIFT = 0.25  # of the interquartile range within classes: an assay wanders so far between batches
_BEYOND_DRIFT = 0.05  # the distance that must be left once such a drift is allowed for
_BY_CHANCE = 0.01  # at most this share of clean tables is to have any shifted column
_SELECTED = 0.4  # a test that only some had may have been ordered because of what else they showed
_PER_CLASS = 500
_FACTORS = (
    10,
    100,
    1_000,
    18,
    38.67,
    88.4,
    60,
    2.2,
    2.54,
    1e6,
    7.5,
    6,
    4,
)  # between units, the likeliest first
_AS_GOOD = 0.05


class Shift(NamedTuple):
    """A column that has shifted, and why. If `blanks`, only its share of blanks has."""

    column: int
    notice: Notice
    blanks: bool = False


@dataclass(eq=False)
class Distributions:
    """Coarse distributions of each class. They hold no row.

    Attributes
    ----------
    edges : ndarray of shape (n_columns, n_edges)
    below : ndarray of shape (n_columns, n_edges, n_classes)
        The share of the class's results that are at or under each edge.
    drifts : ndarray of shape (n_columns,)
        How far a column's values may all move and still be the same test.
    filled : ndarray of shape (n_columns, n_classes)
        The share of the class's rows that have a result.
    patients : ndarray of shape (n_classes,)
    rows_each : float
        The mean number of rows of a patient. A table's rows are taken to be as dependent.
    """

    edges: Floats
    below: Floats
    drifts: Floats
    filled: Floats
    patients: Floats
    rows_each: float

    @classmethod
    def fit(cls, values: Floats, y: Ints, groups: Ints | None) -> Self:
        members = [values[y == label] for label in range(y.max() + 1)]
        balanced = np.concatenate([rows[:: len(rows) // _PER_CLASS + 1] for rows in members])
        edges = np.nan_to_num(blurred_quantiles(balanced, _EDGES).T)
        edges += 1e-9 * np.ptp(edges, axis=1, keepdims=True) + 1e-12 * np.abs(edges)  # clear of tied values
        counts = np.stack([_counts(rows, edges) for rows in members], axis=2)
        known = counts[:, -1]
        pooled = counts[:, :-1].sum(axis=2, keepdims=True) / np.maximum(known.sum(axis=1), 1)[:, None, None]
        below = np.where(known[:, None] > 0, counts[:, :-1] / np.maximum(known, 1)[:, None], pooled)
        patients = patients_by_class(y, groups).astype(float)
        quartiles = np.array([blurred_quantiles(rows, np.array([0.25, 0.75])) for rows in members])
        drifts = _DRIFT * np.average(
            np.nan_to_num(quartiles[:, 1] - quartiles[:, 0]), axis=0, weights=patients
        )
        drifts[np.count_nonzero(np.diff(edges), axis=1) < len(_EDGES) / 2] = (
            0  # grades and counts do not drift
        )
        return cls(edges, below, drifts, known / np.bincount(y), patients, float(len(y) / patients.sum()))

    def shifts(
        self, blocks: Blocks, schema: Schema, usual: Floats, trusted: Bools, imputes: bool
    ) -> list[Shift]:
        """Test a table, whose `blocks` are gone through once, and once more if something has shifted.

        Only counts are added up, so neither the order of the rows nor the size of the blocks matters. If the
        model `imputes`, more blanks than in training are a shift too.
        """
        edges = np.hstack([self.edges + way * self.drifts[:, None] for way in (-1, 0, 1)])
        counts = np.zeros((len(edges), edges.shape[1] + 1))
        unread = np.zeros(len(edges))
        rows = 0
        for encoded in blocks():
            counts += _counts(encoded.values, edges)
            if encoded.faults is not None:
                unread += encoded.unread.sum(axis=0)
            rows += len(encoded)
        if rows < FEWEST_ROWS:
            return []
        known = counts[:, -1]
        least, below, most = np.hsplit(counts[:, :-1] / np.maximum(known, 1)[:, None], 3)
        unusual_blanks = np.maximum(self.filled.min(axis=1) - known / rows, 0)
        shifted, mixture = self._unexplained(below, known, unusual_blanks, (known > 0) & ~trusted)
        expected = self.below @ mixture
        shifted &= np.maximum(least - expected, expected - most).max(axis=1) > _BEYOND_DRIFT
        tolerances = self._tolerances(known, mixture, unusual_blanks)
        found = [
            Shift(
                column,
                self._told(column, schema.columns[column], tally, usual[column], mixture, tolerances[column]),
            )
            for column, tally in _tallies(blocks, np.flatnonzero(shifted).tolist()).items()
        ]
        if imputes:
            tolerance = self._tolerances(np.full(len(known), rows), mixture, 0 * known)
            filled = (known + unread) / rows  # a cell that cannot be read is no blank, and has its own guard
            often_blank = self.filled.min(axis=1) - filled > tolerance
            for column in np.flatnonzero(often_blank & ~trusted & ~shifted).tolist():
                shares = {"here": 1 - filled[column], "there": 1 - self.overall_filled[column]}
                found.append(
                    Shift(column, Notice.of("often-blank", [schema.columns[column].name], **shares), True)
                )
        return found

    @property
    def overall_filled(self) -> Floats:
        return np.asarray(self.filled @ self.patients / self.patients.sum())

    def _unexplained(
        self, below: Floats, known: Floats, blanks: Floats, tested: Bools
    ) -> tuple[Bools, Floats]:
        """Fit one mixture to all columns, and set aside those that fit worst until it explains the rest.

        A mixture for each column would let a test in other units pass for a table of the healthy.
        """
        fitting = tested.copy()
        while True:
            mixture = self._mixture(below, known * fitting)
            excess = np.abs(below - self.below @ mixture).max(axis=1) - self._tolerances(
                known, mixture, blanks
            )
            worst = excess.max(where=fitting, initial=0.0)
            if worst <= 0:
                return tested & ~fitting & (excess > 0), mixture
            fitting &= excess < worst * 0.9

    def _mixture(self, below: Floats, known: Floats) -> Floats:
        """The classes' shares that fit best by least squares, with each column weighed by its results."""
        if not known.any():
            return np.asarray(self.patients / self.patients.sum())
        # With shares that add up to 1, the residual is (classes − table) @ shares.
        gaps = (self.below - below[:, :, None]) * np.sqrt(known / known.sum())[:, None, None]
        gaps = gaps.reshape(-1, len(self.patients))
        shares = nnls(np.vstack([gaps, np.ones(len(self.patients))]), np.append(np.zeros(len(gaps)), 1.0))[0]
        return np.asarray(shares / shares.sum())

    def _tolerances(self, known: Floats, mixture: Floats, unusual_blanks: Floats) -> Floats:
        """The distance that each column may have. Its chance part is the Dvoretzky-Kiefer-Wolfowitz bound."""
        in_training = (mixture**2 / np.maximum(self.filled * self.patients, 1)).sum(axis=1)
        error = np.sqrt(self.rows_each / np.maximum(known, 1) + in_training)
        chance = math.sqrt(math.log(2 * len(known) / _BY_CHANCE) / 2) * error
        return np.asarray(np.maximum(chance, _HARMLESS + _ERRORS * error) + _SELECTED * unusual_blanks)

    def _told(
        self,
        place: int,
        column: Column,
        tally: Counter[float],
        usual: float,
        mixture: Floats,
        tolerance: float,
    ) -> Notice:
        values, counts = np.array(sorted(tally.items())).T
        shares = counts.cumsum() / counts.sum()
        if column.categories is not None:
            here, there = column.categories[int(values[counts.argmax()])], column.categories[int(usual)]
            return Notice.of(
                "shifted-categories", [column.name], here=here, share=counts.max() / counts.sum(), there=there
            )
        typical = {"here": values[np.searchsorted(shares, 0.5)], "there": usual}
        expected = self.below[place] @ mixture

        def distance(factor: float) -> float:
            below = np.append(0, shares)[np.searchsorted(values * factor, self.edges[place], side="right")]
            return float(np.abs(below - expected).max())

        distances = {factor: distance(factor) for each in _FACTORS for factor in (each, 1 / each)}
        factor = next(each for each in distances if distances[each] <= min(distances.values()) + _AS_GOOD)
        if distances[factor] > tolerance:
            return Notice.of("shifted", [column.name], **typical)
        way = "multiplied" if factor > 1 else "divided"
        return Notice.of("other-units", [column.name], way=way, factor=max(factor, 1 / factor), **typical)


def _counts(values: Floats, edges: Floats) -> Floats:
    """For each column, the results at or under each edge, and then all the results."""
    bounds = np.column_stack([edges, np.full(len(edges), np.inf)])
    counts = np.empty(bounds.shape)
    for columns in row_blocks(len(edges), len(values)):
        ordered = np.sort(values.T[columns], axis=1)
        counts[columns] = [
            each.searchsorted(its, "right") for each, its in zip(ordered, bounds[columns], strict=True)
        ]
    return counts


def _tallies(blocks: Blocks, columns: list[int]) -> dict[int, Counter[float]]:
    """Count each column's values, cut to about four digits so that a long table takes no more memory."""
    tallies = {column: Counter[float]() for column in columns}
    for encoded in blocks() if columns else ():
        for column, tally in tallies.items():
            digits, exponents = np.frexp(encoded.values[:, column])
            rounded = np.ldexp(np.round(digits * 2**13) / 2**13, exponents)
            values, counts = np.unique(rounded[~np.isnan(rounded)], return_counts=True)
            tally.update(dict(zip(values.tolist(), counts.tolist(), strict=True)))
    return tallies
