"""The warnings that follow from a summary's figures."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from multialt.arrays import Floats
from multialt.errors import listed
from multialt.evaluation.outcomes import BROKEN
from multialt.evaluation.specification import is_of_rare_stratum
from multialt.evaluation.study import Study
from multialt.model import information
from multialt.model.referrals import MANY_GUARDED
from multialt.notices import Notice
from multialt.notices.subjects import in_words_of

_WORTH_NAMING = 0.02
_BUDGETED = {
    "missed": "broken-missed",
    "ruled_out": "broken-ruled-out",
    "false_alarms": "broken-false-alarms",
}


def findings(study: Study, summary: dict[str, Any], table: Floats) -> list[Notice]:
    """What this study showed. A frozen model's own notices are of another cohort, so they are not here."""
    measured = information.uninformative(table) if study.questions.healthy is not None else []
    remeasured = [notice.values["outcome"] for notice in measured]
    own = [
        notice
        for notice in ([] if study.scheme == "validation" else _nameable(study, study.model.notices))
        if notice.code != "uninformative" or notice.values["outcome"] not in remeasured
    ]
    copies = [Notice.of("copied-alternatives", names=names) for names in summary["copies"]]
    return [
        *study.warnings,
        *_many_guarded(study, summary),
        *own,
        *measured,
        *_broken(study, summary),
        *copies,
    ]


def fit_warnings(study: Study) -> list[Notice]:
    """What a frozen model says of its own cohort and fit."""
    return _nameable(study, study.model.warnings) if study.scheme == "validation" else []


def _nameable(study: Study, notices: list[Notice]) -> list[Notice]:
    return [each for each in notices if not is_of_rare_stratum(study, each.values.get("among", ""))]


def _many_guarded(study: Study, summary: dict[str, Any]) -> Iterable[Notice]:
    """If a guard referred many, say for which columns."""
    if summary["referred_by_guards"]["value"] < MANY_GUARDED:
        return
    by_cause = defaultdict(list)
    for each in summary["referred_for"]:
        if each["share"] >= _WORTH_NAMING:
            column = f" for {study.title(each['feature'])}" if each["feature"] else ""
            by_cause[each["cause"]].append(f"{each['share']:.0%}{column}")
    causes = [
        f"{listed(shares, 6)} ({in_words_of(study.subject, cause)})" for cause, shares in by_cause.items()
    ]
    if not causes:
        causes = [
            listed((study.title(each["feature"]) for each in summary["referred_for"] if each["feature"]), 6)
        ]
    yield Notice.of("many-guarded", share=summary["referred_by_guards"]["value"], causes="; ".join(causes))


def _broken(study: Study, summary: dict[str, Any]) -> Iterable[Notice]:
    """Any test misses more of those whose findings are normal, so only some subgroups are worth a warning."""
    places = dict(summary.get("diseases", {}))
    for column, levels in summary["subgroups"].items():
        if study.subgroups[column].watched:
            places |= {f"{study.title(column)} = {level}": each for level, each in levels.items()}
    for rate, code in _BUDGETED.items():
        over = [
            f"{name} ({each[rate]['value']:.0%})"
            for name, each in [("the whole cohort", summary), *places.items()]
            if each.get(rate, {}).get("verdict") == BROKEN
        ]
        if over:
            yield Notice.of(code, places=over)
