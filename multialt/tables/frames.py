"""Turn what a Python user passes into a raw table. Whatever names its columns is never read by position."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.utils.validation import check_array

from multialt.arrays import Labels
from multialt.errors import CohortError, listed
from multialt.schema.cells import quoted, tidy
from multialt.schema.columns import Cells
from multialt.schema.raw import RawTable

_FEW_ROWS = 8  # up to here, one array of objects is had sooner than an array for each column
_MANY_COLUMNS = 50
_MANY_ROWS = 2_000  # beyond this, copying a column costs more than making a Series of it


def table_of(frame: pd.DataFrame) -> RawTable:
    """Take a DataFrame as a table whose rows are numbered from 1."""
    return RawTable(_names_of(frame), columns_of(frame), np.arange(1, len(frame) + 1))


def patients_of(frame: pd.DataFrame) -> RawTable:
    """Take a DataFrame of patients, each of whom may have been written down by someone else."""
    columns = _as_objects(frame).T if len(frame) <= _FEW_ROWS else columns_of(frame)
    return RawTable(_names_of(frame), columns, np.arange(1, len(frame) + 1), mark=None)


def _as_objects(frame: pd.DataFrame) -> Labels:
    """With columns of text, pandas gives one row three times as fast as it converts the whole frame."""
    if len(frame) == 1 and frame.shape[1] < _MANY_COLUMNS and (row := frame.iloc[0]).dtype == object:
        return row.to_numpy()[None]
    return frame.to_numpy(dtype=object)


def columns_of(frame: pd.DataFrame) -> list[Cells]:
    """Return each column as an array of numbers, of text or of objects."""
    if frame.shape[1] < _MANY_COLUMNS or len(frame) > _MANY_ROWS:
        return [_cells_of(column) for _, column in frame.items()]
    are_floats = [dtype == np.float64 for dtype in frame.dtypes.tolist()]
    floats = iter((frame if all(are_floats) else frame.loc[:, are_floats]).to_numpy().T)  # no Series for each
    return [
        next(floats) if is_float else _cells_of(frame.iloc[:, place])
        for place, is_float in enumerate(are_floats)
    ]


def _cells_of(column: "pd.Series[Any]") -> Cells:
    dtype = column.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "fiubO":
        return column.to_numpy()
    if isinstance(dtype, pd.StringDtype | pd.CategoricalDtype):
        return column.array
    if dtype.kind == "f" or (dtype.kind in "iu" and not (column.abs() > 2**53).any()):
        return column.to_numpy(dtype=float, na_value=np.nan)
    return column.to_numpy(dtype=object)


def _names_of(frame: pd.DataFrame) -> list[str]:
    return _tidied(tuple(np.asarray(frame.columns).tolist()))


@lru_cache(maxsize=8)
def _tidied(names: tuple[object, ...]) -> list[str]:
    return [tidy(name) for name in names]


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
