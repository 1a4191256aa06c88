"""What unpenalised logistic regression says about each column, and how well it fits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc, expit, log_expit

from multialt.arrays import Bools, Floats, Ints
from multialt.errors import CohortError
from multialt.numerics.logistic import fit_logistic, uncertainty

_Z = 1.959963984540054  # 95%
_COLLINEAR = 1e-3  # of a column's spread: any less of its own is rounding, and stalls the fit
_NEARLY_CERTAIN = 15.0  # log odds beyond which a fit may be running off to infinity
_SLACK = 1e-6
_GROUPS = 10


@dataclass(frozen=True)
class Term:
    """One column's coefficient, and the odds ratio for one unit of it with its 95% interval."""

    name: str
    coefficient: float
    standard_error: float
    p_value: float
    odds_ratio: float
    low: float
    high: float


@dataclass(frozen=True)
class HosmerLemeshow:
    """Observed against expected cases in about ten groups of risk. A small p-value means a poor fit."""

    statistic: float
    degrees_of_freedom: int
    p_value: float
    group_sizes: tuple[int, ...]


@dataclass(frozen=True)
class LogisticInference:
    """The result of `logistic_inference`.

    Attributes
    ----------
    dropped : tuple of str
        Columns left out because they are constant, or follow from earlier ones.
    separation : {"complete", "quasi-complete"} or None
        Set if a boundary has no row on its wrong side (quasi-complete: some lie on it).
    separating : tuple of str
        The columns that separate on their own or, if none does, those of one separating boundary.
    problem : str or None
        Why there is no estimate, as a sentence. `terms` is then empty and the figures are None.
    deviance, null_deviance : float or None
        -2 times the log likelihood of the model, and of the intercept alone.
    hosmer_lemeshow : HosmerLemeshow or None
        Also None if the risks form fewer than three groups, or if patients have several rows.
    """

    dropped: tuple[str, ...]
    separation: Literal["complete", "quasi-complete"] | None = None
    separating: tuple[str, ...] = ()
    problem: str | None = None
    intercept: Term | None = None
    terms: tuple[Term, ...] = ()
    deviance: float | None = None
    null_deviance: float | None = None
    cox_snell: float | None = None
    nagelkerke: float | None = None
    hosmer_lemeshow: HosmerLemeshow | None = None


def logistic_inference(
    X: ArrayLike, y: ArrayLike, names: Sequence[str], groups: ArrayLike | None = None
) -> LogisticInference:
    """Fit ln(π / (1 - π)) = β₀ + βᵀx by maximum likelihood.

    Parameters
    ----------
    X : array of shape (n_rows, n_features)
        Finite numbers in their own units, with each category coded against a reference.
    y : array of shape (n_rows,)
        1 for the event and 0 otherwise.
    names : sequence of str
        One for each column.
    groups : array of shape (n_rows,), optional
        Patients. If some have several rows, the standard errors are clustered by patient.
    """
    rows, events = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
    if rows.shape != (len(events), len(names)) or not np.isfinite(rows).all() or set(events) != {0, 1}:
        raise CohortError("Odds ratios need finite numbers, a name for each column, and labels 0 and 1.")
    mean, spread = rows.mean(axis=0), np.where(np.ptp(rows, axis=0) > 0, rows.std(axis=0), np.inf)
    kept = _independent((rows - mean) / spread)
    dropped = tuple(name for name, keep in zip(names, kept, strict=True) if not keep)
    used = [name for name, keep in zip(names, kept, strict=True) if keep]
    design = np.column_stack([np.ones(len(rows)), ((rows - mean) / spread)[:, kept]])
    patients = (
        np.arange(len(rows)) if groups is None else np.unique(np.asarray(groups), return_inverse=True)[1]
    )
    repeated = patients.max() + 1 < len(rows)
    coefficients, converged = fit_logistic(design.T, events, np.ones(len(rows)))
    log_odds = design @ coefficients
    doubtful = not converged or np.abs(log_odds).max() > _NEARLY_CERTAIN
    if doubtful and (separated := _separation(design, events, used, dropped)):
        return separated
    if not converged:
        return LogisticInference(dropped, problem="The fit did not converge. Try fewer columns.")
    to_units = np.diag([1.0, *(1 / spread[kept])])
    to_units[0, 1:] = -(mean / spread)[kept]
    covariance, influence = uncertainty(design.T, events, np.ones(len(rows)), log_odds)
    if repeated:
        covariance = _clustered(influence, patients)
    errors = np.sqrt(np.diag(to_units @ covariance @ to_units.T))
    terms = [_term(*each) for each in zip(["intercept", *used], to_units @ coefficients, errors, strict=True)]
    share = events.mean()
    null = float(-2 * len(rows) * (share * np.log(share) + (1 - share) * np.log1p(-share)))
    deviance = float(-2 * log_expit((2 * events - 1) * log_odds).sum())
    cox_snell = float(-np.expm1((deviance - null) / len(rows)))
    return LogisticInference(
        dropped,
        intercept=terms[0],
        terms=tuple(terms[1:]),
        deviance=deviance,
        null_deviance=null,
        cox_snell=cox_snell,
        nagelkerke=float(cox_snell / -np.expm1(-null / len(rows))),
        hosmer_lemeshow=None if repeated else _hosmer_lemeshow(expit(log_odds), events),
    )


