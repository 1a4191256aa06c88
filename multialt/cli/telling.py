"""What the terminal is told of a saved model, and of a file that it has diagnosed."""

from pathlib import Path

from multialt.cli import console
from multialt.model import history
from multialt.model.description import Description
from multialt.model.files import FileDiagnosis
from multialt.model.fitted import FittedModel
from multialt.notices.subjects import group_in_words_of, in_words_of
from multialt.rules.base import OUTCOMES


def show_saved(model: FittedModel, out: Path) -> None:
    subject = model.origin.subject
    _show_budget(model.describe(), subject)
    for warning in model.notices:
        console.warn(warning.about(subject))
    console.say(f"Saved {out}. {model.privacy().about(subject)}")


def show_diagnosis(diagnosis: FileDiagnosis) -> None:
    model = diagnosis.model
    for warning in [*model.warnings, *history.broken(model), *diagnosis.findings()]:
        console.warn(warning.about(model.origin.subject))
    for notice in diagnosis.unseen.notices():
        console.notify(notice)
    total = diagnosis.outcomes.total()
    outcomes = ", ".join(f"{diagnosis.outcomes[outcome]:,} {outcome}" for outcome in OUTCOMES)
    prevalence = model.describe().prevalence
    assumed = "" if prevalence is None else f" Probabilities assume a prevalence of {prevalence:.1%}."
    console.notify(f"Diagnosed {total:,} {'row' if total == 1 else 'rows'}: {outcomes}.{assumed}")


def _show_budget(model: Description, subject: str) -> None:
    if model.budget is not None and model.promises:
        console.show_table(
            ["Rate", "Among", in_words_of(subject, "Patients"), "Budget", "95% upper bound"],
            [
                (
                    p["rate"].replace("_", " "),
                    group_in_words_of(subject, p["among"]),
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
            f"not yet measured, and names the next {in_words_of(subject, 'exam')}."
        )
    if model.prevalence is not None:
        console.say(f"Probabilities assume a prevalence of {model.prevalence:.1%}.")
