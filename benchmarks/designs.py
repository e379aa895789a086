"""Tables whose rows are not independent, each with the test of a model that is told the design.

A table has a number ``x`` and two groups in ``arm``, which each move the number ``y`` and the label
``won`` by ``effect``. Only one of the two does so in any one table.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cache, partial

import numpy as np
import polars as pl
from scipy import stats


@dataclass(frozen=True)
class Drawn:
    """``told`` gives the right model's p-value for an outcome and a predictor.

    ``units`` has each row's cluster, from 0, in the designs that have nothing but clusters.
    """

    rows: pl.DataFrame
    told: Callable[[np.ndarray, np.ndarray], float]
    units: np.ndarray | None = None

    def told_p(self, outcome, predictor):
        return self.told(*self._columns(outcome, predictor))

    def cr2_p(self, outcome, predictor):
        return _cr2(*self._columns(outcome, predictor), self.units)

    def _columns(self, outcome, predictor):
        first = {"won": "yes", "arm": "b"}
        columns = (
            self.rows[n] == first[n] if n in first else self.rows[n] for n in (outcome, predictor)
        )
        return [column.to_numpy().astype(float) for column in columns]


def _table(lead, noise, x, arm, effect, predictor, **more):
    y = noise + effect * (x if predictor == "x" else 2 * arm - 1)
    labels = {"arm": np.where(arm, "b", "a"), "won": np.where(y > np.median(y), "yes", "no")}
    return pl.DataFrame({**lead, "x": x, "y": y, **labels, **more})


def _least_squares(y, x, held, df=None):
    design = np.column_stack([x, held])
    inverse = np.linalg.pinv(design.T @ design)
    slopes = inverse @ design.T @ y
    df = df or len(y) - np.linalg.matrix_rank(design)
    variance = np.sum((y - design @ slopes) ** 2) / df * inverse[0, 0]
    return 2 * stats.t.sf(abs(slopes[0]) / np.sqrt(variance), df)


def _with_own_variances(y, x, held):
    """HC3. Where a label's share moves with time, the classical test has 10% false claims."""
    design = np.column_stack([x, held])
    pulls = np.linalg.pinv(design)
    slopes, leverages = pulls @ y, np.einsum("ij,ji->i", design, pulls)
    error = np.linalg.norm(pulls[0] * (y - design @ slopes) / (1 - leverages))
    return 2 * stats.t.sf(abs(slopes[0]) / error, len(y) - np.linalg.matrix_rank(design))


def _cr2(y, x, unit):
    """Least squares with Bell and McCaffrey's errors. In R: ``clubSandwich::coef_test``."""
    basis = np.linalg.qr(np.column_stack([np.ones(len(x)), x]))[0]
    residuals, members = y - basis @ (basis.T @ y), np.eye(unit.max() + 1)[unit]
    shares, axes = np.linalg.eigh(np.einsum("ig,ij,ik->gjk", members, basis, basis))
    roots = axes / np.sqrt(1 - shares)[:, None] @ axes.mT
    pulls = members * np.sum(basis * roots[unit, 1], axis=1, keepdims=True)
    between = pulls.T @ pulls - (pulls.T @ basis) @ (basis.T @ pulls)
    df = np.trace(between) ** 2 / np.sum(between**2)
    return 2 * stats.t.sf(abs(basis[:, 1] @ y) / np.linalg.norm(residuals @ pulls), df)


def _random_intercepts(y, x, unit):
    """By REML with Satterthwaite's df, for an x of whole units. In R: ``lmerTest::lmer``."""
    sizes, spare = np.bincount(unit), len(y) - 2
    means, x = np.bincount(unit, y) / sizes, np.bincount(unit, x) / sizes
    within = np.sum((y - means[unit]) ** 2)

    def fitted(ratios):
        """At each ratio of the SDs: the slope, its information, the squares and the determinant."""
        weights = 1 / (ratios[:, None] ** 2 + 1 / sizes)
        dx, dy = (v - (weights @ v / weights.sum(axis=1))[:, None] for v in (x, means))
        information = np.sum(weights * dx**2, axis=1)
        slopes = np.sum(weights * dx * dy, axis=1) / information
        squares = within + np.sum(weights * dy**2, axis=1) - slopes**2 * information
        logs = np.log(information * weights.sum(axis=1)) - np.log(weights).sum(axis=1)
        return slopes, information, squares, logs

    ratio = 0.0
    for reach in (8, 0.4, 0.02, 1e-3, 5e-5):
        ratios = np.abs(ratio + np.linspace(-reach, reach, 81))
        *_, squares, logs = fitted(ratios)
        ratio = ratios[np.argmin(logs + spare * np.log(squares))]
    # The deviance's curvature in the ratio and the log of the residual variance.
    step = 1e-3
    slopes, information, squares, logs = fitted(ratio + step * np.array([-1, 0, 1]))
    variance = squares[1] / spare
    mixed = -(squares[2] - squares[0]) / (2 * step * variance)
    bend = np.diff(logs + squares / variance, 2)[0] / step**2
    moves = np.array([np.log(information[0] / information[2]) / (2 * step), 1])
    df = 1 / (moves @ np.linalg.solve([[bend, mixed], [mixed, spare]], moves))
    return 2 * stats.t.sf(abs(slopes[1]) * np.sqrt(information[1] / variance), df)


