"""Models of every file format still open and diagnose as they did. Their cohort is made up."""

import io
import re
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import multialt
from multialt.registry import installed
from multialt.store.archive import FORMAT
from multialt.store.records import BY_NAME

FORMATS = Path(__file__).parent / "formats"


@pytest.mark.parametrize(
    "file", sorted(FORMATS.glob("*/*.multialt")), ids=lambda file: f"{file.parent.name}-{file.stem}"
)
def test_it_diagnoses_as_it_did_and_can_be_saved_again(file, tmp_path):
    expected = pd.read_csv(file.with_suffix(".csv"))
    patients = pd.read_csv(file.with_name("patients.csv"))
    multialt.load(file).save(tmp_path / "copy")
    for model in map(multialt.load, (file, tmp_path / "copy")):
        diagnoses = model.diagnose(patients)[expected.columns]
        found = pd.read_csv(io.StringIO(diagnoses.to_csv(index=False)))
        # 0.1 referred every patient with an unseen category. `sick` stands if it does not rest on that.
        same = (found["outcome"] != "sick") | (patients["pain"] != "burning") | (file.parent.name != "1")
        pd.testing.assert_frame_equal(found[same], expected[same], rtol=1e-4)
        assert found["probability"].tolist() == pytest.approx(expected["probability"].tolist(), rel=1e-4)


def test_the_files_of_the_current_format_have_every_part_and_built_in_kind():
    stored = ""
    for file in (FORMATS / str(FORMAT)).glob("*.multialt"):
        with zipfile.ZipFile(file) as archive:
            stored += archive.read("model.json").decode()
    assert BY_NAME
    ours = {kind.name for kind in installed().kinds if kind.package == "multialt"} - {"sklearn"}
    assert (ours | set(BY_NAME)) - set(re.findall(r'"([\w-]+)"', stored)) == set()
