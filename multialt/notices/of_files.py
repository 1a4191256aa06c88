"""The words for what the readers of files and cells notice."""

from multialt.notices.wording import Wording

_NO_COLUMN = "There is no column {column:quoted}. {hints}"
_SAME_NAME = "Columns {first} and {second} are both named {column:quoted}. Rename or delete one."
_OPEN_QUOTE = "In {file}, row {row} opens a quotation mark that "
_LACKS = (
    "The table lacks what the model needs: column {columns:names}. Add or rename the column; its cells may "
    "be blank. The table has: {header:list}."
)
_MAP = " Or complete this map, save it, and give it with --map:\n\n{start}"


def _with_option(text: str, flag: str, on_page: str) -> Wording:
    """A wording whose OPTION is a flag on the command line, and something else on the page."""
    return Wording(text.replace("OPTION", flag), page=text.replace("OPTION", on_page))


def _with_encoding(text: str) -> Wording:
    return _with_option(text, "--encoding", "the encoding option")


def _with_header(text: str) -> Wording:
    hint = " If the file has no header, give OPTION: its columns are then named 1, 2, 3."
    return _with_option(text + hint, "--no-header", "the option header=false")


WORDINGS = {
    "read-text": Wording("Read as {encoding} text with {delimiters} between cells{decimals}.", routine=True),
    "read-format": Wording("Read as {format}.", routine=True),
    "read-sheet": Wording("Read sheet {sheet:quoted}.", routine=True),
    "read-one-sheet": Wording("Read sheet {sheet:quoted}, not {others:names 5}.", routine=True),
    "header-row": Wording("The header is row {row}; the rows above it are left out.", routine=True),
    "repeated-header": Wording("Row {row} is left out: it repeats the header."),
    "units-row": Wording("Row {row} is left out: it holds units or descriptions."),
    "summary-row": Wording("Row {row} is left out: it is a summary ({cell:quoted}).", shared="foot-row"),
    "note-row": Wording("Row {row} is left out: it is a note ({cell:quoted}).", shared="foot-row"),
    "foot-row": Wording("Row {row} is left out: it is a summary or a note."),
    "totals-row": Wording("Row {row} is left out: it holds the totals of the rows above."),
    "limits": Wording(
        "Column {column:quoted}: cells such as {cell:quoted} (row {row}) are read as limits.",
        shared="some-limits",
    ),
    "some-limits": Wording("Column {column:quoted}: some cells are read as limits."),
    "thousands": Wording(
        "Column {column:quoted}: cells such as {cell:quoted} (row {row}) are read as thousands, "
        "{value:.10g}.",
        shared="some-thousands",
    ),
    "some-thousands": Wording("Column {column:quoted}: some cells are read as thousands."),
    "hidden-rows": Wording("Hidden rows are read like the others: {count:count row}, such as row {row}."),
    "error-cells": Wording(
        "Errors such as #DIV/0! are read as blanks: {count:count cell}, first in row {row}."
    ),
    "stale-cells": Wording(
        "Formulas were never calculated: {count:count cell}, first in row {row}. Open the workbook in a "
        "spreadsheet and save it."
    ),
    # Why a file is refused.
    "rival-sheets": _with_option(
        "{file} has such a table on sheets {sheets:names}. Name one with OPTION.",
        "--sheet",
        "the sheet option",
    ),
    "lacks-columns": Wording(_LACKS + _MAP, page=_LACKS),
    "no-column": Wording(_NO_COLUMN),
    "no-column-or-header": _with_header(_NO_COLUMN),
    "no-column-or-garbled": _with_encoding(_NO_COLUMN + " If the names look garbled, give OPTION."),
    "same-name": Wording(_SAME_NAME),
    "same-name-or-no-header": _with_header(_SAME_NAME),
    "no-encoding": _with_encoding(
        "There is no encoding {encoding:quoted}. Give OPTION one such as utf-8 or windows-1250."
    ),
    "other-encoding": _with_encoding(
        "{file} is not all {encoding} text. Give OPTION its encoding, such as windows-1250, or save it "
        "as UTF-8."
    ),
    "nul": _with_encoding(
        "{file} holds a NUL character, so it is damaged or is not {encoding} text. Save it again as CSV or "
        "xlsx, or give OPTION."
    ),
    "open-quote": Wording(
        _OPEN_QUOTE + "is not closed, or has a cell of over 131,072 characters. Correct it."
    ),
    "stray-quotes": Wording(
        _OPEN_QUOTE + "takes in the rows below it. Remove it, and write out any ditto marks."
    ),
    "other-header": Wording(
        "In {file}, row {row} is a second header, with other columns or another order. Split the file there."
    ),
    # Why a cell cannot be read. These are parts of a patient's reason.
    "ragged": Wording("row {row} has {width:count cell} where the header has {expected}"),
    "maybe-summary": Wording("row {row} may be a summary of the rows above, and not a patient"),
    "uncalculated": Wording("{column}: its formula was never calculated"),
    "no-number": Wording("{column}: {cell:quoted} is not a number", shared="unread"),
    "ambiguous": Wording("{column}: {cell:quoted} could mean {low} or {high}", shared="unread"),
    "unseen": Wording(
        "{column}: {cell:quoted} was not seen in training (known: {known:list 8})", shared="unread"
    ),
    "unread": Wording("{column}: the cell cannot be read"),
}
