"""Points at which a file's worth of memory has just been freed.

The command keeps freed memory for reuse, so it registers a way to give that back here.
"""

from collections.abc import Callable

releasers: list[Callable[[], object]] = []


def release() -> None:
    for releaser in releasers:
        releaser()
