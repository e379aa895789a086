"""Drawing units at random within groups, and dealing them out to arms."""

from collections.abc import Sequence

import numpy as np

from statwright.numerics.arrays import Ints


def draw_within(groups: Ints, wanted: Ints, rng: np.random.Generator) -> Ints:
    """The positions, in order, of a simple random sample of ``wanted[g]`` from each group g."""
    shuffled = rng.permutation(len(groups))
    order = shuffled[np.argsort(groups[shuffled], kind="stable")]
    sizes = np.bincount(groups, minlength=len(wanted))
    rank = np.arange(len(groups)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return np.sort(order[rank < np.repeat(wanted, sizes)])


def draw_with_replacement(groups: Ints, wanted: Ints, rng: np.random.Generator) -> Ints:
    sizes = np.bincount(groups, minlength=len(wanted))
    starts = np.repeat(np.cumsum(sizes) - sizes, wanted)
    places = starts + rng.integers(np.repeat(sizes, wanted))
    return np.sort(np.argsort(groups, kind="stable")[places])


def draw_systematic(size: int, n: int, rng: np.random.Generator) -> Ints:
    """Every (size / n)-th position from a random start. Each has the same chance."""
    return (np.arange(n) * size + rng.integers(size)) // n


def allocate(sizes: Ints, n: int) -> Ints:
    """n in proportion to the sizes by largest remainders, with at least one for each group."""
    least = np.zeros(len(sizes), dtype=np.bool_)
    while True:
        quotas = np.where(least, 1.0, sizes * (n - least.sum()) / max(sizes[~least].sum(), 1))
        if (quotas >= 1).all():
            break
        least |= quotas < 1
    counts = np.floor(quotas).astype(np.intp)
    counts[np.argsort(counts - quotas, kind="stable")[: n - counts.sum()]] += 1
    return counts


def deal(blocks: Ints, ratio: Sequence[int], rng: np.random.Generator) -> Ints:
    """An arm for each unit, in that ratio within each block and overall, as nearly as can be.

    Shuffled blocks of shuffled units are laid along an evenly mixed cycle of the arms, from a
    random start, so every unit has exactly the ratio's chances.
    """
    parts = np.array(ratio) // np.gcd.reduce(ratio)
    arms = np.repeat(np.arange(len(parts)), parts)
    places = np.concatenate([(np.arange(part) + 0.5) / part for part in parts])
    cycle = arms[np.lexsort((rng.permutation(len(parts))[arms], places))]
    shuffled = rng.permutation(len(blocks))
    order = shuffled[np.argsort(rng.permutation(blocks.max() + 1)[blocks[shuffled]], kind="stable")]
    dealt = np.empty(len(blocks), dtype=np.intp)
    dealt[order] = cycle[(np.arange(len(blocks)) + rng.integers(len(cycle))) % len(cycle)]
    return dealt
