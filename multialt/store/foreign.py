"""Other libraries' estimators, through skops, trusting only what scikit-learn and plugins own."""

import functools
import importlib
import io
import warnings
import zipfile
from typing import Any

from multialt import registry
from multialt.errors import ModelFileError, listed
from multialt.state import PlainState
from multialt.store.archive import MOST_BYTES

_INERT = {"numpy.dtype", "collections.OrderedDict", "collections.defaultdict"}
_NOT_ESTIMATORS = {"externals", "tests", "_testing", "conftest", "datasets", "__main__"}
_COLUMN_SCORES = (
    *("chi2", "f_classif", "f_oneway", "f_regression", "r_regression"),
    *("mutual_info_classif", "mutual_info_regression"),
)
_MEASURE_ENDINGS = ("_score", "_loss", "_error")
_PLUGIN_REMEDY = "Install the plugin that registers it, or have the plugin list it under 'trusted'."
_OWN_CODE_REMEDY = "Use one of those in its place."


def pack(estimator: object) -> tuple[bytes, set[str]]:
    """Return an estimator's bytes and the top-level modules that it needs, or refuse what would not load."""
    import skops.io

    name = type(estimator).__name__
    try:
        content: bytes = skops.io.dumps(estimator)
    except Exception as error:
        raise ModelFileError(f"{name} cannot be saved: {error}. Have it export plain arrays.") from error
    module = type(estimator).__module__
    remedy = _OWN_CODE_REMEDY if module.startswith("sklearn.") else _PLUGIN_REMEDY
    types = [*_trusted_types(content, f"{name} cannot be saved: it", remedy), module]
    return content, {dotted.partition(".")[0] for dotted in types}


def unpack(content: bytes) -> Any:
    """Rebuild an estimator. Whether another version of its library reads it aright, the probe rows tell."""
    import skops.io
    from sklearn.exceptions import InconsistentVersionWarning

    with zipfile.ZipFile(io.BytesIO(content)) as inner:
        if sum(entry.file_size for entry in inner.infolist()) > min(MOST_BYTES, len(content)):
            raise ValueError("an estimator unpacks to more than multialt would have written")
    with warnings.catch_warnings(action="ignore", category=InconsistentVersionWarning):
        trusted = _trusted_types(content, "An estimator in the model file", _PLUGIN_REMEDY)
        return skops.io.loads(content, trusted=trusted)


def _trusted_types(content: bytes, subject: str, remedy: str) -> list[str]:
    import skops.io

    asked: list[str] = skops.io.get_untrusted_types(data=content)
    if refused := [dotted for dotted in asked if not _is_trusted(dotted)]:
        raise ModelFileError(
            f"{subject} holds {listed(refused)}. To be safe to open, a model file may hold only "
            f"scikit-learn's classes and scoring functions, and the types of installed kinds. {remedy}"
        )
    return asked


@functools.cache
def _scoring_functions() -> frozenset[str]:
    """The names under which skops stores scikit-learn's scores of columns and of predictions."""
    import skops.io
    from sklearn import feature_selection, metrics

    functions = [
        *(getattr(feature_selection, name) for name in _COLUMN_SCORES),
        *(getattr(metrics, name) for name in metrics.__all__ if name.endswith(_MEASURE_ENDINGS)),
        *map(metrics.get_scorer, metrics.get_scorer_names()),
    ]
    return frozenset(skops.io.get_untrusted_types(data=skops.io.dumps(functions)))


def _is_trusted(dotted: str) -> bool:
    kinds = registry.installed().kinds
    if dotted in _INERT or any(dotted in kind.trusted for kind in kinds):
        return True
    module, _, name = dotted.rpartition(".")
    owner = module.partition(".")[0]
    if owner not in {"sklearn", *(kind.module for kind in kinds)} or _NOT_ESTIMATORS & set(module.split(".")):
        return False
    found = getattr(importlib.import_module(module), name, None)
    if owner == "sklearn" and not isinstance(found, type):
        return dotted in _scoring_functions()
    # Only classes defined there: a module also holds functions, and whatever it has imported.
    defined = isinstance(found, type) and found.__module__ == module
    return defined and (owner != "multialt" or issubclass(found, PlainState))  # type: ignore[arg-type]
