"""Which of one patient's fields are odd, and how badly."""

from collections.abc import Iterator, Sequence
from typing import TypedDict

import numpy as np

from multialt.arrays import Floats
from multialt.model.fitted import FittedModel
from multialt.notices import Notice
from multialt.web.site import Site

_MISTAKES = {
    "implausible": "Implausible: check the value and its unit.",
    "negative": "Looks impossible: it was never negative in training.",
    "unseen": "Not seen in training.",
    "no-number": "Not a number.",
    "ambiguous": "Ambiguous: leave out any thousands separator.",
}
_UNUSUAL = {
    "outside": "Unusual: well outside the training range.",
    "beyond": "Unusual: outside the training range.",
    "no-longer-constant": "Unusual: never seen in training.",
}
_NOTES = _MISTAKES | _UNUSUAL


class Mark(TypedDict):
    """An odd field, with a `note` to stand beside it and a `text` that can stand alone."""

    field: str
    code: str
    is_mistake: bool
    note: str
    text: str


def marks_of(model: FittedModel, site: Site, values: Floats, notices: Sequence[Notice]) -> list[Mark]:
    """Mark each number that is out of range, and each cell that the guard's `notices` are about."""
    marks = {mark["field"]: mark for mark in _out_of_range(model, site, values)}
    for notice in notices:
        if notice.code in _NOTES:
            name = site.name_of(notice.columns[0])
            is_negative = name in marks and marks[name]["code"] == "negative"
            code = "negative" if is_negative else notice.code
            marks[name] = _mark(name, code, site.of_form(notice).on_page())
    return sorted(marks.values(), key=lambda mark: not mark["is_mistake"])


def _out_of_range(model: FittedModel, site: Site, values: Floats) -> Iterator[Mark]:
    """The guard passes over a value that is only just outside, and names no more than a few others."""
    guard = model.guard
    for place in np.flatnonzero((values < guard.seen[0]) | (values > guard.seen[1])).tolist():
        name = model.schema.columns[place].name
        value = site.value_of(name, values[place])
        low, high = site.range_of(name, guard.shown_range(place))
        if value < 0 <= low:
            code = "negative"
        elif not guard.plausible[0, place] <= values[place] <= guard.plausible[1, place]:
            code = "implausible"
        elif not low <= value <= high:
            code = "beyond"
        else:
            continue
        text = f"{site.title_of(name)}: {value:.7g} is outside the training range ({low:.10g} to {high:.10g})"
        yield _mark(site.name_of(name), code, text)


def _mark(name: str, code: str, text: str) -> Mark:
    return Mark(field=name, code=code, is_mistake=code in _MISTAKES, note=_NOTES[code], text=text)
