"""The report's section on exams: what the paths cost, which they were, and how the evidence moved."""

from typing import Any

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from multialt.evaluation.sequential import path_lines
from multialt.report import drawing
from multialt.report.drawing import BLUE, GREY, INK, RED, Picture
from multialt.report.page import render
from multialt.report.tables import Table

Paths = dict[str, Any]
_MOST_TESTS = 20
_ENDS = {"sick": "^", "healthy": "v", "needs-exam": "o"}
_LOOKS: dict[bool, dict[str, Any]] = {
    True: {"color": RED, "linestyle": "-"},
    False: {"color": BLUE, "linestyle": "--"},
}


def sequential_pictures(paths: Paths) -> list[Picture]:
    """The two figures, from the `sequential` part of a summary."""
    bounds = (
        "Each line is how far the second-best class is from being ruled out, which it is below 0."
        if paths["differential"]
        else "The grey bands hold their bounds, which depend on the results in hand."
    )
    return [
        drawing.picture(
            "sequential-evidence",
            "Evidence between the bounds",
            f"{len(paths['traces'])} held-out patients. {bounds} A triangle is a decision, and a ring a referral.",
            lambda: _evidence(paths),
        ),
        drawing.picture(
            "sequential-cost",
            "Cost against referrals",
            "Each point gives up sooner, at a higher min_chance. That can only lower the error rates.",
            lambda: _cost(paths),
        ),
    ]


def sequential_section(paths: Paths, pictures: dict[str, Picture]) -> Markup:
    """The whole section, with those of `pictures` that `sequential_pictures` made."""
    tables = {"curve": _curve(paths), "usual": _usual(paths), "ordered": _ordered(paths)}
    return Markup(render("sequential.html", lines=path_lines(paths), pictures=pictures, **tables))


def _curve(paths: Paths) -> Table:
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


def _usual(paths: Paths) -> Table:
    return Table(
        ["Tests, in order", "Patients", "Cost", *(f"Ends {outcome}" for outcome in _ENDS)],
        [
            [
                each["path"] or "(none)",
                f"{each['share']:.1%}",
                f"{each['cost']:,.2f}",
                *(f"{each['outcomes'][outcome]:.0%}" for outcome in _ENDS),
            ]
            for each in paths["paths"]
        ],
    )


def _ordered(paths: Paths) -> Table:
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


def _evidence(paths: Paths) -> Axes:
    traces, differential = paths["traces"], paths["differential"]
    label = "Second-best class, above its bound" if differential else "Evidence (log likelihood ratio)"
    axes = drawing.new_axes("Tests ordered", label, top=drawing.legend_room(2))
    steps = np.arange(max(len(trace["evidence"]) for trace in traces))
    for side in ("low", "high"):
        bounds = np.full((len(traces), len(steps)), np.nan)
        for row, trace in zip(bounds, traces, strict=True):
            row[: len(trace[side])] = np.array(trace[side], dtype=float)
        axes.fill_between(
            steps, np.fmin.reduce(bounds), np.fmax.reduce(bounds), color=GREY, alpha=0.5, linewidth=2
        )
    for trace in traces:
        look, evidence = _LOOKS[trace["sick"]], np.array(trace["evidence"], dtype=float)
        axes.plot(evidence, linewidth=0.8, alpha=0.6, **look)
        filling = "none" if trace["outcome"] == "needs-exam" else "full"
        end = len(evidence) - 1, evidence[-1], _ENDS[trace["outcome"]]
        axes.plot(*end, color=look["color"], fillstyle=filling, markersize=4.5)
    if not differential:
        drawing.legend_above(
            axes, [Line2D([], [], **look) for look in _LOOKS.values()], ["truly sick", "truly healthy"]
        )
    axes.locator_params("x", integer=True)
    return axes


def _cost(paths: Paths) -> Axes:
    axes = drawing.new_axes("Mean cost, of the full panel's price", "Referred", top=drawing.legend_room(3, 3))
    full, curve = paths["full_panel"], paths["curve"]
    points = np.array([[each["cost"] / (full["price"] or 1), each["referred"]] for each in [full, *curve]])
    handles = [
        *axes.plot(*points[1], "o", color=RED, markersize=8, clip_on=False, zorder=3),
        *axes.plot(*points[1:].T, ".-", color=BLUE, clip_on=False),
        *axes.plot(*points[0], "s", color=INK, clip_on=False),
    ]
    drawing.legend_above(axes, handles, ["as evaluated", "giving up sooner", "every result"], 3)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    drawing.in_percent(axes.xaxis, axes.yaxis)
    return axes
