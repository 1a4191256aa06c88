"""The `sequential` section."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from multialt.config.checking import Section

BoundsName = Literal["held-out", "wald", "cut-off", "closing"]
EvidenceName = Literal["auto", "gaussian", "vote"]
OrderName = Literal["adaptive", "cheapest"]
MIN_CHANCE = 0.02


class Sequential(Section):
    """Order exams one at a time."""

    costs: Path | None = None
    """The file of prices, relative to the YAML file."""
    bounds: BoundsName = "held-out"
    """`held-out` keeps the budget. `wald` is the textbook's; `cut-off` and `closing` force a decision."""
    evidence: EvidenceName = "auto"
    """`gaussian`, the alternatives' `vote` once a panel is in hand, or with `auto` whichever decides more."""
    order: OrderName = "adaptive"
    """`adaptive` chooses each patient's next test. `cheapest` goes by price alone."""
    min_chance: Annotated[float, Field(ge=0, le=1)] = MIN_CHANCE
    """The least chance of settling a case that is worth the full panel's price. Higher refers sooner."""
