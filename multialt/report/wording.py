"""Numbers as text, and the answer in a few sentences."""

from collections.abc import Iterator

from multialt.errors import listed
from multialt.evaluation.intervals import Measure
from multialt.evaluation.outcomes import ABOVE, BROKEN
from multialt.evaluation.summary import Summary
from multialt.report.voice import capitalised, counted, told

PERCENT, POINTS, THOUSANDTHS = "{:.1%}", "{:+.1%} points", "{:.3f}"
RATIO = "{:,.2f}"
SIGNED = "{:+.3f}"
_MOST_UNSEEN = 5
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


def heading(summary: Summary) -> str:
    kind = "Validation" if summary["scheme"] == "validation" else "Evaluation"
    return f"{kind}: {summary['rerun']['config'].get('data', {}).get('path', summary['target'])}"


def answer(summary: Summary) -> list[str]:
    """How many were decided, how often wrongly, and whether that keeps the budget, everywhere and for all."""
    referred = summary["referred"]["value"]
    if referred == 1:
        cause = "The cohort is too small for this budget, or the measurements say too little."
        if summary["referred_by_guards"]["value"] > 0.5:
            cause = (
                "Most had an implausible, unseen or blank value, or a shifted one: check units and spellings."
            )
        elif summary["model"]["max_missed"] is None:
            cause = "The rule found nothing certain enough."
        sentences = [
            f"Of {_who(summary)}, none could be decided: all were referred for a further exam.",
            "So no error was made, and nothing was gained.",
            cause,
        ]
        return [told(summary, sentence) for sentence in sentences]
    decided = (
        f"Of {_who(summary)}, {_percent(1 - referred)} were decided and {_percent(referred)} were "
        "referred for a further exam."
    )
    return [told(summary, decided), _errors(summary), _verdict(summary), *_sites(summary), *_unseen(summary)]


def fit_warnings(summary: Summary) -> list[str]:
    """What a frozen model says of its own cohort, marked so that nobody takes it for a result."""
    return [f"From the model's fit, not from this cohort: {warning}" for warning in summary["fit_warnings"]]


def design(summary: Summary) -> str:
    """How patients were held out, in a few words."""
    if summary["scheme"] == "validation":
        return "validation of a frozen model"
    if summary["scheme"] == "leave-one-site-out":
        adapted = ", adapting to each" if summary["adapted_to_sites"] else ""
        return f"leave-one-site-out cross-validation over {summary['folds']} sites{adapted}"
    if summary["scheme"] == "forward-in-time":
        stretches = f"{summary['folds']} stretches" if summary["folds"] > 1 else "one stretch"
        return f"forward validation over {stretches} of time"
    repeated = f", repeated {summary['repeats']} times" if summary["repeats"] > 1 else ""
    grouped = ", grouped by patient" if summary["patients"] < summary["rows"] else ""
    return told(summary, f"stratified {summary['folds']}-fold cross-validation{grouped}{repeated}")


def _percent(share: float) -> str:
    """A whole percentage, unless that would turn a few into none or nearly all into all."""
    return f"{share:.1%}" if 0 < min(share, 1 - share) <= 0.005 else f"{share:.0%}"


def _who(summary: Summary) -> str:
    patients = summary["patients"]
    if summary["scheme"] == "validation":
        return f"{counted(patients, 'patient')} in this cohort"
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
        return told(
            summary,
            f"The right diagnosis was named for {number(summary['named_rightly']['value'])} of all patients "
            f"and a wrong one for {number(summary['named_wrongly']['value'])}; the true one was ruled out "
            f"for {number(missed['value'])} (95% interval {interval(missed)}).",
        )
    first, second = _wrongly(summary, missed, "sick", "healthy"), _wrongly(summary, alarms, "healthy", "sick")
    return told(summary, f"{capitalised(first)}, and {second}.")


def _wrongly(summary: Summary, errors: Measure, truth: str, said: str) -> str:
    if errors["value"] is None:
        return str(errors["why"])
    if not any(row[said] for row in summary["table"].values()):
        return f"nobody at all was called {said}"
    return f"{number(errors['value'])} of the {truth} were called {said} (95% interval {interval(errors)})"


def _budgeted(summary: Summary, measured: Summary) -> dict[str, Measure]:
    """The error rates, of the whole or of a part, that have a budget."""
    first = "wrongly ruled out" if summary["healthy"] is None else "missed"
    rates = {first: measured["missed"], "false alarms": measured["false_alarms"]}
    return {name: each for name, each in rates.items() if "budget" in each}


def _at_sites(summary: Summary, verdict: str) -> list[str]:
    found = []
    for site, measured in summary.get("sites", {}).items():
        rates = _budgeted(summary, measured).items()
        if over := [f"{number(each['value'])} {name}" for name, each in rates if each["verdict"] == verdict]:
            found.append(f"{site} ({' and '.join(over)})")
    return found


def _sites(summary: Summary) -> Iterator[str]:
    if broken := _at_sites(summary, BROKEN):
        yield f"The budget is broken at {listed(broken, 6)}."
    if above := _at_sites(summary, ABOVE):
        yield f"It is exceeded at {listed(above, 6)}, by no more than chance could explain."


def _unseen(summary: Summary) -> Iterator[str]:
    for label, outcomes in list(summary["unseen"].items())[:_MOST_UNSEEN]:
        patients = round(outcomes["healthy"]["patients"])
        cleared, referred, named = (
            count(outcomes[each]["value"] * patients) for each in ("healthy", "needs-exam", "sick")
        )
        fates = f"{cleared} called healthy, {referred} referred and {named} called sick"
        if summary["healthy"] is None:
            fates = f"{referred} referred and {named} given another diagnosis"
        yield told(
            summary, f"The model never saw {{label}} ({counted(patients, 'patient')}): {fates}.", label=label
        )


def _verdict(summary: Summary) -> str:
    rates = _budgeted(summary, summary)
    if not rates:
        return f"The rule '{summary['model']['rule']}' keeps no error budget, so nothing limits these rates."

    def budgets(names: list[str]) -> str:
        return " and ".join(f"{rate(rates[name]['budget'])} {name}" for name in names)

    if broken := [name for name, each in rates.items() if each["verdict"] == BROKEN]:
        return f"That breaks the budget of {budgets(broken)}."
    if above := [name for name, each in rates.items() if each["verdict"] == ABOVE]:
        return f"That is above the budget of {budgets(above)}, though by no more than chance could explain."
    within = f"That is within the budget of {budgets(list(rates))}"
    if _at_sites(summary, BROKEN):
        return f"{within} overall, but not at every site."
    ratios = summary["likelihood_ratios"]
    if blind := [f"'{name}'" for name in ("healthy", "sick") if ratios[name].get("informative") is False]:
        return f"{within}, but the outcome {' or '.join(blind)} is not shown to carry any information."
    if any(each["high"] > each["budget"] for each in rates.values()):
        return f"{within}, though in a cohort of this size the true rates could be above it."
    return f"{within}, even at the top of the intervals."
