"""Write files so that a failure never damages what was there."""

import os
import secrets
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from multialt.errors import OutputError

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike, *, private: bool = False) -> Iterator[BinaryIO]:
    """Open a new file that takes the place of `path` only once it is whole.

    It has the mode of the file that it replaces. A `private` one is for its owner alone, from its first byte.
    """
    target = Path(path).resolve()
    draft = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.part")
    try:
        if target.exists() and not target.is_file():
            raise OutputError(f"Cannot write {path}: it is not an ordinary file. Name a file.")
        earlier = target.stat() if target.exists() else None
        mode = 0o600 if private or earlier else 0o666
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
                if earlier:
                    _give_access(draft, earlier, 0o600 if private else 0o777)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {error.strerror or error}. It is unchanged.") from error


def _give_access(draft: Path, earlier: os.stat_result, most: int) -> None:
    if draft.stat().st_gid != earlier.st_gid:
        try:
            os.chown(draft, -1, earlier.st_gid)
        except PermissionError:  # what the earlier group could do must not pass to another
            most &= ~stat.S_IRWXG
    draft.chmod(earlier.st_mode & most)


def refuse_overwriting(outputs: Iterable[PathLike], inputs: Iterable[PathLike | None]) -> None:
    """Stop if one of the `outputs` is one of the `inputs`, under any name."""
    sources = [Path(path) for path in inputs if path is not None and Path(path).exists()]
    for output in map(Path, outputs):
        if output.exists() and any(output.samefile(source) for source in sources):
            raise OutputError(f"{output} is an input file and would be overwritten. Choose another --out.")


def refuse_foreign(path: Path, marks: Iterable[bytes]) -> None:
    """Stop unless a file whose name the user did not choose is absent, or starts as ours do, with `marks`."""
    if path.is_file() and os.access(path, os.R_OK):
        with path.open("rb") as stream:
            start = stream.read(4096)
        if not all(mark in start for mark in marks):
            raise OutputError(
                f"{path} is not an earlier result, and would be overwritten. Choose another --out."
            )
