"""The worker process: jobs come on standard input, and replies go to standard output.

Jobs run one at a time in each of two lanes, so that the grid still scrolls during an analysis.
"""

import json
import os
import sys
import threading
import time
import traceback
from queue import SimpleQueue
from typing import Any

from statwright.core import progress
from statwright.core.errors import StatwrightError
from statwright.core.spelling import spelled_for
from statwright.workbench.work import jobs
from statwright.workbench.work.session import WorkSession

_PACE = 0.1
_UNFORESEEN = (
    "Statwright failed in a way that it should not have. Your project is safe, and the terminal "
    "that started the workbench shows the details."
)
Message = dict[str, Any]


class JobCancelled(BaseException):
    """Not an Exception, so that no analysis takes it for a failure of its own."""


class Lanes:
    def __init__(self) -> None:
        # A library that prints must not break into the replies.
        self._replies = os.fdopen(os.dup(sys.stdout.fileno()), "w")
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        self._lock, self._session = threading.Lock(), WorkSession()
        self._waiting: set[int] = set()
        self._running: set[int] = set()
        self._queues: dict[bool, SimpleQueue[Message]] = {True: SimpleQueue(), False: SimpleQueue()}
        for queue in self._queues.values():
            threading.Thread(target=self._work, args=(queue,), daemon=True).start()

    def take(self, message: Message) -> None:
        with self._lock:
            if "cancel" not in message:
                self._waiting.add(message["id"])
                self._queues[message["job"] in jobs.QUICK].put(message)
            elif (number := message["cancel"]) in self._waiting:
                self._waiting.remove(number)
                self._send(number, {"stopped": True})
            else:
                self._running.discard(number)

    def _send(self, number: int, reply: Message) -> None:
        print(json.dumps({"id": number, **reply}), file=self._replies, flush=True)

    def _work(self, queue: SimpleQueue[Message]) -> None:
        while message := queue.get():
            with self._lock:
                if (number := message["id"]) not in self._waiting:
                    continue
                self._waiting.remove(number)
                self._running.add(number)
            reply = self._reply_to(message)
            with self._lock:
                self._running.discard(number)
                self._send(number, reply)

    def _reply_to(self, message: Message) -> Message:
        number, last_told = message["id"], 0.0

        def tell(work: str) -> None:
            nonlocal last_told
            with self._lock:
                if number not in self._running:
                    raise JobCancelled
                if time.monotonic() - last_told > _PACE:
                    last_told = time.monotonic()
                    self._send(number, {"progress": work})

        try:
            with spelled_for(self._session.spelling), progress.listening(tell):
                return {"answer": jobs.answer(self._session, message)}
        except JobCancelled:
            return {"stopped": True}
        except StatwrightError as error:
            return {"error": jobs.refusal(self._session, error)}
        except MemoryError:
            return {"error": {"message": "This machine ran out of memory.", "may_pass": True}}
        # A panic in Polars is no Exception.
        except BaseException:
            traceback.print_exc()
            return {"error": {"message": _UNFORESEEN, "may_pass": True}}


if __name__ == "__main__":
    # Fetching rows gives up the interpreter many times, and by default waits 5 ms for it each time.
    sys.setswitchinterval(0.0003)
    lanes = Lanes()
    for line in sys.stdin.buffer:
        lanes.take(json.loads(line))
    # The server has ended, and nobody waits for the jobs that are running.
    os._exit(0)
