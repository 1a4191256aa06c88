"""Class labels and categories: matching what a user wrote to those that there are."""

from collections import Counter
from collections.abc import Iterable

from multialt.errors import listed
from multialt.schema.cells import folded, read_number

_TRUTHS = (("false", "no", "n", "off"), ("true", "yes", "y", "on"))


def match_label(wanted: object, classes: Iterable[object]) -> int | None:
    """Return the index of the class that `wanted` names, or None if there is not exactly one.

    An exact match comes first. Then case, space and the spelling of a number are forgiven (`0`, `"0"`,
    `0.0`), and a boolean, which is what YAML makes of `true` or `no`, matches its usual spellings.
    """
    known = list(classes)
    keys = [folded(label) for label in known]
    key, value = folded(wanted), _as_number(wanted)
    tests = (
        (str(label) == str(wanted) for label in known),
        (other == key for other in keys),
        (value is not None and _as_number(label) == value for label in known),
        (_same_truth(key, other) or _same_truth(other, key) for other in keys),
    )
    for test in tests:
        matches = [index for index, passed in enumerate(test) if passed]
        if matches:
            return matches[0] if len(matches) == 1 else None
    return None


def _as_number(label: object) -> float | None:
    number = read_number(label)
    return None if number is None or number.is_limit else number.value(".")


def _same_truth(boolean: str, other: str) -> bool:
    # Only a boolean matches a digit: 1 means "no" in many code books.
    return any(
        boolean == words[0] and other in (*words[1:], str(digit)) for digit, words in enumerate(_TRUTHS)
    )


def describe_classes(labels: Iterable[object]) -> str:
    """List the labels with their counts, the largest class first: ``benign (357), malignant (212)``."""
    counts = sorted(Counter(labels).items(), key=lambda item: (-item[1], str(item[0])))
    return listed(f"{label} ({count:,})" for label, count in counts)
