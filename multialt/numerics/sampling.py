"""Draw folds and samples of whole patients, the same on every call."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from multialt.arrays import Ints, Labels, fixed_generator


def patient_folds(y: Labels, groups: Ints | None, folds: int, seed: int = 0) -> Ints:
    """Give each row a fold, keeping a patient's rows together and dealing each class out evenly.

    A patient with several labels counts under the rarest. Renaming labels or patients changes nothing.
    There are fewer folds than asked for only if there are fewer patients.
    """
    codes = pd.factorize(y)[0]
    patients = np.arange(len(codes)) if groups is None else pd.factorize(groups)[0]
    rarity = np.argsort(np.argsort(np.bincount(codes), kind="stable"))
    stratum = np.full(patients.max() + 1, len(rarity))
    np.minimum.at(stratum, patients, rarity[codes])
    shuffled = np.random.default_rng(seed).permutation(len(stratum))
    dealt = shuffled[np.argsort(stratum[shuffled], kind="stable")]
    fold = np.empty(len(stratum), dtype=np.intp)
    fold[dealt] = np.arange(len(dealt)) % folds
    return fold[patients]


def splits(fold: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Yield the training and the held-out rows of each fold."""
    for number in range(fold.max() + 1):
        yield np.flatnonzero(fold != number), np.flatnonzero(fold == number)


def sample_patients(y: Labels, groups: Ints | None, rows: int) -> Ints:
    """Pick whole patients up to about `rows` rows, the same on every call, keeping rare classes whole."""
    if len(y) <= rows:
        return np.arange(len(y))
    codes = pd.factorize(y)[0]
    counts = np.bincount(codes)
    share = np.maximum(rows / len(y), np.minimum(1.0, rows / (4 * len(counts)) / counts))
    patients = np.arange(len(y)) if groups is None else groups
    chance = np.zeros(patients.max() + 1)
    np.maximum.at(chance, patients, share[codes])
    drawn = fixed_generator().random(len(chance)) < chance
    drawn[patients[np.unique(codes, return_index=True)[1]]] = True
    return np.flatnonzero(drawn[patients])
