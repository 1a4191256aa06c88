"""The `alternatives` list: kinds with their options, tuned values and nested blocks."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from multialt import registry
from multialt.config.checking import Place, Section, SettingError, at, checked, mapping
from multialt.schema.preparation import Scale

MOST_ALTERNATIVES = 200
MOST_VARIANTS = 500
DEFAULT_ALTERNATIVES: list[Any] = [
    "lda",
    *(
        {"kind": "kfda", "kernel": kernel, "landmarks": 500, "shareable": True}
        for kernel in ("polynomial", "gaussian", "exponential", "laplace")
    ),
    {"kind": "bayes", "shareable": True},
    "min-distance",
]


class Prepare(Section):
    """What is done to the columns before an alternative sees them, in this order."""

    scale: Scale = "power"
    """`power` standardises around a Yeo-Johnson transform, `standard` without; `none` keeps units."""
    select: Annotated[int, Field(ge=1)] | None = None
    """Keep this many columns, the best by a univariate test."""
    pca: Annotated[int, Field(ge=1)] | Annotated[float, Field(gt=0, lt=1)] | None = None
    """Keep this many principal components, or this share of the variance."""
    fisher: bool = False
    """Project on Fisher's axes."""


class Common(Section):
    """The keys that any alternative or block may have. A block hands all but `name` and `weight` down."""

    name: Annotated[str, Field(min_length=1, pattern=r"^[^.]+$")] | None = None
    """By default the kind, or `kfda-gaussian` and the like. A block needs one."""
    features: Annotated[list[str], Field(min_length=1)] | None = None
    """The only columns that it sees."""
    prepare: dict[str, Any] = {}
    """Scaling and reduction."""
    weight: Annotated[float, Field(gt=0)] = 1.0
    """The weight of its vote in its block."""
    multiclass: Literal["native", "one-vs-rest", "one-vs-one"] = "native"
    """How it handles more than two classes."""


@dataclass
class Entry:
    """One checked alternative, or a block of `members`.

    `variants` are the unfitted classifiers to choose among, each with its preparation. A block may have a
    `rule`, with its options.
    """

    name: str
    common: Common
    variants: list[tuple[Any, Prepare]] = field(default_factory=list)
    members: list["Entry"] = field(default_factory=list)
    rule: tuple[registry.Kind, dict[str, Any]] | None = None


def parse_alternatives(given: Sequence[Any] | None, rule: registry.Kind | None) -> list[Entry]:
    """Check a list of kinds, mappings, classifiers and (name, classifier) pairs, for use under `rule`."""
    return _Parser([] if rule is None else [rule]).block(
        DEFAULT_ALTERNATIVES if given is None else given, Common(), "", ()
    )


@dataclass
class _Parser:
    rules: list[registry.Kind]  # of the blocks around the entry in hand, from the outside in
    count: int = 0

    def block(self, given: object, parent: Common, prefix: str, place: Place) -> list[Entry]:
        place = (*place, "alternatives")
        if not isinstance(given, list | tuple) or not given:
            raise SettingError(place, "Expected a list of one alternative or more, such as [lda, bayes].")
        entries = [self.entry(item, parent, prefix, (*place, index)) for index, item in enumerate(given)]
        _name_after_estimators(entries, prefix)
        names = [entry.name for entry in entries]
        for index, name in enumerate(names):
            if name in names[:index]:
                raise SettingError(
                    (*place, index), f"Two alternatives are named '{name}'. Give one a 'name'."
                )
        return entries

    def entry(self, item: object, parent: Common, prefix: str, place: Place) -> Entry:
        self.count += 1
        if self.count > MOST_ALTERNATIVES:
            raise SettingError(place, f"The limit is {MOST_ALTERNATIVES} alternatives and blocks.")
        options = as_options(item)
        own = {key: options.pop(key) for key in Common.model_fields if key in options}
        common = _inherit(checked(Common, own, place), parent, place)
        prepares = _variants(Prepare, common.prepare, (*place, "prepare"))
        if len({prepare.scale for prepare in prepares}) > 1:
            raise SettingError(
                (*place, "prepare", "scale"), "It cannot be tuned. List one alternative for each."
            )
        if "alternatives" in options:
            return self.nested(options, common, prefix, place)
        name, classifiers = self.classifiers(options.pop("kind", None), options, place)
        if len(classifiers) * len(prepares) > MOST_VARIANTS:
            raise SettingError(place, f"The limit is {MOST_VARIANTS} tuned combinations.")
        return Entry(prefix + (common.name or name), common, list(itertools.product(classifiers, prepares)))

    def nested(self, options: dict[str, Any], common: Common, prefix: str, place: Place) -> Entry:
        members = options.pop("alternatives")
        rule_name = options.pop("rule", None)
        keys = ["alternatives", "rule", *Common.model_fields]
        around = self.rules
        rule = None
        if rule_name is None:
            checked(Section, options, place, keys)
        else:
            with at((*place, "rule")):
                kind = registry.installed().find("rule", rule_name)
            rule = kind, given_options(checked(kind.options, options, place, keys))
            self.rules = [*around, kind]
        if common.name is None:
            raise SettingError(place, "A nested block needs a 'name'.")
        name = prefix + common.name
        entry = Entry(name, common, members=self.block(members, common, f"{name}.", place), rule=rule)
        self.rules = around
        return entry

    def classifiers(self, kind: object, options: dict[str, Any], place: Place) -> tuple[str, list[Any]]:
        if hasattr(kind, "fit") and not isinstance(kind, type):
            checked(Common, options, place, ["kind"])
            known = registry.installed().kind_of(kind)
            name, made = known.name if known else type(kind).__name__, [kind]
        elif isinstance(kind, str):
            with at((*place, "kind")):
                found = registry.installed().find("alternative", kind)
            if found.package == "multialt":
                options = {key: _tuned_part(key, value, (*place, key)) for key, value in options.items()}
            settings = _variants(found.options, options, place, ["kind", *Common.model_fields])
            with at(place):
                name, made = kind, [found.factory(**given_options(each)) for each in settings]
        else:
            names = ", ".join(registry.installed().names("alternative"))
            raise SettingError(place, f"Expected a 'kind' ({names}), or 'alternatives' for a nested block.")
        for classifier in made:
            self.check(classifier, place)
        kernels = {_kernel_name(classifier) for classifier in made} if name == "kfda" else set()
        return f"kfda-{kernels.pop()}" if len(kernels) == 1 else name, made

    def check(self, classifier: Any, place: Place) -> None:
        with at(place):
            getattr(classifier, "check_options", lambda: None)()
        calibrating = [rule for rule in self.rules if not getattr(rule.factory, "uses_choices", False)]
        for option in getattr(classifier, "choice_options", ()) if calibrating else ():
            if getattr(classifier, option) == getattr(type(classifier), option, None):
                continue
            if calibrating[-1] is self.rules[-1]:
                raise SettingError(
                    (*place, option),
                    f"The rule '{self.rules[-1].name}' calibrates every score, which would cancel "
                    f"'{option}'. Set 'prevalence' or use 'rule: min-loss' instead, or keep it under "
                    "'rule: majority'.",
                )
            if option != "priors":  # those are in the scores
                raise SettingError(
                    (*place, option),
                    f"The outer rule '{calibrating[-1].name}' learns from held-out scores, in which "
                    f"'{option}' plays no part. Remove it, or give its block 'rule: min-loss'.",
                )


