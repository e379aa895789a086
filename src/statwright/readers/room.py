"""Whether there is room in memory for an input."""

from statwright.core.budget import Budget

Memory = str | int | None
# Any machine holds a table of this size, and asking how much memory it has takes a while.
_SURELY_HELD = 20_000_000


def holds(n_bytes: float, memory: Memory) -> bool:
    """Whether a table of this size is worked on in memory, given ``memory``."""
    return (memory is None and n_bytes <= _SURELY_HELD) or Budget.of(memory).holds(n_bytes)
