"""Run as a program: write a workbook's sheets to standard output, within a limit on memory.

python-calamine allocates a sheet's whole rectangle and aborts the process if it cannot. A small file can ask
for terabytes that way, so it is opened here and not in the user's process.

That library gives values alone. What changes their meaning is looked up beside it, as marks: (row, column,
what), where `what` is a number format or one of the constants below.
"""

import contextlib
import io
import pickle
import posixpath
import sys
import zipfile
from collections.abc import Iterator
from itertools import product
from typing import Any
from xml.etree.ElementTree import Element, iterparse, parse

Mark = tuple[int, int, str]

ERROR = "error"
UNCALCULATED = "uncalculated"
HIDDEN = "hidden"
AS_ABOVE = "merged"
PERCENT = "0%"
TOO_LARGE = "too large"
LOCKED = "locked"

_TRUE = ("1", "true")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


def _xlsx_marks(archive: zipfile.ZipFile, name: str) -> Iterator[Mark]:
    from xlsxwriter.utility import xl_cell_to_rowcol

    book = parse(archive.open("xl/workbook.xml"))
    links = parse(archive.open("xl/_rels/workbook.xml.rels")).getroot()
    parts = {link.get("Id"): posixpath.join("/xl", link.attrib["Target"])[1:] for link in links}
    sheet = next(each for each in book.iterfind(".//{*}sheet") if each.get("name") == name)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    # A program that cannot calculate stores 0 or nothing, and asks the spreadsheet to do it on opening.
    is_stale = any(each.get("fullCalcOnLoad") in _TRUE for each in book.iterfind("{*}calcPr"))
    formats = _xlsx_formats(archive)
    row = -1
    for _, line in iterparse(archive.open(parts[link])):
        if not line.tag.endswith("}row"):
            continue
        space = line.tag.removesuffix("row")
        row = int(line.get("r", row + 2)) - 1
        if line.get("hidden") in _TRUE:
            yield row, 0, HIDDEN
        for place, cell in enumerate(line):
            what = ERROR if cell.get("t") == "e" else formats.get(cell.get("s", "0"))
            if cell.find(space + "f") is not None:
                value = cell.findtext(space + "v")
                if (not value and cell.get("t") != "str") or (is_stale and value in ("", "0")):
                    what = UNCALCULATED
            if what:
                yield row, xl_cell_to_rowcol(cell.get("r"))[1] if cell.get("r") else place, what
        line.clear()


def _xlsx_formats(archive: zipfile.ZipFile) -> dict[str, str | None]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = parse(archive.open("xl/styles.xml"))
    codes: dict[str | None, str | None] = {"9": PERCENT, "10": PERCENT}  # built in
    codes |= {each.get("numFmtId"): each.get("formatCode") for each in styles.iterfind("{*}numFmts/*")}
    used = styles.iterfind("{*}cellXfs/*")
    return {str(number): codes.get(style.get("numFmtId")) for number, style in enumerate(used)}


def _ods_marks(archive: zipfile.ZipFile, name: str) -> Iterator[Mark]:
    sheet = None
    row = 0
    for event, line in iterparse(archive.open("content.xml"), ("start", "end")):
        if (event, line.tag) == ("start", _TABLE + "table"):
            sheet = line.get(_TABLE + "name")
        elif (event, line.tag) == ("end", _TABLE + "table-row"):
            if sheet == name:
                rows = range(row, row + _count(line, "rows-repeated"))
                yield from _ods_line_marks(line, rows)
                row = rows.stop
            line.clear()


def _ods_line_marks(line: Element, rows: range) -> Iterator[Mark]:
    if line.get(_TABLE + "visibility", "visible") != "visible":
        yield from ((row, 0, HIDDEN) for row in rows)
    column = 0
    for cell in line:
        columns = range(column, column + _count(cell, "columns-repeated"))
        column = columns.stop
        kind = cell.get(_OFFICE + "value-type")
        shown = "".join(cell.itertext()).strip()
        what = (
            PERCENT
            if kind == "percentage"
            else "0" * len(shown)
            if shown.startswith("0") and shown.isdigit()
            else ""
        )
        if _TABLE + "formula" in cell.attrib:
            what = ERROR if shown.startswith(("#", "Err:")) else what if kind or len(cell) else UNCALCULATED
        if what:
            yield from ((row, place, what) for row, place in product(rows, columns))
        yield from (
            (rows.start + step, columns.start, AS_ABOVE) for step in range(1, _count(cell, "rows-spanned"))
        )


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _xls_marks(path: str, name: str) -> Iterator[Mark]:
    import xlrd

    book = xlrd.open_workbook(path, io.StringIO(), formatting_info=True, on_demand=True, ragged_rows=True)
    sheet = book.sheet_by_name(name)
    yield from ((row, 0, HIDDEN) for row, about in sheet.rowinfo_map.items() if about.hidden)
    for row, cells in enumerate(sheet.get_rows()):
        for column, cell in enumerate(cells):
            if cell.ctype == xlrd.XL_CELL_ERROR:
                yield row, column, ERROR
            elif cell.ctype == xlrd.XL_CELL_NUMBER and (key := book.xf_list[cell.xf_index].format_key):
                yield row, column, book.format_map[key].format_str or ""


def _dump(path: str, most_cells: int, only: str) -> object:
    """Return the names of all sheets, and the rows and marks of the chosen ones. Or why there are none."""
    import python_calamine as calamine

    with open(path, "rb") as stream:  # noqa: PTH123
        archive = zipfile.ZipFile(path) if stream.read(2) == b"PK" else None
        stream.seek(0)
        try:
            book = calamine.CalamineWorkbook.from_filelike(stream)
        except calamine.PasswordError:
            return LOCKED
    is_ods = archive is not None and "content.xml" in archive.namelist()
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    chosen = [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
    if only:
        named = [name for name in names if name.strip().casefold() == only.strip().casefold()]
        chosen = named or [name for number, name in enumerate(names, 1) if str(number) == only]
    found: list[Any] = []
    for name in chosen:
        sheet = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
        bottom, right = sheet.end or (0, 0)
        most_cells -= (bottom + 1) * (right + 1)
        if most_cells < 0:
            return TOO_LARGE
        marks = list(
            (_ods_marks if is_ods else _xlsx_marks)(archive, name) if archive else _xls_marks(path, name)
        )
        for (top, left), (last, _) in () if is_ods else sheet.merged_cell_ranges or ():
            marks += [(row, left, AS_ABOVE) for row in range(top + 1, min(last, bottom) + 1)]
        found.append((name, sheet.to_python(skip_empty_area=False), marks))
    return names, found


def main(path: str, megabytes: str, most_cells: str, only: str) -> None:
    with contextlib.suppress(ImportError, ValueError, OSError):  # Windows has no such limit
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (int(megabytes) << 20, int(megabytes) << 20))
    pickle.dump(_dump(path, int(most_cells), only), sys.stdout.buffer)


if __name__ == "__main__":
    main(*sys.argv[1:])
