"""A map to start from, for a table that does not fit a model."""

import difflib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from multialt.errors import listed
from multialt.notices import Notice
from multialt.schema.encoded import Encoded, says_unavailable
from multialt.schema.names import name_key

_MOST_LINES = 40
_MOST_SPELLINGS = 12
_LONGEST_SPELLING = 60
_MOST_COMPARED = 2_000


def columns_to_map(absent: Sequence[str], spare: Iterable[str]) -> str:
    """YAML for the model's columns that a table lacks, given the table's columns that the model lacks."""
    spare = list(spare)
    lines = [
        f"  {_scalar(name)}: {{from: COLUMN}}  # or absent{_perhaps(name, spare)}"
        for name in absent[:_MOST_LINES]
    ]
    return "\n".join(["columns:", *lines])


def labels_to_map(unknown: Sequence[object], classes: Iterable[object]) -> str:
    """YAML for the labels that a model does not know."""
    known = ", ".join(_scalar(str(label)) for label in classes)
    lines = [f"  {_scalar(str(label))}: CLASS" for label in unknown[:_MOST_LINES]]
    return "\n".join([f"labels:  # each is one of {known}, or null for no label", *lines])


@dataclass
class UnseenCategories:
    """The first few spellings in each column that a model does not know, and the categories that it does."""

    spellings: dict[str, list[str]] = field(default_factory=dict)
    known: dict[str, list[str]] = field(default_factory=dict)

    def add(self, encoded: Encoded) -> None:
        for cause in encoded.causes:
            if cause.code == "unseen" and not says_unavailable(cause):
                name, cell = cause.columns[0], cause.values["cell"].strip()
                self.known[name] = cause.values["known"]
                found = self.spellings.setdefault(name, [])
                if len(found) < _MOST_SPELLINGS and len(cell) <= _LONGEST_SPELLING and cell not in found:
                    found.append(cell)

    def notices(self) -> list[Notice]:
        """A map to start from, if there is anything to map."""
        lines = []
        for name, cells in self.spellings.items():
            if cells:
                values = ", ".join(f"{_scalar(cell)}: CATEGORY" for cell in cells)
                known = listed(map(_scalar, self.known[name]), _MOST_SPELLINGS)
                lines.append(f"  {_scalar(name)}: {{values: {{{values}}}}}  # {known}, or null for a blank")
        start = "\n".join(["columns:", *lines[:_MOST_LINES]])
        return [Notice.of("map-categories", start=start)] if lines else []


def _perhaps(name: str, spare: list[str]) -> str:
    """A guess stays a comment, since a wrong one would give every patient another test's result."""
    keys = {name_key(each): each for each in spare[:_MOST_COMPARED]}
    nearest = difflib.get_close_matches(name_key(name), keys, n=1, cutoff=0.5)
    return f"; perhaps {_scalar(keys[nearest[0]])}" if nearest else ""


def _scalar(text: str) -> str:
    is_plain = text.isidentifier() and text.lower() != "null"
    return text if is_plain else json.dumps(text, ensure_ascii=not text.isprintable())
