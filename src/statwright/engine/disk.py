"""Parts in temporary files on this machine, worked on by a few threads.

The files have no names, so the system removes them however the process ends.
"""

import os
import pickle
import tempfile
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from functools import reduce
from typing import Any, TypeVar

import numpy as np

from statwright.core.budget import Budget, shown
from statwright.core.errors import StatwrightError
from statwright.core.progress import thread_pool, track
from statwright.core.spelling import read_option
from statwright.engine.parts import Field, Parts
from statwright.numerics.arrays import Ints

T = TypeVar("T")
Span = tuple[int, int]


def spill_folder() -> str:
    """TMPDIR if it is set. Otherwise /var/tmp comes before /tmp, which often lies in memory."""
    lasting = "TMPDIR" not in os.environ and os.access("/var/tmp", os.W_OK)
    return "/var/tmp" if lasting else tempfile.gettempdir()


class _Spill:
    """A file of values that only this process has written, and can read."""

    def __init__(self) -> None:
        self._lock, self._end = threading.Lock(), 0
        try:
            self._file = tempfile.TemporaryFile(buffering=0, dir=spill_folder())  # noqa: SIM115
        except OSError as error:
            raise self._refused(error) from error
        weakref.finalize(self, self._file.close)

    def write(self, value: Any) -> Span:
        rest = content = memoryview(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
        with self._lock:
            start = self._file.seek(self._end)
            try:
                while rest:
                    rest = rest[self._file.write(rest) :]
            except OSError as error:
                raise self._refused(error) from error
            self._end += len(content)
        return start, len(content)

    def read(self, start: int, size: int) -> Any:
        with self._lock:
            self._file.seek(start)
            content = self._file.read(size)
        return pickle.loads(content)

    def _refused(self, error: OSError) -> StatwrightError:
        memory = read_option("memory")
        return StatwrightError(
            f"The table is larger than the memory budget, and its temporary files do not fit in "
            f"{spill_folder()}: {error.strerror}, after {shown(self._end)} in one of them. Free "
            f"some space, set TMPDIR to a folder on a larger disk, or raise {memory}."
        )


class Disk:
    """At most ``budget.workers`` parts are worked on at a time, whoever asks."""

    def __init__(self, budget: Budget) -> None:
        self.budget, self.abreast, self._pool = budget, 1, thread_pool(budget.workers)

    def store(
        self, parts: Parts[Iterable[Sequence[Any]]], width: int, work: str, *, single: bool
    ) -> tuple[int, list[Field]]:
        spill, stopped = _Spill(), threading.Event()

        def write(made: Iterable[Sequence[Any]]) -> list[list[Span]]:
            written = []
            for items in made:
                if stopped.is_set():
                    break
                written.append([spill.write(item) for item in items])
            return written

        try:
            rows = [row for some in self._all(parts.map(write), work) for row in some]
        finally:
            stopped.set()
        spans = np.array(rows, dtype=np.int64).reshape(len(rows), width, 2)
        return len(rows), [Field(_single(spill, spans[:, at])) for at in range(width)]

    def shuffle(self, parts: Parts[Iterable[tuple[int, Any]]], count: int, work: str) -> Field:
        spill = _Spill()

        def write(pieces: Iterable[tuple[int, Any]]) -> Ints:
            rows = [(at, *spill.write(piece)) for at, piece in pieces]
            return np.array(rows, dtype=np.int64).reshape(-1, 3)

        index = np.concatenate(list(self._all(parts.map(write), work)))
        index = index[np.argsort(index[:, 0], kind="stable")]
        starts = np.searchsorted(index[:, 0], np.arange(count + 1))
        return Field(
            lambda at: [spill.read(*s) for s in index[starts[at] : starts[at + 1], 1:].tolist()]
        )

    def reduce(
        self, parts: Parts[T], merge: Callable[[T, T], T], only: Sequence[int], work: str
    ) -> T:
        return reduce(merge, track(self._values(parts, only), work, len(only)))

    def stream(self, parts: Parts[T], work: str) -> Iterator[T]:
        return self._all(parts, work)

    def _all(self, parts: Parts[T], work: str) -> Iterator[T]:
        return track(self._values(parts, range(parts.count)), work, parts.count)

    def _values(self, parts: Parts[T], only: Sequence[int]) -> Iterator[T]:
        def value(at: int) -> T:
            return parts.make(at, {stored.id: stored.held(at) for stored in parts.fields})

        pending: deque[Future[T]] = deque()
        try:
            for at in only:
                pending.append(self._pool.submit(value, at))
                if len(pending) > self.budget.workers:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()


def _single(spill: _Spill, spans: Ints) -> Callable[[int], Any]:
    return lambda at: spill.read(*spans[at].tolist())
