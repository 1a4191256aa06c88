"""The decision block on encoded rows: fit the alternatives, calibrate them, and put rows to the vote."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit

from multialt.alternatives.scoring import groups_of, patient_folds, sample_patients, splits
from multialt.arrays import Floats, Ints, Labels, log_sum_exp, patient_weights, row_blocks
from multialt.cohort.preparation import Preparation
from multialt.ensemble.calibration import Calibration
from multialt.ensemble.voters import Voter
from multialt.ensemble.weights import learn_weights
from multialt.errors import listed
from multialt.parallel import in_threads, one_blas_thread
from multialt.rules.ballot import Ballot, Questions
from multialt.rules.electorate import Electorate, Tally
from multialt.state import PlainState

Progress = Callable[[int, int], None]
_CALIBRATION_ROWS = 20_000
_WEIGHT_FOLDS = 5
_BLOCK_CELLS = 1 << 20


@dataclass(eq=False)
class Block(PlainState, part="block"):
    """The outermost block, with everything inside it but the rule.

    Parameters
    ----------
    classes : ndarray
        The labels that the alternatives learn.
    electorate : Electorate
        With the given weights. `fit` drops those without skill, and may learn the weights.
    prevalence : float or None
        The share of the sick that probabilities assume, if not the cohort's.
    uses_choices : bool
        Whether ballots carry each alternative's own prediction, and everyone votes.
    strata_column : int or None
        The categorical column whose subgroups have their own cut-offs.
    """

    classes: Labels
    questions: Questions
    voters: list[Voter]
    preparations: list[Preparation]
    electorate: Electorate
    learns_weights: bool = False
    prevalence: float | None = None
    uses_choices: bool = False
    strata_column: int | None = None

    def fit(
        self,
        values: Floats,
        levels: Ints,
        y: Ints,
        groups: Ints | None,
        n_jobs: int | None = None,
        progress: Progress | None = None,
    ) -> Ballot:
        """Learn from encoded rows and their class indices, and return their held-out ballot."""
        with one_blas_thread():
            scores = self._fit_voters(values, levels, y, groups, n_jobs, progress)
            answers, weights = self.questions.answers(y), patient_weights(groups, len(y))
            rows = sample_patients(y, groups, _CALIBRATION_ROWS)
            odds = self.questions.log_odds(scores)
            self.calibration_ = Calibration.fit(odds[rows], answers[rows], weights[rows])
            if not self.uses_choices:
                self.electorate = self.electorate.among(self.calibration_.slope > 0)
            evidence = self.calibration_.evidence(odds)
            tally = (
                self._weigh(evidence, y, groups) if self.learns_weights else self.electorate.tally(evidence)
            )
            self.pooling_ = Calibration.fit(tally.pooled[rows, -1], answers[rows], weights[rows])
        self._set_prior(np.bincount(y, weights) / weights.sum())
        return self._ballot(tally, scores.argmax(axis=2) if self.uses_choices else None, values)

    def ballot(self, values: Floats, n_jobs: int | None = None) -> Ballot:
        """Put encoded rows to the alternatives. Blanks are imputed; the guards judge whether they may be."""
        blocks = [values[rows] for rows in row_blocks(len(values), max(values.shape[1], 1_000), _BLOCK_CELLS)]
        polled = list(in_threads(self._poll, blocks, n_jobs)) if len(blocks) > 1 else [self._poll(values)]
        evidence, choices = (np.concatenate(parts) for parts in zip(*polled, strict=True))
        return self._ballot(self.electorate.tally(evidence), choices if self.uses_choices else None, values)

    def unskilled(self) -> list[str]:
        """Say who has left the vote."""
        weights, questions = self.electorate.weights[: len(self.voters)], self.questions
        topics = ["the sick from the healthy"] * (questions.healthy is not None)
        topics += [f"{questions.classes[index]} from the rest" for index in questions.diseases]
        notes = []
        for topic, column in zip(topics, weights.T, strict=False):
            names = [voter.name for voter, weight in zip(self.voters, column, strict=True) if not weight]
            if len(names) == len(self.voters):
                notes.append(
                    f"No alternative can tell {topic} on held-out patients, so that is never decided."
                )
            elif names:
                notes.append(f"Out of the vote, with no skill at telling {topic}: {listed(names)}.")
        return notes

    def _fit_voters(
        self,
        values: Floats,
        levels: Ints,
        y: Ints,
        groups: Ints | None,
        n_jobs: int | None,
        progress: Progress | None,
    ) -> Floats:
        prepared = [preparation.fit(values, levels).transform(values) for preparation in self.preparations]
        labels, scores = self.classes[y], np.empty((len(y), len(self.voters), len(self.classes)))

        def fit(voter: Voter) -> Floats:
            return voter.fit(prepared[voter.preparation], labels, groups, self.classes)

        for index, held_out in enumerate(in_threads(fit, self.voters, n_jobs)):
            scores[:, index] = held_out
            if progress is not None:
                progress(index + 1, len(self.voters))
        return scores

    def _weigh(self, evidence: Floats, y: Ints, groups: Ints | None) -> Tally:
        """Learn the weights, and tally each training row with weights learnt without its fold."""
        given, answers, weights = self.electorate, self.questions.answers(y), patient_weights(groups, len(y))

        def learn(rows: Ints) -> Electorate:
            rows = rows[sample_patients(y[rows], groups_of(groups, rows), _CALIBRATION_ROWS)]
            return learn_weights(given, evidence[rows], answers[rows], weights[rows])

        self.electorate = learn(np.arange(len(y)))
        nodes = np.empty((3, len(y), *given.weights.shape))
        for train, test in splits(patient_folds(y, groups, _WEIGHT_FOLDS)):
            nodes[:, test] = list(vars(learn(train).tally(evidence[test])).values())
        return Tally(*nodes)

    def _set_prior(self, shares: Floats) -> None:
        if self.prevalence is not None and self.questions.healthy is not None:
            shares = shares * self.prevalence / (1 - shares[self.questions.healthy])
            shares[self.questions.healthy] = 1 - self.prevalence
        self.shares_ = shares
        yes = shares @ self.questions.answers(np.arange(len(shares)))
        self.prior_ = np.log(yes / (1 - yes))

    def _poll(self, values: Floats) -> tuple[Floats, Ints]:
        prepared = [preparation.transform(values) for preparation in self.preparations]
        scores = np.empty((len(values), len(self.voters), len(self.classes)))
        choices = np.empty((len(values), len(self.voters) if self.uses_choices else 0), dtype=np.intp)
        for index, voter in enumerate(self.voters if len(values) else ()):
            scores[:, index] = voter.scores(prepared[voter.preparation])
            if self.uses_choices:
                choices[:, index] = voter.choices(prepared[voter.preparation], self.classes)
        return self.calibration_.evidence(self.questions.log_odds(scores)), choices

    def _ballot(self, tally: Tally, choices: Ints | None, values: Floats) -> Ballot:
        evidence, strata = self.pooling_.evidence(tally.pooled[:, -1]), np.zeros(len(values), dtype=np.intp)
        if self.strata_column is not None:
            strata = np.nan_to_num(values[:, self.strata_column], nan=-1).astype(np.intp)
        probabilities = _probabilities(self.questions, evidence + self.prior_)
        return Ballot(
            self.questions, self.electorate, tally, evidence, self.prior_, probabilities, choices, strata
        )


def _probabilities(questions: Questions, log_odds: Floats) -> Floats:
    """Divide the probability of being sick among the diseases, in proportion to their own."""
    own = log_expit(log_odds[:, questions.of_diseases])
    split = np.exp(own - log_sum_exp(own)[:, None])
    if questions.healthy is None:
        return np.asarray(split)
    probabilities = np.empty((len(log_odds), len(questions.classes)))
    probabilities[:, questions.diseases] = split * expit(log_odds[:, :1])
    probabilities[:, questions.healthy] = expit(-log_odds[:, 0])
    return probabilities
