"""Replace the codes in a column: by blanks, or by what a model calls them."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from multialt.schema.cells import as_text, folded, read_number
from multialt.schema.columns import Cells, Tally, holds_numbers


def without_codes(cells: Cells, missing: Iterable[float | str]) -> Cells:
    """Blank the cells that hold one of the `missing` codes, however it is spelt."""
    if holds_numbers(cells):
        codes = [key for key in map(_key, missing) if isinstance(key, float)]
        return np.where(np.isin(cells, np.array(codes, dtype=float)), np.nan, cells)
    return recoded(cells, dict.fromkeys(map(as_text, missing)))


def recoded(cells: Cells, meanings: Mapping[str, object]) -> Cells:
    """Replace each cell that `meanings` has. An exact spelling comes first, as in `Aa` beside `aa`."""
    tally = Tally(cells)
    forgiving = {_key(code): meaning for code, meaning in meanings.items()}
    distinct = [meanings.get(as_text(cell), forgiving.get(_key(cell), cell)) for cell in tally.cells]
    replaced = tally.spread(distinct, None, object)
    return pd.Categorical(replaced) if isinstance(cells, pd.Categorical) else replaced


def _key(cell: object) -> float | str:
    number = None if isinstance(cell, bool) else read_number(cell)
    return folded(cell) if number is None or number.is_limit else number.value(".")
