"""A plan in plain words."""

from multialt.errors import listed
from multialt.evaluation.outcomes import BROKEN
from multialt.evaluation.summary import Summary
from multialt.planning.panels import Row, error_rates
from multialt.report.voice import told
from multialt.report.wording import THOUSANDTHS, estimate, number, rate

_MOST_NAMED = 25


def answer(summary: Summary) -> dict[str, str]:
    """Each question, and its answer."""
    templates = {
        "Which measurements?": " ".join(_panel(summary)),
        "Would more patients help?": _learning(summary),
        "How many to show that the budget is kept?": " ".join(_needed(summary)),
    }
    texts = _users_texts(summary)
    return {told(summary, question): told(summary, reply, **texts) for question, reply in templates.items()}


def _users_texts(summary: Summary) -> dict[str, str]:
    """What the sentences leave places for, so that it is never reworded."""
    members = [each["measurement"] for each in summary["choices"] if each["in_panel"]]
    lacking = summary["needed"]["lacking_to_learn"] if summary["needed"] else {}
    return {
        "members": listed(members, _MOST_NAMED),
        "unsteady": listed(_unsteady(summary), 5),
        "lacking": listed(f"{count:,} more of '{label}'" for label, count in lacking.items()),
        "cutoffs_by": summary["cutoffs_by"],
        "rule": summary["rule"],
    }


def _unsteady(summary: Summary) -> list[str]:
    folds = summary["folds"] * summary["repeats"]
    return [c["measurement"] for c in summary["choices"] if c["in_panel"] and 2 * c["folds"] <= folds]


def panel_of(summary: Summary, key: str = "recommended") -> Row | None:
    """The row of the panel whose size the summary has under `key`."""
    return next((row for row in summary["panels"] if row["size"] == summary[key]), None)


def price(value: float) -> str:
    return f"{value:,.2f}"


def points(share: float) -> str:
    """A difference of rates, in percentage points."""
    return f"{100 * share:.1f}".removesuffix(".0") + " points"


def _panel(summary: Summary) -> list[str]:
    full = summary["panels"][-1]
    chosen = panel_of(summary)
    if chosen is None:
        return [
            "No panel can be recommended. With all the measurements the AUC is "
            f"{estimate(full['auc'], THOUSANDTHS)}, which this cohort cannot safely tell from chance."
        ]
    if chosen is full:
        lead = f"Keep all {full['size']:,}: no smaller panel that was tried is about as good."
        said = [
            lead if full["size"] > 1 else "There is only one.",
            f"The model refers {_referred(full)} of patients, with an AUC of {_auc(full)}.",
        ]
    else:
        said = _smaller_panel(summary, chosen, full)
    if chosen["referred"]["value"] == 1:
        said.append("Nobody could be decided within the budget, so the panels differ only in their AUC.")
    if _breaks_budget(chosen):
        said.append("Its held-out errors break the budget, so it is not ready for use.")
    if better := panel_of(summary, "clearly_better"):
        said.append(
            f"The panel of {better['size']:,} does clearly better: it refers {_referred(better)}, with an "
            f"AUC of {_auc(better)}."
        )
    return said + _tempting_panel(summary, chosen)


def _tempting_panel(summary: Summary, chosen: Row) -> list[str]:
    """Say what is wrong with a smaller panel that refers clearly fewer."""
    smaller = [row for row in summary["panels"] if row["size"] < chosen["size"]]
    boldest = min(smaller, key=lambda row: row["referred"]["value"], default=None)
    if boldest is None or boldest["referred"]["high"] >= chosen["referred"]["low"]:
        return []
    if _breaks_budget(boldest):
        fault = "it breaks the budget, as happens when few patients both choose a panel and set its cut-offs"
    elif boldest["auc_difference"]["value"] < -summary["margins"]["auc"]:
        fault = f"its AUC is {_auc(boldest)}"
    else:
        fault = "it makes more errors" if boldest["beats_chance"] else "that may be chance"
    return [f"The panel of {boldest['size']:,} refers only {_referred(boldest)}, but {fault}."]


def _breaks_budget(row: Row) -> bool:
    return any(each.get("verdict") == BROKEN for each in error_rates(row))


