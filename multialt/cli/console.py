"""The terminal. Results go to standard output, the rest to standard error, and users' text stays text."""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    from multialt.cohort.cohort import Cohort

_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: object, style: str = "") -> Text:
    """Text in which markup means nothing and control characters are spelt out."""
    return Text(_CONTROLS.sub(lambda found: repr(found[0])[1:-1], str(text)), style)


def say(text: object = "", style: str = "") -> None:
    """Print a line of the result."""
    console = Console(soft_wrap=True)
    console.print(_fitted(console, text, style))


def notify(text: object) -> None:
    console = Console(stderr=True, soft_wrap=True)
    console.print(_fitted(console, text, "dim"))


def warn(text: object) -> None:
    _alert("Warning:", "yellow", text)


def complain(text: object) -> None:
    _alert("Error:", "bold red", text)


def _alert(label: str, style: str, text: object) -> None:
    console = Console(stderr=True, soft_wrap=True)
    message = _fitted(console, f"{label} {text}")
    message.stylize(style, 0, len(label))
    console.print(message)


def _fitted(console: Console, text: object, style: str = "") -> Text:
    """Plain text, broken between words if it goes to a terminal.

    What may be copied stays whole: a long path, and any lines after the first, such as a map to complete.
    """
    first, *others = plain(text).plain.split("\n")
    if console.is_terminal:
        first = textwrap.fill(first, console.width, break_long_words=False, break_on_hyphens=False)
    return Text("\n".join([first, *others]), style)


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 1) -> None:
    """Print a table of the result. All but the first `text_columns` align to the right."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for index, name in enumerate(header):
        table.add_column(plain(name), justify="left" if index < text_columns else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    console = Console()
    console.width = console.width if console.is_terminal else 160
    console.print(table)


def show_reading(cohort: "Cohort", subject: str) -> None:
    """Say what was read, and what would flatter the result."""
    for line in [*cohort.describe(subject), *(notice.about(subject) for notice in cohort.notices)]:
        notify(line)
    for warning in cohort.warnings:
        warn(warning.about(subject))


def warn_of_broken_plugins() -> None:
    from multialt import registry

    for failure in registry.installed().failures:
        warn(failure)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """Draw a bar while the block runs, on a terminal only. Call what it yields with (done, total)."""
    console = Console(stderr=True)
    columns = TextColumn(title, markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
