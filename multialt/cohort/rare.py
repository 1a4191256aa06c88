"""A category that few patients have could point to them, so it is neither learnt nor named."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from multialt.arrays import Floats, Ints
from multialt.schema.cells import as_text
from multialt.schema.numbers import UNREADABLE
from multialt.schema.schema import Column, Schema

FEWEST_OF_A_CATEGORY = 5
NEARLY_CONSTANT = "only one value is shared by five patients"
TOO_FEW = "no value is shared by five patients"


def as_seen(column: Column, values: Floats, groups: Ints | None, is_declared: bool) -> Column:
    """The column as these rows may teach it. Numbers that do not vary become one category, or none."""
    if column.categories is None:
        highest = np.fmax.reduce(values)
        if np.fmin.reduce(values) < highest or highest == UNREADABLE:  # the latter is refused later
            return column
    known = ~np.isnan(values)
    seen, codes = np.unique(values[known], return_inverse=True)
    if groups is not None and len(seen):
        codes = np.unique(groups[known] * len(seen) + codes) % len(seen)
    if not is_declared:
        seen = seen[np.bincount(codes) >= FEWEST_OF_A_CATEGORY]
    if column.categories is None:
        return replace(column, categories=list(map(as_text, seen)))
    return replace(column, categories=[column.categories[int(code)] for code in seen])


def schema_of(
    columns: list[Column], values: list[Floats], groups: Ints | None, declared: Collection[str]
) -> Schema:
    """The columns that vary and those that do not, each with only the categories that may be learnt."""
    seen = [
        as_seen(column, cells, groups, column.name in declared)
        for column, cells in zip(columns, values, strict=True)
    ]
    varying = [column for column in seen if column.categories is None or len(column.categories) > 1]
    constants = [column for column in seen if column.categories is not None and len(column.categories) == 1]
    return Schema(varying, constants)
