"""The advice on some rows, and its reasons in words."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from multialt.arrays import Bools, Floats, Labels
from multialt.model.diagnoses import not_ruled_out
from multialt.model.judgement import Judgement
from multialt.notices.subjects import in_words_of
from multialt.rules.base import HEALTHY, NEEDS_EXAM
from multialt.schema.schema import Column
from multialt.sequential.bounds import Standing
from multialt.sequential.policy import NO_TEST, Policy, Step

NOT_ASKED = "not-asked"


@dataclass(eq=False)
class Advice(Judgement):
    """One step for some rows. `held` and `open` have the shape (n_rows, n_tests); `votes` asks the panels."""

    tests: Sequence[Column]
    policy: Policy
    step: Step
    forced: Bools
    held: Bools
    open: Bools
    votes: Callable[[], dict[str, Labels]]

    def next_prices(self) -> Floats:
        """The price of each row's next exam, or NaN."""
        tests = self.step.test
        return np.where(
            tests == NO_TEST, np.nan, self.policy.prices.next(self.held)[np.arange(len(tests)), tests]
        )

    def reasons(self, subject: str = "patient") -> Labels:
        facts = (
            self.decision.outcomes,
            self.held.sum(axis=1),
            self.step.test,
            np.nan_to_num(self.next_prices()),
            self.open.any(axis=1),
            self.forced,
            *self.decision.candidates.T,
        )
        reason = functools.cache(functools.partial(self._reason, subject))
        return np.array(
            [reason(*row) for row in zip(*(each.tolist() for each in facts), strict=True)], dtype=object
        )

    def further_columns(self) -> dict[str, Labels]:
        columns = self.votes()
        if self.policy.bounds.forces:
            columns["forced"] = self.forced
        columns["next_exam"] = np.array([*self.policy.prices.names, None], dtype=object)[self.step.test]
        return columns

    def _reason(
        self,
        subject: str,
        outcome: int,
        count: int,
        test: int,
        price: float,
        more: bool,
        forced: bool,
        *left: bool,
    ) -> str:
        evidence = f"The evidence of {count} {'result' if count == 1 else 'results'}"
        if outcome == HEALTHY:
            text = in_words_of(subject, f"{evidence} clears the patient.")
        elif outcome != NEEDS_EXAM:
            finding = "leaves one class" if self.questions.healthy is None else "finds the patient sick"
            text = in_words_of(subject, f"{evidence} {finding}.")
        else:
            text = f"{evidence} does not settle the case. " if count else "No result is in hand. "
            if test != NO_TEST:
                text += f"Measure {self.tests[test].title} next, at a price of {price:.10g}."
            else:
                text += f"No test {'that is left is likely to settle it' if more else 'is left to order'}."
        if forced:
            text = f"Forced, outside the error budget: {text[0].lower()}{text[1:]}"
        return text + not_ruled_out(self.questions, outcome, left, subject) if count else text


def between_bounds(policy: Policy, standing: Standing) -> tuple[Floats, Floats, Floats]:
    """The evidence of being sick, and its bounds.

    With no healthy class: how far the second-best class is from being ruled out, which it is below 0.
    """
    low, high = policy.bounds.at(standing)
    if policy.questions.healthy is not None:
        return standing.evidence[:, 0], low[:, 0], high
    return np.sort(standing.evidence - low, axis=1)[:, -2], np.zeros(len(low)), np.full(len(low), np.inf)
