"""Numbers as text, and the answer in three sentences."""

from multialt.evaluation.intervals import Measure
from multialt.evaluation.outcomes import ABOVE, BROKEN
from multialt.evaluation.summary import Summary

PERCENT, POINTS, THOUSANDTHS = "{:.1%}", "{:+.1%} points", "{:.3f}"
RESEARCH_ONLY = "multialt is a research tool, not an approved medical device."


def number(value: float | None, form: str = PERCENT) -> str:
    if value is None:
        return "–"
    text = form.format(value).removesuffix("% points")
    return text.replace("-", "−") if text.strip("+-0.%") else text.lstrip("+-")


def plain_number(value: float) -> str:
    """Three significant digits or so, whatever the unit."""
    text = f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.3g}"
    return text.replace("-", "−")


def count(value: float) -> str:
    """Patients whose rows or repeats went different ways are split, so a count may have a fraction."""
    return f"{value:,.0f}" if abs(value - round(value)) < 0.05 else f"{value:,.1f}"


def rate(value: float) -> str:
    """A budget or a prevalence, with no needless digit: 5%, 2.5%, 45.9%."""
    return f"{100 * value:.3g}%"


def interval(measure: Measure, form: str = PERCENT) -> str:
    if measure["low"] is None:
        return "–"
    low = number(measure["low"], form)
    return f"at least {low}" if measure["high"] is None else f"{low} to {number(measure['high'], form)}"


def estimate(measure: Measure, form: str = PERCENT) -> str:
    """A value with its interval, or why there is none."""
    if measure["value"] is not None:
        return f"{number(measure['value'], form)} ({interval(measure, form)})"
    if measure["low"] is not None:
        return f"∞ ({interval(measure, form)})"
    return f"undefined: {measure['why']}"


def answer(summary: Summary) -> list[str]:
    """How many were decided, how often wrongly, and whether that keeps the budget."""
    referred = summary["referred"]["value"]
    who = _who(summary)
    if referred == 1:
        return [
            f"Of {who}, none could be decided: all were referred for a further exam.",
            "So no error was made, and nothing was gained.",
            "Most had an implausible, unseen or blank value, so check the units and spellings."
            if summary["referred_by_guards"]["value"] > 0.5
            else "The cohort is too small for this budget, or the measurements say too little.",
        ]
    decided = (
        f"Of {who}, {1 - referred:.0%} were decided and {referred:.0%} were referred for a further exam."
    )
    return [decided, _errors(summary), _verdict(summary)]


def design(summary: Summary) -> str:
    """How patients were held out, in a few words."""
    if summary["scheme"] == "validation":
        return "validation of a frozen model"
    if summary["scheme"] == "leave-one-site-out":
        return f"leave-one-site-out cross-validation over {summary['folds']} sites"
    if summary["scheme"] == "forward-in-time":
        return f"forward validation over {summary['folds']} stretches of time"
    repeated = f", repeated {summary['repeats']} times" if summary["repeats"] > 1 else ""
    grouped = ", grouped by patient" if summary["patients"] < summary["rows"] else ""
    return f"stratified {summary['folds']}-fold cross-validation{grouped}{repeated}"


def _who(summary: Summary) -> str:
    patients = summary["patients"]
    if summary["scheme"] == "validation":
        return f"{patients:,} patients in this cohort"
    if summary["scheme"] == "forward-in-time":
        judged = summary["judged"]["patients"]
        return (
            f"{judged:,} patients, each judged by a model of earlier ones (the first {patients - judged:,} "
            "were only learnt from)"
        )
    return f"{patients:,} patients, each judged by a model that had not seen them"


def _errors(summary: Summary) -> str:
    missed, alarms = summary["missed"], summary["false_alarms"]
    if summary["healthy"] is None:
        return (
            f"The right diagnosis was named for {number(summary['named_rightly']['value'])} of all patients "
            f"and a wrong one for {number(summary['named_wrongly']['value'])}; the true one was ruled out "
            f"for {number(missed['value'])} (95% interval {interval(missed)})."
        )
    first, second = _wrongly(summary, missed, "sick", "healthy"), _wrongly(summary, alarms, "healthy", "sick")
    return f"{first[0].upper()}{first[1:]}, and {second}."


def _wrongly(summary: Summary, errors: Measure, truth: str, said: str) -> str:
    if errors["value"] is None:
        return str(errors["why"])
    if not any(row[said] for row in summary["table"].values()):
        return f"nobody at all was called {said}"
    return f"{number(errors['value'])} of the {truth} were called {said} (95% interval {interval(errors)})"


def _verdict(summary: Summary) -> str:
    first = "wrongly ruled out" if summary["healthy"] is None else "missed"
    rates = {first: summary["missed"], "false alarms": summary["false_alarms"]}
    rates = {name: each for name, each in rates.items() if "budget" in each}
    if not rates:
        return f"The rule '{summary['model']['rule']}' keeps no error budget, so nothing limits these rates."

    def budgets(names: list[str]) -> str:
        return " and ".join(f"{rate(rates[name]['budget'])} {name}" for name in names)

    if broken := [name for name, each in rates.items() if each["verdict"] == BROKEN]:
        return f"That breaks the budget of {budgets(broken)}."
    if above := [name for name, each in rates.items() if each["verdict"] == ABOVE]:
        return f"That is above the budget of {budgets(above)}, though by no more than chance could explain."
    within = f"That is within the budget of {budgets(list(rates))}"
    ratios = summary["likelihood_ratios"]
    if blind := [f"'{name}'" for name in ("healthy", "sick") if ratios[name].get("informative") is False]:
        return f"{within}, but the outcome {' or '.join(blind)} is not shown to carry any information."
    if any(each["high"] > each["budget"] for each in rates.values()):
        return f"{within}, though with this many patients the true rates could be above it."
    return f"{within}, even at the top of the intervals."
