"""A planned contrast as the user writes it, turned into a weight for each group."""

import re
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from statwright.core import words
from statwright.core.errors import StatwrightError, suggest
from statwright.core.spelling import option
from statwright.models.formula.arithmetic import parse_expression
from statwright.numerics.arrays import Floats

_WEIGHT = re.compile(r"[-+]?(\d{1,15}/0*[1-9]\d{0,15}|\d{1,15}\.?\d*|\.\d+)")


def planned_weights(text: str, groups: Sequence[str]) -> Floats:
    """From arithmetic on the groups' names, or from a list of weights in their order.

    >>> [planned_weights(text, ["a", "b", "c"]).tolist() for text in ("(a+b)/2 - c", "1,0,-1")]
    [[0.5, 0.5, -1.0], [1.0, 0.0, -1.0]]
    """
    named = f"{option('contrast')} {words.quoted(text)}"
    parts = re.split(r"\s*,\s*|\s+", text.strip())
    if all(map(_WEIGHT.fullmatch, parts)):
        weights = np.array([float(Fraction(part)) for part in parts])
        if len(weights) != len(groups):
            raise StatwrightError(
                f"{named} has {words.counted(len(weights), 'weight')}, and needs one for each of "
                f"{words.listing(groups, most=12)}."
            )
    else:
        weights = _written(text, groups, named)
    if not weights.any() or abs(weights.sum()) > 1e-9 * abs(weights).max():
        raise StatwrightError(
            f"{named} must set some groups against others, with weights that add up to 0, but "
            f"gives them {words.listing(map(words.number, weights), most=12)}. "
            "Average each side, as in (a + b) / 2 - c."
        )
    return weights


def _written(text: str, groups: Sequence[str], named: str) -> Floats:
    hint = "Put back quotes around a name that is a number, or that holds spaces or signs."
    try:
        expression = parse_expression(text)
    except StatwrightError as error:
        example = "such as (a + b) / 2 - c, nor a list of weights, such as 1,1,-2"
        raise StatwrightError(f"{named} is no sum of groups, {example}. {hint}") from error
    for name in expression.names:
        if name not in groups:
            known = suggest(name, groups, "groups")
            raise StatwrightError(f"{named} names no group {words.quoted(name)}. {known} {hint}")
    # Each group in turn is 1. A last trial, at uneven values, tells a weighted sum from the rest.
    uneven = -np.sqrt(np.arange(2, len(groups) + 2))
    trials = np.column_stack([np.eye(len(groups)), uneven])
    found = np.broadcast_to(
        expression.evaluate(dict(zip(groups, trials, strict=True))), len(trials.T)
    )
    if not (np.isfinite(found).all() and np.isclose(found[:-1] @ uneven, found[-1])):
        raise StatwrightError(f"{named} must be a weighted sum of groups. {hint}")
    return found[:-1] + 0.0
