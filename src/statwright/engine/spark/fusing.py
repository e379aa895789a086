"""Passes that several threads ask for at about the same time, run as one."""

import threading
import time
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from typing import Any, Generic, TypeVar

Q = TypeVar("Q")
# Seconds without a new request after which the others are taken to be busy elsewhere.
_LULL = 0.02


class Fuser(Generic[Q]):
    """The first thread to ask under a key waits for a lull, and then runs every such request."""

    def __init__(self, run: Callable[[Sequence[Q]], Sequence[Any]]) -> None:
        self._run, self._lock = run, threading.Lock()
        self._waiting: dict[Hashable, list[tuple[Q, Future[Any]]]] = {}

    def ask(self, key: Hashable, request: Q) -> Any:
        answer: Future[Any] = Future()
        with self._lock:
            queue = self._waiting.setdefault(key, [])
            queue.append((request, answer))
            leads = len(queue) == 1
        if leads:
            self._lead(key, queue)
        return answer.result()

    def _lead(self, key: Hashable, queue: list[tuple[Q, Future[Any]]]) -> None:
        try:
            try:
                seen = 0
                while seen < (seen := len(queue)):
                    time.sleep(_LULL)
            finally:
                with self._lock:
                    del self._waiting[key]
            found = self._run([request for request, _ in queue])
        except BaseException as error:
            for _, answer in queue:
                answer.set_exception(error)
        else:
            for (_, answer), value in zip(queue, found, strict=True):
                answer.set_result(value)
