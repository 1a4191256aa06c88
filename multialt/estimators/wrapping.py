"""Put a fitted model inside the estimator that users know it by."""

import numpy as np

from multialt.cohort.cohort import Cohort
from multialt.cohort.dictionary import dictionary_of
from multialt.config.settings import Config
from multialt.errors import ModelFileError
from multialt.estimators.base import Estimator
from multialt.estimators.ensemble import DiagnosticEnsemble
from multialt.estimators.sequential import SequentialDiagnosis
from multialt.files import PathLike
from multialt.model.fitted import FittedModel
from multialt.store.model_file import SavedModel, open_model

_ESTIMATORS = {kind.__name__: kind for kind in (DiagnosticEnsemble, SequentialDiagnosis)}


def load(path: PathLike) -> Estimator:
    """Open a model file, and check that the model still answers its probe rows as it did when saved.

    Parameters
    ----------
    path : path
        A file from `save` or `multialt fit`, of this release or any earlier one.

    Returns
    -------
    DiagnosticEnsemble or SequentialDiagnosis

    Raises
    ------
    ModelFileError
        If the file is damaged or needs a plugin that is not installed. The message names the remedy.

    Examples
    --------
    >>> import multialt
    >>> from sklearn.datasets import load_wine
    >>> model = multialt.DiagnosticEnsemble(["lda"], differential=True).fit(*load_wine(return_X_y=True))
    >>> model.save("wine.multialt")
    >>> multialt.load("wine.multialt").classes_
    array([0, 1, 2])
    """
    saved = open_model(path)
    try:
        return estimator_from(saved)
    except (KeyError, TypeError) as error:
        raise ModelFileError(f"{path} was altered or damaged ({error}). Restore it from a copy.") from None


def estimator_from(saved: SavedModel) -> Estimator:
    estimator = _ESTIMATORS[saved.estimator](**saved.parameters)
    estimator.model_ = saved.model
    estimator.n_features_in_ = saved.input_count
    if saved.input_names is not None:
        estimator.feature_names_in_ = saved.input_names
    return estimator


def estimator_of(model: FittedModel, config: Config, cohort: Cohort) -> Estimator:
    """The estimator whose `fit` would have given `model`, with the roles and the id as `cohort` was read."""
    kind = DiagnosticEnsemble if config.sequential.costs is None else SequentialDiagnosis
    estimator = kind.from_config(config)
    estimator.set_params(columns=dictionary_of(cohort), id=cohort.id_name)
    estimator.model_ = model
    estimator.n_features_in_ = len(model.schema.columns)
    estimator.feature_names_in_ = np.array(model.schema.names, dtype=object)
    return estimator
