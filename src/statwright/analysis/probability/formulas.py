"""A user's function of the draws: a Python callable, or one SQL expression."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from inspect import Parameter, signature
from math import inf, log
from typing import Any

import numpy as np
import polars as pl

from statwright.analysis.probability import checks
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.numerics.arrays import Floats
from statwright.numerics.laws.inverse import Cdf, Inverted
from statwright.numerics.laws.multivariate import MOST_DIMENSIONS
from statwright.table.column import Column
from statwright.table.expressions import SqlExpression

Written = str | Callable[..., Any]
_PLACES = {"x": 0, "y": 1, "z": 2} | {f"x{i + 1}": i for i in range(MOST_DIMENSIONS)}
_ROUNDING = 1e-9


@dataclass(frozen=True)
class DrawFormula:
    """``evaluate`` takes ``count`` arrays of draws, and gives numbers or truth values."""

    text: str
    count: int
    evaluate: Callable[[Sequence[Floats]], Any]


def formula(written: Written, option: str) -> DrawFormula:
    return _from_sql(written, option) if isinstance(written, str) else _from_python(written, option)


def _from_sql(text: str, option: str) -> DrawFormula:
    if "^" in text or "**" in text:
        raise StatwrightError(f"{option} is a SQL expression, so write a power as power(x, 2).")
    expression = SqlExpression.parse(text, {name: Column(name, "number") for name in _PLACES})
    places = {name: _PLACES[name] for name in expression.columns}
    if not places:
        raise StatwrightError(f"{option} must depend on x, but it is {words.quoted(text)}.")

    def evaluate(draws: Sequence[Floats]) -> Any:
        frame = pl.DataFrame({name: draws[place] for name, place in places.items()})
        values = expression.evaluate(frame).values
        if not (values.dtype.is_numeric() or values.dtype == pl.Boolean):
            raise StatwrightError(f"{option} must give a number or a condition.")
        whole_truth = values.dtype == pl.Boolean and not values.null_count()
        return (values if whole_truth else values.cast(pl.Float64)).to_numpy()

    return DrawFormula(words.shortened(text.strip(), 80), max(places.values()) + 1, evaluate)


def _from_python(function: Callable[..., Any], option: str) -> DrawFormula:
    if not callable(function):
        raise StatwrightError(f"{option} takes a function or a SQL expression, not {function!r}.")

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
    return max(
        1, sum(p.default is p.empty and p.kind < Parameter.VAR_POSITIONAL for p in parameters)
    )


def from_cdf(cdf: Written, low: float | None = None, high: float | None = None) -> Inverted:
    given = formula(cdf, "--cdf")
    if given.count > 1:
        raise StatwrightError("--cdf must be a function of x alone.")
    first = -inf if low in (None, -inf) else checks.number(low, "--low")
    last = inf if high in (None, inf) else checks.number(high, "--high")
    if first >= last:
        raise StatwrightError("--low must be below --high.")

    def function(x: Floats) -> Floats:
        values = np.asarray(given.evaluate([x]), np.float64)
        # A formula such as exp(-1 / x) has only a limit where the distribution starts.
        return np.where(np.isnan(values) & (x - first < 1e-30), 0.0, values)

    hint = "If the formula holds only on a range, give its ends with --low and --high."
    return _checked(function, first, last, "--cdf", hint)


def from_points(cdf_points: Sequence[Sequence[float]]) -> Inverted:
    points = checks.rows(cdf_points, "--cdf-points")
    if points.shape[1] != 2 or len(points) < 2 or np.any(np.diff(points, axis=0) < 0):
        raise StatwrightError(
            '--cdf-points takes two or more pairs of x and P(X ≤ x), such as "0,0;1,0.8;5,1", in '
            "which neither ever falls."
        )
    x, shares = points.T
    return _checked(lambda at: np.interp(at, x, shares), x[0], x[-1], "--cdf-points", "")


def _checked(function: Cdf, low: float, high: float, option: str, hint: str) -> Inverted:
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
        found = f"{option} must rise from 0 to 1, but {fault} at x = {words.number(at)}."
        raise StatwrightError(f"{found} {hint}".strip())
    return law
