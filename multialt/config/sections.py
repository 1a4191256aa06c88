"""The sections of a configuration."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, ConfigDict, Field, WithJsonSchema, model_validator

from multialt import registry
from multialt.cohort.dictionary import Entry
from multialt.config.checking import Section, at, checked
from multialt.config.entries import given_options
from multialt.schema.schema import Role

Names = Annotated[
    list[str], BeforeValidator(lambda given: given if isinstance(given, list | tuple) else [given])
]
Weights = Literal["auto", "given", "learned"]
DEFAULT_RULE = "budgeted-majority"
_ROLE_OR_ENTRY = {"anyOf": [{"enum": list(get_args(Role))}, Entry.model_json_schema()]}
Label = bool | int | float | str


def _one_or_several(given: object) -> object:
    return next(iter(given), None) if isinstance(given, list | tuple) and len(given) < 2 else given


class Data(Section):
    """The cohort, and what its columns mean."""

    path: Path | None = None
    """The cohort's file, relative to the YAML file."""
    target: str | None = None
    """The column that holds the true class."""
    healthy: Annotated[Label | list[Label] | None, BeforeValidator(_one_or_several)] = None
    """The label of the healthy class, or a list of labels that are all healthy. Every other is a disease."""
    differential: bool = False
    """No class is healthy: tell the diseases apart."""
    id: str | None = None
    """The column that identifies a patient. Rows that share a value are held out together."""
    site: str | None = None
    """The column that names a hospital or plant. Evaluation then holds out one site at a time."""
    time: str | None = None
    """The column that orders the rows. Evaluation then judges later rows by earlier ones."""
    subject: Literal["patient", "machine"] = "patient"
    """What a row is of. It chooses the words of the reasons, the report and the page."""
    compare: Names = []
    """Existing scores or single tests to compare the model with. They do not vote."""
    subgroups: Names = []
    """Columns to report the error rates by. By default, the small categorical ones."""
    ignore: Names = []
    """Columns never to learn from."""
    columns: dict[str, Annotated[Any, WithJsonSchema(_ROLE_OR_ENTRY)]] = {}
    """A column's role, where the guess is wrong; or its `role`, `label`, `unit` and `missing` codes."""
    ranges: dict[str, tuple[float | None, float | None]] = {}
    """A column's plausible `[low, high]`. A patient outside it is referred. `null` keeps the learnt end."""
    prevalence: Annotated[float, Field(gt=0, lt=1)] | None = None
    """The share of sick patients where the model will be used. By default, the cohort's."""
    sheet: str | None = None
    """The sheet of a workbook. By default, the one that names the target."""
    encoding: str | None = None
    """The encoding of a text file. By default it is detected."""
    header: bool = True
    """`false` if the file has no header; its columns are then named 1, 2, 3."""

    @property
    def healthy_class(self) -> Label | None:
        """The healthy class of the cohort as it is read. Several labels go by the name of the first."""
        return self.healthy[0] if isinstance(self.healthy, list) else self.healthy

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.healthy is not None and self.differential:
            raise ValueError("Give 'healthy' or 'differential', not both")
        if self.prevalence is not None and self.differential:
            raise ValueError("'prevalence' is the share of the sick, so it needs a healthy class")
        for name, (low, high) in self.ranges.items():
            if low is not None and high is not None and low > high:
                raise ValueError(f"The range of '{name}' must be [low, high]")
        return self


class Decision(Section):
    """How votes become an outcome. Other keys are the rule's options."""

    model_config = ConfigDict(extra="allow")

    rule: str = DEFAULT_RULE
    """`budgeted-majority`, `majority`, `min-loss`, or a plugin's."""
    weights: Weights = "auto"
    """`given` is each entry's `weight`, so equal by default. `learned` shifts weight to the better voters.
    `auto` is `learned` for the standard vote under a rule that weighs evidence, and `given` otherwise."""
    cutoffs_by: str | None = None
    """A categorical column in each of whose subgroups the budget is to hold."""

    def rule_and_options(self) -> tuple[registry.Kind, dict[str, Any]]:
        """Find the rule, and check its options."""
        with at(("decision", "rule")):
            kind = registry.installed().find("rule", self.rule)
        return kind, given_options(
            checked(kind.options, self.model_extra, ("decision",), Decision.model_fields)
        )


class Evaluation(Section):
    """Cross-validation."""

    folds: Annotated[int, Field(ge=2, le=1000)] = 5
    """Raised or lowered where the cohort needs it, with a notice."""
    repeats: Annotated[int, Field(ge=1, le=100)] = 1
    """How many times the folds are drawn."""
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    """Seeds the folds, the intervals and any alternative that draws random numbers."""
