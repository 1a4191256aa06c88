"""Keep the clones of one estimator, such as the folds of a search, from repeating each other's warnings."""

from collections.abc import Hashable
from weakref import WeakKeyDictionary

from multialt.notices import Notice

Told = dict[Hashable, object]

# Kept beside the estimators and not in them, since cloning must not change an estimator.
_TOLD_BY_CLONES: WeakKeyDictionary[object, Told] = WeakKeyDictionary()
_FAMILIES: WeakKeyDictionary[object, tuple[Told, object]] = WeakKeyDictionary()


def note_clone(original: object, clone: object) -> None:
    _FAMILIES[clone] = _TOLD_BY_CLONES.setdefault(original, {}), object()


def is_news(estimator: object, notice: Notice) -> bool:
    """Whether no other clone of the same original has told this, give or take its numbers."""
    if estimator not in _FAMILIES:
        return True
    told, teller = _FAMILIES[estimator]
    return told.setdefault(_gist(notice), teller) is teller


def _gist(value: object) -> Hashable:
    if isinstance(value, Notice):
        return value.code, tuple(value.columns), _gist(list(value.values.values()))
    if isinstance(value, list):
        return tuple(map(_gist, value))
    return value if isinstance(value, str) else None
