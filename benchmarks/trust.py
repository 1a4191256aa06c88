"""What the guard catches, and what it costs: wrong units, unseen diseases, and dependent rows."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from benchmarks import cohorts, decisions, dependence
from benchmarks.measuring import show
from multialt import DiagnosticEnsemble
from multialt.tables.frames import patients_of

IN_UNITS = (
    "heart_cleveland",
    "pima_diabetes",
    "indian_liver",
    "chronic_kidney",
    "vertebral_column",
    "new_thyroid",
    "ann_thyroid",
)
FACTORS = (10, 1 / 10, 18, 1 / 18, 88.4, 1 / 38.67, 2.2, 1 / 2.2)
HARM = 0.05
UNSEEN_PATIENTS = 40


def _halves(case: cohorts.Case, seed: int = 0):
    """A model of 65% of a cohort, and the other patients."""
    X, X_new, y, y_new = train_test_split(*case[1:], test_size=0.35, stratify=case[2], random_state=seed)
    return DiagnosticEnsemble(healthy="healthy").fit(X, y), X_new, y_new


def _cleared(model: DiagnosticEnsemble, X: pd.DataFrame, among) -> float:
    return (model.diagnose(X)["outcome"][among] == "healthy").mean()


def wrong_units(cases: list[cohorts.Case]) -> list[str]:
    """The files, the harmful ones, and the most that a harmful one clears."""
    files, harms = 0, []
    for case in cases:
        model, X, y = _halves(case)
        clean = _cleared(model, X, y == "sick")
        for column in [name for name in X.select_dtypes("number") if case[1][name].nunique() > 15][:12]:
            for factor in FACTORS:
                cleared = _cleared(model, X.assign(**{column: X[column] * factor}), y == "sick")
                files += 1
                if cleared >= clean + HARM:
                    harms.append(cleared)
    return [f"{len(harms)} of {files}", f"{max(harms):.0%}" if harms else "none is harmful"]


def _clean_files(cases: list[cohorts.Case]) -> Iterator[tuple[DiagnosticEnsemble, pd.DataFrame]]:
    for case in cases:
        for seed in range(3):
            model, X, y = _halves(case, seed)
            for table in (X, X[y == "sick"], X[y == "healthy"]):
                yield from ((model, table[:rows]) for rows in (10, 30, 100) if rows < len(table))
                yield model, table
    for rows, columns in ((60, 2_000), (300, 30), (5_000, 30)):
        model = DiagnosticEnsemble(healthy="healthy").fit(*cohorts.synthetic(rows, columns))
        for seed, size in enumerate((10, 100, 1_000, 10_000, 100_000), 1):
            if size * columns <= 20_000_000:
                X, y = cohorts.synthetic(size, columns, seed)
                yield from ((model, table) for table in (X, X[y == "sick"], X[y == "healthy"]))


def false_shifts(cases: list[cohorts.Case]) -> str:
    shifted = [
        bool(model.model_.ground_of(model.schema_.encode(patients_of(table))).shifts)
        for model, table in _clean_files(cases)
    ]
    return f"{sum(shifted)} of {len(shifted)}"


def unseen_diseases(data: Path) -> str:
    """Leave out each disease in turn, and diagnose some of its patients one at a time."""
    shares = []
    for _, X, labels, healthy in cohorts.several_diseases(data):
        for disease in sorted(set(labels) - {healthy}):
            known = labels != disease
            model = DiagnosticEnsemble(healthy="healthy").fit(
                X[known], cohorts.labelled(labels[known] != healthy)
            )
            rows = np.flatnonzero(~known)[:UNSEEN_PATIENTS]
            shares.append(
                np.mean([model.diagnose(X.iloc[[row]])["outcome"].iloc[0] == "healthy" for row in rows])
            )
    return f"{np.mean(shares):.1%} (mean of {len(shares)} diseases)"


def run(data: Path) -> None:
    eleven, others = list(cohorts.eleven(data)), list(cohorts.others(data))
    named = [case for case in eleven if case[0] in IN_UNITS]
    rest = [case for case in [*eleven, *others] if case[0] not in IN_UNITS]
    rows = (
        [title, *wrong_units(cases)] for title, cases in (("The seven", named), ("Fourteen others", rest))
    )
    show("One column in wrong units", ["Cohorts", "Harmful files", "The worst clears"], rows)
    guarded = decisions.measure([decisions.OURS], eleven, [decisions.SEED])["guarded"].mean()
    figures = [
        ["Clean files called shifted", false_shifts([*eleven, *others])],
        ["Patients of an unseen disease who are cleared", unseen_diseases(data)],
        ["Referrals that the guard adds on the eleven cohorts", f"{100 * guarded:.1f} points"],
    ]
    show("The guard", ["Test", "Result"], figures)
    show(
        "Rows that are not independent, with no id", ["Accident", "Missed", "Referred"], dependence.rows(data)
    )
