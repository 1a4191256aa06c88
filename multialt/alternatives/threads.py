"""Run other libraries' estimators on threads, although they share state across the whole process."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from multialt.parallel import ProcessWide


class _Generator:
    turn = threading.Condition()
    seeders = 0


@ProcessWide
@contextmanager
def borrowed_filters() -> Iterator[None]:
    """Work on a copy of the warning filters, and put the user's own back when the last thread leaves.

    scikit-learn calls `catch_warnings`, and threads that overlap in it restore each other's filters.
    """
    original = warnings.filters
    warnings.filters = list(original)
    yield
    warnings.filters = original


@contextmanager
def turn_to_fit(estimator: Any) -> Iterator[None]:
    """Wait until `estimator` can be fitted with the same result as on a single thread.

    liblinear and libsvm each have one random generator, which every fit seeds. So a fit that may draw from
    it runs alone, and those that only seed it run beside each other.
    """
    if not _holds_svm_solver(estimator):
        yield
    elif getattr(estimator, "probability", True) in (False, "deprecated"):  # a plain SVC
        with _Generator.turn:
            _Generator.seeders += 1
        try:
            yield
        finally:
            with _Generator.turn:
                _Generator.seeders -= 1
                _Generator.turn.notify_all()
    else:
        with _Generator.turn:
            _Generator.turn.wait_for(lambda: _Generator.seeders == 0)
            yield


def _holds_svm_solver(value: Any) -> bool:
    """Whether an estimator, one of its parts or a value of its search calls liblinear or libsvm."""
    if isinstance(value, str):
        return value == "liblinear"
    if isinstance(value, dict):
        return any(map(_holds_svm_solver, value.values()))
    if isinstance(value, list | tuple):
        return any(map(_holds_svm_solver, value))
    if isinstance(value, type) or not hasattr(value, "get_params"):
        return False
    if type(value).__module__.startswith("multialt."):  # ours wait for their turn themselves
        return False
    for base in type(value).__mro__:
        by_default = base.__name__ == "CalibratedClassifierCV" and value.estimator is None
        if by_default or base.__module__.startswith("sklearn.svm"):
            return True
    return _holds_svm_solver(value.get_params(deep=False))
