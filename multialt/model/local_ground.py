"""Widen a model's schema by what is ordinary at another site, which that site's cut-offs will cover."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from multialt.arrays import Bools
from multialt.cohort.cohort import Cohort
from multialt.numerics.quantiles import FEWEST_SHARED
from multialt.schema.cells import folded
from multialt.schema.encoded import READ, says_unavailable


def without_varying_constants(cohort: Cohort) -> Cohort:
    """Forget that a column was constant, if enough local patients have another value."""
    if (changed := cohort.encoded.changed) is None:
        return cohort
    still = np.array([not _are_enough(cohort, rows) for rows in changed.T])
    constants = [each for each, stays in zip(cohort.schema.constants, still, strict=True) if stays]
    encoded = replace(cohort.encoded, changed=changed[:, still] if constants else None)
    return replace(cohort, schema=replace(cohort.schema, constants=constants), encoded=encoded)


def with_local_categories(cohort: Cohort) -> Cohort:
    """Add each unseen category that enough local patients have. No alternative has an indicator for it."""
    encoded = cohort.encoded
    if encoded.faults is None:
        return cohort
    spellings = defaultdict(list)
    for number, cause in enumerate(encoded.causes):
        if cause.code == "unseen" and not says_unavailable(cause):
            spellings[cause.columns[0], folded(cause.values["cell"])].append(number)
    columns, values, faults = list(cohort.schema.columns), encoded.values.copy(), encoded.faults.copy()
    for (name, _), numbers in spellings.items():
        place = cohort.schema.names.index(name)
        rows = np.isin(faults[:, place], numbers)
        if _are_enough(cohort, rows):
            known = columns[place].categories or []
            values[rows, place], faults[rows, place] = len(known), READ
            columns[place] = replace(
                columns[place], categories=[*known, encoded.causes[numbers[0]].values["cell"].strip()]
            )
    encoded = replace(encoded, values=values, faults=faults)
    return replace(cohort, schema=replace(cohort.schema, columns=columns), encoded=encoded)


def _are_enough(cohort: Cohort, rows: Bools) -> bool:
    return len(np.unique(cohort.patients[rows])) >= FEWEST_SHARED
