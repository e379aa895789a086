"""Failures on the executors, told as they would be on one machine."""

import re
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

from statwright.core import spelling, words
from statwright.core.errors import StatwrightError

# Rows are hashed and values pickled on both sides, so these must be the same throughout.
_SHARED = ("statwright", "polars")
_MARK = f"refusal-{secrets.token_hex(8)}:"
_CAUSES = {
    r"No module named '(\w+)": (
        "Spark's executors cannot import {0}. Install Statwright with its dependencies in the "
        "Python that PYSPARK_PYTHON names, or send them an environment with spark.archives."
    ),
    r"(No space left on device|Disk quota exceeded)": (
        "Spark's temporary files do not fit: {0}. Free some space, or set SPARK_LOCAL_DIRS to a "
        "folder on a larger disk."
    ),
    r"OutOfMemoryError: ([^\n]*)": (
        "Spark ran out of memory ({0}). Give it more, or lower {memory} to make smaller parts."
    ),
    r"(CHECKPOINT_RDD_BLOCK_ID_NOT_FOUND|Checkpoint block \S+ not found)": (
        "An executor was lost with a part of the table. Turn dynamic allocation off, and run again."
    ),
}
Task = Callable[[Iterable[Any]], Iterable[Any]]


def guarded(task: Task) -> Callable[[Iterable[Any]], Iterator[Any]]:
    """The task, with a user's mistake marked so that it can be found in Spark's own error."""
    expected, mark = {name: version(name) for name in _SHARED}, _MARK
    front_end = spelling.current.get()

    def run(batches: Iterable[Any]) -> Iterator[Any]:
        spelling.current.set(front_end)
        try:
            for name, wanted in expected.items():
                if (found := version(name)) != wanted:
                    raise StatwrightError(
                        f"An executor has {name} {found}, and this program has {wanted}. "
                        "Install the same version on both."
                    )
            yield from task(batches)
        except StatwrightError as error:
            raise RuntimeError(mark + str(error).encode(errors="replace").hex()) from None

    return run


@contextmanager
def explained() -> Iterator[None]:
    """A fault in Statwright's own code keeps its traceback."""
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException, PythonException

    try:
        yield
    except (PySparkException, Py4JError) as error:
        text = str(error)
        if marked := re.search(f"{_MARK}([0-9a-f]+)", text):
            raise StatwrightError(bytes.fromhex(marked[1]).decode()) from None
        for pattern, message in _CAUSES.items():
            if found := re.search(pattern, text):
                said = message.format(found[1], memory=spelling.read_option("memory"))
                raise StatwrightError(said) from error
        if isinstance(error, PythonException):
            raise
        causes = re.findall(r"(?m)^(?:Caused by)?: (.+)", text) or [text.partition("\n")[0]]
        raise StatwrightError(f"Spark failed: {words.shortened(causes[-1], 400)}") from error
