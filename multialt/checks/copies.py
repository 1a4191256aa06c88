"""Exact copies, told from the ties that coarse measurements make by chance."""

import numpy as np
from scipy.special import pdtrc

from multialt.arrays import Floats, Ints, fixed_generator, row_blocks

_PROBES = 24  # tied rows that are compared with every other row
_EXCESS = 2  # copies are at least this many times as common as chance ties
_SIGNIFICANCE = 0.01
_FEWEST_PATTERNS = 16  # that so many all occur an even number of times has a chance of 1 in 65,000


def find_copies(values: Floats, y: Ints, leaders: Ints) -> Ints:
    """For each row, the first row that it copies, or itself. `leaders` is the first row of its patient."""
    originals = np.arange(len(values))
    keys = fingerprints(values)
    if np.diff(np.sort(keys)).all():
        return originals
    _, first, pattern, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    tied = np.unique(pattern[leaders != leaders[first[pattern]]])
    if not len(tied):
        return originals
    heads = np.flatnonzero(leaders == originals)
    originals[heads] = heads[_whole_repeats(pattern[heads] * (int(y.max()) + 1) + y[heads])]
    tied = tied[np.argsort(first[tied])]
    shares = _value_shares(values, first[tied], counts[tied])
    chance = np.log(len(values)) + np.log(shares).sum(axis=1)

    # Related columns tie more often than that. The nearest miss shows how often.
    suspects = _beyond_chance(chance, len(first))
    if not len(suspects):
        return originals
    probes = suspects[np.unique(np.linspace(0, len(suspects) - 1, _PROBES).astype(int))]
    misses = _nearest_misses(values, first[tied[probes]], shares[probes], keys)
    chance = np.maximum(chance, np.interp(chance, chance[probes], misses))
    copied = tied[_beyond_chance(chance, len(first))]
    return np.where(np.isin(pattern, copied), first[pattern], originals)


def _whole_repeats(patterns: Ints) -> Ints:
    """Each row's original, if the whole table is there several times over. This shows in coarse data too."""
    originals = np.arange(len(patterns))
    counts = np.bincount(patterns)
    times = np.gcd.reduce(counts)
    if times > 1 and np.count_nonzero(counts) >= _FEWEST_PATTERNS:
        alike = np.argsort(patterns, kind="stable").reshape(-1, times)
        originals[alike] = alike[:, :1]
    return originals


def fingerprints(values: Floats) -> Ints:
    """64 bits for each row, equal for equal rows."""
    factors = fixed_generator().integers(1 << 63, size=values.shape[1], dtype=np.uint64) * 2 + 1
    keys = np.empty(len(values), dtype=np.uint64)
    for block in row_blocks(*values.shape):
        bits = np.where(np.isnan(values[block]), np.nan, values[block] + 0.0).view(np.uint64)  # -0.0 is 0.0
        bits ^= bits >> 32
        bits *= factors
        bits ^= bits >> 32
        keys[block] = bits @ factors
    return keys


def _value_shares(values: Floats, rows: Ints, counts: Ints) -> Floats:
    """The chance that a stranger has each value of `rows`, which occur `counts` times.

    It is 1 for a blank, and for a floor such as zero or a detection limit: whole rows of those are common.
    """
    shares = np.ones((len(rows), values.shape[1]))
    for index, column in enumerate(values.T):
        distinct, often = np.unique(column, return_counts=True)
        place = np.searchsorted(distinct, column[rows])
        has_floor = len(distinct) > 2 and often[0] == often.max() > np.median(often)
        telling = ~np.isnan(column[rows]) & ((place > 0) | (not has_floor))
        others = (often[place] - counts + 1) / len(values)
        shares[telling, index] = np.maximum(others, 1 / len(distinct))[telling]
    return shares


def _nearest_misses(values: Floats, rows: Ints, shares: Floats, keys: Ints) -> Floats:
    """For each of `rows`, ln of the chance that its likest stranger would match in the other columns too."""
    misses = np.full(len(rows), -np.inf)
    for block in row_blocks(*values.shape):
        for index, row in enumerate(rows):
            chances = (values[block] != values[row]) @ np.log(shares[index])
            misses[index] = chances.max(where=keys[block] != keys[row], initial=misses[index])
    return misses


def _beyond_chance(chance: Floats, patterns: int) -> Ints:
    """The most ties, least likely first, that chance cannot explain among so many distinct rows.

    `chance` is ln of the number of strangers that each would be expected to tie with.
    """
    order = np.argsort(chance, kind="stable")
    expected = _EXCESS * patterns * np.exp(chance[order])
    too_many = np.flatnonzero(pdtrc(np.arange(len(order)), expected) < _SIGNIFICANCE)
    return order[: too_many.max(initial=-1) + 1]
