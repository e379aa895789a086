"""Drawing rows at random. No draw depends on how the rows are divided into parts."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from statwright.engine.parts import Parts
from statwright.numerics.arrays import Ints

T = TypeVar("T")
U = TypeVar("U")


def drawn_positions(n: int, most: int, rng: np.random.Generator) -> Ints:
    """A simple random sample of the positions below ``n``, ascending, or all if they are few."""
    return np.arange(n) if n <= most else np.sort(rng.choice(n, most, replace=False))


def taken(
    parts: Parts[T], sizes: Sequence[int], positions: Ints, take: Callable[[T, Ints], U]
) -> list[U]:
    """What ``take`` gives for each part that holds some of the ascending positions, or the first.

    ``sizes`` counts each part's positions, and ``take`` gets them as they count within the part.
    """
    before = np.cumsum([0, *sizes])
    own = np.split(positions, np.searchsorted(positions, before[1:-1]))
    holding = [at for at, some in enumerate(own) if len(some)] or [0]
    found = parts.map_numbered(lambda at, part: take(part, own[at] - before[at]))
    return found.gather("Taking rows", holding)
