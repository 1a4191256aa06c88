"""Whether the vote earns its keep, and what other budgets would cost."""

from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components

from multialt.arrays import Bools, Floats, Ints
from multialt.evaluation.discrimination import Auc, Comparison, mean_auc
from multialt.evaluation.intervals import mean, share, undefined
from multialt.evaluation.study import Study
from multialt.evaluation.subgroups import rates
from multialt.rules.base import HEALTHY, NEEDS_EXAM, SICK

_COPY = 0.01  # the root mean square of two copies' difference, as a share of that of their evidence
_DECISIONS = ("missed", "false_alarms", "referred", "referred_minus_ensemble")


def rivals(study: Study, comparisons: list[Comparison], ensemble: Auc) -> dict[str, Any]:
    """Each alternative and nested block alone, and the baseline, paired with the ensemble."""
    held, electorate = study.held, study.described.electorate
    aucs = [mean_auc(comparisons, each) for each in held.rival_evidence.transpose(1, 0, 2)]
    has_baseline = len(aucs) > len(electorate.names)
    silent = len(aucs) - held.rivals.outcomes.shape[1]  # a plugin's rule need not tell the votes
    found = []
    for index, auc in enumerate(aucs):
        entry = {"auc": auc.measure(), "auc_minus_ensemble": auc.minus(ensemble)}
        if has_baseline and auc is not aucs[-1]:
            entry["auc_minus_logistic"] = auc.minus(aucs[-1])
        found.append(entry | _decisions(study, index - silent))
    nodes = dict(zip(electorate.names, found, strict=False))
    names = electorate.names[: electorate.alternatives]
    return {
        "alternatives": {name: nodes.pop(name) for name in names},
        "blocks": nodes,
        **({"logistic": found[-1]} if has_baseline else {}),
    }


def comparators(study: Study, comparisons: list[Comparison], scores: Floats) -> dict[str, Any]:
    """Each compared column, paired with the model's `scores`. The AUCs are of the rows that have it."""
    held, found = study.held, {}
    sick = held.sick(study.questions)
    for name, compared in study.compared.items():
        measured = ~np.isnan(compared.scores)
        entry: dict[str, Any] = dict.fromkeys(("auc", "auc_minus_ensemble"), undefined("it is always blank"))
        if measured.any():
            comparison = comparisons[0].among(measured)
            auc = comparison.auc(compared.scores[measured])
            entry = {
                "auc": auc.measure(),
                "auc_minus_ensemble": auc.minus(comparison.auc(scores[measured, 0])),
            }
        if study.max_missed is None:
            entry |= dict.fromkeys(_DECISIONS, undefined("the model's rule keeps no budget"))
        else:
            entry |= _paired(study, compared.outcomes, compared.outcomes == np.where(sick, HEALTHY, SICK))
        ways = {"higher" if way > 0 else "lower" for way in np.unique(compared.directions) if way}
        found[name] = entry | {
            "blank": share(~measured, np.ones_like(measured), held.patients),
            "sicker_if": ways.pop() if len(ways) == 1 else None,
        }
    return found


def textbook(study: Study) -> dict[str, Any]:
    """The rates, and the mean tests and cost, of the textbook's ways to order tests."""
    weights = study.held.weights
    return {
        name: _paired(study, course.outcomes, course.wrong)
        | {
            "tests": np.average(course.tests, weights=weights),
            "cost": np.average(course.cost, weights=weights),
        }
        for name, course in study.textbook.items()
    }


def copies(study: Study) -> list[list[str]]:
    """The sets of alternatives whose held-out evidence is all but the same. One without skill is in none.

    Equal votes would not show it: on an easy cohort, any two classifiers vote alike.
    """
    electorate = study.described.electorate
    evidence = study.held.rival_evidence[:, : electorate.alternatives]
    products = np.einsum("raq,rbq->ab", evidence, evidence)
    squares = np.diag(products)
    alike = squares[:, None] + squares - 2 * products < _COPY**2 * np.minimum.outer(squares, squares)
    sets = connected_components(alike, directed=False)[1]
    return [
        [electorate.names[index] for index in np.flatnonzero(sets == each)]
        for each in np.flatnonzero(np.bincount(sets) > 1)
    ]


