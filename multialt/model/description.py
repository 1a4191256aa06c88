"""What a fitted model says of itself, for the terminal, the report and the page."""

from dataclasses import dataclass
from typing import Any, Protocol

from multialt.arrays import Floats
from multialt.model.prices import Prices
from multialt.rules.budget import Budget
from multialt.rules.electorate import Electorate
from multialt.schema.preparation import Preparation


@dataclass(frozen=True)
class Exams:
    """How tests are ordered one at a time. `bounds` and `min_chance` are the settings of those names.

    `panels` counts the tests of each panel on which the alternatives vote. There may be none.
    """

    prices: Prices
    bounds: str
    min_chance: float
    cheapest_first: bool
    panels: list[int]


class Curve(Protocol):
    """evidence = slope · asinh((score − centre) / scale) + offset."""

    centre: Floats
    scale: Floats
    slope: Floats
    offset: Floats


@dataclass(frozen=True)
class Member:
    """One fitted alternative, and what is done to the columns before it sees them."""

    name: str
    estimator: Any
    preparation: Preparation


@dataclass(frozen=True)
class Description:
    """How a model decides.

    Attributes
    ----------
    rule : str
    rule_options : dict
        Its options other than the budget.
    budget : Budget or None
        None if the rule keeps none.
    promises : list of dict
        As `BudgetedMajority.promises_`.
    cutoffs : (ndarray, ndarray) or None
        The low and the high ones, as in `BudgetedMajority`, if they are the same whatever has been measured.
    cutoffs_by : str or None
    prevalence : float or None
        The share of the sick that probabilities assume.
    electorate : Electorate
    learns_weights : bool
    members : list of Member
    calibration, pooling : Curve
        From each member's score to its evidence, and from their mean to the log likelihood ratio.
    block_rules : dict
        The rule of each nested block that has its own, by the block's name.
    exams : Exams or None
        None if every test is expected to be in hand.
    """

    rule: str
    rule_options: dict[str, Any]
    budget: Budget | None
    promises: list[dict[str, Any]]
    cutoffs: tuple[Floats, Floats] | None
    cutoffs_by: str | None
    prevalence: float | None
    electorate: Electorate
    learns_weights: bool
    members: list[Member]
    calibration: Curve
    pooling: Curve
    block_rules: dict[str, str]
    exams: Exams | None = None
