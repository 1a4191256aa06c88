"""Which measurements moved a patient's evidence."""

import numpy as np

from multialt.arrays import Floats, row_blocks
from multialt.model.fitted import FittedModel

MOST_TRIED = 50
_NOTICEABLE = 0.1


def influence(model: FittedModel, values: Floats) -> Floats:
    """The evidence less what it would be with one column at the cohort's usual value, shape as `values`.

    The evidence is for being sick or, with no healthy class, for the likeliest class. Of a wide table, only
    the `MOST_TRIED` columns in which the classes differ most are tried; the others get 0.
    """
    tried = model.guard.telling_columns()[:MOST_TRIED]
    moved, copies = np.zeros(values.shape), len(tried) + 1
    for rows in row_blocks(len(values), copies * values.shape[1], 1 << 21):
        trials = np.repeat(values[rows, None, :], copies, axis=1)
        trials[:, np.arange(1, copies), tried] = model.guard.usual[tried]
        belief = model.weigh(trials.reshape(-1, values.shape[1]))
        likeliest = belief.probabilities[::copies].argmax(axis=1)
        asked = np.repeat(likeliest, copies) if model.questions.healthy is None else 0
        evidence = belief.evidence[np.arange(len(belief.evidence)), asked].reshape(-1, copies)
        moved[rows, tried] = evidence[:, :1] - evidence[:, 1:]
    return np.where(np.isnan(values), 0.0, moved)


def in_words(model: FittedModel, moved: Floats) -> str:
    """Name the three measurements that moved one patient most."""
    ways = (
        ("against the likeliest class", "for the likeliest class")
        if model.questions.healthy is None
        else ("towards healthy", "towards sick")
    )
    strongest = [column for column in np.argsort(-np.abs(moved))[:3] if abs(moved[column]) >= _NOTICEABLE]
    named = ", ".join(
        f"{model.schema.columns[column].title} ({ways[int(moved[column] > 0)]})" for column in strongest
    )
    return f" Moved most by: {named}." if named else " No single measurement moved it much."
