"""`multialt.adapt`."""

import warnings
from dataclasses import replace
from typing import Any

from multialt.config.map_file import MapSource
from multialt.config.settings import BUDGET_OPTIONS
from multialt.errors import ConfigError, listed
from multialt.estimators.base import Estimator, saved_form
from multialt.estimators.wrapping import estimator_from
from multialt.files import PathLike
from multialt.model.adaptation import Adaptation
from multialt.model.outside import Source
from multialt.store.model_file import open_model
from multialt.tables.frames import with_names

_OPTIONS = ("id", *BUDGET_OPTIONS, "prevalence", "sheet", "encoding", "header")


def adapt(
    model: Estimator | PathLike,
    cohort: Source,
    target: str | None = None,
    map: MapSource | None = None,
    **options: Any,
) -> Estimator:
    """Make a model whose budget holds at another site, from that site's labelled patients alone.

    The alternatives are kept. Their calibration and weights, the cut-offs, the prevalence and the guard's
    figures become local.

    Parameters
    ----------
    model : DiagnosticEnsemble, SequentialDiagnosis or path
        It is not changed.
    cohort : path or DataFrame
        Patients that the model did not learn from. A budget of 5% needs 19 of each class.
    target : str, optional
        The column of labels. By default it is named as in the model's own cohort.
    map : path or dict, optional
        How the site writes the model's columns and labels.
    **options
        `max_missed`, `max_false_alarms` and `confidence` change the budget. `prevalence` is by default the
        cohort's. `id`, `sheet`, `encoding` and `header` say how to read the cohort.

    Returns
    -------
    DiagnosticEnsemble or SequentialDiagnosis

    Examples
    --------
    >>> import multialt
    >>> from sklearn.datasets import load_breast_cancer
    >>> cohort = load_breast_cancer(as_frame=True).frame
    >>> here, there = cohort[::2], cohort[1::2]
    >>> model = multialt.DiagnosticEnsemble(healthy=1).fit(here.drop(columns="target"), here["target"])
    >>> local = multialt.adapt(model, there, target="target", max_missed=0.02)
    >>> [(event["kind"], event["patients"]) for event in local.history_]
    [('fitted', 285), ('adapted', 284)]
    """
    if unknown := options.keys() - set(_OPTIONS):
        raise ConfigError(f"Adapting takes no '{min(unknown)}'. The options are: {listed(_OPTIONS)}.")
    saved = saved_form(model) if isinstance(model, Estimator) else open_model(model)
    adaptation = Adaptation.of(
        saved.model, saved.parameters, with_names(cohort), options | {"target": target}, map
    )
    local = adaptation.model()
    for notice in [
        *adaptation.cohort.notices,
        *adaptation.cohort.dependence,
        *adaptation.notices(),
        *local.notices,
    ]:
        if not notice.wording.routine:
            warnings.warn(str(notice), stacklevel=2)
    return estimator_from(replace(saved, model=local, parameters=adaptation.parameters(saved.parameters)))
