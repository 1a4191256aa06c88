"""The report's figures, drawn from the summary alone."""

import functools
import textwrap
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from multialt.evaluation.intervals import Measure
from multialt.evaluation.summary import Summary
from multialt.report import drawing
from multialt.report.captions import captions
from multialt.report.drawing import BLUE, COLOURS, DASHES, GREEN, GREY, INK, RED, YELLOW, Picture
from multialt.report.exam_figures import cost_curve, evidence_paths
from multialt.report.flow_figure import flow
from multialt.report.manuscript import MANUSCRIPT_FIGURES
from multialt.report.site_figure import site_forest
from multialt.report.tables import systems
from multialt.report.voice import is_vote, title_of, told
from multialt.report.wording import rate

_MOST_IMPORTANT, _MOST_AGREEING = 15, 16


def pictures(summary: Summary) -> dict[str, Picture]:
    """Every figure that this summary has the numbers for, by name."""
    plans: dict[str, tuple[str, Callable[[Summary], Axes], object]] = {
        "flow": ("Flow of patients", flow, True),
        "evidence": ("Evidence by true class", _evidence, True),
        "roc": ("ROC curve", _roc, summary["roc"]["sensitivity"]),
        "calibration": ("Calibration", _calibration, True),
        "decision-curve": ("Decision curve", _decision_curve, "decision_curve" in summary),
        "budget": ("Referrals against budget", _budget, summary["trade_off"]),
        "by-site": ("Each site", site_forest, summary.get("sites")),
        "hierarchy": (
            "The hierarchy and each voter's skill",
            _hierarchy,
            is_vote(summary) and summary["auc"]["value"] is not None,
        ),
        "agreement": ("Agreement", _agreement, len(summary["alternatives"]) > 1),
        "projection": ("Fisher projection", _projection, summary.get("projection")),
        "importance": ("Which measurements matter", _importance, summary["importance"]),
        "sequential-evidence": ("Evidence between the bounds", evidence_paths, "sequential" in summary),
        "sequential-cost": ("Cost against referrals", cost_curve, "sequential" in summary),
    }
    words = captions(summary)
    return {
        name: drawing.picture(
            name,
            told(summary, title),
            words[name],
            functools.partial(draw, summary),
            name in MANUSCRIPT_FIGURES,
        )
        for name, (title, draw, wanted) in plans.items()
        if wanted
    }


def _histograms(x_label: str, sides: dict[str, tuple[list[float], list[float]]]) -> Axes:
    """The first side is filled, and the second hatched."""
    axes = drawing.new_axes(x_label, "Share of the class", top=drawing.legend_room(2))
    looks: Any = (
        {"facecolor": f"{RED}55", "edgecolor": RED},
        {"facecolor": "none", "edgecolor": BLUE, "hatch": "////"},
    )
    areas = [
        axes.stairs(*side, fill=True, linewidth=1.2, **look)
        for side, look in zip(sides.values(), looks, strict=True)
    ]
    drawing.legend_above(axes, areas, list(sides))
    drawing.in_percent(axes.yaxis)
    axes.locator_params("y", steps=[1, 2, 5, 10])
    return axes


def _evidence(summary: Summary) -> Axes:
    found = summary["evidence"]
    sides = {told(summary, name): (shares, found["edges"]) for name, shares in found["shares"].items()}
    axes = _histograms("Evidence (log likelihood ratio)", sides)
    cutoffs = [*found["low"], *found["high"]]
    ends = min([found["edges"][0], *cutoffs]) - 0.2, max([found["edges"][-1], *cutoffs]) + 0.2
    axes.set_xlim(ends)
    axes.vlines(cutoffs, 0, 1, transform=axes.get_xaxis_transform(), colors=INK, linestyles="--", linewidth=1)
    if cutoffs and summary["healthy"] is not None:
        low, high = max(found["low"], default=ends[0]), min(found["high"], default=ends[1])
        axes.axvspan(low, high, color=YELLOW, alpha=0.16, linewidth=0, zorder=0)
    return axes


def _square(x_label: str, y_label: str, entries: int = 0) -> Axes:
    axes = drawing.new_axes(x_label, y_label, top=drawing.legend_room(max(entries, 1)))
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle=":")
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    axes.locator_params(steps=[2, 10], nbins=6)
    drawing.in_percent(axes.xaxis, axes.yaxis)
    return axes


def _lines(axes: Axes, x: Sequence[float], curves: dict[str, Any]) -> list[Any]:
    return [
        axes.plot(x, curve, color=colour, linestyle=dashes, linewidth=1.6)[0]
        for curve, colour, dashes in zip(curves.values(), COLOURS, DASHES, strict=False)
    ]


