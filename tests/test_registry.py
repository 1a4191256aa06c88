"""Broken, clashing, failing and missing plugins, each found through a real entry point."""

import sys
import textwrap

import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.datasets import load_breast_cancer

from multialt import DiagnosticEnsemble, load, registry
from multialt.cli import main
from multialt.errors import ConfigError, ModelFileError, PluginError

X, Y = (part[::3] for part in load_breast_cancer(return_X_y=True))
X = X[:, :5]
PLUGIN = """
import numpy as np
import pydantic
from sklearn.naive_bayes import GaussianNB
import multialt

class Mine(GaussianNB):
    def __init__(self, size: int = 1):
        super().__init__()
        self.size = size
{body}

class Options(pydantic.BaseModel, extra="forbid"):
    size: int = pydantic.Field(1, le=5)

@multialt.hookimpl
def multialt_register_alternatives(register):
    register("{name}", Mine, {extras})
"""
HOLDS_A_FOREIGN_TYPE = """
def fit(self, X, y):
    import argparse
    self.extra_ = argparse.Namespace(a=1)
    return super().fit(X, y)
"""


def plugin(name="mine", body="", extras=""):
    return PLUGIN.format(name=name, body=textwrap.indent(body, "    "), extras=extras)


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Install a package of one module, and return the file that declares its entry point."""
    site, modules = tmp_path / "site", []

    def install(package, source):
        modules.append(package.replace("-", "_"))
        record = site / f"{modules[-1]}-1.2.dist-info"
        record.mkdir(parents=True)
        (record / "METADATA").write_text(f"Name: {package}\nVersion: 1.2\n")
        (record / "entry_points.txt").write_text(f"[multialt]\nplugin = {modules[-1]}\n")
        (site / f"{modules[-1]}.py").write_text(source)
        monkeypatch.syspath_prepend(site)
        registry.installed.cache_clear()
        return record / "entry_points.txt"

    yield install
    registry.installed.cache_clear()
    for module in modules:
        sys.modules.pop(module, None)


@pytest.fixture
def fit_command(tmp_path):
    def fit_command(alternatives):
        pd.DataFrame(X).add_prefix("x").assign(y=Y).to_csv(tmp_path / "cohort.csv", index=False)
        config = tmp_path / "config.yaml"
        config.write_text(
            f"data: {{path: cohort.csv, target: y, healthy: 1}}\nalternatives: {alternatives}\n"
        )
        result = CliRunner().invoke(main, ["fit", "--config", str(config), "--out", str(tmp_path / "model")])
        return result.exit_code, " ".join(result.stderr.split())

    return fit_command


def fit(*alternatives):
    return DiagnosticEnsemble(list(alternatives), healthy=1).fit(X, Y)


@pytest.mark.parametrize(
    "source",
    [
        "import not_installed_anywhere",
        "raise SystemExit(1)",
        "def broken(:",
        plugin().replace("register_alternatives", "register_alternative"),
        plugin().replace('"mine", Mine', 'Mine, "mine"'),
    ],
    ids=["import", "exit", "syntax", "misspelt hook", "swapped arguments"],
)
def test_a_broken_plugin_is_one_warning_until_it_is_configured(install, fit_command, source):
    install("plugin-a", source)
    status, said = fit_command("[lda]")
    assert (status, said.count("plugin-a")) == (0, 1)
    status, said = fit_command("[lda, mine]")
    assert status == 2
    assert "Unknown alternative 'mine'" in said
    assert "plugin-a (plugin_a) failed to load" in said


def test_a_name_registered_twice_is_an_error_only_when_used(install, fit_command):
    install("plugin-a", plugin())
    install("plugin-b", plugin())
    assert fit_command("[lda]")[0] == 0
    status, said = fit_command("[mine]")
    assert status == 2
    assert "registered twice, by plugin-a, plugin-b" in said


def test_a_plugin_cannot_silently_replace_a_built_in(install):
    install("plugin-a", plugin("lda"))
    with pytest.raises(PluginError, match="multialt, plugin-a"):
        registry.installed().find("alternative", "lda")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("def fit(self, X, y): raise KeyError('lost')", "KeyError: 'lost'"),
        ("def predict_proba(self, X): return np.full((len(X), 2), np.nan)", "NaN"),
        ("def predict_proba(self, X): return np.ones((len(X), 5))", "shape"),
    ],
)
def test_a_failing_alternative_stops_the_run_under_its_name(install, fit_command, body, cause):
    install("plugin-a", plugin(body=body))
    status, said = fit_command("[lda, bayes, {kind: mine, name: shaky}]")
    assert status == 2
    assert "'shaky' failed" in said
    assert cause in said


def test_an_alternative_that_fails_only_on_new_patients_is_named_too(install):
    body = "def predict_proba(self, X): return super().predict_proba(X) * (np.nan if len(X) == 3 else 1)"
    install("plugin-a", plugin(body=body))
    model = fit("lda", "bayes", "mine")
    with pytest.raises(PluginError, match=r"'mine' failed.*NaN"):
        model.diagnose(X[:3])


@pytest.mark.parametrize(
    ("extras", "entry", "message"),
    [
        ("", "sise: 2", "Did you mean 'size'"),
        ("", "size: big", "integer"),
        ("options=Options", "size: 6", "less than or equal to 5"),
    ],
)
def test_a_plugins_options_are_checked_like_ours(install, fit_command, extras, entry, message):
    install("plugin-a", plugin(extras=extras))
    status, said = fit_command(f"[{{kind: mine, {entry}}}]")
    assert status == 2
    assert "line 2" in said
    assert message in said


def test_an_unknown_kind_gets_the_nearest_name():
    with pytest.raises(ConfigError, match="Did you mean 'perceptron'"):
        registry.installed().find("alternative", "perceptorn")


def test_a_model_needs_its_plugin_and_says_which(install, tmp_path):
    declaration = install("plugin-a", plugin())
    model = fit("lda", {"kind": "mine", "size": 3})
    model.save(tmp_path / "model")
    pd.testing.assert_frame_equal(load(tmp_path / "model").diagnose(X), model.diagnose(X))
    declaration.unlink()
    registry.installed.cache_clear()
    with pytest.raises(ModelFileError, match=r"Install plugin-a==1\.2"):
        load(tmp_path / "model")


def test_another_packages_type_is_saved_only_if_declared(install, tmp_path):
    install("plugin-a", plugin("undeclared", HOLDS_A_FOREIGN_TYPE))
    with pytest.raises(ModelFileError, match=r"argparse\.Namespace.*'trusted'"):
        fit("undeclared").save(tmp_path / "model")
    install("plugin-b", plugin("declared", HOLDS_A_FOREIGN_TYPE, "trusted=['argparse.Namespace']"))
    fit("declared").save(tmp_path / "model")
    assert load(tmp_path / "model").model_.describe().members[0].estimator.extra_.a == 1


FORGETFUL = """
import numpy as np
import multialt