def hierarchy(study: Study) -> list[dict[str, Any]]:
    """The members of the outermost block, each with its share of its block's vote, its rule and members."""
    electorate = study.described.electorate
    weights = (
        electorate.weights[:, 0] if study.questions.healthy is not None else electorate.weights.mean(axis=1)
    )

    def members(block: int) -> list[dict[str, Any]]:
        nodes = electorate.blocks[block]
        return [
            {
                "name": electorate.names[node],
                "share": float(weights[node] / (weights[nodes].sum() or 1)),
                "rule": study.described.block_rules.get(electorate.names[node]),
                "members": members(node - electorate.alternatives) if node >= electorate.alternatives else [],
            }
            for node in nodes
        ]

    return members(-1)


def agreement(study: Study) -> dict[str, Any]:
    """How often two alternatives' evidence leans the same way. One without skill leans no way."""
    held, electorate = study.held, study.described.electorate
    evidence = held.rival_evidence[:, : electorate.alternatives]
    if study.questions.healthy is None:
        leaning, leans = evidence.argmax(axis=2), evidence.any(axis=2)
    else:
        leaning, leans = (evidence[:, :, 0] > 0).astype(np.intp), evidence[:, :, 0] != 0
    shares, same = held.weights / held.weights.sum(), np.zeros((electorate.alternatives,) * 2)
    ways_taken = np.zeros(len(shares))
    for way in np.unique(leaning):
        those = (leaning == way) & leans
        same += (those.T * shares) @ those
        ways_taken += those.any(axis=1)
    both = (leans.T * shares) @ leans
    return {
        "names": electorate.names[: electorate.alternatives],
        "pairs": np.divide(same, both, out=np.full_like(same, np.nan), where=both > 0),
        "unanimous": float(shares[ways_taken == 1].sum()),
    }


def trade_off(study: Study) -> list[dict[str, Any]]:
    """The rates at other budgets.

    Who is cleared depends on `max_missed` alone, and who is called sick on `max_false_alarms`, so the
    verdicts at equal budgets give those at every pair.
    """
    verdicts, found = study.held.at_budgets, []
    for low, max_missed in enumerate(study.budgets):
        for high in [low] if study.questions.healthy is None else range(len(study.budgets)):
            outcomes, wrong = verdicts.outcomes[:, low], verdicts.wrong[:, low]
            if high != low:
                cleared, alarmed = outcomes == HEALTHY, verdicts.outcomes[:, high] == SICK
                outcomes = np.where(cleared, HEALTHY, np.where(alarmed, SICK, NEEDS_EXAM))
                wrong = np.where(study.held.sick(study.questions), cleared, alarmed)
            measured = {name: rate["value"] for name, rate in rates(study, outcomes, wrong).items()}
            alarms = None if study.questions.healthy is None else study.budgets[high]
            found.append({"max_missed": max_missed, "max_false_alarms": alarms, **measured})
    return found


def _decisions(study: Study, system: int) -> dict[str, Any]:
    held = study.held
    if system < 0:
        return dict.fromkeys(_DECISIONS, undefined("the rule does not say how each alternative voted"))
    return _paired(study, held.rivals.outcomes[:, system], held.rivals.wrong[:, system])


def _paired(study: Study, outcomes: Ints, wrong: Bools) -> dict[str, Any]:
    held = study.held
    more = (outcomes == NEEDS_EXAM).astype(float) - (held.outcomes == NEEDS_EXAM)
    paired = {"referred_minus_ensemble": mean(more, held.weights, held.patients)}
    return rates(study, outcomes, wrong) | paired
