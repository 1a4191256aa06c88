"""Fit and score any scikit-learn style classifier, ours or a third party's, in one way."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from multialt.alternatives.threads import borrowed_filters, turn_to_fit
from multialt.arrays import Floats, Ints, Labels, groups_of, patient_weights
from multialt.numerics.sampling import patient_folds, splits

_FOLDS = 5
_LEAST_PROBABILITY = 1e-3  # keeps the log finite where a forest or a vote of neighbours says 0


@borrowed_filters()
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
    _score_classes_not_pairs(estimator)
    with turn_to_fit(estimator):
        estimator.fit(X.copy(), y, **extras)  # other alternatives share X
    _score_classes_not_pairs(getattr(estimator, "best_estimator_", None))  # a search may have set it again
    return None


def _score_classes_not_pairs(estimator: Any) -> None:
    """Undo ``decision_function_shape="ovo"``, which changes no prediction.

    Three classes have three pairs, so the shape of the scores would not give it away.
    """
    if hasattr(estimator, "get_params"):
        for part in (estimator, *estimator.get_params().values()):
            if getattr(part, "decision_function_shape", None) == "ovo":
                part.decision_function_shape = "ovr"


def fit_and_hold_out(estimator: Any, X: Floats, y: Labels, groups: Ints | None) -> Floats:
    """Fit `estimator`, and score each row without having learnt from its patient: in folds if need be.

    The columns follow `estimator.classes_`.
    """
    # Cloning costs as much as a small fit. With `get_params` it can wait until folds are known to be needed.
    can_wait = hasattr(estimator, "fit_held_out") and hasattr(estimator, "get_params")
    blank = estimator if can_wait else clone(estimator, safe=False)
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
    return _foreign_scores(estimator, X.copy())


@borrowed_filters()
def _foreign_scores(estimator: Any, X: Floats) -> Floats:
    if hasattr(estimator, "decision_function"):
        scores = np.asarray(estimator.decision_function(X), dtype=float)
        return scores if scores.ndim == 2 else np.column_stack([-scores / 2, scores / 2])
    if hasattr(estimator, "predict_proba"):
        return np.asarray(np.log(np.asarray(estimator.predict_proba(X), dtype=float) + _LEAST_PROBABILITY))
    return np.asarray(np.asarray(estimator.predict(X))[:, None] == estimator.classes_, dtype=float)


def keeps_rows(estimator: Any) -> bool:
    """Whether training rows can be recovered from a fitted estimator. They can unless it says otherwise."""
    return bool(getattr(estimator, "keeps_rows", True))
