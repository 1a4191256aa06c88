"""What a model file holds of one class, and the checks on reading it back."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

Array = np.ndarray
Number = int | float
Anything = object


@dataclass(frozen=True)
class Record:
    """The fields of a saved part, by their names in the file and their types.

    A field whose name ends in `_` is learnt: an unfitted object has none of those, and a fitted one all.

    Attributes
    ----------
    name : str or None
        In the file. None for a built-in kind, which goes by its registered name.
    attributes : dict
        The attribute that holds a field, where it has another name.
    """

    name: str | None
    cls: type[Any]
    fields: dict[str, Any]
    attributes: dict[str, str] = field(default_factory=dict)

    def state_of(self, part: object) -> dict[str, Any]:
        held = {name: self.attributes.get(name, name) for name in self.fields}
        is_fitted = any(name.endswith("_") and attribute in vars(part) for name, attribute in held.items())
        return {
            name: getattr(part, attribute, None)
            for name, attribute in held.items()
            if is_fitted or not name.endswith("_")
        }

    def rebuild(self, state: dict[str, Any]) -> Any:
        """Make the object again, or say which field is absent, unknown or of the wrong type."""
        title = self.name or self.cls.__name__
        is_fitted = any(name.endswith("_") for name in state)
        for name in state.keys() - self.fields.keys():
            raise ValueError(f"'{name}' is not a field of the part '{title}'")
        part = object.__new__(self.cls)
        for name, kind in self.fields.items():
            if name.endswith("_") and not is_fitted:
                continue
            if name not in state:
                raise ValueError(f"the part '{title}' lacks its field '{name}'")
            if not isinstance(state[name], kind):
                raise ValueError(f"the field '{name}' of the part '{title}' has the wrong type")
            vars(part)[self.attributes.get(name, name)] = state[name]
        return part
