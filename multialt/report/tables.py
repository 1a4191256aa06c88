"""The tables of results as text, for the page, the notebook and the terminal alike."""

from dataclasses import dataclass
from typing import Any

from multialt.evaluation.intervals import Measure
from multialt.evaluation.outcomes import BROKEN, WITHIN
from multialt.evaluation.summary import Summary
from multialt.report.wording import POINTS, THOUSANDTHS, count, estimate, interval, number, rate

_RATIO, _SIGNED = "{:,.2f}", "{:+.3f}"
FULL_PANEL = "The ensemble's figures are at the end of each path. The others had the full panel of tests."
_SHOWN = ("sick", "needs-exam", "healthy")


@dataclass(frozen=True)
class Cell:
    """A value, smaller `detail` beneath it, and a `flag` in words if it needs attention."""

    text: str
    detail: str = ""
    flag: str = ""
    alarming: bool = False

    def __str__(self) -> str:
        return self.text + f" ({self.detail})" * bool(self.detail) + f" {self.flag}" * bool(self.flag)


@dataclass(frozen=True)
class Table:
    """The first `text_columns` hold words and the others numbers. A row of one cell is a heading."""

    header: list[str]
    rows: list[list[str | Cell]]
    text_columns: int = 1


def cell(measure: Measure, form: str = "{:.1%}") -> Cell:
    """A measure over its interval, with the budget's verdict unless that is plainly good."""
    if measure["value"] is None:
        return (
            Cell("undefined", measure["why"])
            if measure["low"] is None
            else Cell("∞", interval(measure, form))
        )
    verdict = measure.get("verdict", WITHIN)
    flag = str({WITHIN: "", BROKEN: "budget broken"}.get(verdict, verdict))
    return Cell(number(measure["value"], form), interval(measure, form), flag, verdict == BROKEN)


def outcomes(summary: Summary) -> Table:
    """The 3x2 table of patients. With no healthy class, whether the right disease was named."""
    if summary["healthy"] is None:
        kinds = {"named rightly": "named_rightly", "needs-exam": "referred", "named wrongly": "named_wrongly"}
        return Table(
            ["Outcome", "Patients", "Share"],
            [
                [name, count(summary[key]["value"] * summary["patients"]), cell(summary[key])]
                for name, key in kinds.items()
            ],
        )
    table, rows = summary["patient_table"], list[list[str | Cell]]()
    for outcome in _SHOWN:
        ratio = summary["likelihood_ratios"][outcome]
        shown = cell(ratio, "{:.3f}" if (ratio["low"] or 1) < 0.1 else _RATIO)
        if ratio.get("informative") is False:
            shown = Cell(shown.text, shown.detail, "may tell nothing", alarming=outcome != "needs-exam")
        rows.append([outcome, count(table["sick"][outcome]), count(table["healthy"][outcome]), shown])
    totals = [f"Truly {truth} ({count(sum(table[truth].values()))})" for truth in ("sick", "healthy")]
    return Table(["Outcome", *totals, "Likelihood ratio"], rows)


def rate_names(summary: Summary) -> dict[str, str]:
    """The rates that this kind of cohort has, by their keys."""
    if summary["healthy"] is None:
        return {"missed": "Wrongly ruled out", "referred": "Referred"}
    return {"missed": "Missed", "false_alarms": "False alarms", "referred": "Referred"}


def budget(summary: Summary) -> Table:
    """The budget beside what was measured."""
    rows: list[list[str | Cell]] = []
    for key, name in rate_names(summary).items():
        each, shown = summary[key], cell(summary[key])
        allowed = rate(each["budget"]) if "budget" in each else "–"
        measured = shown if each["value"] is None else Cell(shown.text, "", shown.flag, shown.alarming)
        rows.append([name, allowed, measured, number(each["low"]), number(each["high"])])
    return Table(["Rate", "Budget", "Measured", "95% lower", "95% upper"], rows)


def promises(summary: Summary) -> Table:
    """What the described model's cut-offs rest on."""
    return Table(
        ["Rate", "Among", "Patients", "Budget", "95% upper bound"],
        [
            [
                each["rate"].replace("_", " "),
                each["among"],
                f"{each['patients']:,}",
                rate(each["budget"]),
                number(each["upper_bound"]),
            ]
            for each in summary["model"]["promises"]
        ],
        text_columns=2,
    )


def accuracy(summary: Summary) -> Table:
    ways = {
        "decided": "Decided patients only",
        "intention_to_diagnose": "Intention to diagnose: a referral is wrong",
        "referred_as_sick": "Referrals counted as sick",
        "referred_as_healthy": "Referrals counted as healthy",
    }
    rows: list[list[str | Cell]] = [
        [name, cell(summary["sensitivity"][way]), cell(summary["specificity"][way])]
        for way, name in ways.items()
    ]
    return Table(["Counting", "Sensitivity", "Specificity"], rows)


def predictive_values(summary: Summary) -> Table:
    rows: list[list[str | Cell]] = [
        [
            f"{rate(each['prevalence'])}, {source}",
            *(cell(each[key]) for key in ("positive", "negative", "sick_if_referred")),
        ]
        for source, each in zip(("the cohort's", "as stated"), summary["predictive_values"], strict=False)
    ]
    return Table(
        ["Prevalence", "Sick, if called sick", "Healthy, if called healthy", "Sick, if referred"], rows
    )


def probabilities(summary: Summary) -> Table:
    calibration = summary["calibration"]
    return Table(
        ["Measure", "Ideal", "Measured"],
        [
            ["AUC", "1", cell(summary["auc"], THOUSANDTHS)],
            ["Brier score", "0", cell(summary["brier"], THOUSANDTHS)],
            ["Calibration slope", "1", cell(calibration["slope"], _RATIO)],
            ["Calibration intercept", "0", cell(calibration["intercept"], _RATIO)],
        ],
    )


