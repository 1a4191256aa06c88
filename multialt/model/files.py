"""Diagnose a file of patients, alike for the command line and for an upload."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import pandas as pd

from multialt.cohort.patients import Patients, read_patients
from multialt.files import PathLike
from multialt.model.diagnoses import as_table, for_output
from multialt.model.fitted import FittedModel
from multialt.notices import Notify
from multialt.tables.table import Request


@dataclass(frozen=True)
class Asking:
    """The options of a diagnosis. `id` names the patients' column, if it is not the cohort's."""

    id: str | None = None
    explain: bool = False
    unavailable: Sequence[str] = ()
    trust: Sequence[str] = ()


@dataclass(eq=False)
class FileDiagnosis:
    """One file's way through a model. Once `tables` has been run through, `outcomes` counts them."""

    model: FittedModel
    path: PathLike
    request: Request = field(default_factory=Request)
    asking: Asking = field(default_factory=Asking)
    notify: Notify = lambda _: None
    outcomes: Counter[str] = field(default_factory=Counter)

    def blocks(self) -> Iterator[Patients]:
        id = self.asking.id or self.model.origin.id
        return read_patients(self.path, self.model.schema, id, self.request, self.notify)

    def tables(self) -> Iterator[pd.DataFrame]:
        """Yield the diagnoses in blocks, so that a large file is never held whole."""
        for columns in for_output(self.model, self.blocks(), self.asking.explain, self.asking.unavailable):
            self.outcomes.update(columns["outcome"].tolist())
            yield as_table(columns)
