"""`multialt diagnose`."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from multialt.cli.options import INPUT, OUTPUT_FILE, file_options

if TYPE_CHECKING:
    import pandas as pd


@click.command()
@click.argument("model_file", metavar="MODEL", type=INPUT)
@click.argument("patients", type=INPUT)
@click.option("--out", type=OUTPUT_FILE, help="A .csv or .xlsx file. By default, CSV on standard output.")
@click.option("--id", metavar="COLUMN", help="The column that names the patients, if not the cohort's.")
@click.option("--explain", is_flag=True, help="Name the measurements that moved each outcome most.")
@click.option(
    "--unavailable", metavar="COLUMN", multiple=True, help="Never advise it as the next exam. Repeatable."
)
@file_options
def diagnose(
    model_file: Path,
    patients: Path,
    out: Path | None,
    id: str | None,
    explain: bool,
    unavailable: tuple[str, ...],
    **file: Any,
) -> None:
    """Diagnose a file of patients with a saved model."""
    from multialt.api import diagnose_tables, load
    from multialt.cli import console
    from multialt.cohort.reading import read_patients
    from multialt.cohort.writing import write_table
    from multialt.errors import ConfigError
    from multialt.files import refuse_overwriting
    from multialt.sequential.model import SequentialDiagnosis

    refuse_overwriting([out] if out else [], [model_file, patients])
    model = load(model_file)
    console.warn_of_broken_plugins()
    if unavailable and not isinstance(model, SequentialDiagnosis):
        raise ConfigError("--unavailable is for a model that was fitted with --costs. Leave it out.")
    options = {"unavailable": unavailable} if unavailable else {}
    model.id = id or model.id
    given = {name: value for name, value in file.items() if value is not None}
    tables = read_patients(patients, model.schema_, id=model.id, notify=console.notify, **given)
    counts = Counter[str]()
    write_table(
        _counted(diagnose_tables(model, tables, explain=explain, **options), counts), out or sys.stdout
    )
    for warning in model.warnings_:
        console.warn(warning)
    outcomes = ", ".join(f"{counts[outcome]:,} {outcome}" for outcome in ("healthy", "sick", "needs-exam"))
    assumed = (
        "" if model.prevalence_ is None else f" Probabilities assume a prevalence of {model.prevalence_:.1%}."
    )
    console.notify(f"Diagnosed {counts.total():,} row{'s' * (counts.total() != 1)}: {outcomes}.{assumed}")


def _counted(tables: "Iterable[pd.DataFrame]", counts: Counter[str]) -> "Iterator[pd.DataFrame]":
    for table in tables:
        counts.update(table["outcome"].tolist())
        yield table
