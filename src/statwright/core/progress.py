"""Long work says how far it is. Nothing is shown unless a listener is set."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from statwright.core import spelling

T = TypeVar("T")
R = TypeVar("R")
Listener = Callable[[str], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Pass each line of progress to ``listener`` while the block runs."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def announce(work: str) -> None:
    """Say what is being done now."""
    if listener := _listener.get():
        listener(work)


def track(items: Iterable[T], work: str, total: int) -> Iterator[T]:
    """Yield the items, counting them off."""
    announce(work)
    for done, item in enumerate(items, 1):
        yield item
        announce(f"{work}: {done:,} of {total:,}")


def thread_pool(size: int) -> ThreadPoolExecutor:
    """Threads whose messages are spelled for the caller's front end."""
    front_end = spelling.current.get()
    return ThreadPoolExecutor(size, initializer=spelling.current.set, initargs=(front_end,))


def in_threads(
    function: Callable[[T], R], items: Sequence[T], work: str, *, worthwhile: bool = True
) -> list[R]:
    """Map over the items, in order, with a thread for each core.

    NumPy and Polars release the interpreter only on long arrays; on short ones threads slow
    each other down, so callers say whether they are ``worthwhile``.
    """
    if not worthwhile or len(items) < 2:
        return list(track(map(function, items), work, len(items)))
    pool = thread_pool(min(os.cpu_count() or 1, 8))
    try:
        return list(track(pool.map(function, items), work, len(items)))
    finally:
        pool.shutdown(cancel_futures=True)
