"""Fisher's discriminant as ridge regression on class indicators, then LDA in the fitted coordinates."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin, TransformerMixin

from multialt.alternatives.disclosure import Summarising
from multialt.alternatives.ridge import RidgePath
from multialt.arrays import Floats, Ints, Labels, patient_weights
from multialt.errors import ConfigError, listed
from multialt.numerics.sampling import sample_patients
from multialt.schema.labels import match_label
from multialt.state import PlainState

Priors = Literal["equal"] | dict[str | int | bool, float] | None
_RIDGE_ROWS = 10_000  # enough to choose a ridge value


@dataclass(eq=False)
class Discriminant(PlainState):
    """A linear map from features φ to class scores and to Fisher's coordinates.

    Attributes
    ----------
    ridge : float
        μ.
    eigenvalues : ndarray of shape (n_classes - 1,)
        λ of M a = λ (N + μP) a, largest first.
    axes : ndarray of shape (width, n_classes - 1)
        The solutions a, scaled so that aᵀ (N + μP) a = 1.
    centroids : ndarray of shape (n_classes, n_classes - 1)
        The class means of (φ − mean) · axes.
    weights, offsets : ndarray
        The class scores are φ · weights + offsets.
    """

    ridge: float
    eigenvalues: Floats
    mean: Floats
    axes: Floats
    centroids: Floats
    weights: Floats
    offsets: Floats


class Solution(NamedTuple):
    """A discriminant, with each row's held-out class `scores` and `coordinates` if they are determined."""

    discriminant: Discriminant
    scores: Floats | None
    coordinates: Floats | None


class Projecting(TransformerMixin, Summarising):
    """Base of an alternative whose `transform` projects rows on Fisher's axes."""

    discriminant_: Discriminant

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Labels:
        """Name the axes after the class: ``fisherlda0``, ``fisherlda1`` and so on."""
        OneToOneFeatureMixin.get_feature_names_out(self, input_features)  # checks them against the fit
        axes = range(len(self.discriminant_.eigenvalues))
        return np.array([f"{type(self).__name__.lower()}{axis}" for axis in axes], dtype=object)


def class_shares(y: Ints, groups: Ints | None) -> Floats:
    """Each class's share of the patients."""
    totals = np.bincount(y, patient_weights(groups, len(y)))
    return np.asarray(totals / totals.sum())


def by_class(values: Mapping[str | int | bool, object], classes: Labels, option: str) -> list[object]:
    """Order a user's {label: value} by `classes`, all of which it must name."""
    found = {match_label(label, classes): value for label, value in values.items()}
    if len(values) != len(classes) or set(found) != set(range(len(classes))):
        raise ConfigError(
            f"'{option}' must name each class once: {listed(classes)}. It has {listed(values)}."
        )
    return [found[index] for index in range(len(classes))]


def resolve_priors(priors: Priors, classes: Labels, shares: Floats) -> Floats:
    """The user's priors in the order of `classes`, or else the cohort's `shares`."""
    if priors is None:
        return shares
    given = (
        np.ones(len(classes)) if priors == "equal" else np.array(by_class(priors, classes, "priors"), float)
    )
    if not (given > 0).all():
        raise ConfigError("Every value of 'priors' must be above 0.")
    return np.asarray(given / given.sum())


def class_codes(shares: Floats) -> Floats:
    """Code C classes in C − 1 targets that have mean 0 and unit covariance over the cohort."""
    roots = np.sqrt(shares)[:, None]
    return np.asarray(np.linalg.qr(roots, mode="complete")[0][:, 1:] / roots)


def held_out_errors(path: RidgePath, rows: Ints, predictions: Floats) -> Floats:
    """For each ridge value, the squared error of its held-out `predictions` at their best positive scale.

    The scale is free because LDA follows. A trace of the plain error decides where nothing predicts.
    """
    shares, targets = path.weights[rows] / path.weights[rows].sum(), path.targets[rows]
    cross = np.einsum("irt,it->r", predictions, targets * shares[:, None])
    square = shares @ np.einsum("irt,irt->ir", predictions, predictions)
    errors = 1e-3 * (square - 2 * cross) - np.square(np.maximum(cross, 0)) / np.maximum(square, 1e-300)
    return np.where(np.isnan(errors), np.inf, errors)


def solve(path: RidgePath, y: Ints, ridge: float | None, priors: Floats) -> Solution:
    """Finish a discriminant, choosing `ridge` if it is None."""
    ridge, held_out = _held_out_at_best(path, y, ridge)
    explained, rotation = (part[..., ::-1] for part in np.linalg.eigh(path.explained(ridge)))
    explained = np.clip(explained, 1e-12, 1 - 1e-12)
    codes = class_codes(class_shares(y, path.groups)) @ rotation
    determined = bool(np.isfinite(held_out).all())
    held_out = held_out @ rotation if determined else codes[y] * explained

    # Fitted coordinates flatter the classes' separation, so it is measured on the held-out ones. It is
    # never let turn negative: on noise, held-out scores run against the label and would pass for skill.
    share = path.weights / path.weights.sum()
    separation = np.clip(share @ (held_out * codes[y]), 0.01 * explained, explained)
    means = codes * separation
    variance = np.maximum(share @ np.square(held_out - means[y]), 1e-6 * explained)
    slopes = (means / variance).T
    offsets = np.log(priors) - 0.5 * (np.square(means) / variance).sum(axis=1)

    directions = path.coefficients(ridge) @ rotation
    scale = np.sqrt(path.weights.sum() * explained * (1 - explained))
    weights = directions @ slopes
    discriminant = Discriminant(
        ridge=ridge,
        eigenvalues=explained / (1 - explained),
        mean=path.mean,
        axes=directions / scale,
        centroids=codes * explained / scale,
        weights=weights,
        offsets=offsets - path.mean @ weights,
    )
    if not determined:
        return Solution(discriminant, None, None)
    return Solution(discriminant, held_out @ slopes + offsets, held_out / scale)


def _held_out_at_best(path: RidgePath, y: Ints, ridge: float | None) -> tuple[float, Floats]:
    if ridge is None:
        rows, ridges = sample_patients(y, path.groups, _RIDGE_ROWS), path.ridges()
        predictions = path.held_out(rows, ridges)
        best = int(held_out_errors(path, rows, predictions).argmin())
        ridge = float(ridges[best])
        if len(rows) == len(y):
            return ridge, predictions[:, best]
    return ridge, path.held_out(np.arange(len(y)), np.array([ridge]))[:, 0]
