"""State to JSON and `.npy` members, and back. Loading builds only registered classes, and calls nothing."""

import hashlib
import io
import math
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import PurePath
from typing import Any

import numpy as np

from multialt import registry
from multialt.errors import ConfigError, ModelFileError, PluginError, listed
from multialt.store import foreign, records


@dataclass
class Encoder:
    """Collects the members, and the versions of the packages that reading them needs.

    `lost` names the attributes that a plugin's objects had, and did not export.
    """

    members: dict[str, bytes] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=lambda: {"multialt": metadata.version("multialt")})
    lost: set[str] = field(default_factory=set)

    def encode(self, value: Any) -> Any:
        """Return JSON for `value`. Every JSON object in it has a "type"."""
        match value:
            case np.generic():
                return self.encode(value.item())
            case float() if not math.isfinite(value):
                return {"type": "float", "value": repr(value)}
            case None | bool() | int() | float() | str():
                return value
            case PurePath():
                return value.name
            case list():
                return [self.encode(item) for item in value]
            case tuple():
                return {"type": "tuple", "items": self.encode(list(value))}
            case dict():
                return {"type": "dict", "items": [self.encode(list(pair)) for pair in value.items()]}
            case np.ndarray() if value.dtype == object:
                return {"type": "objects", "items": self.encode(value.tolist())}
            case np.ndarray():
                stream = io.BytesIO()
                np.save(stream, value, allow_pickle=False)
                return {"type": "array", "member": self._add("arrays", stream.getvalue(), "npy")}
        return self._instance(value)

    def what_was_lost(self) -> str:
        """The likeliest reason why something that was encoded does not work when it is decoded."""
        if not self.lost:
            return "Some part does not export all of its state."
        return (
            f"Saving left out {listed(sorted(self.lost))}. Keep fitted state in attributes whose names do "
            "not start with '_', or return it from export_state."
        )

    def _instance(self, value: Any) -> dict[str, Any]:
        kind = registry.installed().kind_of(value)
        record = records.BY_CLASS.get(type(value))
        named: dict[str, Any] = {}
        if kind is not None:
            self.versions[kind.package] = kind.version
            named = {"family": kind.family, "name": kind.name, "package": kind.package}
        if record is not None or (kind is not None and hasattr(value, "export_state")):
            state = value.export_state() if record is None else record.state_of(value)
            head = (
                {"type": "part", "name": record.name} if record and record.name else {"type": "kind", **named}
            )
            if record is None:
                self.lost |= {
                    f"{type(value).__name__}.{name}"
                    for name in getattr(value, "__dict__", {}).keys() - state.keys()
                }
            return head | {"state": {name: self.encode(item) for name, item in state.items()}}
        content, modules = foreign.pack(value)
        owners = metadata.packages_distributions()
        self.versions |= {name: metadata.version(name) for m in modules for name in owners.get(m, ())}
        return {"type": "foreign", **named, "member": self._add("foreign", content, "skops")}

    def _add(self, folder: str, content: bytes, suffix: str) -> str:
        name = f"{folder}/{hashlib.sha256(content).hexdigest()[:24]}.{suffix}"  # equal arrays are stored once
        self.members[name] = content
        return name


@dataclass
class Decoder:
    """The reverse of `Encoder`."""

    members: dict[str, bytes]
    versions: dict[str, str]

    def decode(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self.decode(item) for item in node]
        if not isinstance(node, dict):
            return node
        match node["type"]:
            case "float":
                return float(node["value"])
            case "tuple":
                return tuple(self.decode(node["items"]))
            case "dict":
                return dict(self.decode(node["items"]))
            case "objects":
                return np.array(self.decode(node["items"]), dtype=object)
            case "array":
                return _array(self.members[node["member"]])
            case "part" | "kind":
                cls = (
                    records.BY_NAME[node["name"]].cls if node["type"] == "part" else self._kind(node).factory
                )
                state = {name: self.decode(item) for name, item in node["state"].items()}
                return (
                    records.BY_CLASS[cls].rebuild(state) if cls in records.BY_CLASS else cls.from_state(state)
                )
            case "foreign":
                if "family" in node:
                    self._kind(node)
                return foreign.unpack(self.members[node["member"]])
        raise ValueError(f"unknown type {node['type']!r}")

    def _kind(self, node: dict[str, Any]) -> registry.Kind:
        try:
            return registry.installed().find(node["family"], node["name"])
        except (ConfigError, PluginError) as error:
            package, why = node["package"], f" {error}" if isinstance(error, PluginError) else ""
            raise ModelFileError(
                f"The model needs the {node['family']} '{node['name']}' from the plugin {package}. "
                f"Install {package}=={self.versions.get(package)}.{why}"
            ) from None


def _array(content: bytes) -> Any:
    """Read `.npy` without believing its header about how much memory to take."""
    stream = io.BytesIO(content)
    major = np.lib.format.read_magic(stream)[0]
    read_header = np.lib.format.read_array_header_1_0 if major == 1 else np.lib.format.read_array_header_2_0
    shape, fortran, dtype = read_header(stream)
    return np.frombuffer(content, dtype, offset=stream.tell()).reshape(shape, order="F" if fortran else "C")
