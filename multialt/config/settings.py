"""A whole configuration, from YAML or a dict, with options laid over it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd

from multialt.cohort.cohort import Cohort
from multialt.cohort.dictionary import Entry
from multialt.cohort.intake import Parts, read_cohort
from multialt.cohort.site_map import SiteMap
from multialt.config.checking import SettingError, checked, mapping
from multialt.config.entries import parse_alternatives
from multialt.config.sections import Data, Decision, Evaluation
from multialt.config.sequential import Sequential
from multialt.config.yaml_file import line_of, read_yaml
from multialt.errors import ConfigError, choices
from multialt.files import PathLike
from multialt.schema.schema import Schema
from multialt.tables.table import Request

SECTIONS: dict[str, Any] = {
    "data": Data,
    "decision": Decision,
    "evaluation": Evaluation,
    "sequential": Sequential,
}
BUDGET_OPTIONS = ("max_missed", "max_false_alarms", "confidence")


@dataclass
class Config:
    """Checked settings. `alternatives` is the list as the user wrote it, or None for the defaults."""

    data: Data = field(default_factory=Data)
    alternatives: list[Any] | None = None
    decision: Decision = field(default_factory=Decision)
    evaluation: Evaluation = field(default_factory=Evaluation)
    sequential: Sequential = field(default_factory=Sequential)

    @classmethod
    def from_dict(cls, given: object) -> Self:
        """Check everything that can be checked without the cohort."""
        config = cls.sections(given)
        parse_alternatives(config.alternatives, config.decision.rule_and_options()[0])
        return config

    @classmethod
    def sections(cls, given: object) -> Self:
        """Check the sections' own keys, but not yet the rule's options or the alternatives."""
        values, valid = mapping(given, ()), ["alternatives", *SECTIONS]
        for key in values.keys() - set(valid):
            raise SettingError((key,), f"Unknown section '{key}'. {choices(key, valid)}")
        _check_dictionary(mapping(values.get("data"), ("data",)).get("columns"))
        sections = {name: checked(model, values.get(name), (name,)) for name, model in SECTIONS.items()}
        return cls(alternatives=values.get("alternatives"), **sections)

    def to_dict(self) -> dict[str, Any]:
        """The settings that were given, in the YAML's shape."""
        values = {name: getattr(self, name).model_dump(exclude_unset=True) for name in SECTIONS}
        return {
            name: value for name, value in (values | {"alternatives": self.alternatives}).items() if value
        }

    def overridden(self, **options: Any) -> "Config":
        """Lay options, named as the sections' keys, over these settings. None and () leave a key alone."""
        values: dict[str, Any] = {name: {} for name in SECTIONS} | self.to_dict()
        homes = {key: name for name, model in SECTIONS.items() for key in model.model_fields}
        homes |= dict.fromkeys(BUDGET_OPTIONS, "decision")
        given = {key: value for key, value in options.items() if _is_given(value)}
        if "healthy" in given or given.get("differential"):
            for key in ("healthy", "differential"):
                values["data"].pop(key, None)
        values["alternatives"] = given.pop("alternatives", self.alternatives)
        for key, value in given.items():
            if key not in homes:
                raise ConfigError(f"Unknown option '{key}'. {choices(key, ['alternatives', *homes])}")
            values[homes[key]][key] = value
        return Config.from_dict(values)

    def naming(self, source: PathLike | pd.DataFrame | None) -> "Config":
        """The settings with the cohort that is really read, so that a report or a record names that one."""
        if isinstance(source, pd.DataFrame):
            data = self.data.model_dump(exclude_unset=True, exclude={"path"})
            return Config.from_dict(self.to_dict() | {"data": data})
        return self.overridden(path=source)

    def with_decision(self, **keys: Any) -> "Config":
        """A copy in which these keys of `decision` have other values."""
        return replace(self, decision=Decision(**self.decision.model_dump(exclude_unset=True) | keys))

    def read_cohort(
        self,
        source: PathLike | pd.DataFrame | None = None,
        schema: Schema | None = None,
        map: SiteMap | None = None,
    ) -> Cohort:
        """Read `source`, or else the configured file, as `data` describes it."""
        data = self.data
        source = data.path if source is None else source
        if source is None:
            raise ConfigError("Name the cohort's file, or set 'path' under 'data' in the YAML.")
        parts = Parts(
            data.target,
            data.id,
            data.site,
            data.subgroups,
            data.ignore,
            data.columns,
            data.time,
            data.compare,
            data.healthy,
        )
        request = Request(sheet=data.sheet, encoding=data.encoding, header=data.header)
        return read_cohort(source, parts, request, schema, map)

    def files(self) -> list[Path]:
        """The files that these settings read."""
        return [each for each in (self.data.path, self.sequential.costs) if isinstance(each, Path)]


def _check_dictionary(columns: object) -> None:
    """Check the entries one by one, so that a mistake is reported with its own line."""
    for name, entry in mapping(columns, ("data", "columns")).items():
        checked(Entry, entry if isinstance(entry, Mapping) else {"role": entry}, ("data", "columns", name))


def _is_given(option: object) -> bool:
    return bool(option) if isinstance(option, tuple) else option is not None


def load_config(source: Config | Mapping[str, Any] | PathLike | None = None) -> Config:
    """Read settings. A mistake in a file is reported with its line and the valid choices."""
    if isinstance(source, Config):
        return source
    if source is None or isinstance(source, Mapping):
        return Config.from_dict(source)
    path = Path(source)
    try:
        config = Config.from_dict(read_yaml(path))
    except SettingError as error:
        raise ConfigError(f"{path}, line {line_of(path, error.place)}: {error}") from None
    if config.data.path is not None:
        config.data.path = path.parent / config.data.path.expanduser()
    if isinstance(config.sequential.costs, Path):
        config.sequential.costs = path.parent / config.sequential.costs.expanduser()
    return config
