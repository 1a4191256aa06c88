"""The advice on some rows, its reasons in words, and the record of a replay."""

import functools
from dataclasses import dataclass

import numpy as np
import pandas as pd

from multialt.arrays import Bools, Floats, Ints, Labels
from multialt.ensemble.diagnoses import Judgement
from multialt.errors import listed
from multialt.rules.base import HEALTHY, NEEDS_EXAM
from multialt.sequential.bounds import Standing
from multialt.sequential.policy import NO_TEST, Policy, Step

NOT_ASKED = "not-asked"


@dataclass(eq=False)
class Advice:
    """One step for some rows, guards included. `held` and `open` have the shape (n_rows, n_tests)."""

    judgement: Judgement
    step: Step
    forced: Bools
    held: Bools
    open: Bools


@dataclass(eq=False)
class Replay:
    """The paths of patients whose results were revealed only as they were advised.

    Attributes
    ----------
    tests : ndarray of shape (n_rows, n_steps)
        The columns in the order in which they were ordered, then -1. Those already known are not among them.
    cost : ndarray of shape (n_rows,)
    evidence, low, high, spent, worth : ndarray of shape (n_rows, n_steps + 1)
        Before the first test and after each, then NaN: the evidence and its bounds as in
        `SequentialDiagnosis.progress`, the spending so far, and the highest `min_chance` that would go on.
    judgement : Judgement
    diagnoses : DataFrame
        What `diagnose` says at the end of each path.
    """

    tests: Ints
    cost: Floats
    evidence: Floats
    low: Floats
    high: Floats
    spent: Floats
    worth: Floats
    judgement: Judgement
    diagnoses: pd.DataFrame


def between_bounds(policy: Policy, standing: Standing) -> tuple[Floats, Floats, Floats]:
    """The evidence of being sick, and its bounds.

    With no healthy class: how far the second-best class is from being ruled out, which it is below 0.
    """
    low, high = policy.bounds.at(standing)
    if policy.questions.healthy is not None:
        return standing.evidence[:, 0], low[:, 0], high
    return np.sort(standing.evidence - low, axis=1)[:, -2], np.zeros(len(low)), np.full(len(low), np.inf)


def reasons(advice: Advice, policy: Policy) -> Labels:
    """Say why each row is decided, goes on, or is referred, as if no guard had a doubt."""
    questions, decision, tests = policy.questions, advice.judgement.decision, advice.step.test
    prices = np.where(tests == NO_TEST, 0, policy.prices.next(advice.held)[np.arange(len(tests)), tests])

    @functools.cache
    def reason(
        outcome: int, count: int, test: int, price: float, more: bool, forced: bool, *left: bool
    ) -> str:
        evidence = f"The evidence of {count} result{'s' * (count != 1)}"
        if outcome == HEALTHY:
            text = f"{evidence} clears the patient."
        elif outcome != NEEDS_EXAM:
            text = (
                f"{evidence} {'leaves one class' if questions.healthy is None else 'finds the patient sick'}."
            )
        else:
            text = f"{evidence} does not settle the case. " if count else "No result is in hand. "
            if test != NO_TEST:
                text += f"Measure {policy.prices.names[test]} next, at a price of {price:.10g}."
            else:
                text += f"No test {'that is left is likely to settle it' if more else 'is left to order'}."
        if forced:
            text = f"Forced, outside the error budget: {text[0].lower()}{text[1:]}"
        if len(questions.diseases) == 1 or outcome == HEALTHY or sum(left) == 1 or not count:
            return text
        diseases = listed(questions.classes[index] for index in questions.diseases if left[index])
        return f"{text} Not ruled out: {diseases}." if diseases else f"{text} No known disease fits."

    facts = decision.outcomes, advice.held.sum(axis=1), tests, prices, advice.open.any(axis=1), advice.forced
    rows = zip(*(each.tolist() for each in facts), *decision.candidates.T.tolist(), strict=True)
    return np.array([reason(*row) for row in rows], dtype=object)
