"""The flow of patients from the file to the outcomes, laid out as STARD asks."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from multialt.evaluation.summary import Summary
from multialt.report.drawing import INK, WIDTH
from multialt.report.voice import counted, told
from multialt.report.wording import count

_BOX = 0.44  # inches, as every length here
_STEP = 0.7
_MARGIN = 0.05


def flow(summary: Summary) -> Axes:
    trunk = _trunk(summary)
    branches = _branches(summary)
    height = _STEP * (len(trunk) + 1) + _BOX + 0.15 + 2 * _MARGIN
    axes = Figure(figsize=(WIDTH, height)).add_axes((0, 0, 1, 1))
    axes.set(xlim=(0, WIDTH), ylim=(height - _MARGIN, -_MARGIN))
    axes.set_axis_off()
    width = WIDTH / 3 - 2 * _MARGIN
    middle = WIDTH / 2

    def box(x: float, top: float, text: str) -> None:
        axes.add_artist(
            Rectangle((x - width / 2, top), width, _BOX, fill=False, edgecolor=INK, linewidth=0.8)
        )
        axes.text(x, top + _BOX / 2, told(summary, text), ha="center", va="center", size=8.5)

    def down(x: float, start: float, end: float) -> None:
        axes.plot([x, x], [start, end - 0.05], "-", color=INK, linewidth=0.8, marker="v", markevery=[1], ms=4)

    fork = _STEP * (len(trunk) - 1) + _BOX + 0.15
    for level, (text, lost) in enumerate(trunk):
        top = _STEP * level
        box(middle, top, text)
        if lost:
            down(middle, top + _BOX, top + _STEP)
            gap = top + (_BOX + _STEP) / 2 - 0.03
            axes.plot([middle, middle + width / 2 + 2 * _MARGIN], [gap, gap], color=INK, linewidth=0.8)
            box(middle + WIDTH / 3, gap - _BOX / 2, lost)
    places = [WIDTH * (index + 0.5) / len(branches) for index in range(len(branches))]
    axes.plot([middle, middle], [fork - 0.15, fork], color=INK, linewidth=0.8)
    axes.plot([places[0], places[-1]], [fork, fork], color=INK, linewidth=0.8)
    top = fork + _STEP - _BOX
    for x, (outcome, truth) in zip(places, branches, strict=True):
        down(x, fork, top)
        box(x, top, outcome)
        if truth:
            down(x, top + _BOX, top + _STEP)
            box(x, top + _STEP, truth)
    return axes


def _trunk(summary: Summary) -> list[tuple[str, str]]:
    """Each step, and those who left after it."""
    rows, unlabelled, judged = summary["rows"], summary["unlabelled_rows"], summary["judged"]
    steps = [
        (
            f"In the file\n{counted(rows + unlabelled, 'row')}",
            f"Left out, no label\n{counted(unlabelled, 'row')}",
        )
    ]
    if judged["rows"] < rows:
        first = counted(rows - judged["rows"], "row")
        steps.append((f"With a label\n{counted(rows, 'row')}", f"Only learnt from\n{first}"))
    what = "Judged" if judged["rows"] == judged["patients"] else f"Judged: {judged['rows']:,} rows"
    return [*steps, (f"{what}\n{counted(judged['patients'], 'patient')}", "")]


def _branches(summary: Summary) -> list[tuple[str, str]]:
    """Each outcome, and what the reference standard said of those who had it."""
    if summary["healthy"] is None:
        table = summary["patient_table"]
        right, wrong = (
            summary[key]["value"] * summary["judged"]["patients"]
            for key in ("named_rightly", "named_wrongly")
        )
        return [
            (
                f"Class named\n{count(table['sick']['sick'])}",
                f"Rightly: {count(right)}\nWrongly: {count(wrong)}",
            ),
            (f"Referred\n{count(table['sick']['needs-exam'])}", ""),
        ]
    table = summary["table"]
    unit = "" if summary["rows"] == summary["patients"] else " rows"
    names = {"healthy": "Called healthy", "needs-exam": "Referred", "sick": "Called sick"}
    return [
        (
            f"{name}\n{count(table['sick'][outcome] + table['healthy'][outcome])}{unit}",
            f"Truly sick: {count(table['sick'][outcome])}\nTruly healthy: {count(table['healthy'][outcome])}",
        )
        for outcome, name in names.items()
    ]
