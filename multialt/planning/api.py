"""Plan a study, as the command line does."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from multialt.cohort.cohort import Cohort
from multialt.config.settings import Config, load_config
from multialt.ensemble.scorers import Progress
from multialt.evaluation.workers import Workers
from multialt.files import PathLike
from multialt.parallel import one_blas_thread
from multialt.planning.result import PANEL, PlanResult, check_plan_folder
from multialt.planning.settings import panel_config, why_no_yaml
from multialt.planning.summary import summarise
from multialt.planning.trials import run_trials
from multialt.planning.wording import panel_of
from multialt.tables.frames import with_names


def plan(
    cohort: PathLike | pd.DataFrame | None = None,
    config: Config | Mapping[str, Any] | PathLike | None = None,
    out: PathLike | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> PlanResult:
    """Find which few measurements are enough, and how many patients a study needs.

    Panels of several sizes are chosen and fitted inside the folds of a cross-validation, and so is the full
    panel with fewer patients to learn from.

    Parameters
    ----------
    cohort : path or DataFrame, optional
        The patients in hand, with their target column. By default the configuration's `path`.
    config : path or dict, optional
        A YAML file, or a dict of the same shape.
    out : path, optional
        A folder for summary.json, report.html, panel.yaml and the figures.
    jobs : int, optional
        Threads; by default one for each core. It never changes a result.
    scheduler : str, optional
        The address of a Dask scheduler, on whose workers the models are to be fitted.
    **options
        Keys of the configuration's sections, which override it: `target`, `healthy`, `max_missed`, `seed`
        and so on. With `costs`, measurements are chosen for what they add at their price.

    Returns
    -------
    PlanResult
        Its `summary`, `tables`, and the `config` that fits the recommended panel.

    Examples
    --------
    >>> import multialt
    >>> from sklearn.datasets import load_breast_cancer
    >>> cohort = load_breast_cancer(as_frame=True).frame
    >>> result = multialt.plan(cohort, target="target", healthy=1, alternatives=["lda"])
    >>> [panel["size"] for panel in result.summary["panels"]]
    [1, 2, 3, 4, 6, 9, 13, 20, 30]
    >>> result.summary["recommended"] < 30
    True
    >>> result.summary["needed"]["sick"]  # new sick patients, to show that under 5% are missed
    361
    """
    cohort = with_names(cohort)
    settings = load_config(config).overridden(**options).naming(cohort)
    inputs = [*settings.files(), None if isinstance(config, Config | Mapping) else config]
    if out is not None:
        check_plan_folder(out, inputs)
    result = plan_cohort(settings, settings.read_cohort(cohort), inputs, Workers(jobs, scheduler))
    if out is not None:
        result.write(out)
    return result


def plan_cohort(
    config: Config,
    cohort: Cohort,
    inputs: Iterable[PathLike | None],
    workers: Workers,
    progress: Progress | None = None,
) -> PlanResult:
    """The work of `plan`, on a cohort that was read from the files `inputs`."""
    trials = run_trials(cohort, config, workers, progress)
    with one_blas_thread():
        summary = summarise(trials)
    summary["panel_file"] = None
    settings = None
    if panel := panel_of(summary):
        settings = panel_config(config, cohort, panel["measurements"])
        if obstacle := why_no_yaml(settings):
            summary["warnings"].append(str(obstacle))
        else:
            summary["panel_file"] = PANEL
    return PlanResult(summary, settings, [each for each in inputs if each is not None])
