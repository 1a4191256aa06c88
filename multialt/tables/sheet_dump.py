"""Run as a program: write a workbook's sheets to standard output, within a limit on memory.

The workbook library allocates a sheet's whole rectangle and aborts the process if it cannot. A small file
can ask for terabytes that way, so it is opened here and not in the user's process.
"""

import contextlib
import pickle
import sys
from itertools import islice

TOO_MANY_CELLS = 3
_ROWS_AT_ONCE = 2_000


def _send(kind: str, content: object) -> None:
    message = pickle.dumps((kind, content))
    sys.stdout.buffer.write(len(message).to_bytes(8) + message)


def _dump(path: str, most_cells: int, only: str) -> int:
    from python_calamine import CalamineWorkbook, MergedCellsNotSupported, SheetTypeEnum, SheetVisibleEnum

    with open(path, "rb") as stream:  # noqa: PTH123
        book = CalamineWorkbook.from_filelike(stream)
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    _send("names", names)
    if only:
        named = [name for name in names if name.strip().casefold() == only.strip().casefold()]
        chosen = named or [name for number, name in enumerate(names, 1) if str(number) == only]
    else:
        chosen = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    for name in chosen:
        try:
            sheet = book.get_sheet_by_name(name, load_merged_cells=True)
            merged = sheet.merged_cell_ranges
        except MergedCellsNotSupported:  # ods
            sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
        most_cells -= sheet.height * sheet.width
        if most_cells < 0:
            return TOO_MANY_CELLS
        _send("sheet", (name, *(sheet.start or (0, 0)), merged))
        rows = islice(sheet.iter_rows(), sheet.start[0], None) if sheet.start else iter(())
        while some := list(islice(rows, _ROWS_AT_ONCE)):
            _send("rows", some)
    return 0


def main(path: str, megabytes: str, most_cells: str, only: str) -> int:
    with contextlib.suppress(ImportError, ValueError, OSError):  # Windows has no such limit
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (int(megabytes) << 20, int(megabytes) << 20))
    return _dump(path, int(most_cells), only)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
