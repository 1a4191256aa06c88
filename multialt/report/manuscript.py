"""The study as a Word file for authors to edit: methods, results, tables and figures."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from multialt.evaluation.summary import Summary
from multialt.report import cohort_tables, equation, exam_tables, tables, tripod, wording
from multialt.report.methods import methods
from multialt.report.narrative import results
from multialt.report.tables import Table
from multialt.report.voice import told

if TYPE_CHECKING:
    from multialt.report.drawing import Picture

MANUSCRIPT_FIGURES = ("flow", "roc", "calibration", "decision-curve", "by-site", "sequential-cost")
_UNEDITED = b"multialt"  # the archive's comment, which no word processor keeps


def manuscript(summary: Summary, pictures: "dict[str, Picture]") -> bytes:
    """The whole .docx file."""
    from multialt.report.word import WordFile

    file = WordFile(wording.heading(summary))
    file.paragraph(wording.RESEARCH_ONLY)
    file.heading("Methods")
    for paragraph in methods(summary):
        file.paragraph(paragraph)
    file.heading("Results")
    for paragraph in results(summary):
        file.paragraph(paragraph)
    if warnings := [*summary["warnings"], *wording.fit_warnings(summary)]:
        file.heading("Warnings to address")
        file.items(warnings)
    file.heading("Tables")
    file.paragraph("Figures in brackets are 95% intervals, unless a caption says otherwise.")
    for number, (caption, table) in enumerate(_tables(summary), 1):
        file.table(f"Table {number}. {told(summary, caption)}", table)
    file.heading("Figures")
    for number, name in enumerate((name for name in MANUSCRIPT_FIGURES if name in pictures), 1):
        picture = pictures[name]
        file.figure(f"Figure {number}. {picture.title}. {picture.caption}", picture.png)
    if summary["equation"]:
        file.heading("The equation")
        file.paragraph(equation.preamble(summary))
        file.items(equation.steps(summary), "List Number")
        for caption, table in equation.tables(summary).items():
            file.table(caption, table)
    file.heading("TRIPOD+AI")
    file.table(
        f"The items of {tripod.SOURCE}. The sections named are those of report.html.",
        tripod.checklist(summary),
    )
    stream = io.BytesIO()
    file.document.save(stream)
    with zipfile.ZipFile(stream, "a") as archive:
        archive.comment = _UNEDITED
    return stream.getvalue()


def is_unedited(path: Path) -> bool:
    """Whether a file is a manuscript as it was written, which nobody has saved since."""
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == _UNEDITED
    except (OSError, zipfile.BadZipFile):
        return False


def _tables(summary: Summary) -> Iterator[tuple[str, Table]]:
    shown, measured = len(summary["baseline"]), len(summary["features"])
    chosen = f", in the {shown} of {measured:,} measurements that differ most" if shown < measured else ""
    yield (
        f"The cohort{chosen}: medians with quartiles, and counts with shares.",
        cohort_tables.baseline(summary),
    )
    yield "Outcomes against the reference standard.", tables.outcomes(summary)
    yield "Errors and referrals.", tables.budget(summary)
    if summary["healthy"] is not None:
        yield "Sensitivity and specificity.", tables.accuracy(summary)
        yield "Predictive values.", tables.predictive_values(summary)
    yield "Discrimination and calibration.", tables.probabilities(summary)
    if "diseases" in summary:
        yield "Each disease.", tables.diseases(summary)
    if summary["unseen"]:
        yield "Patients of classes that the model never saw.", tables.unseen(summary)
    if summary["comparators"]:
        yield "The model beside the compared columns.", tables.comparators(summary)
    if "sequential" in summary:
        yield "The tests and their prices.", exam_tables.tests_ordered(summary)
        if summary["sequential"]["textbook"]:
            yield "The model beside the textbook's ways to order tests.", exam_tables.textbook(summary)
    if "sites" in summary:
        yield "Each site.", tables.sites(summary)
    if tables.subgroups(summary).rows:
        yield "Errors and referrals by subgroup.", tables.subgroups(summary)
