"""The tables on the exams of a sequential model."""

from multialt.evaluation.summary import Summary
from multialt.report.tables import Cell, Table, cell, rate_names
from multialt.report.voice import title_of, told

_MOST_TESTS = 20
_OUTCOMES = ("sick", "needs-exam", "healthy")


def textbook(summary: Summary) -> Table:
    """The model beside the textbook's ways to order tests."""
    paths, rates = summary["sequential"], rate_names(summary)
    ways = {"The sequential model": summary | {key: paths[key] for key in ("tests", "cost")}}
    names = {
        "wald": "Wald's bounds" if len(summary["classes"]) == 2 else "Wald's bounds, in Reed's form",
        "tree": "Sequential tree",
    }
    ways |= {name: paths["textbook"][key] for key, name in names.items() if key in paths["textbook"]}
    rows: list[list[str | Cell]] = [
        [name, f"{each['cost']:,.2f}", f"{each['tests']:.1f}", *(cell(each[key]) for key in rates)]
        for name, each in ways.items()
    ]
    return Table(["Ordering", "Mean cost", "Tests", *rates.values()], rows)


def giving_up(summary: Summary) -> Table:
    paths = summary["sequential"]
    full, points = paths["full_panel"], _distinct(paths["curve"])
    names = [f"min_chance {each['min_chance']:g}{', as evaluated' * (each is points[0])}" for each in points]
    return Table(
        ["Ordering", "Mean cost", "Of the full panel", "Referred"],
        [
            [
                name,
                f"{each['cost']:,.2f}",
                f"{each['cost'] / (full['price'] or 1):.0%}",
                f"{each['referred']:.1%}",
            ]
            for name, each in zip(["every result in the cohort", *names], [full, *points], strict=True)
        ],
    )


def _distinct(curve: list[dict[str, float]]) -> list[dict[str, float]]:
    return [each for last, each in zip([{}, *curve], curve, strict=False) if last.get("cost") != each["cost"]]


def usual_paths(summary: Summary) -> Table:
    return Table(
        ["Tests, in order", told(summary, "Patients"), "Cost", *(f"Ends {outcome}" for outcome in _OUTCOMES)],
        [
            [
                " > ".join(title_of(summary, test) for test in each["tests"]) or "(none)",
                f"{each['share']:.1%}",
                f"{each['cost']:,.2f}",
                *(f"{each['outcomes'][outcome]:.0%}" for outcome in _OUTCOMES),
            ]
            for each in summary["sequential"]["paths"]
        ],
    )


def tests_ordered(summary: Summary) -> Table:
    return Table(
        ["Test", "Price alone", "Ordered for"],
        [
            [
                title_of(summary, each["test"]),
                f"{each['price']:,.2f}",
                f"{each['ordered']:.0%}" if each["price"] else "already known",
            ]
            for each in summary["sequential"]["prices"][:_MOST_TESTS]
        ],
    )
