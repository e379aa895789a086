"""Drawing units at random within groups, and dealing them out to arms."""

from collections.abc import Sequence

import numpy as np

from statwright.numerics.arrays import Flags, Floats, Ints


def uniforms(seed: Sequence[int], first: int, n: int) -> Floats:
    """The numbers from 0 to 1 at ``n`` places in a seed's stream, however that is divided."""
    return np.random.Generator(np.random.PCG64(seed).advance(first)).random(n)


def evenly_spaced(positions: Ints, n: int, size: int, start: int) -> Flags:
    """Whether each is among n evenly spaced positions below ``size``.

    With a random ``start`` below ``size``, each has the same chance.
    """
    wide = positions.astype(np.int64 if (n + 1) * size < 2**63 else object)
    return np.asarray((wide * n + start) % size < n, dtype=np.bool_)


def highest_draw(wanted: Ints, sizes: Ints) -> Floats:
    """A bound on the ``wanted`` lowest of ``sizes`` uniform numbers.

    By Chernoff's inequality, it fails with a chance under exp(-50).
    """
    return (wanted + 10 * np.sqrt(wanted) + 100) / sizes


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


def block_starts(sizes: Ints, rng: np.random.Generator) -> Ints:
    """Where each block starts when they are laid end to end in a random order."""
    order, starts = rng.permutation(len(sizes)), np.empty_like(sizes)
    starts[order] = np.cumsum(sizes[order]) - sizes[order]
    return starts


def cycle_of_arms(ratio: Sequence[int], rng: np.random.Generator) -> Ints:
    """The arms in that ratio, evenly mixed, from a random start.

    Shuffled blocks of shuffled units are laid along it. So the ratio holds within each block and
    overall as nearly as can be, and every unit has exactly the ratio's chances.
    """
    parts = np.array(ratio) // np.gcd.reduce(ratio)
    arms = np.repeat(np.arange(len(parts)), parts)
    places = np.concatenate([(np.arange(part) + 0.5) / part for part in parts])
    cycle = arms[np.lexsort((rng.permutation(len(parts))[arms], places))]
    return np.roll(cycle, rng.integers(len(cycle)))
