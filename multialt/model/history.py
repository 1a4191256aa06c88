"""A model's record: where it was fitted and adapted, and what was measured of it since."""

import datetime
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from multialt.cohort.cohort import Cohort
from multialt.notices import Notice

if TYPE_CHECKING:
    from multialt.model.fitted import FittedModel

FITTED, ADAPTED, EVALUATED, VALIDATED = "fitted", "adapted", "evaluated", "validated"


@dataclass(frozen=True)
class Event:
    """One step in a model's life.

    Attributes
    ----------
    kind : {"fitted", "adapted", "evaluated", "validated"}
    where : str or None
        The name of the cohort's file, without its folder. None for a table in memory.
    date : str or None
        As 2027-01-31. None, like `patients`, for the fit of a model of format 1.
    patients : int or None
    rates : list of dict
        What was measured on held-out patients. Each has the `rate` (missed, ruled_out, false_alarms or
        referred), whom it is `among` (a disease or a site, or None for everyone), its `value`, the `low` and
        `high` end of its 95% interval, its `budget` or None, and whether that is `broken`.
    """

    kind: str
    where: str | None
    date: str | None
    patients: int | None
    rates: list[dict[str, Any]] = field(default_factory=list)

    @classmethod
    def today(
        cls, kind: str, cohort: Cohort, path: Path | None, rates: Sequence[dict[str, Any]] = ()
    ) -> Self:
        patients = int(cohort.patients.max()) + 1
        return cls(
            kind,
            None if path is None else path.name,
            datetime.date.today().isoformat(),
            patients,
            list(rates),
        )

    def __str__(self) -> str:
        patients = "" if self.patients is None else f" on {self.patients:,} patients"
        where = "" if self.where is None else f" of {self.where}"
        date = " with multialt 0.1" if self.date is None else f" ({self.date})"
        return f"{self.kind}{patients}{where}{date}"


def as_json(model: "FittedModel") -> list[dict[str, Any]]:
    """The model's events as plain data, the oldest first."""
    return [asdict(event) for event in model.history]


def broken(model: "FittedModel") -> list[Notice]:
    """Each budget that was measured and found broken, beside its promise. Adapting makes a new promise."""
    latest = max(place for place, event in enumerate(model.history) if event.kind in (FITTED, ADAPTED))
    return [
        Notice.of(
            "recorded-breach",
            rate=rate["rate"].replace("_", " "),
            among="" if rate["among"] is None else f" for {rate['among']}",
            budget=rate["budget"],
            value=rate["value"],
            event=str(event),
        )
        for event in model.history[latest:]
        for rate in event.rates
        if rate["broken"]
    ]
