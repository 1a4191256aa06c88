"""The class that lies nearest, by any measure and any linkage."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from multialt.alternatives.base import Count
from multialt.alternatives.disclosure import Summarising, has_tiny_class
from multialt.alternatives.distances import Distance, DistanceChoice, Euclidean, make_distance
from multialt.alternatives.neighbours import Neighbours, Patients
from multialt.arrays import Floats, Ints, patient_weights, row_blocks
from multialt.errors import ConfigError, choices

Linkage = Literal["centroid", "nearest", "k-nearest", "farthest", "average", "ward"]
_BY_CENTRE = ("centroid", "ward")
_DEFAULT_K = 3


@dataclass(eq=False, repr=False)
class MinimumDistance(Summarising):
    """Choose the class nearest to the patient, or the most similar.

    Parameters
    ----------
    distance : str, dict or Distance
        The measure between two rows: a name, or ``{kind: minkowski, order: 3}``.
    linkage : {"centroid", "nearest", "k-nearest", "farthest", "average", "ward"}
        What makes the distance to a whole class: its centre, its nearest row, the sum of its `k` nearest
        patients, its farthest row, the mean over its patients, or the growth of its sum of squares.
    k : int, optional
        How many patients the ``k-nearest`` linkage adds up; 3 by default.
    """

    distance: DistanceChoice = "euclidean"
    linkage: Linkage = "centroid"
    k: Count | None = None

    @property
    def input_coding(self) -> str | None:
        """How the measure needs its columns coded."""
        return make_distance(self.distance).input_coding

    def check_options(self) -> None:
        if self.linkage not in get_args(Linkage):
            raise ConfigError(f"Unknown linkage '{self.linkage}'. {choices(self.linkage, get_args(Linkage))}")
        if self.k is not None and self.linkage != "k-nearest":
            raise ConfigError("`k` belongs to `linkage: k-nearest`. Set that linkage, or remove `k`.")
        if make_distance(self.distance).similarity and self.linkage == "ward":
            raise ConfigError("Ward's linkage needs a distance, not a similarity. Use `linkage: centroid`.")

    def learn(self, X: Floats, y: Ints, groups: Ints | None) -> Floats | None:
        weights = patient_weights(groups, len(y))
        patients = np.arange(len(y)) if groups is None else groups
        members = [np.flatnonzero(y == code) for code in range(len(self.classes_))]
        self.measure_: Distance = make_distance(self.distance)
        self.measure_.check(X)
        self.measure_.learn(X, y, weights)
        self.sizes_ = np.bincount(y, weights).astype(float)
        exact = not self.measure_.adapts and all(np.ptp(patients[rows]) > 0 for rows in members)
        self.keeps_rows_ = True
        if self.linkage in _BY_CENTRE:
            self.keeps_rows_ = has_tiny_class(X, y, groups) or self.measure_.gives_rows_away(X, y, groups)
            centres = [self.measure_.centre(X, weights * (y == code)) for code in range(len(members))]
            self.centres_ = self.measure_.embed(np.array(centres))
            exact &= type(self.measure_) is Euclidean
            return self._held_out_from_centres(X, y, groups, weights) if exact else None
        embedded = self.measure_.embed(X)
        votes = np.ones(len(y)) if self.linkage == "nearest" else weights
        self.members_ = [Neighbours(self.measure_, embedded[rows], votes[rows]) for rows in members]
        if not exact:
            return None
        pairs = zip(self.members_, members, strict=True)
        return -np.column_stack([self._link(m, embedded, (patients, patients[rows])) for m, rows in pairs])

    def class_scores(self, X: Floats) -> Floats:
        linked = self._linked(X)
        if self.measure_.similarity:
            return linked
        if self.linkage == "centroid":
            linked *= linked  # -d²/2 is the log likelihood under a round normal distribution
        linked *= -0.5 if self.linkage in _BY_CENTRE else -1.0
        return linked

    def class_distances(self, X: ArrayLike) -> Floats:
        """Each row's distance or similarity to each class, shape (n_rows, n_classes)."""
        return self._linked(self._checked(X))

    def _linked(self, X: Floats) -> Floats:
        embedded = self.measure_.embed(X)
        if self.linkage in _BY_CENTRE:
            linked = self.measure_.between(embedded, self.centres_)
            return linked**2 * _ward(self.sizes_) if self.linkage == "ward" else linked
        linked = np.column_stack([self._link(members, embedded, None) for members in self.members_])
        return -linked if self.measure_.similarity else linked

    def _link(self, members: Neighbours, X: Floats, patients: Patients | None) -> Floats:
        linked = np.empty(len(X))
        if self.linkage in ("nearest", "k-nearest"):
            k = 1 if self.linkage == "nearest" else self.k or _DEFAULT_K
            for near in members.search(X, k, patients):
                # k times the mean, so that a class of fewer than k patients does not seem nearer
                votes = near.votes(k)
                linked[near.rows] = k * (votes * near.distance).sum(axis=1) / votes.sum(axis=1)
            return linked
        for block, distance, weight in members.scan(X, patients):
            if self.linkage == "farthest":
                linked[block] = distance.max(axis=1, where=weight > 0, initial=-np.inf)
            else:
                linked[block] = np.vecdot(distance, weight) / weight.sum(axis=-1)
        return linked

    def _held_out_from_centres(self, X: Floats, y: Ints, groups: Ints | None, weights: Floats) -> Floats:
        """Without a patient of weight w and weighted offset o, a centre moves by -o / (n - w)."""
        if groups is None:
            left = self.sizes_ - (y[:, None] == np.arange(len(self.sizes_)))
            squares = (self.measure_.between(X, self.centres_) * (self.sizes_ / left)) ** 2
        else:
            left, squares = np.empty((2, len(y), len(self.sizes_)))
            for code, centre in enumerate(self.centres_):
                own = csr_array((weights * (y == code), (groups, np.arange(len(y)))))
                shares = own.sum(axis=1)
                offsets = own @ X - shares[:, None] * centre
                left[:, code] = self.sizes_[code] - shares[groups]
                for block in row_blocks(*X.shape):
                    gap = X[block] - centre + offsets[groups[block]] / left[block, code, None]
                    squares[block, code] = np.vecdot(gap, gap)
        return np.asarray(-0.5 * squares * (_ward(left) if self.linkage == "ward" else 1.0))


def _ward(sizes: Floats) -> Floats:
    return sizes / (sizes + 1)