def _smaller_panel(summary: Summary, chosen: Row, full: Row) -> list[str]:
    said = [
        f"{chosen['size']:,} of the {full['size']:,} {'is' if chosen['size'] == 1 else 'are'} about as good "
        "as all: {members}.",
        f"A panel of that size refers {_referred(chosen)} of patients against {_referred(full)}, with an AUC "
        f"of {_auc(chosen)} against {_auc(full)}.",
    ]
    if chosen["missed"]["value"] is not None:
        ours, theirs = (number(row["missed"]["value"]) for row in (chosen, full))
        said.append(f"It misses the disease in {ours} of the sick against {theirs}.")
    if "price" in chosen:
        said.append(f"It costs {price(chosen['price'])} a patient against {price(full['price'])}.")
    doubts = []
    if (more := chosen["referred_difference"]["high"]) > summary["margins"]["rates"]:
        doubts.append(f"refer up to {points(more)} more")
    if (less := -chosen["auc_difference"]["low"]) > summary["margins"]["auc"]:
        doubts.append(f"lose up to {less:.3f} of AUC")
    if doubts:
        said.append(f"With this many patients, it could truly {' or '.join(doubts)}.")
    if _unsteady(summary):
        said.append("The list is not settled: at most half of the folds chose {unsteady}.")
    return said


def _learning(summary: Summary) -> str:
    measured = [point for point in summary["sizes"] if not point["extrapolated"]]
    now = measured[-1]
    today = (
        f"Having learnt from {now['patients']:,} patients, the full panel refers {_referred(now)}, with an "
        f"AUC of {_auc(now)}."
    )
    doubled = next((point for point in summary["sizes"] if point["extrapolated"]), None)
    if doubled is None:
        if summary["panels"][-1]["beats_chance"]:
            return f"{today} The cohort is too small to show a trend."
        return f"{today} That may be chance, so nothing is extrapolated."
    guess = f"{today} By extrapolation, which is a rough guide, {doubled['patients']:,} would give an AUC of"
    guess += f" about {_auc(doubled)}"
    referred = doubled["referred"]
    if referred["value"] is not None:
        span = f"{referred['low']:.0%} to {referred['high']:.0%}"
        return f"{guess} and refer about {referred['value']:.0%} ({span})."
    if now["too_few_for_budget"]:
        return f"{guess}. There are too few to set every cut-off, so more should spare referrals."
    return f"{guess}. The cohort is too small to show a trend in referrals."


def _needed(summary: Summary) -> list[str]:
    needed = summary["needed"]
    if needed is None:
        return ["The rule '{rule}' keeps no error budget, so there is none to show."]
    if needed["to_enrol"] is None:
        return ["No number of patients can show that an error rate is 0. Set budgets above it."]
    has_healthy = summary["healthy"] is not None
    is_one_disease = has_healthy and len(summary["patients_by_class"]) == 2
    who = f"{needed['sick']:,} new " + ("sick patients" if is_one_disease else "patients of each disease")
    if has_healthy:
        who += f" and {needed['healthy']:,} healthy ones"
    if summary["cutoffs_by"] is not None:
        who += " in each subgroup of {cutoffs_by}"
    else:
        mix = "this cohort's mix" if summary["prevalence"] is None else "the stated prevalence"
        who += f", which at {mix} means enrolling about {needed['to_enrol']:,}"
    halves = " and ".join(
        dict.fromkeys(rate(needed["share_of_budget"] * b) for b in needed["budgets"].values())
    )
    said = [
        f"Test the frozen model on {who}.",
        f"That shows each rate to be under its budget with {rate(needed['confidence'])} confidence and "
        f"{rate(needed['power'])} power, if it is truly half of it ({halves}).",
    ]
    if (chosen := panel_of(summary)) is None:
        return [*said, "On these measurements, such a study is not worth starting."]
    advice = "A model spends the budget that it is given, so fit it with that half"
    if needed["lacking_to_learn"]:
        return [*said, f"{advice}. Such cut-offs need more patients to learn from: at least {{lacking}}."]
    referred = number(chosen["referred_if_tightened"]["value"])
    return [*said, f"{advice}: the recommended panel then refers {referred}."]


def _referred(row: Row) -> str:
    return number(row["referred"]["value"])


def _auc(row: Row) -> str:
    return number(row["auc"]["value"], THOUSANDTHS)
