"""`multialt fit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from multialt.cli.options import OUTPUT_FILE, configure, learning_options

if TYPE_CHECKING:
    from multialt.ensemble.model import DiagnosticEnsemble


@click.command()
@learning_options
@click.option("--out", type=OUTPUT_FILE, required=True, metavar="MODEL", help="The model file to write.")
def fit(out: Path, config_file: Path | None, **options: Any) -> None:
    """Learn from a whole cohort and save the model."""
    from multialt.api import fit_model
    from multialt.cli import console
    from multialt.files import refuse_overwriting

    config = configure(config_file, options)
    refuse_overwriting([out], [config.data.path, config_file, config.sequential.costs])
    cohort = config.read_cohort()
    console.show_reading(cohort)
    with console.progress_bar("Fitting") as progress:
        model = fit_model(config, cohort, progress)
    model.save(out)
    _show_budget(model)
    for warning in model.warnings_:
        console.warn(warning)
    console.say(f"Saved {out}. It holds training measurements, so share it as you would the cohort.")


def _show_budget(model: "DiagnosticEnsemble") -> None:
    from multialt.cli import console
    from multialt.sequential.model import SequentialDiagnosis

    if promises := getattr(model.rule_, "promises_", None):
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
                for p in promises
            ],
            text_columns=2,
        )
        kept = f"with probability {model.confidence:g}" if model.confidence else "on average over cohorts"
        console.say(f"The budget is kept approximately, {kept}. 'multialt evaluate' measures it.")
    if isinstance(model, SequentialDiagnosis):
        console.say(
            f"The full panel costs {model.prices_.full:,.2f}. 'multialt diagnose' reads a blank as not yet "
            "measured, and names the next exam."
        )
    if model.prevalence_ is not None:
        console.say(f"Probabilities assume a prevalence of {model.prevalence_:.1%}.")
