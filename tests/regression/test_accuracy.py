"""Digits, against least squares in exact fractions; and blocks, against a single block."""

from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from helpers import FIXTURES, assert_same_numbers, in_batches

import statwright as sw
from statwright.models.fitting import first_pass, generalised, rows
from statwright.numerics.least_squares import triangle

DATA = pl.read_csv(FIXTURES / "regression.csv")


def exact_least_squares(columns, y):
    vectors = [list(map(Fraction, column)) for column in (*columns, y)]
    system = [[sum(map(Fraction.__mul__, a, b)) for b in vectors] for a in vectors[:-1]]
    for at in range(len(system)):
        pivot = [value / system[at][at] for value in system[at]]
        system = [[v - row[at] * p for v, p in zip(row, pivot, strict=True)] for row in system]
        system[at] = pivot
    return [float(row[-1]) for row in system]


def estimates(result):
    return [row["estimate"] for row in result.tables["coefficients"]]


@pytest.mark.parametrize(
    ("x", "degree", "noise"),
    [(np.arange(21.0), 5, 1e7), (np.arange(-140, -50) / 16, 7, 1), (np.arange(1950.0, 2020), 3, 1)],
    ids=["large residuals", "high degree", "years"],
)
def test_polynomials_keep_twelve_digits(x, degree, noise):
    y = np.round(x**degree + noise * np.random.default_rng(1).normal(size=len(x)), 3)
    formula = "y ~ " + " + ".join(f"x^{power}" for power in range(1, degree + 1))
    wanted = exact_least_squares([x**power for power in range(degree + 1)], y)
    intercept, *slopes = estimates(sw.regress({"x": x, "y": y}, formula, structure=False))
    assert slopes == pytest.approx(wanted[1:], rel=1e-12)
    # The intercept is a difference of terms as large as y, and carries their rounding.
    assert intercept == pytest.approx(wanted[0], rel=1e-12, abs=2 * np.spacing(abs(y).max()))


def test_values_far_from_zero_lose_nothing():
    near = DATA.with_columns((pl.col("x", "y") * 4).round() / 4)
    far = near.with_columns(pl.col("x", "y") + 2.0**40)
    first, second = (sw.regress(data, "y ~ x + g", structure=False) for data in (near, far))
    assert estimates(second)[1:] == pytest.approx(estimates(first)[1:], rel=1e-12)
    assert second.statistic == pytest.approx(first.statistic, rel=1e-11)


@pytest.mark.parametrize("closeness", [1, 1e-7, 0])
def test_the_quick_factor_is_used_only_where_it_is_accurate(closeness):
    x = np.random.default_rng(2).normal(50, 1, (4, 9000))
    x[0], x[3] = 1, x[2] + closeness * x[3]
    wanted = abs(np.diag(np.linalg.qr(x.T, mode="r")))
    assert abs(np.diag(triangle(x))) == pytest.approx(wanted, rel=1e-6, abs=1e-9)


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ x * g + log(z)", {"weights": "w"}),
        ("y ~ x + g", {"cluster": "site"}),
        ("won ~ x + g", {}),
        ("none ~ x + g", {"exposure": "w"}),
        ("visits ~ x + g", {"family": "negbin", "exposure": "w"}),
        ("pick ~ x", {"cluster": "site"}),
        ("grade ~ x", {"family": "ordinal"}),
    ],
)
def test_a_streamed_design_gives_what_a_held_one_does(monkeypatch, formula, options):
    data = DATA.with_columns(DATA["x"].clone().scatter(range(20, 70), None))
    held = sw.regress(data, formula, **options)
    monkeypatch.setattr(rows, "MOST_HELD_CELLS", 0)
    monkeypatch.setattr(rows, "BLOCK_ROWS", 23)
    monkeypatch.setattr(first_pass, "_BLOCK_ROWS", 17)
    monkeypatch.setattr(generalised, "_WARM_ROWS", 25)
    assert_same_numbers(sw.regress(in_batches(data, 60), formula, **options), held, 1e-7)


def test_counts_too_many_to_expand():
    """By hand: the odds ratio of a 2 × 2 table, with Woolf's standard error."""
    counts = [7, 10**9, 3, 2 * 10**9]
    data = {"g": list("aabb"), "ill": ["yes", "no"] * 2, "k": counts}
    slope = sw.regress(data, "ill ~ g", counts_in="k").tables["coefficients"][1]
    assert slope["odds_ratio"] == pytest.approx(3 / 14, rel=1e-4)
    assert slope["std_error"] == pytest.approx(sum(1 / k for k in counts) ** 0.5, rel=1e-4)


@pytest.mark.parametrize("size", [1e8, 1e11])
def test_the_rounding_of_huge_counts_is_not_taken_for_separation(size):
    for rng in map(np.random.default_rng, range(60)):
        x = rng.normal(size=20)
        data = {"x": x, "y": rng.poisson(size * np.exp(x / 2))}
        assert sw.regress(data, "y ~ x", family="poisson", challenge=False).method == "poisson"
