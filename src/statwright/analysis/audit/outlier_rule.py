"""What ``outliers`` asks of each value or row."""

from math import inf, sqrt
from typing import Literal

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import option, option_list
from statwright.numerics.fences import THRESHOLDS

Method = Literal["mad", "z", "iqr", "percentile", "mahalanobis", "mixture", "cluster", "chi2"]
_APPLIES_TO = {
    "threshold": [*THRESHOLDS, "cluster", "chi2"],
    "alpha": ["mahalanobis", "mixture", "chi2"],
    "log": [*THRESHOLDS, "mahalanobis", "mixture", "cluster"],
    "classical": ["mahalanobis"],
    "clusters": ["mixture", "cluster"],
}


@frozen
class OutlierRule:
    """The options of ``statwright.outliers``, and after them what a fit has settled.

    A ``threshold`` of 0 asks for the usual one. ``n_fitted`` is set if only a sample was fitted.
    Ordinary rows' scores are ``stretch`` times a chi-square with ``df``.
    """

    method: Method
    threshold: float
    alpha: float | None
    classical: bool
    clusters: int | None
    log: bool
    most: int
    seed: int
    df: float = 1
    stretch: float = 1.0
    n_groups: int = 1
    n_fitted: int | None = None

    def check_options(self) -> None:
        for name, methods in _APPLIES_TO.items():
            if getattr(self, name) and self.method not in methods:
                offered = f"{option('method')} {words.listing(methods, last='or', most=7)}"
                raise StatwrightError(f"{option(name)} goes with {offered}, not {self.method}.")
        if self.threshold and self.alpha:
            raise StatwrightError(f"Give only one of {option_list('threshold', 'alpha')}.")
        if self.method == "percentile" and self.threshold >= 50:
            raise StatwrightError(
                f"{option('threshold')} must be above 0 and below 50, but it is {self.threshold:g}."
            )

    def ceiling(self, n: int) -> float:
        """The highest score among n cases, where they all enter the mean and SD that judge them."""
        if self.method == "z":
            return (n - 1) / sqrt(n)
        most = (n - 1) ** 2 / n
        if self.method == "chi2":
            return most * self.stretch * self.df
        return most if self.classical else inf
