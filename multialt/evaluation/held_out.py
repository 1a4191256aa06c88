"""What a fitted model makes of patients whom it has not learnt from, in the form that the measures need."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from multialt.arrays import Bools, Floats, Ints, groups_of, patient_weights
from multialt.cohort.cohort import Cohort
from multialt.ensemble.model import EnsembleModel
from multialt.evaluation.discrimination import Comparison
from multialt.evaluation.intervals import weights_among
from multialt.evaluation.sequential import Replayed, replayed
from multialt.model.diagnoses import as_table, diagnosis_columns
from multialt.model.fitted import FittedModel
from multialt.notices import Notice
from multialt.rules.ballot import Questions
from multialt.rules.base import HEALTHY, NAMES_CLASS, NEEDS_EXAM, SICK, Decision
from multialt.rules.budget import Budget
from multialt.schema.encoded import Encoded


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
        kept = np.array([_keeps(each, y) for each in decisions], dtype=bool)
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
    doubts : list of list of Notice
        Why it did.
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
    doubts: list[Sequence[Notice]]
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
        answers = list(questions.answers(self.y).T) if questions.healthy is None else [self.sick(questions)]
        return [Comparison(yes, self.patients, self.folds) for yes in answers]

    def widened(self, y: Ints, own: Questions, whole: Questions) -> Self:
        """As of a model that knew all the classes, and had no evidence on those that are not its `own`."""
        classes = [whole.classes.index(label) for label in own.classes]
        diseases = [whole.diseases.index(classes[index]) for index in own.diseases]

        def spread(evidence: Floats) -> Floats:
            wide = np.zeros((*evidence.shape[:-1], whole.count))
            if whole.healthy is not None:
                wide[..., 0] = evidence[..., 0]
            wide[..., whole.of_diseases][..., diseases] = evidence[..., own.of_diseases]
            return wide

        probabilities = np.zeros((len(y), len(whole.classes)))
        probabilities[:, classes] = self.probabilities
        candidates = np.repeat(self.outcomes[:, None] == NEEDS_EXAM, len(whole.classes), axis=1)
        candidates[:, classes] = self.candidates
        return replace(
            self,
            y=y,
            candidates=candidates,
            probabilities=probabilities,
            evidence=spread(self.evidence),
            medians=spread(self.medians),
            rival_evidence=spread(self.rival_evidence),
        )


@dataclass(eq=False)
class Examiner:
    """Put labelled rows to a fitted `model`, and to its rivals.

    `budgets` and `solo` need the model's training evidence, so they are not for one that was loaded.
    """

    model: FittedModel
    baseline: EnsembleModel | None = None
    budgets: list[Budget] = field(default_factory=list)
    solo: bool = False

    def adapted(self, cohort: Cohort, rows: Ints) -> Self:
        """The model and the baseline, with the calibration, the cut-offs and the guard of these rows."""
        schema = self.model.schema
        encoded = schema.recode(cohort.encoded.take(rows), cohort.schema)
        local = Cohort(schema, encoded, cohort.classes, cohort.y[rows], groups_of(cohort.groups, rows), rows)
        model = self.model.localised(local, {})
        baseline = self.baseline and replace(
            self.baseline.recalibrated(encoded, local.y, local.groups), guard=model.guard
        )
        return replace(self, model=model, baseline=baseline)

    def examine(self, encoded: Encoded, rows: Ints, y: Ints, patients: Ints, fold: int) -> HeldOut:
        """The rivals see every result, even if the model asks for only some."""
        healthy = self.model.questions.healthy
        panel = self.model.full_panel()
        voted = panel.judge(encoded)
        judgement = voted if panel is self.model else self.model.replay(encoded)
        ballot, tally = voted.ballot, voted.ballot.tally
        rival_evidence = tally.pooled[:, :-1]
        alone = panel.rulings_alone(ballot) if self.solo else _as_voted(voted.decision, ballot.questions)
        # A guard of its own for each alternative would cost as much as the whole evaluation.
        rivals = [decision.referring(voted.doubts) for decision in alone]
        if self.baseline is not None:
            baseline = self.baseline.judge(encoded)
            rival_evidence = np.concatenate([rival_evidence, baseline.belief.evidence[:, None]], axis=1)
            rivals.append(baseline.decision)
        others = [panel.with_budget(budget).judge_ballot(encoded, ballot).decision for budget in self.budgets]
        diagnoses = as_table(diagnosis_columns(self.model, judgement))
        medians = (tally.lower[:, -1] + tally.upper[:, -1]) / 2
        paths = []
        if judgement.paths is not None:
            weights = patient_weights(patients, len(y))
            paths = [replayed(self.model, judgement, diagnoses, voted, y, weights)]
            diagnoses = paths[0].diagnoses
            medians = judgement.belief.evidence
        return HeldOut(
            rows=rows,
            y=y,
            patients=patients,
            folds=np.full(len(y), fold),
            diagnoses=diagnoses,
            verdicts=Verdicts.of([judgement.decision], y, healthy),
            candidates=judgement.decision.candidates,
            probabilities=judgement.belief.probabilities,
            evidence=judgement.belief.evidence,
            guarded=np.isin(np.arange(len(y)), list(judgement.doubts)),
            doubts=[judgement.doubts.get(row, ()) for row in range(len(y))],
            medians=medians,
            rival_evidence=rival_evidence,
            rivals=Verdicts.of(rivals, y, healthy),
            at_budgets=Verdicts.of(others, y, healthy),
            paths=paths,
        )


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


def _keeps(decision: Decision, y: Ints) -> Bools:
    """Whether each row's class is still a candidate. One that the model never saw is, in a referral."""
    candidates = np.column_stack([decision.candidates, decision.outcomes == NEEDS_EXAM])
    return np.asarray(candidates[np.arange(len(y)), y.clip(max=candidates.shape[1] - 1)])


def _as_voted(decision: Decision, questions: Questions) -> list[Decision]:
    return [] if decision.votes is None else [_as_decision(votes, questions) for votes in decision.votes.T]


def _as_decision(votes: Ints, questions: Questions) -> Decision:
    names_one = votes >= NAMES_CLASS
    candidates = ~names_one[:, None] | (votes[:, None] == NAMES_CLASS + np.arange(len(questions.classes)))
    return Decision(np.where(names_one, SICK, votes), candidates)
