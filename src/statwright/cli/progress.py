"""Progress on standard error, once the work has lasted long enough to need it."""

import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from statwright.core import progress, words
from statwright.render.safe import visible

# Seconds before the first line and between lines: on a terminal, and in a log.
TERMINAL_PACE = (0.5, 0.1)
LOG_PACE = (2.0, 5.0)
_CLEAR_LINE = "\r\x1b[K"


@contextmanager
def showing_progress(*, quiet: bool) -> Iterator[None]:
    """A terminal gets one line that rewrites itself and is then erased; a log gets whole lines."""
    if quiet:
        yield
        return
    live, started, done = sys.stderr.isatty(), time.monotonic(), threading.Event()
    latest = ["Working"]

    def show() -> None:
        wait, between = TERMINAL_PACE if live else LOG_PACE
        while not done.wait(wait):
            line = f"{visible(latest[0])} ({time.monotonic() - started:.0f} s)"
            fitted = words.shortened(line, shutil.get_terminal_size().columns - 1)
            print(
                _CLEAR_LINE + fitted if live else line + "\n", end="", file=sys.stderr, flush=True
            )
            wait = between
        if live:
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        with progress.listening(lambda work: latest.__setitem__(0, work)):
            yield
    finally:
        done.set()
        thread.join()
