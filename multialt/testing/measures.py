"""The conformance suites for kernels and distances."""

import numpy as np
from scipy.spatial.distance import cdist

from multialt.alternatives.distances import Distance, make_distance
from multialt.alternatives.kernels import Kernel
from multialt.alternatives.kfda import KernelFDA
from multialt.alternatives.knn import NearestNeighbours
from multialt.alternatives.min_distance import MinimumDistance
from multialt.arrays import Floats, Ints
from multialt.testing.alternatives import alternative_failures
from multialt.testing.suite import easy_cohort, failures, report, require, same

_ROWS = 60
_OTHER_ROWS = 7
_ROUNDING = 1e-6  # of the largest eigenvalue


def check_kernel(kernel: Kernel, *, saving: bool = True) -> None:
    """Check that a kernel is one, and that the kernel discriminant passes `check_alternative` with it.

    At every width that it proposes, it must be finite, symmetric and positive semi-definite, leave its input
    alone, and measure each pair of rows by itself. If it claims to be `stationary`, it must be.

    Parameters
    ----------
    kernel : Kernel
        An instance, which is not changed.
    saving : bool
        False leaves out the model file, for a class that no installed plugin registers yet.

    Raises
    ------
    AssertionError
        With one line for each check that failed.
    """
    lines = failures({"values": _gives_kernel_values}, kernel) or failures(
        {
            "input": _kernel_keeps_input,
            "batches": _kernel_takes_pairs_alone,
            "definiteness": _is_definite,
            "stationarity": _is_as_stationary_as_it_says,
        },
        kernel,
    )
    report(kernel, lines or alternative_failures(KernelFDA(kernel), saving))


def check_distance(distance: Distance, *, saving: bool = True) -> None:
    """Check a measure, and that minimum distance and the nearest neighbours pass `check_alternative` with it.

    It must be finite, also for equal rows and rows of zeros; leave its input alone; measure each pair of rows
    by itself; put a class's own rows nearer than the others; and be the `norm` that it claims to be.

    Parameters
    ----------
    distance : Distance
        An instance, which is not changed.
    saving : bool
        False leaves out the model file, for a class that no installed plugin registers yet.

    Raises
    ------
    AssertionError
        With one line for each check that failed.
    """
    lines = failures({"values": _gives_distances}, distance) or failures(
        {
            "input": _distance_keeps_input,
            "batches": _distance_takes_pairs_alone,
            "direction": _runs_the_right_way,
            "norm": _is_the_norm_it_says,
        },
        distance,
    )
    for user in (MinimumDistance(distance), NearestNeighbours(distance=distance)):
        lines = lines or alternative_failures(user, saving)
    report(distance, lines)


def _rows() -> tuple[Floats, Ints]:
    """Rows of two classes, among them two equal rows and one of zeros."""
    X, labels = easy_cohort(_ROWS)
    X[0] = X[1]
    X[2] = 0.0
    return X, np.unique(labels, return_inverse=True)[1]


def _require_matrix(values: Floats, method: str) -> None:
    wanted = (_ROWS, _OTHER_ROWS)
    require(np.shape(values) == wanted, f"`{method}` gives the shape {np.shape(values)}, not {wanted}.")
    require(np.isfinite(values).all(), f"`{method}` gives NaN or infinity. Mind equal rows and zeros.")


def _widths(kernel: Kernel) -> list[float]:
    X, _ = _rows()
    return kernel.widths(kernel.pairwise(X, X.copy()))


def _values(kernel: Kernel, A: Floats, B: Floats, width: float) -> Floats:
    return kernel.shape(kernel.pairwise(A.copy(), B.copy()), width)


def _gives_kernel_values(kernel: Kernel) -> None:
    require(isinstance(kernel, Kernel), "it is not an instance of a subclass of multialt.Kernel.")
    X, _ = _rows()
    _require_matrix(kernel.pairwise(X.copy(), X[:_OTHER_ROWS].copy()), "pairwise")
    widths = _widths(kernel)
    require(len(widths) and all(0 < width < np.inf for width in widths), "`widths` must give some above 0.")
    for width in widths:
        _require_matrix(_values(kernel, X, X[:_OTHER_ROWS], width), "shape")


