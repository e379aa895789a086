"""Questions about a multivariate normal distribution."""

from collections.abc import Sequence
from itertools import combinations
from math import inf, sqrt
from typing import Any

import numpy as np

from statwright.analysis.probability import checks
from statwright.analysis.probability.results import DistributionResult
from statwright.analysis.probability.wording import possible, r, table_of, typed
from statwright.core import cells, words
from statwright.core.blocks import Grid
from statwright.core.charts import Axis, Chart, Layer
from statwright.core.errors import StatwrightError
from statwright.core.spelling import option, option_list
from statwright.numerics.arrays import Floats
from statwright.numerics.laws.continuous import ChiSquareLaw
from statwright.numerics.laws.multivariate import MOST_DIMENSIONS, MultivariateNormal

_RINGS = (0.5, 0.8, 0.95)


def multivariate_normal(
    mean: Sequence[float] | None = None,
    covariance: checks.Matrix | None = None,
    sd: Sequence[float] | None = None,
    correlation: float | None = None,
) -> MultivariateNormal:
    checks.at_most_one(covariance=covariance, sd=sd)
    checks.at_most_one(covariance=covariance, correlation=correlation)
    if covariance is None:
        size = 2 if mean is None else len(mean)
        spreads = np.ones(size) if sd is None else checks.as_array(sd, "sd")
        matrix = np.outer(spreads, spreads) * np.where(np.eye(len(spreads)), 1, correlation or 0)
    else:
        matrix = checks.as_matrix(covariance, "covariance")
        if matrix.shape[0] != matrix.shape[1]:
            example = option("covariance", [[4, 1], [1, 9]])
            raise StatwrightError(f"{option('covariance')} must be square, as in {example}.")
    if not 2 <= len(matrix) <= MOST_DIMENSIONS:
        raise StatwrightError(
            f"A multivariate normal takes 2 to {MOST_DIMENSIONS} variables, not {len(matrix)}."
        )
    if not np.allclose(matrix, matrix.T, rtol=1e-9, atol=0):
        raise StatwrightError(
            f"{option('covariance')} must be symmetric: its rows must equal its columns."
        )
    centre = np.zeros(len(matrix)) if mean is None else checks.as_array(mean, "mean")
    checks.same_length(centre, matrix, option_list("mean", "covariance" if covariance else "sd"))
    law = MultivariateNormal(centre, matrix)
    if not law.is_regular:
        raise StatwrightError(
            "These covariances are not positive definite, so they give no density. Each variance "
            "must be above 0, and the correlations must be possible together and short of ±1."
        )
    return law


def names_of(law: MultivariateNormal) -> list[str]:
    return [f"x{i + 1}" for i in range(len(law.mean))]


def label_of(law: MultivariateNormal) -> str:
    return f"a multivariate normal distribution of {len(law.mean)} variables"


