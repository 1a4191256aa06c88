"""Write the pages that come from the code: reference.md, python.md and multialt.schema.json."""

import inspect
import json
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import click
from docstring_parser import Docstring, DocstringParam, numpydoc

import multialt
from multialt import registry, testing
from multialt.cli import main
from multialt.config.entries import Common, Prepare
from multialt.config.json_schema import json_schema, properties
from multialt.config.settings import SECTIONS
from multialt.estimators.sequential import Replay
from multialt.planning.result import PlanResult
from multialt.report.result import Result
from multialt.rules.ballot import Questions
from multialt.rules.electorate import Electorate, Tally

BUILT_IN = [kind for kind in registry.installed().kinds if kind.package == "multialt"]
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
_TYPES = {"string": "text", "object": "mapping", "array": "list", "boolean": "boolean"}

CHAPTERS = {
    "Estimators": ["DiagnosticEnsemble", "SequentialDiagnosis", "Replay", "load", "outcome_scorer"],
    "Studies": ["read_table", "evaluate", "validate", "adapt", "plan", "Result", "PlanResult"],
    "Errors": ["MultialtError"],
    "Writing a plugin": ["hookimpl", "Register", "PlainState", "Alternative", "Kernel", "Distance", "Rule"],
    "What a rule sees and says": ["Ballot", "Questions", "Electorate", "Tally", "Truth", "Decision"],
    "Testing a plugin": testing.__all__,
    "Single alternatives": ["FisherLDA", "KernelFDA", "GaussianBayes"],
}
API = {
    **{name: getattr(multialt, name) for name in multialt.__all__},
    **{name: getattr(testing, name) for name in testing.__all__},
    **{cls.__name__: cls for cls in (Replay, Result, PlanResult, Questions, Electorate, Tally)},
}
_ONLY_READ = (
    multialt.Ballot,
    multialt.Decision,
    Questions,
    Electorate,
)  # their methods are the block's to call
_HOOKIMPL = "pluggy's decorator, which marks a function as one of the [hooks](plugins.md#hooks)."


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


def parsed(thing: object) -> Docstring:
    return numpydoc.parse(thing.__doc__ or "")


def one_line(text: str | None) -> str:
    return " ".join((text or "").split()).replace("``", "`")


def summary(thing: object) -> str:
    return one_line((inspect.getdoc(thing) or "").partition("\n\n")[0])


def entries(thing: object, section: str) -> list[DocstringParam]:
    """The entries of a docstring's section "param" or "attribute"."""
    return [entry for entry in parsed(thing).params if entry.args[0] == section]


def documented(thing: object) -> dict[str, str]:
    """What a docstring says of each parameter."""
    return {
        name.lstrip("*"): entry.description or ""
        for entry in entries(thing, "param")
        for name in entry.arg_name.split(", ")
    }


