"""Turn what a Python user passes into a DataFrame. Whatever names its columns is never read by position."""

from collections.abc import Mapping, Sequence
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.utils.validation import check_array

from multialt.cohort.cells import quoted
from multialt.errors import CohortError, listed


def as_frame(X: Any, names: ArrayLike | None = None) -> pd.DataFrame:
    """Named columns keep their names. An array's get `names`, or else x0, x1 and so on."""
    if isinstance(X := with_names(X), pd.DataFrame):
        return X
    if isinstance(X, np.ma.MaskedArray):  # scikit-learn would read what lies under the mask
        X = np.where(X.mask, np.nan, X.data.astype(object))
    cells = check_array(X, dtype=None, ensure_all_finite=False)
    try:
        cells = cells.astype(float, copy=False)
    except ValueError:  # text: the schema reads it column by column
        cells = cells.astype(object)
    columns = [f"x{index}" for index in range(cells.shape[1])] if names is None else list(np.asarray(names))
    if len(columns) != cells.shape[1]:
        raise CohortError(
            f"X has {cells.shape[1]} features, but DiagnosticEnsemble is expecting "
            f"{len(columns)} features as input."
        )
    return pd.DataFrame(cells, columns=columns, dtype=cells.dtype, copy=False)


def with_names(X: Any) -> Any:
    """Return `X` as a DataFrame if it names its columns, and otherwise as it is.

    It may be another library's table, a structured array, a dict of columns, or one record or a list of
    them. A record is a dict, a Series or a named tuple.
    """
    if isinstance(X, pd.DataFrame) or issparse(X):  # one sparse format is a dict
        return X
    if isinstance(table := nw.from_native(X, eager_only=True, pass_through=True), nw.DataFrame):
        return pd.DataFrame(  # as an array, a blank among Arrow's categories would turn into one of them
            {c.name: c.to_numpy() if c.dtype.is_numeric() else c.to_list() for c in table.iter_columns()}
        )
    if isinstance(X, pd.Series) and X.index.inferred_type == "integer":  # a column, not a patient
        return X
    if isinstance(X, np.ndarray):
        return pd.DataFrame(X) if X.dtype.names else X
    if isinstance(X, Mapping) and all(map(pd.api.types.is_list_like, X.values())):
        return pd.DataFrame(dict(X))
    if _is_record(X):
        return _of_records([X])
    return _of_records(X) if isinstance(X, Sequence) and any(map(_is_record, X)) else X


def _is_record(row: object) -> bool:
    return isinstance(row, Mapping | pd.Series) or hasattr(row, "_asdict")


def _of_records(rows: Sequence[Any]) -> pd.DataFrame:
    records: list[dict[Any, Any]] = []
    for number, row in enumerate(rows):
        if not _is_record(row):
            raise CohortError(f"Row {number} does not name its values, as others do. Name them all or none.")
        records.append(row._asdict() if hasattr(row, "_asdict") else dict(row))
        if odd := records[-1].keys() ^ records[0].keys():  # a misspelt name is never read as a blank
            raise CohortError(
                f"Only one of rows 0 and {number} has {listed(sorted(map(quoted, odd)))}. "
                "Give every row the same names, with None for a blank."
            )
    return pd.DataFrame(records)
