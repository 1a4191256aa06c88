"""A plain style for figures, and the way from matplotlib to SVG.

Margins are set by hand and pyplot is never loaded: layout engines would take most of the report's time.
"""

import io
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib.style
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from matplotlib.transforms import ScaledTranslation

from multialt.arrays import Floats

# Okabe and Ito's colours. No figure relies on them alone: lines also differ in dashes, and areas in hatching.
BLUE, RED, YELLOW, GREEN, GREY, INK = "#0072B2", "#D55E00", "#E69F00", "#009E73", "#8A9099", "#1D2733"
COLOURS = (RED, BLUE, GREEN, "#CC79A7", YELLOW, "#56B4E9", INK, GREY)
DASHES: tuple[Any, ...] = (
    "-",
    "--",
    "-.",
    ":",
    (0, (6, 1, 1, 1, 1, 1)),
    (0, (8, 2)),
    (0, (1, 3)),
    (0, (3, 3)),
)
WIDTH = 4.6
_LETTER = 0.072  # inches, as the next two
_LINE = 0.15
_WIDEST_MARGIN = 2.8
_MOST_LINES = 5
_LEGEND_LETTERS = 36
_ROW_LETTERS = 62  # across a legend, its handles included
_HANDLE_LETTERS = 7
_PRINT_DPI = 200
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.family": "sans-serif",
    "font.sans-serif": ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"],
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "legend.handlelength": 2.6,
    "legend.labelspacing": 0.3,
}
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Picture:
    """A figure: its `name` as a file, the words that go with it, a whole SVG document, and any PNG."""

    name: str
    title: str
    caption: str
    svg: str
    png: bytes = b""

    @property
    def inline(self) -> Markup:
        """The SVG element for a page, without the ids that every figure would repeat."""
        return Markup(re.sub(r'<g id="[^"]*"', "<g", self.svg[self.svg.index("<svg") :]))


def picture(name: str, title: str, caption: str, draw: Callable[[], Axes], with_png: bool = False) -> Picture:
    """Call `draw` in our style, whatever the user's own settings, and keep what it drew."""
    style = matplotlib.style.context(["default", _STYLE | {"svg.hashsalt": name}])
    with style, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the reader's fonts draw the text, not ours
        text, figure = io.StringIO(), draw().figure
        assert isinstance(figure, Figure)
        figure.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
        pixels = io.BytesIO()
        if with_png:
            figure.savefig(pixels, format="png", dpi=_PRINT_DPI, pil_kwargs={"compress_level": 1})
    return Picture(name, title, caption, text.getvalue(), pixels.getvalue())


def new_axes(
    x_label: str,
    y_label: str = "",
    *,
    height: float = 2.6,
    left: float = 0.68,
    top: float = 0.12,
    bottom: float = 0.52,
) -> Axes:
    """Axes that are `height` inches high, with these margins."""
    whole = height + top + bottom
    axes = Figure(figsize=(WIDTH, whole)).add_axes(
        (left / WIDTH, bottom / whole, 1 - (left + 0.22) / WIDTH, height / whole)
    )
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.xaxis.set_label_coords(0.5, -0.32 / height)
    axes.yaxis.set_label_coords(-0.5 / (WIDTH - left - 0.22), 0.5)
    axes.locator_params(nbins=5)
    return axes


def row_axes(x_label: str, names: Sequence[str], bottom: float = 0.52) -> Axes:
    """Axes with a named row at y = 0, 1, 2 and so on, from the top down."""
    labels = [wrapped(name) for name in names]
    left, height = room_for(labels)
    axes = new_axes(x_label, height=height, left=left, bottom=bottom)
    name_rows(axes, labels)
    return axes


def room_for(labels: Sequence[str]) -> tuple[float, float]:
    """The left margin and the height of axes whose rows have these `wrapped` labels."""
    lines = [label.split("\n") for label in labels]
    widest = max(_inches(line) for label in lines for line in label)
    return min(0.25 + widest, _WIDEST_MARGIN), (0.09 + _LINE * max(map(len, lines))) * len(labels) + 0.1


def name_rows(axes: Axes, labels: Sequence[str]) -> None:
    axes.set(yticks=[], ylim=(len(labels) - 0.4, -0.6))
    axes.spines["left"].set_visible(False)
    beside = axes.get_yaxis_transform() + ScaledTranslation(-0.09, 0, axes.figure.dpi_scale_trans)
    for row, label in enumerate(labels):
        if label.strip():
            axes.text(0, row, label, transform=beside, ha="right", va="center", size=9)


def legend_above(axes: Axes, handles: Sequence[Any], labels: Sequence[str], columns: int = 2) -> None:
    """A legend in the top margin, where it hides nothing. It adds to `legend_room` if it must."""
    shown = [wrapped(label, _LEGEND_LETTERS).lstrip("_") for label in labels]
    room = legend_room(len(shown), columns)
    if any(len(label) > _ROW_LETTERS // columns - _HANDLE_LETTERS for label in shown):
        columns = 1
        _heighten(axes, legend_room(sum(label.count("\n") + 1 for label in shown), 1) - room)
    axes.legend(handles, shown, loc="lower left", bbox_to_anchor=(-0.1, 1.01), ncols=columns, borderaxespad=0)


def legend_room(entries: int, columns: int = 2) -> float:
    return 0.17 + 0.17 * -(-entries // columns)


def in_percent(*axis: Any) -> None:
    for each in axis:
        each.set_major_formatter(PercentFormatter(1, decimals=0))


def ends_of(measures: Sequence[Mapping[str, Any]]) -> Floats:
    """The values, the lower ends and the upper ends. What is undefined is NaN."""
    return np.array([[each[key] for each in measures] for key in ("value", "low", "high")], dtype=float)


def printable(text: str) -> str:
    """Text without the characters that XML cannot hold."""
    return _CONTROLS.sub(" ", text)


def wrapped(text: str, width: int = 28) -> str:
    """A user's name for something on a few lines, broken at spaces and after underscores."""
    text = printable(text)
    if len(text) <= width:
        return text
    lines = [""]
    for word in re.findall(rf"[^ _]{{1,{width - 1}}}[ _]?|[ _]", text):
        if len(lines[-1]) + len(word) > width:
            lines.append("")
        lines[-1] += word
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 1 :] = [lines[_MOST_LINES - 1] + "…"]
    return "\n".join(line.strip() for line in lines)


def _inches(line: str) -> float:
    return _LETTER * sum(1.25 if letter.isupper() else 1 for letter in line)


def _heighten(axes: Axes, inches: float) -> None:
    """Add to the top margin, leaving all that is drawn as large as it was."""
    figure = axes.figure
    assert isinstance(figure, Figure)
    height = figure.get_figheight()
    figure.set_figheight(height + inches)
    shrink = height / (height + inches)
    for each in figure.axes:
        left, bottom, wide, tall = each.get_position().bounds
        each.set_position((left, bottom * shrink, wide, tall * shrink))
