"""`multialt fit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from multialt.cli.options import OUTPUT_FILE, configure, learning_options

if TYPE_CHECKING:
    from multialt.model.description import Description


@click.command()
@learning_options
@click.option("--out", type=OUTPUT_FILE, required=True, metavar="MODEL", help="The model file to write.")
def fit(out: Path, config_file: Path | None, **options: Any) -> None:
    """Learn from a whole cohort and save the model."""
    from multialt.cli import console
    from multialt.estimators.wrapping import estimator_of
    from multialt.files import refuse_overwriting
    from multialt.sequential.fitting import fit_model

    config = configure(config_file, options)
    refuse_overwriting([out], [*config.files(), config_file])
    cohort = config.read_cohort()
    console.show_reading(cohort)
    with console.progress_bar("Fitting") as progress:
        model = fit_model(cohort, config, progress)
    estimator_of(model, config, cohort).save(out)
    show_budget(model.describe())
    for warning in model.notices:
        console.warn(warning)
    console.say(f"Saved {out}. It holds training measurements, so share it as you would the cohort.")


def show_budget(model: "Description") -> None:
    from multialt.cli import console

    if model.budget is not None and model.promises:
        console.show_table(
            ["Rate", "Among", "Patients", "Budget", "95% upper bound"],
            [
                (
                    p["rate"].replace("_", " "),
                    p["among"],
                    f"{p['patients']:,}",
                    f"{p['budget']:.1%}",
                    f"{p['upper_bound']:.1%}",
                )
                for p in model.promises
            ],
            text_columns=2,
        )
        confidence = model.budget.confidence
        kept = f"with probability {confidence:g}" if confidence else "on average over cohorts"
        console.say(f"The budget is kept approximately, {kept}. 'multialt evaluate' measures it.")
    if model.exams is not None:
        console.say(
            f"The full panel costs {model.exams.prices.full:,.2f}. 'multialt diagnose' reads a blank as "
            "not yet measured, and names the next exam."
        )
    if model.prevalence is not None:
        console.say(f"Probabilities assume a prevalence of {model.prevalence:.1%}.")
