"""A text file's encoding and dialect, and where its rows begin and end."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from multialt.arrays import Ints
from multialt.errors import CohortError
from multialt.tables import limits

DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
# Given every encoding, chardet takes a table whose only such characters are ° and µ for Chinese.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_ENCODINGS += ["cp1250", "cp1251", "cp1252", "cp866", "koi8-r"]
_ENCODING_BYTES = 1 << 20
_DIALECT_CHARACTERS = 8_000
_PIECE_CHARACTERS = 1 << 18  # stays in the processor's cache


class TextFile:
    """A delimited text file. `dialect` holds the options that csv and pandas both take."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        import clevercsv

        self.path = path
        self._has_bare_returns = False
        self.encoding = _checked(encoding) if encoding else _detect_encoding(path)
        with self._open() as stream:
            prefix = self._read(stream, _DIALECT_CHARACTERS)[: 2 * _DIALECT_CHARACTERS]
        found = clevercsv.Detector().detect(prefix.strip("\n") or " ", delimiters=DELIMITERS)
        self.delimiter: str = (found and found.delimiter) or ","
        self.dialect: dict[str, Any] = {
            "delimiter": self.delimiter,
            "quotechar": "'" if found and found.quotechar == "'" else '"',
            "escapechar": "\\" if found and found.escapechar == "\\" else None,
            "skipinitialspace": False,  # it slows pandas, and matters only before a quote: see _mask
        }
        quote, edge = self.dialect["quotechar"], f"{self.delimiter}\\n"
        opening = rf"{quote}(?:(?<![^{edge}]{quote})|(?<![^{edge}] {quote})(?<= {quote})|(?<=  {quote}))"
        on_one_line = rf"[^{quote}\n]*+(?:{quote}{quote}[^{quote}\n]*+)*+{quote}"
        on_several = rf"[^{quote}]*+(?:{quote}{quote}[^{quote}]*+)*+{quote}(?= *[{edge}])"
        self._opening = re.compile(opening)
        self._quoted = re.compile(f"{opening}(?:{on_one_line}|{on_several})")

    def rows(self) -> Iterator[list[str]]:
        """Yield the rows one by one, which suits only the first few."""
        try:
            for text, _ in self._pieces():
                yield from csv.reader(io.StringIO(text), **self.dialect)
        except csv.Error as error:
            raise CohortError(f"{self.path} is not a table ({error}). Check the file.") from error

    def widths(self) -> Iterator[Ints]:
        """Yield the number of cells in each row. pandas would pad a short row and say nothing."""
        for _, bare in self._pieces():
            octets = np.frombuffer(bare.encode(errors="replace"), dtype=np.uint8)
            ends = np.flatnonzero(octets == ord("\n"))
            # One bit for each delimiter. Those before a row's end are the bits of all words up to its own,
            # less the higher bits of that word.
            bits = np.packbits(octets == ord(self.delimiter), bitorder="little")
            words = np.append(bits, np.zeros(8 - len(bits) % 8, dtype=np.uint8)).view("<u8")
            word, bit = ends >> 6, (ends & 63).astype(np.uint64)
            before = np.bitwise_count(words).cumsum(dtype=int)[word] - np.bitwise_count(words[word] >> bit)
            yield np.diff(before, prepend=0) + 1

    @contextmanager
    def for_pandas(self) -> Iterator[Path | TextIO]:
        """Give the path, which pandas reads in parallel, unless `widths` met bare CRs, which it miscounts."""
        with self._open() as stream:
            yield stream if self._has_bare_returns else self.path.resolve()

    def _pieces(self) -> Iterator[tuple[str, str]]:
        """Yield the text in pieces that end between rows, each also with its quoted cells masked."""
        done = 0
        with self._open() as stream:
            while text := self._read(stream, _PIECE_CHARACTERS):
                bare, unclosed = self._mask(text)
                while unclosed:
                    more = self._read(stream, len(bare) - unclosed.start())
                    if not more or len(text) > limits.ROW_CHARACTERS.most:
                        raise self._unclosed(done, bare[: unclosed.start()])
                    text += more
                    bare, unclosed = self._mask(text)
                done += 1
                yield text, bare

    def _mask(self, text: str) -> tuple[str, re.Match[str] | None]:
        if self.dialect["escapechar"]:
            text = re.sub(r"(?s)\\.", "_", text)
        if self.dialect["quotechar"] not in text:
            return text, None
        self.dialect["skipinitialspace"] |= " " + self.dialect["quotechar"] in text
        bare = self._quoted.sub("_", text)
        return bare, self._opening.search(bare)

    def _unclosed(self, pieces: int, before: str) -> CohortError:
        earlier = sum(len(widths) for _, widths in zip(range(pieces), self.widths(), strict=False))
        row = earlier + before.count("\n") + 1
        return CohortError(f"In {self.path}, row {row} opens a quotation mark that is not closed. Remove it.")

    @contextmanager
    def _open(self) -> Iterator[TextIO]:
        try:
            with self.path.open(encoding=self.encoding) as stream:
                yield stream
                self._has_bare_returns |= "\r" in (stream.newlines or ()) and stream.newlines != "\r\n"
        except UnicodeError as error:
            raise CohortError(
                f"{self.path} is not all {self.encoding} text. Name its encoding, such as --encoding "
                "windows-1250, or save it as UTF-8."
            ) from error

    def _read(self, stream: TextIO, size: int) -> str:
        """Read about `size` characters, in whole lines."""
        start, rest = stream.read(size), stream.readline(limits.ROW_CHARACTERS.most + 1)
        text = (start + rest).removeprefix("\ufeff")
        if "\0" in text:
            raise CohortError(
                f"{self.path} holds a NUL character, so it is damaged or is not {self.encoding} text. "
                "Save it again as CSV or xlsx, or give --encoding."
            )
        limits.ROW_CHARACTERS.check(len(rest), str(self.path))
        return text if text.endswith("\n") or not text else text + "\n"


def _checked(encoding: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding=encoding)
    except (LookupError, ValueError):
        raise CohortError(
            f"There is no encoding {encoding!r}. Give --encoding one such as utf-8 or windows-1250."
        ) from None
    return encoding


def _detect_encoding(path: Path) -> str:
    import chardet

    with path.open("rb") as stream:
        prefix = stream.read(_ENCODING_BYTES)
    found = chardet.detect(prefix, max_bytes=_ENCODING_BYTES, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise CohortError(f"{path} is not a table in a known format. Save it as CSV or xlsx.")
    return found["encoding"].replace("ascii", "utf-8")
