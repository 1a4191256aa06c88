"""Words and tables on the exams of a sequential model, from the `sequential` part of a summary."""

from multialt.evaluation.summary import Summary
from multialt.report.tables import Table

_MOST_TESTS = 20
_OUTCOMES = ("sick", "needs-exam", "healthy")


def path_lines(paths: Summary) -> list[str]:
    """Say in a few lines what the paths cost."""
    full = paths["full_panel"]
    lines = [
        f"Mean cost {paths['cost']:,.2f}, {paths['share']:.0%} of the full panel's {full['price']:,.2f}, for "
        f"{paths['tests']:.1f} tests; {paths['referred']:.1%} referred.",
        f"With every result in the cohort ({full['tests']:.1f} tests, {full['cost']:,.2f}), the vote refers "
        f"{full['referred']:.1%}.",
    ]
    if paths["forced"]:
        lines.append(
            f"{paths['forced']:.1%} of the patients had a forced decision, outside the error budget."
        )
    return lines


def giving_up(paths: Summary) -> Table:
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


def usual_paths(paths: Summary) -> Table:
    return Table(
        ["Tests, in order", "Patients", "Cost", *(f"Ends {outcome}" for outcome in _OUTCOMES)],
        [
            [
                each["path"] or "(none)",
                f"{each['share']:.1%}",
                f"{each['cost']:,.2f}",
                *(f"{each['outcomes'][outcome]:.0%}" for outcome in _OUTCOMES),
            ]
            for each in paths["paths"]
        ],
    )


def tests_ordered(paths: Summary) -> Table:
    return Table(
        ["Test", "Price alone", "Ordered for"],
        [
            [
                each["test"],
                f"{each['price']:,.2f}",
                f"{each['ordered']:.0%}" if each["price"] else "already known",
            ]
            for each in paths["prices"][:_MOST_TESTS]
        ],
    )
