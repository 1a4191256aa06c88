"""The kernel Fisher discriminant."""

import functools
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from multialt import registry
from multialt.alternatives import fisher
from multialt.alternatives.base import Positive
from multialt.alternatives.disclosure import has_tiny_class
from multialt.alternatives.distances import DistanceChoice, make_distance
from multialt.alternatives.kernels import Degree, Kernel, KernelChoice, Norm
from multialt.alternatives.landmarks import shared_landmarks
from multialt.alternatives.min_distance import MinimumDistance
from multialt.alternatives.options import build, check_instance
from multialt.alternatives.ridge import Features, RidgePath
from multialt.arrays import Floats, Ints, fixed_generator, groups_of, row_blocks
from multialt.errors import ConfigError
from multialt.numerics.sampling import sample_patients
from multialt.parallel import one_blas_thread

_LANDMARKS = (500, 1_000)
_THREADED_ROWS = 10_000  # below this, NumPy's and SciPy's BLAS threads only get in each other's way
_TUNING_LANDMARKS = (100, 250)  # a quarter of the rows, within these
_TUNING_MEANS = 50
_TUNING_ROWS = 2_000
_WIDTH_ROWS = 32  # enough to tell how far apart rows are
_CACHED_CELLS = 1 << 15  # of kernel values, so that each pass over them stays in the processor's cache
_PASSES = 4  # over the kernel values, for one over the columns
_KEPT_CELLS = 1 << 22  # a kernel matrix up to 32 MB is computed once; a larger one is streamed


