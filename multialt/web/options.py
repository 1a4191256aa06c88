"""The options in a request's address. Most are those of `multialt diagnose`."""

from typing import Any

from starlette.datastructures import QueryParams

from multialt.errors import choices
from multialt.schema.cells import quoted
from multialt.web.limits import Refusal

READING = ("sheet", "encoding", "header")
FORMATS = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_SWITCH = {"true": True, "false": False}
_CHOICES: dict[str, dict[str, Any]] = {
    "explain": _SWITCH,
    "header": _SWITCH,
    "format": {name: name for name in FORMATS},
}


def read_options(query: QueryParams, *others: str) -> dict[str, Any]:
    """Check the options. One that is unknown is refused, since ignoring it could change an answer."""
    allowed = ["id", "explain", "trust", *others]
    options: dict[str, Any] = {}
    for name, text in query.multi_items():
        if name not in allowed:
            raise Refusal(f"{quoted(name)} is not an option here. {choices(name, allowed)}", field=name)
        if name in ("unavailable", "trust"):
            options.setdefault(name, []).append(text)
        elif name in options:
            raise Refusal(f"The option {quoted(name)} is given twice. Keep one.", field=name)
        elif name not in _CHOICES:
            options[name] = text
        elif text.lower() in _CHOICES[name]:
            options[name] = _CHOICES[name][text.lower()]
        else:
            raise Refusal(f"{name} cannot be {quoted(text)}. {choices(text, _CHOICES[name])}", field=name)
    return options
