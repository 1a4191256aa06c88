"""Made-up cohorts for the tests of evaluation and of the report."""

import numpy as np
import pandas as pd

import multialt

QUICK = ["lda", "bayes", "min-distance"]


def made_up(counts, gap=2.0, columns=4, seed=1):
    """Normal classes. The first is at the origin, and each other is `gap` away along a column of its own."""
    random = np.random.default_rng(seed)
    y = np.repeat(np.arange(len(counts)), list(counts.values()))
    values = random.normal(size=(len(y), columns))
    values[np.flatnonzero(y), y[y > 0] - 1] += gap
    table = pd.DataFrame(values, columns=[f"x{index}" for index in range(columns)])
    table["truth"] = np.array(list(counts))[y]
    return table.iloc[random.permutation(len(y))].reset_index(drop=True)


def evaluated(table, **options):
    """Evaluate with quick alternatives. The class 'well' is the healthy one, if there is one."""
    kind = {"healthy": "well"} if "well" in set(table["truth"]) else {"differential": True}
    return multialt.evaluate(table, **{"target": "truth", "alternatives": QUICK, "jobs": 1} | kind | options)
