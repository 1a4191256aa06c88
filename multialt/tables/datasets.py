"""Read Parquet, SPSS and Stata files, whose columns come named and typed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path

import pandas as pd

from multialt.errors import CohortError, MultialtError, import_extra
from multialt.notices import Notice
from multialt.schema.cells import quoted
from multialt.tables import limits
from multialt.tables.frames import table_of
from multialt.tables.table import Request, Table

_BATCH_ROWS = 1_000


def _opened(frame: pd.DataFrame, format: str) -> Table:
    table = table_of(frame)
    return Table(table.names, [table], [Notice.of("read-format", format=format)])


def open_parquet(path: Path, request: Request) -> Table:
    parquet = import_extra("pyarrow.parquet", "parquet")
    with _reading(path, "Parquet"), parquet.ParquetFile(path) as file:
        limits.check_shape(file.metadata.num_rows, file.metadata.num_columns, str(path))
        # The declared sizes are of encoded pages, in which one long text may stand for a million cells.
        for size in accumulate(batch.nbytes for batch in file.iter_batches(_BATCH_ROWS)):
            limits.FILE_MEGABYTES.check(size / 1e6, f"{path}, unpacked,")
        frame = file.read().to_pandas(ignore_metadata=True, integer_object_nulls=True)
        indexes = [name for name in frame.columns if name.startswith("__index_level_")]
        return _opened(frame.drop(columns=indexes), "Parquet")


def open_spss(path: Path, request: Request) -> Table:
    return _open_labelled(path, request, "SPSS", import_extra("pyreadstat", "stats").read_sav)


def open_stata(path: Path, request: Request) -> Table:
    return _open_labelled(path, request, "Stata", import_extra("pyreadstat", "stats").read_dta)


def _open_labelled(
    path: Path, request: Request, kind: str, read: Callable[..., tuple[pd.DataFrame, object]]
) -> Table:
    with _reading(path, kind):
        about = vars(read(str(path), metadataonly=True, encoding=request.encoding)[1])
        limits.check_shape(about["number_rows"] or 0, about["number_columns"], str(path))
        frame = read(str(path), encoding=request.encoding)[0]
        for name, labels in about["variable_value_labels"].items():
            # A scale with a label at each end only, or on one special value, is still a number.
            values = frame[name].dropna().unique()
            if sum(value not in labels for value in values) <= len(values) / 4:
                frame[name] = [labels.get(value, value) for value in frame[name].tolist()]
        return _opened(frame, f"{kind}, with its value labels")


@contextmanager
def _reading(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except MultialtError:
        raise
    except Exception as error:  # these libraries raise many unrelated types for a damaged file
        raise CohortError(
            f"{path} is damaged, or is not a {kind} file ({quoted(str(error))}). Save it again."
        ) from error
