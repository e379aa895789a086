"""Points at which a file's worth of memory has just been freed.

The command keeps freed memory for reuse, so it registers a way to give that back here.
"""

from collections.abc import Callable

releasers: list[Callable[[], object]] = []
# Below this, touching the pages afresh costs more than holding them does.
_WORTH_BYTES = 150_000_000


def release(n_bytes: int) -> None:
    for releaser in releasers if n_bytes > _WORTH_BYTES else ():
        releaser()