class Forgetful(multialt.Alternative):
    {default}
    def learn(self, X, y, groups):
        self._slope = X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0)

    def class_scores(self, X):
        return np.outer(X @ self._slope, [-1, 1])

@multialt.hookimpl
def multialt_register_alternatives(register):
    register("forgetful", Forgetful)
"""


@pytest.mark.parametrize("default", ["", "_slope = np.ones(5)"], ids=["an error", "other answers"])
def test_an_attribute_that_saving_would_lose_is_named(install, tmp_path, default):
    install("plugin-a", FORGETFUL.format(default=default))
    with pytest.raises(ModelFileError, match=r"not saved.*left out Forgetful\._slope"):
        fit("forgetful").save(tmp_path / "model")
    assert not (tmp_path / "model").exists()


KERNEL = """
import dataclasses
import multialt

@dataclasses.dataclass
class Cauchy(multialt.Kernel):
    power: float = 1.0

    def shape(self, pairwise, width):
        return (1 + (pairwise / width) ** 2) ** -self.power

@multialt.hookimpl
def multialt_register_kernels(register):
    register("cauchy", Cauchy)
"""


def test_a_plugin_kernel_takes_options_and_its_model_needs_it(install, tmp_path):
    declaration = install("plugin-a", KERNEL)
    instance = registry.installed().find("kernel", "cauchy").factory(power=4)
    kernels = ["cauchy", instance, {"kind": "cauchy", "power": 4}]
    answers = []
    for kernel in kernels:
        fit({"kind": "kfda", "kernel": kernel}).save(tmp_path / "model")
        answers.append(load(tmp_path / "model").diagnose(X)[["probability", "vote_kfda-cauchy"]])
    assert answers[1].equals(answers[2])
    assert not answers[1].equals(answers[0])
    declaration.unlink()
    registry.installed.cache_clear()
    with pytest.raises(ModelFileError, match=r"Unknown kernel 'cauchy'.*Install the plugin"):
        load(tmp_path / "model")
