"""What can be asked of any distribution of one variable."""

from collections.abc import Sequence
from typing import Annotated, TypedDict


class LawQuestion(TypedDict, total=False):
    """With none of these, a result gives the moments and the chart."""

    below: Annotated[float | None, "Give P(X < x)."]
    at_most: Annotated[float | None, "Give P(X ≤ x)."]
    above: Annotated[
        float | None, "Give P(X > x). With an upper bound too, give the probability between them."
    ]
    at_least: Annotated[float | None, "Give P(X ≥ x)."]
    between: Annotated[Sequence[float] | None, "Give P(a ≤ X ≤ b)."]
    outside: Annotated[Sequence[float] | None, "Give P(X < a or X > b)."]
    at: Annotated[float | None, "Give the density at x, or P(X = x) if X is discrete."]
    quantile: Annotated[
        float | None,
        "Give the value that has this share at or below it: 0.9 for the 90th percentile.",
    ]
    top: Annotated[
        float | None, "Give the value that has this share above it: 0.05 for a critical value."
    ]
    middle: Annotated[
        float | None, "Give the two values that enclose this central share, such as 0.95."
    ]
