"""Read CSV and its relatives, in blocks."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import repeat, zip_longest
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from multialt.cohort import limits
from multialt.cohort.cells import folded
from multialt.cohort.columns import CODE, columns_of
from multialt.cohort.table import Block, Layout, Request, Row, Table, head_of
from multialt.errors import CohortError

BLOCK_CHARACTERS = 1 << 22
_ENCODING_BYTES = 1 << 20
_DIALECT_CHARACTERS = 8_000
_DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_USUAL_BLANKS = ["", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL"]
_DIGITS = re.compile(r" *[-+]?[0-9.,]*[0-9](?:[eE][-+]?[0-9]+)? *")


def open_delimited(path: Path, request: Request) -> Table:
    """Find a text file's encoding, dialect and header. Its blocks are read as they are asked for."""
    file = _TextFile(path, request.encoding)
    head = file.head()
    layout = Layout.of(head, request, str(path))
    if not request.streaming:
        limits.check_shape(_count_lines(path) - layout.start, len(layout.names), str(path))
    decimals = " and decimal commas" if layout.mark == "," else ""
    found = f"Read as {file.encoding} text with {_DELIMITERS[file.delimiter]} between cells{decimals}."
    blocks = _blocks(file, layout, head[layout.start :], request)
    return Table(layout.names, blocks, layout.mark, [found, *layout.notices])


