"""Save and open a model, with synthetic probe rows whose answers are checked on opening."""

import json
from importlib import metadata
from typing import Any, Protocol

import numpy as np

from multialt.arrays import Floats
from multialt.errors import ModelFileError, MultialtError
from multialt.files import PathLike
from multialt.store.archive import read_archive, write_archive
from multialt.store.codec import Decoder, Encoder

_CONTENT = "model.json"


class Probed(Protocol):
    """A `PlainState` that can show that it still computes what it did."""

    def probe_rows(self) -> Floats:
        """A few made-up rows, none of them a patient's."""

    def probe_answers(self, rows: Floats) -> Floats:
        """Numbers that depend on every fitted part. Their meaning is part of the file format."""


def save_model(model: Probed, path: PathLike) -> None:
    """Write `model`, but only once it has been read back from memory and has answered alike."""
    rows, encoder = model.probe_rows(), Encoder()
    content = encoder.encode({"model": model, "probe_rows": rows, "probe_answers": model.probe_answers(rows)})
    members = {_CONTENT: json.dumps(content, allow_nan=False).encode()} | encoder.members
    try:
        _restore(members, encoder.versions)
    except MultialtError:
        raise
    except Exception as error:
        raise ModelFileError(
            f"The model was not saved, since it would not open again ({error}). "
            "One of its alternatives does not export all of its state."
        ) from error
    write_archive(path, members, encoder.versions)


def open_model(path: PathLike) -> Any:
    """Read a model, whose classes must have been imported."""
    members, versions = read_archive(path)
    try:
        return _restore(members, versions)
    except ModelFileError as error:
        raise ModelFileError(f"Cannot open {path}. {error}") from None
    except Exception as error:  # a foreign library may fail in any way
        pins = [
            f"{name}=={v}" for name, v in versions.items() if name != "multialt" and _installed(name) != v
        ]
        remedy = (
            f"It was saved with other libraries: install {' '.join(pins)}."
            if pins
            else "It was altered or damaged. Restore it from a copy, or fit the model again."
        )
        raise ModelFileError(f"Cannot open {path} ({error}). {remedy}") from error


def _restore(members: dict[str, bytes], versions: dict[str, str]) -> Any:
    content = Decoder(members, versions).decode(json.loads(members[_CONTENT]))
    answers, saved = content["model"].probe_answers(content["probe_rows"]), content["probe_answers"]
    if answers.shape != saved.shape or not np.allclose(answers, saved, rtol=1e-4, atol=1e-4):
        raise ValueError("its probe rows get other answers than when it was saved")
    return content["model"]


def _installed(package: str) -> str | None:
    try:
        return metadata.version(package)
    except (metadata.PackageNotFoundError, ValueError):
        return None
