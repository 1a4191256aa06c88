"""Read the rows' labels and their patients' ids, alike from a file's column and from Python."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from multialt.arrays import Ints, Labels
from multialt.errors import CohortError, ConfigError
from multialt.notices import Notice, Notify
from multialt.schema.cells import NO_CATEGORY, NO_LABEL, UNCALCULATED, folded, read_number, tidy
from multialt.schema.columns import Cells, Tally, as_written, holds_numbers
from multialt.schema.labels import describe_classes, match_label
from multialt.schema.starting_map import labels_to_map
from multialt.tables import limits

NO_CLASS = -1
_DOUBTFUL_LABELS = NO_CATEGORY | {"unknown", "missing", "pending"}
_NO_LABEL_CODE = re.compile(r"-9|-?99+|-77+|-88+")
_LARGEST_CLASS_CODE = 50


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
    if UNCALCULATED in texts:
        raise CohortError(f"{Notice.of('uncalculated', ['The target'])}. Open the workbook and save it.")
    if codes_for_none := _codes_for_no_label(texts):
        notify(Notice.of("label-codes", codes=codes_for_none))
        texts, codes = tally.categories(NO_LABEL | set(codes_for_none))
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


def merge_healthy(
    classes: Labels, y: Ints, healthy: Sequence[object], must_all_occur: bool, notify: Notify
) -> tuple[Labels, Ints]:
    """Make one class of the `healthy` labels, under the name of the first."""
    found = [match_label(label, classes.tolist()) for label in healthy]
    if must_all_occur and None in found:  # a misspelt one would leave its patients sick
        labels = describe_classes(classes[y[y != NO_CLASS]])
        raise ConfigError(f"No class is called '{healthy[found.index(None)]}'. The labels are {labels}.")
    places = [place for place in found if place is not None]
    if not places:
        return classes, y
    renamed = classes.copy()
    renamed[places] = str(healthy[0]) if found[0] is None else classes[found[0]]
    notify(Notice.of("healthy-labels", labels=list(map(str, healthy)), name=str(renamed[places[0]])))
    codes, merged = pd.factorize(renamed, sort=True)
    return np.asarray(merged, dtype=classes.dtype), np.append(codes, NO_CLASS)[y]


def unknown_labels(labels: Labels, classes: Sequence[object]) -> Notice:
    """Say which of the rows' `labels` a model lacks, with a map to start from."""
    unknown = [label for label in pd.unique(labels) if match_label(label, classes) is None]
    return Notice.of(
        "unknown-labels",
        labels=describe_classes(labels[np.isin(labels, unknown)]),
        classes=list(map(str, classes)),
        start=labels_to_map(unknown, classes),
    )


def _codes_for_no_label(labels: list[str]) -> list[str]:
    """Find a label such as -99 or 999, beside two or more that are words or small numbers."""
    codes = list(filter(_NO_LABEL_CODE.fullmatch, labels))
    others = [read_number(label) for label in labels if label not in codes]
    are_apart = all(-1 <= number.value(".") <= _LARGEST_CLASS_CODE for number in others if number)
    return codes if len(others) >= 2 and are_apart else []


def ids_as_written(cells: Cells) -> Labels:
    return np.asarray(as_written(cells).fillna(""), dtype=object)


def number_patients(cells: Cells, rows: Ints, notify: Notify) -> Ints:
    """Number the patients from 0. Ids that differ only in case are one, and each blank id is a new one."""
    numbers, distinct = pd.factorize(cells if holds_numbers(cells) else as_written(cells))
    if not holds_numbers(cells):
        merged = pd.factorize(np.array([tidy(id).casefold() for id in distinct.tolist()], dtype=object))[0]
        numbers = np.append(merged, -1)[numbers]
    if (blank := numbers < 0).any():
        if blank.sum() > max(3, len(numbers) / 10):  # more likely the later visits of the patient above
            raise CohortError(
                f"{blank.sum():,} of the {len(numbers):,} rows have no id, so it is unclear whose they are. "
                "Fill in the id on every row, also where it repeats the one above."
            )
        numbers[blank] = numbers.max() + 1 + np.arange(blank.sum())
        notify(Notice.of("blank-ids", rows=rows[blank]))
    return pd.factorize(numbers)[0]
