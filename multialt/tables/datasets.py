"""Read Parquet, SPSS, Stata, SAS and ARFF files, whose columns come named and typed."""

import io
import re
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path
from typing import Any

import pandas as pd

from multialt.errors import import_extra
from multialt.notices import Notice
from multialt.schema.cells import NO_NUMBER, folded, tidy
from multialt.schema.names import name_key
from multialt.tables import limits
from multialt.tables.frames import table_of
from multialt.tables.table import Request, Table
from multialt.tables.text_file import encoding_of

_BATCH_ROWS = 1_000
# Display formats of Stata, SPSS and SAS. pyreadstat knows only the commonest spellings of each.
_MOMENT_FORMAT = re.compile(r"%-?t[cC]|DATETIME|DATEAMPM|[BE]8601D[TZ]|YMDHMS")
_DATE_FORMAT = re.compile(r"%-?[td]|\w?DATE|MOYR|QYR|WKYR|DDMMYY|MMDDYY|YY[MQ]|M\w+YY|W\w+DAT[EX]|[BE]8601DA")


def open_parquet(path: Path, request: Request) -> Table:
    with import_extra("pyarrow.parquet", "parquet").ParquetFile(path) as file:
        limits.check_shape(file.metadata.num_rows, file.metadata.num_columns, request.name)
        # The declared sizes are of encoded pages, in which one long text may stand for a million cells.
        for size in accumulate(batch.nbytes for batch in file.iter_batches(_BATCH_ROWS)):
            limits.FILE_MEGABYTES.check(size / 1e6, f"{request.name}, unpacked,")
        frame = file.read().to_pandas(integer_object_nulls=True)
    if any(frame.index.names) or frame.index.inferred_type == "string":  # pandas' index names the patients
        frame = frame.reset_index(allow_duplicates=True)
    return _opened(frame, "Parquet")


def open_arff(path: Path, request: Request) -> Table:
    from scipy.io.arff import loadarff

    text = path.read_text(encoding_of(path, request))
    header, mark, data = re.split(r"(?im)^(@data)", text, maxsplit=1)
    records, about = loadarff(
        io.StringIO(header + mark + data.replace("'", '"'))
    )  # SciPy expects these quotes
    limits.check_shape(len(records), len(about.names()), request.name)
    frame = pd.DataFrame(records)
    for name, kind in zip(about.names(), about.types(), strict=True):
        if kind == "nominal":
            frame[name] = pd.Categorical(records[name].astype(str))
    return _opened(frame, "ARFF")


def labelled(kind: str, function: str) -> Callable[[Path, Request], Table]:
    """The opener for a statistical package's files, which that `function` of pyreadstat reads."""

    def open_labelled(path: Path, request: Request) -> Table:
        read = getattr(import_extra("pyreadstat", "stats"), function)
        about = read(str(path), metadataonly=True, encoding=request.encoding)[1]
        limits.check_shape(about.number_rows or 0, about.number_columns, request.name)
        formats = [each for each in about.original_variable_types.values() if each]
        frame = read(
            str(path),
            encoding=request.encoding,
            extra_datetime_formats=list(filter(_MOMENT_FORMAT.match, formats)),
            extra_date_formats=[each for each in formats if _DATE_FORMAT.match(each)],
        )[0]
        for name, labels in about.variable_value_labels.items():
            frame[name] = _with_value_labels(frame[name], labels, request)
        return _opened(frame, f"{kind}, with its labels", about.column_names_to_labels)

    return open_labelled


def _with_value_labels(codes: "pd.Series[Any]", labels: dict[Any, str], request: Request) -> list[Any]:
    """Give categories their labels. A scale with a label at each end, or on one special code, is numbers."""
    key = name_key(codes.name)
    distinct = codes.dropna().unique()
    is_scale = sum(code not in labels for code in distinct) > len(distinct) / 4
    if key in map(name_key, request.numbers) or (is_scale and key not in map(name_key, request.texts)):
        labels = {code: "" for code, label in labels.items() if folded(label) in NO_NUMBER - {"none"}}
    return [labels.get(code, code) for code in codes.tolist()]


def _opened(frame: pd.DataFrame, format: str, labels: dict[str, str | None] | None = None) -> Table:
    table = table_of(frame)
    table.labels = {tidy(name): tidy(label) for name, label in (labels or {}).items() if label}
    return Table(table.names, [table], [Notice.of("read-format", format=format)])
