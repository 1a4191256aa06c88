"""The methods paragraph, written from what was really run."""

from typing import Any

from multialt.errors import listed
from multialt.evaluation.importance import MOST_TRIED
from multialt.evaluation.summary import Summary
from multialt.report.wording import design, rate

_SCALES = {
    "power": "standardised around a Yeo-Johnson transform",
    "standard": "standardised",
    "none": "left in their own units",
}


def methods(summary: Summary) -> list[str]:
    """Three paragraphs: the data and the model, the design, and the statistics."""
    return [f"{_data(summary)} {_vote(summary)} {_rule(summary)}", _design(summary), _statistics(summary)]


def _data(summary: Summary) -> str:
    rows = f" ({summary['rows']:,} rows)" if summary["rows"] > summary["patients"] else ""
    truth = (
        f"every one of its {len(summary['classes'])} classes taken as a disease"
        if summary["healthy"] is None
        else f"'{summary['healthy']}' taken as healthy and any other label as sick"
    )
    blanks = (
        f"Blank cells ({rate(summary['blank_cells'])} of all) were filled with the training median or "
        "commonest category, and a patient was referred if plausible values would overturn the outcome. "
    )
    blanks *= bool(summary["blank_cells"]) and "sequential" not in summary
    scales = " or, by alternative, ".join(_SCALES[scale] for scale in summary["model"]["scales"])
    return (
        f"We analysed {summary['patients']:,} patients{rows} with {len(summary['features']):,} measurements, "
        f"using multialt {summary['rerun']['versions']['multialt']}. The reference standard was the column "
        f"'{summary['target']}', with {truth}. {blanks}Numbers were {scales}. "
        "A patient with an implausible value or an unseen category was referred."
    )


def _members(nodes: list[dict[str, Any]]) -> str:
    return listed(
        (
            f"the block {node['name']} of [{_members(node['members'])}]" if node["members"] else node["name"]
            for node in nodes
        ),
        40,
    )


def _vote(summary: Summary) -> str:
    nodes = summary["hierarchy"]
    equal = len({node["share"] for node in nodes} - {0.0}) <= 1
    weights = "learnt" if summary["model"]["weights"] == "learned" else "equal" if equal else "preset"
    if len(summary["alternatives"]) == 1:
        return f"The model had one classifier ({_members(nodes)})."
    count = len(summary["alternatives"])
    return f"The model was a vote of {count} classifiers ({_members(nodes)}) with {weights} weights."


def _rule(summary: Summary) -> str:
    model = summary["model"]
    options = listed(f"{name} = {value}" for name, value in model["rule_options"].items())
    if model["max_missed"] is None:
        known = {
            "majority": "a plain majority of the classifiers' own predictions",
            "min-loss": "the least expected loss",
        }
        rule = known.get(model["rule"], f"the rule '{model['rule']}'")
        return f"The outcome was chosen by {rule}{f' ({options})' if options else ''}, with no error budget."
    kept = f"with probability {model['confidence']:g}" if model["confidence"] else "on average over cohorts"
    within = f" within each level of {model['cutoffs_by']}" if model["cutoffs_by"] else ""
    aim = (
        f"each disease would be ruled out in at most {rate(model['max_missed'])} of those who have it"
        if summary["healthy"] is None
        else f"at most {rate(model['max_missed'])} of the sick would be called healthy and at most "
        f"{rate(model['max_false_alarms'])} of the healthy sick"
    )
    if "sequential" in summary:
        bounds = summary["model"]["bounds"]
        stop = (
            f"bounds set on held-out training paths{within} so that, approximately and {kept}, {aim}"
            if bounds == "held-out"
            else f"the textbook's '{bounds}' bounds, whose nominal aim was that {aim}"
        )
        return (
            f"Tests were ordered one at a time, and stopped at {stop}. A patient whom no remaining test was "
            "likely to settle was referred. Held-out patients' paths were replayed on their recorded results."
        )
    return (
        "Each classifier's scores on held-out training patients were calibrated to log likelihood ratios. "
        f"Cut-offs were set on these{within} so that, approximately and {kept}, {aim}. More than half of the "
        "votes decided; any other patient was referred for a further exam."
    )


def _design(summary: Summary) -> str:
    if summary["scheme"] == "validation":
        return "The model was frozen before it met this cohort, and nothing was refitted or recalibrated."
    baseline = "the same budget" if summary["model"]["max_missed"] is not None else "its own prediction"
    in_time = ""
    if summary["scheme"] == "forward-in-time":
        in_time = (
            " Each stretch held the patients first seen in it, and was judged by a model of the rows before "
            f"it. The first {summary['patients'] - summary['judged']['patients']:,} patients were not judged."
        )
    return (
        f"Performance was estimated by {design(summary)} (seed {summary['rerun']['seed']}).{in_time} Coding, "
        "imputation, scaling, tuning, calibration and cut-offs were all learnt within the training folds. "
        "The comparator was logistic regression on the standardised measurements with a unit ridge penalty, "
        f"fitted in the same folds and deciding by {baseline}."
    )


def _statistics(summary: Summary) -> str:
    sentences = ["Intervals are 95%: Wilson's for proportions, and DeLong's on the logit scale for the AUC."]
    if summary["healthy"] is None:
        sentences.append("The AUC is the mean over the classes of each against the rest.")
    else:
        sentences.append(
            "Likelihood ratios have intervals by the log method. Sensitivity and specificity are given "
            "both for decided patients and by intention to diagnose, where a referral counts as wrong."
        )
    if summary["scheme"] != "validation":
        sentences.append("The AUC compares patients within a fold, unless the folds are too small for that.")
    if summary["patients"] < summary["rows"] or summary["repeats"] > 1:
        sentences.append(
            "Each patient counts once in every estimate and interval, over all their rows and repeats."
        )
    prevalence = summary.get("prevalence")
    if prevalence and prevalence["judged_at"] != prevalence["cohort"]:
        sentences.append(
            "For calibration, the Brier score and net benefit, patients were weighted to a prevalence of "
            f"{rate(prevalence['judged_at'])}."
        )
    chosen = f", for the {MOST_TRIED} that differed most between the classes in training" * (
        len(summary["features"]) > MOST_TRIED
    )
    sentences.append(
        f"Importance is the rise in the held-out Brier score when a measurement is shuffled{chosen}."
    )
    return " ".join([*sentences, "No interval is adjusted for multiple comparisons."])
