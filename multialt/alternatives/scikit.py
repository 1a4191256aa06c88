"""Any of scikit-learn's own classifiers, by name."""

import functools
import inspect
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from multialt.alternatives.base import Alternative
from multialt.alternatives.scoring import class_scores, fit_estimator
from multialt.arrays import Floats, Ints, Labels
from multialt.errors import ConfigError, choices, listed


@dataclass(eq=False, repr=False)
class ScikitLearn(Alternative):
    """Run one of scikit-learn's classifiers. Nothing else can be named, so a config cannot import code.

    Parameters
    ----------
    estimator : str
        The class's name, such as ``RandomForestClassifier``.
    params : dict, optional
        Its parameters. One that is itself a classifier is written ``{estimator: name, params: {...}}``.
    random_state : int, optional
        For every classifier whose `params` give none. By default the run's seed, or 0 outside a block.
    """

    estimator: str
    params: dict[str, Any] | None = None
    random_state: Annotated[int, Field(ge=0)] | None = None

    def check_options(self) -> None:
        _build(self.estimator, self.params, self.random_state or 0)

    def learn(self, X: Floats, y: Ints, groups: Ints | None) -> None:
        self.estimator_ = _build(self.estimator, self.params, self.random_state or 0)
        fit_estimator(self.estimator_, X, self.classes_[y], groups)

    def class_scores(self, X: Floats) -> Floats:
        return class_scores(self.estimator_, X)

    def predict(self, X: ArrayLike) -> Labels:
        """The classifier's own choice."""
        rows = self._checked(X)
        return np.asarray(self.estimator_.predict(rows))


@functools.cache
def _classifiers() -> dict[str, Any]:
    from sklearn.utils import all_estimators

    found = all_estimators(type_filter="classifier")
    return {name: made for name, made in found if not name.endswith(("Chain", "OutputClassifier"))}


def _build(name: str, params: object, seed: int) -> Any:
    if name not in _classifiers():
        raise ConfigError(f"'{name}' is not a scikit-learn classifier. {choices(name, _classifiers())}")
    if not isinstance(params, dict | None):
        raise ConfigError(f"The `params` of {name} must be names with values, such as {{C: 2}}.")
    given = {key: _nested(value, seed) for key, value in (params or {}).items()}
    accepted = inspect.signature(_classifiers()[name]).parameters
    for key in given:
        if key not in accepted:
            raise ConfigError(f"{name} has no parameter '{key}'. {choices(key, accepted)}")
    if missing := [key for key, p in accepted.items() if p.default is p.empty and key not in given]:
        raise ConfigError(
            f"{name} needs {listed(missing)} under `params`. Write a classifier as {{estimator: SVC}}."
        )
    if "random_state" in accepted:
        given.setdefault("random_state", seed)
    _check_values(_classifiers()[name](**given))
    return _classifiers()[name](**given)


def _check_values(estimator: Any) -> None:
    """scikit-learn checks parameters only in `fit`, before it looks at the rows."""
    try:
        estimator.fit(np.empty((0, 0)), np.empty(0))
    except Exception as error:
        if type(error).__name__ == "InvalidParameterError":  # any other is about the empty table
            raise ConfigError(str(error)) from error


def _nested(value: Any, seed: int) -> Any:
    if isinstance(value, list):
        return [_nested(item, seed) for item in value]
    if isinstance(value, dict) and "estimator" in value and set(value) <= {"estimator", "params"}:
        return _build(str(value["estimator"]), value.get("params"), seed)
    return value
