"""Multi-alternative diagnosis: healthy, sick or needs-exam, within an error budget that you set."""

from importlib import import_module
from typing import Any

# Names are imported on first use, so that `multialt --help` does not wait for scikit-learn.
_HOMES = {
    "Alternative": "alternatives.base",
    "Ballot": "rules.ballot",
    "Decision": "rules.base",
    "DiagnosticEnsemble": "estimators.ensemble",
    "Distance": "alternatives.distances",
    "FisherLDA": "alternatives.lda",
    "GaussianBayes": "alternatives.bayes",
    "Kernel": "alternatives.kernels",
    "KernelFDA": "alternatives.kfda",
    "MultialtError": "errors",
    "PlainState": "state",
    "Register": "hookspecs",
    "Rule": "rules.base",
    "SequentialDiagnosis": "estimators.sequential",
    "Truth": "rules.ballot",
    "adapt": "estimators.adapting",
    "evaluate": "api",
    "hookimpl": "hookspecs",
    "load": "estimators.wrapping",
    "outcome_scorer": "estimators.scorer",
    "plan": "planning.api",
    "read_table": "cohort.reading",
    "validate": "api",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'multialt' has no attribute '{name}'")
    return getattr(import_module(f"multialt.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
