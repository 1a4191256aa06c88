"""Check one mapping of settings, and say where a mistake is and what would be valid."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from multialt.errors import ConfigError, PluginError, choices

Place = tuple[str | int, ...]
Model = TypeVar("Model", bound=BaseModel)


class Section(BaseModel):
    """A mapping in the YAML."""

    model_config = ConfigDict(
        extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False, use_attribute_docstrings=True
    )


class SettingError(ConfigError):
    """A mistake at a known place in the settings."""

    def __init__(self, place: Place, problem: str) -> None:
        super().__init__(place, problem)
        self.place, self.problem = place, problem

    def __str__(self) -> str:
        path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in self.place).lstrip(".")
        return f"{path}: {self.problem}" if path else self.problem


def mapping(given: object, place: Place) -> dict[str, Any]:
    """Return `given` as a dict; nothing at all is an empty one."""
    if given is not None and not isinstance(given, Mapping):
        raise SettingError(place, f"Expected 'key: value' lines, not {str(given)[:60]!r}.")
    return {str(key): value for key, value in (given or {}).items()}


def checked(model: type[Model], given: object, place: Place, others: Iterable[str] = ()) -> Model:
    """Validate `given`, or raise for its first mistake. `others` are further keys that are valid there."""
    values = mapping(given, place)
    valid = [field.alias or name for name, field in model.model_fields.items()]
    for key in values:
        if key not in valid and model.model_config.get("extra") != "allow":
            raise SettingError((*place, key), f"Unknown key '{key}'. {choices(key, [*valid, *others])}")
    try:
        return model.model_validate(values)
    except ValidationError as error:
        inner = error.errors()[0]["loc"][:1]
        found = [each for each in error.errors() if each["loc"][:1] == inner]
        wanted = "; or ".join(dict.fromkeys(each["msg"].removeprefix("Value error, ") for each in found))
        got = f" (got {str(found[0]['input'])[:60]!r})" if inner and found[0]["type"] != "missing" else ""
        raise SettingError((*place, *inner), f"{wanted}{got}.") from None


@contextmanager
def at(place: Place) -> Iterator[None]:
    """Pin a refusal by the registry, or by a kind's own checks, to `place`."""
    try:
        yield
    except (SettingError, PluginError):
        raise
    except (ValueError, TypeError) as error:
        raise SettingError(place, str(error)) from None
