"""Small made-up cohorts."""

import warnings

import numpy as np
import pandas as pd

from multialt import DiagnosticEnsemble

QUICK = ["lda", "bayes", "min-distance"]

# Brain volumes of three patients and three controls, and a new subject (Janoušová and Dušek, 2016).
VOLUMES = np.array([[2, 12], [4, 10], [3, 8], [5, 7], [3, 9], [4, 5]], dtype=float)
GROUPS = np.array(list("DDDHHH"))
SUBJECT = np.array([[3.5, 9.0]])


def normal_classes(counts, shift=2.0, columns=4, seed=0):
    """Class i > 0 is shifted along column i − 1."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(np.arange(len(counts)), counts))
    X = rng.normal(size=(len(y), columns))
    X[np.flatnonzero(y), y[y > 0] - 1] += shift
    return X, y


def clinic(rows=240, seed=0):
    """A table with units, categories and a few blanks. Glucose carries most of the signal."""
    rng = np.random.default_rng(seed)
    sick = rng.random(rows) < 0.45
    table = pd.DataFrame(
        {
            "age": rng.integers(30, 80, rows),
            "glucose": (rng.normal(95, 12, rows) + 32 * sick).round(),
            "marker": rng.lognormal(0.6 * sick, 0.6).round(2),
            "sex": rng.choice(["female", "male"], rows),
            "pain": np.where(
                rng.random(rows) < 0.2 + 0.4 * sick, "sharp", rng.choice(["dull", "absent"], rows)
            ),
        }
    )
    table.loc[rng.random(rows) < 0.04, "marker"] = np.nan
    return table, np.where(sick, "ill", "well")


def fitted(X, y, alternatives=QUICK, groups=None, **options):
    """Fit without the Python warnings."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return DiagnosticEnsemble(alternatives, **options).fit(X, y, groups)
