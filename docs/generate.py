"""Write the pages that come from the code: reference.md and multialt.schema.json."""

import inspect
import json
from pathlib import Path

import click

from multialt import registry
from multialt.cli import main
from multialt.config.entries import Common, Prepare
from multialt.config.json_schema import json_schema, properties
from multialt.config.settings import SECTIONS

BUILT_IN = [kind for kind in registry.installed().kinds if kind.package == "multialt"]
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
_TYPES = {"string": "text", "object": "mapping", "array": "list", "boolean": "true or false"}


def values(schema: dict) -> str:
    if "anyOf" in schema:
        return " or ".join(
            dict.fromkeys(values(each) for each in schema["anyOf"] if each.get("type") != "null")
        )
    if "enum" in schema or "const" in schema:
        return ", ".join(f"`{each}`" for each in schema.get("enum", [schema.get("const")]))
    bounds = " and ".join(f"{sign} {schema[key]:.10g}" for key, sign in _BOUNDS.items() if key in schema)
    return f"{_TYPES.get(schema.get('type'), schema.get('type', 'any'))} {bounds}".strip()


def default(schema: dict) -> str:
    value = schema.get("default")
    return "" if value in (None, [], {}) else f"`{json.dumps(value).strip(chr(34))}`"


def documented(factory: type) -> dict[str, str]:
    """What a numpydoc Parameters section says of each name."""
    section = (inspect.getdoc(factory) or "").partition("Parameters\n----------\n")[2].partition("\n\n")[0]
    meanings: dict[str, str] = {}
    for line in section.splitlines():
        if not line.startswith(" "):
            names = line.partition(" :")[0].split(", ")
        else:
            meanings |= {name: meanings.get(name, "") + line for name in names}
    return meanings


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = [
        [" ".join(cell.split()).replace("|", "\\|") for cell in row]
        for row in [header, ["---"] * len(header), *rows]
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def keys(model: type, meanings: dict[str, str] | None = None) -> str:
    rows = [
        [
            f"`{name}`",
            values(schema),
            default(schema),
            schema.get("description") or (meanings or {}).get(name, ""),
        ]
        for name, schema in properties(model).items()
    ]
    return table(["Key", "Values", "Default", "Meaning"], rows)


def summary(documented_object: object) -> str:
    return " ".join((inspect.getdoc(documented_object) or "").partition("\n\n")[0].split())


def commands() -> list[str]:
    parts = []
    for name, command in sorted(main.commands.items()):
        context = click.Context(command, info_name=name)
        usage = " ".join(command.collect_usage_pieces(context))
        records = [each.get_help_record(context) for each in command.params if isinstance(each, click.Option)]
        parts += [f"### `multialt {name} {usage}`", command.get_short_help_str(200)]
        parts += (
            [table(["Option", "Meaning"], [[f"`{flag}`", text] for flag, text in records])] if records else []
        )
    return parts


def reference() -> str:
    parts = [
        "# Reference",
        "`make docs` writes this page from the code.",
        "## Commands",
        *commands(),
        "## YAML",
    ]
    for name, model in SECTIONS.items():
        parts += [f"### `{name}`", summary(model), keys(model)]
    parts += ["### Any entry of `alternatives`", summary(Common), keys(Common)]
    parts += ["### `prepare`", summary(Prepare), keys(Prepare)]
    for family in registry.FAMILIES:
        kinds = [kind for kind in BUILT_IN if kind.family == family]
        parts.append(f"## {family.capitalize()}s")
        if family in ("kernel", "distance"):
            rows = [[f"`{k.name}`", summary(k.factory), ", ".join(k.options.model_fields)] for k in kinds]
            parts.append(table(["Name", "Definition", "Options"], rows))
            continue
        for kind in kinds:
            parts += [
                f"### `{kind.name}`",
                summary(kind.factory),
                keys(kind.options, documented(kind.factory)),
            ]
    return "\n\n".join(parts) + "\n"


def pages() -> dict[str, str]:
    return {
        "reference.md": reference(),
        "multialt.schema.json": json.dumps(json_schema(BUILT_IN), indent=1) + "\n",
    }


if __name__ == "__main__":
    for page, text in pages().items():
        Path(__file__).with_name(page).write_text(text, encoding="utf-8")
