"""What `GET /model` says. Of the cohort, it tells only ranges, categories, counts and its record."""

import hashlib
from typing import Any

from multialt.model import history
from multialt.model.description import Exams
from multialt.model.fitted import FittedModel
from multialt.notices.subjects import in_words_of
from multialt.rules.electorate import Electorate
from multialt.web import limits
from multialt.web.answers import as_json
from multialt.web.site import Site

_PAGE_WORDS = ("patient", "disease", "exam", "sick")
_EDITION_CHARACTERS = 12


def describe(model: FittedModel, name: str, site: Site) -> dict[str, Any]:
    """The inputs, and what a user must know to read an outcome. `edition` changes when any of it does."""
    facts = _facts(model, name, site)
    return facts | {"edition": hashlib.sha256(as_json(facts)).hexdigest()[:_EDITION_CHARACTERS]}


def _facts(model: FittedModel, name: str, site: Site) -> dict[str, Any]:
    subject = model.origin.subject
    questions = model.questions
    described = model.describe()
    exams = described.exams
    return {
        "name": name,
        "sequential": exams is not None,
        "bounds": None if exams is None else exams.bounds,
        "subject": subject,
        "words": {word: in_words_of(subject, word) for word in _PAGE_WORDS},
        "id": model.origin.id and site.name_of(model.origin.id),
        "inputs": _inputs(model, site, exams),
        "absent": site.absent,
        "constants": [
            _named(site, each.name) | {"always": site.columns[each.name].categories}
            for each in model.schema.constants
        ],
        "full_price": None if exams is None else exams.prices.full,
        "classes": questions.classes,
        "healthy": None if questions.healthy is None else questions.classes[questions.healthy],
        "prevalence": described.prevalence,
        "rule": described.rule,
        "budget": described.promises,
        "confidence": None if described.budget is None else described.budget.confidence,
        "alternatives": _members(described.electorate, -1),
        "warnings": [notice.on_page() for notice in model.warnings],
        "history": history.as_json(model),
        "broken": [notice.about(subject).on_page() for notice in history.broken(model)],
        "limits": {
            "json_megabytes": limits.JSON_MEGABYTES,
            "json_patients": limits.JSON_PATIENTS,
            "file_megabytes": limits.FILE_MEGABYTES,
            "file_patients": limits.FILE_PATIENTS,
        },
    }


def _inputs(model: FittedModel, site: Site, exams: Exams | None) -> list[dict[str, Any]]:
    """One for each of the site's columns that the model reads."""
    prices = [] if exams is None else exams.prices.table().drop(columns="feature").to_dict("records")
    inputs: dict[str, dict[Any, Any]] = {}
    for place, name in enumerate(model.schema.names):
        if name not in site.absent:
            facts = _named(site, name) | _values(model, site, place)
            inputs.setdefault(facts["name"], facts | prices[place] if prices else facts)
    return list(inputs.values())


def _values(model: FittedModel, site: Site, place: int) -> dict[str, Any]:
    name = model.schema.columns[place].name
    categories = site.columns[name].categories
    if categories is not None:
        return {"type": "categorical", "categories": categories}
    low, high = site.range_of(name, model.guard.shown_range(place))
    return {"type": "numeric", "low": low, "high": high, "codes": site.codes_of(name)}


def _named(site: Site, name: str) -> dict[str, Any]:
    column = site.columns[name]
    return {
        "name": column.name,
        "label": column.label,
        "unit": column.unit,
        "title": site.title_of(name),
        "missing": column.missing,
    }


def _members(electorate: Electorate, block: int) -> list[dict[str, Any]]:
    members: list[dict[str, Any]] = []
    for node in electorate.blocks[block]:
        members.append({"name": electorate.names[node]})
        if node >= electorate.alternatives:
            members[-1]["alternatives"] = _members(electorate, node - electorate.alternatives)
    return members
