"""The forest plot of the sites."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from multialt.evaluation.intervals import Measure
from multialt.evaluation.outcomes import BROKEN
from multialt.evaluation.summary import Summary
from multialt.report import drawing
from multialt.report.drawing import BLUE, GREY, INK, RED
from multialt.report.tables import rate_names

MOST_SITES_DRAWN = 25
_WIDTH = 6.5  # inches, as the next four
_ABOVE = 0.3
_BELOW = 0.35
_GAP = 0.3
_EDGE = 0.05
_ACROSS = 3


def site_forest(summary: Summary) -> Axes:
    """A panel for each measure, with a row for each site and one for all."""
    sites = sorted(_drawn(summary["sites"]).items())
    rows = [*(each for _, each in sites), summary]
    labels = [drawing.wrapped(name) for name in [*(name for name, _ in sites), "All"]]
    left, tall = drawing.room_for(labels)
    panels: list[tuple[str, list[Measure], float | None]] = [
        (name, [row[key] for row in rows], summary[key].get("budget"))
        for key, name in rate_names(summary).items()
    ]
    rates = len(panels)
    panels += [
        ("AUC", [row["auc"] for row in rows], None),
        ("Calibration slope", [row["calibration"]["slope"] for row in rows], 1),
        ("Calibration intercept", [row["calibration"]["intercept"] for row in rows], 0),
    ]
    band = _ABOVE + tall + _BELOW
    wide = (_WIDTH - left - _EDGE) / _ACROSS
    figure = Figure(figsize=(_WIDTH, 2 * band))
    for place, (title, measures, reference) in enumerate(panels):
        line, across = (0, place) if place < rates else (1, place - rates)
        box = (left + across * wide) / _WIDTH, ((1 - line) * band + _BELOW) / (2 * band)
        axes = figure.add_axes((*box, (wide - _GAP) / _WIDTH, tall / (2 * band)))
        axes.set_title(title, size=10, y=1)
        drawing.name_rows(axes, labels if across == 0 else [""] * len(labels))
        _panel(axes, measures, reference)
        if place < rates:
            axes.set_xlim(0, max(axes.get_xlim()[1], 0.05))
            drawing.in_percent(axes.xaxis)
    return axes


def _drawn(sites: dict[str, Any]) -> dict[str, Any]:
    """Of many sites, those that break the budget and then the largest."""

    def urgency(name: str) -> tuple[bool, float]:
        site = sites[name]
        return any(site[key].get("verdict") == BROKEN for key in ("missed", "false_alarms")), site[
            "referred"
        ]["patients"]

    return {name: sites[name] for name in sorted(sites, key=urgency)[-MOST_SITES_DRAWN:]}


def _panel(axes: Axes, measures: list[Measure], reference: float | None) -> None:
    value, low, high = drawing.ends_of(measures)
    rows = np.arange(len(measures))
    broken = np.array([each.get("verdict") == BROKEN for each in measures])
    is_all = rows == rows[-1]
    if reference is not None:
        axes.axvline(reference, color=GREY, linewidth=1, linestyle="--")
    axes.hlines(
        rows, low, high, colors=np.where(broken, RED, np.where(is_all, INK, BLUE)).tolist(), linewidth=1.4
    )
    for chosen, marker, colour in (
        (~is_all & ~broken, "o", BLUE),
        (is_all & ~broken, "D", INK),
        (broken, "s", RED),
    ):
        axes.plot(value[chosen], rows[chosen], marker, color=colour, markersize=5, clip_on=False)
    axes.locator_params("x", nbins=3, steps=[1, 2, 5, 10])
    axes.tick_params(labelsize=9)