def _roc(summary: Summary) -> Axes:
    curves = {name: [0, *curve] for name, curve in summary["roc"]["sensitivity"].items()}
    axes = _square("1 − specificity", "Sensitivity", len(curves))
    handles, labels = _lines(axes, [0, *summary["roc"]["false_alarms"]], curves), list(curves)
    if summary["healthy"] is not None:
        ways = ("referred_as_healthy", "referred_as_sick")
        x = [1 - summary["specificity"][way]["value"] for way in ways]
        axes.plot(x, [summary["sensitivity"][way]["value"] for way in ways], "o", color=INK, markersize=5)
        handles.append(axes.axvspan(x[0], x[1], color=YELLOW, alpha=0.2, linewidth=0, zorder=0))
        labels = [f"AUC {summary['auc']['value']:.3f}", "referral zone"]
    drawing.legend_above(axes, handles, labels)
    return axes


def _calibration(summary: Summary) -> Axes:
    differential = summary["healthy"] is None
    labels = (
        ("Probability of the likeliest class", "Share that was right")
        if differential
        else ("Probability of being sick", "Share truly sick")
    )
    axes, points = (
        _square(told(summary, labels[0]), told(summary, labels[1])),
        summary["calibration"]["curve"],
    )
    x, (value, low, high) = (
        [each["predicted"] for each in points],
        drawing.ends_of([each["observed"] for each in points]),
    )
    axes.vlines(x, low, high, colors=BLUE, linewidth=1, alpha=0.6)
    axes.plot(x, value, "o-", color=BLUE, markersize=4, linewidth=1.2)
    return axes


def _decision_curve(summary: Summary) -> Axes:
    found, top = summary["decision_curve"], max(summary["prevalence"]["judged_at"], 1e-3)
    names = {
        "probability": "by probability",
        "sick": "if called sick",
        "sick_or_referred": "if sick or referred",
        "everyone": "always",
    }
    axes = drawing.new_axes("Risk at which one would act", "Net benefit", top=drawing.legend_room(4))
    lines = _lines(axes, found["thresholds"], {key: found[key] for key in names})
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.set(xlim=(0, 1), ylim=(-0.1 * top, 1.05 * top))
    drawing.legend_above(axes, lines, [told(summary, f"act {name}") for name in names.values()])
    drawing.in_percent(axes.xaxis)
    return axes


def _budget(summary: Summary) -> Axes:
    points, model = summary["trade_off"], summary["model"]
    own = [each for each in points if each["max_false_alarms"] == model["max_false_alarms"]]
    curves = {"referred": own}
    if summary["healthy"] is not None:
        equal = [each for each in points if each["max_false_alarms"] == each["max_missed"]]
        curves = {f"false alarms at {rate(model['max_false_alarms'])}": own, "both budgets equal": equal}
    what = "ruling out" if summary["healthy"] is None else "missed patients"
    axes = drawing.new_axes(told(summary, f"Budget for {what}"), "Referred", top=drawing.legend_room(2))
    x = [each["max_missed"] for each in own]
    lines = _lines(axes, x, {name: [each["referred"] for each in curve] for name, curve in curves.items()})
    axes.plot(
        model["max_missed"], summary["referred"]["value"], "o", color=INK, fillstyle="none", markersize=10
    )
    axes.set(xlim=(0, None), ylim=(0, 1.04))
    axes.locator_params(steps=[1, 2, 5, 10], nbins=6)
    drawing.legend_above(axes, lines, list(curves))
    drawing.in_percent(axes.xaxis, axes.yaxis)
    return axes


def _forest(axes: Axes, measures: Sequence[Measure], reference: float) -> Axes:
    value, low, high = drawing.ends_of(measures)
    axes.axvline(reference, color=GREY, linewidth=0.8, linestyle=":")
    axes.hlines(range(len(value)), low, high, colors=BLUE, linewidth=1.4)
    axes.plot(value, range(len(value)), "o", color=BLUE, markersize=5)
    axes.locator_params("x", nbins=4, steps=[1, 2, 5, 10])
    return axes


def _walk(
    nodes: list[dict[str, Any]], parent: int, rows: list[tuple[dict[str, Any], int, int]], depth: int
) -> None:
    for node in nodes:
        rows.append((node, parent, depth))
        _walk(node["members"], len(rows), rows, depth + 1)


