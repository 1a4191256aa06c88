"""The conformance suite for alternatives."""

import tempfile
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.base import clone

from multialt.alternatives.scoring import class_scores, fit_estimator
from multialt.arrays import Floats, Ints, Labels
from multialt.estimators.ensemble import DiagnosticEnsemble
from multialt.estimators.wrapping import load
from multialt.testing.suite import LABELS, LEAST_ACCURACY, easy_cohort, failures, report, require, same

_RELABELLED = 12
_CHANCE_PULL = 0.04
_MOST_LEAK = 1 / 3  # of the pull that a label has on its patient's training score


def check_alternative(alternative: Any, *, saving: bool = True) -> None:
    """Check that a classifier can be trusted with a vote, on small made-up cohorts.

    It must be copyable by `sklearn.base.clone`; learn two and three classes with text labels; leave its
    input alone; repeat exactly; forget an earlier fit; score each row by itself; stay finite on constant,
    copied and too many columns; keep a patient's label out of that patient's held-out scores; and diagnose
    alike after save and load.

    Parameters
    ----------
    alternative : classifier
        An unfitted instance, which is not changed.
    saving : bool
        False leaves out the model file, for a class that no installed plugin registers yet.

    Raises
    ------
    AssertionError
        With one line for each check that failed.
    """
    report(alternative, alternative_failures(alternative, saving))


def alternative_failures(alternative: Any, saving: bool) -> list[str]:
    """A line for each check that `alternative` fails."""
    subject = _Subject(alternative)
    checks = _CHECKS | ({"saving": _survives_saving} if saving else {})
    return failures({"copying": _copies}, subject) or failures(checks, subject)


@dataclass
class _Subject:
    alternative: Any

    def cohort(self, rows: int = 90, classes: int = 2, seed: int = 0) -> tuple[Floats, Labels]:
        X, labels = easy_cohort(rows, classes, seed)
        return self.coded(X), labels

    def coded(self, X: Floats) -> Floats:
        return (X > 0).astype(float) if getattr(self.alternative, "input_coding", None) else X

    def fit(self, X: Floats, y: Labels, groups: Ints | None = None) -> tuple[Any, Floats | None]:
        fitted = clone(self.alternative)
        return fitted, fit_estimator(fitted, X.copy(), y.copy(), groups)


def _scores(fitted: Any, X: Floats) -> Floats:
    return _valid(class_scores(fitted, X.copy()), len(X), fitted)


def _valid(scores: Floats, rows: int, fitted: Any) -> Floats:
    shape = (rows, len(fitted.classes_))
    require(np.shape(scores) == shape, f"the scores have shape {np.shape(scores)}, not {shape}.")
    require(np.isfinite(scores).all(), "some scores are NaN or infinite.")
    return scores


def _copies(subject: _Subject) -> None:
    for method in ("fit", "predict", "get_params"):
        require(hasattr(subject.alternative, method), f"it has no `{method}`. Subclass BaseEstimator.")
    clone(subject.alternative)


def _learns(subject: _Subject) -> None:
    for classes in (2, 3):
        fitted, _ = subject.fit(*subject.cohort(classes=classes))
        new, truth = subject.cohort(60, classes, seed=1)
        known = np.asarray(fitted.classes_)
        require(sorted(known) == sorted(set(truth)), f"`classes_` is {known}, not the labels it was given.")
        for source, chosen in {
            "`predict`": fitted.predict(new.copy()),
            "the highest score, in the order of `classes_`,": known[_scores(fitted, new).argmax(axis=1)],
        }.items():
            right = np.mean(chosen == truth)
            require(right >= LEAST_ACCURACY, f"{source} is right for {right:.0%} of {classes} easy classes.")


def _keeps_input(subject: _Subject) -> None:
    X, y = subject.cohort()
    fitted, rows, labels = clone(subject.alternative), X.copy(), y.copy()
    fit_estimator(fitted, rows, labels, None)
    class_scores(fitted, rows)
    require((rows == X).all() and (labels == y).all(), "it changed the arrays that it was given. Copy them.")


