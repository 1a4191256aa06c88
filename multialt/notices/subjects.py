"""Our own words for whoever diagnoses machines. Users' text is put in afterwards, and so stays as it is."""

import re
from functools import lru_cache

_FOR_MACHINES = {
    "patient": "machine",
    "disease": "fault",
    "exam": "inspection",
    "hospital": "plant",
    "sick": "faulty",
    "visit": "reading",
    "nobody": "no machine",
}
# A template's fields, names in code and the outcome `needs-exam` are passed over.
_WORD = re.compile(rf"\{{[^{{}}]*\}}|(?<![\w-])({'|'.join(_FOR_MACHINES)})(s?)(?![\w-])", re.IGNORECASE)
_COUNTED = re.compile(r"(?<=:count )[^{}]+(?=\})")  # the noun in a field such as {count:count patient}
_GROUP = re.compile(r"(^sick)? patients(?=$| with | in )")


@lru_cache(maxsize=1024)
def in_words_of(subject: str, template: str) -> str:
    """Reword a text or a format string of ours for `subject`, which is "patient" or "machine"."""
    if subject == "patient":
        return template
    return _COUNTED.sub(lambda noun: _WORD.sub(_reworded, noun[0]), _WORD.sub(_reworded, template))


def group_in_words_of(subject: str, among: str) -> str:
    """Reword whom a rate is among, such as "flu patients with ward = A", but not the user's names in it."""
    return _GROUP.sub(lambda ours: in_words_of(subject, ours[0]), among, count=1)


def _reworded(found: re.Match[str]) -> str:
    word, plural = found.groups()
    if word is None:
        return found[0]
    other = _FOR_MACHINES[word.lower()] + plural
    return other.capitalize() if word[0].isupper() else other
