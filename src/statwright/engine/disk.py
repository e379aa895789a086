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
from functools import cache
from typing import Any, TypeVar

import numpy as np

from statwright.core.budget import Budget, shown
from statwright.core.errors import StatwrightError
from statwright.core.progress import thread_pool, track
from statwright.core.spelling import read_option
from statwright.engine.parts import Field, PartOutput, Parts, Pass, PassOutcome
from statwright.numerics.arrays import Ints

T = TypeVar("T")
Span = tuple[int, int]
_Written = tuple[list[Span], Ints, Any]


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


class _Collecting:
    """What one pass has written and merged so far. Kept values and pieces are freed apart."""

    def __init__(self, one: Pass) -> None:
        self.one, self._spans, self._index = one, list[list[Span]](), list[Ints]()
        self._kept: Any = _Spill() if one.width else None
        self._dealt: Any = _Spill() if one.targets else None
        self._states: list[Any] = []

    def written(self, made: PartOutput) -> _Written:
        rows = [(to, *self._dealt.write(piece)) for to, piece in made.dealt]
        spans = [self._kept.write(item) for item in made.kept]
        return spans, np.array(rows, dtype=np.int64).reshape(-1, 3), made.state

    def add(self, spans: list[Span], index: Ints, state: Any) -> None:
        """For each part in turn."""
        self._spans.append(spans)
        self._index.append(index)
        if merge := self.one.merge:
            self._states = [merge(self._states[0], state) if self._states else state]

    def outcome(self) -> PassOutcome:
        one, spill = self.one, self._dealt
        spans = np.array(self._spans, dtype=np.int64).reshape(len(self._spans), one.width, 2)
        index = np.concatenate([np.empty((0, 3), np.int64), *self._index])
        index = index[np.argsort(index[:, 0], kind="stable")]
        starts = np.searchsorted(index[:, 0], np.arange((one.targets or 0) + 1))
        held_as: Any = iter if one.streamed else list

        def pieces(at: int) -> Iterable[Any]:
            return held_as(spill.read(*s) for s in index[starts[at] : starts[at + 1], 1:].tolist())

        kept = (Field(_single(self._kept, spans[:, at])) for at in range(one.width))
        return one.outcome(kept, Field(pieces), next(iter(self._states), None))


class Disk:
    """At most ``budget.workers`` parts are worked on at a time, whoever asks."""

    def __init__(self, budget: Budget) -> None:
        self.budget, self.abreast, self._pool = budget, 1, thread_pool(budget.workers)

    def run(self, passes: Sequence[Pass]) -> list[PassOutcome]:
        every = list(map(_Collecting, passes))
        wanting: dict[int, list[_Collecting]] = {}
        for own in every:
            for at in own.one.wanted:
                wanting.setdefault(at, []).append(own)

        def work_on(at: int) -> list[_Written]:
            read = cache(lambda stored: stored.held(at))
            return [
                own.written(own.one.parts.make(at, {f.id: read(f) for f in own.one.parts.fields}))
                for own in wanting[at]
            ]

        order = sorted(wanting)
        done = track(self._values(work_on, order), passes[0].work, len(order))
        for at, found in zip(order, done, strict=True):
            for own, written in zip(wanting[at], found, strict=True):
                own.add(*written)
        return [own.outcome() for own in every]

    def store(
        self, parts: Parts[Iterable[Sequence[Any]]], width: int, work: str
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

    def stream(self, parts: Parts[T], work: str) -> Iterator[T]:
        return self._all(parts, work)

    def _all(self, parts: Parts[T], work: str) -> Iterator[T]:
        def value(at: int) -> T:
            return parts.make(at, {stored.id: stored.held(at) for stored in parts.fields})

        return track(self._values(value, range(parts.count)), work, parts.count)

    def _values(self, value: Callable[[int], T], only: Sequence[int]) -> Iterator[T]:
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
