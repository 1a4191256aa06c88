"""The part of the methods that says what the model is, and how it decides."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from multialt.config.sections import DEFAULT_RULE
from multialt.errors import listed
from multialt.evaluation.summary import Summary
from multialt.report.voice import counted, title_of, titles_of, told
from multialt.report.wording import number, rate
from multialt.rules.budget import MARGIN

_MOST_NAMED = 40
_SCALES = {
    "power": "standardised around a Yeo-Johnson transform",
    "standard": "standardised",
    "none": "left in their own units",
}
_RULES = {
    DEFAULT_RULE: "a majority at held-out cut-offs of its own",
    "majority": "a plain majority of the classifiers' own predictions",
    "min-loss": "the least expected loss",
}


def model_paragraphs(summary: Summary) -> list[Iterator[str]]:
    """The sentences of two paragraphs: the model, and its decisions."""
    if "sequential" in summary:
        return [_sequential_model(summary), _sequential_decisions(summary)]
    return [_plain_model(summary), _plain_decisions(summary)]


def _plain_model(summary: Summary) -> Iterator[str]:
    yield f"The model was {_classifiers(summary)}."
    yield from _block_rules(summary["hierarchy"])
    yield from _columns(summary)
    yield _measurements(summary)
    scales = " or, by classifier, ".join(_SCALES[scale] for scale in summary["model"]["scales"])
    yield f"Numbers were {scales}."
    if summary["model"]["blank_cells"]:
        yield (
            f"Blank cells ({rate(summary['model']['blank_cells'])} of those used) were filled with the "
            "training median or commonest category."
        )


def _classifiers(summary: Summary) -> str:
    nodes, count = summary["hierarchy"], len(summary["alternatives"])
    if count == 1:
        return f"one classifier ({_members(nodes)})"
    weights = "learnt"
    if summary["model"]["weights"] != "learned":
        weights = "equal" if _are_equal(nodes) else "preset"
    return f"a vote of {count} classifiers ({_members(nodes)}) with {weights} weights"


def _are_equal(nodes: list[dict[str, Any]]) -> bool:
    is_level = len({node["share"] for node in nodes} - {0.0}) <= 1
    return is_level and all(_are_equal(node["members"]) for node in nodes)


def _members(nodes: list[dict[str, Any]]) -> str:
    names = [
        f"the block {node['name']} of [{_members(node['members'])}]" if node["members"] else node["name"]
        for node in nodes
    ]
    return listed(names, _MOST_NAMED)


def _block_rules(nodes: list[dict[str, Any]]) -> Iterator[str]:
    for node in nodes:
        yield from _block_rules(node["members"])
        if node["rule"] is not None:
            yield f"The block {node['name']} decided by {_rule(node['rule'])}, and passed up one vote."


def _rule(name: str) -> str:
    return _RULES.get(name, f"the rule '{name}'")


def _measurements(summary: Summary) -> str:
    used = summary["model"]["measurements"]
    share = counted(len(used), "measurement")
    if len(used) < len(summary["features"]):
        share = f"{len(used):,} of the {len(summary['features']):,} measurements"
    who = "The frozen model" if summary["scheme"] == "validation" else "Fitted to the whole cohort, it"
    names = f": {titles_of(summary, used, _MOST_NAMED)}" if len(used) <= _MOST_NAMED else ""
    return f"{who} used {share}{names}."


def _columns(summary: Summary) -> Iterator[str]:
    """What was done to the columns for each classifier. Those that are treated alike share a sentence."""
    members = summary["model"]["members"]
    alike = defaultdict(list)
    for name, member in members.items():
        if steps := list(_steps(summary, member)):
            alike[", and ".join(steps)].append(name)
    for steps_taken, names in alike.items():
        who = f"Each of {listed(names, _MOST_NAMED)}" if len(names) > 1 else f"The classifier {names[0]}"
        yield f"{'It' if len(members) == 1 else who} {steps_taken}."


def _steps(summary: Summary, member: dict[str, Any]) -> Iterator[str]:
    if "features" in member:
        yield f"was given only {titles_of(summary, member['features'], _MOST_NAMED)}"
    if "select" in member:
        where = "" if summary["scheme"] == "validation" else "chosen anew in each fold; on the whole cohort, "
        yield (
            f"selected the {counted(member['select'], 'column')} with the largest F statistic in training "
            f"({where}those of {titles_of(summary, member['selected'], _MOST_NAMED)})"
        )
    if "components" in member:
        yield f"worked on principal components ({member['components']:,} in the final model)"
    if "fisher" in member:
        yield "worked on Fisher's axes"
    if member["tuned"]:
        yield "had its settings chosen from a list by held-out AUC"


def _plain_decisions(summary: Summary) -> Iterator[str]:
    model = summary["model"]
    is_one = len(summary["alternatives"]) == 1
    if model["max_missed"] is None:
        rule = _rule(model["rule"])
        if is_one and model["rule"] == "majority":
            rule = "the classifier's own prediction"
        options = listed(
            f"{name} = {value}" for name, value in model["rule_options"].items() if value is not None
        )
        yield f"The outcome was chosen by {rule}{f' ({options})' if options else ''}, with no error budget."
    else:
        yield told(
            summary,
            f"{'The' if is_one else 'Each'} classifier's scores on held-out training patients were "
            "calibrated to log likelihood ratios.",
        )
        yield f"Cut-offs were set on these{_aim(summary)}."
        if not model["confidence"] and not model["format_1"]:
            yield told(
                summary,
                "Among a class's n ordered patients, a cut-off lay at the place budget × (n + 1), "
                f"interpolated, but no nearer to 0 than {MARGIN:g}.",
            )
        deciding = "Evidence beyond a cut-off" if is_one else "More than half of the vote beyond a cut-off"
        yield told(summary, f"{deciding} decided; any other patient was referred for a further exam.")
    yield from _guards(summary)


def _aim(summary: Summary) -> str:
    model = summary["model"]
    kept = f"with probability {model['confidence']:g}" if model["confidence"] else "on average over cohorts"
    within = f" within each level of {title_of(summary, model['cutoffs_by'])}" if model["cutoffs_by"] else ""
    return f"{within} so that, approximately and {kept}, {_budget(summary)}"


def _budget(summary: Summary) -> str:
    missed = rate(summary["model"]["max_missed"])
    if summary["healthy"] is None:
        return told(summary, f"each disease would be ruled out in at most {missed} of those that have it")
    alarms = rate(summary["model"]["max_false_alarms"])
    each = ", and of those with each disease," if "diseases" in summary else ""
    return told(
        summary,
        f"at most {missed} of the sick{each} would be called healthy and at most {alarms} of the "
        "healthy sick",
    )


def _guards(summary: Summary) -> Iterator[str]:
    checks_likeness = summary["model"]["checks_likeness"]
    untrusted = ["was unreadable, of an unseen category or well outside the training range"]
    if not summary["model"]["format_1"]:
        untrusted.append("was in a column that had shifted among the patients judged together")
    loose = (
        "such a value"
        if "sequential" in summary
        else "such a value, or on a blank that was unusual in training,"
    )
    sentences = [
        f"A value was not trusted if it {', or '.join(untrusted)}.",
        f"A patient whose outcome rested on {loose} was referred.",
    ]
    if summary["healthy"] is not None:
        unlike = " was unlike the healthy in training," if checks_likeness else ""
        sentences.append(
            f"Nobody was called healthy who had an unreadable, unseen or implausible value,{unlike} or was "
            "likelier sick than healthy."
        )
    elif checks_likeness:
        sentences.append("No class was named for a patient who was unlike that class in training.")
    yield told(summary, " ".join(sentences))


def _sequential_model(summary: Summary) -> Iterator[str]:
    paths = summary["sequential"]
    prices = [each["price"] for each in paths["prices"] if each["price"]]
    free = len(paths["prices"]) - len(prices)
    yield f"Tests were ordered one at a time, from {counted(len(paths['prices']), 'measurement')}."
    if prices:
        yield (
            f"Their prices ran from {min(prices):,.2f} to {max(prices):,.2f}, and the full panel cost "
            f"{paths['full_panel']['price']:,.2f}."
        )
    if free:
        yield f"Those with no price ({free:,}) were known from the start."
    yield (
        "The evidence was the log likelihood ratio of the results in hand, under Gaussian classes with one "
        f"shrunk covariance, numbers being {_SCALES['power']}."
    )
    if paths["voted"]:
        yield told(
            summary,
            "Once a whole panel of tests was in hand, {classifiers} gave the evidence of those tests, as "
            f"happened for {number(paths['voted'])} of the patients.",
            classifiers=_classifiers(summary),
        )
        yield from _block_rules(summary["hierarchy"])
        yield from _columns(summary)
    else:
        yield told(summary, "No patient's outcome rested on any other classifier.")
    if summary["model"]["exams"]["order"] == "cheapest":
        yield "The next test was always the cheapest one left."
    else:
        yield "The next test began the plan with the best chance of settling the case for its price."
    yield told(
        summary,
        "Each patient's path was replayed on the recorded results. A blank was a test that was not "
        "available, and was never filled in.",
    )


def _sequential_decisions(summary: Summary) -> Iterator[str]:
    model = summary["model"]
    if model["bounds"] == "held-out":
        yield f"Testing stopped at bounds that were set on held-out training paths{_aim(summary)}."
    else:
        yield (
            f"Testing stopped at the textbook's '{model['bounds']}' bounds, whose nominal aim was that "
            f"{_budget(summary)}."
        )
    if summary["sequential"]["forced"]:
        yield told(
            summary,
            f"For {number(summary['sequential']['forced'])} of the patients, the bounds forced a decision.",
        )
    hopeless = ", or none was likely enough to settle the case" if model["exams"]["min_chance"] else ""
    yield told(summary, f"An undecided patient was referred when no test was left{hopeless}.")
    yield from _guards(summary)
