"""The tables that describe the cohort, as text."""

from collections import defaultdict
from typing import Any

from multialt.errors import listed
from multialt.evaluation.description import MOST_DESCRIBED
from multialt.evaluation.disclosure import FEWEST_SHOWN
from multialt.evaluation.summary import Summary
from multialt.report.tables import Cell, Table
from multialt.report.voice import title_of, told
from multialt.report.wording import THOUSANDTHS, number, plain_number


def left_out(summary: Summary) -> str:
    reasons = defaultdict(list)
    for name, why in summary["left_out"].items():
        reasons[why].append(name)
    return listed(f"{listed(names, 10)} ({told(summary, why)})" for why, names in reasons.items())


def baseline(summary: Summary) -> Table:
    rows, labels = list[list[str | Cell]](), list[str]()
    for each in summary["baseline"]:
        title = title_of(summary, each["feature"])
        ends = [number(each["missing"]) if each["missing"] else "·", f"{each['difference']:.2f}"]
        if "quartiles" in each:
            labels = list(each["quartiles"])
            rows.append([title, *map(_median, each["quartiles"].values()), *ends])
        for category, by_class in each.get("categories", {}).items():
            labels = list(by_class)
            rows.append([f"{title}: {category}", *map(_share, by_class.values()), *ends])
            ends = ["", ""]
    classes = [f"{label} ({summary['classes'][label]:,})" for label in labels]
    return Table(["Measurement", *classes, "Blank", "Difference"], rows)


def separability(summary: Summary) -> Table:
    return Table(
        ["Classes", "Bhattacharyya", "Chernoff", "Error bound"],
        [
            [
                Cell(" and ".join(pair["classes"]), "covariances shrunk" * pair["shrunk"]),
                plain_number(pair["bhattacharyya"]),
                plain_number(pair["chernoff"]),
                number(pair["error_bound"]) if pair["error_bound"] >= 0.001 else "under 0.1%",
            ]
            for pair in summary.get("separability", ())
        ],
    )


def odds_ratios(summary: Summary) -> Table:
    rows: list[list[str | Cell]] = []
    for term in summary["odds_ratios"]["terms"]:
        ratio, low, high = (
            "∞" if term[key] is None else f"{term[key]:.4g}" for key in ("odds_ratio", "low", "high")
        )
        chance = (
            "< 0.001"
            if term["p_value"] is not None and term["p_value"] < 0.001
            else number(term["p_value"], THOUSANDTHS)
        )
        rows.append([term["name"], Cell(ratio, f"{low} to {high}"), chance])
    return Table(["Term", "Odds ratio", "p"], rows)


def shift(summary: Summary) -> Table:
    return Table(
        ["Measurement", "Shift", "Implausible or unseen", "Blank"],
        [
            [
                Cell(
                    title_of(summary, each["feature"]),
                    flag="shifted" * each["shifted"],
                    alarming=each["shifted"],
                ),
                number(each["difference"], "{:+.2f}"),
                number(each["implausible"]),
                number(each["missing"]),
            ]
            for each in summary["shift"][:MOST_DESCRIBED]
        ],
    )


def _median(quartiles: list[float] | None) -> Cell:
    if quartiles is None:
        return Cell("–", f"fewer than {FEWEST_SHOWN}")
    low, middle, high = map(plain_number, quartiles)
    return Cell(middle, f"{low} to {high}")


def _share(counted: dict[str, Any]) -> Cell:
    return Cell(f"{counted['count']:,}", f"{counted['count'] / counted['of']:.0%}" if counted["of"] else "")
