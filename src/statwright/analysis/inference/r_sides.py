"""R code for the side and the level that a test was asked for."""

from statwright.analysis.inference.figures import Asked
from statwright.methods.rcode import argument, call


def side(asked: Asked) -> str:
    return "" if asked.alternative == "two-sided" else f'alternative = "{asked.alternative}"'


def side_and_level(asked: Asked) -> str:
    return ", ".join(filter(None, [side(asked), argument("conf.level", asked.level, 0.95)]))


def tail_area(function: str, statistic: str, asked: Asked, *more: str) -> str:
    """The p-value from ``pnorm`` or ``pt``, for a test that R has no function for."""
    if asked.alternative == "two-sided":
        return "2 * " + call(function, f"-abs({statistic})", *more)
    return call(function, statistic, *more, "lower.tail = FALSE" * (asked.alternative == "greater"))
