import pytest
from helpers import published, row

import statwright as sw
from statwright.core.blocks import Grid, walk


def grids(result):
    return [block for block in walk(result.blocks) if isinstance(block, Grid)]


def lines(grid):
    return [[str(cell).strip() for cell in line] for line in grid.rows]


@pytest.fixture(scope="module")
def cars():
    return published("datasets", "mtcars")


def test_a_coefficient_has_its_statistic_and_effect_sizes_at_one_precision(cars):
    """In R: summary(lm(mpg ~ wt + hp, mtcars)), and the same of scale(mtcars)."""
    fit = sw.regress(cars, "mpg ~ wt + hp", errors="classical", challenge=False)
    grid = grids(fit)[0]
    assert grid.headers == ("term", "estimate", "SE", "95% CI", "β", "t", "p", "partial η²")
    # Partial η² is t² / (t² + 29).
    assert [" ".join(line) for line in lines(grid)[1:]] == [
        "wt -3.8778 0.6327 -5.1719 to -2.5837 -0.63 -6.13 < 0.001 0.564",
        "hp -0.0318 0.0090 -0.0502 to -0.0133 -0.36 -3.52 0.001 0.299",
    ]


@pytest.mark.parametrize("formula", ["mpg ~ wt + hp", "mpg ~ wt + hp + (1 | cyl)"])
def test_a_standardised_coefficient_is_that_of_standardised_columns(cars, formula):
    scaled = cars.with_columns((cars[n] - cars[n].mean()) / cars[n].std() for n in ("mpg", "wt"))
    plain, wanted = (sw.regress(data, formula, challenge=False) for data in (cars, scaled))
    assert row(plain, "coefficients", term="wt")["std_estimate"] == pytest.approx(
        row(wanted, "coefficients", term="wt")["estimate"], rel=1e-5
    )


def test_models_stand_side_by_side(cars):
    """In R: lm(mpg ~ wt), with R² 0.7528, and lm(mpg ~ wt + hp), with 0.8268."""
    fit = sw.regress(cars, "mpg ~ wt", "mpg ~ hp + wt", errors="classical", challenge=False)
    grid = grids(fit)[1]
    assert grid.spanners == ("", "Model 1", "Model 1", "Model 2", "Model 2")
    assert lines(grid)[1:5] == [
        ["wt", "-5.3445 (0.5591)", "< 0.001", "-3.8778 (0.6327)", "< 0.001"],
        ["hp", "", "", "-0.0318 (0.0090)", "0.001"],
        ["observations", "32", "", "32", ""],
        ["R²", "0.753", "", "0.827", ""],
    ]
    assert row(fit, "model_coefficients", model=2, term="hp")["estimate"] == pytest.approx(
        -0.03177295
    )


def test_a_correlation_matrix_is_its_lower_triangle(cars):
    """In R: cor(mtcars[c("mpg", "wt", "qsec")])."""
    grid = grids(sw.correlate(cars, "mpg", "wt", "qsec"))[0]
    assert lines(grid) == [
        ["1. mpg", "", ""],
        ["2. wt", "-0.87*", ""],
        ["3. qsec", "0.42*", "-0.17"],
    ]
    assert grids(sw.correlate(cars, "mpg"))[0].headers[:2] == ("x", "y")