def _hierarchy(summary: Summary) -> Axes:
    rows: list[tuple[dict[str, Any], int, int]] = []
    _walk(summary["hierarchy"], 0, rows, 1)
    shares = [f"{node['share']:.0%}" if node["share"] else "no skill" for node, _, _ in rows]
    labels = [
        (drawing.wrapped(f"{node['name'].rpartition('.')[2]} ({share})"), depth)
        for (node, _, depth), share in zip(rows, shares, strict=True)
    ]
    labels, found = [("the ensemble", 0), *labels], systems(summary)
    measures = [summary["auc"], *(found[node["name"]]["auc"] for node, _, _ in rows)]
    if "logistic" in summary:
        labels.append(("logistic regression", 0))
        measures.append(summary["logistic"]["auc"])
    left, height = drawing.room_for([textwrap.indent(text, "  " * depth) for text, depth in labels])
    axes = drawing.new_axes("AUC", height=height, left=left)
    drawing.name_rows(axes, [""] * len(labels))
    across = (
        axes.figure.transSubfigure + axes.transAxes.inverted()
    )  # the tree is laid out from the figure's edge
    edge, step = across.transform((0.02, 0))[0], 0.14 / (drawing.WIDTH * axes.get_position().width)
    for row, (text, depth) in enumerate(labels):
        axes.text(
            edge + depth * step,
            row,
            text,
            transform=axes.get_yaxis_transform(),
            va="center",
            size=9,
            weight="normal" if depth else "bold",
        )
    for row, (_, parent, depth) in enumerate(rows, 1):
        x = edge + (depth - 0.75) * step
        axes.plot(
            [x, x, x + 0.55 * step],
            [parent + 0.35, row, row],
            transform=axes.get_yaxis_transform(),
            clip_on=False,
            color=GREY,
            linewidth=0.8,
        )
    _forest(axes, measures, summary["auc"]["value"]).plot(
        summary["auc"]["value"], 0, "D", color=GREEN, markersize=7
    )
    return axes


def _agreement(summary: Summary) -> Axes:
    names = summary["agreement"]["names"][:_MOST_AGREEING]
    pairs = np.array(summary["agreement"]["pairs"], dtype=float)[: len(names), : len(names)]
    pairs[np.triu_indices(len(names))] = np.nan
    axes = drawing.row_axes("", [f"{name}  {place}" for place, name in enumerate(names, 1)], bottom=0.3)
    edges = np.arange(len(names) + 1) - 0.5
    axes.pcolormesh(
        edges, edges, np.ma.masked_invalid(pairs), cmap="Blues", vmin=0.5, vmax=1.45, edgecolors="white"
    )
    for row, column in np.argwhere(~np.isnan(pairs)):
        axes.text(
            column,
            row,
            f"{100 * pairs[row, column]:.0f}",
            ha="center",
            va="center",
            size=min(9, 100 / len(names)),
        )
    axes.set_xticks(range(len(names) - 1), [str(place) for place in range(1, len(names))])
    axes.set_xlim(-0.5, len(names) - 1.5)
    return axes


def _projection(summary: Summary) -> Axes:
    classes = sorted(summary["projection"], key=lambda each: each["class"] == summary["healthy"])
    if "edges" in classes[0]:
        return _histograms(
            "Fisher's axis", {each["class"]: (each["shares"], each["edges"]) for each in classes}
        )
    axes = drawing.new_axes("Fisher's first axis", "Second axis", top=drawing.legend_room(len(classes)))
    lines = [
        axes.plot(*ellipse, color=colour, linestyle=dashes, linewidth=1.6)[0]
        for ellipse, colour, dashes in zip(_ellipses(classes), COLOURS, DASHES, strict=False)
    ]
    drawing.legend_above(axes, lines, [each["class"] for each in classes])
    return axes


def _ellipses(classes: list[dict[str, Any]]) -> Iterator[Any]:
    angles = np.linspace(0, 2 * np.pi, 60)
    circle = np.sqrt(-2 * np.log(0.2)) * np.array(
        [np.cos(angles), np.sin(angles)]
    )  # χ² with 2 degrees, at 80%
    for each in classes:
        variances, directions = np.linalg.eigh(each["covariance"])
        yield np.array(each["mean"])[:, None] + (directions * np.sqrt(variances.clip(0))) @ circle


def _importance(summary: Summary) -> Axes:
    shown = summary["importance"][:_MOST_IMPORTANT]
    axes = drawing.row_axes("Rise in the Brier score", [title_of(summary, each["feature"]) for each in shown])
    return _forest(axes, [each["brier_rise"] for each in shown], 0)