def _repeats(subject: _Subject) -> None:
    X, y = subject.cohort()
    y[::7] = y[::7][::-1].copy()  # some wrong labels, so that chance has something to decide
    new = subject.cohort(seed=1)[0]
    expected = _scores(subject.fit(X, y)[0], new)
    require(same(_scores(subject.fit(X, y)[0], new), expected), "two fits differ. Seed it by default.")
    used, _ = subject.fit(*subject.cohort(seed=2))
    _scores(used, new)
    fit_estimator(used, X.copy(), y, None)
    require(same(_scores(used, new), expected), "a second fit remembers the first.")


def _scores_rows_alone(subject: _Subject) -> None:
    fitted, _ = subject.fit(*subject.cohort())
    new = subject.cohort(10, seed=1)[0]
    batch = _scores(fitted, np.vstack([new, subject.coded(50 * new[:1])]))[:-1]
    alone = np.vstack([_scores(fitted, row[None]) for row in new])
    require(same(alone, batch), "a row's scores depend on the other rows in its batch.")


def _takes_awkward_columns(subject: _Subject) -> None:
    X, y = subject.cohort()
    padded = np.column_stack([X, np.zeros(len(X)), X[:, 0], X[:, 1] * (y == "sick")])
    wide = subject.coded(np.random.default_rng(0).normal(size=(len(X), 60)))
    for rows, count in ((padded, 80), (wide, 20)):
        fitted, held_out = subject.fit(rows[:count], y[:count])
        _scores(fitted, rows)
        if held_out is not None:
            _valid(held_out, count, fitted)


def _holds_out(subject: _Subject) -> None:
    X, y = subject.cohort()
    fitted, held_out = subject.fit(X, y)
    if held_out is None:
        return
    right = np.mean(np.asarray(fitted.classes_)[_valid(held_out, len(X), fitted).argmax(axis=1)] == y)
    require(right >= LEAST_ACCURACY, f"the scores are right for {right:.0%} of an easy cohort.")
    for visits, fault in ((1, "its own label"), (3, "the label of its patient's other rows. Use `groups`")):
        held_out_pull, training_pull = _pulls(subject, visits)
        require(
            held_out_pull <= max(_MOST_LEAK * training_pull, _CHANCE_PULL), f"a row's score follows {fault}."
        )


def _pulls(subject: _Subject, visits: int) -> Floats:
    """How far relabelling one patient moves them towards the new label: held out, and as a training row.

    The move is in ranks, since self-tuning may rescale all scores. The many noise columns let any step
    that has seen the label, a selection of columns included, fit it.
    """
    rng, patients = np.random.default_rng(0), np.repeat(np.arange(36), visits)
    y = LABELS[patients % 2]
    X = subject.coded(rng.normal(size=(36, 150))[patients] + 0.05 * rng.normal(size=(len(y), 150)))

    def ranks(labels: Labels) -> Floats:
        fitted, held_out = subject.fit(X, labels, patients if visits > 1 else None)
        both = np.array([np.zeros((len(y), 2)) if held_out is None else held_out, _scores(fitted, X)])
        towards_sick = np.where(np.asarray(fitted.classes_) == "sick", 1.0, -1.0)
        return np.asarray(rankdata((both @ towards_sick).round(9), axis=1) / len(y))

    before, moves = ranks(y), []
    for patient in range(_RELABELLED):
        own, label = patients == patient, LABELS[1 - patient % 2]
        move = (ranks(np.where(own, label, y)) - before)[:, own].mean(axis=1)
        moves.append(move if label == "sick" else -move)
    return np.asarray(np.mean(moves, axis=0))


def _survives_saving(subject: _Subject) -> None:
    for classes in (2, 3):
        model = DiagnosticEnsemble(alternatives=[clone(subject.alternative)], healthy="healthy")
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # about the made-up cohort
            model.fit(*subject.cohort(classes=classes))
        new = subject.cohort(30, classes, seed=1)[0]
        with tempfile.TemporaryDirectory() as folder:
            model.save(Path(folder, "model.multialt"))
            loaded = load(Path(folder, "model.multialt"))
        is_whole = same(loaded.predict_proba(new), model.predict_proba(new))
        require(is_whole, "the loaded model answers differently. Keep all fitted state in public attributes.")


_CHECKS: dict[str, Callable[[_Subject], None]] = {
    "learning": _learns,
    "input": _keeps_input,
    "repeating": _repeats,
    "batches": _scores_rows_alone,
    "awkward columns": _takes_awkward_columns,
    "held-out scores": _holds_out,
}
