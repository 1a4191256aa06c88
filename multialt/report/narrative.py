"""The results in sentences, for the report, the manuscript and the terminal."""

from collections.abc import Iterator
from typing import Any

from scipy.special import logit

from multialt.errors import listed
from multialt.evaluation.intervals import Measure
from multialt.evaluation.summary import Summary
from multialt.report.voice import capitalised, counted, model_name, title_of, told
from multialt.report.wording import POINTS, RATIO, SIGNED, THOUSANDTHS, answer, estimate, number, rate


def results(summary: Summary) -> list[str]:
    """The paragraphs of a manuscript's results."""
    paragraphs = [
        [*_cohort(summary), *answer(summary)],
        list(_accuracy(summary)),
        [against_logistic(summary), *against_comparators(summary)],
        path_lines(summary) if "sequential" in summary else [],
    ]
    return [text for sentences in paragraphs if (text := " ".join(filter(None, sentences)))]


def against_logistic(summary: Summary) -> str:
    """The model against logistic regression, or nothing if they cannot be compared."""
    if "logistic" not in summary:
        return ""
    on_what = " on every result" if "sequential" in summary else ""
    return _against(summary, f"plain logistic regression{on_what}", summary["logistic"])


def against_comparators(summary: Summary) -> list[str]:
    found = [
        _against(summary, title_of(summary, name), each) for name, each in summary["comparators"].items()
    ]
    return list(filter(None, found))


def prevalence_note(summary: Summary) -> str:
    """What prevalence the probabilities assume, and how much of a miscalibration that can explain."""
    prevalence = summary["prevalence"]
    assumed, cohort, judged_at = (rate(prevalence[key]) for key in ("model", "cohort", "judged_at"))
    sentences = [f"Probabilities assume a prevalence of {assumed}."]
    is_stated = "prevalence" in summary["rerun"]["config"].get("data", {})
    if summary["adapted_to_sites"]:
        sentences = ["Probabilities assume each site's own prevalence."]
    elif summary["scheme"] in ("leave-one-site-out", "forward-in-time") and not is_stated:
        sentences = [
            f"Probabilities assume the prevalence that each fold learnt from; overall it is {assumed}."
        ]
    if judged_at != cohort:
        sentences.append(
            f"The cohort's is {cohort}, so its patients are weighted to {judged_at} for calibration."
        )
    elif summary["scheme"] == "validation" and cohort != assumed:
        sentences.append(f"This cohort's is {cohort}.")
    intercept = summary["calibration"]["intercept"]
    if summary["scheme"] == "validation" and judged_at != assumed and intercept["value"] is not None:
        expected = logit(prevalence["judged_at"]) - logit(prevalence["model"])
        fits = intercept["low"] <= expected <= intercept["high"]
        sentences.append(
            f"That alone would give a calibration intercept of {number(expected, '{:+.2f}')}. It is "
            f"{estimate(intercept, '{:+.2f}')}, so prevalence {'may' if fits else 'does not'} explain it."
        )
    return told(summary, " ".join(sentences))


def path_lines(summary: Summary) -> list[str]:
    """Say in a few lines what a sequential model's paths cost."""
    paths = summary["sequential"]
    full = paths["full_panel"]
    who = "a vote of the classifiers" if len(summary["alternatives"]) > 1 else "the one classifier"
    lines = [
        f"Mean cost {paths['cost']:,.2f} was {paths['share']:.0%} of the full panel's {full['price']:,.2f}, "
        f"for {paths['tests']:.1f} tests, with {paths['referred']:.1%} referred.",
        f"Given every result in the cohort ({full['tests']:.1f} tests, {full['cost']:,.2f}), {who} "
        f"would refer {full['referred']:.1%}.",
    ]
    if paths["forced"]:
        lines.append(
            f"{paths['forced']:.1%} of the patients had a forced decision, outside the error budget."
        )
    return [told(summary, line) for line in lines]


def _cohort(summary: Summary) -> Iterator[str]:
    unit = "patient" if summary["rows"] == summary["patients"] else "row"
    yield told(
        summary,
        f"The cohort had {counted(summary['rows'], unit)}: {{classes}}.",
        classes=listed(f"{count:,} {label}" for label, count in summary["classes"].items()),
    )


def _accuracy(summary: Summary) -> Iterator[str]:
    if summary["healthy"] is not None:
        for name in ("sensitivity", "specificity"):
            decided, everyone = (summary[name][way] for way in ("decided", "intention_to_diagnose"))
            if decided["value"] is not None:
                yield told(
                    summary,
                    f"{capitalised(name)} was {estimate(decided)} among decided patients, and "
                    f"{estimate(everyone)} with a referral counted as wrong.",
                )
    measures = {
        "AUC": (summary["auc"], THOUSANDTHS),
        "Brier score": (summary["brier"], THOUSANDTHS),
        "calibration slope": (summary["calibration"]["slope"], RATIO),
        "calibration intercept": (summary["calibration"]["intercept"], RATIO),
    }
    for name, (measure, form) in measures.items():
        yield f"The {name} was {estimate(measure, form)}."


def _against(summary: Summary, name: str, rival: dict[str, Any]) -> str:
    if rival["auc_minus_ensemble"]["value"] is None:
        return ""
    gain = _reversed(rival["auc_minus_ensemble"])
    verdict = _sign(gain, "higher", "lower", "not measurably different")
    text = f"Against {{name}}, {model_name(summary)}'s AUC was {verdict}: {estimate(gain, SIGNED)}."
    if rival["referred_minus_ensemble"]["value"] is not None:
        more = _reversed(rival["referred_minus_ensemble"])
        sent = _sign(more, "more patients", "fewer patients", "a share that was not measurably different")
        text += f" It referred {sent}: {estimate(more, POINTS)} percentage points."
    return told(summary, text, name=name)


def _sign(difference: Measure, above: str, below: str, neither: str) -> str:
    if difference["low"] > 0:
        return above
    return below if difference["high"] < 0 else neither


def _reversed(difference: Measure) -> Measure:
    return {"value": -difference["value"], "low": -difference["high"], "high": -difference["low"]}