def answer(
    law: MultivariateNormal,
    at: Sequence[float] | None,
    below: Sequence[float] | None,
    above: Sequence[float] | None,
    middle: float | None,
    seed: int,
) -> DistributionResult:
    names = names_of(law)
    values: dict[str, Any] = {}
    clauses, calls, notes, marks = [], [], [], []
    if below is not None or above is not None:
        low, high = _point(law, above, "above", -inf), _point(law, below, "below", inf)
        if np.any(low >= high):
            raise StatwrightError(
                f"Each number in {option('above')} must be less than its own in {option('below')}."
            )
        p, error = law.chance(low, high, np.random.default_rng(seed))
        values |= {"probability": p, "std_error": error or None}
        text = possible(p) if p < 1 - 1e-8 else "above 0.99999999"
        clauses.append(f"the probability that {_box(names, low, high)} is {text}")
        calls.append(r("mvtnorm::pmvnorm", low, high, law.mean, sigma=law.covariance))
        if error:
            notes.append(f"By quasi-Monte Carlo, with standard error {error:.1g} (seed {seed}).")
        a, b = np.clip([low, high], law.mean - 3 * law.sd, law.mean + 3 * law.sd)
        marks.append(Layer("cell", a[:1], a[1:2], x2=b[:1], y2=b[1:2], tone="accent", opacity=0.25))
    if at is not None:
        point = _point(law, at, "at", 0)
        logarithm = float(law.log_density(point[None])[0])
        distance = sqrt(law.squared_distance(point[None])[0])
        with np.errstate(over="ignore"):
            values |= {"density": np.exp(logarithm), "log_density": logarithm, "distance": distance}
        height = words.number(values["density"]) if values["density"] else possible(0)
        clauses.append(
            f"the density at ({', '.join(map(typed, point))}) is {height}, at a Mahalanobis "
            f"distance of {words.number(distance)} from the mean"
        )
        calls.append(r("mvtnorm::dmvnorm", point, law.mean, law.covariance))
        marks.append(Layer("point", point[:1], point[1:2], tone="accent", opacity=1))
    if middle is not None:
        values["radius"] = sqrt(ChiSquareLaw(len(names)).quantile(middle))
        clauses.append(
            f"{words.level_of(middle)} of values lie within a Mahalanobis distance of "
            f"{words.number(values['radius'])} from the mean"
        )
        calls.append(r("sqrt", r("qchisq", middle, df=len(names))))
    plain = f"x1 and x2 have a correlation of {words.number(law.correlation[0, 1])}"
    return DistributionResult(
        "dist_multivariate_normal",
        f"For {label_of(law)}, {'; '.join(clauses) or plain}.",
        values | {"dimensions": len(names)},
        tables_of(law, names),
        notes=notes,
        r_call="; ".join(calls),
        title="A multivariate normal distribution",
        body=[grid_of(law, names), contour_chart(law, names, marks)],
    )


def _point(law: MultivariateNormal, given: Sequence[float] | None, name: str, end: float) -> Floats:
    """A number for each variable. An infinite ``end`` is the one that sets no bound."""
    point = np.full(len(law.mean), end) if given is None else checks.as_array(given, name)
    for x in point[point != end]:
        checks.within(checks.ANY, x, f"Each of {option(name)}")
    checks.same_length(point, law.mean, option_list(name, "mean"))
    return point


def _box(names: Sequence[str], low: Floats, high: Floats) -> str:
    parts = [
        f"{name} > {typed(a)}"
        if b == inf
        else f"{typed(a)} < " * int(a > -inf) + f"{name} < {typed(b)}"
        for name, a, b in zip(names, low, high, strict=True)
        if (a, b) != (-inf, inf)
    ]
    return words.listing(parts) or "the variables take any values"


def tables_of(law: MultivariateNormal, names: Sequence[str]) -> dict[str, list[dict[str, Any]]]:
    first, second = zip(*combinations(names, 2), strict=True)
    above = np.triu_indices(len(names), 1)
    figures = {"covariance": law.covariance[above], "correlation": law.correlation[above]}
    variables = table_of(variable=names, mean=law.mean, sd=law.sd)
    return {"variables": variables, "pairs": table_of(first=first, second=second, **figures)}


def grid_of(law: MultivariateNormal, names: Sequence[str]) -> Grid:
    rows: tuple[tuple[cells.Cell, ...], ...] = tuple(
        (name, cells.number(mean, spread=sd), cells.number(sd), *map(cells.correlation, row))
        for name, mean, sd, row in zip(names, law.mean, law.sd, law.correlation, strict=True)
    )
    return Grid(("variable", "mean", "SD", *(f"r with {name}" for name in names)), rows)


def contour_chart(law: MultivariateNormal, names: Sequence[str], marks: Sequence[Layer]) -> Chart:
    """Ellipses for the first two variables."""
    across, rho = -np.cos(np.linspace(0, np.pi, 60)), law.correlation[0, 1]
    half = np.sqrt((1 - rho**2) * (1 - across**2))
    rings = []
    for radius in np.sqrt(ChiSquareLaw(2).quantile(_RINGS)):
        x = law.mean[0] + radius * law.sd[0] * across
        y, reach = law.mean[1] + radius * law.sd[1] * rho * across, radius * law.sd[1] * half
        rings.append(Layer("area", x, y + reach, y2=y - reach, opacity=0.2))
    caption = f"The ellipses hold {words.listing(map(words.level_of, _RINGS))} of the distribution."
    title = f"{names[1]} against {names[0]}"
    return Chart(title, Axis(names[0]), Axis(names[1]), (*rings, *marks), caption=caption)
