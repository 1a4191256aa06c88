"""`multialt fit`."""

from pathlib import Path
from typing import Any

import click

from multialt.cli.options import OUTPUT_FILE, configure, force_option, learning_options


@click.command()
@learning_options
@click.option("--out", type=OUTPUT_FILE, required=True, metavar="MODEL", help="The model file to write.")
@force_option
def fit(out: Path, force: bool, config_file: Path | None, **options: Any) -> None:
    """Learn from a whole cohort and save the model."""
    from multialt.cli import console
    from multialt.cli.outputs import check_out, is_model
    from multialt.cli.telling import show_saved
    from multialt.estimators.wrapping import estimator_of
    from multialt.sequential.fitting import fit_model

    config = configure(config_file, options)
    check_out(out, [*config.files(), config_file], is_model, force)
    cohort = config.read_cohort()
    console.show_reading(cohort, config.data.subject)
    with console.progress_bar("Fitting") as progress:
        model = fit_model(cohort, config, progress)
    estimator_of(model, config, cohort).save(out)
    show_saved(model, out)