def _independent(standard: Floats) -> Bools:
    """Mark each column that the earlier ones do not determine, by Gram-Schmidt."""
    basis = np.empty((min(standard.shape), len(standard)))
    kept = np.zeros(standard.shape[1], dtype=bool)
    for number, rest in enumerate(standard.T / np.sqrt(len(standard))):
        found = basis[: kept.sum()]
        for _ in range(2):  # the second pass removes the first's rounding
            rest = rest - (found @ rest) @ found
        if (length := np.linalg.norm(rest)) > _COLLINEAR:
            basis[len(found)], kept[number] = rest / length, True
    return kept


def _clustered(influence: Floats, patients: Ints) -> Floats:
    """The sandwich covariance over patients, with Stata's correction for small samples."""
    rows, columns = influence.shape
    by_patient = np.array([np.bincount(patients, column) for column in influence.T])
    count = by_patient.shape[1]
    correction = count / max(count - 1, 1) * (rows - 1) / (rows - columns)
    return np.asarray(correction * by_patient @ by_patient.T)


def _separation(
    design: Floats, events: Floats, names: list[str], dropped: tuple[str, ...]
) -> LogisticInference | None:
    """Seek the boundary of least Σ|β| with every margin at least 1, or else at least 0 and summing to 1."""
    from scipy.optimize import linprog

    signed = design * (2 * events - 1)[:, None]
    margins = np.hstack([signed, -signed])
    size = np.tile(np.arange(design.shape[1]) > 0, 2).astype(float)
    found = linprog(size, A_ub=-margins, b_ub=-np.ones(len(events)))
    complete = found.success
    if not complete:
        found = linprog(size, -margins, np.zeros(len(events)), margins.mean(axis=0)[None], [1.0])
    if not found.success:
        return None
    cases, others = design[events == 1, 1:], design[events == 0, 1:]
    alone = (cases.min(axis=0) >= others.max(axis=0)) | (cases.max(axis=0) <= others.min(axis=0))
    involved = alone if alone.any() else found.x.reshape(2, -1).sum(axis=0)[1:] > _SLACK
    return LogisticInference(
        dropped,
        separation="complete" if complete else "quasi-complete",
        separating=tuple(name for name, used in zip(names, involved, strict=True) if used),
        problem=f"The columns separate the classes {'completely' if complete else 'in part of the cohort'}, "
        "so no finite odds ratios exist. Use fewer columns, or merge rare categories.",
    )


def _term(name: str, coefficient: float, error: float) -> Term:
    with np.errstate(over="ignore"):
        ratios = np.exp([coefficient, coefficient - _Z * error, coefficient + _Z * error]).tolist()
    return Term(name, float(coefficient), float(error), float(chdtrc(1, (coefficient / error) ** 2)), *ratios)


def _hosmer_lemeshow(risks: Floats, events: Floats) -> HosmerLemeshow | None:
    """Group by risk, keeping equal risks together: they join a group if at least half of them fit."""
    _, block, block_sizes = np.unique(risks.round(12), return_inverse=True, return_counts=True)
    room = len(risks) / _GROUPS
    group_of_block, group, filled = [], 0, 0
    for size in block_sizes.tolist():
        if filled and group < _GROUPS - 1 and (filled >= room or filled + size // 2 > room):
            group, filled = group + 1, 0
        group_of_block.append(group)
        filled += size
    if group < 2:
        return None
    member = np.array(group_of_block)[block]
    sizes, observed, expected = (np.bincount(member, weights) for weights in (None, events, risks))
    variances = np.maximum(expected * (1 - expected / sizes), np.finfo(float).eps)
    statistic = float(((observed - expected) ** 2 / variances).sum())
    return HosmerLemeshow(statistic, group - 1, float(chdtrc(group - 1, statistic)), tuple(sizes.tolist()))
