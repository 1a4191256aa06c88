"""Order the measurements, so that each adds the most to those before it: forward least squares on ranks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from multialt.arrays import Floats, Ints, groups_of, patient_weights
from multialt.cohort.cohort import Cohort
from multialt.model.prices import Prices
from multialt.numerics.sampling import sample_patients

_MOST_ROWS = 20_000
_MOST_CATEGORIES = 20  # the rarer ones of a column share the reference
_RIDGE = 1e-3  # of a column's own variance: what little a near copy has left is not worth a place
_FREE = 1e-9  # stands in for a price of 0


@dataclass(eq=False)
class _Candidates:
    """The measurements that are coded in equally many columns, less what the chosen ones explain.

    `coded` has the shape (n_measurements, n_rows, width).
    """

    places: Ints
    coded: Floats

    @property
    def width(self) -> int:
        return int(self.coded.shape[2])

    def gains(self, targets: Floats) -> Floats:
        """The sum of squares that each would explain, beyond what as many columns of noise would."""
        transposed = self.coded.transpose(0, 2, 1)
        gram = transposed @ self.coded + _RIDGE * np.eye(self.width)
        cross = transposed @ targets
        explained = (cross * np.linalg.solve(gram, cross)).sum(axis=(1, 2))
        return np.asarray(explained - self.width * np.square(targets).sum() / len(targets))


@dataclass(eq=False)
class _Regression:
    """The classes' indicators, each of length 1, so that a rare disease counts as much as a common one."""

    targets: Floats
    candidates: list[_Candidates]

    @classmethod
    def of(cls, cohort: Cohort) -> Self:
        rows = sample_patients(cohort.y, cohort.groups, _MOST_ROWS)
        weights = patient_weights(groups_of(cohort.groups, rows), len(rows))
        by_width = defaultdict[int, dict[int, Floats]](dict)
        for place, coded in enumerate(_coded(cohort.values[rows], cohort.schema.levels)):
            by_width[coded.shape[1]][place] = coded
        candidates = [
            _Candidates(np.array(list(alike)), _standardised(np.stack(list(alike.values())), weights))
            for alike in by_width.values()
        ]
        indicators = np.eye(len(cohort.classes))[cohort.y[rows]]
        return cls(_standardised(indicators, weights), candidates)

    def gains(self) -> Floats:
        gains = np.empty(sum(len(each.places) for each in self.candidates))
        for each in self.candidates:
            gains[each.places] = each.gains(self.targets)
        return gains

    def add(self, place: int) -> None:
        """Take what this measurement explains out of the targets and of every other."""
        home = next(each for each in self.candidates if place in each.places)
        chosen = home.coded[home.places == place][0]
        inverse = np.linalg.solve(chosen.T @ chosen + _RIDGE * np.eye(home.width), chosen.T)
        self.targets -= chosen @ (inverse @ self.targets)
        for each in self.candidates:
            each.coded -= chosen @ (inverse @ each.coded)


def ordered(cohort: Cohort, count: int, first: Sequence[str] = (), prices: Prices | None = None) -> list[str]:
    """Name the best `count` measurements, starting with `first`. With `prices`, best is for the money."""
    names = cohort.schema.names
    regression = _Regression.of(cohort)
    forced = [names.index(name) for name in first if name in names]
    chosen: list[int] = []
    while len(chosen) < min(count, len(names)):
        if forced:
            place = forced.pop(0)
        else:
            worth = regression.gains()
            if prices is not None:
                added = _added_prices(prices, names, chosen)
                worth = np.where(worth > 0, worth / added, worth * added)
            worth[chosen] = -np.inf
            place = int(worth.argmax())
        chosen.append(place)
        regression.add(place)
    return [names[place] for place in chosen]


def price_of(prices: Prices, panel: Sequence[str]) -> float:
    """What one patient's panel costs, a shared cost being paid once."""
    return float(prices.spent(pd.Index(prices.names).isin(panel)[None])[0])


def _added_prices(prices: Prices, names: list[str], chosen: list[int]) -> Floats:
    priced = pd.Index(prices.names)
    held = priced.isin([names[place] for place in chosen])
    return np.asarray(np.maximum(prices.next(held[None])[0, priced.get_indexer(pd.Index(names))], _FREE))


def _coded(values: Floats, levels: Ints) -> list[Floats]:
    """Each number as its rank and each category as indicators. A blank stays NaN."""
    ranks = pd.DataFrame(values).rank().to_numpy()
    return [
        _indicators(values[:, place]) if count else ranks[:, [place]] for place, count in enumerate(levels)
    ]


def _indicators(codes: Floats) -> Floats:
    known = ~np.isnan(codes)
    counts = np.bincount(codes[known].astype(np.intp), minlength=2)
    commonest = np.argsort(-counts, kind="stable")[:-1][:_MOST_CATEGORIES]
    return np.where(known[:, None], codes[:, None] == commonest, np.nan)


def _standardised(columns: Floats, weights: Floats) -> Floats:
    """Centre and weigh the rows, which are the last axis but one, to length 1. A blank becomes the mean."""
    known = ~np.isnan(columns)
    filled = np.where(known, columns, 0.0)
    means = (weights @ filled) / np.maximum(weights @ known, 1e-12)
    centred = (filled - means[..., None, :]) * known * np.sqrt(weights)[:, None]
    lengths = np.linalg.norm(centred, axis=-2, keepdims=True)
    return np.asarray(centred / np.where(lengths > 1e-6, lengths, 1.0))
