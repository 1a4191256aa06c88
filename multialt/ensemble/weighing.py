"""From the alternatives' scores to a ballot: their calibration, their weights and the prior."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import expit, log_expit

from multialt.arrays import Bools, Floats, Ints, groups_of, log_sum_exp, patient_weights
from multialt.ensemble.calibration import Calibration
from multialt.ensemble.weights import learn_weights
from multialt.notices import Notice
from multialt.notices.of_models import SICK_OR_HEALTHY
from multialt.numerics.sampling import patient_folds, sample_patients, splits
from multialt.rules.ballot import Ballot, Questions, Truth
from multialt.rules.electorate import Electorate, Tally

_CALIBRATION_ROWS = 20_000
_WEIGHT_FOLDS = 5


@dataclass(eq=False)
class Weighing:
    """How much each alternative's score counts.

    Attributes
    ----------
    electorate : Electorate
    learns_weights : bool
    calibration, pooling : Calibration
        Of each alternative's scores, and of their weighted mean.
    shares : ndarray of shape (n_classes,)
        Of the classes, as the probabilities assume them.
    """

    questions: Questions
    electorate: Electorate
    learns_weights: bool
    calibration: Calibration
    pooling: Calibration
    shares: Floats

    @classmethod
    def fit(
        cls,
        scores: Floats,
        truth: Truth,
        questions: Questions,
        electorate: Electorate,
        *,
        learns_weights: bool,
        regardless: Bools,
        prevalence: float | None,
        decided: dict[int, Floats],
    ) -> tuple[Self, Tally]:
        """Learn from scores of rows that the alternatives did not learn from, and tally those rows.

        An alternative without skill leaves the `electorate`, unless it is marked to vote `regardless`.
        `decided` is as in `Ballot`.
        """
        answers = questions.answers(truth.y)
        weights = patient_weights(truth.groups, len(truth.y))
        rows = sample_patients(truth.y, truth.groups, _CALIBRATION_ROWS)
        odds = questions.log_odds(scores)
        calibration = Calibration.fit(odds[rows], answers[rows], weights[rows])
        electorate = electorate.among((calibration.slope > 0) | regardless[:, None])
        evidence = calibration.evidence(odds)
        if learns_weights:
            electorate, tally = _weigh(electorate, evidence, questions, truth, decided)
        else:
            tally = electorate.tally(evidence, decided)
        pooling = Calibration.fit(tally.pooled[rows, -1], answers[rows], weights[rows])
        shares = _at_prevalence(np.bincount(truth.y, weights) / weights.sum(), questions.healthy, prevalence)
        return cls(questions, electorate, learns_weights, calibration, pooling, shares), tally

    @cached_property
    def prior(self) -> Floats:
        """Each question's log odds before any evidence."""
        yes = self.shares @ self.questions.answers(np.arange(len(self.shares)))
        return np.asarray(np.log(yes / (1 - yes)))

    @property
    def prevalence(self) -> float | None:
        healthy = self.questions.healthy
        return None if healthy is None else float(1 - self.shares[healthy])

    def tally(self, scores: Floats, decided: dict[int, Floats]) -> Tally:
        return self.electorate.tally(self.calibration.evidence(self.questions.log_odds(scores)), decided)

    def ballot(self, tally: Tally, choices: Ints | None, strata: Ints, decided: dict[int, Floats]) -> Ballot:
        evidence = self.pooling.evidence(tally.pooled[:, -1])
        probabilities = _probabilities(self.questions, evidence + self.prior)
        return Ballot(
            self.questions,
            self.electorate,
            tally,
            evidence,
            self.prior,
            probabilities,
            choices,
            strata,
            decided,
        )

    def unskilled(self) -> list[Notice]:
        """Say who has left the vote."""
        questions = self.questions
        names = np.array(self.electorate.names[: self.electorate.alternatives])
        topics = [] if questions.healthy is None else [SICK_OR_HEALTHY]
        topics += [f"{questions.classes[index]} from the rest" for index in questions.diseases]
        notices = []
        for topic, weights in zip(topics, self.electorate.weights[: len(names)].T, strict=False):
            if not weights.any():
                notices.append(Notice.of("no-skill", topic=topic))
            elif not weights.all():
                notices.append(Notice.of("unskilled", topic=topic, alternatives=names[weights == 0].tolist()))
        return notices


def _weigh(
    given: Electorate, evidence: Floats, questions: Questions, truth: Truth, decided: dict[int, Floats]
) -> tuple[Electorate, Tally]:
    """Learn the weights, and tally each row with weights learnt without its fold."""
    answers = questions.answers(truth.y)
    weights = patient_weights(truth.groups, len(truth.y))

    def learn(rows: Ints) -> Electorate:
        rows = rows[sample_patients(truth.y[rows], groups_of(truth.groups, rows), _CALIBRATION_ROWS)]
        return learn_weights(given, evidence[rows], answers[rows], weights[rows])

    nodes = np.empty((3, len(truth.y), *given.weights.shape))
    for train, test in splits(patient_folds(truth.y, truth.groups, _WEIGHT_FOLDS)):
        tally = learn(train).tally(evidence[test], {node: sides[test] for node, sides in decided.items()})
        nodes[:, test] = tally.lower, tally.upper, tally.pooled
    return learn(np.arange(len(truth.y))), Tally(*nodes)


def _at_prevalence(shares: Floats, healthy: int | None, prevalence: float | None) -> Floats:
    if prevalence is None or healthy is None:
        return shares
    shares = shares * prevalence / (1 - shares[healthy])
    shares[healthy] = 1 - prevalence
    return np.asarray(shares)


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
