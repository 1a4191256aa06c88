"""What a fitted model makes of patients whom it has not learnt from, in the form that the measures need."""

import copy
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from multialt.arrays import Bools, Floats, Ints, patient_weights
from multialt.cohort.schema import Encoded
from multialt.ensemble.diagnoses import Judgement, as_table, diagnosis_columns
from multialt.ensemble.model import DiagnosticEnsemble
from multialt.evaluation.discrimination import Comparison
from multialt.evaluation.intervals import weights_among
from multialt.evaluation.sequential import Replayed, replay_fold
from multialt.rules.ballot import Ballot, Questions
from multialt.rules.base import HEALTHY, NAMES_CLASS, SICK, Decision
from multialt.rules.budgeted_majority import BudgetedMajority
from multialt.rules.electorate import Tally
from multialt.sequential.model import SequentialDiagnosis

BUDGETS = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2)


@dataclass(eq=False)
class Verdicts:
    """Several systems' outcomes, and whether each was an error. Shapes (n_rows, n_systems)."""

    outcomes: Ints
    wrong: Bools

    @classmethod
    def of(cls, decisions: list[Decision], y: Ints, healthy: int | None) -> Self:
        """With no healthy class, it is an error to rule out the true one."""
        outcomes = np.array([each.outcomes for each in decisions], dtype=np.int8).reshape(-1, len(y)).T
        if healthy is not None:
            return cls(outcomes, outcomes == np.where(y == healthy, SICK, HEALTHY)[:, None])
        kept = np.array([each.candidates[np.arange(len(y)), y] for each in decisions], dtype=bool)
        return cls(outcomes, ~kept.reshape(-1, len(y)).T)


@dataclass(eq=False)
class HeldOut:
    """Judged rows. Each array has an entry for each, so a row that is judged in three repeats has three.

    Attributes
    ----------
    rows, y, patients, folds : ndarray
        Its place in the cohort, its true class, its patient, and which model judged it.
    diagnoses : DataFrame
    verdicts : Verdicts
        The model's own, as the only system.
    candidates, probabilities, evidence : ndarray
        As in a `Decision` and a `Ballot`.
    guarded : ndarray
        Whether a guard referred it.
    medians : ndarray of shape (n_rows, n_questions)
        The median evidence, which the cut-offs judge.
    rival_evidence : ndarray of shape (n_rows, n_rivals, n_questions)
    rivals : Verdicts
        Of each alternative and nested block alone, and last of the baseline if there is one.
    at_budgets : Verdicts
        The model's at each of `budgets_to_try`.
    paths : list of Replayed
        For a sequential model, whose verdicts are those at the end of each path, one for each fold.
    """

    rows: Ints
    y: Ints
    patients: Ints
    folds: Ints
    diagnoses: pd.DataFrame
    verdicts: Verdicts
    candidates: Bools
    probabilities: Floats
    evidence: Floats
    guarded: Bools
    medians: Floats
    rival_evidence: Floats
    rivals: Verdicts
    at_budgets: Verdicts
    paths: list[Replayed]

    @property
    def outcomes(self) -> Ints:
        return self.verdicts.outcomes[:, 0]

    @cached_property
    def weights(self) -> Floats:
        return patient_weights(self.patients, len(self.y))

    def sick(self, questions: Questions) -> Bools:
        """With no healthy class, everyone is."""
        return np.asarray(self.y != (-1 if questions.healthy is None else questions.healthy))

    def side_weights(self, questions: Questions) -> Floats:
        """Weights by which a patient counts once among the sick, or the healthy, as they do in the budget."""
        sick = self.sick(questions)
        return weights_among(self.patients, sick) + weights_among(self.patients, ~sick)

    def comparisons(self, questions: Questions) -> list[Comparison]:
        """What the headline AUC is of: the sick against the healthy, or else each class against the rest."""
        answers = questions.answers(self.y).T
        return [
            Comparison(yes, self.patients, self.folds)
            for yes in answers[: 1 if questions.healthy is not None else None]
        ]


