"""Find the columns that give the label away."""

import math

import numpy as np
import pandas as pd

from multialt.arrays import Bools, Floats, Ints, Labels, row_blocks
from multialt.notices import Notice
from multialt.schema.cells import quoted
from multialt.schema.schema import Schema

# Thresholds are on Youden's index, sensitivity + specificity - 1, of the best rule from one column.
_COPIES = 0.87
_BLANKS_PREDICT = 0.3
_MOST_PER_CLASS = 1_000
_MOST_CLASSES = 8
_PURE = 0.97  # of the rows with a flag that are of one class, and of that class's rows that have some flag
_MOST_FLAGS = 8


def label_leaks(values: Floats, schema: Schema, codes: Ints, classes: Labels) -> list[Notice]:
    """Warn of columns whose values nearly copy the label, or whose blanks alone predict it."""
    sizes = np.bincount(codes)
    if len(classes) < 2:
        return []
    steps = sizes // _MOST_PER_CLASS + 1
    sample = np.flatnonzero(pd.Series(codes).groupby(codes).cumcount().to_numpy() % steps[codes] == 0)
    values, codes = values[sample], codes[sample]
    names = schema.names
    votes = np.zeros(len(names))
    blanks: dict[int, str] = {}
    largest = np.argsort(-sizes, kind="stable")[: 1 if len(classes) == 2 else _MOST_CLASSES]
    members = codes == largest[:, None]
    for code, inside, index in zip(largest, members, _best_rules(values, schema, members), strict=True):
        chance = _by_chance(inside, len(names))
        # One good sign of one disease among several is medicine. It takes two, or a perfect one, to copy.
        votes += (index >= max(_COPIES, chance)) * (1 + (2 * sizes[code] >= sizes.sum()) + (index > 0.99))
        own, rest = np.isnan(values[inside]).mean(axis=0), np.isnan(values[~inside]).mean(axis=0)
        for place in np.flatnonzero(np.abs(own - rest) >= max(_BLANKS_PREDICT, chance)).tolist():
            shares = f"blank in {own[place]:.0%} of {quoted(classes[code])} and {rest[place]:.0%} of the rest"
            blanks.setdefault(place, f"{quoted(names[place])} ({shares})")
    leaks = np.flatnonzero(votes >= 2)
    flags = [] if len(leaks) else _flags_that_copy(values, codes)
    notices = [
        Notice.of("leak", [names[place] for place in leaks]),
        Notice.of("split-leak", [names[place] for place in flags]),
        Notice.of("telling-blanks", [names[place] for place in blanks], shares=list(blanks.values())),
    ]
    return [notice for notice in notices if notice.columns]


def _flags_that_copy(values: Floats, codes: Ints) -> list[int]:
    """Find a few two-valued columns, such as kinds of a disease, of which nobody in one class has any.

    Nearly everybody else has one. Each must avoid that class beyond chance.
    """
    lowest = values == np.fmin.reduce(values)
    highest = values == np.fmax.reduce(values)
    places = np.flatnonzero(np.all(lowest | highest | np.isnan(values), axis=0))
    flags = np.hstack([lowest[:, places], highest[:, places]])
    raised = flags.sum(axis=0)
    for code in np.argsort(-np.bincount(codes))[:_MOST_CLASSES]:
        others = codes != code
        hits = flags[others].sum(axis=0)
        is_beyond_chance = others.mean() ** hits * flags.shape[1] < 0.05
        telling = np.flatnonzero((hits >= _PURE * raised) & is_beyond_chance)
        left = flags[others][:, telling]
        chosen: list[int] = []
        while left.any() and len(chosen) < _MOST_FLAGS:
            best = left.sum(axis=0).argmax()
            chosen.append(int(places[telling[best] % len(places)]))
            left = left[~left[:, best]]
            if len(left) <= (1 - _PURE) * others.sum() and len(chosen) > 1:
                return sorted(chosen)
    return []


def _by_chance(inside: Bools, columns: int) -> float:
    """An index that the best of so many useless columns passes about once in a hundred cohorts."""
    own, rest = int(inside.sum()), int((~inside).sum())
    hoeffding = math.sqrt(math.log(100 * columns) / 2 * (1 / own + 1 / rest))
    return min(hoeffding, 0.999) if math.comb(own + rest, own) > 200 * columns else math.inf


def _best_rules(values: Floats, schema: Schema, members: Bools) -> Floats:
    """For each class and column, the index of the best threshold or set of categories. Blanks are no help."""
    sizes = members.sum(axis=1, keepdims=True)
    weights = np.where(members, 1 / sizes, -1 / (len(values) - sizes))
    index = np.zeros((len(members), values.shape[1]))
    for part in row_blocks(values.shape[1], members.size):
        order = np.argsort(values.T[part], axis=1)
        ordered = np.take_along_axis(values.T[part], order, axis=1)
        below = np.cumsum(np.where(np.isnan(ordered), 0, weights[:, order]), axis=-1)
        is_cut = ordered[:, 1:] > ordered[:, :-1]
        index[:, part] = np.max(np.abs(below[..., :-1] - below[..., -1:] / 2) * is_cut, axis=-1)
    for place, column in enumerate(schema.columns):
        if column.categories is not None:
            known = ~np.isnan(values[:, place])
            codes = values[known, place].astype(int)
            is_repeated = np.bincount(codes) > 1
            index[:, place] = [
                np.abs(np.bincount(codes, own[known])[is_repeated]).sum() / 2 for own in weights
            ]
    return index
