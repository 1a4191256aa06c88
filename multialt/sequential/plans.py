"""The sets of tests that could be ordered next: what each would tell, and what it would cost.

One test at a time is too short a view: several weak tests may settle a case that none settles alone, and
the first test of a group pays for the others. So the open tests are ranked by what they tell for their price,
and a plan is the best few overall, the best few of one price group, or the rest of a panel that has a vote.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from multialt.arrays import Bools, Floats, Ints
from multialt.model.prices import Prices
from multialt.sequential.density import Density, whitened


@dataclass(eq=False)
class Panels:
    """The sets of tests on which the alternatives' vote is the evidence, each inside the next.

    Attributes
    ----------
    tests : ndarray of shape (n_panels, n_tests)
    gains : ndarray of shape (n_panels,)
        The variance of the evidence that each vote adds to what the density and the smaller panels give.
    """

    tests: Bools
    gains: Floats

    def complete(self, held: Bools) -> Bools:
        """Which panels each row has in hand, with the panels on the last axis."""
        return np.asarray((held[..., None, :] | ~self.tests).all(axis=-1))


class Plans(NamedTuple):
    """Plans on the second axis, for sets of results in hand on the first.

    Attributes
    ----------
    gain : ndarray of shape (n_sets, n_plans, n_classes)
        The variance of the log likelihood ratio that the plan adds, for each class against the set's anchor.
        It is also twice the mean by which the ratio moves towards the truth.
    price : ndarray of shape (n_sets, n_plans)
        Infinite for a plan that cannot be carried out.
    first : ndarray of shape (n_sets, n_plans)
        The test to order first.
    """

    gain: Floats
    price: Floats
    first: Ints


def plans_for(
    density: Density, prices: Prices, panels: Panels, held: Bools, open: Bools, gaps: Floats
) -> Plans:
    """List the plans for sets of results `held` and tests still `open`, each of shape (n_sets, n_tests).

    `gaps`, shape (n_sets, n_columns, n_classes), holds each class's conditional mean less the anchor's.
    """
    covariance, tests, sets = density.unexplained(held), density.tests, np.arange(len(held))[:, None]
    codes, columns_of = prices.group_codes, np.eye(held.shape[1])[tests]
    together = codes[:, None] == codes
    own = prices.cost - prices.shared
    fee = prices.next(held) - own
    alone = ((gaps**2).mean(axis=2) / np.maximum(covariance.diagonal(axis1=1, axis2=2), 1e-9)) @ columns_of
    alone = (alone + 1e-9) * open
    # A test bears as much of its group's fee as it gives of the group's information.
    yields = alone / (own + fee * alone / (alone @ together + 1e-300) + 1e-9 * (prices.full or 1))
    rank = np.argsort(np.argsort(-yields.astype(np.float32), axis=1, kind="stable"), axis=1)
    order = np.argsort(rank[:, tests], axis=1, kind="stable")
    covariance = covariance[sets[:, :, None], order[:, :, None], order[:, None, :]]
    back = np.argsort(order, axis=1)

    def gains(among: Bools, linked: Floats) -> Floats:
        white = whitened(linked, gaps[sets, order], among[sets, tests[order]])
        return np.asarray(columns_of.T @ white[sets, back] ** 2 * density.sharpness**2)

    def listed(members: Bools, gain: Floats, paying: Bools, possible: Bools) -> Plans:
        shares = members.astype(float)
        price = (shares @ (own + fee * paying)[:, :, None])[:, :, 0]
        first = np.where(members, rank[:, None, :], len(codes)).argmin(axis=2)
        return Plans(shares @ gain, np.where(possible, price, np.inf), first)

    up_to = (rank[:, None, :] <= rank[:, :, None]) & open[:, None, :]
    in_group, groups = up_to & together, codes[tests[order]]
    leads = in_group.sum(axis=2) == 1
    found = [
        listed(up_to, gains(open, covariance), leads, open),
        listed(in_group, gains(open, covariance * (groups[:, :, None] == groups[:, None, :])), leads, open),
    ]
    for panel, voted in zip(
        panels.tests, (~panels.complete(held) * panels.gains).cumsum(axis=1).T, strict=True
    ):
        rest = panel & ~held
        possible = rest.any(axis=1) & (open | ~rest).all(axis=1)
        leading = (in_group & rest[:, None, :]).sum(axis=2) == 1
        plan = listed(rest[:, None, :], gains(rest, covariance), leading, possible[:, None])
        found.append(plan._replace(gain=plan.gain + voted[:, None, None]))
    return Plans(*(np.concatenate(parts, axis=1) for parts in zip(*found, strict=True)))
