"""Fitted state as plain data, which is what a model file holds."""

from typing import Any, Self

PARTS: dict[str, type["PlainState"]] = {}


class PlainState:
    """Mixin that saves an object's public attributes in the model file, with no pickle and no skops.

    An attribute may be None, a bool, a number, text, a numpy array, an estimator, another `PlainState`,
    or a list, tuple or text-keyed dict of these. Attributes whose names start with ``_`` are not saved.

    A class that a plugin registers is stored under its registered name. One of multialt's own parts names
    itself instead: ``class Preparation(PlainState, part="preparation")``. Those names and the attributes'
    names are the file format.
    """

    def __init_subclass__(cls, part: str | None = None, **options: Any) -> None:
        super().__init_subclass__(**options)
        if part is not None:
            PARTS[part] = cls

    def export_state(self) -> dict[str, Any]:
        """Return everything that `from_state` needs, options included."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """Rebuild an object from what `export_state` returned."""
        for name in state:
            if name.startswith("_") or callable(getattr(cls, name, None)):
                raise ValueError(f"'{name}' is not state of {cls.__name__}")
        restored = cls.__new__(cls)
        vars(restored).update(state)
        return restored
