"""Read a map, and check it against the model that it is for."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from multialt.cohort.dictionary import WithMissing
from multialt.cohort.site_map import SiteMap, Source
from multialt.config.checking import Place, Section, SettingError, checked, mapping
from multialt.config.yaml_file import line_of, read_yaml
from multialt.errors import ConfigError, choices
from multialt.files import PathLike
from multialt.schema.cells import as_text, read_number
from multialt.schema.labels import match_label
from multialt.schema.names import Names
from multialt.schema.schema import Column, Schema

MapSource = SiteMap | Mapping[str, Any] | PathLike
ABSENT = "absent"


class _Sections(Section):
    labels: dict[Any, Any] | None = None
    columns: dict[Any, Any] | None = None


class _Line(WithMissing):
    name: str | None = Field(None, alias="from", coerce_numbers_to_str=True)
    factor: float = 1.0
    offset: float = 0.0
    values: dict[Any, Any] = {}

    @property
    def converts(self) -> bool:
        return (self.factor, self.offset) != (1, 0)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.factor == 0:
            raise ValueError("A factor of 0 would give every patient one value")
        if self.values and self.converts:
            raise ValueError("Give 'values', or 'factor' and 'offset', not both")
        return self


def load_map(
    source: MapSource, schema: Schema, classes: Iterable[object], others: Iterable[str | None] = ()
) -> SiteMap:
    """Read a map from YAML or a dict. A mistake in a file is reported with its line.

    `others` are the model's target and id, which a map may rename too.
    """
    if isinstance(source, SiteMap):
        return source
    known = [*schema.columns, *schema.constants, *(Column(name) for name in others if name)]
    labels = [str(label) for label in classes]
    if isinstance(source, Mapping):
        return _site_map(source, known, len(schema.columns), labels)
    path = Path(source)
    try:
        return _site_map(read_yaml(path), known, len(schema.columns), labels)
    except SettingError as error:
        raise ConfigError(f"{path}, line {line_of(path, error.place)}: {error}") from None


def _site_map(given: object, known: list[Column], measurements: int, classes: list[str]) -> SiteMap:
    sections = checked(_Sections, given, ())
    names = Names(column.name for column in known)
    columns = {}
    for name, line in mapping(sections.columns, ("columns",)).items():
        found = names.find(name)
        if found is None:
            raise SettingError(
                ("columns", name), f"The model has no such column. {choices(name, names.names)}"
            )
        if known[found].name in columns:
            raise SettingError(("columns", name), "This column is in the map twice. Keep one.")
        columns[known[found].name] = _source(line, known[found], found < measurements, ("columns", name))
    return SiteMap(columns, _meanings(sections.labels, classes, ("labels",)))


def _source(given: object, column: Column, is_measurement: bool, place: Place) -> Source:
    if given == ABSENT:
        return Source(None)
    if not isinstance(given, Mapping):
        raise SettingError(place, f"Write '{ABSENT}', or keys such as {{from: NAME, factor: 10}}.")
    line = checked(_Line, given, place)
    if line.converts and not all(map(read_number, column.categories or ())):
        raise SettingError(place, "The model reads this column as categories. Give 'values', not a factor.")
    values = _meanings(line.values, column.categories if is_measurement else None, (*place, "values"))
    for code, meaning in values.items():
        if is_measurement and column.categories is None and meaning is not None and not read_number(meaning):
            raise SettingError((*place, "values", code), f"The model needs a number here, not '{meaning}'.")
    return Source(line.name or column.name, line.factor, line.offset, values, line.missing, is_measurement)


def _meanings(given: object, known: list[str] | None, place: Place) -> dict[str, str | None]:
    """The model's spelling for each of the site's codes, or None for a blank."""
    meanings: dict[str, str | None] = {}
    for code, meaning in mapping(given, place).items():
        if meaning is None or known is None:
            meanings[code] = as_text(meaning) or None
        elif (found := match_label(meaning, known)) is not None:
            meanings[code] = known[found]
        else:
            raise SettingError(
                (*place, code), f"The model does not know '{meaning}'. {choices(meaning, known)}"
            )
    return meanings
