"""A text file's encoding and delimiter, and where its rows begin and end."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from multialt.errors import CohortError
from multialt.notices import Notice
from multialt.tables import limits
from multialt.tables.table import Request, named_in

# Of two that fit equally well the earlier is meant, since commas and spaces also stand inside cells.
DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
# Given every encoding, chardet takes a table whose only such characters are ° and µ for Chinese.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_ENCODINGS += ["cp1250", "cp1251", "cp1252", "cp866", "koi8-r"]
_ENCODING_BYTES = 1 << 20
_PIECE_CHARACTERS = 1 << 17
_SAMPLE_LINES = 100


class TextFile:
    """A delimited text file. pandas pads a short row and says nothing, so its rows are measured here."""

    def __init__(self, path: Path, request: Request) -> None:
        self.path = path
        self.name = request.name
        self.encoding = encoding_of(path, request)
        self.has_spaced_quotes = False  # known once `widths` has run
        self._has_bare_returns = False
        sample = list(islice(filter(str.strip, next(self._pieces(), "").split("\n")), _SAMPLE_LINES))
        self.delimiter = max(DELIMITERS, key=lambda delimiter: _fit(sample, delimiter, request))

    def rows(self) -> Iterator[list[str]]:
        lines = (line for text in self._pieces() for line in text.split("\n"))
        for number, line in enumerate(lines, 1):
            yield self._row(number, line, lines)

    def widths(self) -> Iterator[list[int]]:
        """Yield the number of cells in each row, many at a time. Only rows that need it are parsed."""
        others = bytes(set(range(256)) - set(f"{self.delimiter}\n".encode()))
        pieces = self._pieces()
        done = 0
        for text in pieces:
            if self.delimiter == " " or '"' in text:
                widths = self._quoted_widths(deque(text.split("\n")), pieces, done)
            else:
                delimiters = text.encode(errors="replace").translate(None, others)
                widths = [len(line) + 1 for line in delimiters.split(b"\n")]
            done += len(widths)
            yield widths

    @contextmanager
    def for_pandas(self) -> Iterator[Path | TextIO]:
        """Give the path, which pandas reads in parallel, unless `widths` met bare CRs, which it miscounts."""
        with self.path.open(encoding=self.encoding) as stream:
            yield stream if self._has_bare_returns else self.path.resolve()

    def _quoted_widths(self, lines: deque[str], pieces: Iterator[str], done: int) -> list[int]:
        def later() -> Iterator[str]:
            for text in chain([None], pieces):
                lines.extend(() if text is None else text.split("\n"))
                while lines:
                    yield lines.popleft()

        widths: list[int] = []
        while lines:
            line = lines.popleft()
            if self.delimiter == " " or _quotes_matter(line, self.delimiter):
                widths.append(len(self._row(done + len(widths) + 1, line, later())))
            else:
                widths.append(line.count(self.delimiter) + 1)
        return widths

    def _row(self, number: int, first: str, later: Iterator[str]) -> list[str]:
        """Parse the row that starts with `first`. A quoted cell may go on in the `later` lines."""
        taken = []

        def lines() -> Iterator[str]:
            for line in chain([first], later):
                taken.append(line)
                yield line + "\n"
            raise csv.Error

        try:
            cells = next(_reader(lines(), self.delimiter))
        except csv.Error:
            raise CohortError(Notice.of("open-quote", rows=[number], file=self.name)) from None
        if len(taken) > 1 and _swallows_rows(taken, cells, self.delimiter):
            raise CohortError(Notice.of("stray-quotes", rows=[number], file=self.name))
        return cells

    def _pieces(self) -> Iterator[str]:
        """Yield whole lines, many at a time."""
        try:
            with self.path.open(encoding=self.encoding) as stream:
                while start := stream.read(_PIECE_CHARACTERS):
                    rest = stream.readline(limits.ROW_CHARACTERS.most + 1)
                    limits.ROW_CHARACTERS.check(len(rest), self.name)
                    text = start + rest
                    if "\0" in text:
                        raise CohortError(Notice.of("nul", file=self.name, encoding=self.encoding))
                    self.has_spaced_quotes |= '"' in text and ' "' in text
                    yield text.removeprefix("\ufeff").removesuffix("\n")
                self._has_bare_returns = "\r" in (stream.newlines or ()) and stream.newlines != "\r\n"
        except UnicodeError as error:
            raise CohortError(Notice.of("other-encoding", file=self.name, encoding=self.encoding)) from error


def _reader(lines: Iterator[str], delimiter: str) -> Iterator[list[str]]:
    if delimiter == " ":
        lines = (line.expandtabs(1).strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _quotes_matter(line: str, delimiter: str) -> bool:
    parts = line.split('"')
    return len(parts) % 2 == 0 or delimiter in "".join(parts[1::2])


def _swallows_rows(lines: list[str], cells: list[str], delimiter: str) -> bool:
    """Tell stray quotation marks that pair up across rows from a note of several lines.

    The cell then holds delimiters that are not punctuation: most of a row's, or some between even lines.
    """
    spanning = "".join(cell for cell in cells if "\n" in cell)
    swallowed = len(re.findall(re.escape(delimiter) + r"(?! \D)", spanning))
    counts = [line.count(delimiter) for line in lines]
    if counts[0] == counts[-1] > 0 and (swallowed or spanning.isspace()):
        return True
    most = max(len(cells) // 2, 2)
    return swallowed >= most and sum(count >= most for count in counts) > 1


def _fit(sample: list[str], delimiter: str, request: Request) -> tuple[bool, bool, bool, int]:
    """How well a delimiter makes a table of some lines: one that has the wanted columns, and even rows."""
    try:
        rows = [next(_reader(iter([line]), delimiter)) for line in sample]
    except csv.Error:  # a wide row, left whole, is too long for one cell
        rows = []
    uses = Counter(len(row) for row in rows if len(row) > 1)
    if 3 * uses.total() <= len(rows):
        return False, False, delimiter == ",", 0
    width = max(uses, key=lambda width: (uses[width], width))
    first = next(row for row in rows if len(row) == width)
    is_named = any(named_in(row, request.wanted) for row in (rows[0], first) if len(row) > 1)
    return True, is_named, delimiter != " ", uses[width]


def encoding_of(path: Path, request: Request) -> str:
    if request.encoding:
        try:
            return io.TextIOWrapper(io.BytesIO(), encoding=request.encoding).encoding
        except (LookupError, ValueError):
            raise CohortError(Notice.of("no-encoding", encoding=request.encoding)) from None
    import chardet

    with path.open("rb") as stream:
        found = chardet.detect(
            stream.read(_ENCODING_BYTES), max_bytes=_ENCODING_BYTES, include_encodings=_ENCODINGS
        )
    if found["encoding"] is None:
        raise CohortError(f"{request.name} is not a table in a known format. Save it as CSV or xlsx.")
    return found["encoding"].lower().replace("ascii", "utf-8")
