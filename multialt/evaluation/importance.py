"""Which measurements matter: how much worse held-out probabilities get when one is shuffled."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from multialt.arrays import Floats, Ints, patient_weights, row_blocks
from multialt.evaluation.intervals import mean
from multialt.evaluation.probabilities import squared_errors
from multialt.model.fitted import FittedModel
from multialt.numerics.sampling import sample_patients

MOST_TRIED = 40
MOST_ROWS = 2_000
_MOST_ROUNDS = 5
_WORK_ROWS, _WORK_CELLS = 20_000, 1 << 22


@dataclass(eq=False)
class Shuffled:
    """Some held-out rows, and the rise in each one's Brier score as each of `names` is shuffled."""

    names: list[str]
    rises: Floats
    patients: Ints
    weights: Floats


def worth_trying(model: FittedModel, ranked: Ints) -> Ints:
    """The first of the `ranked` columns that any alternative is given."""
    offered = np.concatenate([member.preparation.columns for member in model.describe().members])
    return ranked[np.isin(ranked, offered)][:MOST_TRIED]


def shuffle_columns(
    model: FittedModel, tried: Ints, values: Floats, y: Ints, patients: Ints, part: float, seed: int
) -> Shuffled:
    """Shuffle the `tried` columns one at a time. These rows are that `part` of all the held-out rows."""
    panel = model.full_panel()
    sample = sample_patients(y, patients, max(20, round(MOST_ROWS * part)))
    sampled = np.bincount(y) / np.maximum(np.bincount(y[sample], minlength=y.max() + 1), 1)
    values, y, patients = values[sample], y[sample], patients[sample]
    healthy, random = model.questions.healthy, np.random.default_rng(seed)
    affordable = part * min(_WORK_ROWS, _WORK_CELLS / values.shape[1]) / (len(y) * len(tried))
    rounds = int(np.clip(affordable, 1, _MOST_ROUNDS))
    donors = np.concatenate([_others(len(y), random) for _ in range(rounds)])
    errors = np.empty((len(tried), rounds, len(y)))
    for block in row_blocks(len(tried), rounds * values.size, _WORK_CELLS):
        columns = tried[block]
        trials = np.tile(values, (len(columns), rounds, 1))
        trials[np.arange(len(columns)), :, columns] = values[:, columns][donors].T
        probabilities = panel.weigh(trials.reshape(-1, values.shape[1])).probabilities
        truths = np.tile(y, len(columns) * rounds)
        errors[block] = squared_errors(probabilities, truths, healthy).reshape(len(columns), rounds, -1)
    rises = errors.mean(axis=1) - squared_errors(panel.weigh(values).probabilities, y, healthy)
    names = model.schema.names
    return Shuffled([names[column] for column in tried], rises, patients, sampled[y])


def summarise_importance(parts: list[Shuffled]) -> list[dict[str, Any]]:
    """Each tried column's mean rise, the largest first. A fold that did not try it adds nothing."""
    patients = np.concatenate([part.patients for part in parts])
    weights = np.concatenate([part.weights for part in parts]) * patient_weights(patients, 0)
    rises: dict[str, Floats] = {}
    start = 0
    for part in parts:
        for name, rise in zip(part.names, part.rises, strict=True):
            rises.setdefault(name, np.zeros(len(patients)))[start : start + len(rise)] = rise
        start += len(part.patients)
    found = [{"feature": name, "brier_rise": mean(rise, weights, patients)} for name, rise in rises.items()]
    return sorted(found, key=lambda each: -each["brier_rise"]["value"])[:MOST_TRIED]  # type: ignore[index]


def _others(count: int, random: np.random.Generator) -> Ints:
    """A shuffle that leaves no row in its place, which in a small fold would hide much of the effect."""
    order, donors = random.permutation(count), np.empty(count, dtype=np.intp)
    donors[order] = np.roll(order, 1)
    return donors
