"""The summary as one self-contained HTML page."""

import functools
import io
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import jinja2
from jinja2.ext import Extension
from jinja2.lexer import Token, TokenStream
from markupsafe import Markup
from ruamel.yaml import YAML

from multialt.evaluation.summary import Summary
from multialt.notices.subjects import in_words_of
from multialt.report import cohort_tables, equation, exam_tables, narrative, tables, tripod, voice, wording
from multialt.report.methods import methods

if TYPE_CHECKING:
    from multialt.report.drawing import Picture

_UNBROKEN = re.compile(r"(?:[^_\s]{0,24}\s)*(?:[^_\s]{1,24}_?|_)?")


def report_page(summary: Summary, pictures: "dict[str, Picture]") -> str:
    """The whole report. It has no script, and asks the network for nothing."""
    return render(
        "report.html",
        s=summary,
        pictures=pictures,
        methods=methods(summary),
        yaml=settings_as_yaml(summary),
    )


def notebook_view(summary: Summary) -> str:
    """The answer and its main tables, as a fragment that leaves the notebook's style alone."""
    return render("notebook.html", s=summary)


def render(template: str, **values: Any) -> str:
    """Fill one of the templates from a summary `s`. Every value is escaped unless it is `Markup`."""
    return environment_for(values["s"]["subject"]).get_template(template).render(**values)


class _Rewording(Extension):
    """Put a template's own text in the words of a subject. What is filled into it stays as it is."""

    def filter_stream(self, stream: TokenStream) -> Iterator[Token]:
        subject = str(self.environment.globals["subject"])
        for token in stream:
            yield token._replace(value=in_words_of(subject, token.value)) if token.type == "data" else token


@functools.cache
def environment_for(subject: str = "patient") -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("multialt.report"),
        extensions=[_Rewording],
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "subject": subject,
        "tables": tables,
        "cohort_tables": cohort_tables,
        "exam_tables": exam_tables,
        "wording": wording,
        "narrative": narrative,
        "equation": equation,
        "tripod": tripod,
        "voice": voice,
    }
    environment.filters["breakable"] = _breakable
    return environment


def _breakable(text: object) -> Markup:
    """Let a long name wrap at its underscores, or anywhere if it has too few. Other words stay whole."""
    return Markup("<wbr>").join(filter(None, _UNBROKEN.findall(str(text))))


def settings_as_yaml(summary: Summary) -> str:
    text, yaml = io.StringIO(), YAML(typ="safe", pure=True)
    yaml.default_flow_style, yaml.allow_unicode = None, True
    yaml.dump(summary["rerun"]["config"], text)
    return text.getvalue()
