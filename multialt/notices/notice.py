"""A notice: a code, with the columns, rows and values that it is about."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from multialt.notices import of_cohorts, of_files, of_models, of_plans, of_sites, of_studies
from multialt.notices.subjects import group_in_words_of, in_words_of
from multialt.notices.wording import Phrasing, Wording

WORDINGS = (
    of_files.WORDINGS
    | of_cohorts.WORDINGS
    | of_models.WORDINGS
    | of_plans.WORDINGS
    | of_sites.WORDINGS
    | of_studies.WORDINGS
)
_PHRASING = Phrasing()
_GROUPS = ("among", "who")


@dataclass(frozen=True)
class Notice:
    """Something that a user should know. Code looks at its fields, and never at its words.

    A value is a number, a text, a list of them or another notice. `subject` chooses the words, and is
    not saved: a model has it in its origin.
    """

    code: str
    columns: Sequence[str] = ()
    rows: Sequence[int] = ()
    values: dict[str, Any] = field(default_factory=dict)
    subject: str = "patient"

    @classmethod
    def of(cls, code: str, columns: Iterable[str] = (), rows: Iterable[int] = (), **values: Any) -> "Notice":
        return cls(code, list(columns), [int(row) for row in rows], values)

    @property
    def wording(self) -> Wording:
        return WORDINGS[self.code]

    def about(self, subject: str) -> "Notice":
        """The same notice, in the words for patients or for machines."""
        return self if subject == self.subject else replace(self, subject=subject)

    def titled(self, titles: Mapping[str, str], units: Mapping[str, str]) -> "Notice":
        """The same notice for a reader, with a data dictionary's labels for names, and its units."""
        unit = units.get(self.columns[0]) if self.columns else None
        return replace(
            self,
            columns=[titles.get(name, name) for name in self.columns],
            values=self.values | ({"unit": f" {unit}"} if unit else {}),
        )

    def __str__(self) -> str:
        return self._filled(self.wording.text)

    def on_page(self) -> str:
        """The words for someone who has the served page, and no command line."""
        return self._filled(self.wording.page or self.wording.text)

    def shared(self) -> "Notice":
        """As much of it as may be saved in a model or printed in a report: no patient's cell."""
        code = self.wording.shared
        if code is None:
            return self
        named = {name for _, name, _, _ in _PHRASING.parse(WORDINGS[code].text)}
        return replace(self, code=code, values={k: v for k, v in self.values.items() if k in named})

    def _filled(self, template: str) -> str:
        places = {
            "columns": self.columns,
            "rows": self.rows,
            "column": next(iter(self.columns), None),
            "row": next(iter(self.rows), None),
            "unit": "",
        }
        values = {name: self._worded(name, value) for name, value in self.values.items()}
        return _PHRASING.vformat(in_words_of(self.subject, template), (), places | values)

    def _worded(self, name: str, value: Any) -> Any:
        """Reword the values that are our own words, and leave the user's."""
        if isinstance(value, Notice):
            return value.about(self.subject)
        if not isinstance(value, str):
            return value
        if name in _GROUPS:
            return group_in_words_of(self.subject, value)
        return in_words_of(self.subject, value) if value in of_models.PHRASES else value


Notify = Callable[[Notice], None]


def shared_texts(notices: Iterable[Notice], subject: str | None = None) -> list[str]:
    """The words for a report, a summary or anything else that may be passed on."""
    return [str(notice.shared().about(subject or notice.subject)) for notice in notices]


def on_page(error: Exception) -> str:
    """An error's words for the page. One that names an option of the command line is raised with a notice."""
    cause = error.args[0]
    text = cause.on_page() if isinstance(cause, Notice) else str(error)
    return text[:1].upper() + text[1:]
