"""Kernels and distances with their options: by name, as ``{kind: name, option: value}`` or as instances."""

import copy
import dataclasses
from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import ValidationError

from multialt.errors import ConfigError, choices
from multialt.registry import installed
from multialt.state import PlainState

_EXAMPLES = {"kernel": "{kind: polynomial, degree: 2}", "distance": "{kind: minkowski, order: 3}"}


class WithOptions(PlainState):
    """Base of a part whose dataclass fields a search can reach, as in ``kernel__degree``."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The options, by name."""
        if not dataclasses.is_dataclass(self):
            return {}
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self) if field.init}

    def set_params(self, **options: Any) -> Self:
        """Change some options."""
        known = self.get_params()
        for name in options.keys() - known.keys():
            raise ConfigError(f"{type(self).__name__} has no option '{name}'. {choices(name, known)}")
        vars(self).update(options)
        return self

    def __sklearn_clone__(self) -> Self:
        return copy.deepcopy(self)


def build(family: Literal["kernel", "distance"], choice: str | Mapping[str, Any]) -> Any:
    """Make the registered kernel or distance that `choice` names, once its options are checked."""
    given = {"kind": choice} if isinstance(choice, str) else dict(choice)
    if "kind" not in given:
        raise ConfigError(f"A {family} with options needs its kind, as in {_EXAMPLES[family]}.")
    kind = installed().find(family, given.pop("kind"))
    for name in given.keys() - kind.options.model_fields.keys():
        valid = choices(name, kind.options.model_fields)
        raise ConfigError(f"The {family} '{kind.name}' has no option '{name}'. {valid}")
    try:
        return kind.factory(**dict(kind.options(**given)))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise ConfigError(f"The {family} '{kind.name}', option '{where}': {first['msg']}.") from error


def check_instance(family: Literal["kernel", "distance"], part: WithOptions) -> None:
    """Refuse the options of a registered class's instance that would be refused in YAML."""
    kind = installed().kind_of(part)
    if kind is not None and part.get_params().keys() == kind.options.model_fields.keys():
        build(family, {"kind": kind.name, **part.get_params()})