@dataclass(eq=False, repr=False)
class KernelFDA(fisher.Projecting):
    """Kernel Fisher discriminant: classes that a hyperplane separates in a kernel's feature space.

    It solves M a = λ (N + ridge · P) a on landmarks, and tunes itself by closed-form leave-one-out.
    Numbers are taken as given, so scale them first.

    Parameters
    ----------
    kernel : str, dict or Kernel, default "gaussian"
        "linear", "polynomial", "gaussian", "exponential", "laplace", or a plugin's. With options, it is
        ``{kind: polynomial, degree: 2, constant: 0.5}``.
    width : float, optional
        σ. By default it is tuned.
    degree : int, optional
        Of the polynomial kernel; 3 by default.
    ridge : float, optional
        μ. By default it is tuned.
    norm : "manhattan" or "euclidean", optional
        Of the Laplace kernel; "manhattan" by default.
    penalty : "kernel" or "coefficients", default "kernel"
        P is the landmarks' kernel matrix, or the identity.
    landmarks : int, optional
        The most points that span the solution; on rows, the fit is exact for a cohort no larger. By
        default a third of the rows, within 500 to 1,000.
    priors : "equal" or {label: prior}, optional
        By default the cohort's shares.
    shareable : bool, default False
        Take as landmarks the means of five or more neighbouring patients, so that no training row is kept.
    distance : str, dict or Distance, optional
        Choose the class whose projected mean is nearest by this measure. By default the projections are
        taken as normal, which also weighs the priors.

    Attributes
    ----------
    width_ : float
    landmarks_ : ndarray of shape (n_landmarks, n_features)
        Training rows or their means, less `centre_`.
    discriminant_ : Discriminant
        The ridge used, the eigenvalues, the axes and the projected class means.
    nearest_ : MinimumDistance or None
        What decides under `distance`, on projections in units of the spread within a class.

    Examples
    --------
    >>> from sklearn.datasets import make_circles
    >>> from multialt import KernelFDA
    >>> X, y = make_circles(200, noise=0.05, factor=0.5, random_state=0)
    >>> KernelFDA().fit(X[:100], y[:100]).score(X[100:], y[100:])
    1.0
    """

    choice_options = ("priors",)
    kernel: KernelChoice = "gaussian"
    width: Positive | None = None
    degree: Degree | None = None
    ridge: Positive | None = None
    norm: Norm | None = None
    penalty: Literal["kernel", "coefficients"] = "kernel"
    landmarks: Annotated[int, Field(ge=2, le=10_000)] | None = None
    priors: fisher.Priors = None
    shareable: bool = False
    distance: DistanceChoice | None = None

    def check_options(self) -> None:
        if isinstance(self.kernel, Kernel):
            check_instance("kernel", self.kernel)
        self._kernel()
        if self.distance is None:
            return
        if self.priors is not None:
            raise ConfigError("The nearest mean by `distance` takes no `priors`. Remove one of the two.")
        if make_distance(self.distance).input_coding:
            raise ConfigError(
                "This `distance` compares findings or categories, and a projection is a number. "
                "Choose one for numbers, such as euclidean."
            )

    def learn(self, X: Floats, y: Ints, groups: Ints | None) -> Floats | None:
        with one_blas_thread() if len(X) < _THREADED_ROWS else nullcontext():
            return self._learn(X, y, groups)

    def class_scores(self, X: Floats) -> Floats:
        if self.nearest_ is not None:
            return self.nearest_.class_scores(self._project(X) * _unit(self.nearest_.sizes_))
        return self._combine(X, self.discriminant_.weights) + self.discriminant_.offsets

    def transform(self, X: ArrayLike) -> Floats:
        """Project rows on Fisher's axes, shape (n_rows, n_classes - 1)."""
        return self._project(self._checked(X))

    def _project(self, X: Floats) -> Floats:
        found = self.discriminant_
        return self._combine(X, found.axes) - found.mean @ found.axes

    def _learn(self, X: Floats, y: Ints, groups: Ints | None) -> Floats | None:
        kernel = self._kernel()
        self._place_landmarks(kernel, X, groups)
        self.keeps_rows_ = not self.shareable or has_tiny_class(X, y, groups)
        kept = self._pairwise(kernel, X) if len(X) * len(self.landmarks_) <= _KEPT_CELLS else None

        def pairwise(rows: Ints) -> Floats:
            return self._pairwise(kernel, X[rows]) if kept is None else kept[rows]

        among = kernel.pairwise(self.landmarks_, self.landmarks_)
        spacing = among
        if self.shareable:  # means lie closer together than rows do
            usual = X[fixed_generator().permutation(len(X))[:_WIDTH_ROWS]] - self.centre_
            spacing = kernel.pairwise(usual, usual)
        widths = kernel.widths(spacing) if self.width is None else [self.width]
        self.width_, path = float(widths[0]), None
        if len(widths) > 1:
            self.width_, path = self._tune(kernel, widths, pairwise, among, y, groups)
        shares = fisher.class_shares(y, groups)
        path = path or RidgePath(
            lambda rows: kernel.shape(pairwise(rows), self.width_),
            len(among),
            fisher.class_codes(shares)[y],
            groups,
            self._penalty(kernel, among, self.width_),
        )
        priors = fisher.resolve_priors(self.priors, self.classes_, shares)
        self.discriminant_, scores, coordinates = fisher.solve(path, y, self.ridge, priors)
        self.nearest_: MinimumDistance | None = None
        if self.distance is None:
            return scores
        unit = _unit(path.weights)
        self.nearest_ = _nearest_mean(self.distance, self._project(X) * unit, y, groups)
        self.keeps_rows_ |= self.nearest_.keeps_rows
        return None if coordinates is None else self.nearest_.class_scores(coordinates * unit)

    def _place_landmarks(self, kernel: Kernel, X: Floats, groups: Ints | None) -> None:
        most = self.landmarks or int(np.clip(len(X) // 3, *_LANDMARKS))
        if self.shareable:
            points = shared_landmarks(X, groups, most)
            middle = points.mean(axis=0)  # an outlier would show in the rows' own
        else:
            points = X[fixed_generator().permutation(len(X))[:most]]
            middle = X.mean(axis=0)
        self.centre_ = middle if kernel.stationary else np.zeros(X.shape[1])
        self.landmarks_ = points - self.centre_

    def _kernel(self) -> Kernel:
        if isinstance(self.kernel, str):
            return _named_kernel(registry.installed().find("kernel", self.kernel), self.degree, self.norm)
        if self.degree is not None or self.norm is not None:
            raise ConfigError("`degree` and `norm` go beside a kernel's bare name. Put them inside it.")
        return self.kernel if isinstance(self.kernel, Kernel) else build("kernel", self.kernel)

    def _pairwise(self, kernel: Kernel, X: Floats) -> Floats:
        return kernel.pairwise(X - self.centre_ if kernel.stationary else X, self.landmarks_)

    def _penalty(self, kernel: Kernel, among: Floats, width: float) -> Floats | None:
        return kernel.shape(among, width) if self.penalty == "kernel" else None

    def _combine(self, X: Floats, coefficients: Floats) -> Floats:
        kernel, combined = self._kernel(), np.empty((len(X), coefficients.shape[1]))
        cells = max(len(self.landmarks_), X.shape[1] // _PASSES)
        for rows in row_blocks(len(X), cells, _CACHED_CELLS):
            combined[rows] = kernel.shape(self._pairwise(kernel, X[rows]), self.width_) @ coefficients
        return combined

    def _tune(
        self,
        kernel: Kernel,
        widths: list[float],
        pairwise: Features,
        among: Floats,
        y: Ints,
        groups: Ints | None,
    ) -> tuple[float, RidgePath | None]:
        """The width with the least held-out error on a sample, and its fit if the sample was everything."""
        rows = sample_patients(y, groups, _TUNING_ROWS)
        few = _TUNING_MEANS if self.shareable else int(np.clip(len(y) // 4, *_TUNING_LANDMARKS))
        is_everything = len(rows) == len(y) and len(among) <= few
        sample = pairwise(rows)[:, :few]
        patients = groups_of(groups, rows)
        targets = fisher.class_codes(fisher.class_shares(y[rows], patients))[y[rows]]
        every = np.arange(len(rows))
        paths, errors = [], []
        for width in widths:
            penalty = self._penalty(kernel, among[:few, :few], width)
            path = RidgePath(
                kernel.shape(sample, width).__getitem__, sample.shape[1], targets, patients, penalty
            )
            ridges = path.ridges() if self.ridge is None else np.array([self.ridge])
            errors.append(fisher.held_out_errors(path, every, path.held_out(every, ridges)).min())
            paths.append(path)
        best = int(np.argmin(errors))
        return float(widths[best]), paths[best] if is_everything else None


@functools.cache
def _named_kernel(kind: registry.Kind, degree: int | None, norm: Norm | None) -> Kernel:
    options = {name: value for name, value in {"degree": degree, "norm": norm}.items() if value is not None}
    kernel: Kernel = build("kernel", {"kind": kind.name, **options})
    return kernel


def _unit(weights: Floats) -> float:
    """The factor that turns a scatter of 1 within classes, as on Fisher's axes, into a variance of 1."""
    return float(np.sqrt(weights.sum()))


def _nearest_mean(
    distance: DistanceChoice, projected: Floats, y: Ints, groups: Ints | None
) -> MinimumDistance:
    nearest = MinimumDistance(distance)
    nearest.fit_held_out(projected, y, groups)
    if projected.any() and not np.ptp(nearest.class_scores(projected), axis=1).any():
        raise ConfigError(
            f"Its `distance` puts every class equally near, on {projected.shape[1]} of Fisher's axes. "
            "Choose another, such as euclidean."
        )
    return nearest
