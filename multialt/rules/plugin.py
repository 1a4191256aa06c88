"""Register the built-in decision rules through the public hook."""

from multialt.hookspecs import Register, hookimpl
from multialt.rules.budgeted_majority import BudgetedMajority
from multialt.rules.majority import Majority
from multialt.rules.min_loss import MinLoss


@hookimpl
def multialt_register_rules(register: Register) -> None:
    register("budgeted-majority", BudgetedMajority)
    register("majority", Majority)
    register("min-loss", MinLoss)
