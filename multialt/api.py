"""Evaluate and validate, as the command line does."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from multialt.cohort.cohort import Cohort
from multialt.config.map_file import MapSource
from multialt.config.settings import Config, load_config
from multialt.ensemble.scorers import Progress
from multialt.errors import ConfigError, listed
from multialt.estimators.base import Estimator, saved_form
from multialt.estimators.wrapping import estimator_of, load
from multialt.evaluation.crossvalidation import cross_validate
from multialt.evaluation.patients import patients_table
from multialt.evaluation.records import attach, recorded_rates
from multialt.evaluation.study import Study
from multialt.evaluation.summary import summarise
from multialt.evaluation.validation import validate_model
from multialt.evaluation.workers import Workers
from multialt.files import PathLike
from multialt.model.history import EVALUATED, VALIDATED, Event
from multialt.model.outside import Source, read_outside
from multialt.parallel import one_blas_thread
from multialt.report.result import Result, check_folder
from multialt.tables.frames import with_names

_VALIDATION_OPTIONS = (
    "target",
    "id",
    "site",
    "subgroups",
    "compare",
    "prevalence",
    "sheet",
    "encoding",
    "header",
)


def evaluate(
    cohort: Source | None = None,
    config: Config | Mapping[str, Any] | PathLike | None = None,
    out: PathLike | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Result:
    """Cross-validate the configured model on a cohort, learning everything inside the folds.

    Parameters
    ----------
    cohort : path or DataFrame, optional
        With its target column. By default the configuration's `path`.
    config : path or dict, optional
        A YAML file, or a dict of the same shape.
    out : path, optional
        A folder for summary.json, patients.csv, report.html, manuscript.docx and the figures.
    jobs : int, optional
        Threads; by default one for each core. It never changes a result.
    scheduler : str, optional
        The address of a Dask scheduler, on whose workers the folds are to run.
    **options
        Keys of the configuration's sections, which override it: `target`, `healthy` (a label or a list),
        `columns`, `time`, `subject`, `compare`, `max_missed`, `folds`, `costs`, `alternatives` and so on.

    Returns
    -------
    Result
        Its `summary`, `tables`, `patients`, and the `model` of the whole cohort.

    Examples
    --------
    >>> import multialt
    >>> from sklearn.datasets import load_breast_cancer
    >>> cohort = load_breast_cancer(as_frame=True).frame
    >>> result = multialt.evaluate(cohort, target="target", healthy=1, alternatives=["lda"])
    >>> round(result.summary["auc"]["value"], 2)
    0.99
    """
    cohort = with_names(cohort)
    settings = load_config(config).overridden(**options).naming(cohort)
    inputs = [*settings.files(), None if isinstance(config, Config | Mapping) else config]
    if out is not None:
        check_folder(out, inputs)
    result = evaluate_cohort(settings, settings.read_cohort(cohort), inputs, jobs, scheduler)
    if out is not None:
        result.write(out)
    return result


def validate(
    model: Estimator | PathLike,
    cohort: Source,
    out: PathLike | None = None,
    *,
    map: MapSource | None = None,
    **options: Any,
) -> Result:
    """Measure a frozen model on another labelled cohort, and say which measurements have shifted.

    Parameters
    ----------
    model : DiagnosticEnsemble, SequentialDiagnosis or path
        It is not changed.
    cohort : path or DataFrame
        Labelled patients that the model did not learn from.
    out : path, optional
        A folder for summary.json, patients.csv, report.html, manuscript.docx and the figures.
    map : path or dict, optional
        How this cohort writes the model's columns and labels: a YAML file, or a dict of the same shape.
    **options
        `target`, `id`, `site`, `subgroups`, `compare`, `prevalence`, `sheet`, `encoding` and `header`. The
        target and the id are by default named as in the model's own cohort.

    Returns
    -------
    Result
        As `evaluate` does, with the table `shift`.

    Examples
    --------
    >>> import multialt
    >>> from sklearn.datasets import load_breast_cancer
    >>> cohort = load_breast_cancer(as_frame=True).frame
    >>> first, second = cohort[::2], cohort[1::2]
    >>> model = multialt.DiagnosticEnsemble(healthy=1).fit(first.drop(columns="target"), first["target"])
    >>> multialt.validate(model, second, target="target").summary["rows"]
    284
    """
    cohort = with_names(cohort)
    inputs = [each for each in (model, cohort) if not isinstance(each, Estimator | pd.DataFrame)]
    if out is not None:
        check_folder(out, inputs)
    frozen = model if isinstance(model, Estimator) else load(model)
    result = validate_cohort(frozen, *read_outside_cohort(frozen, cohort, options, map), inputs)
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
) -> Result:
    """The work of `evaluate`, on a cohort that was read from the files `inputs`."""
    study = cross_validate(cohort, config, Workers(jobs, scheduler), progress)
    return _result(study, estimator_of(study.model, config, cohort), inputs)


def read_outside_cohort(
    estimator: Estimator, source: Source, options: Mapping[str, Any], map: MapSource | None = None
) -> tuple[Config, Cohort]:
    """Read a cohort that a fitted model is to be validated on."""
    if unknown := options.keys() - set(_VALIDATION_OPTIONS):
        raise ConfigError(
            f"A frozen model takes no '{min(unknown)}'. The options are: {listed(_VALIDATION_OPTIONS)}."
        )
    return read_outside(estimator.model_, estimator.healthy, source, options, map)


def validate_cohort(
    estimator: Estimator, config: Config, cohort: Cohort, inputs: Iterable[PathLike | None] = ()
) -> Result:
    """The work of `validate`, on what `read_outside_cohort` returns."""
    return _result(validate_model(estimator.model_, cohort, config), estimator, inputs)


def record(result: Result, config: Config, cohort: Cohort, path: PathLike) -> None:
    """Save the measured model at `path`, with the result's rates at the end of its record."""
    summary = result.summary
    kind = VALIDATED if summary["scheme"] == "validation" else EVALUATED
    rates = recorded_rates(summary, summary.get("diseases", {}), summary.get("sites", {}))
    attach(Event.today(kind, cohort, config.data.path, rates), saved_form(result.model), path)


def _result(study: Study, estimator: Estimator, inputs: Iterable[PathLike | None]) -> Result:
    with one_blas_thread():
        summary = summarise(study)
    files = [each for each in inputs if each is not None]
    return Result(summary, patients_table(study), estimator, files)
