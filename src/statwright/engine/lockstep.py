"""Threads that advance in step, so that one pass can answer a question from each of them."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from threading import Condition
from typing import Any, Generic, TypeVar

from statwright.core.progress import thread_pool

Q = TypeVar("Q")
T = TypeVar("T")
R = TypeVar("R")


class Lockstep(Generic[Q]):
    """A thread sleeps when it asks. Once all sleep or have ended, the caller serves and wakes them.

    A thread that waits for a lock which a sleeper holds does neither. So those that sleep are also
    served after ``patience`` seconds, if that is given.
    """

    def __init__(self, serve: Callable[[list[Q]], None], patience: float | None = None) -> None:
        self._serve, self._patience, self._changed = serve, patience, Condition()
        self._asked: list[Q] = []
        self._served: Future[None] = Future()
        self._unfinished = 0

    def ask(self, request: Q) -> None:
        """Sleep until the request has been served."""
        with self._changed:
            self._asked.append(request)
            served = self._served
            self._changed.notify()
        served.result()

    def map(self, function: Callable[[T], R], items: Sequence[T], most: int) -> list[R]:
        """Work on up to ``most`` items at a time. The error of the first that fails is raised."""
        pool, served, self._unfinished = thread_pool(most), self._served, len(items)
        try:
            futures = [pool.submit(function, item) for item in items]
            for future in futures:
                future.add_done_callback(partial(self._ended, futures))
            while self._unfinished:
                with self._changed:
                    self._changed.wait_for(
                        lambda: len(self._asked) >= min(most, self._unfinished), self._patience
                    )
                    asked, served = self._asked, self._served
                    self._asked, self._served = [], Future()
                if asked:
                    self._serve(asked)
                served.set_result(None)
        except BaseException:
            for round_ in (served, self._served):
                round_.cancel()
            raise
        finally:
            # Threads that need patience may be deep in work of their own, which is not awaited.
            pool.shutdown(wait=self._patience is None, cancel_futures=True)
        return [future.result() for future in futures]

    def _ended(self, every: Sequence[Future[Any]], future: Future[Any]) -> None:
        if not future.cancelled() and future.exception():
            for other in every:
                other.cancel()
        with self._changed:
            self._unfinished -= 1
            self._changed.notify()
