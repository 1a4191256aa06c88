"""`multialt demo`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from multialt.cli.options import OUTPUT_FOLDER

if TYPE_CHECKING:
    import pandas as pd

_COHORT, _NEW, _MODEL, _DIAGNOSES = "breast_cancer.csv", "new_patients.csv", "model.multialt", "diagnoses.csv"
_SET_ASIDE_EVERY = 5


@click.command()
@click.option(
    "--out",
    type=OUTPUT_FOLDER,
    default="multialt-demo",
    show_default=True,
    metavar="DIR",
    help="The folder for the results.",
)
def demo(out: Path) -> None:
    """Evaluate, fit and diagnose a breast cancer cohort, end to end."""
    from multialt.cli import console
    from multialt.cli.evaluate import run_evaluation
    from multialt.config.settings import Config
    from multialt.errors import OutputError
    from multialt.files import refuse_foreign
    from multialt.model.files import FileDiagnosis
    from multialt.report.result import REPORT, check_folder
    from multialt.store.model_file import open_model
    from multialt.tables.writing import write_table

    check_folder(out, [])
    if not (out / _NEW).exists() and (out / _MODEL).exists():
        raise OutputError(
            f"{out / _MODEL} is not the demo's, and would be overwritten. Choose another --out."
        )
    for name, mark in {_COHORT: b"P002,20.57", _NEW: b"P001,17.99", _DIAGNOSES: b"P001,sick"}.items():
        refuse_foreign(out / name, [mark])
    cohort, new = _breast_cancer()
    write_table([cohort], out / _COHORT)
    write_table([new.drop(columns="diagnosis")], out / _NEW)
    console.say(
        "The Wisconsin breast cancer cohort (Wolberg, Street and Mangasarian), as scikit-learn ships it. "
        f"{len(new)} of its patients are set aside, to be diagnosed at the end."
    )
    data = ["--target", "diagnosis", "--healthy", "benign"]
    _step("evaluate", out / _COHORT, *data, "--out", out)
    config = Config().overridden(path=out / _COHORT, target="diagnosis", healthy="benign")
    result = run_evaluation(config, None, out)

    _step("fit", out / _COHORT, *data, "--out", out / _MODEL)
    result.model.save(out / _MODEL)
    console.say(f"Saved {out / _MODEL}.")

    _step("diagnose", out / _MODEL, out / _NEW, "--out", out / _DIAGNOSES)
    (diagnoses,) = FileDiagnosis(open_model(out / _MODEL).model, out / _NEW).tables()
    write_table([diagnoses], out / _DIAGNOSES)
    _show_some(diagnoses.assign(truth=new["diagnosis"].to_numpy()))
    console.say(f"Open {out / REPORT} for the whole report.", "bold")


def _breast_cancer() -> "tuple[pd.DataFrame, pd.DataFrame]":
    """The patients to learn from, and those set aside."""
    from sklearn.datasets import load_breast_cancer

    found = load_breast_cancer(as_frame=True)
    table = found.data.rename(columns=lambda name: name.replace(" ", "_"))
    table.insert(0, "id", [f"P{number:03}" for number in range(1, len(table) + 1)])
    table["diagnosis"] = found.target_names[found.target]
    aside = table.index % _SET_ASIDE_EVERY == 0
    return table[~aside], table[aside]


def _step(*words: object) -> None:
    from multialt.cli import console

    console.say(f"\n$ multialt {shlex.join(map(str, words))}", "cyan")


def _show_some(diagnoses: "pd.DataFrame") -> None:
    from multialt.cli import console

    shown = diagnoses.groupby("outcome").tail(2).sort_values("probability")
    rows = zip(
        shown["id"], shown["truth"], shown["outcome"], shown["reason"], shown["probability"], strict=True
    )
    console.show_table(
        ["Patient", "Truth", "Outcome", "Reason", "Probability"],
        [(*texts, f"{probability:.1%}") for *texts, probability in rows],
        text_columns=4,
    )
    counts = ", ".join(f"{count} {outcome}" for outcome, count in diagnoses["outcome"].value_counts().items())
    console.say(f"Those are the last two of each outcome. In all: {counts}.")