def table(header: list[str], rows: list[list[str]]) -> str:
    """A Markdown table, without the columns that are empty."""
    used = [place for place in range(len(header)) if any(row[place] for row in rows)]
    lines = [
        [one_line(row[place]).replace("|", "\\|") for place in used]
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


def options_of(command: click.Command) -> list[tuple[str, str]]:
    """Each option's flag and help."""
    context = click.Context(command)
    return [each.get_help_record(context) for each in command.params if isinstance(each, click.Option)]


def option_table(options: list[tuple[str, str]]) -> str:
    return table(["Option", "Meaning"], [[f"`{flag}`", text] for flag, text in options])


def commands() -> Iterator[str]:
    uses = Counter(option for command in main.commands.values() for option in options_of(command))
    # A required option stays with its command, where it cannot be overlooked.
    shared = [(flag, text) for (flag, text), count in uses.items() if count > 1 and "required" not in text]
    for name, command in sorted(main.commands.items()):
        arguments = command.collect_usage_pieces(click.Context(command))[1:]
        yield f"### `{' '.join(['multialt', name, *arguments])}`"
        yield command.get_short_help_str(200)
        options = options_of(command)
        if own := [option for option in options if option not in shared]:
            yield option_table(own)
        if common := [f"`{flag.split()[0]}`" for flag, text in options if (flag, text) in shared]:
            yield f"[Shared options](#shared-options): {', '.join(common)}."
    yield "### Shared options"
    yield option_table(shared)


def inline_options(model: type) -> str:
    return "; ".join(
        f"`{name}`: {values(schema)}, by default {default(schema)}"
        for name, schema in properties(model).items()
    )


def reference() -> str:
    parts = [
        "# Reference",
        "Every command, YAML key and built-in kind. `make docs` writes this page from the code.",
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
            rows = [[f"`{k.name}`", summary(k.factory), inline_options(k.options)] for k in kinds]
            parts.append(table(["Name", "Definition", "Options"], rows))
            continue
        for kind in kinds:
            parts += [
                f"### `{kind.name}`",
                summary(kind.factory),
                keys(kind.options, documented(kind.factory)),
            ]
    return "\n\n".join(parts) + "\n"


def signature(name: str, thing: Any) -> str:
    """A call without annotations. The parameters that a class leaves to another's entry are dots."""
    shown = []
    for parameter in inspect.signature(thing).parameters.values():
        if parameter.name not in ("self", "cls"):
            shown.append(parameter.replace(annotation=parameter.empty))
    own = [each for each in shown if not inspect.isclass(thing) or each.name in documented(thing)]
    listed = str(inspect.Signature(own))[1:]
    return f"`{name}({listed}`" if own == shown else f"`{name}(..., {listed}`"


def prose(thing: object) -> str:
    """A docstring's text before its first section."""
    return one_line(parsed(thing).description)


def bullet(entry: DocstringParam) -> str:
    kind = f" ({entry.type_name})" if entry.type_name else ""
    meaning = f": {one_line(entry.description)}" if entry.description else ""
    return f"- `{entry.arg_name}`{kind}{meaning}"


def results(thing: object) -> list[str]:
    """What a function returns and raises, as bullets."""
    doc = parsed(thing)
    ends = [("Returns", each) for each in doc.many_returns] + [("Raises", each) for each in doc.raises]
    return [
        f"- {verb} {each.type_name}" + (f": {one_line(each.description)}" if each.description else ".")
        for verb, each in ends
    ]


def members(cls: type, listed: set[tuple[str, str]]) -> Iterator[str]:
    """Bullets for the methods and properties that are not yet `listed` under another class."""
    ours = [base for base in cls.__mro__ if base.__module__.startswith("multialt")]
    for name, member in [pair for base in ours for pair in vars(base).items()]:
        is_property = isinstance(member, property | cached_property)
        is_method = inspect.isfunction(member) or isinstance(member, classmethod)
        is_public = not name.startswith("_") or name == "__call__"
        if not (is_public and (is_property or is_method) and member.__doc__):
            continue
        if (name, member.__doc__) in listed:
            continue
        listed.add((name, member.__doc__))
        yield f"- {f'`{name}`' if is_property else signature(name, getattr(cls, name))}: {prose(member)}"
        yield from (f"  {line}" for line in [*map(bullet, entries(member, "param")), *results(member)])


def described(name: str, listed: set[tuple[str, str]]) -> Iterator[str]:
    thing = API[name]
    yield f"### `{name}`"
    if thing is multialt.hookimpl:
        yield _HOOKIMPL
        return
    parameters = [bullet(entry) for entry in entries(thing, "param")]
    if parameters:
        yield signature(name, thing)
    yield prose(thing)
    if kinds := [kind.name for kind in BUILT_IN if kind.factory is thing]:
        yield f"Its parameters are the options of [`{kinds[0]}`](reference.md#{kinds[0]})."
    elif parameters:
        yield "\n".join([*parameters, *results(thing)])
    if attributes := [bullet(entry) for entry in entries(thing, "attribute")]:
        yield from ["Attributes:", "\n".join(attributes)]
    if not inspect.isclass(thing) or thing in _ONLY_READ:
        return
    if methods := list(members(thing, listed)):
        yield from ["Methods and properties:", "\n".join(methods)]
    if bases := [base.__name__ for base in thing.__mro__[1:] if API.get(base.__name__) is base]:
        yield f"It inherits from [`{bases[0]}`](#{bases[0].lower()})."


def python() -> str:
    parts = [
        "# Python API",
        "Import these names from `multialt`, and the checks of a plugin from `multialt.testing`. `Replay`, "
        "`Result`, `PlanResult` and a ballot's parts are only handed to you. `help()` shows examples, and "
        "[configuration](configuration.md#in-python) shows pipelines and searches. `make docs` writes this "
        "page from the docstrings.",
    ]
    listed: set[tuple[str, str]] = set()
    for chapter, names in CHAPTERS.items():
        parts.append(f"## {chapter}")
        for name in names:
            parts += described(name, listed)
    return "\n\n".join(parts) + "\n"


def pages() -> dict[str, str]:
    return {
        "reference.md": reference(),
        "python.md": python(),
        "multialt.schema.json": json.dumps(json_schema(BUILT_IN), indent=1) + "\n",
    }


if __name__ == "__main__":
    for page, text in pages().items():
        Path(__file__).with_name(page).write_text(text, encoding="utf-8")
