"""The alternatives' own options as scikit-learn's nested parameters, such as ``k__kernel``."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sklearn.base import clone

from multialt.config.entries import Common, Entry, as_options, parse_alternatives
from multialt.errors import ConfigError, choices

SEPARATOR = "__"


def nested_parameters(given: Sequence[Any] | None) -> dict[str, Any]:
    """Each listed alternative and block under its name, and its options under `name__option`."""
    try:
        return {} if given is None else _listed(given, parse_alternatives(given, None))
    except ConfigError:  # it is for `fit` to complain
        return {}


def with_parameters(
    given: Sequence[Any] | None, changes: Mapping[str, Any], others: Iterable[str]
) -> list[Any]:
    """A new list with these nested parameters. `given` and the classifiers in it stay as they are.

    `others` are the estimator's own parameters, which a mistaken name may have meant.
    """
    entries = [] if given is None else parse_alternatives(given, None)
    names = [_own_name(entry) for entry in entries]
    for name in {_first_name(key) for key in changes} - set(names):
        raise ConfigError(
            f"Invalid parameter '{name}': it is neither the model's own nor a listed alternative's name. "
            f"{choices(name, [*names, *others])}"
        )
    return _changed(given or [], entries, changes)


def _own_name(entry: Entry) -> str:
    return entry.name.rpartition(".")[2]


def _listed(given: Sequence[Any], entries: list[Entry]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for item, entry in zip(given, entries, strict=True):
        written = as_options(item)
        if entry.members:
            options = {"rule": None} | _listed(written["alternatives"], entry.members)
        else:
            classifier = entry.variants[0][0]
            options = classifier.get_params() if hasattr(classifier, "get_params") else {}
        options |= entry.common.model_dump(exclude={"name"}) | written
        options.pop("name", None)
        found[_own_name(entry)] = item[1] if isinstance(item, tuple) else item
        found |= {f"{_own_name(entry)}{SEPARATOR}{key}": value for key, value in options.items()}
    return found


def _changed(given: Sequence[Any], entries: list[Entry], changes: Mapping[str, Any]) -> list[Any]:
    items = list(given)
    names = [_own_name(entry) for entry in entries]
    for name, inner in _by_first_name(changes).items():
        place = names.index(name)
        options = as_options(inner.pop("", items[place])) | {"name": name}
        options = _with_options(options, inner)
        is_pair = options.keys() == {"name", "kind"} and not isinstance(options["kind"], str)
        items[place] = (name, options["kind"]) if is_pair else options
    return items


def _with_options(options: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Change one entry. What is not its own key belongs to its members, or to its classifier."""
    own = {key: value for key, value in changes.items() if _first_name(key) in (*Common.model_fields, "kind")}
    options = _merged_mapping(options, own)
    rest = {key: value for key, value in changes.items() if key not in own}
    if "alternatives" in options:
        members = rest.pop("alternatives", options["alternatives"])
        entries = parse_alternatives(members, None)
        names = [_own_name(entry) for entry in entries]
        inner = {key: rest.pop(key) for key in list(rest) if _first_name(key) in names}
        return options | rest | {"alternatives": _changed(members, entries, inner)}
    if isinstance(options["kind"], str):
        return _merged_mapping(options, rest)
    return options | {"kind": _merged(options["kind"], rest)}


def _merged(held: Any, changes: dict[str, Any]) -> Any:
    """A copy of a mapping, a kernel's or a distance's name, or an instance, with some options changed."""
    if not changes:
        return held
    if hasattr(held, "set_params"):
        return clone(held).set_params(**changes)
    return _merged_mapping({"kind": held} if isinstance(held, str) else held or {}, changes)


def _merged_mapping(held: Mapping[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(held)
    for name, inner in _by_first_name(changes).items():
        merged[name] = _merged(inner.pop("", merged.get(name)), inner)
    return merged


def _first_name(key: str) -> str:
    return key.partition(SEPARATOR)[0]


def _by_first_name(changes: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Group `a__b` under `a` as `b`, and `a` itself under `a` as the empty key."""
    grouped: dict[str, dict[str, Any]] = {}
    for key, value in changes.items():
        name, _, rest = key.partition(SEPARATOR)
        grouped.setdefault(name, {})[rest] = value
    return grouped
