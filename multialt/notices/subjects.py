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
}
# A template's fields, names in code and the outcome `needs-exam` are passed over.
_WORD = re.compile(rf"\{{[^{{}}]*\}}|(?<![\w-])({'|'.join(_FOR_MACHINES)})(s?)(?![\w-])", re.IGNORECASE)


@lru_cache(maxsize=1024)
def in_words_of(subject: str, template: str) -> str:
    """Reword a text or a format string of ours for `subject`, which is "patient" or "machine"."""
    return template if subject == "patient" else _WORD.sub(_reworded, template)


def _reworded(found: re.Match[str]) -> str:
    word, plural = found.groups()
    if word is None:
        return found[0]
    other = _FOR_MACHINES[word.lower()] + plural
    return other.capitalize() if word[0].isupper() else other
