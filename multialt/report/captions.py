"""What to read from each figure."""

from multialt.evaluation.summary import Summary
from multialt.report.wording import rate


def captions(summary: Summary) -> dict[str, str]:
    """Each figure's caption, by its name."""
    if summary["healthy"] is None:
        cutoffs = " A class is ruled out to the left of its cut-off."
        roc, assumed = "Each class against the rest.", ""
        bounds = "Each line is how far the second-best class is from being ruled out, which it is below 0."
    else:
        cutoffs = " Patients in the shaded zone are referred. The cut-offs are the final model's."
        roc = "At one mark only those called sick count as positive, and at the other the referred count too."
        assumed = f" The prevalence is {rate(summary['prevalence']['judged_at'])}."
        bounds = "The grey bands hold their bounds, which depend on the results in hand."
    cutoffs *= bool(summary["evidence"]["low"] or summary["evidence"]["high"])
    whose = (
        "The evidence at the end of each path" if "sequential" in summary else "The vote's median evidence"
    )
    ellipses = " An ellipse holds about 80% of its class." * (len(summary["classes"]) > 2)
    return {
        "evidence": f"{whose}, on held-out patients.{cutoffs}",
        "roc": roc,
        "calibration": f"Groups of patients, with 95% intervals. The diagonal is ideal.{assumed}",
        "decision-curve": f"The gain from treating, for someone who would treat at a given risk.{assumed}",
        "budget": "A looser budget refers fewer patients. The ring marks yours.",
        "hierarchy": "Held-out AUC with 95% intervals. In brackets, each member's share of its block's vote.",
        "agreement": "The percentage of patients for whom two alternatives lean the same way. "
        f"All leaned one way for {summary['agreement']['unanimous']:.0%}.",
        "projection": f"Each patient is placed by a discriminant that did not learn from them.{ellipses}",
        "importance": "How much worse held-out probabilities get when one is shuffled, with 95% intervals. "
        "Measurements that say the same thing stand in for each other, so each scores low.",
        "sequential-evidence": f"Some held-out patients. {bounds} Triangles are decisions, rings referrals.",
        "sequential-cost": "Each point gives up sooner, at a higher min_chance. That adds no errors.",
    }
