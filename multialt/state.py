"""How a plugin's fitted state goes into a model file as plain data."""

from typing import Any, Self


class PlainState:
    """Mixin that saves an object's public attributes in the model file, with no pickle and no skops.

    An attribute may be None, a bool, a number, text, a numpy array, an estimator, a registered kind,
    or a list, tuple or text-keyed dict of these. Attributes whose names start with ``_`` are not saved.

    A class that a plugin registers is stored under its registered name.

    Examples
    --------
    >>> import multialt
    >>> class Threshold(multialt.PlainState):
    ...     def __init__(self, level):
    ...         self.level = level
    ...         self._cache = {}
    >>> Threshold(7.0).export_state()
    {'level': 7.0}
    """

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
