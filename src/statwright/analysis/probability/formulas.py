"""A user's function of the draws: a Python callable, or one SQL expression."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from inspect import Parameter, signature
from math import inf, log
from typing import Any

import numpy as np
import polars as pl

from statwright.analysis.probability import checks
from statwright.analysis.probability.families import require_ascending
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.spelling import option, option_list
from statwright.numerics.arrays import Floats
from statwright.numerics.laws.inverse import Cdf, Inverted
from statwright.numerics.laws.multivariate import MOST_DIMENSIONS
from statwright.table.column import Column
from statwright.table.expressions import SqlExpression

WrittenFormula = str | Callable[..., Any]
_PLACES = {"x": 0, "y": 1, "z": 2} | {f"x{i + 1}": i for i in range(MOST_DIMENSIONS)}
_ROUNDING = 1e-9


@dataclass(frozen=True)
class DrawFormula:
    """``evaluate`` takes ``count`` arrays of draws, and gives numbers or truth values."""

    text: str
    count: int
    evaluate: Callable[[Sequence[Floats]], Any]


def formula(written: WrittenFormula, name: str) -> DrawFormula:
    """``name`` is that of the option that gave it."""
    return _from_sql(written, option(name)) if isinstance(written, str) else _from_python(written)


def _from_sql(text: str, spelled: str) -> DrawFormula:
    if "^" in text or "**" in text:
        raise StatwrightError(f"{spelled} is a SQL expression, so write a power as power(x, 2).")
    expression = SqlExpression.parse(text, {name: Column(name, "number") for name in _PLACES})
    places = {name: _PLACES[name] for name in expression.columns}
    if not places:
        raise StatwrightError(f"{spelled} must depend on x, but it is {words.quoted(text)}.")

    def evaluate(draws: Sequence[Floats]) -> Any:
        frame = pl.DataFrame({name: draws[place] for name, place in places.items()})
        values = expression.evaluate(frame).values
        if not (values.dtype.is_numeric() or values.dtype == pl.Boolean):
            raise StatwrightError(f"{spelled} must give a number or a condition.")
        whole_truth = values.dtype == pl.Boolean and not values.null_count()
        return (values if whole_truth else values.cast(pl.Float64)).to_numpy()

    return DrawFormula(words.shortened(text.strip(), 80), max(places.values()) + 1, evaluate)


def _from_python(function: Callable[..., Any]) -> DrawFormula:
    def evaluate(draws: Sequence[Floats]) -> Any:
        with np.errstate(all="ignore"):
            try:
                values = np.asarray(function(*(column.copy() for column in draws)))
            except (TypeError, ValueError):
                values = np.empty(0)
            if values.shape == draws[0].shape:
                return values
            # It was written for one number at a time, with ``if`` or ``math``.
            return np.array([function(*row) for row in zip(*draws, strict=True)])

    return DrawFormula("the function", _arity(function), evaluate)


def _arity(function: Callable[..., Any]) -> int:
    try:
        parameters = signature(function).parameters.values()
    except ValueError:
        return getattr(function, "nin", 1)
    needed = [p for p in parameters if p.default is p.empty and p.kind < Parameter.VAR_POSITIONAL]
    return max(1, len(needed))


def from_cdf(cdf: WrittenFormula, low: float = -inf, high: float = inf) -> Inverted:
    given = formula(cdf, "cdf")
    if given.count > 1:
        raise StatwrightError(f"{option('cdf')} must be a function of x alone.")
    require_ascending(low, high)
    for end in {low, high} - {-inf, inf}:
        checks.within(checks.ANY, end, f"Each of {option_list('low', 'high')}")

    def function(x: Floats) -> Floats:
        values = np.asarray(given.evaluate([x]), np.float64)
        # A formula such as exp(-1 / x) has only a limit where the distribution starts.
        return np.where(np.isnan(values) & (x - low < 1e-30), 0.0, values)

    hint = f"If the formula holds only on a range, give its ends with {option_list('low', 'high')}."
    return _checked(function, low, high, "cdf", hint)


def from_points(cdf_points: Sequence[Sequence[float]]) -> Inverted:
    points = checks.as_matrix(cdf_points, "cdf_points")
    if points.shape[1] != 2 or len(points) < 2 or np.any(np.diff(points, axis=0) < 0):
        example = option("cdf_points", [[0, 0], [1, 0.8], [5, 1]])
        raise StatwrightError(
            f"Give two or more pairs of x and P(X ≤ x) in which neither ever falls: {example}."
        )
    x, shares = points.T
    return _checked(lambda at: np.interp(at, x, shares), x[0], x[-1], "cdf_points", "")


def _checked(function: Cdf, low: float, high: float, name: str, hint: str) -> Inverted:
    law = Inverted.within(function, low, high)
    x, shares = law.probe()
    faults = {
        "it has no value": np.isnan(shares),
        "it is outside 0 to 1": (shares < -_ROUNDING) | (shares > 1 + _ROUNDING),
        "it falls": shares < np.fmax.accumulate(shares) - _ROUNDING,
        "it has still not reached 1": (x == x[-1]) & (shares < 1 - 1e-6),
        "it has still not come down to 0": (x == x[0]) & (shares > 1e-6) & (low == -inf),
    }
    # Of all the places where it goes wrong, name the one that is easiest to check by hand.
    places = [(at, fault) for fault, where in faults.items() for at in x[where].tolist()]
    if places:
        at, fault = min(places, key=lambda place: abs(log(abs(place[0]) or 0.5)))
        found = f"{option(name)} must rise from 0 to 1, but {fault} at x = {words.number(at)}."
        raise StatwrightError(f"{found} {hint}".strip())
    return law
