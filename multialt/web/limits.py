"""How much one request may ask for, and how a request is refused."""

from collections.abc import Sequence

from multialt.errors import MultialtError

JSON_MEGABYTES = 10
JSON_PATIENTS = 10_000
JSON_CELLS = 2_000_000
FILE_MEGABYTES = 50
FILE_PATIENTS = 200_000
FILE_CELLS = 20_000_000
SHOWN_PATIENTS = 500  # of a file, in the page's table
SUMMARY_BYTES = 3_000  # a proxy such as nginx has 4 kB for all of a reply's headers
TEXT_CHARACTERS = 1_000
LARGE_REQUESTS = 8  # in hand at once, running or waiting
SILENT_SECONDS = 30


class Refusal(MultialtError):
    """A request that is not answered, with its HTTP status and, if they are known, the place of the fault.

    `patient` counts from 1. `marks` are all the odd fields of a patient who was to be explained.
    """

    def __init__(
        self, message: str, status: int = 422, field: str | None = None, patient: int | None = None
    ) -> None:
        super().__init__(message)
        self.status, self.field, self.patient = status, field, patient
        self.marks: Sequence[object] | None = None

    def as_json(self) -> dict[str, object]:
        facts = {"error": str(self), "field": self.field, "patient": self.patient, "marks": self.marks}
        return {name: fact for name, fact in facts.items() if fact is not None}
