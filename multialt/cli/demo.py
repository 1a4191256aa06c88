"""`multialt demo`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from multialt.cli.options import OUTPUT_FOLDER

if TYPE_CHECKING:
    import pandas as pd

_COHORT, _NEW, _MODEL, _DIAGNOSES = "breast_cancer.csv", "new_patients.csv", "model.multialt", "diagnoses.csv"
_SET_ASIDE_EVERY = 5
_STEPS = f"""
multialt init {_COHORT} --target diagnosis --healthy benign > my.yaml
multialt evaluate --config my.yaml --out results
multialt fit --config my.yaml --out {_MODEL}
multialt diagnose {_MODEL} {_NEW} --out {_DIAGNOSES}
"""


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
    from multialt.api import evaluate_cohort
    from multialt.cli import console
    from multialt.cli.results import show_answer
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
    known, new = _breast_cancer()
    write_table([known], out / _COHORT)
    write_table([new.drop(columns="diagnosis")], out / _NEW)

    config = Config().overridden(path=out / _COHORT, target="diagnosis", healthy="benign")
    with console.progress_bar("Fitting and testing") as progress:
        result = evaluate_cohort(config, config.read_cohort(), config.files(), progress=progress)
        result.write(out)
    result.model.save(out / _MODEL)
    (diagnoses,) = FileDiagnosis(open_model(out / _MODEL).model, out / _NEW).tables()
    write_table([diagnoses], out / _DIAGNOSES)

    show_answer(result.summary)
    console.say(
        "This is the Wisconsin breast cancer cohort (Wolberg, Street and Mangasarian), as scikit-learn ships "
        f"it. Another {len(new)} of its patients were set aside for the saved model to diagnose."
    )
    _show_some(diagnoses.assign(truth=new["diagnosis"].to_numpy()))
    for warning in result.summary["warnings"]:
        console.warn(warning)
    console.say()
    console.say(f"To take the steps yourself, run these in {out}:")
    console.say(_STEPS, "cyan")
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


def _show_some(diagnoses: "pd.DataFrame") -> None:
    from multialt.cli import console

    counts = ", ".join(f"{count} {outcome}" for outcome, count in diagnoses["outcome"].value_counts().items())
    console.say(f"It found {counts}. The last of each:")
    shown = diagnoses.groupby("outcome").tail(1).sort_values("probability")
    rows = zip(
        shown["id"], shown["truth"], shown["outcome"], shown["reason"], shown["probability"], strict=True
    )
    console.show_table(
        ["Patient", "Truth", "Outcome", "Reason", "Probability"],
        [(*texts, f"{probability:.1%}") for *texts, probability in rows],
        text_columns=4,
    )
