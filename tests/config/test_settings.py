import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from multialt import DiagnosticEnsemble
from multialt.config.settings import load_config
from multialt.errors import ConfigError
from tests.samples import clinic

EXAMPLE = """\
data: {path: heart.csv, target: diagnosis, healthy: well}
alternatives:
  - {kind: lda, ridge: 1e-3}
  - {kind: min-distance, distance: mahalanobis, linkage: centroid}
  - {kind: sklearn, estimator: RandomForestClassifier, params: {n_estimators: {tune: [3, 5]}}}
  - name: kernels
    features: [age, glucose]
    alternatives:
      - {kind: kfda, kernel: gaussian, width: [1, 2]}
      - {kind: kfda, kernel: polynomial, degree: {tune: [2, 3]}}
decision: {rule: budgeted-majority, max_missed: 0.02, max_false_alarms: 0.10}
evaluation: {folds: 5, repeats: 1, seed: 0}
"""


def written(folder, text):
    path = folder / "c.yaml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def test_a_full_configuration(tmp_path):
    path = written(tmp_path, EXAMPLE)
    assert load_config(path).data.path == tmp_path / "heart.csv"
    model = DiagnosticEnsemble.from_config(path).fit(*clinic())
    names = ["lda", "min-distance", "sklearn", "kernels.kfda-gaussian", "kernels.kfda-polynomial", "kernels"]
    assert model.model_.describe().electorate.names == names
    assert (model.rule_.max_missed, model.rule_.max_false_alarms) == (0.02, 0.1)
    assert model.model_.describe().members[0].estimator.ridge == 0.001
    assert model.model_.describe().members[4].estimator.n_features_in_ == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_windows_saves_it(tmp_path, encoding):
    text = EXAMPLE.replace("\n", "\r\n").replace("well", "zdravý")
    assert load_config(written(tmp_path, text.encode(encoding))).data.healthy == "zdravý"


@pytest.mark.parametrize(
    ("written_as", "labels"),
    [("no", ("no", "yes")), ("0", ("0", "1")), ("0", (0, 1)), ("false", ("FALSE", "TRUE"))],
)
def test_the_healthy_label_matches(tmp_path, written_as, labels):
    X, y = clinic()
    model = DiagnosticEnsemble.from_config(
        written(tmp_path, f"data:\n  healthy: {written_as}\nalternatives: [lda]")
    )
    model.fit(X, [labels[int(label == "ill")] for label in y])
    assert model.classes_[model.model_.questions.healthy] == labels[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("data:\n  target: a\n  helthy: b", r"line 3: data.helthy: .*Did you mean 'healthy'"),
        ("data: {}\ndecison: {}", "line 2.*Did you mean 'decision'"),
        ("data:\n  target: a\n  target: b", "line 3.*duplicate key .target"),
        ("alternatives:\n  - lda\n  - bays", "line 3.*Did you mean 'bayes'.*Valid choices"),
        ("alternatives:\n  - kind: kfda\n    kernal: linear", "line 3.*Did you mean 'kernel'"),
        ("alternatives:\n  - lda\n  - {kind: kfda, kernel: gausian}", "line 3.*Did you mean 'gaussian'"),
        ("alternatives:\n  - kind: bayes\n    covariance: full", "line 3.*'pooled' or 'diagonal'"),
        ("alternatives:\n  - kind: kfda\n    ridge: {tune: [1, -1]}", "line 3.*greater than 0"),
        ("alternatives:\n  - lda\n  - lda", "line 3.*Two alternatives are named 'lda'"),
        ("alternatives:\n  - alternatives: [lda]", "line 2.*needs a 'name'"),
        ("alternatives:\n  - kind: bayes\n    priors: equal", "line 3.*would cancel 'priors'"),
        ("alternatives:\n  - {kind: sklearn, estimator: os.system}", "line 2.*os.system"),
        ("alternatives: []", "line 1.*one alternative or more"),
        ("decision:\n  rule: majority\n  max_missed: 0.1", "line 3.*Unknown key 'max_missed'.*quorum"),
        ("decision:\n  max_missed: 5%", "line 2.*valid number"),
        ("data:\n\ttarget: a", "line 2.*not valid YAML"),
        ("data: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("- lda", "Expected 'key: value'"),
        ("a: &a [*a]", "refers to itself"),
        ("a: " + "[" * 5000, "limit of 40 levels"),
        ("#" * 2_000_001, "limit of 2,000,000 bytes"),
        (
            "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}, *a{i}]\n" for i in range(30)),
            "50,000 values",
        ),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_reported_with_its_place(tmp_path, text, message):
    with pytest.raises(ConfigError, match=f"c.yaml.*{message}"):
        load_config(written(tmp_path, text))


def test_options_override_the_file(tmp_path):
    config = load_config(written(tmp_path, EXAMPLE)).overridden(
        max_missed=0.2, differential=True, target=None
    )
    assert (config.data.target, config.data.healthy) == ("diagnosis", None)
    assert config.decision.rule_and_options()[1] == {"max_missed": 0.2, "max_false_alarms": 0.1}


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.integers(0, len(EXAMPLE)),
    st.integers(0, 12),
    st.binary(max_size=3) | st.text("{}[]:,-&*!?#'\n 1~", max_size=4).map(str.encode),
)
def test_a_damaged_file_loads_or_gives_our_error(tmp_path_factory, start, length, patch):
    source = EXAMPLE.encode()
    path = written(tmp_path_factory.getbasetemp(), source[:start] + patch + source[start + length :])
    with contextlib.suppress(ConfigError):
        assert load_config(path).decision.rule == "budgeted-majority"


def test_names_in_yaml_are_as_written(tmp_path):
    text = "data: {target: 007, ignore: [1.10, true], columns: {1e3: numeric}, ranges: {2.50: [1.10, null]}}"
    (tmp_path / "a.yaml").write_text(text)
    data = load_config(tmp_path / "a.yaml").data
    assert (data.target, data.ignore, list(data.columns)) == ("007", ["1.10", "true"], ["1e3"])
    assert data.ranges == {"2.50": (1.1, None)}
