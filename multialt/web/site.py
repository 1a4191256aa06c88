"""A model's columns in the names, units and codes of the site that it is served to."""

from collections.abc import Iterable
from dataclasses import replace

from multialt.cohort.site_map import SiteMap, Source
from multialt.model.fitted import FittedModel
from multialt.notices import Notice
from multialt.schema.names import name_key
from multialt.schema.schema import Column

_VALUE_DIGITS = 10  # fewer than a map keeps, so that a value comes back as it was typed
_RANGE_DIGITS = 4


class Site:
    """The way back through a map. With no map, the site writes everything as the model does.

    `columns` has the site's form of each measurement and constant, by the model's name for it. `absent` are
    the tests that the site does not do.
    """

    def __init__(self, model: FittedModel, map: SiteMap | None) -> None:
        schema = model.schema
        self._subject = model.origin.subject
        self.map = map
        self._sources = {} if map is None else map.columns
        self.absent = [name for name, source in self._sources.items() if source.name is None]
        self.columns = {column.name: self._column(column) for column in (*schema.columns, *schema.constants)}

    def name_of(self, name: str) -> str:
        return (self._sources[name].name or name) if name in self._sources else name

    def codes_of(self, name: str) -> list[str]:
        return list(self._source(name).values)

    def model_names(self, names: Iterable[str]) -> list[str]:
        """The columns that are read from the site's `names`. Any other name is left as it is."""
        found = []
        for name in names:
            found += [own for own in self._sources if name_key(self.name_of(own)) == name_key(name)] or [name]
        return found

    def value_of(self, name: str, value: float, digits: int = _VALUE_DIGITS) -> float:
        source = self._source(name)
        if not _converts(source):
            return value
        return float(f"{(value - source.offset) / source.factor:.{digits}g}")

    def range_of(self, name: str, ends: Iterable[float]) -> list[float]:
        return sorted(self.value_of(name, end, _RANGE_DIGITS) for end in ends)

    def title_of(self, name: str) -> str:
        column = self.columns[name]
        return f"{column.title} ({column.unit})" if column.unit else column.title

    def of_file(self, notice: Notice) -> Notice:
        """A notice that calls the columns what the site's files call them."""
        return replace(self._in_units(notice), columns=[self.name_of(name) for name in notice.columns])

    def of_form(self, notice: Notice) -> Notice:
        """A notice that calls the columns what the form calls them."""
        return replace(self._in_units(notice), columns=[self.title_of(name) for name in notice.columns])

    def _in_units(self, notice: Notice) -> Notice:
        name = next(iter(notice.columns), "")
        values = dict(notice.values)
        if notice.code in ("outside", "implausible"):
            values["value"] = self.value_of(name, values["value"])
            values["low"], values["high"] = self.range_of(name, [values["low"], values["high"]])
        elif notice.code in ("shifted", "other-units"):
            values |= {key: self.value_of(name, values[key]) for key in ("here", "there")}
        elif notice.code in ("unseen", "no-longer-constant"):
            values["known"] = self.columns[name].categories
        return replace(notice, values=values).about(self._subject)

    def _source(self, name: str) -> Source:
        return self._sources.get(name) or Source(name)

    def _column(self, column: Column) -> Column:
        source = self._sources.get(column.name)
        if source is None or source.name is None:
            return column
        is_renamed = column.label is not None and source.name != column.name
        blanks = [*source.missing, *(code for code, meaning in source.values.items() if meaning is None)]
        return Column(
            source.name,
            None if column.categories is None else self._categories(column, source),
            label=f"{column.label}, {source.name}" if is_renamed else column.label,
            unit=None if _converts(source) else column.unit,  # a map does not name the site's unit
            missing=blanks if _converts(source) else [*blanks, *column.missing],
        )

    def _categories(self, column: Column, source: Source) -> list[str]:
        """The site's codes, and each of the model's categories for which it has none."""
        categories = column.categories or []
        if _converts(source):
            return [f"{self.value_of(column.name, float(category)):.10g}" for category in categories]
        codes = [code for code, meaning in source.values.items() if meaning in categories]
        taken = {*source.values, *source.values.values()}
        return [*codes, *(category for category in categories if category not in taken)]


def _converts(source: Source) -> bool:
    return (source.factor, source.offset) != (1, 0)
