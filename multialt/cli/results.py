"""Show an evaluation or a validation in the terminal: the short version of its report."""

from pathlib import Path

from multialt.cli import console
from multialt.cohort.cohort import Cohort
from multialt.report import tables, wording
from multialt.report.exam_tables import path_lines
from multialt.report.result import PATIENTS, SUMMARY, Result


def write_and_show(result: Result, cohort: Cohort, out: Path) -> Path:
    """Write the files, then print the result. What reading the `cohort` already said is not said again."""
    with console.progress_bar("Writing the report"):
        report = result.write(out)
    summary = result.summary
    for notice in summary["notices"][len(cohort.notices) :]:
        console.notify(notice)
    console.say()
    for sentence in wording.answer(summary):
        console.say(sentence, "bold")
    for table in (tables.outcomes(summary), tables.budget(summary), tables.rivals(summary)):
        console.show_table(table.header, table.rows, table.text_columns)
    if "sequential" in summary:
        console.say(tables.FULL_PANEL)
    console.say(f"AUC {wording.estimate(summary['auc'], wording.THOUSANDTHS)}, by {wording.design(summary)}.")
    if summary["healthy"] is not None:
        console.say(f"Probabilities assume a prevalence of {wording.rate(summary['prevalence']['model'])}.")
    for line in path_lines(summary["sequential"]) if "sequential" in summary else ():
        console.say(line)
    for warning in summary["warnings"][len(cohort.warnings) :]:
        console.warn(warning)
    console.say(f"Wrote {report}, with {SUMMARY}, {PATIENTS} and the figures beside it.")
    return report
