"""The errors that a user can put right. Each message names the cause and the remedy."""

import difflib
import importlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import ModuleType

_MOST_LISTED = 20


class MultialtError(ValueError):
    """A mistake in what multialt was given. The command line shows it and exits with status 2.

    Examples
    --------
    >>> import multialt
    >>> try:
    ...     multialt.load("absent.multialt")
    ... except multialt.MultialtError as error:
    ...     print(error)
    Cannot read absent.multialt: No such file or directory.
    """


class CohortError(MultialtError):
    """A table cannot be read, or cannot be learnt from."""


class ConfigError(MultialtError):
    """A setting is unknown, invalid or in conflict with another."""


class PluginError(MultialtError):
    """A plugin is missing, broken or ambiguous, or an alternative failed."""


class ModelFileError(MultialtError):
    """A model cannot be saved, or a model file cannot be opened."""


class OutputError(MultialtError):
    """A result cannot be written where it was asked for."""


@contextmanager
def blaming(culprit: str) -> Iterator[None]:
    """Report any failure under the name of the alternative or rule that was at work."""
    try:
        yield
    except MultialtError as error:
        raise PluginError(f"{culprit}: {error}") from error
    except MemoryError:
        raise
    except Exception as error:
        raise PluginError(f"{culprit} failed: {type(error).__name__}: {error}") from error


def listed(names: Iterable[object], most: int = _MOST_LISTED) -> str:
    """Join names for a message, cutting a long list short."""
    texts = [str(name) for name in names]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def choices(given: object, valid: Iterable[object]) -> str:
    """Word the remedy for an unknown name: the nearest valid one, then all of them."""
    names = [str(name) for name in valid]
    nearest = difflib.get_close_matches(str(given), names, n=1)
    hint = f"Did you mean '{nearest[0]}'? " if nearest else ""
    return f"{hint}Valid choices: {listed(names) or 'none'}."


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install the extra that brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MultialtError(
            f"This needs the '{extra}' extra ({module} is not installed). "
            f'In a clone of multialt, run: pip install ".[{extra}]"'
        ) from error