def _between(name, sizes_of, icc):
    """Predictors belong to whole units. The right model has a random intercept for each."""

    def draw(rng, effect, predictor):
        sizes = sizes_of(rng)
        k, unit = len(sizes), np.repeat(np.arange(len(sizes)), sizes)
        noise = np.sqrt(icc) * rng.normal(size=k)[unit]
        noise += np.sqrt(1 - icc) * rng.normal(size=len(unit))
        x, arm = rng.normal(size=k)[unit], rng.permutation(np.arange(k) % 2)[unit]
        rows = _table({name: unit + 1}, noise, x, arm, effect, predictor)
        return Drawn(rows, partial(_random_intercepts, unit=unit), unit)

    return draw


def _within(rng, effect, predictor):
    """Each subject has every dose and both arms, and responds to them in a way of its own."""
    unit, x = np.repeat(np.arange(20), 8), np.tile(np.linspace(-1.5, 1.5, 8), 20)
    arm = np.tile([0, 1, 1, 0, 1, 0, 0, 1], 20)
    level, by_x, by_arm = rng.normal(size=(3, 20))[:, unit]
    noise = 0.7 * level + 0.4 * by_x * x + 0.4 * by_arm * (2 * arm - 1) + 0.5 * rng.normal(size=160)

    def told(y, x):
        return stats.ttest_1samp(np.bincount(unit, y * (x - x.mean())), 0).pvalue

    return Drawn(_table({"id": unit + 1}, noise, x, arm, effect, predictor), told, unit)


