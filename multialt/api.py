"""Evaluate, fit, validate and load, as the command line does."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from multialt.cohort.cohort import Cohort
from multialt.cohort.frames import with_names
from multialt.cohort.labels import match_label
from multialt.config.settings import Config, load_config
from multialt.ensemble.block import Progress
from multialt.ensemble.model import DiagnosticEnsemble
from multialt.errors import ConfigError, ModelFileError, listed
from multialt.files import PathLike
from multialt.sequential.model import SequentialDiagnosis
from multialt.store.model_file import open_model

if TYPE_CHECKING:  # fitting and diagnosing do not wait for these layers to load
    from multialt.evaluation.study import Study
    from multialt.report.result import Result

Source = PathLike | pd.DataFrame
_VALIDATION_OPTIONS = ("target", "id", "site", "subgroups", "prevalence", "sheet", "encoding", "header")


def evaluate(
    cohort: Source | None = None,
    config: Config | Mapping[str, Any] | PathLike | None = None,
    out: PathLike | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> "Result":
    """Cross-validate the configured model on a cohort, learning everything inside the folds.

    Parameters
    ----------
    cohort : path or DataFrame, optional
        With its target column. By default the configuration's `path`.
    config : path or dict, optional
        A YAML file, or a dict of the same shape.
    out : path, optional
        A folder for summary.json, patients.csv, report.html and the figures.
    jobs : int, optional
        Threads; by default one for each core. It never changes a result.
    scheduler : str, optional
        The address of a Dask scheduler, on whose workers the folds are to run.
    **options
        Keys of the configuration's sections, which override it: `target`, `healthy`, `max_missed`, `folds`,
        `alternatives` and so on.
    """
    from multialt.report.result import check_folder

    cohort = with_names(cohort)
    settings = _naming(load_config(config).overridden(**options), cohort)
    inputs = [
        settings.data.path,
        settings.sequential.costs,
        None if isinstance(config, Config | Mapping) else config,
    ]
    if out is not None:
        check_folder(out, inputs)
    result = evaluate_cohort(settings, settings.read_cohort(cohort), inputs, jobs, scheduler)
    if out is not None:
        result.write(out)
    return result


def validate(
    model: DiagnosticEnsemble | PathLike, cohort: Source, out: PathLike | None = None, **options: Any
) -> "Result":
    """Measure a frozen model on another labelled cohort, and say which measurements have shifted.

    Parameters
    ----------
    model : DiagnosticEnsemble or path
    cohort : path or DataFrame
    out : path, optional
        A folder for summary.json, patients.csv, report.html and the figures.
    **options
        `target`, `id`, `site`, `subgroups`, `prevalence`, `sheet`, `encoding` and `header`. The target and
        the id are by default named as in the model's own cohort.
    """
    from multialt.report.result import check_folder

    cohort = with_names(cohort)
    inputs = [each for each in (model, cohort) if not isinstance(each, DiagnosticEnsemble | pd.DataFrame)]
    if out is not None:
        check_folder(out, inputs)
    frozen = model if isinstance(model, DiagnosticEnsemble) else load(model)
    result = validate_cohort(frozen, *read_outside_cohort(frozen, cohort, options), inputs)
    if out is not None:
        result.write(out)
    return result


def evaluate_cohort(
    config: Config,
    cohort: Cohort,
    inputs: Iterable[PathLike | None] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> "Result":
    """The work of `evaluate`, on a cohort that was read from the files `inputs`."""
    from multialt.evaluation.crossvalidation import cross_validate
    from multialt.evaluation.workers import Workers

    study = cross_validate(model_for(config, cohort), cohort, config, Workers(jobs, scheduler), progress)
    study.model.target_ = cohort.target
    return _result(study, inputs)


def read_outside_cohort(
    model: DiagnosticEnsemble, source: Source, options: Mapping[str, Any]
) -> tuple[Config, Cohort]:
    """Read a cohort by a fitted model's columns. Its id column is used if it is there."""
    from sklearn.utils.validation import check_is_fitted

    check_is_fitted(model, "rule_")
    if unknown := options.keys() - set(_VALIDATION_OPTIONS):
        raise ConfigError(
            f"A frozen model takes no '{min(unknown)}'. The options are: {listed(_VALIDATION_OPTIONS)}."
        )
    known = {
        "target": model.target_,
        "differential": model.differential or None,
    }
    config = _naming(Config().overridden(**known).overridden(**options), source)
    cohort = config.read_cohort(source, model.schema_)
    if config.data.id is None and model.id is not None and match_label(model.id, cohort.left_out) is not None:
        config = config.overridden(id=model.id)
        cohort = config.read_cohort(source, model.schema_)
    return config, cohort


def validate_cohort(
    model: DiagnosticEnsemble, config: Config, cohort: Cohort, inputs: Iterable[PathLike | None] = ()
) -> "Result":
    """The work of `validate`, on what `read_outside_cohort` returns."""
    from multialt.evaluation.validation import validate_model

    return _result(validate_model(model, cohort, config), inputs)


def model_for(config: Config, cohort: Cohort) -> DiagnosticEnsemble:
    """The unfitted model that `config` describes."""
    kind = DiagnosticEnsemble if config.sequential.costs is None else SequentialDiagnosis
    return kind.from_config(config).for_cohort(cohort)


def fit_model(config: Config, cohort: Cohort, progress: Progress | None = None) -> DiagnosticEnsemble:
    """Fit the configured model to a whole cohort."""
    model = model_for(config, cohort)
    model.learn(model.encode_cohort(cohort.X, cohort.y, cohort.groups), progress)
    model.target_ = cohort.target
    return model


def diagnose_tables(
    model: DiagnosticEnsemble, tables: Iterable[pd.DataFrame], **options: Any
) -> Iterator[pd.DataFrame]:
    """Diagnose consecutive tables for output: numbers are rounded, and rows with no id numbered from 1."""
    done = 0
    for table in tables:
        diagnoses = model.diagnose(table, **options)
        if diagnoses.columns[0] == "outcome":
            diagnoses.insert(0, "patient", range(done + 1, done + len(table) + 1))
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


def _naming(config: Config, source: Source | None) -> Config:
    """The settings with the cohort that is really read, so that the report names that one."""
    if isinstance(source, pd.DataFrame):
        data = config.data.model_dump(exclude_unset=True, exclude={"path"})
        return Config.from_dict(config.to_dict() | {"data": data})
    return config.overridden(path=source)


def _result(study: "Study", inputs: Iterable[PathLike | None]) -> "Result":
    from multialt.evaluation.patients import patients_table
    from multialt.evaluation.summary import summarise
    from multialt.parallel import one_blas_thread
    from multialt.report.result import Result

    with one_blas_thread():
        summary = summarise(study)
    return Result(summary, patients_table(study), study.model, [each for each in inputs if each is not None])
