"""Read the rows' labels and their patients' ids, alike from a file's column and from Python."""

import numpy as np
import pandas as pd

from multialt.arrays import Ints, Labels
from multialt.cohort.identifiers import check_blank_ids
from multialt.errors import CohortError
from multialt.notices import Notice, Notify
from multialt.schema.cells import NO_CATEGORY, NO_LABEL, folded, tidy
from multialt.schema.columns import Cells, Tally, as_written, holds_numbers
from multialt.tables import limits

NO_CLASS = -1
_DOUBTFUL_LABELS = NO_CATEGORY | {"unknown", "missing", "pending"}


def read_labels(cells: Cells, as_given: bool, notify: Notify) -> tuple[Labels, Ints]:
    """Return the sorted classes, and each row's place among them or `NO_CLASS`.

    A class is its commonest spelling as text or, `as_given`, the caller's own commonest value.
    """
    tally = Tally(cells)
    if len(tally.distinct) > limits.CATEGORIES.most:
        raise CohortError(
            f"The target has {len(tally.distinct):,} labels, past the limit of {limits.CATEGORIES.most:,} "
            "categories. Check --target."
        )
    texts, codes = tally.categories(NO_LABEL)
    if not texts:
        raise CohortError("No row has a label. Check --target.")
    classes = np.array(texts, dtype=object)
    if as_given:
        labelled = np.flatnonzero(codes != NO_CLASS)
        commonest_first = labelled[np.argsort(-tally.counts[tally.codes[labelled]], kind="stable")]
        classes = cells[commonest_first[np.unique(codes[commonest_first], return_index=True)[1]]]
    for label in texts:
        if folded(label) in _DOUBTFUL_LABELS:
            notify(Notice.of("doubtful-class", label=label))
    places, classes = pd.factorize(classes, sort=True)
    return np.asarray(classes, dtype=cells.dtype if as_given else object), np.append(places, NO_CLASS)[codes]


def ids_as_written(cells: Cells) -> Labels:
    return np.asarray(as_written(cells).fillna(""), dtype=object)


def number_patients(cells: Cells, rows: Ints, notify: Notify) -> Ints:
    """Number the patients from 0. Ids that differ only in case are one, and each blank id is a new one."""
    numbers, distinct = pd.factorize(cells if holds_numbers(cells) else as_written(cells))
    if not holds_numbers(cells):
        merged = pd.factorize(np.array([tidy(id).casefold() for id in distinct.tolist()], dtype=object))[0]
        numbers = np.append(merged, -1)[numbers]
    if (blank := numbers < 0).any():
        check_blank_ids(int(blank.sum()), len(numbers))
        numbers[blank] = numbers.max() + 1 + np.arange(blank.sum())
        notify(Notice.of("blank-ids", rows=rows[blank]))
    return pd.factorize(numbers)[0]
