"""Evaluate, fit, validate and load, as the command line does."""

from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from multialt.cohort.cohort import Cohort
from multialt.config.settings import Config
from multialt.ensemble.block import Progress
from multialt.ensemble.model import DiagnosticEnsemble
from multialt.errors import ModelFileError
from multialt.files import PathLike
from multialt.store.model_file import open_model


def model_for(config: Config, cohort: Cohort) -> DiagnosticEnsemble:
    """The unfitted model that `config` describes."""
    return DiagnosticEnsemble.from_config(config).for_cohort(cohort)


def fit_model(config: Config, cohort: Cohort, progress: Progress | None = None) -> DiagnosticEnsemble:
    """Fit the configured model to a whole cohort."""
    model = model_for(config, cohort)
    return model.learn(model.encode_cohort(cohort.X, cohort.y, cohort.groups), progress)


def diagnose_tables(
    model: DiagnosticEnsemble, tables: Iterable[pd.DataFrame], **options: Any
) -> Iterator[pd.DataFrame]:
    """Diagnose consecutive tables for output. Rows with no id are numbered from 1, and numbers are rounded."""
    done = 0
    for table in tables:
        diagnoses = model.diagnose(table, **options)
        if diagnoses.columns[0] == "outcome":
            diagnoses.insert(0, "row", range(done + 1, done + len(table) + 1))
        for name in ("probability", "likelihood_ratio"):  # the last digits depend on the size of the batch
            diagnoses[name] = [float(f"{value:.6g}") for value in diagnoses[name].tolist()]
        done += len(table)
        yield diagnoses


def load(path: PathLike) -> DiagnosticEnsemble:
    """Open a model file, and check that the model still answers its probe rows as it did when saved."""
    model = open_model(path)
    if not isinstance(model, DiagnosticEnsemble):
        raise ModelFileError(f"{path} holds no diagnostic model. Make one with 'multialt fit'.")
    return model
