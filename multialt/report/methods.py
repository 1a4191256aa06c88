"""The methods, written from the fitted model and from what was really run."""

from collections.abc import Iterator

from multialt.errors import listed
from multialt.evaluation.disclosure import FEWEST_SHOWN
from multialt.evaluation.importance import MOST_TRIED
from multialt.evaluation.summary import Summary
from multialt.evaluation.validation import COMPARATOR_FOLDS
from multialt.model.history import ADAPTED
from multialt.report.model_methods import model_paragraphs
from multialt.report.voice import counted, titles_of, told
from multialt.report.wording import design, rate


def methods(summary: Summary) -> list[str]:
    """Paragraphs on the data, the model, its decisions, the design and the statistics."""
    paragraphs = [_data(summary), *model_paragraphs(summary), _design(summary), _statistics(summary)]
    return [" ".join(sentences) for sentences in paragraphs]


def _data(summary: Summary) -> Iterator[str]:
    rows = f" ({summary['rows']:,} rows)" if summary["rows"] > summary["patients"] else ""
    yield told(
        summary,
        f"We analysed {counted(summary['patients'], 'patient')}{rows}, using multialt {{version}}.",
        version=summary["rerun"]["versions"]["multialt"],
    )
    if rows:
        yield told(summary, "Rows that shared an id, or were found not to be independent, were one patient.")
    truth = "'{healthy}' taken as healthy and any other label as sick"
    if summary["healthy"] is None:
        truth = f"every one of its {len(summary['classes'])} classes taken as a disease"
    yield told(
        summary,
        "The reference standard was the column '{target}', with " + truth + ".",
        target=summary["target"],
        healthy=summary["healthy"],
    )
    if summary["unlabelled_rows"]:
        yield f"We left out {counted(summary['unlabelled_rows'], 'row')} with no label."
    if summary["unseen"]:
        yield told(summary, "The model had never seen {classes}.", classes=listed(summary["unseen"]))


def _design(summary: Summary) -> Iterator[str]:
    if summary["scheme"] == "validation":
        yield "The model was frozen before it met this cohort, and nothing was refitted or recalibrated."
        if adapted := [event for event in summary["history"] if event["kind"] == ADAPTED]:
            yield told(
                summary,
                "Before that, its calibration, weights and cut-offs had been set again on {count:,} patients "
                "of another cohort than its classifiers learnt from.",
                count=adapted[-1]["patients"],
            )
    else:
        yield from _folds(summary)
    if summary["comparators"]:
        yield from _comparators(summary)


def _folds(summary: Summary) -> Iterator[str]:
    is_drawn = summary["scheme"] == "cross-validation"
    seed = f" (seed {summary['rerun']['seed']})" if is_drawn else ""
    yield f"Performance was estimated by {design(summary)}{seed}."
    if summary["scheme"] == "forward-in-time":
        first = counted(summary["patients"] - summary["judged"]["patients"], "patient")
        yield told(
            summary,
            "Each stretch held the patients first seen in it, and was judged by a model of the rows before "
            f"it. The first stretch, of {first}, was only learnt from.",
        )
    yield told(
        summary,
        "The columns' types were settled on the whole file. Every step of the model was learnt without the "
        "patients whom it judged.",
    )
    if summary["adapted_to_sites"]:
        yield told(
            summary,
            "The model was then adapted to the held-out site: its patients were split into parts, and each "
            "part was judged with a calibration and cut-offs learnt on the others, wherever those held two "
            "patients of every class.",
        )
    baseline = "the same budget" if summary["model"]["max_missed"] is not None else "its own prediction"
    yield (
        f"The baseline was logistic regression on the {counted(summary['model']['required'], 'measurement')} "
        "that the model was given, standardised, with a unit ridge penalty, fitted in the same folds, "
        f"guarded in the same way and deciding by {baseline}."
    )
    if textbook := summary.get("sequential", {}).get("textbook"):
        wald = ", and Wald's bounds on the Gaussian evidence," if "wald" in textbook else ""
        verb = "were" if wald else "was"
        yield f"A classification tree that paid for the tests on its paths{wald} {verb} also fitted there."


def _comparators(summary: Summary) -> Iterator[str]:
    where = "in the same training folds"
    if summary["scheme"] == "validation":
        where = f"on this cohort, by {COMPARATOR_FOLDS}-fold cross-validation"
    learnt = "direction, and its cut-offs for the same budget, were"
    if summary["model"]["max_missed"] is None:
        learnt = "direction was"
    yield told(
        summary,
        f"We compared the model with {{names}}, taken alone. A compared column's {learnt} learnt {where}.",
        names=titles_of(summary, summary["comparators"]),
    )
    if any(each["blank"]["value"] for each in summary["comparators"].values()):
        yield told(summary, "A patient in whom it was blank counted as referred, and not in its AUC.")


def _statistics(summary: Summary) -> Iterator[str]:
    exact = ""
    if summary["model"]["max_missed"] is not None:
        exact = " (Clopper and Pearson's for an error rate among fewer patients than its budget needs)"
    yield told(
        summary,
        f"Intervals are 95%: Wilson's for proportions{exact}, and DeLong's on the logit scale for the AUC.",
    )
    if summary["healthy"] is None:
        yield "The AUC is the mean over the classes of each against the rest."
    else:
        yield (
            "Likelihood ratios have intervals by the log method. Sensitivity and specificity are given "
            "both with referrals left out and with a referral counted as wrong."
        )
    if summary["scheme"] != "validation":
        pairs = "across the folds, which were too small" if summary["auc_pooled"] else "within a fold"
        yield told(summary, f"The AUC compares patients {pairs}.")
    if summary["patients"] < summary["rows"] or summary["repeats"] > 1:
        yield told(summary, "Each patient counts once in every estimate, over all their rows and repeats.")
    prevalence = summary.get("prevalence")
    if prevalence and prevalence["judged_at"] != prevalence["cohort"]:
        yield told(
            summary,
            "For overall calibration, the Brier score and net benefit, patients were weighted to a "
            f"prevalence of {rate(prevalence['judged_at'])}.",
        )
    chosen = ""
    if max(each["offered"] for each in summary["model"]["members"].values()) > MOST_TRIED:
        chosen = f", for the {MOST_TRIED} that differed most between the classes in training"
    whose = " of the classifiers' vote on every result" if "sequential" in summary else ""
    yield f"Importance is the rise in the held-out Brier score{whose} when a measurement is shuffled{chosen}."
    yield told(summary, f"No category of fewer than {FEWEST_SHOWN} patients is named.")
    yield "No interval is adjusted for multiple comparisons."