@dataclass(eq=False)
class Examiner:
    """Put labelled rows to a fitted `model`, and to its rivals.

    `budgets` and `solo` need the model's training evidence, so they are not for one that was loaded.
    """

    model: DiagnosticEnsemble
    baseline: DiagnosticEnsemble | None = None
    budgets: list[dict[str, float]] = field(default_factory=list)
    solo: bool = False

    def examine(
        self, X: pd.DataFrame, encoded: Encoded, rows: Ints, y: Ints, patients: Ints, fold: int
    ) -> HeldOut:
        model = self.model
        judgement = model.judge(encoded)
        ballot, healthy = judgement.ballot, judgement.ballot.questions.healthy
        rival_evidence, alone = ballot.tally.pooled[:, :-1], self._alone(judgement)
        if self.baseline is not None:
            plain = self.baseline.ballot(encoded.values)
            rival_evidence = np.concatenate([rival_evidence, plain.evidence[:, None]], axis=1)
            alone.append(self.baseline.rule_.decide(plain))
        # The same guards stand before every rival, so that their referrals can be compared.
        rivals = [Judgement(ballot, each, judgement.doubts).decision for each in alone]
        others = [model.with_budget(**each).judge(encoded, ballot).decision for each in self.budgets]
        if isinstance(model, SequentialDiagnosis):  # the rivals have seen the full panel
            paths = [replay_fold(model, X, model.classes_[y], patient_weights(patients, len(y)))]
            judgement, diagnoses = paths[0].judgement, paths[0].diagnoses
        else:
            paths, diagnoses = (
                [],
                as_table(diagnosis_columns(judgement, model.rule_, model.classes_), X.index),
            )
        tally = judgement.ballot.tally
        return HeldOut(
            rows,
            y,
            patients,
            np.full(len(y), fold),
            diagnoses,
            Verdicts.of([judgement.decision], y, healthy),
            judgement.decision.candidates,
            judgement.ballot.probabilities,
            judgement.ballot.evidence,
            np.isin(np.arange(len(y)), list(judgement.doubts)),
            (tally.lower[:, -1] + tally.upper[:, -1]) / 2,
            rival_evidence,
            Verdicts.of(rivals, y, healthy),
            Verdicts.of(others, y, healthy),
            paths,
        )

    def _alone(self, judgement: Judgement) -> list[Decision]:
        """What each node would decide: at cut-offs of its own if `solo`, or else as it voted."""
        ballot, votes = judgement.ballot, judgement.decision.votes
        if not self.solo:
            return [] if votes is None else [_as_decision(each, ballot.questions) for each in votes.T]
        trained_on, truth = self.model._held_out
        rule, decisions = copy.copy(self.model.rule_), []
        for node in range(len(ballot.electorate.names)):
            rule.fit(_only(trained_on, node), truth)
            decisions.append(rule.decide(_only(ballot, node)))
        return decisions


def has_budget(model: DiagnosticEnsemble) -> bool:
    """Whether a fitted model's rule has cut-offs that keep a budget."""
    return isinstance(model.rule_, BudgetedMajority)


def budgets_to_try(model: DiagnosticEnsemble) -> list[float]:
    """None for a sequential model, which has its own trade-off, and would walk every path again for each."""
    if isinstance(model, SequentialDiagnosis):
        return []
    return sorted({*BUDGETS, model.max_missed, model.max_false_alarms})


def joined(parts: list[Any]) -> Any:
    """Put the rows of several `HeldOut`s end to end."""
    first = parts[0]
    if isinstance(first, pd.DataFrame):
        return pd.concat(parts, ignore_index=True)
    if isinstance(first, list):
        return [each for part in parts for each in part]
    if isinstance(first, np.ndarray):
        return np.concatenate(parts)
    return type(first)(*(joined([getattr(part, each.name) for part in parts]) for each in fields(first)))


def _only(ballot: Ballot, node: int) -> Ballot:
    tally = ballot.tally
    return replace(
        ballot, tally=Tally(tally.lower[:, [node]], tally.upper[:, [node]], tally.pooled[:, [node]])
    )


def _as_decision(votes: Ints, questions: Questions) -> Decision:
    names_one = votes >= NAMES_CLASS
    candidates = ~names_one[:, None] | (votes[:, None] == NAMES_CLASS + np.arange(len(questions.classes)))
    return Decision(np.where(names_one, SICK, votes), candidates)
