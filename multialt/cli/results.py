"""Show an evaluation or a validation in the terminal: the short version of its report."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from multialt.api import record
from multialt.cli import console
from multialt.cohort.cohort import Cohort
from multialt.config.settings import Config
from multialt.model.referrals import MANY_GUARDED
from multialt.report import exam_tables, narrative, tables, wording
from multialt.report.result import MANUSCRIPT, PATIENTS, SUMMARY, Result
from multialt.report.voice import is_vote


def write_and_show(result: Result, cohort: Cohort, out: Path) -> Path:
    """Write the files, then print the result. What reading the `cohort` already said is not said again."""
    with console.progress_bar("Writing the report"):
        report = result.write(out)
    summary = result.summary
    for notice in summary["notices"][len(cohort.notices) :]:
        console.notify(notice)
    console.say()
    show_answer(summary)
    for table in (tables.budget(summary), tables.rivals(summary)):
        console.show_table(table.header, table.rows, table.text_columns)
    if is_vote(summary) and summary["referred_by_guards"]["value"] >= MANY_GUARDED:
        console.say(tables.UNGUARDED)
    if "sequential" in summary:
        console.say(tables.FULL_PANEL)
    console.say(f"AUC {wording.estimate(summary['auc'], wording.THOUSANDTHS)}, by {wording.design(summary)}.")
    lines = [narrative.prevalence_note(summary)] if summary["healthy"] is not None else []
    lines += narrative.against_comparators(summary)
    lines += narrative.path_lines(summary) if "sequential" in summary else []
    for line in lines:
        console.say(line)
    if summary.get("sequential", {}).get("textbook"):
        table = exam_tables.textbook(summary)
        console.show_table(table.header, [[*map(without_interval, row)] for row in table.rows])
    for warning in [*summary["warnings"][len(cohort.warnings) :], *wording.fit_warnings(summary)]:
        console.warn(warning)
    console.say(f"Wrote {report}, with {MANUSCRIPT}, {SUMMARY}, {PATIENTS} and the figures beside it.")
    return report


def show_answer(summary: dict[str, Any]) -> None:
    """Print the report's opening sentences, and its table of outcomes."""
    for sentence in wording.answer(summary):
        console.say(sentence, "bold")
    table = tables.outcomes(summary)
    console.show_table(table.header, table.rows, table.text_columns)


def record_and_show(result: Result, config: Config, cohort: Cohort, path: Path) -> None:
    record(result, config, cohort, path)
    model = result.model.model_
    console.say(
        f"Saved {path}, with these rates in its record. {model.privacy().about(model.origin.subject)}"
    )


def without_interval(cell: str | tables.Cell) -> str | tables.Cell:
    return cell if isinstance(cell, str) else replace(cell, detail="")
