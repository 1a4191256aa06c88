"""Find columns by name."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from multialt.errors import CohortError, choices
from multialt.notices import Notice
from multialt.schema.cells import folded, quoted, tidy


def name_key(name: object) -> str:
    """Return what `mean_radius`, `Mean radius` and `MEAN RADIUS ` have in common."""
    return folded(name).replace("_", " ")


class Names:
    """The column names of a table. An exact match comes first; then case and space are forgiven."""

    def __init__(self, names: Iterable[object]) -> None:
        self.names = list(names)
        self._places: dict[str, list[int]] = defaultdict(list)
        for place, name in enumerate(self.names):
            self._places[name_key(name)].append(place)

    def find(self, wanted: object) -> int | None:
        """Return the position of a column, or None if there is none."""
        places = self._places.get(name_key(wanted), [])
        if len(places) > 1:
            places = [place for place in places if tidy(self.names[place]) == tidy(wanted)] or places
        if len(places) > 1:
            raise repeated_name(wanted, places)
        return places[0] if places else None

    def require(self, wanted: object, purpose: str) -> int:
        """Return the position of a column, or stop with the names that there are."""
        place = self.find(wanted)
        if place is None:
            raise CohortError(
                f"There is no column {quoted(wanted)} {purpose}. {choices(wanted, map(tidy, self.names))}"
            )
        return place

    def refuse_repeats(self) -> None:
        """Stop if two columns have one name."""
        for places in self._places.values():
            if len(places) > 1:
                for place in places:
                    self.find(self.names[place])


def names_in(header: list[str]) -> Names:
    """The `Names` of a header that is likely to come again, as it does with each patient."""
    return _remembered(tuple(header))


_remembered = lru_cache(maxsize=8)(Names)


def repeated_name(name: object, places: Sequence[int]) -> CohortError:
    is_data = tidy(name)[:1].isdigit() or folded(name) in ("yes", "no", "?")
    code = "same-name-or-no-header" if is_data else "same-name"
    return CohortError(Notice.of(code, [tidy(name)], first=places[0] + 1, second=places[1] + 1))
