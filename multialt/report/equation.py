"""A linear model written out, so that a reader can work out a patient's outcome."""

from collections.abc import Iterator
from typing import Any

from multialt.evaluation.disclosure import FEWEST_SHOWN
from multialt.evaluation.summary import Summary
from multialt.report.tables import Cell, Table
from multialt.report.voice import title_of, told

MOST_TERMS = 200
_TRANSFORM = ("centre", "spread", "power", "shift", "stretch")
_CURVE = ("slope", "centre", "scale", "offset")


def is_printed(summary: Summary) -> bool:
    """Whether the terms fit in a report. summary.json holds them however many there are."""
    found = summary["equation"]
    return len(found["numbers"]) + sum(len(each["points"]) for each in found["categories"]) <= MOST_TERMS


def preamble(summary: Summary) -> str:
    whose = "the frozen model" if summary["scheme"] == "validation" else "the model of the whole cohort"
    text = f"This is {whose}, in the units of the cohort's file."
    if not is_printed(summary):
        text += f" It has over {MOST_TERMS} terms, so they are listed under 'equation' in summary.json."
    return text


def steps(summary: Summary) -> list[str]:
    """What to do with the figures of `tables`, in order."""
    return [*_score(summary), *_evidence(summary), *_outcome(summary)]


def tables(summary: Summary) -> dict[str, Table]:
    """The equation's figures, by title."""
    found = summary["equation"]
    weights = [f"Weight, {label}" for label in found["classes"]] if len(found["classes"]) > 1 else ["Weight"]
    parts = {
        "Numbers": _numbers(summary, weights),
        "Intercept and categories": _points(
            summary, [name.replace("Weight", "Points", 1) for name in weights]
        ),
        "Curves": _curves(summary),
        "Cut-offs": _cutoffs(summary),
    }
    if not is_printed(summary):
        del parts["Numbers"], parts["Intercept and categories"]
    return {title: table for title, table in parts.items() if table.rows}


def _score(summary: Summary) -> Iterator[str]:
    found = summary["equation"]
    term = "its value"
    if any("transform" in each for each in found["numbers"]):
        term = "its u"
        yield (
            "For each number x, take z = (x − centre) / spread. Take t = ((1 + z)^power − 1) / power if "
            "z ≥ 0, and otherwise t = −((1 − z)^(2 − power) − 1) / (2 − power). Take u = (t − shift) / "
            "stretch, but no less than −5 and no more than 5."
        )
    total = f"the intercept, plus the points of each category, plus each number's weight times {term}"
    if len(found["classes"]) == 1 and summary["healthy"] is not None:
        yield f"The score is {total}."
    else:
        yield told(summary, f"A class's total is {total}. That of {{label}} is 0.", label=found["reference"])
        if summary["healthy"] is None:
            yield "A class's score is its total less ln Σ exp(total) over the other classes."
        else:
            yield told(summary, "The score is ln Σ exp(total) over the diseases.")
    if any(each["withheld"] for each in found["categories"]):
        yield told(
            summary, f"Categories of fewer than {FEWEST_SHOWN} patients here are only in the model file."
        )


def _evidence(summary: Summary) -> Iterator[str]:
    yield (
        "A curve turns v into slope × asinh((v − centre) / scale) + offset. The first turns the score into "
        "the evidence, and the second turns that into the log likelihood ratio L."
    )
    if summary["healthy"] is not None:
        prior = _figure(summary["equation"]["prior"])
        yield told(
            summary, f"The probability of being sick is 1 / (1 + exp(−L − prior)), with prior = {prior}."
        )


def _outcome(summary: Summary) -> Iterator[str]:
    model = summary["model"]
    if summary["equation"]["cutoffs"] and summary["healthy"] is None:
        text = "A class is ruled out if its evidence is below its cut-off. If just one is left, it is named."
    elif summary["equation"]["cutoffs"]:
        text = (
            "The patient is called healthy if the evidence is below the lower cut-off, and sick if it is "
            "above the upper one. Anyone else is referred, as is a would-be healthy patient whose "
            "probability is over 50%."
        )
    elif model["rule"] == "min-loss" and summary["healthy"] is not None:
        losses = model["rule_options"]
        text = (
            f"At that probability p, calling the patient healthy loses {losses['miss']:g} p, calling them "
            f"sick loses {losses['false_alarm']:g} (1 − p), and a referral loses {losses['exam']:g}. The "
            "least decides."
        )
    elif model["rule"] == "majority":
        text = "The outcome is the classifier's own prediction."
    else:
        text = "The outcome is then chosen by the rule '{rule}'."
    yield told(summary, text, rule=model["rule"])
    yield told(summary, "The guards that the methods describe may still refer a patient whom this decides.")


def _numbers(summary: Summary, weights: list[str]) -> Table:
    terms = summary["equation"]["numbers"]
    keys = _TRANSFORM if any("transform" in term for term in terms) else ()
    rows = [
        _row(
            title_of(summary, term["feature"]),
            [term["blank"], *(term["transform"][key] for key in keys), *term["weights"]],
        )
        for term in terms
    ]
    return Table(["Measurement", "If blank", *(key.capitalize() for key in keys), *weights], rows)


def _points(summary: Summary, header: list[str]) -> Table:
    rows = [_row("(intercept)", summary["equation"]["intercepts"])]
    for term in summary["equation"]["categories"]:
        title = title_of(summary, term["feature"])
        rows += [_row(f"{title} = {category}", points) for category, points in term["points"].items()]
        rows.append(_row(f"{title} is blank", term["blank"]))
    return Table(["Term", *header], rows)


def _curves(summary: Summary) -> Table:
    found = summary["equation"]
    rows = [
        _row(f"{name}{whose}", [curve[key] for key in _CURVE])
        for name, curves in (("First", found["evidence"]), ("Second", found["likelihood_ratio"]))
        for whose, curve in zip(_questions(summary), curves, strict=True)
    ]
    return Table(["Curve", *(key.capitalize() for key in _CURVE)], rows)


def _cutoffs(summary: Summary) -> Table:
    rows = []
    for each in summary["equation"]["cutoffs"]:
        among = "All"
        if each["subgroup"] is not None:
            among = f"{title_of(summary, summary['model']['cutoffs_by'])} = {each['subgroup']}"
        upper = [] if summary["healthy"] is None else [each["high"]]
        for whose, low in zip(_questions(summary), each["low"], strict=True):
            rows.append(_row(f"{among}{whose}", [low, *upper]))
    return Table(["For", "Cut-off"] if summary["healthy"] is None else ["For", "Lower", "Upper"], rows)


def _questions(summary: Summary) -> list[str]:
    found = summary["equation"]
    return (
        [f", {label}" for label in [found["reference"], *found["classes"]]]
        if summary["healthy"] is None
        else [""]
    )


def _row(name: str, figures: list[Any]) -> list[str | Cell]:
    return [name, *map(_figure, figures)]


def _figure(value: float | None) -> str:
    """A cut-off that the cohort was too small to set is None."""
    return "none" if value is None else f"{value:.7g}".replace("-", "−")
