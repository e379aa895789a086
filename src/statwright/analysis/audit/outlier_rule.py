"""What ``outliers`` asks of each value or row."""

from dataclasses import dataclass
from math import inf, sqrt
from typing import Literal

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.spelling import option
from statwright.numerics.fences import THRESHOLDS

Method = Literal["mad", "z", "iqr", "percentile", "mahalanobis", "mixture", "cluster"]
_APPLIES_TO = {
    "threshold": [*THRESHOLDS, "cluster"],
    "alpha": ["mahalanobis", "mixture"],
    "classical": ["mahalanobis"],
    "clusters": ["mixture", "cluster"],
}


@dataclass(frozen=True)
class OutlierRule:
    """The options of ``statwright.outliers``, and after them what a fit has settled.

    A ``threshold`` of 0 asks for the usual one. ``n_fitted`` is set if only a sample was fitted.
    """

    method: Method
    threshold: float
    alpha: float | None
    classical: bool
    clusters: int | None
    log: bool
    most: int
    seed: int
    df: int = 1
    n_groups: int = 1
    n_fitted: int | None = None

    def check_options(self) -> None:
        for name, methods in _APPLIES_TO.items():
            if getattr(self, name) and self.method not in methods:
                offered = f"{option('method')} {words.listing(methods, last='or')}"
                raise StatwrightError(f"{option(name)} goes with {offered}, not {self.method}.")
        if self.method == "percentile" and self.threshold >= 50:
            raise StatwrightError(
                f"{option('threshold')} must be above 0 and below 50, but it is {self.threshold:g}."
            )

    def ceiling(self, n: int) -> float:
        """The highest score among n cases, where they all enter the mean and SD that judge them."""
        if self.method == "z":
            return (n - 1) / sqrt(n)
        return (n - 1) ** 2 / n if self.classical else inf
