"""How much one request may ask for, and how a request is refused."""

from multialt.errors import MultialtError

JSON_MEGABYTES = 10
JSON_PATIENTS = 10_000
JSON_CELLS = 2_000_000
FILE_MEGABYTES = 50
FILE_PATIENTS = 200_000
FILE_CELLS = 20_000_000
TEXT_CHARACTERS = 1_000
LARGE_REQUESTS = 8  # in hand at once, running or waiting
SILENT_SECONDS = 30


class Refusal(MultialtError):
    """A request that is not answered, with its HTTP status and, if they are known, the place of the fault.

    `patient` counts from 1.
    """

    def __init__(
        self, message: str, status: int = 422, field: str | None = None, patient: int | None = None
    ) -> None:
        super().__init__(message)
        self.status, self.field, self.patient = status, field, patient

    def as_json(self) -> dict[str, str | int]:
        facts = {"error": str(self), "field": self.field, "patient": self.patient}
        return {name: fact for name, fact in facts.items() if fact is not None}
