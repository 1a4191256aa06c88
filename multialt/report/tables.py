"""The tables of results as text, for the page, the notebook and the terminal alike."""

from dataclasses import dataclass
from typing import Any

from multialt.evaluation.intervals import Measure
from multialt.evaluation.outcomes import BROKEN, WITHIN
from multialt.evaluation.summary import Summary
from multialt.report.voice import all_told, is_vote, model_name, title_of, told
from multialt.report.wording import (
    PERCENT,
    POINTS,
    RATIO,
    SIGNED,
    THOUSANDTHS,
    count,
    interval,
    number,
    rate,
)

FULL_PANEL = (
    "The sequential model's figures are at the end of each path. The others had the full panel of tests."
)
UNGUARDED = (
    "An alternative has no guard of its own here, only the vote's, so it may refer fewer than it would alone."
)
_SHOWN = ("sick", "needs-exam", "healthy")


@dataclass(frozen=True)
class Cell:
    """A value, smaller `detail` beneath it, and a `flag` in words if it needs attention."""

    text: str
    detail: str = ""
    flag: str = ""
    alarming: bool = False

    def __str__(self) -> str:
        detail = f"({self.detail})" if self.detail else ""
        return " ".join(filter(None, [self.text, detail, self.flag]))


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
            all_told(summary, ["Outcome", "Patients", "Share"]),
            [
                [name, count(summary[key]["value"] * summary["judged"]["patients"]), cell(summary[key])]
                for name, key in kinds.items()
            ],
        )
    table, rows = summary["patient_table"], list[list[str | Cell]]()
    for outcome in _SHOWN:
        ratio = summary["likelihood_ratios"][outcome]
        shown = cell(ratio, "{:.3f}" if (ratio["low"] or 1) < 0.1 else RATIO)
        if ratio.get("informative") is False:
            shown = Cell(shown.text, shown.detail, "may tell nothing", alarming=outcome != "needs-exam")
        rows.append([outcome, count(table["sick"][outcome]), count(table["healthy"][outcome]), shown])
    totals = [f"Truly {truth} ({count(sum(table[truth].values()))})" for truth in ("sick", "healthy")]
    return Table(all_told(summary, ["Outcome", *totals, "Likelihood ratio"]), rows)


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
        all_told(summary, ["Rate", "Among", "Patients", "Budget", "95% upper bound"]),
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
        [told(summary, name), cell(summary["sensitivity"][way]), cell(summary["specificity"][way])]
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
    header = ["Prevalence", "Sick, if called sick", "Healthy, if called healthy", "Sick, if referred"]
    return Table(all_told(summary, header), rows)


def probabilities(summary: Summary) -> Table:
    calibration = summary["calibration"]
    return Table(
        ["Measure", "Ideal", "Measured"],
        [
            ["AUC", "1", cell(summary["auc"], THOUSANDTHS)],
            ["Brier score", "0", cell(summary["brier"], THOUSANDTHS)],
            ["Calibration slope", "1", cell(calibration["slope"], RATIO)],
            ["Calibration intercept", "0", cell(calibration["intercept"], RATIO)],
        ],
    )


def systems(summary: Summary) -> dict[str, dict[str, Any]]:
    """The model, its members and the baseline. Brackets keep our names apart from any alternative's."""
    found = {f"({model_name(summary)})": summary}
    if is_vote(summary) or "sequential" in summary:
        found |= summary["alternatives"] | summary["blocks"]
    if "logistic" in summary:
        found["(logistic regression)"] = summary["logistic"]
    return found


def rivals(summary: Summary) -> Table:
    """Each alternative and compared column beside the model, without intervals."""
    names = rate_names(summary)
    compared = {
        f"{title_of(summary, name)} (compared)": each for name, each in summary["comparators"].items()
    }
    return Table(
        ["Alternative", "AUC", *names.values()],
        [
            [name, number(each["auc"]["value"], THOUSANDTHS), *(number(each[key]["value"]) for key in names)]
            for name, each in (systems(summary) | compared).items()
        ],
    )


def differences(summary: Summary) -> Table:
    """Each alternative less the model, and less the baseline, with paired intervals."""
    columns = [("auc_minus_ensemble", "AUC", SIGNED)]
    columns += [("auc_minus_logistic", "AUC, from logistic", SIGNED)] * ("logistic" in summary)
    columns += [("referred_minus_ensemble", "Points referred", POINTS)]
    return Table(
        ["Alternative", *(title for _, title, _ in columns)],
        [
            [name, *(cell(each[key], form) if key in each else "–" for key, _, form in columns)]
            for name, each in list(systems(summary).items())[1:]
        ],
    )


