"""The figures on the exams of a sequential model."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from multialt.evaluation.summary import Summary
from multialt.report import drawing
from multialt.report.drawing import BLUE, GREY, INK, RED
from multialt.report.voice import all_told

_ENDS = {"sick": "^", "healthy": "v", "needs-exam": "o"}
_LOOKS: dict[bool, dict[str, Any]] = {
    True: {"color": RED, "linestyle": "-"},
    False: {"color": BLUE, "linestyle": "--"},
}


def evidence_paths(summary: Summary) -> Axes:
    paths = summary["sequential"]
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
            axes,
            [Line2D([], [], **look) for look in _LOOKS.values()],
            all_told(summary, ["truly sick", "truly healthy"]),
        )
    axes.locator_params("x", integer=True)
    return axes


def cost_curve(summary: Summary) -> Axes:
    paths = summary["sequential"]
    axes = drawing.new_axes("Mean cost, of the full panel's price", "Referred", top=drawing.legend_room(3))
    full, curve = paths["full_panel"], paths["curve"]
    points = np.array([[each["cost"] / (full["price"] or 1), each["referred"]] for each in [full, *curve]])
    handles = [
        *axes.plot(*points[1], "o", color=RED, markersize=8, clip_on=False, zorder=3),
        *axes.plot(*points[1:].T, ".-", color=BLUE, clip_on=False),
        *axes.plot(*points[0], "s", color=INK, clip_on=False),
    ]
    drawing.legend_above(axes, handles, ["as evaluated", "giving up sooner", "every result"])
    axes.set(xlim=(0, 1), ylim=(0, 1))
    drawing.in_percent(axes.xaxis, axes.yaxis)
    return axes