def systems(summary: Summary) -> dict[str, dict[str, Any]]:
    """The ensemble, its members and the baseline. Brackets keep our names apart from any alternative's."""
    baseline = {"(logistic regression)": summary["logistic"]} if "logistic" in summary else {}
    return {"(the ensemble)": summary, **summary["alternatives"], **summary["blocks"], **baseline}


def rivals(summary: Summary) -> Table:
    """Each alternative beside the ensemble, without intervals."""
    names = rate_names(summary)
    return Table(
        ["Alternative", "AUC", *names.values()],
        [
            [name, number(each["auc"]["value"], THOUSANDTHS), *(number(each[key]["value"]) for key in names)]
            for name, each in systems(summary).items()
        ],
    )


def differences(summary: Summary) -> Table:
    """Each alternative less the ensemble, and less the baseline, with paired intervals."""
    columns = [("auc_minus_ensemble", "AUC", _SIGNED)]
    columns += [("auc_minus_logistic", "AUC, from logistic", _SIGNED)] * ("logistic" in summary)
    columns += [("referred_minus_ensemble", "Points referred", POINTS)]
    return Table(
        ["Alternative", *(title for _, title, _ in columns)],
        [
            [name, *(cell(each[key], form) if key in each else "–" for key, _, form in columns)]
            for name, each in list(systems(summary).items())[1:]
        ],
    )


def earns_its_keep(summary: Summary) -> str:
    """One sentence on the ensemble against logistic regression, or nothing if they cannot be compared."""
    if "logistic" not in summary or summary["logistic"]["auc_minus_ensemble"]["value"] is None:
        return ""
    gain, more = (
        _reversed(summary["logistic"][key]) for key in ("auc_minus_ensemble", "referred_minus_ensemble")
    )
    verdict = "higher" if gain["low"] > 0 else "lower" if gain["high"] < 0 else "not measurably different"
    sent = "more" if more["low"] > 0 else "fewer" if more["high"] < 0 else "about as many"
    return (
        f"Against plain logistic regression, the ensemble's AUC is {verdict}: {estimate(gain, _SIGNED)}. "
        f"It refers {sent} patients: {estimate(more, POINTS)} percentage points."
    )


def trade_off(summary: Summary) -> Table:
    """The share referred at each pair of budgets, with the errors measured there."""
    points, own = summary["trade_off"], (summary["model"]["max_missed"], summary["model"]["max_false_alarms"])
    lines: dict[float, list[str | Cell]] = {}
    for each in points:
        label = Cell(rate(each["max_missed"]), f"measured {number(each['missed'])}")
        chosen = (each["max_missed"], each["max_false_alarms"]) == own
        lines.setdefault(each["max_missed"], [label]).append(
            Cell(f"{each['referred']:.0%}", flag="yours" * chosen)
        )
    if summary["healthy"] is None:
        return Table(["Budget for ruling out", "Referred"], list(lines.values()))
    first = points[: len(lines)]
    got: list[str | Cell] = ["False alarms measured", *(number(each["false_alarms"]) for each in first)]
    header = ["Missed ↓, false alarms →", *(rate(each["max_false_alarms"]) for each in first)]
    return Table(header, [*lines.values(), got])


def subgroups(summary: Summary) -> Table:
    names, rows = rate_names(summary), list[list[str | Cell]]()
    for column, levels in summary["subgroups"].items():
        rows.append([column])
        for level, each in levels.items():
            sides = zip(("missed", "false_alarms"), ("sick", "healthy"), strict=True)
            sizes = ", ".join(f"{count(each[key].get('patients', 0))} {truth}" for key, truth in sides)
            sizes = f"{count(each['referred']['patients'])} patients" if summary["healthy"] is None else sizes
            rows.append(
                [
                    Cell(level, sizes),
                    *(cell(each[key]) if each[key]["value"] is not None else "–" for key in names),
                ]
            )
    return Table(["Subgroup", *names.values()], rows)


def diseases(summary: Summary) -> Table:
    names = {"missed": "Called healthy"} if summary["healthy"] is not None else {}
    names |= {"ruled_out": "Ruled out", "named": "Named rightly", "referred": "Referred"}
    rows: list[list[str | Cell]] = [
        [
            Cell(disease, f"{count(each['referred'].get('patients', 0))} patients"),
            *(cell(each[key]) for key in names),
            cell(each["auc"], THOUSANDTHS),
        ]
        for disease, each in summary.get("diseases", {}).items()
    ]
    return Table(["Disease", *names.values(), "AUC"], rows)


def confusion(summary: Summary) -> Table:
    """The columns are numbered after the rows, since diseases' names are long."""
    truths = list(summary["confusion"])
    answers = list(summary["confusion"][truths[0]])
    return Table(
        [
            "Truth ↓, diagnosis →",
            *(str(truths.index(each) + 1) if each in truths else each.strip("()") for each in answers),
        ],
        [
            [f"{place}. {truth}", *(count(each) if each else "·" for each in row.values())]
            for place, (truth, row) in enumerate(summary["confusion"].items(), 1)
        ],
    )


def candidates(summary: Summary) -> Table:
    sizes = summary["candidates"]["sizes"]
    rows: list[list[str | Cell]] = [
        [size, count(each), number(each / summary["patients"])] for size, each in sizes.items() if each
    ]
    return Table(["Diseases left", "Patients", "Share"], rows)


def _reversed(difference: Measure) -> Measure:
    return {"value": -difference["value"], "low": -difference["high"], "high": -difference["low"]}
