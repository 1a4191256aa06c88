"""The model file: one zip of JSON and the members that it names, with a format version and checksums."""

import hashlib
import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

from multialt.errors import ModelFileError
from multialt.files import PathLike, replacing

FORMAT = 2
MOST_BYTES = 2_000_000_000  # unpacked
MOST_JSON_BYTES = 30_000_000
MOST_MEMBERS = 50_000
_MANIFEST = "manifest.json"


def write_archive(path: PathLike, members: dict[str, bytes], versions: dict[str, str]) -> None:
    """Replace `path` atomically with a file that only its owner can read."""
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in members.items()}
    manifest = {"multialt_format": FORMAT, "versions": versions, "sha256": digests}
    members = {_MANIFEST: json.dumps(manifest, indent=1).encode()} | members
    _check_limits(path, {name: len(content) for name, content in members.items()})
    with replacing(path, private=True) as stream, zipfile.ZipFile(stream, "w") as archive:
        for name, content in members.items():
            method = zipfile.ZIP_STORED if name.endswith(".npy") else zipfile.ZIP_DEFLATED
            archive.writestr(zipfile.ZipInfo(name), content, method)


def read_archive(path: PathLike) -> tuple[dict[str, bytes], dict[str, str], int]:
    """Return the verified members, the versions of the packages that wrote them, and their format."""
    try:
        with zipfile.ZipFile(path) as archive:
            _check_limits(path, {entry.filename: entry.file_size for entry in archive.infolist()})
            manifest = _manifest(path, archive)
            members = {name: _read(archive, name) for name in manifest["sha256"]}
            for name, content in members.items():
                if hashlib.sha256(content).hexdigest() != manifest["sha256"][name]:
                    raise ValueError(f"{name} does not match its checksum")
            return members, dict(manifest["versions"]), int(manifest["multialt_format"])
    except ModelFileError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise ModelFileError(f"Cannot read {path}: {error.strerror}.") from None
    except (
        zipfile.BadZipFile,
        zlib.error,
        OSError,
        EOFError,
        ValueError,
        LookupError,
        TypeError,
        RuntimeError,
    ) as error:
        raise ModelFileError(_diagnose_damage(path, error)) from None


def _read(archive: zipfile.ZipFile, name: str) -> bytes:
    entry = archive.getinfo(name)
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is packed in an unknown way")
    with archive.open(entry) as stream:
        return stream.read(entry.file_size + 1)  # a plain read() would unpack all that is there


def _manifest(path: PathLike, archive: zipfile.ZipFile) -> Any:
    if _MANIFEST not in archive.namelist():
        raise ModelFileError(f"{path} is not a multialt model file. Make one with 'multialt fit'.")
    manifest = json.loads(_read(archive, _MANIFEST))
    if (found := manifest["multialt_format"]) > FORMAT:
        raise ModelFileError(
            f"{path} has the newer format {found}, and this multialt reads up to {FORMAT}. Upgrade multialt."
        )
    return manifest


def _check_limits(path: PathLike, sizes: dict[str, int]) -> None:
    text = sum(size for name, size in sizes.items() if name.endswith(".json"))
    for found, most, what in [
        (sum(sizes.values()), MOST_BYTES, "bytes unpacked"),
        (text, MOST_JSON_BYTES, "bytes of JSON"),
        (len(sizes), MOST_MEMBERS, "members"),
    ]:
        if found > most:
            raise ModelFileError(f"{path} has {found:,} {what}, past the limit of {most:,} for a model file.")


def _diagnose_damage(path: PathLike, error: Exception) -> str:
    if zipfile.is_zipfile(path):
        return f"{path} was altered or damaged ({error}). Restore it from a copy, or fit the model again."
    with Path(path).open("rb") as stream:
        if b"PK".startswith(stream.read(2)):
            return f"{path} is cut short. Copy it again, or fit the model again."
    return f"{path} is not a multialt model file. Make one with 'multialt fit'."
