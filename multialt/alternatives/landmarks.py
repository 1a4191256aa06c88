"""Landmarks that are nobody's row: means of five or more neighbouring patients, chosen without labels."""

import threading
import weakref
import zlib

import numpy as np
import pandas as pd

from multialt.alternatives.disclosure import FEWEST_PATIENTS, is_first_copy, patient_means
from multialt.alternatives.kernels import squared_distances
from multialt.arrays import Floats, Ints, fixed_generator
from multialt.numerics.outliers import inner_bounds

_POWER_STEPS = 2
_CANDIDATES = 2  # rows of a patient to choose from, for each that is used
_LOCK = threading.Lock()
_KNOWN: dict[tuple[int, ...], Floats] = {}


def shared_landmarks(X: Floats, groups: Ints | None, most: int) -> Floats:
    """`mean_landmarks`, found once for all the kernels of a vote, and forgotten when `X` is."""
    checksums = [zlib.crc32(np.ascontiguousarray(each).data) for each in (X, groups) if each is not None]
    key = (id(X), most, *checksums)
    with _LOCK:
        if key not in _KNOWN:
            _KNOWN[key] = mean_landmarks(X, groups, most)
            weakref.finalize(X, _KNOWN.pop, key)
        return _KNOWN[key]


def mean_landmarks(X: Floats, groups: Ints | None, most: int) -> Floats:
    """Up to `most` landmarks, in a random order.

    Copies of a row count once, and outliers are drawn in, or they would stand out of their mean. Each
    patient joins one team, and every landmark weighs all of a team alike. So no sum or difference of
    landmarks can single a patient out.
    """
    generator = fixed_generator()
    rows = generator.permutation(np.flatnonzero(is_first_copy(X)))
    patients = np.arange(len(rows)) if groups is None else pd.factorize(groups[rows])[0]
    chosen = patients < FEWEST_PATIENTS * most
    patients = patients[chosen]
    sample = X[rows[chosen]]
    low, high = inner_bounds(sample) if groups is None else _visit_bounds(sample, patients)
    sample = sample.clip(low, high)
    centres = sample if groups is None else patient_means(sample, patients)
    order, starts = _teams(centres)
    each = most // len(starts)
    if groups is None or each == 1:
        return generator.permutation(_run_means(centres[order], starts))
    visits = np.split(sample[np.argsort(patients, kind="stable")], np.bincount(patients).cumsum()[:-1])
    teams = np.split(order, starts[1:])
    landmarks = [_matched_means([visits[patient] for patient in team], each) for team in teams]
    return generator.permutation(np.concatenate(landmarks))


def _visit_bounds(rows: Floats, patients: Ints) -> tuple[Floats, Floats]:
    """`inner_bounds` of the patients' own extremes, so that one patient's many rows cannot set them."""
    by_patient = pd.DataFrame(rows).groupby(patients)
    return inner_bounds(by_patient.min().to_numpy())[0], inner_bounds(by_patient.max().to_numpy())[1]


def _teams(points: Floats) -> tuple[Ints, Ints]:
    """Order the points so that runs of five or more are neighbours, and say where each run starts.

    All the sets of one level are halved at once, each along roughly its principal axis.
    """
    count = max(1, len(points) // FEWEST_PATIENTS)
    order = np.arange(len(points))
    edges = np.array([0, count])  # of the sets, counted in teams
    while len(edges) <= count:
        bounds = edges * len(points) // count
        starts = bounds[:-1]
        member = np.repeat(np.arange(len(starts)), bounds[1:] - starts)
        centred = points[order]
        centred -= _run_means(centred, starts)[member]
        along = np.square(np.vecdot(centred, centred))  # start from the farthest points
        for _ in range(_POWER_STEPS):
            along /= np.abs(along).max() or 1.0
            axes = np.add.reduceat(centred * along[:, None], starts)
            along = np.vecdot(centred, axes[member])
        order = order[np.lexsort((along, member))]
        edges = np.union1d(edges, (edges[:-1] + edges[1:]) // 2)
    return order, edges[:-1] * len(points) // count


def _run_means(points: Floats, starts: Ints) -> Floats:
    sizes = np.append(starts[1:], len(points)) - starts
    return np.asarray(np.add.reduceat(points, starts) / sizes[:, None])


def _matched_means(team: list[Floats], most: int) -> Floats:
    """Means of one row from each patient of a team, matched by nearness. No row is used twice."""
    from scipy.optimize import linear_sum_assignment

    if all(len(rows) == 1 for rows in team):
        return np.asarray(np.mean(team, axis=0))
    anchors = min(team, key=len)[:most]
    centre = anchors.mean(axis=0)
    total = np.zeros_like(anchors)
    for rows in team:
        candidates = rows[: _CANDIDATES * most]
        _, nearest = linear_sum_assignment(squared_distances(anchors - centre, candidates - centre))
        total += candidates[nearest]
    return total / len(team)
