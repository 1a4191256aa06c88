"""The items of TRIPOD+AI (Collins et al., BMJ 2024;385:e078378), and where a report answers each."""

from typing import NamedTuple

from multialt.evaluation.summary import Summary
from multialt.report.tables import Cell, Table
from multialt.report.voice import told

SOURCE = "Collins et al., BMJ 2024;385:e078378"
_AUTHORS = "Only the authors can answer."


class _Item(NamedTuple):
    """Its number and topic, the `section` of the report on it, and what the authors must `add`."""

    number: str
    topic: str
    section: str = ""
    add: str = ""


_ITEMS = (
    _Item("1", "Title"),
    _Item("2", "Abstract", "The opening sentences", "the rest"),
    _Item("3a", "The clinical question, and earlier models"),
    _Item("3b", "Whom the model is for, and who will use it"),
    _Item("3c", "Known inequalities in health"),
    _Item("4", "Aims"),
    _Item("5a", "Where the data came from"),
    _Item("5b", "When it was collected"),
    _Item("6a", "Setting and centres"),
    _Item("6b", "Who was eligible"),
    _Item("6c", "Treatments given"),
    _Item("7", "Cleaning and checks", "Methods; The cohort", "what was done before this file"),
    _Item("8a", "What is predicted", "Methods", "how and when it was established"),
    _Item("8b", "Who judged the reference standard"),
    _Item("8c", "Blinding of the reference standard"),
    _Item("9a", "Choice of measurements", "Methods", "why these were in the file"),
    _Item("9b", "What each measurement is", "The cohort", "how and when each was taken"),
    _Item("9c", "Who took the measurements"),
    _Item("10", "Why this many were studied"),
    _Item("11", "Blanks", "Methods; The cohort", "why values are missing"),
    _Item("12a", "How the data was divided", "Methods"),
    _Item("12b", "Scaling and coding", "Methods"),
    _Item("12c", "Kind of model, tuning and internal validation", "Methods", "why this kind"),
    _Item("12d", "Handling of differences between centres"),
    _Item("12e", "Measures of performance", "Methods; Accuracy; Probabilities"),
    _Item("12f", "Method of updating"),
    _Item("12g", "How predictions were computed", "Methods"),
    _Item("13", "Unequal classes", "Probabilities", "any resampling before this file"),
    _Item("14", "Steps towards fairness"),
    _Item("15", "Output and cut-offs", "Methods", "the reason for these settings"),
    _Item("16", "How the training and the evaluation data differ"),
    _Item("17", "Ethics and consent"),
    _Item("18a", "Funding"),
    _Item("18b", "Competing interests"),
    _Item("18c", "Protocol"),
    _Item("18d", "Registration"),
    _Item("18e", "Access to the data"),
    _Item("18f", "Access to the code", "To run it again", "where the settings are published"),
    _Item("19", "Involvement of the public"),
    _Item("20a", "Flow through the study", "The cohort", "exclusions before this file"),
    _Item("20b", "Baseline characteristics", "The cohort", "dates and treatments"),
    _Item("20c", "The cohort beside the training data"),
    _Item("21", "Numbers in each analysis", "The opening sentences; The cohort"),
    _Item("22", "The whole model"),
    _Item("23a", "Performance, with intervals", "Accuracy; Probabilities"),
    _Item("23b", "Performance by centre"),
    _Item("24", "Results of updating"),
    _Item("25", "Interpretation"),
    _Item("26", "Limitations"),
    _Item("27a", "Poor or missing input in use", "Methods", "what users should then do"),
    _Item("27b", "What users must do and know"),
    _Item("27c", "Further research"),
)
_OF_DEVELOPMENT = ("9a", "12a", "12b", "12c", "15", "22", "27a", "27b")


def checklist(summary: Summary) -> Table:
    """Every item, with the section of the report that answers it."""
    own = _of_this_study(summary)
    rows: list[list[str | Cell]] = []
    for item in _ITEMS:
        where = _AUTHORS
        if item.section:
            where = f"{item.section}. Add {item.add}." if item.add else f"{item.section}."
        rows.append([item.number, item.topic, told(summary, own.get(item.number, where))])
    return Table(["Item", "Topic", "Where it is answered"], rows, text_columns=3)


def _of_this_study(summary: Summary) -> dict[str, str]:
    """The answers that depend on what was run."""
    found = dict.fromkeys(("12f", "24"), "The model was not updated here.")
    found["22"] = "Share the file that multialt fit saves, and say on what terms."
    if summary["equation"]:
        found["22"] = "The equation. Add the terms of its use."
    if summary["subgroups"]:
        found["14"] = "Subgroups gives the errors by group. Add any other steps, and their reasons."
        found["23a"] = "Accuracy; Probabilities; Subgroups."
    if "sites" in summary:
        found |= {"12d": "Methods; Sites.", "23b": "Sites."}
    if summary["adapted_to_sites"]:
        found |= {"12f": "Methods.", "24": "Sites, whose figures are after adapting."}
    if summary["scheme"] == "validation":
        found |= dict.fromkeys(_OF_DEVELOPMENT, "Asked only of a study that develops a model.")
        found["16"] = "Shift since training. Add setting, eligibility and the reference standard."
        found["20c"] = "Shift since training; Probabilities."
    else:
        found["20c"] = "There is no separate cohort for evaluation."
    return found
