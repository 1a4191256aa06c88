"""`multialt evaluate`."""

from pathlib import Path
from typing import Any

import click

from multialt.cli.options import OUTPUT_FOLDER, configure, jobs_option, learning_options, record_option

compare_option = click.option(
    "--compare", metavar="COLUMN", multiple=True, help="An existing score to compare with. Repeatable."
)


@click.command()
@learning_options
@compare_option
@record_option
@click.option("--folds", type=click.IntRange(2), metavar="N", help="Folds of the cross-validation.  [5]")
@click.option("--repeats", type=click.IntRange(1), metavar="N", help="How often the folds are drawn.  [1]")
@click.option("--seed", type=click.IntRange(0), metavar="N", help="Seeds the folds.  [0]")
@jobs_option
@click.option("--scheduler", metavar="ADDRESS", help="Run the folds on this Dask scheduler's workers.")
@click.option("--out", type=OUTPUT_FOLDER, required=True, metavar="DIR", help="The folder for the results.")
def evaluate(
    out: Path,
    config_file: Path | None,
    jobs: int | None,
    scheduler: str | None,
    record: Path | None,
    **options: Any,
) -> None:
    """Measure the model by cross-validation, and write a report."""
    from multialt.api import evaluate_cohort
    from multialt.cli import console
    from multialt.cli.results import record_and_show, write_and_show
    from multialt.evaluation.records import check_recordable
    from multialt.report.result import check_folder
    from multialt.store.model_file import open_model

    config = configure(config_file, options)
    inputs = [*config.files(), config_file]
    check_folder(out, inputs)
    if record is not None and record.exists():
        open_model(record)  # anything else is refused before the work
    cohort = config.read_cohort()
    if record is not None:
        check_recordable(cohort, config)
    console.show_reading(cohort, config.data.subject)
    with console.progress_bar("Fitting and testing") as progress:
        result = evaluate_cohort(config, cohort, inputs, jobs, scheduler, progress)
    write_and_show(result, cohort, out)
    if record is not None:
        record_and_show(result, config, cohort, record)
