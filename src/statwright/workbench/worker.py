"""The process that does the work, as the server sees it. It is started again whenever it ends."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from queue import SimpleQueue
from typing import Any

Reply = dict[str, Any]
_LEAST_GRACE = 2.0
_CRASHED = (
    "The calculation ended without an answer, perhaps for lack of memory. Your project is safe."
)


@dataclass
class PendingJob:
    line: bytes
    deliver: Callable[[Reply], None]
    reads_table: bool
    since: float
    is_cancelled: bool = False


class Worker:
    """Jobs and replies are lines of JSON. Each reply but the last of a job tells its progress."""

    def __init__(self) -> None:
        self._lock, self._numbers = threading.RLock(), count(1)
        self._pending: dict[int, PendingJob] = {}
        self._process: subprocess.Popen[bytes] | None = None
        self._grace, self._is_closed = _LEAST_GRACE, False
        self._start()

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    def submit(self, job: Mapping[str, Any], deliver: Callable[[Reply], None]) -> int:
        """``deliver`` is called from another thread."""
        with self._lock:
            if self._process is None and not self._is_closed:
                self._start()
            line = _line({**job, "id": (number := next(self._numbers))})
            self._pending[number] = PendingJob(line, deliver, job["job"] == "table", time.time())
            self._outbox.put(line)
        return number

    def cancel(self, number: int) -> None:
        """A job stops when it next tells its progress. One that does not takes the process along.

        The table must then be read again, so the wait is as long as that has taken.
        """
        with self._lock:
            if job := self._pending.get(number):
                job.is_cancelled = True
                self._outbox.put(_line({"cancel": number}))
                timer = threading.Timer(self._grace, self._restart_if_running, [number])
                timer.daemon = True
                timer.start()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._end()
            self._fail_all("The workbench has stopped.")

    def _start(self) -> None:
        self._outbox: SimpleQueue[bytes | None] = SimpleQueue()
        self._process = process = subprocess.Popen(
            [sys.executable, "-P", "-m", "statwright.workbench.work"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            # Ctrl-C is for the server, which then ends the worker.
            start_new_session=True,
        )
        threading.Thread(target=_write, args=(process, self._outbox), daemon=True).start()
        threading.Thread(target=self._read, args=(process,), daemon=True).start()

    def _end(self) -> None:
        if process := self._process:
            self._process = None
            self._outbox.put(None)
            process.kill()
            process.wait()

    def _restart_if_running(self, number: int) -> None:
        with self._lock:
            if number in self._pending:
                self._end()
                self._start()
                self._pending = {n: j for n, j in self._pending.items() if not j.is_cancelled}
                for job in self._pending.values():
                    self._outbox.put(job.line)

    def _read(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdout is not None
        with process.stdout, suppress(ValueError):
            for line in process.stdout:
                self._deliver(json.loads(line))
        with self._lock:
            if process is self._process:
                self._end()
                self._fail_all(_CRASHED)

    def _deliver(self, reply: Reply) -> None:
        with self._lock:
            number, is_last = reply.pop("id"), "progress" not in reply
            job = self._pending.pop(number, None) if is_last else self._pending.get(number)
            if job and not job.is_cancelled:
                if job.reads_table and is_last:
                    self._grace = max(self._grace, time.time() - job.since)
                job.deliver(reply)

    def _fail_all(self, message: str) -> None:
        for number in list(self._pending):
            self._deliver({"id": number, "error": {"message": message, "may_pass": True}})


def _line(message: Mapping[str, Any]) -> bytes:
    return f"{json.dumps(message)}\n".encode()


def _write(process: "subprocess.Popen[bytes]", outbox: "SimpleQueue[bytes | None]") -> None:
    assert process.stdin is not None
    with suppress(OSError), process.stdin:
        while line := outbox.get():
            process.stdin.write(line)
            process.stdin.flush()
