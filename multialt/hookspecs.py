"""The hooks that a plugin may implement. Each receives `register` and calls it once per name."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol

import pluggy

if TYPE_CHECKING:
    from pydantic import BaseModel

PROJECT = "multialt"
hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)


class Register(Protocol):
    """The function that a hook is given.

    Examples
    --------
    >>> import multialt
    >>> from sklearn.linear_model import RidgeClassifier
    >>> @multialt.hookimpl
    ... def multialt_register_alternatives(register: multialt.Register) -> None:
    ...     register("ridge", RidgeClassifier)
    """

    def __call__(
        self,
        name: str,
        factory: Any,
        *,
        options: "type[BaseModel] | None" = None,
        trusted: Sequence[type | str] = (),
    ) -> None:
        """Make `factory` available in YAML as `name`.

        Parameters
        ----------
        name : str
            What users write.
        factory : class
            Called with the user's options as keywords.
        options : pydantic model, optional
            Checks the options. By default they are checked against `factory`'s signature and annotations.
        trusted : sequence of types or dotted names, optional
            Types inside the fitted object, besides scikit-learn's and the plugin's own, that are safe to
            rebuild from a model file.
        """


@hookspec
def multialt_register_alternatives(register: Register) -> None:
    """Register scikit-learn style classifiers, for ``kind:``."""


@hookspec
def multialt_register_kernels(register: Register) -> None:
    """Register subclasses of `multialt.Kernel`, for ``kernel:``."""


@hookspec
def multialt_register_distances(register: Register) -> None:
    """Register subclasses of `multialt.Distance`, for ``distance:``."""


@hookspec
def multialt_register_rules(register: Register) -> None:
    """Register subclasses of `multialt.Rule`, for ``rule:``."""
