"""A commented YAML for a user's cohort, to start from and correct."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from multialt.arrays import Floats
from multialt.cohort.cohort import Cohort
from multialt.cohort.intake import COMPARED, THE_ID, THE_SITE, THE_TIME
from multialt.cohort.roles import IGNORED, LIKELY_SITE
from multialt.config.entries import DEFAULT_ALTERNATIVES
from multialt.config.settings import Config
from multialt.errors import listed
from multialt.schema.labels import describe_classes
from multialt.schema.schema import Column
from multialt.schema.units import label_and_unit

_PLAIN = re.compile(
    r"(?!(?:true|false|null|yes|no|on|off)\Z)(?:[^\W\d]|/)(?:[\w ./()%-]*[\w)%])?\Z", re.IGNORECASE
)
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]")
_COMMENT_AT = 40
_MOST_NUMERIC = 200
_MOST_CODES = 8
_USUAL_CODES = [-9999, -999, -99, -9, -1, 0, 99, 999, 9999]
_APART = 5  # usual steps between a column's values


def template(config: Config, cohort: Cohort) -> str:
    """Return YAML that reads `cohort` as `config` did, with the usual settings beside it as comments."""
    lines = [
        "# Use with: multialt evaluate --config THIS_FILE --out report",
        "# " + cohort.describe()[0],
        "",
        "data:",
        *_data(config, cohort),
        "",
        "  # Each column is numeric, categorical or ignore. Make numeric codes for categories categorical.",
        "  # A column may also be written {role: numeric, label: Cholesterol, unit: mg/dL, missing: [0]}.",
        "  columns:",
        *_columns(cohort),
        "",
        "decision:",
        *_decision(config),
        "",
        "# These vote by default. To choose others, remove the # signs and edit; see 'multialt plugins'.",
        "# alternatives:",
        *(f"#   - {_value(entry)}" for entry in DEFAULT_ALTERNATIVES),
        "",
        "evaluation:",
        _line("folds", config.evaluation.folds),
        _line("repeats", config.evaluation.repeats, "more give steadier estimates"),
        _line("seed", config.evaluation.seed),
    ]
    return "".join(_UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", line) + "\n" for line in lines)


def _data(config: Config, cohort: Cohort) -> Iterator[str]:
    data = config.data
    if data.path is not None:
        yield _line("path", Path(data.path).absolute().as_posix(), "or relative to this file")
    yield _line("target", cohort.target)
    if data.differential:
        yield _line("differential", True, "no class is healthy")
    else:
        yield _line("healthy", data.healthy, f"one of {describe_classes(cohort.labels)}", example="LABEL")
    yield _line("id", data.id, "rows that share it are one patient", example=cohort.id_name or "COLUMN")
    site = next((name for name, why in cohort.left_out.items() if why == LIKELY_SITE), "COLUMN")
    yield _line("site", data.site, "evaluate by holding out one at a time", example=site)
    yield _line("time", data.time, "judge later rows by earlier ones", example="COLUMN")
    yield _line("subgroups", data.subgroups or None, "report the error rates by these", example=["COLUMN"])
    yield _line("prevalence", data.prevalence, "the share of the sick where the model is used", example=0.1)
    for key in ("sheet", "encoding", "header"):
        if key in data.model_fields_set:
            yield _line(key, getattr(data, key))


def _columns(cohort: Cohort) -> Iterator[str]:
    """List the columns. One that was left out by a guess is a comment, so that it is still recognised."""
    numeric = int((cohort.schema.levels == 0).sum())
    shown = [
        (column, values)
        for column, values in zip(cohort.schema.columns, cohort.values.T, strict=True)
        if column.categories or numeric <= _MOST_NUMERIC
    ]
    ignored = [name for name, why in cohort.left_out.items() if why == IGNORED]
    rare = {cause.columns[0] for cause in cohort.encoded.causes}
    if not shown and not ignored:
        yield "    {}"
    if numeric > _MOST_NUMERIC:
        yield f"    # {numeric:,} numeric columns are not listed."
    for column, values in shown:
        yield from _entry(column, values, column.name in rare)
    for name in ignored:
        yield _line(name, "ignore", indent=4)
    declared = (THE_ID, THE_SITE, THE_TIME, COMPARED, IGNORED)
    for name, why in cohort.left_out.items():
        if why not in declared:
            role = "categorical" if why == LIKELY_SITE else "ignore"
            yield _line(name, None, f"left out: {why}", example=role, indent=4)


def _entry(column: Column, values: Floats, has_rare_categories: bool) -> Iterator[str]:
    """A column's lines. What could lose a measurement, or name a rare category, is left as a comment."""
    bare_name, unit_in_name = label_and_unit(column.name)
    unit = column.unit or unit_in_name
    label = column.label or (bare_name if unit_in_name else None)
    codes = [] if column.categories else _likely_codes(values)
    if not (label or unit or codes or has_rare_categories):
        yield _line(column.name, column.role, _values_in(column, values), indent=4)
        return
    yield _commented(f"    {_value(column.name)}:", _values_in(column, values))
    if has_rare_categories:
        yield _line(
            "role", None, "would learn and name the rare categories too", example=column.role, indent=6
        )
        label = label or column.name  # an entry cannot be empty
    else:
        yield _line("role", column.role, indent=6)
    yield from (_line(key, text, indent=6) for key, text in (("label", label), ("unit", unit)) if text)
    if codes:
        note = f"if that means 'not measured' in {np.isin(values, codes).sum():,} of the rows"
        yield _line("missing", None, note, example=codes, indent=6)


def _likely_codes(values: Floats) -> list[int]:
    """The usual codes for a blank that lie outside the other values, and well apart from them."""
    rest = np.unique(values[~np.isnan(values) & ~np.isin(values, _USUAL_CODES)])
    if len(rest) < _MOST_CODES:
        return []
    gap = _APART * np.median(np.diff(rest))
    return [
        code
        for code in _USUAL_CODES
        if code in values and (code < 0 <= rest[0] or not rest[0] - gap <= code <= rest[-1] + gap)
    ]


def _values_in(column: Column, values: Floats) -> str:
    if column.categories is not None:
        return listed(sorted(column.categories), _MOST_CODES)
    distinct = np.unique(values[~np.isnan(values)])
    if 2 < len(distinct) <= _MOST_CODES and (distinct % 1 == 0).all():
        return f"only {listed(f'{value:g}' for value in distinct)}: codes for categories?"
    return f"{distinct[0]:g} to {distinct[-1]:g}"


def _decision(config: Config) -> Iterator[str]:
    given = config.decision.model_extra or {}
    yield _line("max_missed", given.get("max_missed", 0.05), "budget for the sick called healthy")
    yield _line("max_false_alarms", given.get("max_false_alarms", 0.05), "budget for the healthy called sick")
    yield _line("confidence", given.get("confidence"), "hold each rate with this probability", example=0.95)


def _line(key: str, value: Any, comment: str = "", *, example: Any = None, indent: int = 2) -> str:
    """Write one setting, or its `example` as a comment if `value` is None."""
    setting = f"# {_value(key)}: {_value(example)}" if value is None else f"{_value(key)}: {_value(value)}"
    return _commented(" " * indent + setting, comment)


def _commented(text: str, comment: str) -> str:
    return f"{text:<{_COMMENT_AT - 2}}  # {comment}" if comment else text


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_value(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    return value if isinstance(value, str) and _PLAIN.match(value) else json.dumps(value, ensure_ascii=False)
