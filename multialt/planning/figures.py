"""The two figures of a plan. Each has rates above and the AUC below, over one axis."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from multialt.evaluation.summary import Summary
from multialt.planning.panels import Row
from multialt.planning.wording import panel_of
from multialt.report import drawing
from multialt.report.drawing import BLUE, GREEN, GREY, INK, RED, Picture
from multialt.report.tables import rate_names
from multialt.report.voice import told

_STYLES: dict[str, dict[str, Any]] = {
    "referred": {"color": BLUE, "marker": "o", "linestyle": "-"},
    "missed": {"color": RED, "marker": "v", "linestyle": "--"},
    "false_alarms": {"color": GREEN, "marker": "^", "linestyle": "-."},
    "auc": {"color": INK, "marker": "s", "linestyle": "-"},
}
_GUESSED: dict[str, Any] = {"linestyle": ":", "markerfacecolor": "white"}
_RATES_HEIGHT = 2.0  # inches
_AUC_HEIGHT = 1.2
_GAP = 0.22
_BOTTOM = 0.52
_LABEL_ROOM = 0.09  # of the axis


def pictures(summary: Summary) -> dict[str, Picture]:
    """Both figures, by name."""
    caption = "Bands are 95% intervals."
    if summary["recommended"] is not None:
        caption += " The upright line marks the recommended panel."
    if "price" in summary["panels"][0]:
        caption += " A price is the mean of the folds' own panels, and the small numbers count measurements."
    learning = "Bands are 95% intervals."
    if summary["sizes"][-1]["extrapolated"]:
        learning += " The hatched part was not measured: it is extrapolated, and its bars are a rough range."
    drawn = [
        drawing.picture("panels", "Fewer measurements", caption, functools.partial(_panels, summary)),
        drawing.picture(
            "learning", told(summary, "More patients"), learning, functools.partial(_learning, summary)
        ),
    ]
    return {each.name: each for each in drawn}


def _panels(summary: Summary) -> Axes:
    rows = summary["panels"]
    is_priced = "price" in rows[0]
    key = "price_in_folds" if is_priced else "size"
    places = [row[key] for row in rows]
    names = rate_names(summary)
    upper, lower = _stacked(summary, "Price for one patient" if is_priced else "Measurements", len(names))
    lines = [_curve(upper, places, rows, name) for name in names]
    _curve(lower, places, rows, "auc")
    drawing.legend_above(upper, lines, list(names.values()))
    if chosen := panel_of(summary):
        for axes in (upper, lower):
            axes.axvline(chosen[key], color=GREY, linewidth=1, zorder=0)
    _finish(upper, lower, places)
    if is_priced:
        for place in _spaced(lower, places):
            row = rows[places.index(place)]
            point = (place, row["auc"]["value"] or 0.5)
            lower.annotate(
                f"{row['size']:,}", point, (0, -12), textcoords="offset points", ha="center", size=8
            )
    return upper


def _learning(summary: Summary) -> Axes:
    measured = [point for point in summary["sizes"] if not point["extrapolated"]]
    guessed = [point for point in summary["sizes"] if point["extrapolated"]]
    upper, lower = _stacked(summary, "Patients learnt from", 1)
    places = [point["patients"] for point in measured]
    lines = [_curve(upper, places, measured, "referred")]
    _curve(lower, places, measured, "auc")
    labels = ["Referred"]
    if guessed:
        _guess(upper, measured[-1], guessed, "referred")
        _guess(lower, measured[-1], guessed, "auc")
        lines.append(Line2D([], [], **_STYLES["referred"] | _GUESSED))
        labels.append("Extrapolated")
    drawing.legend_above(upper, lines, labels)
    _finish(upper, lower, [point["patients"] for point in summary["sizes"]])
    for axes in (upper, lower) if guessed else ():
        axes.axvspan(places[-1], axes.get_xlim()[1], fill=False, hatch="//", color="#D9DEE4", lw=0, zorder=0)
    return upper


def _stacked(summary: Summary, x_label: str, entries: int) -> tuple[Axes, Axes]:
    x_label = told(summary, x_label)
    top = drawing.legend_room(entries)
    lower = drawing.new_axes(
        x_label, "AUC", height=_AUC_HEIGHT, top=_GAP + _RATES_HEIGHT + top, bottom=_BOTTOM
    )
    box = lower.get_position()
    inch = box.height / _AUC_HEIGHT
    upper = lower.figure.add_axes(
        (box.x0, box.y1 + _GAP * inch, box.width, _RATES_HEIGHT * inch), sharex=lower
    )
    upper.set_ylabel(told(summary, "Patients"))
    upper.yaxis.set_label_coords(lower.yaxis.label.get_position()[0], 0.5)
    upper.tick_params(labelbottom=False)
    upper.locator_params(axis="y", nbins=5, steps=[1, 2, 5, 10])
    drawing.in_percent(upper.yaxis)
    return upper, lower


def _parts(rows: Sequence[Row], key: str) -> Any:
    """The values, lows and highs of a measure. What is undefined is NaN, and is not drawn."""
    return np.array([[row[key][part] for row in rows] for part in ("value", "low", "high")], dtype=float)


def _curve(axes: Axes, places: Sequence[float], rows: Sequence[Row], key: str) -> Line2D:
    values, lows, highs = _parts(rows, key)
    axes.fill_between(places, lows, highs, color=_STYLES[key]["color"], alpha=0.13, linewidth=0)
    return axes.plot(places, values, markersize=4, clip_on=False, **_STYLES[key])[0]


def _guess(axes: Axes, last: Row, guessed: list[Row], key: str) -> None:
    places = [point["patients"] for point in [last, *guessed]]
    values, lows, highs = _parts([last, *guessed], key)
    axes.vlines(places[1:], lows[1:], highs[1:], color=_STYLES[key]["color"], linewidth=1)
    axes.plot(places, values, markersize=4, markevery=slice(1, None), **_STYLES[key] | _GUESSED)


def _finish(upper: Axes, lower: Axes, places: Sequence[float]) -> None:
    """A logarithmic axis with a tick at each point, or a plain one where a panel is free."""
    if min(places) > 0:
        lower.set_xscale("log")
        lower.set_xlim(min(places) / 1.15, max(places) * 1.15)
        ticks = _spaced(lower, places)
        lower.set_xticks(ticks, [f"{tick:,.0f}" if tick >= 10 else f"{tick:.2g}" for tick in ticks])
        lower.xaxis.set_minor_locator(NullLocator())
    upper.set_ylim(0, min(1.0, max(0.05, upper.get_ylim()[1])))
    bottom, top = lower.get_ylim()
    lower.set_ylim(bottom, min(1.0, top))
    if bottom < 0.5:
        lower.axhline(0.5, color=GREY, linewidth=1, linestyle=":", zorder=0)


def _spaced(axes: Axes, places: Sequence[float]) -> list[float]:
    """Those of the places, counting down from the last, whose labels would not touch."""
    scale = axes.xaxis.get_transform()
    start, end = scale.transform(np.array(axes.get_xlim()))
    kept: dict[float, float] = {}
    for place, at in sorted(zip(places, scale.transform(np.array(places)), strict=True), reverse=True):
        if all(other - at > _LABEL_ROOM * (end - start) for other in kept.values()):
            kept[place] = at
    return sorted(kept)
