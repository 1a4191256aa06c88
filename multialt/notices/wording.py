"""The shape of a notice's wording, and the formats that its templates may use."""

import string
from typing import Any, NamedTuple

from multialt.errors import listed

_MOST_QUOTED = 60


class Wording(NamedTuple):
    """Templates for one code. They may name `column`, `columns`, `row`, `rows` and the notice's values.

    `unit` may follow a number. It is empty unless the notice has been `titled`.

    Attributes
    ----------
    text : str
        For whoever holds the data, in a terminal or in Python.
    page : str, optional
        For the served page, if `text` names an option of the command line.
    shared : str, optional
        The code that stands in for this one wherever others may read it, if `text` shows a patient's cell.
    routine : bool
        Whether it tells only of ordinary work, which in Python is no cause for a warning.
    """

    text: str
    page: str | None = None
    shared: str | None = None
    routine: bool = False


class Phrasing(string.Formatter):
    """Adds `quoted`, `round`, `list [MOST]`, `names [MOST]`, `count NOUN` and `plural is/are`."""

    def format_field(self, value: Any, format_spec: str) -> str:
        name, _, argument = format_spec.partition(" ")
        match name:
            case "quoted":
                return in_quotes(str(value))
            case "list" | "names":
                items = [in_quotes(str(each)) for each in value] if name == "names" else value
                return listed(items, int(argument)) if argument else listed(items)
            case "round":
                return f"{float(f'{value:.3g}'):.10g}"
            case "count":
                return f"{value:,} {argument}" if value == 1 else f"{value:,} {argument}s"
            case "plural":
                one, many = argument.split("/")
                return one if value == 1 else many
        return format(value, format_spec)


def in_quotes(text: str) -> str:
    """Quote a user's text: short, on one line and with no control characters."""
    return repr(text if len(text) <= _MOST_QUOTED else text[: _MOST_QUOTED - 3] + "...")
