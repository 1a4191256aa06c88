"""Name what would flatter a result: columns that give the label away, and rows that are copies."""

import math

import numpy as np
import pandas as pd

from multialt.arrays import Bools, Floats, Ints, Labels, row_blocks
from multialt.cohort.cells import quoted
from multialt.cohort.ranges import suspect_cells
from multialt.cohort.roles import row_hashes
from multialt.cohort.schema import Schema
from multialt.errors import listed

# Thresholds are on Youden's index, sensitivity + specificity - 1, of the best rule from one column.
_COPIES = 0.87
_BLANKS_PREDICT = 0.3
_MOST_PER_CLASS = 1_000
_MOST_CLASSES = 8
_MOST_NAMED = 5
_MOST_COMPARED, _FINGERPRINTS = 20_000, 200


def cohort_warnings(
    values: Floats, schema: Schema, y: Labels, rows: Ints, groups: Labels | Ints | None
) -> list[str]:
    """Everything in encoded rows that a user should check. `rows` numbers them for the messages."""
    numeric = [place for place, column in enumerate(schema.columns) if column.categories is None]
    numbers = values if len(numeric) == values.shape[1] else values[:, numeric]
    return [
        *label_leaks(values, schema, y),
        *duplicated_rows(values, rows, groups),
        *suspect_cells(numbers, [schema.columns[place].name for place in numeric], rows),
    ]


def label_leaks(values: Floats, schema: Schema, labels: Labels) -> list[str]:
    """Warn of columns whose values nearly copy the label, or whose blanks alone predict it."""
    codes, classes = pd.factorize(labels, sort=True)
    sizes = np.bincount(codes)
    if len(classes) < 2:
        return []
    steps = sizes // _MOST_PER_CLASS + 1
    sample = np.flatnonzero(pd.Series(codes).groupby(codes).cumcount().to_numpy() % steps[codes] == 0)
    values, codes = values[sample], codes[sample]
    names = [quoted(name) for name in schema.names]
    votes = np.zeros(len(names))
    blanks: dict[int, str] = {}
    largest = np.argsort(-sizes, kind="stable")[: 1 if len(classes) == 2 else _MOST_CLASSES]
    members = codes == largest[:, None]
    for code, inside, index in zip(largest, members, _best_rules(values, schema, members), strict=True):
        chance = _by_chance(inside, len(names))
        # One good sign of one disease among several is medicine. It takes two, or a perfect one, to copy.
        votes += (index >= max(_COPIES, chance)) * (1 + (2 * sizes[code] >= len(labels)) + (index > 0.99))
        own, rest = np.isnan(values[inside]).mean(axis=0), np.isnan(values[~inside]).mean(axis=0)
        for place in np.flatnonzero(np.abs(own - rest) >= max(_BLANKS_PREDICT, chance)).tolist():
            shares = f"blank in {own[place]:.0%} of {quoted(classes[code])} and {rest[place]:.0%} of the rest"
            blanks.setdefault(place, f"{names[place]} ({shares})")
    return _worded([names[place] for place in np.flatnonzero(votes >= 2)], list(blanks.values()))


def _by_chance(inside: Bools, columns: int) -> float:
    """An index that the best of so many useless columns passes about once in a hundred cohorts."""
    own, rest = int(inside.sum()), int((~inside).sum())
    hoeffding = math.sqrt(math.log(100 * columns) / 2 * (1 / own + 1 / rest))
    return min(hoeffding, 0.999) if math.comb(own + rest, own) > 200 * columns else math.inf


def _worded(copies: list[str], blanks: list[str]) -> list[str]:
    warnings = []
    if copies:
        warnings.append(
            f"Likely leak: the label is nearly copied by {listed(copies, _MOST_NAMED)}. Leave out with "
            "--ignore, or drop from X, any column that is known only after the diagnosis."
        )
    if blanks:
        warnings.append(
            f"Blanks alone predict the label in {listed(blanks, _MOST_NAMED)}. The result is flattered if "
            "new patients will be tested differently."
        )
    return warnings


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


def fingerprints(values: Floats) -> Ints:
    """A 32-bit hash of each row's measurements, by which a cohort knows its own rows in another."""
    hashes = row_hashes([np.nan_to_num(column, nan=np.inf) for column in values.T])
    return np.asarray(hashes >> np.uint64(32), dtype=np.int64)


def sample_of_fingerprints(values: Floats) -> Ints:
    """Some rows' fingerprints; none if the measurements are so coarse that strangers often share them."""
    found = fingerprints(values[:: len(values) // _MOST_COMPARED + 1])
    distinct = np.unique(found)
    return distinct[: _FINGERPRINTS * (len(distinct) > 0.9 * len(found))]


def duplicated_rows(values: Floats, rows: Ints, groups: Labels | None) -> list[str]:
    """Warn of rows that agree in every measurement, unless they are declared to be one patient's."""
    hashes = pd.DataFrame({"row": row_hashes(list(values.T))})
    is_copy = hashes["row"].duplicated().to_numpy()
    if groups is not None and is_copy.any():
        is_copy = is_copy & ~hashes.assign(patient=groups).duplicated().to_numpy()
    if not is_copy.any():
        return []
    copy = int(is_copy.argmax())
    original = int((hashes["row"] == hashes["row"].iloc[copy]).to_numpy().argmax())
    count = int(is_copy.sum())
    return [
        f"{count:,} duplicated row{'s' * (count > 1)}: row {rows[copy]} has the same measurements as row "
        f"{rows[original]}. If copies are one patient they flatter the result: delete them, or give --id."
    ]
