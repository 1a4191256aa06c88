"""The names that a report gives to things: to its subjects, its measurements and its model."""

from collections.abc import Iterable
from typing import Any

from multialt.errors import listed
from multialt.evaluation.summary import Summary
from multialt.notices.subjects import in_words_of


def told(summary: Summary, template: str, **values: Any) -> str:
    """Our `template` in the words of the summary's subject. Users' text goes in `values`, untouched."""
    return in_words_of(summary["subject"], template).format(**values)


def all_told(summary: Summary, templates: Iterable[str]) -> list[str]:
    return [told(summary, template) for template in templates]


def title_of(summary: Summary, name: str) -> str:
    """A column's label and unit, if it has them."""
    return str(summary["titles"].get(name, name))


def titles_of(summary: Summary, names: Iterable[str], most: int = 20) -> str:
    return listed((title_of(summary, name) for name in names), most)


def is_vote(summary: Summary) -> bool:
    """Whether the outcomes are those of a vote among several alternatives."""
    return "sequential" not in summary and len(summary["alternatives"]) > 1


def model_name(summary: Summary) -> str:
    if "sequential" in summary:
        return "the sequential model"
    return "the ensemble" if is_vote(summary) else "the model"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
