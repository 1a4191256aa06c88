"""The cohorts that the suites run on, with every disease collapsed to 'sick'."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits

Case = tuple[str, pd.DataFrame, np.ndarray]
HEALTHY = {
    "heart_cleveland": "healthy",
    "pima_diabetes": "healthy",
    "indian_liver": "healthy",
    "chronic_kidney": "notckd",
    "mammographic_mass": "benign",
    "hepatitis": "live",
    "vertebral_column": "normal",
    "new_thyroid": "normal",
    "cardiotocography": "normal",
    "ann_thyroid": "normal",
    "colon_alon": "normal",
}
SEVERAL_DISEASES = {
    "hepatitis_c": "donor",
    "vertebral_column": "normal",
    "new_thyroid": "normal",
    "cardiotocography": "normal",
    "ann_thyroid": "normal",
    "dermatology": "seborrheic_dermatitis",
}


def labelled(sick: object) -> np.ndarray:
    return np.where(np.asarray(sick), "sick", "healthy")


def cohort(data: Path, name: str) -> Case:
    table = pd.read_csv(data / "cohorts" / f"{name}.csv")
    return name, table.iloc[:, :-1], labelled(table.iloc[:, -1] != HEALTHY[name])


def eleven(data: Path) -> Iterator[Case]:
    return (cohort(data, name) for name in HEALTHY)


def several_diseases(data: Path) -> Iterator[tuple[str, pd.DataFrame, np.ndarray, str]]:
    """The cohorts with their own labels, rows shuffled, and the label that counts as healthy."""
    for name, healthy in SEVERAL_DISEASES.items():
        table = pd.read_csv(data / "cohorts" / f"{name}.csv").sample(frac=1, random_state=0)
        yield name, table.iloc[:, :-1], table.iloc[:, -1].to_numpy(dtype=object), healthy


def others(data: Path) -> Iterator[Case]:
    """Data beyond the eleven. docs/benchmarks.md says which of it played a part in choosing the defaults."""
    for name in ("banana", "german", "waveform", "titanic"):
        with np.load(data / "raetsch" / f"{name}.npz") as arrays:
            rows = np.random.default_rng(1).permutation(len(arrays["x"]))[:800]
            if name == "titanic":
                X, y = load_breast_cancer(return_X_y=True, as_frame=True)
                yield "breast_cancer_wisconsin", X, labelled(y == 0)
                X, y = load_diabetes(return_X_y=True, as_frame=True)
                yield "diabetes_progression", X, labelled(y > 140)
                rows = arrays["train"][0]
            yield (
                name,
                pd.DataFrame(arrays["x"][rows]).add_prefix("x"),
                labelled(arrays["y"].ravel()[rows] > 0),
            )
    X, y = load_digits(return_X_y=True, as_frame=True)
    yield "digits_3_and_8", X[:900], labelled(y[:900].isin([3, 8]))
    for name, file, label in [
        ("steel_bumps", "steel_plates_faults", "Bumps"),
        ("steel_pastry", "steel_plates_faults", "Pastry"),
        ("seborrheic_dermatitis", "dermatology", "seborrheic_dermatitis"),
    ]:
        table = pd.read_csv(data / "cohorts" / f"{file}.csv")
        yield name, table.iloc[:, :-1], labelled(table.iloc[:, -1] == label)


def synthetic(rows: int, columns: int, seed: int = 0) -> tuple[pd.DataFrame, np.ndarray]:
    """Normal columns, of which five carry a curved signal."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((rows, columns))
    risk = 1.5 * X[:, 0] + X[:, 1] * X[:, 2] + X[:, 3] ** 2 - 1.5 - X[:, 4]
    return pd.DataFrame(X, copy=False).add_prefix("x"), labelled(risk + rng.logistic(size=rows) / 2 > 0)
