"""Writing a file whole or not at all."""

import os
import secrets
import shutil
import signal
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from statwright.core import words
from statwright.core.errors import ArgumentError, StatwrightError

_ENDING_SIGNALS = [s for s in signal.Signals if s.name in ("SIGTERM", "SIGHUP")]


def check_destination(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse a path that cannot be written, or that is one of the inputs."""
    if path.is_dir():
        raise StatwrightError(f"Cannot write {path}: it is a folder. Give a file name.")
    if not path.parent.is_dir():
        raise StatwrightError(f"Cannot write {path}: there is no folder {path.parent}.")
    if path.exists() and any(os.path.samestat(path.stat(), other) for other in _stats(inputs)):
        raise StatwrightError(f"Cannot write {path}: it is the input. Give another name.")


def _stats(inputs: Iterable[Path]) -> Iterator[os.stat_result]:
    """A file that the shell opened as standard input is an input too, though it has no name."""
    yield from (path.stat() for path in inputs if path.exists())
    with suppress(AttributeError, OSError, ValueError):
        yield os.fstat(sys.stdin.fileno())


def check_ending(path: Path, endings: Sequence[str], action: str = "save") -> None:
    if path.suffix.lower() not in endings:
        offered = words.listing(endings, last="or", most=len(endings))
        raise StatwrightError(f"Cannot {action} as {path.name}: the name must end in {offered}.")


@contextmanager
def _ending_after_cleanup() -> Iterator[None]:
    """A signal that would end the process at once ends it when the block has unwound."""
    received: list[int] = []

    def unwind(number: int, _frame: object) -> None:
        received.append(number)
        if len(received) == 1:
            raise SystemExit(128 + number)

    is_main = threading.current_thread() is threading.main_thread()
    fatal = [s for s in _ENDING_SIGNALS if is_main and signal.getsignal(s) == signal.SIG_DFL]
    try:
        for one in fatal:
            signal.signal(one, unwind)
        yield
    finally:
        for one in fatal:
            signal.signal(one, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the path's place once it is whole. A failure leaves the old one."""
    target = path.resolve()
    draft = target.with_name(f".{secrets.token_hex(6)}.part")
    with _ending_after_cleanup():
        try:
            with draft.open("x+b") as file:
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
