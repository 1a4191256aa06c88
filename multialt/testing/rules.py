"""The conformance suite for decision rules."""

import copy
import pickle
import warnings
from dataclasses import dataclass

import numpy as np

from multialt.arrays import Floats, Ints
from multialt.ensemble.model import EnsembleModel
from multialt.ensemble.panel import Panel
from multialt.errors import MultialtError
from multialt.estimators.ensemble import DiagnosticEnsemble
from multialt.notices import Notice
from multialt.rules.ballot import Ballot
from multialt.rules.base import HEALTHY, NEEDS_EXAM, OUTCOMES, SICK, Decision, Rule
from multialt.store.codec import Decoder, Encoder
from multialt.testing.suite import LEAST_ACCURACY, easy_cohort, failures, report, require

_ROWS = 240
_ALONE = 40
_HARD = 1.6  # noise that makes the classes overlap, so that every outcome occurs


def check_rule(rule: Rule, *, saving: bool = True) -> None:
    """Check that a rule can be trusted with the decision, on the ballots of small made-up cohorts.

    Its decisions must be well formed, not contradict their own candidates, and be mostly right. It must leave
    the ballot alone; decide each row by itself; repeat exactly; forget an earlier fit; handle a cohort with
    no healthy class, or refuse it with a `MultialtError`; and decide alike after save and load.

    Parameters
    ----------
    rule : Rule
        An unfitted instance, which is not changed.
    saving : bool
        False leaves out the model file, for a class that no installed plugin registers yet.

    Raises
    ------
    AssertionError
        With one line for each check that failed.
    """
    checks = {
        "learning": _is_mostly_right,
        "input": _keeps_input,
        "batches": _decides_rows_alone,
        "repeating": _repeats,
        "no healthy class": _decides_or_refuses_a_differential,
    }
    if saving:
        checks["saving"] = _survives_saving
    report(rule, failures({"decisions": _decides}, rule) or failures(checks, rule))


@dataclass
class _Case:
    """A vote that was fitted under a built-in rule, and new rows with their classes."""

    panel: Panel
    rows: Floats
    y: Ints

    @classmethod
    def made_up(
        cls, rule: Rule, classes: int, noise: float = _HARD, seed: int = 0, healthy: str | None = "healthy"
    ) -> "_Case":
        X, labels = easy_cohort(2 * _ROWS, classes, seed)
        X += noise * np.random.default_rng(seed + 1).normal(size=X.shape)
        estimator = DiagnosticEnsemble(
            ["lda", "bayes", "min-distance", "least-squares", "knn"],
            healthy=healthy,
            differential=healthy is None,
            rule="majority" if rule.uses_choices else "min-loss",
        )
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # about the made-up cohort
            model = estimator.fit(X[:_ROWS], labels[:_ROWS]).model_
        assert isinstance(model, EnsembleModel)
        return cls(model.panel, X[_ROWS:], np.searchsorted(model.classes, labels[_ROWS:]))

    def ballot(self) -> Ballot:
        return self.panel.ballot(self.rows)

    def fitted(self, rule: Rule) -> Rule:
        fitted = copy.deepcopy(rule)
        said = fitted.fit(*copy.deepcopy(self.panel.held_out_rows())) or []
        is_worded = not isinstance(said, str) and all(isinstance(each, str | Notice) for each in said)
        require(is_worded, "`fit` must return a list of warnings as text, which may be empty.")
        return fitted


def _decision(fitted: Rule, ballot: Ballot) -> Decision:
    decision = fitted.decide(ballot)
    require(isinstance(decision, Decision), "`decide` must return a multialt.Decision.")
    try:
        return decision.checked(ballot)
    except ValueError as error:
        require(False, f"{error}.")
        raise


def _alike(first: Decision, second: Decision) -> bool:
    return bool((first.outcomes == second.outcomes).all() and (first.candidates == second.candidates).all())


def _decides(rule: Rule) -> None:
    require(isinstance(rule, Rule), "it is not an instance of a subclass of multialt.Rule.")
    for classes in (2, 3):
        case = _Case.made_up(rule, classes)
        fitted, ballot = case.fitted(rule), case.ballot()
        decision = _decision(fitted, ballot)
        votes = (len(case.rows), len(ballot.electorate.names))
        require(
            decision.votes is None or decision.votes.shape == votes, f"its votes must have the shape {votes}."
        )
        grounds = [fitted.grounds(outcome) for outcome in range(len(OUTCOMES))]
        require(all(isinstance(text, str) for text in grounds), "`grounds` must give text for each outcome.")


def _is_mostly_right(rule: Rule) -> None:
    for classes in (2, 3):
        case = _Case.made_up(rule, classes, noise=0.0)
        ballot = case.ballot()
        outcomes = _decision(case.fitted(rule), ballot).outcomes
        healthy = case.y == ballot.questions.healthy
        require((outcomes != NEEDS_EXAM).any(), f"it decides nobody among {classes} easy classes.")
        for whom, rows, wrong in (("sick", ~healthy, HEALTHY), ("healthy", healthy, SICK)):
            share = np.mean(outcomes[rows] == wrong)
            require(
                share <= 1 - LEAST_ACCURACY,
                f"it calls {share:.0%} of the {whom} {OUTCOMES[wrong]}, among {classes} easy classes.",
            )


def _keeps_input(rule: Rule) -> None:
    case = _Case.made_up(rule, 3)
    given = (*case.panel.held_out_rows(), case.ballot())
    before = pickle.dumps(given)
    held_out, truth, ballot = given
    fitted = copy.deepcopy(rule)
    fitted.fit(held_out, truth)
    fitted.decide(ballot)
    require(pickle.dumps(given) == before, "it changed the ballot or the truth that it was given. Copy them.")


def _decides_rows_alone(rule: Rule) -> None:
    case = _Case.made_up(rule, 3)
    fitted = case.fitted(rule)
    together = fitted.decide(case.ballot())
    for row in range(_ALONE):
        alone = fitted.decide(case.panel.ballot(case.rows[[row]]))
        expected = Decision(together.outcomes[[row]], together.candidates[[row]])
        require(_alike(alone, expected), "a row's decision depends on the other rows in its batch.")


def _repeats(rule: Rule) -> None:
    case = _Case.made_up(rule, 2)
    expected = case.fitted(rule).decide(case.ballot())
    require(_alike(case.fitted(rule).decide(case.ballot()), expected), "two fits differ.")
    used = _Case.made_up(rule, 2, noise=0.0, seed=2).fitted(rule)
    require(_alike(case.fitted(used).decide(case.ballot()), expected), "a second fit remembers the first.")


def _decides_or_refuses_a_differential(rule: Rule) -> None:
    case = _Case.made_up(rule, 3, healthy=None)
    try:
        fitted = case.fitted(rule)
    except MultialtError:
        return
    outcomes = _decision(fitted, case.ballot()).outcomes
    require((outcomes != HEALTHY).all(), "it says healthy, although every class is a disease.")


def _survives_saving(rule: Rule) -> None:
    case = _Case.made_up(rule, 3)
    fitted = case.fitted(rule)
    encoder = Encoder()
    node = encoder.encode(fitted)
    loaded = Decoder(encoder.members, encoder.versions).decode(node)
    try:
        is_whole = _alike(loaded.decide(case.ballot()), fitted.decide(case.ballot()))
    except AttributeError:
        is_whole = False
    require(is_whole, f"the loaded rule does not decide alike. {encoder.what_was_lost()}")
