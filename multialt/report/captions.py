"""What to read from each figure."""

from multialt.evaluation.summary import Summary
from multialt.report.site_figure import MOST_SITES_DRAWN
from multialt.report.voice import is_vote, told
from multialt.report.wording import rate


def captions(summary: Summary) -> dict[str, str]:
    """Each figure's caption, by its name."""
    if summary["healthy"] is None:
        roc = "Each class against the rest."
        assumed = ""
        bounds = "Each line is how far the second-best class is from being ruled out, which it is below 0."
    else:
        roc = "At one mark only those called sick count as positive, and at the other the referred count too."
        assumed = f" The prevalence is {rate(summary['prevalence']['judged_at'])}."
        bounds = "The grey bands hold their bounds, which depend on the results in hand."
    ellipses = " An ellipse holds about 80% of its class." if len(summary["classes"]) > 2 else ""
    given = " Each had every result." if "sequential" in summary else ""
    whose = " of the classifiers, given every result," if "sequential" in summary else ""
    found = {
        "flow": "From the file to each outcome, and then the reference standard.",
        "evidence": _evidence(summary),
        "roc": roc,
        "calibration": f"Groups of patients, with 95% intervals. The diagonal is ideal.{assumed}",
        "decision-curve": f"The gain from acting, for someone who would act at a given risk.{assumed}",
        "budget": "The share referred at each budget. The ring marks yours.",
        "by-site": _sites(summary),
        "hierarchy": "Held-out AUC with 95% intervals. In brackets, each member's share of its block's vote.",
        "agreement": f"The percentage of patients for whom two alternatives lean the same way.{given} "
        f"All leaned one way for {summary['agreement']['unanimous']:.0%}.",
        "projection": f"Each patient is placed by a discriminant that did not learn from them.{ellipses}",
        "importance": f"How much worse the held-out probabilities{whose} get when one is shuffled, with 95% "
        "intervals. Measurements that say the same thing stand in for each other, so each scores low.",
        "sequential-evidence": f"Some held-out patients. {bounds} Triangles are decisions, rings referrals.",
        "sequential-cost": "Each point gives up sooner, at a higher min_chance. That adds no errors.",
    }
    return {name: told(summary, caption) for name, caption in found.items()}


def _evidence(summary: Summary) -> str:
    what = "The vote's median evidence" if is_vote(summary) else "The classifier's evidence"
    if "sequential" in summary:
        what = "The evidence at the end of each path"
    caption = f"{what}, on held-out patients."
    if not (summary["evidence"]["low"] or summary["evidence"]["high"]):
        return caption
    if summary["healthy"] is None:
        return f"{caption} A class is ruled out to the left of its cut-off."
    return f"{caption} The final model refers patients in the shaded zone, between its cut-offs."


def _sites(summary: Summary) -> str:
    caption = "With 95% intervals. A dashed line is the ideal."
    if summary["model"]["max_missed"] is not None:
        caption = (
            "With 95% intervals. A dashed line is the budget or the ideal, and a square a broken budget."
        )
    if len(summary.get("sites", ())) > MOST_SITES_DRAWN:
        caption += f" Of the sites, {MOST_SITES_DRAWN} are drawn: those that fail, then the largest."
    return caption
