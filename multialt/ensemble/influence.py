"""Which measurements moved a patient's evidence."""

from collections.abc import Callable

import numpy as np

from multialt.arrays import Floats, row_blocks
from multialt.ensemble.guards import Guard
from multialt.rules.ballot import Ballot

MOST_TRIED = 50
_NOTICEABLE = 0.1


def influence(values: Floats, guard: Guard, poll: Callable[[Floats], Ballot]) -> Floats:
    """The evidence less what it would be with one column at the cohort's usual value, shape as `values`.

    The evidence is for being sick or, with no healthy class, for the likeliest class. Of a wide table, only
    the `MOST_TRIED` columns in which the classes differ most are tried; the others get 0.
    """
    gaps = np.ptp(guard.profiles.typical, axis=0) / np.maximum(guard.seen[1] - guard.seen[0], 1e-300)
    tried = np.argsort(-gaps, kind="stable")[:MOST_TRIED]
    moved, copies = np.zeros(values.shape), len(tried) + 1
    for rows in row_blocks(len(values), copies * values.shape[1], 1 << 21):
        trials = np.repeat(values[rows, None, :], copies, axis=1)
        trials[:, np.arange(1, copies), tried] = guard.usual[tried]
        ballot = poll(trials.reshape(-1, values.shape[1]))
        likeliest = ballot.probabilities[::copies].argmax(axis=1)
        asked = np.repeat(likeliest, copies) if ballot.questions.healthy is None else 0
        evidence = ballot.evidence[np.arange(len(ballot.evidence)), asked].reshape(-1, copies)
        moved[rows, tried] = evidence[:, :1] - evidence[:, 1:]
    return np.where(np.isnan(values), 0.0, moved)


def in_words(moved: Floats, names: list[str], differential: bool) -> str:
    """Name the three measurements that moved one patient most."""
    ways = (
        ("against the likeliest class", "for the likeliest class")
        if differential
        else ("towards healthy", "towards sick")
    )
    strongest = [column for column in np.argsort(-np.abs(moved))[:3] if abs(moved[column]) >= _NOTICEABLE]
    named = ", ".join(f"{names[column]} ({ways[int(moved[column] > 0)]})" for column in strongest)
    return f" Moved most by: {named}." if named else " No single measurement moved it much."
