"""Which panel `plan` recommends, and what it costs beside `evaluate`."""

from pathlib import Path

import multialt
from benchmarks import cohorts
from benchmarks.measuring import seconds, show

COHORTS = ("heart_cleveland", "pima_diabetes", "chronic_kidney", "cardiotocography", "colon_alon")


def _row(case: cohorts.Case) -> list[str]:
    name, X, y = case
    table = X.assign(truth=y).sample(frac=1, random_state=0)
    options = {"target": "truth", "healthy": "healthy"}
    summary = multialt.plan(table, **options).summary
    full = summary["panels"][-1]
    chosen = next(
        panel for panel in summary["panels"] if panel["size"] == (summary["recommended"] or full["size"])
    )
    plan, evaluate = seconds(
        lambda: multialt.plan(table, **options), lambda: multialt.evaluate(table, **options)
    )
    return [
        name,
        f"{chosen['size']:,} of {full['size']:,}",
        f"{chosen['auc']['value']:.3f} / {full['auc']['value']:.3f}",
        f"{chosen['referred']['value']:.1%} / {full['referred']['value']:.1%}",
        f"{plan:.1f} s ({plan / evaluate:.1f}x)",
    ]


def run(data: Path) -> None:
    header = ["Cohort", "Recommended", "AUC, it / all", "Referred, it / all", "Time (over evaluate's)"]
    show("Fewer measurements", header, (_row(cohorts.cohort(data, name)) for name in COHORTS))
