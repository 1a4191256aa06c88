"""How another site writes what a model knows, and its table in the model's terms."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from multialt.arrays import Floats
from multialt.notices import Notify
from multialt.schema.cells import Limit, as_text, quoted, read_number
from multialt.schema.codes import recoded, without_codes
from multialt.schema.columns import Cells, Tally, holds_numbers
from multialt.schema.names import name_key, names_in
from multialt.schema.numbers import UNREADABLE, read_numbers
from multialt.schema.raw import RawTable
from multialt.schema.schema import tell_of_numbers
from multialt.tables.table import Request

_DIGITS = 12  # 200 / 38.67 * 38.67 must be 200 again, since a code or a limit is matched exactly


@dataclass(frozen=True)
class Source:
    """Where one of the model's columns is in the site's table: the model's value is factor * cell + offset.

    `name` is None for a test that the site does not do.
    """

    name: str | None
    factor: float = 1.0
    offset: float = 0.0
    values: dict[str, str | None] = field(default_factory=dict)
    missing: list[float | str] = field(default_factory=list)
    is_measurement: bool = True  # a table need not have the others: the target, the id and the constants


@dataclass(frozen=True)
class _Unconverted:
    """A cell that was no number before conversion, and must not be taken for one after it."""

    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class SiteMap:
    """`columns` is by the model's names, and `labels` by the site's. What neither names is left as it is."""

    columns: dict[str, Source] = field(default_factory=dict)
    labels: dict[str, str | None] = field(default_factory=dict)

    def request(self, request: Request) -> Request:
        """Ask a file for the site's columns where `request` asks for the model's."""
        sources = {name_key(name): source for name, source in self.columns.items()}

        def theirs(names: Sequence[str]) -> list[str]:
            found = [sources[key].name if (key := name_key(name)) in sources else name for name in names]
            return [name for name in found if name is not None]

        coded = [source.name for source in self.columns.values() if source.name and source.values]
        # Where a file has value labels, the map may name either them or the numbers that they stand for.
        by_label = [source.name for source in self.columns.values() if _has_words(source.values)]
        numbers = [name for name in [*theirs(request.numbers), *coded] if name not in by_label]
        return replace(
            request,
            wanted=theirs(request.wanted),
            needed=theirs(request.needed),
            texts=[*theirs(request.texts), *coded],
            numbers=numbers,
        )

    def translate(self, table: RawTable, notify: Notify | None = None, target: str | None = None) -> RawTable:
        """The table as the model's own site would have written it. `target` is the column of labels."""
        names = names_in(table.names)
        made = {}
        used = set()
        for name, source in self.columns.items():
            if source.name is None:
                made[name] = np.full(len(table), np.nan)
            elif source.is_measurement or names.find(source.name) is not None:
                place = names.require(source.name, f"for the map to read {quoted(name)} from")
                made[name] = _translated(table, place, source, notify)
                used |= {place} if source.is_measurement else set()
        gone = used | {names.find(name) for name in made}
        kept = [place for place in range(len(table.names)) if place not in gone]
        header = [*(table.names[place] for place in kept), *made]
        columns = [*(table.columns[place] for place in kept), *made.values()]
        if self.labels and target is not None and (found := names_in(header).find(target)) is not None:
            columns[found] = recoded(columns[found], self.labels)
        return replace(table, names=header, columns=columns)


def _has_words(values: dict[str, str | None]) -> bool:
    return not all(map(read_number, values))


def _translated(table: RawTable, place: int, source: Source, notify: Notify | None) -> Cells:
    cells = table.columns[place]
    if source.missing:
        cells = without_codes(cells, source.missing)
    if source.values:
        return recoded(cells, source.values)
    if (source.factor, source.offset) == (1, 0):
        return cells
    if holds_numbers(cells):
        return _converted(cells, source)
    numbers = read_numbers(Tally(cells), table.mark)
    if notify is not None:  # limits are told of once the schema reads them
        exact = numbers._replace(sides=np.zeros_like(numbers.sides))
        tell_of_numbers(table.names[place], cells, table.rows, exact, notify)
    converted = _converted(numbers.values, source).astype(object)
    for row in np.flatnonzero(numbers.sides):
        converted[row] = Limit(converted[row], int(numbers.sides[row] * np.sign(source.factor)))
    for row in np.flatnonzero(numbers.values == UNREADABLE):
        converted[row] = _Unconverted(as_text(cells[row]))
    return converted


def _converted(values: Floats, source: Source) -> Floats:
    with np.errstate(all="ignore"):
        scaled = source.factor * values
        size = np.maximum(np.abs(scaled), abs(source.offset))
        step = 10.0 ** np.clip(_DIGITS - np.ceil(np.log10(size)), 0, 22)  # 10^22 is the last exact power
        return np.asarray(np.round((scaled + source.offset) * step) / step)