def _months(n):
    return pl.Series([date(2010 + at // 12, at % 12 + 1, 1) for at in range(n)])


def _carried(rng, shape, rho):
    values = rng.normal(size=shape)
    if rho < 1:
        values[..., 1:] *= np.sqrt(1 - rho**2)
    for at in range(1, values.shape[-1]):
        values[..., at] += rho * values[..., at - 1]
    return values


def _t_of_changes(y, x):
    """For labels cut from walks, along the last two axes. Of 1, 0.9, 0.8 and 0.6, 0.9 does best."""
    y, x = (values[..., 1:] - 0.9 * values[..., :-1] for values in (y, x))
    y, x = (values - values.mean(axis=(-2, -1), keepdims=True) for values in (y, x))
    xy, xx, yy = (np.sum(a * b, axis=(-2, -1)) for a, b in ((x, y), (x, x), (y, y)))
    return abs(xy) / np.sqrt(np.maximum(xx * yy - xy**2, 1e-12))


@cache
def _by_chance(k, n, spread):
    """That statistic in 20,000 tables of k series, with levels of this spread and no effect."""
    rng, found = np.random.default_rng(0), []
    for _ in range(20):
        y, x = spread * rng.normal(size=(2, 1000, k, 1)) + _carried(rng, (2, 1000, k, n), 1.0)
        y_cut, x_cut = np.median([y, x], axis=(-2, -1), keepdims=True)
        found.append(_t_of_changes(1.0 * (y > y_cut), 1.0 * (x > (0 if spread else x_cut))))
    return np.concatenate(found)


def _simulated_p(y, x, k, spread):
    """Labels change so seldom that Student's t gives 10% false claims in a series."""
    y, x = y.reshape(k, -1), x.reshape(k, -1)
    return np.mean(_by_chance(*y.shape, spread) >= _t_of_changes(y, x))


def _series(rho=0.0, trend=0.0, season=0.0, n=120):
    """The arm is whether another series of the same kind is high. The right model is GLS."""
    at = np.arange(n)
    shared = trend * (at / n - 0.5) + season * np.sin(2 * np.pi * at / 12)
    held = [np.ones(n), *([at] if trend else []), *(np.eye(12)[at % 12].T[1:] if season else [])]

    def whitened(values):
        return values[1:] - rho * values[:-1]

    def told(y, x):
        is_label = len(np.unique(y)) == 2
        if is_label and rho == 1:
            return _simulated_p(y, x, 1, 0)
        test = _with_own_variances if is_label else _least_squares
        return test(whitened(y), whitened(x), whitened(np.column_stack(held)))

    def draw(rng, effect, predictor):
        noise, x, other = _carried(rng, (3, n), rho) + shared
        arm = 1 * (other > np.median(other))
        return Drawn(_table({"month": _months(n)}, noise, x, arm, effect, predictor), told)

    return draw


def _panel(rng, effect, predictor, k=20, n=15):
    """Countries differ in level, and each wanders. The right model relates their yearly changes."""
    level = 2 * rng.normal(size=(3, k, 1))
    noise, x, other = (level + _carried(rng, (3, k, n), 1.0)).reshape(3, -1)
    lead = {"country": np.repeat([f"C{at:02}" for at in range(k)], n)}
    lead["year"] = np.tile(np.arange(2005, 2005 + n), k)

    def told(y, x):
        if len(np.unique(y)) == 2:
            return _simulated_p(y, x, k, 2)
        y, x = (np.diff(values.reshape(k, n)).ravel() for values in (y, x))
        return _least_squares(y, x, np.ones(len(y)))

    return Drawn(_table(lead, noise, x, 1 * (other > 0), effect, predictor), told)


def _counts(rng, effect, predictor, n=120):
    """A rate of about 10 wanders by a tenth each month. The right model is GLS on the logs."""
    walk, x = (values - values.mean() for values in _carried(rng, (2, n), 1.0))
    rates, at = 10 * np.exp(0.1 * walk + effect * x), np.arange(n)

    def told(y, x):
        covariance = 0.01 * np.minimum.outer(at, at) + np.diag(1 / rates)
        columns = np.column_stack([np.log(y + 0.5), x, np.ones(n)])
        return _least_squares(*np.linalg.solve(np.linalg.cholesky(covariance), columns).T)

    return Drawn(pl.DataFrame({"month": _months(n), "x": x, "cases": rng.poisson(rates)}), told)


def _censored(rng, effect, predictor, n=200):
    """One arm, and rows with a high x, are watched less long. The right test is Cox's score."""
    x, arm = rng.normal(size=n), np.arange(n) % 2
    ends = rng.exponential(10 * np.exp(effect * (x if predictor == "x" else 2 * arm - 1)))
    limits = rng.exponential(np.where(arm, 8, 30) * np.exp(-0.5 * x))
    died = 1 * (ends <= limits)

    def told(y, x):
        order = np.argsort(-y)
        x, ended, at_risk = x[order], died[order] == 1, np.arange(1, n + 1)
        means, squares = np.cumsum(x) / at_risk, np.cumsum(x**2) / at_risk
        z = np.sum((x - means)[ended]) / np.sqrt(np.sum((squares - means**2)[ended]))
        return 2 * stats.norm.sf(abs(z))

    labels = {"arm": np.where(arm, "b", "a"), "time": np.minimum(ends, limits), "died": died}
    return Drawn(pl.DataFrame({"x": x, **labels}), told)


def _weighted(rng, effect, predictor, n=1200):
    """Rows are likelier to be drawn where the noise goes with the predictors."""
    noise, x, arm = rng.normal(size=n), rng.normal(size=n), rng.integers(0, 2, n)
    chance = 0.1 + 0.4 / (1 + np.exp(-noise * (x + 2 * arm - 1)))
    kept = rng.random(n) < chance
    weights = 1 / chance[kept]

    def told(y, x):
        y, x = (values - np.average(values, weights=weights) for values in (y, x))
        slope = weights @ (x * y) / (weights @ x**2)
        error = np.linalg.norm(weights * x * (y - slope * x)) / (weights @ x**2)
        return 2 * stats.t.sf(abs(slope) / error, len(y) - 2)

    rows = _table({}, noise, x, arm, effect, predictor).filter(kept)
    return Drawn(rows.with_columns(survey_weight=weights), told)


# With each, the effects of x and of the arm that the right model finds in two tables of three.
DESIGNS = {
    "20 subjects × 8 rows": (_between("subject", lambda _: np.full(20, 8), 0.5), 0.47, 0.45),
    "The same, compared within subjects": (_within, 0.24, 0.24),
    "12 schools × 25 pupils": (_between("school", lambda _: np.full(12, 25), 0.15), 0.37, 0.34),
    "24 unnamed clusters of 3 to 60": (
        _between("g", lambda rng: np.geomspace(3, 60, 24).round().astype(int), 0.2),
        0.28,
        0.28,
    ),
    "Random walks, 120 months": (_series(rho=1.0), 0.23, 0.42),
    "Shared trends": (_series(rho=0.3, trend=5), 0.23, 0.34),
    "Shared seasons": (_series(rho=0.3, season=1.5), 0.24, 0.36),
    "A panel of 20 countries × 15 years": (_panel, 0.15, 0.2),
    "Counts whose rate wanders": (_counts, 0.06),
    "Unequal censoring": (_censored, 0.24, 0.24),
    "Informative weights": (_weighted, 0.15, 0.15),
}
