"""What `plan` returns, and the files that it writes."""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from importlib import resources
from pathlib import Path
from typing import Any

import pandas as pd

from multialt.config.settings import Config
from multialt.evaluation.summary import Summary
from multialt.files import PathLike, refuse_foreign, refuse_overwriting, replacing
from multialt.planning import tables, wording
from multialt.planning.settings import HEADING, panel_yaml
from multialt.report import page
from multialt.report.result import REPORT, SUMMARY, check_folder, figure_path

PANEL = "panel.yaml"
_FIGURES = ("panels", "learning")
_OUR_MARKS = {SUMMARY: b'"kind": "plan"', REPORT: b"<title>Plan: ", PANEL: HEADING.encode()}


@dataclass(eq=False, repr=False)
class PlanResult:
    """A plan for a study. In a notebook it shows its answer and main tables.

    Attributes
    ----------
    summary : dict
        What summary.json holds. It has no patient's row.
    config : Config or None
        The settings that fit the recommended panel, if there is one. `evaluate` takes them as its `config`.
    inputs : list of paths
        The files that were read, which `write` never replaces.
    """

    summary: Summary
    config: Config | None
    inputs: list[PathLike]

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The summary as DataFrames: "panels", "choices", "sizes", "needed" and "diseases"."""
        return tables.frames(self.summary)

    def write(self, out: PathLike) -> Path:
        """Write summary.json, report.html, panel.yaml and figures/, and return the report's path.

        No file is replaced until all are whole.
        """
        from multialt.planning.figures import pictures

        folder = check_plan_folder(out, self.inputs)
        drawn = pictures(self.summary)
        texts = {figure_path(folder, name): each.svg for name, each in drawn.items()}
        texts[folder / SUMMARY] = json.dumps(self.summary, indent=1, ensure_ascii=False) + "\n"
        texts[folder / REPORT] = self._rendered(
            "plan.html", pictures=drawn, yaml=page.settings_as_yaml(self.summary)
        )
        if self.config is not None and self.summary["panel_file"]:
            texts[folder / PANEL] = panel_yaml(self.config, folder)
        with ExitStack() as drafts:
            for path, text in texts.items():
                stream = drafts.enter_context(replacing(path))
                stream.write(text.encode(errors="backslashreplace"))
                stream.flush()
        if folder / PANEL not in texts:  # an earlier run's panel would pass for this one's
            (folder / PANEL).unlink(missing_ok=True)
        return folder / REPORT

    def __repr__(self) -> str:
        answers = [f"{question} {answer}" for question, answer in wording.answer(self.summary).items()]
        return "\n".join([*answers, *(f"Warning: {warning}" for warning in self.summary["warnings"])])

    def _repr_html_(self) -> str:
        return self._rendered("notebook.html")

    def _rendered(self, name: str, **values: Any) -> str:
        """Fill one of our templates, which may use the report's parts and style."""
        source = (resources.files("multialt.planning") / "templates" / name).read_text(encoding="utf-8")
        template = page.environment_for(self.summary["subject"]).from_string(source)
        return template.render(s=self.summary, plan_tables=tables, plan_wording=wording, **values)


def check_plan_folder(out: PathLike, inputs: Sequence[PathLike | None]) -> Path:
    """Stop if the plan cannot go in `out`, or would replace a user's file or an evaluation's."""
    folder = Path(out)
    figures = [figure_path(folder, name) for name in _FIGURES]
    check_folder(figures[0].parent, inputs)  # of `folder` itself, it would demand an evaluation's files
    refuse_overwriting([*(folder / name for name in _OUR_MARKS), *figures], inputs)
    for name, mark in _OUR_MARKS.items():
        refuse_foreign(folder / name, [mark])
    return folder
