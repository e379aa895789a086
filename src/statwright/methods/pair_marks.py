"""Where a pair's interval and its adjusted p-value give different verdicts, its table says so.

Holm's method has no intervals of its own, so its p-values stand beside Bonferroni's, which need
more evidence. Counts and times also take the two from different formulas.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import isnan

from statwright.core.blocks import Grid

_NOTE = (
    "† The interval and the adjusted p-value come from different methods, and here they disagree. "
    "Go by the p-value for whether there is a difference, and by the interval for its size."
)


def are_at_odds(low: float, high: float, p_adjusted: float, alpha: float) -> bool:
    """``low`` and ``high`` are the limits of a difference."""
    if isnan(low) or isnan(high) or isnan(p_adjusted):
        return False
    return (low > 0 or high < 0) != (p_adjusted <= alpha)


def marked(grid: Grid, at_odds: Sequence[bool]) -> Grid:
    """With a dagger after each such row, and a note on what to go by."""
    if not any(at_odds):
        return grid
    rows = tuple((*row, "†" * odd) for row, odd in zip(grid.rows, at_odds, strict=True))
    return replace(grid, headers=(*grid.headers, ""), rows=rows, note=_NOTE)
