"""Measure each panel, and find the smallest that is about as good as all the measurements."""

from collections import Counter
from typing import Any

import numpy as np

from multialt.evaluation.intervals import Measure
from multialt.planning import measures
from multialt.planning.ordering import price_of
from multialt.planning.trials import Trials
from multialt.rules.base import NEEDS_EXAM

Row = dict[str, Any]
AUC_MARGIN = 0.01
RATE_MARGIN = 0.02
_ROUNDING = 1e-9


def panel_rows(trials: Trials) -> list[Row]:
    """One row for each size. Its measures are of the folds' own choices, its `measurements` the cohort's."""
    rows = [_measured(trials, size) for size in trials.panels]
    return [row | {"about_as_good": _is_about_as_good(row, rows[-1])} for row in rows]


def recommended(rows: list[Row]) -> Row | None:
    """The smallest that will do, if any can be told from chance."""
    return next((row for row in rows if row["about_as_good"]), None)


def clearly_better(trials: Trials, rows: list[Row], chosen: Row) -> Row | None:
    """Where most measurements are noise, all of them are a low bar. Find a panel that shows it."""
    best = max((row for row in rows if row["beats_chance"]), key=lambda row: row["auc"]["value"])
    ours, theirs = (measures.auc_of(trials.panels[r["size"]].held, trials.questions) for r in (chosen, best))
    return best if theirs.minus(ours)["low"] > AUC_MARGIN else None


def choices(trials: Trials, panel: Row) -> list[Row]:
    """How many folds chose each member for their panel of this size, and then what else they chose."""
    counts = Counter(name for chosen in _fold_panels(trials, panel["size"]) for name in chosen)
    members = dict.fromkeys(panel["measurements"])
    others = [name for name, _ in counts.most_common() if name not in members]
    return [{"measurement": n, "in_panel": n in members, "folds": counts[n]} for n in [*members, *others]]


def _measured(trials: Trials, size: int) -> Row:
    held = trials.panels[size].held
    full = trials.full.held
    questions = trials.questions
    auc = measures.auc_of(held, questions)
    is_full = size == len(trials.names)
    members = trials.names if is_full else trials.order[:size]
    row = {
        "size": size,
        "measurements": members,
        "auc": auc.measure(),
        **measures.rates(held, questions, trials.budget),
        "auc_difference": auc.minus(measures.auc_of(full, questions)),
        "referred_difference": measures.more_referred(held, full),
        "beats_chance": measures.beats_chance(auc, held, questions, 1 if is_full else len(trials.names)),
    }
    if len(questions.diseases) > 1:
        row["diseases"] = measures.missed_by_disease(held, questions, trials.budget)
    if trials.budget is not None:
        row["referred_if_tightened"] = measures.of_everyone(
            held.at_budgets.outcomes[:, 0] == NEEDS_EXAM, held
        )
    if trials.prices is not None:
        row["price"] = price_of(trials.prices, members)
        row["price_in_folds"] = np.mean([price_of(trials.prices, p) for p in _fold_panels(trials, size)])
    return row


def _fold_panels(trials: Trials, size: int) -> list[list[str]]:
    return [trials.names if size == len(trials.names) else order[:size] for order in trials.fold_orders]


def _is_about_as_good(row: Row, full: Row) -> bool:
    errors = zip(error_rates(row), error_rates(full), strict=True)
    return bool(
        row["beats_chance"]
        and row["auc_difference"]["value"] >= -AUC_MARGIN - _ROUNDING
        and row["referred_difference"]["value"] <= RATE_MARGIN + _ROUNDING
        and all(
            ours["value"] <= max(theirs["value"], ours.get("budget", 0)) + RATE_MARGIN + _ROUNDING
            for ours, theirs in errors
        )
    )


def error_rates(row: Row) -> list[Measure]:
    """Every rate of a panel that the budget limits."""
    found = [row["missed"], row["false_alarms"], *row.get("diseases", {}).values()]
    return [each for each in found if each["value"] is not None]
