"""A season to forecast with: each time's index is a weighted mean of its place in other cycles.

How fast old cycles are forgotten, how far neighbouring places are pooled, and how much of the
pattern is believed are all chosen by predicting each cycle from the others.
"""

from math import ceil

import numpy as np

from statwright.numerics.arrays import Floats

_MEMORIES = np.array([1, 0.85, 0.65, 0.4])
_MOST_CYCLES = 26


def has_enough_cycles(n: int, cycle: float) -> bool:
    return n >= max(1.5 * cycle, cycle + 4)


def seasonal_indices(values: Floats, cycle: float, ahead: int, *, relative: bool) -> Floats:
    """The season at each time and ``ahead`` more, in units or as a share of the level."""
    n, level = len(values), _moving_level(values, cycle)
    swings = values / np.maximum(level, values.min()) - 1 if relative else values - level
    reach = min(int(n / cycle) + 1, _MOST_CYCLES)
    apart = np.arange(-reach, reach + 1)
    places = np.arange(n + round(cycle))[:, None] + np.round(apart * cycle).astype(np.intp)
    inside = ((places >= 0) & (places < n)).astype(np.float64)
    others = _MEMORIES ** np.abs(apart)[:, None] * (apart != 0)[:, None]
    every = others + (apart == 0)[:, None]

    indices, errors = [], []
    for pooled in _pooled(swings, cycle):
        found = pooled.take(places, mode="clip") * inside
        guesses = found[:n] @ others / np.maximum(inside[:n] @ others, 1e-300)
        trust = np.clip(swings @ guesses / ((guesses**2).sum(axis=0) + 1e-300), 0, 1)
        errors.append(((swings[:, None] - trust * guesses) ** 2).sum(axis=0))
        # The index itself has one cycle more behind it than the guesses had.
        n_cycles = max(n / cycle, 2)
        trust = n_cycles * trust / (n_cycles - 1 + trust)
        indices.append(trust * (found @ every) / (inside @ every))
    squares = np.concatenate(errors) + 1e-300
    # The likelihood, as if there were half as many errors, since they are far from independent.
    weights = (squares.min() / squares) ** (n / 4)
    index = np.hstack(indices) @ weights / weights.sum()
    further = np.arange(ahead)
    return np.append(index[:n], index[n + np.round(further % cycle).astype(np.intp) % round(cycle)])


def _moving_level(values: Floats, cycle: float) -> Floats:
    """The centred mean over one cycle, carried to the ends along its slope there."""
    half = ceil(cycle / 2 - 0.5)
    window = np.clip(cycle / 2 + 0.5 - np.abs(np.arange(-half, half + 1)), 0, 1)
    inner = np.convolve(values, window / window.sum(), "valid")
    run, steps = min(len(inner) - 1, round(cycle)), np.arange(1, half + 1)
    early, late = (inner[run] - inner[0]) / run, (inner[-1] - inner[-1 - run]) / run
    return np.concatenate([inner[0] - early * steps[::-1], inner, inner[-1] + late * steps])


def _pooled(swings: Floats, cycle: float) -> list[Floats]:
    """The swings as they are, and smoothed over a twelfth of a long cycle or less."""
    found = [swings]
    for half in sorted({int(cycle / share) for share in (12, 26, 60)} - {0}):
        window = half + 1.0 - np.abs(np.arange(-half, half + 1))
        found.append(
            np.convolve(swings, window, "same") / np.convolve(np.ones(len(swings)), window, "same")
        )
    return found
