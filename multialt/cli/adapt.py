"""`multialt adapt`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from multialt.cli.options import (
    INPUT,
    OUTPUT_FILE,
    budget_options,
    file_options,
    force_option,
    map_option,
    naming_options,
)

if TYPE_CHECKING:
    from multialt.evaluation.adapting import Rates


@click.command()
@click.argument("model_file", metavar="MODEL", type=INPUT)
@click.argument("path", metavar="COHORT", type=INPUT)
@naming_options
@map_option
@budget_options
@file_options
@click.option("--out", type=OUTPUT_FILE, required=True, metavar="MODEL2", help="The model file to write.")
@force_option
def adapt(
    model_file: Path, path: Path, map_file: Path | None, out: Path, force: bool, **options: Any
) -> None:
    """Make a saved model keep its budget at another site, from that site's labelled patients.

    The budget stays the model's unless an option changes it. MODEL is left as it is.
    """
    from multialt.cli import console
    from multialt.cli.outputs import check_out, is_model
    from multialt.cli.telling import show_saved
    from multialt.evaluation.adapting import rates_after, rates_before
    from multialt.evaluation.records import recorded_rates
    from multialt.model.adaptation import Adaptation
    from multialt.model.referrals import MANY_GUARDED
    from multialt.store.model_file import open_model, save_model

    check_out(out, [model_file, path, map_file], is_model, force)
    saved = open_model(model_file)
    console.warn_of_broken_plugins()
    adaptation = Adaptation.of(saved.model, saved.parameters, path, options, map_file)
    subject = saved.model.origin.subject
    console.show_reading(adaptation.cohort, subject)
    for notice in adaptation.notices():
        console.warn(notice.about(subject))
    with console.progress_bar("Adapting"):
        before, after = rates_before(adaptation), rates_after(adaptation)
        model = adaptation.model(recorded_rates(after.overall, after.diseases))
    save_model(replace(saved, model=model, parameters=adaptation.parameters(saved.parameters)), out)
    _show_rates(before, after)
    if after.referrals.rows >= MANY_GUARDED * after.overall["referred"]["patients"]:
        for notice in after.referrals.notices():
            console.warn(notice.about(subject))
    show_saved(model, out)


def _show_rates(before: "Rates", after: "Rates") -> None:
    from multialt.cli import console
    from multialt.evaluation.outcomes import BROKEN

    def cell(measure: dict[str, Any]) -> str:
        mark = ", broken" if measure.get("verdict") == BROKEN else ""
        return f"{measure['value']:.1%} ({measure['low']:.0%} to {measure['high']:.0%}){mark}"

    groups = {"": (before.overall, after.overall)}
    groups |= {f", {name}": (rates, after.diseases[name]) for name, rates in before.diseases.items()}
    rows = [
        (rate.replace("_", " ") + among, cell(old[rate]), cell(new[rate]))
        for among, (old, new) in groups.items()
        for rate in old
        if new[rate]["value"] is not None
    ]
    console.show_table(["Held out", "Before adapting", "After"], rows)