def as_options(item: object) -> dict[str, Any]:
    """An item of the list as a new mapping, whether it is one, a kind, a classifier or a named pair."""
    if isinstance(item, tuple) and len(item) == 2:
        return {"name": item[0], "kind": item[1]}
    return mapping(item, ()) if isinstance(item, Mapping) else {"kind": item}


def given_options(settings: BaseModel) -> dict[str, Any]:
    """The options that the user wrote, as checked."""
    return {name: value for name, value in settings if name in settings.model_fields_set}


def _kernel_name(discriminant: Any) -> str:
    kernel = discriminant.kernel
    if isinstance(kernel, Mapping):
        return str(kernel["kind"])
    if isinstance(kernel, str):
        return kernel
    known = registry.installed().kind_of(kernel)
    return known.name if known else type(kernel).__name__


def _name_after_estimators(entries: list[Entry], prefix: str) -> None:
    """Where several entries would be called `sklearn`, call those without a name by their classifier."""
    clashing = [entry for entry in entries if entry.name == f"{prefix}sklearn"]
    for entry in clashing if len(clashing) > 1 else ():
        if entry.common.name is None:
            estimators = dict.fromkeys(classifier.estimator for classifier, _ in entry.variants)
            entry.name = prefix + "-".join(estimators)


def _tuned_part(key: str, value: Any, place: Place) -> Any:
    """Let a plain list tune an option of a kernel or a distance, as it tunes an alternative's own."""
    if key not in ("kernel", "distance") or not isinstance(value, Mapping) or "kind" not in value:
        return value
    options = dict(value)
    name = options.pop("kind")
    if not isinstance(name, str) or not any(isinstance(each, list) for each in options.values()):
        return value
    with at((*place, "kind")):
        found = registry.installed().find("kernel" if key == "kernel" else "distance", name)
    return {
        "tune": [{"kind": name, **given_options(each)} for each in _variants(found.options, options, place)]
    }


def _inherit(own: Common, parent: Common, place: Place) -> Common:
    if parent.features and (outside := [name for name in own.features or () if name not in parent.features]):
        raise SettingError((*place, "features"), f"'{outside[0]}' is not among its block's features.")
    handed = {
        key: getattr(parent, key) for key in ("features", "multiclass") if key not in own.model_fields_set
    }
    return own.model_copy(update=handed | {"prepare": parent.prepare | own.prepare})


def _variants(
    model: type[Any], options: dict[str, Any], place: Place, others: Sequence[str] = ()
) -> list[Any]:
    """Check every combination of tuned values. A plain list is tuned too, where the option takes no list."""
    try:
        return [checked(model, each, place, others) for each in _combinations(options, place)]
    except SettingError as error:
        key = error.place[len(place)] if len(error.place) == len(place) + 1 else None
        if not isinstance(key, str) or not isinstance(options.get(key), list):
            raise
        return _variants(model, options | {key: {"tune": options[key]}}, place, others)


def _combinations(value: Any, place: Place) -> list[Any]:
    if not isinstance(value, Mapping):
        return [value]
    if set(value) == {"tune"}:
        if not isinstance(value["tune"], list) or not value["tune"]:
            raise SettingError((*place, "tune"), "Expected a list of values to try, such as {tune: [2, 3]}.")
        return value["tune"]
    each = [_combinations(inner, (*place, key)) for key, inner in value.items()]
    if math.prod(map(len, each)) > MOST_VARIANTS:
        raise SettingError(place, f"The limit is {MOST_VARIANTS} tuned combinations.")
    return [dict(zip(value, values, strict=True)) for values in itertools.product(*each)]
