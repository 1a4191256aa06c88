"""`multialt validate`."""

from pathlib import Path
from typing import Any

import click

from multialt.cli.evaluate import compare_option
from multialt.cli.options import INPUT, OUTPUT_FOLDER, column_options, file_options, map_option, record_option


@click.command()
@click.argument("model_file", metavar="MODEL", type=INPUT)
@click.argument("path", metavar="COHORT", type=INPUT)
@column_options
@map_option
@compare_option
@record_option
@click.option("--prevalence", type=float, metavar="F", help="Also give predictive values at this prevalence.")
@file_options
@click.option("--out", type=OUTPUT_FOLDER, required=True, metavar="DIR", help="The folder for the results.")
def validate(
    model_file: Path, path: Path, out: Path, map_file: Path | None, record: Path | None, **options: Any
) -> None:
    """Measure a saved model on another labelled cohort, and write a report."""
    from multialt.api import read_outside_cohort, validate_cohort
    from multialt.cli import console
    from multialt.cli.results import record_and_show, write_and_show
    from multialt.estimators.base import saved_form
    from multialt.estimators.wrapping import load
    from multialt.evaluation.records import record_holder
    from multialt.report.result import check_folder
    from multialt.schema.starting_map import UnseenCategories

    inputs = [model_file, path, map_file]
    check_folder(out, inputs)
    model = load(model_file)
    if record is not None:
        record_holder(saved_form(model), record)
    console.warn_of_broken_plugins()
    config, cohort = read_outside_cohort(model, path, options, map_file)
    console.show_reading(cohort, model.model_.origin.subject)
    with console.progress_bar("Diagnosing"):
        result = validate_cohort(model, config, cohort, inputs)
    write_and_show(result, cohort, out)
    unseen = UnseenCategories()
    unseen.add(cohort.encoded)
    for notice in unseen.notices():
        console.notify(notice)
    if record is not None:
        record_and_show(result, config, cohort, record)
