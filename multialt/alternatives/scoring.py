"""Fit and score any scikit-learn style classifier, ours or a third party's, in one way."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from multialt.arrays import Floats, Ints, Labels, fixed_generator, patient_weights

_FOLDS = 5
_LEAST_PROBABILITY = 1e-3  # keeps the log finite where a forest or a vote of neighbours says 0


def fit_estimator(estimator: Any, X: Floats, y: Labels, groups: Ints | None) -> Floats | None:
    """Fit `estimator`, and return its held-out class scores if it has a fast way to them."""
    if hasattr(estimator, "fit_held_out"):
        held_out: Floats | None = estimator.fit_held_out(X, y, groups)
        return held_out
    extras: dict[str, Any] = {}
    if groups is not None and has_fit_parameter(estimator, "groups"):
        extras["groups"] = groups
    elif groups is not None and has_fit_parameter(estimator, "sample_weight"):
        extras["sample_weight"] = patient_weights(groups, len(y))
    estimator.fit(X.copy(), y, **extras)  # other alternatives share X
    return None


def fit_and_hold_out(estimator: Any, X: Floats, y: Labels, groups: Ints | None) -> Floats:
    """Fit `estimator`, and score each row without having learnt from its patient: in folds if need be.

    The columns follow `estimator.classes_`.
    """
    blank = clone(estimator, safe=False)
    held_out = fit_estimator(estimator, X, y, groups)
    if held_out is not None:
        return held_out
    classes = pd.Index(estimator.classes_)
    scores = np.empty((len(y), len(classes)))
    for train, test in splits(patient_folds(y, groups, _FOLDS)):
        fitted = clone(blank, safe=False)
        fit_estimator(fitted, X[train], y[train], groups_of(groups, train))
        known = class_scores(fitted, X[test])
        scores[test] = known.min(axis=1, keepdims=True)  # for a class that this fold never saw
        scores[np.ix_(test, classes.get_indexer(fitted.classes_))] = known
    return scores


def class_scores(estimator: Any, X: Floats) -> Floats:
    """Score rows, one column for each of `estimator.classes_`, by the finest means that it offers."""
    if hasattr(estimator, "class_scores"):
        return np.asarray(estimator.class_scores(X))
    X = X.copy()
    if hasattr(estimator, "decision_function"):
        scores = np.asarray(estimator.decision_function(X), dtype=float)
        return scores if scores.ndim == 2 else np.column_stack([-scores / 2, scores / 2])
    if hasattr(estimator, "predict_proba"):
        return np.asarray(np.log(np.asarray(estimator.predict_proba(X), dtype=float) + _LEAST_PROBABILITY))
    return np.asarray(np.asarray(estimator.predict(X))[:, None] == estimator.classes_, dtype=float)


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


def groups_of(groups: Ints | None, rows: Ints) -> Ints | None:
    """Number the patients of some rows from 0 again."""
    return None if groups is None else pd.factorize(groups[rows])[0]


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
