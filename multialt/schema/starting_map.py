"""A map to start from, for a table that does not fit a model."""

import difflib
import json
from collections.abc import Iterable, Sequence

from multialt.schema.names import name_key

_MOST_LINES = 40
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


def _perhaps(name: str, spare: list[str]) -> str:
    """A guess stays a comment, since a wrong one would give every patient another test's result."""
    keys = {name_key(each): each for each in spare[:_MOST_COMPARED]}
    nearest = difflib.get_close_matches(name_key(name), keys, n=1, cutoff=0.5)
    return f"; perhaps {_scalar(keys[nearest[0]])}" if nearest else ""


def _scalar(text: str) -> str:
    is_plain = text.isidentifier() and text.lower() != "null"
    return text if is_plain else json.dumps(text, ensure_ascii=not text.isprintable())
