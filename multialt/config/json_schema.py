"""The YAML's JSON Schema, for editors."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

from multialt.config.entries import Common, Prepare
from multialt.config.sections import DEFAULT_RULE, Decision
from multialt.config.settings import SECTIONS
from multialt.registry import Kind

Json = dict[str, Any]
_ENTRIES = {"type": "array", "minItems": 1, "items": {"$ref": "#/$defs/entry"}}


class _Lenient(GenerateJsonSchema):
    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> Json:
        return {}  # a plugin's option may have any Python type


def properties(model: type[BaseModel]) -> Json:
    """The schema of each of a model's fields, with the definitions that they refer to written in."""
    schema = model.model_json_schema(schema_generator=_Lenient)

    def inlined(node: Any, depth: int = 0) -> Any:
        if isinstance(node, dict) and "$ref" in node:
            return inlined(schema["$defs"][node["$ref"].rpartition("/")[2]], depth + 1) if depth < 5 else {}
        if isinstance(node, dict):
            return {
                k: inlined(v, depth) for k, v in node.items() if not (k == "title" and isinstance(v, str))
            }
        return [inlined(item, depth) for item in node] if isinstance(node, list) else node

    found: Json = inlined(schema.get("properties", {}))
    return found


def json_schema(kinds: Sequence[Kind]) -> Json:
    """Describe a configuration that may use these `kinds`."""
    alternatives = [kind for kind in kinds if kind.family == "alternative"]
    rules = [kind for kind in kinds if kind.family == "rule"]
    common = {key: {"$ref": f"#/$defs/{key}"} for key in Common.model_fields}
    entries = [
        {"enum": [kind.name for kind in alternatives]},
        _mapping(common | {"alternatives": _ENTRIES}, ["name", "alternatives"]),
        *(
            _mapping(
                common | {"alternatives": _ENTRIES, "rule": {"const": rule.name}} | properties(rule.options),
                ["name", "alternatives", "rule"],
            )
            for rule in rules
        ),
        *(
            _mapping({"kind": {"const": k.name}} | common | _tunable(k.options), ["kind"])
            for k in alternatives
        ),
    ]
    decisions = [
        _mapping(
            properties(Decision) | {"rule": {"const": rule.name}} | properties(rule.options),
            [] if rule.name == DEFAULT_RULE else ["rule"],
        )
        for rule in rules
    ]
    sections = {name: _mapping(properties(model)) for name, model in SECTIONS.items()}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "multialt configuration",
        **_mapping(sections | {"alternatives": _ENTRIES, "decision": {"anyOf": decisions}}),
        "$defs": properties(Common) | {"prepare": _mapping(_tunable(Prepare)), "entry": {"anyOf": entries}},
    }


def _mapping(keys: Json, required: Sequence[str] = ()) -> Json:
    kind = "object" if required else ["object", "null"]
    return {"type": kind, "properties": keys, "required": list(required), "additionalProperties": False}


def _tunable(model: type[BaseModel]) -> Json:
    tuned = {"type": "array", "minItems": 1}
    return {
        name: {"anyOf": [one, tuned, _mapping({"tune": tuned}, ["tune"])]}
        for name, one in properties(model).items()
    }
