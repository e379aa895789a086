"""What can be asked of any distribution of one variable."""

from collections.abc import Sequence
from typing import TypedDict


class LawQuestion(TypedDict, total=False):
    """With none of these, a result gives the moments and the chart.

    Parameters
    ----------
    below
        Give P(X < x).
    at_most
        Give P(X ≤ x).
    above
        Give P(X > x). With an upper bound too, give the probability between them.
    at_least
        Give P(X ≥ x).
    between
        Give P(a ≤ X ≤ b).
    outside
        Give P(X < a or X > b).
    at
        Give the density at x, or P(X = x) if X is discrete.
    quantile
        Give the value that has this share at or below it: 0.9 for the 90th percentile.
    top
        Give the value that has this share above it: 0.05 for a critical value.
    middle
        Give the two values that enclose this central share, such as 0.95.
    """

    below: float | None
    at_most: float | None
    above: float | None
    at_least: float | None
    between: Sequence[float] | None
    outside: Sequence[float] | None
    at: float | None
    quantile: float | None
    top: float | None
    middle: float | None
