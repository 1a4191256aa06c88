"""What `evaluate` and `validate` return, and the files that they write."""

import json
import os
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from multialt.errors import OutputError
from multialt.estimators.base import Estimator
from multialt.evaluation.summary import Summary
from multialt.files import PathLike, refuse_foreign, refuse_overwriting, replacing
from multialt.report import page, wording
from multialt.report.frames import frames
from multialt.report.manuscript import is_unedited, manuscript
from multialt.tables.writing import write_table

SUMMARY, PATIENTS, REPORT = "summary.json", "patients.csv", "report.html"
MANUSCRIPT = "manuscript.docx"
_OUR_MARKS = {SUMMARY: [b'"scheme"'], PATIENTS: [b"truth", b"likelihood_ratio"], REPORT: [b"multialt"]}
FIGURES = (
    "flow",
    "evidence",
    "roc",
    "calibration",
    "decision-curve",
    "budget",
    "by-site",
    "hierarchy",
    "agreement",
    "projection",
    "importance",
    "sequential-evidence",
    "sequential-cost",
)


@dataclass(eq=False, repr=False)
class Result:
    """An evaluation or a validation. In a notebook it shows its main tables.

    Attributes
    ----------
    summary : dict
        What summary.json holds. It has no patient's row.
    patients : DataFrame
        Each row's held-out diagnosis, beside its id, its row in the file, its truth and its fold.
    model : DiagnosticEnsemble
        The model that is described: the one that `fit` would save, or the one that was validated.
    inputs : list of paths
        The files that were read, which `write` never replaces.
    """

    summary: Summary
    patients: pd.DataFrame
    model: Estimator
    inputs: list[PathLike]

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The summary as DataFrames: "table", "measures", "alternatives", "subgroups" and so on."""
        return frames(self.summary)

    def write(self, out: PathLike) -> Path:
        """Write the report, the manuscript, the summary, the patients and the figures. Return the first.

        No file is replaced until all are whole.
        """
        from multialt.report.figures import pictures

        folder = check_folder(out, self.inputs)
        drawn = pictures(self.summary)
        texts = {figure_path(folder, name): each.svg for name, each in drawn.items()}
        texts[folder / SUMMARY] = (
            json.dumps(self.summary, indent=1, allow_nan=False, ensure_ascii=False) + "\n"
        )
        texts[folder / REPORT] = page.report_page(self.summary, drawn)
        contents = {path: text.encode(errors="backslashreplace") for path, text in texts.items()}
        contents[folder / MANUSCRIPT] = manuscript(self.summary, drawn)
        with ExitStack() as drafts:
            for path, content in contents.items():
                stream = drafts.enter_context(replacing(path))
                stream.write(content)
                stream.flush()
            write_table([self.patients], folder / PATIENTS)
        for name in set(FIGURES) - set(drawn):  # an earlier run's figure would pass for this one's
            figure_path(folder, name).unlink(missing_ok=True)
        return folder / REPORT

    def __repr__(self) -> str:
        warnings = [
            f"Warning: {warning}"
            for warning in [*self.summary["warnings"], *wording.fit_warnings(self.summary)]
        ]
        return "\n".join([*wording.answer(self.summary), *warnings])

    def _repr_html_(self) -> str:
        return page.notebook_view(self.summary)


def check_folder(out: PathLike, inputs: Iterable[PathLike | None]) -> Path:
    """Stop, before any long work, if results cannot go in `out` or would replace a file of the user's."""
    folder = Path(out)
    nearest = next(each for each in [folder.absolute(), *folder.absolute().parents] if os.path.exists(each))  # noqa: PTH110
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        problem = "cannot be written to" if nearest.is_dir() else "is a file"
        raise OutputError(f"Cannot write in {out}: {nearest} {problem}. Choose another --out.")
    outputs = [folder / name for name in (SUMMARY, PATIENTS, REPORT, MANUSCRIPT)] + [
        figure_path(folder, name) for name in FIGURES
    ]
    refuse_overwriting(outputs, inputs)
    for name, marks in _OUR_MARKS.items():
        refuse_foreign(folder / name, marks)
    if (folder / MANUSCRIPT).is_file() and not is_unedited(folder / MANUSCRIPT):
        raise OutputError(
            f"{folder / MANUSCRIPT} has been edited or is not an earlier result, and would be overwritten. "
            "Rename it, or choose another --out."
        )
    return folder


def figure_path(folder: Path, name: str) -> Path:
    return folder / "figures" / f"{name}.svg"
