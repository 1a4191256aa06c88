"""`multialt diagnose`."""

import sys
from pathlib import Path
from typing import Any

import click

from multialt.cli.options import INPUT, OUTPUT_FILE, file_options, force_option, map_option


@click.command()
@click.argument("model_file", metavar="MODEL", type=INPUT)
@click.argument("patients", type=INPUT)
@click.option("--out", type=OUTPUT_FILE, help="A .csv or .xlsx file. By default, CSV on standard output.")
@force_option
@map_option
@click.option("--id", metavar="COLUMN", help="The column that names the patients, if not the cohort's.")
@click.option("--explain", is_flag=True, help="Name the measurements that moved each outcome most.")
@click.option(
    "--unavailable", metavar="COLUMN", multiple=True, help="Never advise it as the next exam. Repeatable."
)
@click.option("--trust", metavar="COLUMN", multiple=True, help="Its shift from training is real. Repeatable.")
@file_options
def diagnose(
    model_file: Path,
    patients: Path,
    out: Path | None,
    force: bool,
    map_file: Path | None,
    id: str | None,
    explain: bool,
    unavailable: tuple[str, ...],
    trust: tuple[str, ...],
    **file: Any,
) -> None:
    """Diagnose a file of patients with a saved model."""
    from multialt.cli import console
    from multialt.cli.outputs import check_out, is_diagnoses
    from multialt.cli.telling import show_diagnosis
    from multialt.config.map_file import load_map
    from multialt.model.files import Asking, FileDiagnosis
    from multialt.store.model_file import open_model
    from multialt.tables.table import Request
    from multialt.tables.writing import write_table

    if out is not None:
        check_out(out, [model_file, patients, map_file], is_diagnoses, force)
    model = open_model(model_file).model
    console.warn_of_broken_plugins()
    given = {name: value for name, value in file.items() if value is not None}
    request = Request(needed=[id] if id else [], **given)
    others = [model.origin.target, model.origin.id]
    site_map = None if map_file is None else load_map(map_file, model.schema, model.classes, others)
    asking = Asking(id, explain, unavailable, trust, map=site_map)
    diagnosis = FileDiagnosis(model, patients, request, asking, console.notify)
    write_table(diagnosis.tables(), out or sys.stdout)
    show_diagnosis(diagnosis)
