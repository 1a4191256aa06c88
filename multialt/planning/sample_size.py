"""How many new patients can show that an error rate is under its budget: the exact one-sided binomial test.

This is the single-stage design of A'Hern (2001), with errors counted in place of responses.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr
from scipy.stats import nbinom

MOST_ERRORS = 5_000


class Design(NamedTuple):
    """The budget is shown to be kept if at most `errors` of `patients` are judged wrongly."""

    patients: int
    errors: int


def smallest_design(budget: float, true_rate: float, confidence: float, power: float) -> Design | None:
    """The fewest patients with whom a model that errs at `true_rate` passes with a chance of `power`.

    One that errs at `budget` passes with a chance of 1 − `confidence` at most. There is no design if the true
    rate is not under the budget, or is so near it that over `MOST_ERRORS` errors would have to be allowed.
    """
    if true_rate >= budget:
        return None
    errors = np.arange(MOST_ERRORS + 1)
    # For each allowance, more patients only lower the power. So take the fewest that give the confidence:
    # those among whom a model at the budget has, that surely, made one error too many.
    patients = errors + 1 + nbinom.ppf(confidence, errors + 1, budget).astype(np.int64)
    enough = np.flatnonzero(bdtr(errors, patients, true_rate) >= power)
    return Design(int(patients[enough[0]]), int(errors[enough[0]])) if len(enough) else None


def to_enrol(needed: int, share: float) -> int:
    """The consecutive patients among whom `needed` are expected to be of a kind that has this `share`."""
    return math.ceil(needed / share - 1e-9)
