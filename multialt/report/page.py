"""The summary as one self-contained HTML page."""

import functools
import io
from typing import TYPE_CHECKING, Any

import jinja2
from markupsafe import Markup
from ruamel.yaml import YAML

from multialt.evaluation.summary import Summary
from multialt.report import cohort_tables, exam_tables, tables, wording
from multialt.report.methods import methods

if TYPE_CHECKING:
    from multialt.report.drawing import Picture


def report_page(summary: Summary, pictures: "dict[str, Picture]") -> str:
    """The whole report. It has no script, and asks the network for nothing."""
    return render(
        "report.html",
        s=summary,
        pictures=pictures,
        methods=methods(summary),
        yaml=_as_yaml(summary),
    )


def notebook_view(summary: Summary) -> str:
    """The answer and its main tables, as a fragment that leaves the notebook's style alone."""
    return render("notebook.html", s=summary)


def render(template: str, **values: Any) -> str:
    """Fill one of the templates. Every value is escaped unless it is `Markup`."""
    return _environment().get_template(template).render(**values)


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("multialt.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "tables": tables,
        "cohort_tables": cohort_tables,
        "exam_tables": exam_tables,
        "wording": wording,
    }
    environment.filters["breakable"] = _breakable
    return environment


def _breakable(text: object) -> Markup:
    """Let a long name wrap at its underscores."""
    return Markup("_<wbr>").join(str(text).split("_"))


def _as_yaml(summary: Summary) -> str:
    text, yaml = io.StringIO(), YAML(typ="safe", pure=True)
    yaml.default_flow_style, yaml.allow_unicode = None, True
    yaml.dump(summary["rerun"]["config"], text)
    return text.getvalue()
