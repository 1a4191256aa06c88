"""Arguments and options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from multialt.config.settings import Config

Command = TypeVar("Command", bound=Callable[..., Any])
INPUT = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)
OUTPUT_FOLDER = click.Path(file_okay=False, path_type=Path)
_RATE = click.FloatRange(0, 1, max_open=True)
_SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)


def _together(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


map_option = click.option(
    "--map",
    "map_file",
    type=INPUT,
    metavar="F",
    help="YAML that says how this site writes the model's columns.",
)
record_option = click.option(
    "--record",
    type=OUTPUT_FILE,
    metavar="MODEL",
    help="Save the model here, with these results in its record.",
)
jobs_option = click.option(
    "--jobs", type=click.IntRange(1), metavar="N", help="Threads. By default, one for each core."
)
force_option = click.option("--force", is_flag=True, help="Replace --out even if multialt did not write it.")
file_options = _together(
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option("--encoding", metavar="NAME", help="The encoding of a text file, if the guess is wrong."),
    click.option("--no-header", "header", flag_value=False, default=None, help="Name the columns 1, 2, 3."),
)
naming_options = _together(
    click.option("--target", metavar="COLUMN", help="The column that holds the true class."),
    click.option("--id", metavar="COLUMN", help="The patient. Rows that share it are held out together."),
)
column_options = _together(
    naming_options,
    click.option(
        "--site", metavar="COLUMN", help="The hospital or plant. Evaluation holds out one at a time."
    ),
    click.option(
        "--subgroup", "subgroups", metavar="COLUMN", multiple=True, help="Report by it. Repeatable."
    ),
)
budget_options = _together(
    click.option("--max-missed", type=_RATE, metavar="F", help="Budget for the sick called healthy.  [0.05]"),
    click.option(
        "--max-false-alarms", type=_RATE, metavar="F", help="Budget for the healthy called sick.  [0.05]"
    ),
    click.option("--confidence", type=_SHARE, metavar="F", help="Hold each rate with this probability."),
    click.option(
        "--prevalence", type=_SHARE, metavar="F", help="The share of the sick where the model is used."
    ),
)
data_options = _together(
    column_options,
    click.option("--time", metavar="COLUMN", help="Orders the rows. Later ones are judged by earlier ones."),
    click.option("--healthy", metavar="LABEL", multiple=True, help="The healthy class. Repeatable."),
    click.option(
        "--differential", is_flag=True, default=None, help="No class is healthy: tell diseases apart."
    ),
    click.option("--ignore", metavar="COLUMN", multiple=True, help="Never learn from it. Repeatable."),
    budget_options,
    file_options,
)
learning_options = _together(
    click.argument("path", metavar="[COHORT]", type=INPUT, required=False),
    data_options,
    click.option("--config", "config_file", type=INPUT, help="Settings in YAML. Options override them."),
    click.option("--costs", type=INPUT, help="Prices of the tests, for sequential diagnosis."),
)


def configure(config_file: Path | None, options: dict[str, Any]) -> "Config":
    """Lay the `learning_options` over the YAML. Columns ignored in either are ignored."""
    from multialt.cli.console import warn_of_broken_plugins
    from multialt.config.settings import load_config

    config = load_config(config_file)
    warn_of_broken_plugins()
    return config.overridden(**options | {"ignore": (*config.data.ignore, *options.get("ignore", ()))})
