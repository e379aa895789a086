"""Figures as a paper in APA style prints them."""

import re

from statwright.core import words


def p_value(p: float) -> str:
    """Three decimals, or more where three would round up to a usual threshold.

    >>> p_value(0.5), p_value(0.04996), p_value(1e-9), p_value(1.0)
    ('.500', '.04996', '< .001', '> .999')
    """
    return "> .999" if p > 0.999 else without_zeros(words.p_value(p, 3))


def cited_p(p: float) -> str:
    text = p_value(p)
    return f"p {text}" if text[0] in "<>" else f"p = {text}"


def without_zeros(text: str) -> str:
    """For figures that cannot exceed 1.

    >>> without_zeros("r = -0.25, n = 10.5")
    'r = -.25, n = 10.5'
    """
    return re.sub(r"(?<![\d,])0\.", ".", text)


def with_df(symbol: str, *dfs: float) -> str:
    """A statistic's name, such as "F(2, 30.25)"."""
    return f"{symbol}({', '.join(words.as_written(round(df, 2)) for df in dfs)})"