def _kernel_keeps_input(kernel: Kernel) -> None:
    X, _ = _rows()
    A, B = X.copy(), X.copy()
    pairwise = kernel.pairwise(A, B)
    require((A == X).all() and (B == X).all(), "`pairwise` changed the rows that it was given.")
    before = pairwise.copy()
    values = kernel.shape(pairwise, kernel.widths(pairwise)[0])
    is_new = (pairwise == before).all() and not np.shares_memory(values, pairwise)
    require(is_new, "`shape` must return a new array, and leave `pairwise` as it is: all widths share it.")


def _kernel_takes_pairs_alone(kernel: Kernel) -> None:
    X, _ = _rows()
    for width in _widths(kernel):
        alone = _values(kernel, X[-1:], X[:_OTHER_ROWS], width)
        require(
            same(alone, _values(kernel, X, X, width)[-1:, :_OTHER_ROWS]), "a value depends on other rows."
        )


def _is_definite(kernel: Kernel) -> None:
    X, _ = _rows()
    for width in _widths(kernel):
        gram = _values(kernel, X, X, width)
        require(same(gram, gram.T), "k(x, y) is not k(y, x).")
        eigenvalues = np.linalg.eigvalsh(gram)
        require(
            eigenvalues.min() >= -_ROUNDING * np.abs(eigenvalues).max(),
            f"at the width {width:.3g} its matrix has the eigenvalue {eigenvalues.min():.3g}, below 0.",
        )


def _is_as_stationary_as_it_says(kernel: Kernel) -> None:
    """Only the matrix less its row and column means matters to a discriminant, so xᵀy passes too."""
    if not kernel.stationary:
        return
    X, _ = _rows()
    centring = np.eye(_ROWS) - 1 / _ROWS
    for width in _widths(kernel):
        here, moved = (centring @ _values(kernel, rows, rows, width) @ centring for rows in (X, X + 1))
        require(same(here, moved), "moving all rows alike changes it. Set `stationary = False`.")


def _learnt(distance: Distance) -> tuple[Distance, Floats, Ints]:
    """A copy that has learnt, with its rows before embedding and their classes."""
    X, y = _rows()
    if distance.input_coding:
        X = (X > 0).astype(float)
    measure = make_distance(distance)
    measure.check(X.copy())
    measure.learn(X.copy(), y.copy(), np.ones(len(y)))
    return measure, X, y


def _measured(measure: Distance, A: Floats, B: Floats) -> Floats:
    return measure.between(measure.embed(A.copy()), measure.embed(B.copy()))


def _gives_distances(distance: Distance) -> None:
    require(isinstance(distance, Distance), "it is not an instance of a subclass of multialt.Distance.")
    measure, X, _ = _learnt(distance)
    _require_matrix(_measured(measure, X, X[:_OTHER_ROWS]), "between")


def _distance_keeps_input(distance: Distance) -> None:
    measure, X, y = _learnt(distance)
    given = X.copy()
    measure.learn(given, y, np.ones(len(y)))
    measure.centre(given, np.ones(len(y)))
    embedded = np.array(measure.embed(given))
    A, B = embedded.copy(), embedded.copy()
    measure.between(A, B)
    is_unchanged = (given == X).all() and (embedded == A).all() and (embedded == B).all()
    require(is_unchanged, "it changed the arrays that it was given. Copy them.")


def _distance_takes_pairs_alone(distance: Distance) -> None:
    measure, X, _ = _learnt(distance)
    alone = _measured(measure, X[-1:], X[:_OTHER_ROWS])
    require(same(alone, _measured(measure, X, X)[-1:, :_OTHER_ROWS]), "a value depends on other rows.")


def _runs_the_right_way(distance: Distance) -> None:
    measure, X, y = _learnt(distance)
    values = _measured(measure, X, X)
    own = y[:, None] == y
    grows_with_likeness = bool(values[own].mean() > values[~own].mean())
    require(
        grows_with_likeness == measure.similarity,
        f"rows of one class come out as the farthest. Set `similarity = {grows_with_likeness}`.",
    )


def _is_the_norm_it_says(distance: Distance) -> None:
    measure, X, _ = _learnt(distance)
    if measure.norm is not None:
        embedded = measure.embed(X)
        claimed = cdist(embedded, embedded, "minkowski", p=measure.norm)
        require(same(_measured(measure, X, X), claimed), "`between` is not the distance of its `norm`.")
