"""Count the patients of a table who could not be judged, by column and cause."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from multialt.notices import Notice
from multialt.notices.of_models import CAUSES, UNREADABLE
from multialt.trust.shift import Shift

MANY_GUARDED = 0.1  # from this share of the rows, a result says why the guard referred them
_MOST_TOLD = 8


@dataclass
class Referrals:
    """The rows that the guard referred. A row counts once for each column that is named in its reason."""

    rows: int = 0
    causes: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add(self, doubts: Mapping[int, Sequence[Notice]]) -> None:
        self.rows += len(doubts)
        for notices in doubts.values():
            first_causes: dict[str, str] = {}
            for notice in notices:
                for column in notice.columns or [""]:
                    first_causes.setdefault(column, CAUSES.get(notice.code, UNREADABLE))
            self.causes.update(first_causes.items())

    def notices(self) -> list[Notice]:
        """The commonest causes."""
        return [
            Notice.of(
                "not-judged-for" if column else "not-judged",
                [column] if column else [],
                count=count,
                cause=cause,
            )
            for (column, cause), count in self.causes.most_common(_MOST_TOLD)
        ]


def shift_notices(shifts: Sequence[Shift]) -> list[Notice]:
    """Say what has shifted, and what to do about it."""
    told = [Notice.of("shift", shift.notice.columns, told=str(shift.notice)) for shift in shifts[:_MOST_TOLD]]
    return [*told, Notice("shift-advice")] if any(not shift.blanks for shift in shifts) else told
