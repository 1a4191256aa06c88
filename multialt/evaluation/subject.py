"""Put what a summary says in words into those of its subject. Users' names and labels stay as they are."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from multialt.notices import Notice
from multialt.notices.subjects import in_words_of
from multialt.notices.wording import Wording

_NAMING_PEOPLE = ("among", "who", "topic")
# Such a value reads "sick patients with sex = f" or "the sick from the healthy", around users' own text.
_OURS = re.compile(r"^sick(?= patients)|^the sick(?= from the healthy$)|(?<= )patients(?= with | in |$)")
_COUNTED = re.compile(r"(?<=:count )\w+")


@dataclass(frozen=True)
class _Reworded(Notice):
    subject: str = "patient"

    @property
    def wording(self) -> Wording:
        text = in_words_of(self.subject, super().wording.text)
        return Wording(_COUNTED.sub(lambda noun: in_words_of(self.subject, noun[0]), text))


def texts_for(subject: str, notices: Iterable[Notice]) -> list[str]:
    """The words of notices, as far as they may be passed on."""
    shared = [notice.shared() for notice in notices]
    return [
        str(_Reworded(each.code, each.columns, each.rows, facts_for(subject, each.values), subject))
        for each in shared
    ]


def facts_for(subject: str, facts: dict[str, Any]) -> dict[str, Any]:
    """A notice's values, or a promise, with our part of each phrase reworded."""
    return facts | {
        key: _OURS.sub(lambda word: in_words_of(subject, word[0]), facts[key])
        for key in _NAMING_PEOPLE
        if key in facts
    }
