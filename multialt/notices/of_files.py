"""The words for what the readers of files and cells notice."""

from multialt.notices.wording import Wording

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
    "rival-sheets": Wording(
        "{file} has such a table on sheets {sheets:names}. Name one with --sheet.",
        page="{file} has such a table on sheets {sheets:names}. Name one with the sheet option.",
    ),
    # Why a cell cannot be read. These are parts of a patient's reason.
    "ragged": Wording("row {row} has {width:count cell} where the header has {expected}"),
    "no-number": Wording("{column}: {cell:quoted} is not a number"),
    "ambiguous": Wording("{column}: {cell:quoted} could mean {low} or {high}"),
    "unseen": Wording("{column}: {cell:quoted} was not seen in training (known: {known:list 8})"),
}
