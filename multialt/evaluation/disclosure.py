"""What a summary may name. A value that only a few patients share would point them out."""

import numpy as np

from multialt.arrays import Bools, Ints
from multialt.cohort.cohort import Cohort

FEWEST_SHOWN = 5
RARE = "(rare values)"


def may_be_named(codes: Ints, count: int, patients: Ints) -> Bools:
    """Whether each of `count` levels has enough patients. A row whose code is negative has no level."""
    known = codes >= 0
    pairs = np.unique(patients[known] * count + codes[known])
    return np.bincount(pairs % max(count, 1), minlength=count) >= FEWEST_SHOWN


def named_categories(cohort: Cohort, place: int) -> Bools:
    """Whether each category of a measurement may be named."""
    codes = np.nan_to_num(cohort.values[:, place], nan=-1).astype(np.intp)
    return may_be_named(codes, len(cohort.schema.columns[place].categories or ()), cohort.patients)
