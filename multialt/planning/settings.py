"""The user's settings, narrowed to a panel, and the YAML that fits it."""

import io
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from ruamel.yaml import YAML
from ruamel.yaml.representer import RepresenterError

from multialt.cohort.cohort import Cohort
from multialt.cohort.intake import THE_SITE, THE_TIME
from multialt.config.entries import parse_alternatives
from multialt.config.sequential import Sequential
from multialt.config.settings import Config
from multialt.config.yaml_file import MOST_VALUES
from multialt.ensemble.voters import leaves
from multialt.evaluation.crossvalidation import without_columns
from multialt.notices import Notice
from multialt.schema.labels import match_label

HEADING = "# Written by multialt plan, and replaced by the next plan in this folder."
_ROOM_FOR_SETTINGS = 2_000


def seen_by_the_model(cohort: Cohort, config: Config) -> Cohort:
    """The cohort without the measurements that no alternative has among its `features`."""
    entries = leaves(parse_alternatives(config.alternatives, config.decision.rule_and_options()[0]))
    if any(entry.common.features is None for entry in entries):
        return cohort
    names = [name for entry in entries for name in entry.common.features or ()]
    places = [cohort.schema.place_of(name, "features") for name in [*names, *always_in(cohort, config)]]
    return cohort.of_columns(np.unique(places))


def always_in(cohort: Cohort, config: Config) -> list[str]:
    """The measurements that every panel needs: the one whose subgroups have cut-offs of their own."""
    name = config.decision.cutoffs_by
    return [] if name is None else [cohort.schema.names[cohort.schema.place_of(name, "cutoffs_by")]]


def narrowed(config: Config, dropped: Collection[str]) -> Config:
    """The plain model without these measurements, and without an alternative that saw only them."""
    config = replace(without_columns(config, dropped), sequential=Sequential())
    if config.alternatives is None:
        return config
    return replace(config, alternatives=_with_features_left(config.alternatives))


def panel_config(config: Config, cohort: Cohort, panel: Sequence[str]) -> Config:
    """Settings that learn only `panel` from the cohort's table.

    Columns that were left out are ignored too: one that was a copy of a dropped column no longer would be.
    """
    left_out = [
        name
        for name, why in cohort.left_out.items()
        if why not in (THE_SITE, THE_TIME) and name not in (cohort.id_name, cohort.target)
    ]
    dropped = [name for name in cohort.schema.names if name not in panel] + left_out
    values = narrowed(config, dropped).to_dict()
    roles = {name: role for name, role in config.data.columns.items() if match_label(name, panel) is not None}
    data = values["data"] | {"columns": roles, "ignore": dropped, "compare": []}
    values["data"] = {key: value for key, value in data.items() if value not in ([], {}, None)}
    return Config.from_dict(values)


def why_no_yaml(config: Config) -> Notice | None:
    """What keeps these settings from being written as a file that can be read back."""
    if len(config.data.ignore) > MOST_VALUES - _ROOM_FOR_SETTINGS:
        return Notice("panel-too-wide")
    try:
        panel_yaml(config, Path())
    except RepresenterError:
        return Notice("panel-has-objects")
    return None


def panel_yaml(config: Config, folder: Path) -> str:
    """The settings as a file in `folder`, from where it names the cohort."""
    values = config.to_dict()
    if config.data.path is not None:
        path = config.data.path.resolve()
        home = folder.resolve()
        values["data"]["path"] = os.path.relpath(path, home) if path.anchor == home.anchor else str(path)
    yaml = YAML(typ="safe", pure=True)
    yaml.default_flow_style = False
    yaml.representer.sort_base_mapping_type_on_output = False
    text = io.StringIO()
    yaml.dump(values, text)
    return f"{HEADING}\n{text.getvalue()}"


def _with_features_left(entries: Sequence[Any]) -> list[Any]:
    kept = []
    for entry in entries:
        if isinstance(entry, Mapping) and "alternatives" in entry:
            entry = {**entry, "alternatives": _with_features_left(entry["alternatives"])}
        if not isinstance(entry, Mapping) or [] not in (entry.get("features"), entry.get("alternatives")):
            kept.append(entry)
    return kept
