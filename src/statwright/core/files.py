"""Writing a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from statwright.core import words
from statwright.core.errors import ArgumentError, StatwrightError


def check_destination(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse a path that cannot be written, or that is one of the inputs."""
    if path.is_dir():
        raise StatwrightError(f"Cannot write {path}: it is a folder. Give a file name.")
    if not path.parent.is_dir():
        raise StatwrightError(f"Cannot write {path}: there is no folder {path.parent}.")
    if path.exists() and any(other.exists() and path.samefile(other) for other in inputs):
        raise StatwrightError(f"Cannot write {path}: it is the input. Give another name.")


def check_ending(path: Path, endings: Sequence[str], action: str = "save") -> None:
    if path.suffix.lower() not in endings:
        offered = words.listing(endings, last="or", most=len(endings))
        raise StatwrightError(f"Cannot {action} as {path.name}: the name must end in {offered}.")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the path's place once it is whole. A failure leaves the old one."""
    target = path.resolve()
    draft = target.with_name(f".{secrets.token_hex(6)}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise StatwrightError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def path_of(given: object) -> Path:
    """A path that the user gave, with its ~ expanded."""
    if not isinstance(given, str | os.PathLike):
        kind = type(given).__name__
        raise ArgumentError(f"Give a file's path, not a value of the type {kind}.")
    return Path(given).expanduser()
