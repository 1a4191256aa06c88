"""Diagnose a file of patients, alike for the command line and for an upload."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import pandas as pd

from multialt.cohort.patients import Patients, read_patients
from multialt.cohort.site_map import SiteMap
from multialt.files import PathLike
from multialt.model.diagnoses import as_table, for_output
from multialt.model.fitted import FittedModel
from multialt.model.referrals import Referrals, shift_notices
from multialt.notices import Notice, Notify
from multialt.schema.starting_map import UnseenCategories
from multialt.tables.table import Request
from multialt.trust.shift import Shift

_KEPT_CELLS = 1 << 22  # 32 MB
_ID_CELLS = 8  # the room that an id takes


@dataclass(frozen=True)
class Asking:
    """The options of a diagnosis. `id` names the patients' column, if it is not the cohort's."""

    id: str | None = None
    explain: bool = False
    unavailable: Sequence[str] = ()
    trust: Sequence[str] = ()
    map: SiteMap | None = None


@dataclass(eq=False)
class FileDiagnosis:
    """One file's way through a model. Once `tables` has been run through, the counts are whole."""

    model: FittedModel
    path: PathLike
    request: Request = field(default_factory=Request)
    asking: Asking = field(default_factory=Asking)
    notify: Notify = lambda _: None
    outcomes: Counter[str] = field(default_factory=Counter)
    referrals: Referrals = field(default_factory=Referrals)
    unseen: UnseenCategories = field(default_factory=UnseenCategories)
    shifts: Sequence[Shift] = ()

    def blocks(self, notify: Notify) -> Iterator[Patients]:
        id = self.asking.id or self.model.origin.id
        return read_patients(self.path, self.model.schema, id, self.request, notify, self.asking.map)

    def tables(self) -> Iterator[pd.DataFrame]:
        """Yield the diagnoses in blocks, once the whole file has been tested for shifts."""
        blocks = _Passes(self)
        ground = self.model.ground(lambda: (patients.encoded for patients in blocks), self.asking.trust)
        self.shifts = ground.shifts
        unavailable = [*self.asking.unavailable, *absent_tests(self.model, self.asking.map)]
        for patients in blocks:
            judgement = self.model.judge(patients.encoded, unavailable, ground)
            columns = for_output(
                self.model, patients, judgement, self.asking.explain, self.outcomes.total() + 1
            )
            self.outcomes.update(columns["outcome"].tolist())
            self.referrals.add(judgement.doubts)
            self.unseen.add(patients.encoded)
            yield as_table(columns)

    def findings(self) -> list[Notice]:
        """What has shifted, and why some patients could not be judged."""
        notices = [*shift_notices(self.shifts), *self.referrals.notices()]
        return [notice.about(self.model.origin.subject) for notice in notices]


def absent_tests(model: FittedModel, map: SiteMap | None) -> list[str]:
    """The tests that the site does not do, and so must never be advised."""
    if map is None or not model.orders_exams:
        return []
    return [name for name in model.schema.names if name in map.columns and map.columns[name].name is None]


class _Passes:
    """A file's blocks, as often as they are asked for. A small file is read once, a large one each time."""

    def __init__(self, diagnosis: FileDiagnosis) -> None:
        self._diagnosis = diagnosis
        self._notify = diagnosis.notify
        self._kept: list[Patients] | None = None

    def __iter__(self) -> Iterator[Patients]:
        if self._kept is not None:
            yield from self._kept
            return
        kept: list[Patients] = []
        cells = 0
        for patients in self._diagnosis.blocks(self._notify):
            cells += patients.encoded.values.size + _ID_CELLS * len(patients.encoded)
            kept = [*kept, patients] if cells <= _KEPT_CELLS else []
            yield patients
        self._kept = kept or None
        self._notify = lambda _: None
