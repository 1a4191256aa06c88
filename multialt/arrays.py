"""Array types, and the few array helpers that every layer needs."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Labels = NDArray[Any]

_BLOCK_CELLS = 1 << 17  # 1 MB of floats, so that a block stays in the processor's cache


def row_blocks(rows: int, width: int, cells: int = _BLOCK_CELLS) -> list[slice]:
    """Cut `rows` rows of `width` cells each into slices of about `cells` cells."""
    step = max(1, cells // max(1, width))
    return [slice(start, min(start + step, rows)) for start in range(0, max(rows, 1), step)]


def patient_weights(groups: Ints | None, rows: int) -> Floats:
    """Weigh each row 1 / (its patient's row count). `groups` numbers the patients from 0."""
    if groups is None:
        return np.ones(rows)
    return np.asarray(1.0 / np.bincount(groups)[groups])


def groups_of(groups: Ints | None, rows: Ints) -> Ints | None:
    """Number the patients of some rows from 0 again."""
    return None if groups is None else pd.factorize(groups[rows])[0]


def patients_by_class(y: Ints, groups: Ints | None) -> Ints:
    """How many patients have a row of each class."""
    return np.bincount(y if groups is None else np.unique(groups * (y.max() + 1) + y) % (y.max() + 1))


def log_sum_exp(values: Floats) -> Floats:
    """ln Σ exp over the last axis. SciPy's takes 100 µs a call, a tenth of one patient's diagnosis."""
    top = values.max(axis=-1)
    return np.asarray(top + np.log(np.exp(values - top[..., None]).sum(axis=-1)))


def posterior(likelihoods: Floats, shares: Floats) -> Floats:
    """Each class's probability, from log likelihoods on the last axis and the classes' prior `shares`."""
    scores = likelihoods + np.log(shares)
    return np.asarray(np.exp(scores - log_sum_exp(scores)[..., None]))


def column_spread(X: Floats) -> Floats:
    """Each column's standard deviation, or 1 where the column is constant."""
    spread = X.std(axis=0)
    return np.where((X[0] != X).any(axis=0) & (spread > 0), spread, 1.0)


def against_rest(scores: Floats, index: int) -> Floats:
    """Log odds of one class against all the others, from class scores on the last axis."""
    if scores.shape[-1] == 2:
        return np.asarray(scores[..., index] - scores[..., 1 - index])
    return np.asarray(scores[..., index] - log_sum_exp(np.delete(scores, index, axis=-1)))


def for_each_row(tell: Callable[[list[int]], str], *tables: Ints | Bools) -> Labels:
    """The text that `tell` makes of each row of `tables`, side by side. Equal rows are told once."""
    rows = np.column_stack(tables).astype(np.int64)
    if len(rows) == 1:
        return np.array([tell(rows[0].tolist())], dtype=object)
    kinds, distinct = pd.factorize(rows @ _mixers(rows.shape[1]))
    examples = np.empty(len(distinct), dtype=np.intp)
    examples[kinds] = np.arange(len(rows))
    return np.array([tell(row) for row in rows[examples].tolist()], dtype=object)[kinds]


@functools.cache
def _mixers(count: int) -> Ints:
    """Random 64-bit factors, by which unequal rows of small numbers get unequal sums."""
    return fixed_generator().integers(-(2**63), 2**63, count)


def fixed_generator() -> np.random.Generator:
    """The same random numbers on every call, from a seed that no simulated cohort will also have used."""
    return np.random.default_rng(0x6D756C7469616C74)


def row_hashes(columns: list[Floats]) -> NDArray[np.uint64]:
    """Return 64 bits for each row, equal for equal rows."""
    hashes = np.zeros(len(columns[0]), dtype=np.uint64)
    for values in columns:
        hashes ^= (values + 0.0).view(np.uint64)
        hashes ^= hashes >> np.uint64(32)
        hashes *= np.uint64(0x9E3779B97F4A7C15)
    return hashes
