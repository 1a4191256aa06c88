"""The error rates overall, by subgroup and by disease."""

import itertools
from typing import Any

import numpy as np
import pandas as pd

from multialt.arrays import Bools, Floats, Ints
from multialt.cohort.cohort import Cohort
from multialt.cohort.intake import THE_SITE
from multialt.errors import CohortError
from multialt.evaluation.discrimination import Comparison
from multialt.evaluation.intervals import Measure, mean, share, undefined, weights_among
from multialt.evaluation.outcomes import NO_HEALTHY, NO_SICK, against_budget
from multialt.evaluation.study import Study
from multialt.rules.base import HEALTHY, NEEDS_EXAM, SICK
from multialt.schema.labels import match_label
from multialt.schema.schema import Column, Schema
from multialt.tables.frames import table_of

Levels = tuple[list[str], Ints]
MOST_LEVELS = 50
NO_HEALTHY_CLASS = "no class is healthy"
_SMALL, _MOST_DEFAULTS, _MOST_AS_NUMBERS = 6, 16, 12


def find_subgroups(cohort: Cohort, cutoffs_by: str | None) -> dict[str, Levels]:
    """The chosen columns or else the small categorical ones; and always the site and `cutoffs_by`."""
    schema, values = cohort.schema, cohort.values
    found = {str(name): _chosen(name, pd.Series(cells)) for name, cells in cohort.subgroups.items()}
    places = [] if cutoffs_by is None else [match_label(cutoffs_by, schema.names)]
    if not found:
        sizes = schema.levels
        is_flag = ((values[:1000] == 0) | (values[:1000] == 1) | np.isnan(values[:1000])).all(axis=0)
        places += np.flatnonzero(np.where(sizes, sizes <= _SMALL, is_flag))[:_MOST_DEFAULTS].tolist()
    for place in places:
        if (
            place is not None
            and len((levels := _measured(schema.columns[place], values[:, place]))[0]) <= MOST_LEVELS
        ):
            found.setdefault(schema.columns[place].name, levels)
    if cohort.sites is not None:
        codes, names = pd.factorize(cohort.sites, sort=True)
        found = {
            next(n for n, why in cohort.left_out.items() if why == THE_SITE): (list(names), codes)
        } | found
    return found


def rates(study: Study, outcomes: Ints, wrong: Bools, among: Bools | None = None) -> dict[str, Measure]:
    """Missed, false alarms and referred, of any system's verdicts on the held-out rows."""
    patients, sick = study.held.patients, study.held.sick(study.questions)
    among = np.ones(len(sick), dtype=bool) if among is None else among
    alarms = share(wrong, among & ~sick, patients, NO_HEALTHY)
    return {
        "missed": against_budget(share(wrong, among & sick, patients, NO_SICK), study.max_missed),
        "false_alarms": undefined(NO_HEALTHY_CLASS)
        if study.questions.healthy is None
        else against_budget(alarms, study.max_false_alarms),
        "referred": share(outcomes == NEEDS_EXAM, among, patients),
    }


def by_subgroup(study: Study) -> dict[str, dict[str, Any]]:
    """The `rates` at each level of each subgroup. Blanks are a level too."""
    held, found = study.held, dict[str, dict[str, Any]]()
    for column, (names, codes) in study.subgroups.items():
        levels, named = codes[held.rows], [*names, "(blank)"]
        found[column] = {
            named[level]: rates(study, held.outcomes, held.verdicts.wrong[:, 0], levels == level)
            for level in [*range(len(names)), -1]
            if (levels == level).any()
        }
    return found


def by_disease(study: Study) -> dict[str, Any]:
    """For several diseases: each one's rates, what was taken for what, and how many candidates were left."""
    held, questions = study.held, study.questions
    left = held.candidates[:, questions.diseases].sum(axis=1)
    named = (held.outcomes == SICK) & (held.candidates.sum(axis=1) == 1)
    said = np.where(named, held.candidates.argmax(axis=1), -1)
    answers = {questions.classes[index]: said == index for index in questions.diseases}
    if questions.healthy is not None:
        answers = {questions.classes[questions.healthy]: held.outcomes == HEALTHY} | answers
        answers["(sick, not named)"] = (held.outcomes == SICK) & ~named
    answers["(needs-exam)"] = held.outcomes == NEEDS_EXAM
    order = [*([] if questions.healthy is None else [questions.healthy]), *questions.diseases]
    weights = {questions.classes[index]: weights_among(held.patients, held.y == index) for index in order}
    return {
        "diseases": {questions.classes[index]: _disease(study, index, said) for index in questions.diseases},
        "confusion": {
            truth: {answer: float(own[rows].sum()) for answer, rows in answers.items()}
            for truth, own in weights.items()
        },
        "candidates": {
            "mean": mean(left.astype(float), held.weights, held.patients),
            "sizes": {str(size): float(count) for size, count in enumerate(np.bincount(left, held.weights))},
        },
        "named_rightly": share(said == held.y, held.sick(questions), held.patients),
        "named_wrongly": share(named & (said != held.y), held.sick(questions), held.patients),
    }


def _disease(study: Study, index: int, said: Ints) -> dict[str, Measure]:
    held, own = study.held, study.held.y == index
    called_healthy = share(held.outcomes == HEALTHY, own, held.patients)
    return {
        "ruled_out": against_budget(share(~held.candidates[:, index], own, held.patients), study.max_missed),
        **(
            {}
            if study.questions.healthy is None
            else {"missed": against_budget(called_healthy, study.max_missed)}
        ),
        "named": share(said == index, own, held.patients),
        "referred": share(held.outcomes == NEEDS_EXAM, own, held.patients),
        "auc": Comparison(own, held.patients, held.folds).auc(held.probabilities[:, index]).measure(),
    }


def _measured(column: Column, cells: Floats) -> Levels:
    codes, found = pd.factorize(cells, sort=True)
    return [column.categories[int(each)] if column.categories else f"{each:g}" for each in found], codes


def _chosen(name: str, cells: "pd.Series[Any]") -> Levels:
    """A number with many values is cut at its quartiles."""
    codes, names = pd.factorize(cells, sort=True)
    numbers = Schema([Column(name)]).encode(table_of(cells.to_frame(name)))
    if len(names) > _MOST_AS_NUMBERS and numbers.faults is None:
        known = numbers.values[:, 0]
        cuts = np.unique(np.nanquantile(known, [0.25, 0.5, 0.75], method="lower"))
        between = [f"over {low:g}, up to {high:g}" for low, high in itertools.pairwise(cuts)]
        labels = [f"up to {cuts[0]:g}", *between, f"over {cuts[-1]:g}"]
        return labels, np.where(np.isnan(known), -1, cuts.searchsorted(known))
    if len(names) > MOST_LEVELS:
        raise CohortError(
            f"The subgroup '{name}' has {len(names):,} values, past the limit of {MOST_LEVELS}. Merge some."
        )
    return [str(each) for each in names], codes
