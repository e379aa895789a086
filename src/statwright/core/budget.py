"""How much memory a piece of work may take, and the sizes that follow from that."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import current, option, read_option

# Python and the libraries take about this much before any data are read.
_LIBRARIES = 250_000_000
# A report on a table in memory peaks at up to this many times the table's own size.
_PEAK_IN_MEMORY = 7
_SIZE = re.compile(r"(\d+(?:[.,]\d+)?)\s*([kmgt])(i?)b?")
_LIMIT_FILES = {"": ("", "memory.max"), "memory": ("memory", "memory.limit_in_bytes")}


@frozen
class Budget:
    """``total`` is in bytes, for the whole process.

    ``workers`` each hold a part of ``cells`` cells, or a sorted block of ``block`` values.
    A tally of up to ``short`` values is held whole. ``room`` is how many bytes of rows or values
    may be gathered in one place.
    """

    total: int
    workers: int
    cells: int
    block: int
    short: int
    room: int

    @classmethod
    def of(cls, memory: str | int | None, workers: int = 0) -> "Budget":
        """From a size such as "1GB", a number of bytes, or else this machine's memory."""
        total = machine_share() if memory is None else bytes_in(memory)
        working = _working(total)
        workers = workers or max(1, min(os.cpu_count() or 1, 8, working // 50_000_000))
        each = working // workers
        cells, block = min(each // 128, 1 << 23), min(each // 256, 1 << 20)
        room = max(working // 6, 1 << 24)
        short = min(room // 2048, 1 << 17)
        return cls(total, workers, max(cells, 20_000), max(block, 20_000), short, room)

    def rows(self, n_columns: int) -> int:
        """How many rows of that many columns make a part."""
        return max(1, self.cells // max(n_columns, 8))

    def holds(self, n_bytes: float) -> bool:
        """Whether any verb could work in memory on a table that takes this much there."""
        return n_bytes * _PEAK_IN_MEMORY <= _working(self.total)

    def afford(self, n_bytes: float, what: str) -> None:
        """Refuse to gather more than there is room for. ``what`` follows "This needs"."""
        if n_bytes > self.room:
            raise StatwrightError(
                f"This needs {what} in memory at once, about {shown(n_bytes)}, and there is room "
                f"for {shown(self.room)}. Raise {read_option('memory')}, or work on rows from "
                f"{current.get().call('sample')}."
            )


def _working(total: int) -> int:
    return max(total - _LIBRARIES, total // 4)


def shown(n_bytes: float) -> str:
    return f"{n_bytes / 1e9:,.1f} GB" if n_bytes >= 1e9 else f"{max(n_bytes / 1e6, 1):,.0f} MB"


def bytes_in(size: str | int) -> int:
    """GB is 1000³ bytes and GiB is 1024³. Typed text needs its unit."""
    found = 0
    if isinstance(size, int):
        found = size
    elif match := _SIZE.fullmatch(str(size).strip().lower()):
        unit = (1024 if match[3] else 1000) ** ("kmgt".index(match[2]) + 1)
        grouped = re.fullmatch(r"\d+,\d{3}", match[1])
        found = int(float(match[1].replace(",", "" if grouped else ".")) * unit)
    if found < 1_000_000:
        raise StatwrightError(
            f"{option('memory')} takes a size from 1MB up, such as 4GB, "
            f"not {words.quoted(str(size))}."
        )
    return found


def machine_share() -> int:
    """Half of the machine's memory, or three quarters of a container's limit if that is less."""
    import psutil

    halved = [psutil.virtual_memory().total, *process_limits()]
    return min([*(n // 2 for n in halved), *(n * 3 // 4 for n in container_limits())])


def process_limits() -> list[int]:
    """What ``ulimit -v`` and ``ulimit -d`` allow. They count addresses that hold nothing, too."""
    if sys.platform == "win32":
        return []
    import resource

    limits = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    return [limit for limit in limits if limit != resource.RLIM_INFINITY]


def container_limits(root: Path = Path("/")) -> Iterator[int]:
    """The memory limits of this process's Linux control group, and of those above it."""
    groups = root / "proc/self/cgroup"
    for line in groups.read_text().splitlines() if groups.exists() else ():
        _, controllers, path = line.split(":", 2)
        for folder, name in filter(None, map(_LIMIT_FILES.get, controllers.split(","))):
            own = Path(path.lstrip("/"))
            for group in (own, *own.parents):
                with suppress(OSError, ValueError):
                    yield int((root / "sys/fs/cgroup" / folder / group / name).read_text())
