"""Save and open a model, with synthetic probe rows whose answers are checked on opening."""

import json
from dataclasses import dataclass
from importlib import metadata
from typing import Any

import numpy as np

from multialt.arrays import Labels
from multialt.errors import ConfigError, ModelFileError
from multialt.files import PathLike
from multialt.model.fitted import FittedModel
from multialt.store.archive import FORMAT, read_archive, write_archive
from multialt.store.codec import Decoder, Encoder
from multialt.store.migrations import MIGRATIONS

_CONTENT = "model.json"


@dataclass(eq=False)
class SavedModel:
    """A fitted model, with the name, the parameters and the inputs of the estimator that holds it."""

    model: FittedModel
    estimator: str
    parameters: dict[str, Any]
    input_count: int
    input_names: Labels | None


def save_model(saved: SavedModel, path: PathLike) -> None:
    """Write a model, but only once it has been read back from memory and has answered alike."""
    encoder = Encoder()
    rows = saved.model.probe_rows()
    content = encoder.encode(
        vars(saved) | {"probe_rows": rows, "probe_answers": saved.model.probe_answers(rows)}
    )
    members = {_CONTENT: json.dumps(content, allow_nan=False).encode()} | encoder.members
    try:
        _restore(members, encoder.versions, FORMAT)
    except ModelFileError:
        raise
    except Exception as error:
        raise ModelFileError(
            f"The model was not saved, since it would not open again ({error}). {encoder.what_was_lost()}"
        ) from error
    write_archive(path, members, encoder.versions)


def open_model(path: PathLike) -> SavedModel:
    """Read a model of any format up to the current one."""
    members, versions, format = read_archive(path)
    try:
        return _restore(members, versions, format)
    except ModelFileError as error:
        raise ModelFileError(f"Cannot open {path}. {error}") from None
    except Exception as error:  # a foreign library may fail in any way
        if isinstance(error.__cause__, ConfigError):  # such as a kernel's name, which is looked up on use
            raise ModelFileError(f"Cannot open {path}. {error} Install the plugin that it needs.") from error
        pins = [
            f"{name}=={v}" for name, v in versions.items() if name != "multialt" and _installed(name) != v
        ]
        remedy = (
            f"It was saved with other libraries: install {' '.join(pins)}."
            if pins
            else "It was altered or damaged. Restore it from a copy, or fit the model again."
        )
        raise ModelFileError(f"Cannot open {path} ({error}). {remedy}") from error


def _restore(members: dict[str, bytes], versions: dict[str, str], format: int) -> SavedModel:
    decoder = Decoder(members, versions)
    node = json.loads(members[_CONTENT])
    for older in range(format, FORMAT):
        node = MIGRATIONS[older](node, decoder.decode)
    content = decoder.decode(node)
    rows, expected = content.pop("probe_rows"), content.pop("probe_answers")
    saved = SavedModel(**content)
    answers = saved.model.probe_answers(rows)
    if answers.shape != expected.shape or not np.allclose(answers, expected, rtol=1e-4, atol=1e-4):
        raise ValueError("its probe rows get other answers than when it was saved")
    return saved


def _installed(package: str) -> str | None:
    try:
        return metadata.version(package)
    except (metadata.PackageNotFoundError, ValueError):
        return None