def comparators(summary: Summary) -> Table:
    """The model and each compared column, with intervals, and each column less the model."""
    names = rate_names(summary)

    def measured(each: dict[str, Any]) -> list[str | Cell]:
        return [cell(each["auc"], THOUSANDTHS), *(cell(each[key]) for key in names)]

    rows = [[f"({model_name(summary)})", *measured(summary), "–", "–"]]
    for name, each in summary["comparators"].items():
        notes = [
            told(summary, f"sick if {each['sicker_if']}") if each["sicker_if"] else "no steady direction"
        ]
        if each["blank"]["value"]:
            notes.append(f"{number(each['blank']['value'])} blank")
        less = cell(each["auc_minus_ensemble"], SIGNED), cell(each["referred_minus_ensemble"], POINTS)
        rows.append([Cell(title_of(summary, name), ", ".join(notes)), *measured(each), *less])
    return Table(
        ["Column", "AUC", *names.values(), "AUC less the model's", "Points referred, less its"], rows
    )


def unseen(summary: Summary) -> Table:
    """What became of the patients whose class the model does not know."""
    names = {"healthy": "Called healthy", "needs-exam": "Referred", "sick": "Called sick"}
    if summary["healthy"] is None:
        names = {"needs-exam": "Referred", "sick": "Given another diagnosis"}
    rows: list[list[str | Cell]] = [
        [label, count(each["sick"]["patients"]), *(cell(each[key]) for key in names)]
        for label, each in summary["unseen"].items()
    ]
    return Table(all_told(summary, ["Class", "Patients", *names.values()]), rows)


def sites(summary: Summary) -> Table:
    rows = [
        [
            *_rates_of(summary, name, each),
            _or_dash(each["auc"], THOUSANDTHS),
            *(_or_dash(each["calibration"][key], RATIO) for key in ("slope", "intercept")),
        ]
        for name, each in summary["sites"].items()
    ]
    return Table(
        ["Site", *rate_names(summary).values(), "AUC", "Calibration slope", "Calibration intercept"], rows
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
    """Every subgroup but the sites, which have a table of their own."""
    rows: list[list[str | Cell]] = []
    for column, levels in summary["subgroups"].items():
        if levels and column != summary.get("site_column"):
            rows.append([title_of(summary, column)])
            rows += [_rates_of(summary, level, each) for level, each in levels.items()]
    return Table(["Subgroup", *rate_names(summary).values()], rows)


def _rates_of(summary: Summary, name: str, measured: dict[str, Any]) -> list[str | Cell]:
    """A subgroup's name over its size, and its rates."""
    sick, healthy = (count(measured[key].get("patients", 0)) for key in ("missed", "false_alarms"))
    size = f"{sick} patients" if summary["healthy"] is None else f"{sick} sick, {healthy} healthy"
    return [Cell(name, told(summary, size)), *(_or_dash(measured[key]) for key in rate_names(summary))]


def _or_dash(measure: Measure, form: str = PERCENT) -> str | Cell:
    return "–" if measure["value"] is None else cell(measure, form)


def diseases(summary: Summary) -> Table:
    names = {"missed": "Called healthy"} if summary["healthy"] is not None else {}
    names |= {"ruled_out": "Ruled out", "named": "Named rightly", "referred": "Referred"}
    rows: list[list[str | Cell]] = [
        [
            Cell(disease, told(summary, f"{count(each['referred'].get('patients', 0))} patients")),
            *(cell(each[key]) for key in names),
            cell(each["auc"], THOUSANDTHS),
        ]
        for disease, each in summary.get("diseases", {}).items()
    ]
    return Table(all_told(summary, ["Disease", *names.values(), "AUC"]), rows)


def confusion(summary: Summary) -> Table:
    """The columns are numbered after the rows, since diseases' names are long."""
    truths = list(summary["confusion"])
    answers = list(summary["confusion"][truths[0]])
    return Table(
        [
            told(summary, "Truth ↓, diagnosis →"),
            *(
                str(truths.index(each) + 1) if each in truths else told(summary, each.strip("()"))
                for each in answers
            ),
        ],
        [
            [f"{place}. {truth}", *(count(each) if each else "·" for each in row.values())]
            for place, (truth, row) in enumerate(summary["confusion"].items(), 1)
        ],
    )


def candidates(summary: Summary) -> Table:
    sizes = summary["candidates"]["sizes"]
    rows: list[list[str | Cell]] = [
        [size, count(each), number(each / summary["judged"]["patients"])]
        for size, each in sizes.items()
        if each
    ]
    return Table(all_told(summary, ["Diseases left", "Patients", "Share"]), rows)
