"""A score for scikit-learn's searches that weighs the three outcomes."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import column_or_1d

from multialt.arrays import Bools
from multialt.errors import ConfigError
from multialt.estimators.base import Estimator
from multialt.rules.base import HEALTHY, NEEDS_EXAM, OUTCOMES, SICK
from multialt.schema.labels import match_label


@dataclass(frozen=True)
class OutcomeScorer:
    """Minus the mean loss of a model's diagnoses. `outcome_scorer` describes the losses."""

    miss: float
    false_alarm: float
    exam: float

    def __call__(self, estimator: Any, X: Any, y: ArrayLike) -> float:
        model, X = _last_step(estimator, X)
        labels = column_or_1d(y)
        labelled = ~pd.isna(labels)
        diagnoses = model.diagnose(X)[labelled]
        labels = labels[labelled]
        outcomes = diagnoses["outcome"].to_numpy()
        called_sick = outcomes == OUTCOMES[SICK]
        if model.healthy is None:
            missed = called_sick & (diagnoses["diagnosis"].to_numpy() != labels)
            alarmed = np.zeros(len(labels), dtype=bool)
        else:
            healthy = _is_healthy(labels, model)
            missed = ~healthy & (outcomes == OUTCOMES[HEALTHY])
            alarmed = healthy & called_sick
        referred = outcomes == OUTCOMES[NEEDS_EXAM]
        return -float(np.mean(self.miss * missed + self.false_alarm * alarmed + self.exam * referred))


def outcome_scorer(miss: float = 5, false_alarm: float = 2, exam: float = 1) -> OutcomeScorer:
    """Make a scorer for `GridSearchCV` or `cross_val_score`: minus the mean loss, so higher is better.

    It scores what `diagnose` says of each row. The usual scorers see only `predict`, which no budget moves.
    The model may be the last step of a `Pipeline`.

    Parameters
    ----------
    miss : float, default 5
        The loss of calling a sick patient healthy. With no healthy class, of naming the wrong disease.
    false_alarm : float, default 2
        The loss of calling a healthy patient sick.
    exam : float, default 1
        The loss of needs-exam.

    Examples
    --------
    >>> import multialt
    >>> from sklearn.datasets import load_breast_cancer
    >>> from sklearn.model_selection import GridSearchCV
    >>> model = multialt.DiagnosticEnsemble(["lda"], healthy=1)
    >>> scoring = multialt.outcome_scorer(miss=5, false_alarm=2, exam=1)
    >>> search = GridSearchCV(model, {"max_missed": [0.01, 0.05]}, scoring=scoring)
    >>> search.fit(*load_breast_cancer(return_X_y=True)).best_params_
    {'max_missed': 0.05}
    """
    for name, loss in {"miss": miss, "false_alarm": false_alarm, "exam": exam}.items():
        if not 0 <= loss < math.inf:
            raise ConfigError(f"The loss '{name}' is {loss}. It must be a finite number of 0 or more.")
    return OutcomeScorer(miss, false_alarm, exam)


def _last_step(estimator: Any, X: Any) -> tuple[Any, Any]:
    """The model inside pipelines and fitted searches, and `X` as it reaches that model."""
    if isinstance(estimator, Pipeline):
        return _last_step(estimator[-1], estimator[:-1].transform(X) if len(estimator) > 1 else X)
    if hasattr(estimator, "best_estimator_"):
        return _last_step(estimator.best_estimator_, X)
    if not isinstance(estimator, Estimator):
        raise ConfigError(
            f"outcome_scorer scores diagnoses, which {type(estimator).__name__} does not give. "
            "Use it on a DiagnosticEnsemble or a SequentialDiagnosis, or on a Pipeline that ends in one."
        )
    return estimator, X


def _is_healthy(labels: Any, model: Estimator) -> Bools:
    """A label that the model never saw is a disease."""
    healthy = model.healthy if isinstance(model.healthy, list | tuple) else [model.healthy]
    codes, distinct = pd.factorize(labels)
    places = [match_label(label, distinct) for label in healthy]
    return np.isin(codes, [place for place in places if place is not None])
