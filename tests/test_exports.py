"""Every exported name explains itself, and the estimators show only what their users need."""

import doctest

import pytest

import multialt

NAMES = [name for name in multialt.__all__ if name != "hookimpl"]  # pluggy's own; `Register` shows it in use


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", NAMES)
def test_the_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(getattr(multialt, name).__doc__, {}, name, None, None)
    failed, tried = doctest.DocTestRunner().run(example)
    assert (failed, tried > 0) == (0, True)


@pytest.mark.parametrize(
    ("name", "more"), [("DiagnosticEnsemble", set()), ("SequentialDiagnosis", {"progress", "replay"})]
)
def test_an_estimator_has_only_the_documented_methods(name, more):
    ours = [base for base in getattr(multialt, name).__mro__ if base.__module__.startswith("multialt")]
    methods = {
        n
        for base in ours
        for n in vars(base)
        if callable(getattr(base, n)) and not n.startswith(("_", "set_", "get_"))
    }
    assert (
        methods == {"from_config", "fit", "diagnose", "influence", "predict", "predict_proba", "save"} | more
    )
