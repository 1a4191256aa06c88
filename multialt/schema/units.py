"""Recognise a unit of measurement, alone or at the end of a column's description."""

import re

from multialt.schema.cells import tidy

_UNIT = re.compile(
    r"%|‰|°.|years?|yrs?|months?|weeks?|days?|hours?|min|roky|let|лет|bpm|rpm|[km]?pa|bar|k?hz|units?|k?cal"
    r"|[kdcmµμunpf]?(?:[glms]|mol)[23²³]?|[cm]m ?hg|[кмс]?[гм]|мм рт\.? ?ст\.?"
    r"|[\w^*×µ. ]*/(?:[kdmµμu]?[lg]|[cm]?m\^?[23²³]|m?mol|min|s|h|day|[мд]?л|мин)(?:/.*)?",
    re.IGNORECASE,
)
_BRACKETED = re.compile(r"(.+?) ?[\[(]([^\[(]+)[\])]|(.+), ([^,]+)")


def unit_in(cell: object) -> str | None:
    """The unit that a cell holds, with or without brackets."""
    text = tidy(cell).strip("[]()")
    return text if _UNIT.fullmatch(text) else None


def label_and_unit(description: str) -> tuple[str, str | None]:
    """Split `Cholesterol (mg/dL)` or `Age, years`. Any other description is all label."""
    if found := _BRACKETED.fullmatch(description[:500]):
        label, unit = filter(None, found.groups())
        if unit_in(unit):
            return label, unit
    return description, None