class _TextFile:
    """A file with its encoding and dialect."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        import clevercsv

        self.path = path
        self.encoding = encoding or _detect_encoding(path)
        with self._open() as stream:
            prefix = stream.read(_DIALECT_CHARACTERS)
        dialect = clevercsv.Detector().detect(prefix.strip("\n") or " ", delimiters=_DELIMITERS)
        self.delimiter: str = (dialect and dialect.delimiter) or ","
        self.quote = "'" if dialect and dialect.quotechar == "'" else '"'
        self._is_escaped = bool(dialect and dialect.escapechar == "\\")
        quote, edge = self.quote, f"{self.delimiter}\\n"
        opening = rf"{quote}(?:(?<![^{edge}]{quote})|(?<=[{edge}] {quote})|(?<=  {quote}))"
        on_one_line = rf"[^{quote}\n]*+(?:{quote}{quote}[^{quote}\n]*+)*+{quote}"
        on_several = rf"[^{quote}]*+(?:{quote}{quote}[^{quote}]*+)*+{quote}(?= *[{edge}])"
        self._opening = re.compile(opening)
        self._quoted = re.compile(f"{opening}(?:{on_one_line}|{on_several})")

    @contextmanager
    def _open(self) -> Iterator[TextIO]:
        try:
            if not codecs.lookup(self.encoding)._is_text_encoding:
                raise LookupError
        except (LookupError, ValueError):
            raise CohortError(
                f"There is no encoding {self.encoding!r}. Give --encoding one such as utf-8 or windows-1250."
            ) from None
        try:
            with self.path.open(encoding=self.encoding) as stream:
                yield stream
        except UnicodeError as error:
            raise CohortError(
                f"{self.path} is not all {self.encoding} text. Name its encoding, such as --encoding "
                "windows-1250, or save it as UTF-8."
            ) from error

    def head(self) -> list[Row]:
        try:
            return list(head_of(row for text, _ in self.pieces(1 << 16) for row in self._rows(text)))
        except csv.Error as error:
            raise CohortError(f"{self.path} is not a table ({error}). Check the file.") from error

    def _rows(self, text: str) -> Iterator[list[str]]:
        return csv.reader(
            io.StringIO(text), delimiter=self.delimiter, quotechar=self.quote, skipinitialspace=True
        )

    def pieces(self, size: int) -> Iterator[tuple[str, list[str]]]:
        """Yield the text in pieces that end between rows, each with its rows less their quoted cells."""
        rows = 0
        with self._open() as stream:
            while text := self._read(stream, size):
                bare = self._quoted.sub("_", text)
                while unclosed := self._opening.search(bare):
                    more = self._read(stream, max(len(bare) - unclosed.start(), 1 << 12))
                    if not more or len(text) > size + limits.ROW_CHARACTERS.most:
                        row = rows + bare.count("\n", 0, unclosed.start()) + 1
                        raise CohortError(f"Row {row} opens a quotation mark that is not closed. Remove it.")
                    text += more
                    bare = self._quoted.sub("_", text)
                lines = bare.split("\n")[:-1]
                rows += len(lines)
                yield text, lines

    def _read(self, stream: TextIO, size: int) -> str:
        start, rest = stream.read(size), stream.readline(limits.ROW_CHARACTERS.most + 1)
        limits.ROW_CHARACTERS.check(len(rest), str(self.path))
        text = (start + rest).lstrip("\ufeff").rstrip("\x1a")
        if "\0" in text:
            raise CohortError(
                f"{self.path} is damaged, or is not {self.encoding} text. Save it again, or give --encoding."
            )
        if self._is_escaped:
            text = re.sub(rf"\\([\\{self.quote}])", lambda found: found[1] * (1 + (found[1] != "\\")), text)
        return text if text.endswith("\n") or not text else text + "\n"


def _detect_encoding(path: Path) -> str:
    import chardet

    with path.open("rb") as stream:
        prefix = stream.read(_ENCODING_BYTES)
    found = chardet.detect(prefix, max_bytes=_ENCODING_BYTES, encoding_era=chardet.EncodingEra.MODERN_WEB)
    if found["encoding"] is None:
        raise CohortError(f"{path} is not a table in a known format. Save it as CSV or xlsx.")
    return found["encoding"].replace("ascii", "utf-8")


def _count_lines(path: Path) -> int:
    feeds = returns = 0
    with path.open("rb") as stream:
        while chunk := stream.read(1 << 18):
            octets = np.frombuffer(chunk, dtype=np.uint8)
            feeds += int(np.count_nonzero(octets == ord("\n")))
            returns += int(np.count_nonzero(octets == ord("\r")))
    return max(feeds, returns)


def _blocks(file: _TextFile, layout: Layout, head: list[Row], request: Request) -> Iterator[Block]:
    width = len(layout.names)
    widths = _right_widths(layout.names, head)
    options = _parser_options(file, layout, head, request)
    above = file.delimiter * (max(widths) - 1) + " \n"  # pandas takes the table's width from its first line
    done = 0
    # Each block costs pandas some time for every column, so a wide table gets larger blocks.
    for text, lines in file.pieces(max(BLOCK_CHARACTERS, min(width * 2_000, 1 << 26))):
        limits.CELLS.check(len(lines) * width, str(file.path))
        skipped = min(max(layout.start - done, 0), len(lines))
        rows = np.arange(done + skipped, done + len(lines)) + 1
        done += len(lines)
        lines = lines[skipped:]
        counts = np.fromiter(map(str.count, lines, repeat(file.delimiter)), int, len(lines)) + 1
        try:
            frame = pd.read_csv(
                io.BytesIO((above + text).encode()), skiprows=range(1, skipped + 1) or None, **options
            )
        except (ValueError, OverflowError) as error:
            raise CohortError(f"{file.path} cannot be read as a table ({error}). Save it again.") from error
        if len(frame) != len(lines):
            raise CohortError(f"{file.path} has quotation marks that do not pair up. Save it again.")
        odd = np.flatnonzero(~np.isin(counts, list(widths))).tolist()
        kept = np.ones(len(lines), dtype=bool)
        kept[[position for position in odd if not lines[position].strip()]] = False
        ragged = {int(rows[at]): int(counts[at]) for at in odd if lines[at].strip(file.delimiter + " ")}
        columns = columns_of(frame)
        for cells in columns[width:]:
            ragged |= dict.fromkeys(rows[pd.notna(cells)].tolist(), len(columns))
        yield Block(columns[:width], rows, ragged).keep(kept)


def _right_widths(names: list[str], head: list[Row]) -> set[int]:
    """The header's width, with or without its unnamed end, and that of rows which all end in a delimiter."""
    named = max((place + 1 for place, name in enumerate(names) if name), default=1)
    usual = Counter(len(row) for row in head if row and not any(row[len(names) :])).most_common(1)
    is_padded = usual and usual[0][1] >= max(2, 0.9 * sum(map(bool, head))) and usual[0][0] > named
    return {*range(named, len(names) + 1), usual[0][0] if is_padded else named}


def _parser_options(file: _TextFile, layout: Layout, head: list[Row], request: Request) -> dict[str, Any]:
    """Let pandas parse the columns that start as plain numbers. It returns as text any that it cannot."""
    width = max(_right_widths(layout.names, head))
    wanted = set(map(folded, request.texts))
    starts = dict(enumerate(zip_longest(*head, fillvalue="")))
    texts = {
        place
        for place, name in enumerate(layout.names)
        if folded(name) in wanted
        or not any(map(_DIGITS.fullmatch, starts.get(place, ())))
        or CODE.search("\n".join(starts[place]))
    }
    return {
        "sep": file.delimiter,
        "quotechar": file.quote,
        "decimal": layout.mark or ".",
        "header": 0,
        "names": list(range(width)),
        "usecols": list(range(width)),
        "index_col": False,
        "dtype": dict.fromkeys(texts, object),
        "na_values": {place: [""] if place in texts else _USUAL_BLANKS for place in range(width)},
        "keep_default_na": False,
        "skip_blank_lines": False,
        "skipinitialspace": True,
        "low_memory": False,
    }
