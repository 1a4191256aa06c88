"""Measure the trials. The summary is plain JSON, and all that the page and the terminal are made from."""

from importlib import metadata

from multialt.arrays import patients_by_class
from multialt.evaluation.summary import Summary, as_plain_data
from multialt.notices import shared_texts
from multialt.planning import panels
from multialt.planning.learning import learning_curve
from multialt.planning.needs import study_needs
from multialt.planning.trials import Trials


def summarise(trials: Trials) -> Summary:
    """Everything statistical about a plan."""
    rows = panels.panel_rows(trials)
    chosen = panels.recommended(rows)
    better = None if chosen is None else panels.clearly_better(trials, rows, chosen)
    budget = trials.budget
    summary = {
        "kind": "plan",
        "recommended": None if chosen is None else chosen["size"],
        "clearly_better": None if better is None else better["size"],
        "margins": {"auc": panels.AUC_MARGIN, "rates": panels.RATE_MARGIN},
        "panels": rows,
        "choices": [] if chosen is None else panels.choices(trials, chosen),
        "sizes": learning_curve(trials, rows[-1]["beats_chance"]),
        "needed": None if budget is None else study_needs(trials, budget, chosen or rows[-1]),
        **_account(trials),  # last, or an evaluation would take the file for its own by its "scheme"
    }
    return {key: as_plain_data(value) for key, value in summary.items()}


def _account(trials: Trials) -> Summary:
    """What was studied, and how."""
    cohort = trials.cohort
    questions = trials.questions
    counts = patients_by_class(cohort.y, cohort.groups)
    return {
        "scheme": trials.scheme,
        "adapted_to_sites": False,
        "rows": len(cohort.y),
        "patients": int(cohort.patients.max()) + 1,
        "target": cohort.target,
        "subject": trials.config.data.subject,
        "patients_by_class": dict(zip(questions.classes, counts.tolist(), strict=True)),
        "healthy": None if questions.healthy is None else questions.classes[questions.healthy],
        "prevalence": trials.config.data.prevalence,
        "cutoffs_by": trials.config.decision.cutoffs_by,
        "rule": trials.config.decision.rule,
        "folds": len(trials.plan.folds) // trials.plan.repeats,
        "repeats": trials.plan.repeats,
        "notices": shared_texts([*cohort.notices, *trials.plan.notices]),
        "warnings": shared_texts([*cohort.warnings, *trials.warnings]),
        "rerun": {
            "config": trials.config.to_dict(),
            "seed": trials.config.evaluation.seed,
            "checksum": cohort.checksum,
            "versions": {"multialt": metadata.version("multialt")},
        },
    }
