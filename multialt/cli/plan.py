"""`multialt plan`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from multialt.cli.options import OUTPUT_FOLDER, configure, jobs_option, learning_options

if TYPE_CHECKING:
    from multialt.cohort.cohort import Cohort
    from multialt.evaluation.summary import Summary


@click.command()
@learning_options
@click.option("--folds", type=click.IntRange(2), metavar="N", help="Folds for each panel.  [5]")
@click.option("--repeats", type=click.IntRange(1), metavar="N", help="More give a steadier answer.  [1]")
@click.option("--seed", type=click.IntRange(0), metavar="N", help="Seeds the folds and the shares.  [0]")
@jobs_option
@click.option("--scheduler", metavar="ADDRESS", help="Fit the models on this Dask scheduler's workers.")
@click.option("--out", type=OUTPUT_FOLDER, required=True, metavar="DIR", help="The folder for the plan.")
def plan(
    out: Path, config_file: Path | None, jobs: int | None, scheduler: str | None, **options: Any
) -> None:
    """Find which few measurements are enough, and how many patients are needed.

    With --costs, measurements are chosen for what they add at their price.
    """
    from multialt.cli import console
    from multialt.evaluation.workers import Workers
    from multialt.planning.api import plan_cohort
    from multialt.planning.result import check_plan_folder

    config = configure(config_file, options)
    inputs = [*config.files(), config_file]
    check_plan_folder(out, inputs)
    cohort = config.read_cohort()
    console.show_reading(cohort, config.data.subject)
    with console.progress_bar("Trying panels and sizes") as progress:
        result = plan_cohort(config, cohort, inputs, Workers(jobs, scheduler), progress)
    with console.progress_bar("Writing the plan"):
        report = result.write(out)
    _show(result.summary, cohort)
    console.say(f"Wrote {report}, with summary.json and the figures beside it.")
    if panel := result.summary["panel_file"]:
        console.say(f"To fit the panel, give {out / panel} to 'multialt fit --config'.")


def _show(summary: "Summary", cohort: "Cohort") -> None:
    """What reading the `cohort` already said is not said again."""
    from multialt.cli import console
    from multialt.cli.results import without_interval
    from multialt.planning import tables, wording

    for notice in summary["notices"][len(cohort.notices) :]:
        console.notify(notice)
    for table in (tables.panels(summary), tables.sizes(summary)):
        console.show_table(
            table.header, [[*map(without_interval, row)] for row in table.rows], table.text_columns
        )
    for question, answer in wording.answer(summary).items():
        console.say(question, "bold")
        console.say(answer)
        console.say()
    for warning in summary["warnings"][len(cohort.warnings) :]:
        console.warn(warning)
