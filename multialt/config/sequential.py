"""The `sequential` section."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, TypeAdapter, WithJsonSchema

from multialt.config.checking import Section

BoundsName = Literal["held-out", "wald", "reed", "cut-off", "closing", "modified-reed"]
EvidenceName = Literal["auto", "gaussian", "vote"]
OrderName = Literal["adaptive", "cheapest"]
MIN_CHANCE = 0.02


def _as_path(costs: object) -> object:
    """From Python, the prices may also be a table or a dict."""
    if isinstance(costs, bool | int | float | list):
        raise ValueError("Name the file of prices")
    return Path(costs) if isinstance(costs, str | os.PathLike) else costs


class Sequential(Section):
    """Order exams one at a time."""

    costs: Annotated[
        Any, AfterValidator(_as_path), WithJsonSchema(TypeAdapter(Path | None).json_schema())
    ] = None
    """The file of prices, relative to the YAML file."""
    bounds: BoundsName = "held-out"
    """`held-out` keeps the budget. `wald` and, for several diseases, `reed` are the textbook's.
    `cut-off`, `closing` and `modified-reed` force a decision."""
    evidence: EvidenceName = "auto"
    """`gaussian`, the alternatives' `vote` once a panel is in hand, or with `auto` whichever decides more."""
    order: OrderName = "adaptive"
    """`adaptive` chooses each patient's next test. `cheapest` goes by price alone."""
    min_chance: Annotated[float, Field(ge=0, le=1)] = MIN_CHANCE
    """The least chance of settling a case that is worth the full panel's price. Higher refers sooner."""
