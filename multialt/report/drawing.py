"""A plain style for figures, and the way from matplotlib to SVG.

Margins are set by hand and pyplot is never loaded: layout engines would take most of the report's time.
"""

import io
import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib.style
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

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
_LETTER = 0.072  # inches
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
    """A figure: its `name` as a file, the words that go with it, and a whole SVG document."""

    name: str
    title: str
    caption: str
    svg: str

    @property
    def inline(self) -> Markup:
        """The SVG element for a page, without the ids that every figure would repeat."""
        return Markup(re.sub(r'<g id="[^"]*"', "<g", self.svg[self.svg.index("<svg") :]))


def picture(name: str, title: str, caption: str, draw: Callable[[], Axes]) -> Picture:
    """Call `draw` in our style, whatever the user's own settings, and keep what it drew."""
    style = matplotlib.style.context(["default", _STYLE | {"svg.hashsalt": name}])
    with style, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the reader's fonts draw the text, not ours
        text, figure = io.StringIO(), draw().figure
        assert isinstance(figure, Figure)
        figure.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return Picture(name, title, caption, text.getvalue())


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
    labels = [short(name) for name in names]
    left = 0.25 + _LETTER * sum(1.25 if letter.isupper() else 1 for letter in max(labels, key=len))
    axes = new_axes(x_label, height=0.24 * len(names) + 0.1, left=min(left, 2.6), bottom=bottom)
    axes.set(yticks=[], ylim=(len(names) - 0.4, -0.6))
    axes.spines["left"].set_visible(False)
    for row, label in enumerate(labels):
        axes.text(-0.02, row, label, transform=axes.get_yaxis_transform(), ha="right", va="center", size=9)
    return axes


def legend_above(axes: Axes, handles: Sequence[Any], labels: Sequence[str], columns: int = 2) -> None:
    """A legend in the top margin, where it hides nothing. It needs `legend_room`."""
    shown = [short(label, 52 // columns).lstrip("_") for label in labels]
    axes.legend(handles, shown, loc="lower left", bbox_to_anchor=(-0.1, 1.01), ncols=columns, borderaxespad=0)


def legend_room(entries: int, columns: int = 2) -> float:
    return 0.17 + 0.17 * -(-entries // columns)


def in_percent(*axis: Any) -> None:
    for each in axis:
        each.set_major_formatter(PercentFormatter(1, decimals=0))


def short(text: str, most: int = 30) -> str:
    """A user's name for something, cut in the middle if it is long."""
    text = _CONTROLS.sub(" ", text)
    return text if len(text) <= most else f"{text[: most * 2 // 3 - 1]}…{text[-(most // 3) :]}"
