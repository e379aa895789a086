"""A temporary copy of bytes that are too many for memory, to be read by ranges."""

import io
import tempfile
import threading
import weakref
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

from statwright.core.budget import shown
from statwright.core.errors import StatwrightError
from statwright.core.spelling import read_option
from statwright.engine.disk import Disk, spill_folder
from statwright.engine.parts import Backend


def is_elsewhere(backend: Backend) -> bool:
    """Whether the work is done in other processes, which need a ``shared`` copy."""
    return type(backend) is not Disk


class Spool:
    """Calling it opens the copy. The file is removed when nothing refers to it.

    Only a ``shared`` one has a name, by which other processes can open it.
    """

    def __init__(self, blocks: Iterable[bytes], name: str, *, shared: bool = False) -> None:
        self.size, self._lock = 0, threading.Lock()
        make: Any = tempfile.NamedTemporaryFile if shared else tempfile.TemporaryFile
        try:
            self._file = make(buffering=0, dir=spill_folder())
        except OSError as error:
            raise self._refused(name, error) from error
        close = weakref.finalize(self, self._file.close)
        try:
            for block in blocks:
                self._write(memoryview(block), name)
        except BaseException:
            close()
            raise

    def _write(self, rest: memoryview, name: str) -> None:
        try:
            while rest:
                written = self._file.write(rest)
                rest, self.size = rest[written:], self.size + written
        except OSError as error:
            raise self._refused(name, error) from error

    def _refused(self, name: str, error: OSError) -> StatwrightError:
        return StatwrightError(
            f"Cannot read {name}: it is larger than the memory budget, and a temporary copy does "
            f"not fit in {spill_folder()}: {error.strerror}, after {shown(self.size)}. Free some "
            f"space, set TMPDIR to a folder on a larger disk, or raise {read_option('memory')}."
        )

    def __call__(self) -> IO[bytes]:
        return io.BufferedReader(_Cursor(self))

    def __reduce__(self) -> Any:
        return getattr, (_Named(Path(self._file.name)), "open")

    def read_into(self, buffer: Any, start: int) -> int:
        with self._lock:
            self._file.seek(start)
            return int(self._file.readinto(buffer))


class _Named:
    """A shared spool as another process has it."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def open(self) -> IO[bytes]:
        if not self._path.exists():
            raise StatwrightError(
                f"An executor cannot see the temporary copy of the table in {self._path.parent}. "
                "Set TMPDIR to a folder that all machines share, or give plain UTF-8 or Parquet."
            )
        return self._path.open("rb")


class _Cursor(io.RawIOBase):
    """A position of its own in a spool, since several threads read it at once."""

    def __init__(self, spool: Spool) -> None:
        self._spool, self._at = spool, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self._at = offset + (0, self._at, self._spool.size)[whence]
        if self._at < 0:
            raise OSError("That is before the start of the file.")
        return self._at

    def readinto(self, buffer: Any) -> int:
        count = self._spool.read_into(buffer, self._at)
        self._at += count
        return count
