"""Figures as a paper in APA style prints them."""

import re

from statwright.core import words


def cited_p(p: float) -> str:
    if p > 0.999:
        return "p > .999"
    return without_zeros(words.p_clause(p) if p < 0.1 else f"p = {p:.3f}")


def without_zeros(text: str) -> str:
    """For figures that cannot exceed 1.

    >>> without_zeros("r = -0.25, n = 10.5")
    'r = -.25, n = 10.5'
    """
    return re.sub(r"(?<![\d,])0\.", ".", text)


def with_df(symbol: str, *dfs: float) -> str:
    """A statistic's name, such as "F(2, 30.25)"."""
    return f"{symbol}({', '.join(words.as_written(round(df, 2)) for df in dfs)})"
