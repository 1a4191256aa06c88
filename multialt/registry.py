"""Find alternatives, kernels, distances and rules by entry point, built-in and third-party alike."""

import functools
import inspect
import typing
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Literal

import pluggy
from pydantic import BaseModel, ConfigDict, create_model

from multialt import hookspecs
from multialt.errors import ConfigError, PluginError, choices, listed

Family = Literal["alternative", "kernel", "distance", "rule"]
FAMILIES: tuple[Family, ...] = typing.get_args(Family)


@dataclass(frozen=True, eq=False)
class Kind:
    """One registered name, and the package that it comes from."""

    family: Family
    name: str
    factory: Any
    package: str
    version: str
    module: str
    trusted: tuple[str, ...]
    declared_options: type[BaseModel] | None

    @functools.cached_property
    def options(self) -> type[BaseModel]:
        """The model that checks this kind's options."""
        return self.declared_options or _options_from_signature(self.name, self.factory)


class Registry:
    """Everything that the given entry points register. A broken plugin costs only its own names."""

    def __init__(self, points: Iterable[EntryPoint]) -> None:
        self.kinds: list[Kind] = []
        self.failures: list[str] = []
        for point in points:
            package, version = (point.dist.name, point.dist.version) if point.dist else (point.name, "")
            try:
                self.kinds += _kinds_of(point, package, version)
            except (Exception, SystemExit) as error:
                self.failures.append(
                    f"The plugin {package} ({point.value}) failed to load: {type(error).__name__}: {error}"
                )

    def names(self, family: Family) -> list[str]:
        return sorted({kind.name for kind in self.kinds if kind.family == family})

    def find(self, family: Family, name: str) -> Kind:
        """Return the one kind of that name, or raise an error that says why there is none."""
        found = [kind for kind in self.kinds if kind.name == name and kind.family == family]
        if len(found) > 1:
            packages = listed(kind.package for kind in found)
            raise PluginError(f"The {family} '{name}' is registered twice, by {packages}. Uninstall one.")
        if not found:
            unknown = f"Unknown {family} '{name}'. {choices(name, self.names(family))}"
            if self.failures:
                raise PluginError(" ".join([unknown, "It may belong to a broken plugin.", *self.failures]))
            raise ConfigError(unknown)
        return found[0]

    def kind_of(self, instance: object) -> Kind | None:
        """Return the kind whose class made `instance`, if one did."""
        return next((kind for kind in self.kinds if kind.factory is type(instance)), None)


@functools.cache
def installed() -> Registry:
    """Return the registry of the installed packages."""
    return Registry(sorted(entry_points(group=hookspecs.PROJECT), key=lambda point: point.value))


def _kinds_of(point: EntryPoint, package: str, version: str) -> list[Kind]:
    manager = pluggy.PluginManager(hookspecs.PROJECT)
    manager.add_hookspecs(hookspecs)
    manager.register(point.load(), name=point.name)
    manager.check_pending()
    module = point.module.partition(".")[0]
    kinds = []

    def register(
        family: Family,
        name: str,
        factory: Any,
        *,
        options: type[BaseModel] | None = None,
        trusted: Sequence[type | str] = (),
    ) -> None:
        if not isinstance(name, str) or not callable(factory):
            raise TypeError(f"register takes a name and a class, not {name!r} and {factory!r}")
        names = tuple(t if isinstance(t, str) else f"{t.__module__}.{t.__name__}" for t in trusted)
        kinds.append(Kind(family, name, factory, package, version, module, names, options))

    for family in FAMILIES:
        getattr(manager.hook, f"multialt_register_{family}s")(register=functools.partial(register, family))
    return kinds


def _options_from_signature(name: str, factory: Any) -> type[BaseModel]:
    try:
        parameters = inspect.signature(factory, eval_str=True).parameters.values()
    except NameError:  # annotations that only a type checker can resolve
        parameters = inspect.signature(factory).parameters.values()
    fields: dict[str, Any] = {
        p.name: (
            Any if p.annotation is p.empty or isinstance(p.annotation, str) else p.annotation,
            ... if p.default is p.empty else p.default,
        )
        for p in parameters
        if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
    }
    settings = ConfigDict(extra="forbid", arbitrary_types_allowed=True, allow_inf_nan=False)
    return create_model(name, __config__=settings, **fields)
