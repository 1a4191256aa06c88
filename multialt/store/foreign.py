"""Other libraries' estimators, through skops, trusting only scikit-learn's types and plugins' own."""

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


def pack(estimator: object) -> tuple[bytes, set[str]]:
    """Return an estimator's bytes and the top-level modules that it needs, or refuse what would not load."""
    import skops.io

    name = type(estimator).__name__
    try:
        content: bytes = skops.io.dumps(estimator)
    except Exception as error:
        raise ModelFileError(f"{name} cannot be saved: {error}. Have it export plain arrays.") from error
    types = [*_trusted_types(content, f"{name} cannot be saved: it"), type(estimator).__module__]
    return content, {dotted.partition(".")[0] for dotted in types}


def unpack(content: bytes) -> Any:
    """Rebuild an estimator. Whether another version of its library reads it aright, the probe rows tell."""
    import skops.io
    from sklearn.exceptions import InconsistentVersionWarning

    with zipfile.ZipFile(io.BytesIO(content)) as inner:
        if sum(entry.file_size for entry in inner.infolist()) > min(MOST_BYTES, len(content)):
            raise ValueError("an estimator unpacks to more than multialt would have written")
    with warnings.catch_warnings(action="ignore", category=InconsistentVersionWarning):
        return skops.io.loads(content, trusted=_trusted_types(content, "An estimator in the model file"))


def _trusted_types(content: bytes, subject: str) -> list[str]:
    import skops.io

    asked: list[str] = skops.io.get_untrusted_types(data=content)
    if refused := [dotted for dotted in asked if not _is_trusted(dotted)]:
        raise ModelFileError(
            f"{subject} holds {listed(refused)}, which no installed plugin owns or declares. "
            "Install the plugin that registers it, or have the plugin list it under 'trusted'."
        )
    return asked


def _is_trusted(dotted: str) -> bool:
    kinds = registry.installed().kinds
    if dotted in _INERT or any(dotted in kind.trusted for kind in kinds):
        return True
    module, _, name = dotted.rpartition(".")
    owner = module.partition(".")[0]
    if owner not in {"sklearn", *(kind.module for kind in kinds)} or _NOT_ESTIMATORS & set(module.split(".")):
        return False
    # Only classes defined there: a module also holds functions, and whatever it has imported.
    found = getattr(importlib.import_module(module), name, None)
    defined = isinstance(found, type) and found.__module__ == module
    return defined and (owner != "multialt" or issubclass(found, PlainState))  # type: ignore[arg-type]
