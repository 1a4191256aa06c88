"""Read YAML within limits, and find the line of a setting."""

import io
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events, nodes
from ruamel.yaml.constructor import DuplicateKeyError
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from multialt.config.checking import Place
from multialt.errors import ConfigError

MOST_BYTES = 2_000_000
MOST_VALUES = 50_000  # counted with every alias written out
MOST_DEPTH = 40
# Under these keys stand names of columns, sheets and categories, in which `1.10` is not `1.1`.
_NAMING = {
    "target",
    "id",
    "site",
    "time",
    "compare",
    "subgroups",
    "ignore",
    "sheet",
    "cutoffs_by",
    "features",
    "from",
    "label",
    "unit",
}
_NAMING_BY_KEYS = {"columns", "ranges", "costs"}
_CODES = {"labels", "values"}  # of a map, with names on both sides
_FOREIGN = {"params"}  # another library's own settings
_TAG = "tag:yaml.org,2002:"


def read_yaml(path: Path) -> Any:
    """Return the plain values of a YAML 1.2 file, in which `no` is text and `1e-3` a number."""
    try:
        with path.open("rb") as stream:
            source = stream.read(MOST_BYTES + 1)
        if len(source) > MOST_BYTES:
            raise ConfigError(f"{path} is past the limit of {MOST_BYTES:,} bytes for YAML.")
        _check_size(source, path)
        loader = _loader()
        root = loader.compose(io.BytesIO(source))
        _keep_names_as_written(root, False)
        return None if root is None else loader.constructor.construct_document(root)
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from None
    except ConfigError:
        raise
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        problem = str(error.problem or error.context)
        if isinstance(error, DuplicateKeyError):
            problem = problem.partition(" with value")[0] + "; keep one"
        raise ConfigError(f"{path}, line {mark.line + 1}: this is not valid YAML: {problem}.") from None
    except (YAMLError, ValueError, TypeError, LookupError, AssertionError) as error:
        problem = str(error).partition("\n")[0]
        raise ConfigError(f"{path} is not valid YAML: {problem}. Save it as plain UTF-8 text.") from None


def line_of(path: Path, place: Place) -> int:
    """The line of the setting at `place`, or of the nearest thing around it that the file has."""
    node, line = _loader().compose(io.BytesIO(path.read_bytes())), 0
    for key in place:
        if isinstance(node, nodes.SequenceNode) and isinstance(key, int):
            marked = node = node.value[key]
        elif isinstance(node, nodes.MappingNode) and (pairs := [p for p in node.value if p[0].value == key]):
            marked, node = pairs[0]
        else:
            break
        line = marked.start_mark.line
    return line + 1


def _loader() -> YAML:
    return YAML(typ="safe", pure=True)


def _keep_names_as_written(node: Any, is_name: bool, keys_are_names: bool = False) -> None:
    if isinstance(node, nodes.MappingNode):
        for key, value in node.value:
            _keep_names_as_written(key, keys_are_names)
            setting = None if keys_are_names else str(key.value)
            if setting not in _FOREIGN:
                holds_names = setting in _NAMING | _CODES or (is_name and keys_are_names)
                _keep_names_as_written(value, holds_names, setting in _NAMING_BY_KEYS | _CODES)
    elif isinstance(node, nodes.SequenceNode):
        for item in node.value:
            _keep_names_as_written(item, is_name)
    elif is_name and node.tag.removeprefix(_TAG) in ("int", "float", "bool", "timestamp"):
        node.tag = _TAG + "str"


def _check_size(source: bytes, path: Path) -> None:
    """Count values and depth as if aliases were written out, before anything is built."""
    total, sizes = 0, dict[str, tuple[int, int]]()
    opened: list[list[Any]] = []  # anchor, the total at its start, the deepest level inside
    for event in _loader().parse(io.BytesIO(source)):
        size, depth = 1, 0
        if isinstance(event, events.CollectionStartEvent):
            opened.append([event.anchor, total, 0])
        elif isinstance(event, events.CollectionEndEvent):
            anchor, start, deepest = opened.pop()
            size, depth = 0, deepest - len(opened)
            sizes[anchor] = (total - start, depth)
        elif isinstance(event, events.AliasEvent):
            if any(anchor == event.anchor for anchor, _, _ in opened):
                raise ConfigError(f"{path}, line {event.start_mark.line + 1}: an alias refers to itself.")
            size, depth = sizes.get(event.anchor, (1, 0))
        total += size
        if opened:
            opened[-1][2] = max(opened[-1][2], len(opened) + depth)
        if total > MOST_VALUES:
            raise ConfigError(
                f"{path} is past the limit of {MOST_VALUES:,} values, counting aliases in full."
            )
        if len(opened) + depth > MOST_DEPTH:
            raise ConfigError(f"{path} is past the limit of {MOST_DEPTH} levels of nesting.")
