"""The majority among the nearest patients."""

from dataclasses import dataclass

import numpy as np

from multialt.alternatives.base import Alternative, Count
from multialt.alternatives.distances import DistanceChoice, make_distance
from multialt.alternatives.neighbours import Neighbours, Patients
from multialt.arrays import Floats, Ints, patient_weights

_MOST_BY_DEFAULT = 25


@dataclass(eq=False, repr=False)
class NearestNeighbours(Alternative):
    """Let the k nearest patients vote. Those equally near share the last vote, whatever the row order.

    A patient with several rows has one vote, spread over them. The scores are the logs of the votes, with
    half a vote added to each class.

    Parameters
    ----------
    k : int, optional
        By default the square root of the number of patients, made odd: at most 25, and no more than the
        smallest class could win.
    distance : str, dict or Distance
        The measure between two rows: a name, or ``{kind: minkowski, order: 3}``.
    """

    k: Count | None = None
    distance: DistanceChoice = "euclidean"

    keeps_rows = True

    @property
    def input_coding(self) -> str | None:
        """How the measure needs its columns coded."""
        return make_distance(self.distance).input_coding

    def check_options(self) -> None:
        make_distance(self.distance)

    def learn(self, X: Floats, y: Ints, groups: Ints | None) -> Floats | None:
        weights = patient_weights(groups, len(y))
        measure = make_distance(self.distance)
        measure.check(X)
        measure.learn(X, y, weights)
        self.k_ = self.k or _default_k(np.bincount(y, weights).astype(float).round(9))
        self.codes_ = y
        self.neighbours_ = Neighbours(measure, np.array(measure.embed(X), order="C"), weights)
        if measure.adapts:
            return None
        patients = np.arange(len(y)) if groups is None else groups
        return self._scores(self.neighbours_.rows, (patients, patients))

    def class_scores(self, X: Floats) -> Floats:
        return self._scores(self.neighbours_.measure.embed(X), None)

    def _scores(self, X: Floats, patients: Patients | None) -> Floats:
        classes = len(self.classes_)
        votes = np.empty((len(X), classes))
        for near in self.neighbours_.search(X, self.k_, patients):
            cells = self.codes_[near.index] + classes * np.arange(len(near.rows))[:, None]
            counted = np.bincount(cells.ravel(), near.votes(self.k_).ravel(), len(near.rows) * classes)
            votes[near.rows] = counted.reshape(-1, classes)
        return np.asarray(np.log(votes.round(9) + 0.5))  # rounded, so that a tied vote is exactly tied


def _default_k(sizes: Floats) -> int:
    return int(max(1, min(np.sqrt(sizes.sum()), _MOST_BY_DEFAULT, 2 * sizes.min() - 1))) | 1
