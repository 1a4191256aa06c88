import contextlib
import hashlib
import io
import json
import os
import stat
import zipfile

import numpy as np
import pytest
import skops.io
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils._testing import assert_run_python_script_without_output

from multialt import load
from multialt.errors import ModelFileError, OutputError
from multialt.store import archive
from tests.samples import clinic, fitted

X, y = clinic(80)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "m.multialt"
    table = X.assign(patient=[f"secret-{i}" for i in range(80)], note="private")
    model = fitted(table, y, None, healthy="well", id="patient", columns={"note": "ignore"})
    model.save(path)
    return path, model


def members_of(path):
    with zipfile.ZipFile(path) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def rewritten(path, target, change, reseal=True):
    """Copy a model file with changed members and, if `reseal`, checksums that match them."""
    members = members_of(path)
    manifest = json.loads(members.pop("manifest.json"))
    change(members, manifest)
    if reseal:
        manifest["sha256"] = {name: hashlib.sha256(content).hexdigest() for name, content in members.items()}
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as opened:
        for name, content in (members | {"manifest.json": json.dumps(manifest)}).items():
            opened.writestr(name, content)
    return target


def replaced(old, new):
    def change(members, manifest):
        assert old in members["model.json"]
        members["model.json"] = members["model.json"].replace(old, new)

    return change


def test_a_model_comes_back_whole_from_plain_arrays(saved):
    path, model = saved
    restored, members = load(path), members_of(path)
    assert restored.diagnose(X, explain=True).equals(model.diagnose(X, explain=True))
    assert restored.get_params() == model.get_params()
    assert restored.left_out_ == {"patient": "the id", "note": "ignored as asked"}
    assert {name.rpartition(".")[2] for name in members} == {"json", "npy"}
    assert not any(b"secret-" in content or b"private" in content for content in members.values())
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_foreign_estimator_goes_through_skops_and_names_its_version(tmp_path):
    model = fitted(X, y, ["lda", LogisticRegression()], healthy="well")
    model.save(tmp_path / "m")
    assert load(tmp_path / "m").diagnose(X).equals(model.diagnose(X))

    def from_elsewhere(members, manifest):
        manifest["versions"]["scikit-learn"] = "0.99"
        members.update(
            {name: skops.io.dumps(LogisticRegression()) for name in members if name.endswith("skops")}
        )

    with pytest.raises(ModelFileError, match=r"install scikit-learn==0\.99"):
        load(rewritten(tmp_path / "m", tmp_path / "n", from_elsewhere))


@pytest.mark.parametrize("function", [os.getcwd, assert_run_python_script_without_output])
def test_a_file_cannot_bring_a_function(tmp_path, function):
    fitted(X, y, [LogisticRegression()], healthy="well").save(tmp_path / "m")
    hostile = skops.io.dumps(make_pipeline(FunctionTransformer(function), LogisticRegression()))

    def swap(members, manifest):
        members.update({name: hostile for name in members if name.endswith("skops")})

    with pytest.raises(ModelFileError, match=f"{function.__name__}. To be safe to open"):
        load(rewritten(tmp_path / "m", tmp_path / "n", swap))


class Homemade(LogisticRegression):
    pass


def test_what_would_not_load_is_not_saved(tmp_path):
    with pytest.raises(ModelFileError, match="Homemade cannot be saved"):
        fitted(X, y, [Homemade()], healthy="well").save(tmp_path / "m")
    assert not list(tmp_path.iterdir())


def with_arrays(make):
    def change(members, manifest):
        for name in [name for name in members if name.endswith("npy")]:
            stream = io.BytesIO()
            np.save(stream, make(np.load(io.BytesIO(members[name]))))
            members[name] = stream.getvalue()

    return change


@pytest.mark.parametrize(
    ("change", "reseal", "message"),
    [
        (lambda members, manifest: manifest.update(multialt_format=99), True, "newer format 99"),
        (replaced(b'"max_missed": 0.05', b'"max_missed": 0.5'), False, "altered.*checksum"),
        (with_arrays(lambda a: a * 1.01 if a.dtype == float else a), True, "probe rows.*altered"),
        (with_arrays(lambda a: a.astype(object)), True, "altered"),
        (
            replaced(b'"name": "lda", "package": "multialt"', b'"name": "x", "package": "theirs"'),
            True,
            "plugin theirs",
        ),
        (replaced(b'"name": "guard"', b'"name": "os.system"'), True, "altered"),
        (replaced(b'"usual"', b'"doubts"'), True, "'doubts' is not a field of the part 'guard'"),
        (replaced(b'"one_hot": true, ', b""), True, "the part 'preparation' lacks its field 'one_hot'"),
        (replaced(b'"one_hot": true', b'"one_hot": "yes"'), True, "'one_hot' .* has the wrong type"),
        (replaced(b'"n_jobs"', b'"judge"'), True, "altered"),
        (
            lambda members, manifest: members.update({"x.json": b" " * 30_000_001}),
            True,
            "limit of 30,000,000",
        ),
    ],
)
def test_a_changed_file_says_what_is_wrong(saved, tmp_path, change, reseal, message):
    with pytest.raises(ModelFileError, match=message):
        load(rewritten(saved[0], tmp_path / "m", change, reseal))


def test_other_files(saved, tmp_path):
    for content, message in [
        (saved[0].read_bytes()[:-300], "cut short"),
        (b"a,b\n1,2\n", "not a multialt model"),
    ]:
        (tmp_path / "m").write_bytes(content)
        with pytest.raises(ModelFileError, match=message):
            load(tmp_path / "m")
    with pytest.raises(ModelFileError, match="No such file"):
        load(tmp_path / "absent")


def test_the_size_limit_holds_both_ways(saved, tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MOST_BYTES", 1000)
    for act in (lambda: load(saved[0]), lambda: saved[1].save(tmp_path / "m")):
        with pytest.raises(ModelFileError, match="limit of 1,000"):
            act()


@pytest.mark.parametrize(
    ("failure", "seen"),
    [(OSError(28, "No space left"), OutputError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failed_save_leaves_the_earlier_file(saved, tmp_path, monkeypatch, failure, seen):
    def fail(descriptor):
        raise failure

    (tmp_path / "m").write_bytes(b"earlier")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(seen):
        saved[1].save(tmp_path / "m")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"earlier"]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.floats(0, 1) | st.floats(0.93, 1), st.binary(min_size=1, max_size=4))
def test_damaged_bytes_give_our_error_or_the_same_model(saved, place, patch):
    path, model = saved
    content = bytearray(path.read_bytes())
    start = int(place * len(content))
    content[start : start + len(patch)] = patch
    path.with_name("damaged").write_bytes(content)
    with contextlib.suppress(ModelFileError):
        assert load(path.with_name("damaged")).diagnose(X[:5]).equals(model.diagnose(X[:5]))
