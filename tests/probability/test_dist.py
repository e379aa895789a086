import inspect
from math import asin, inf, pi, sqrt

import numpy as np
import pytest
from scipy import integrate, stats

import statwright as sw

DIE = [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(
    ("asked", "sixteenths", "call"),
    [
        ("--below 2", 5, "pbinom(1, "),
        ("--at-most 2", 11, "pbinom(2, "),
        ("--above 2", 5, "pbinom(2, "),
        ("--at-least 2", 11, "pbinom(1, "),
        ("--at-least 2.5", 5, "pbinom(2, "),
        ("--at 2", 6, "dbinom(2, "),
        ("--at 2.5", 0, "dbinom(2.5, "),
        ("--between 1,3", 14, "pbinom(3, "),
        ("--outside 1,3", 2, "pbinom(0, "),
        ("--above 1 --at-most 3", 10, "pbinom(3, "),
        ("--above 4", 0, "pbinom(4, "),
        ("--at-least 0", 16, "pbinom(-1, "),
    ],
)
def test_each_bound_on_four_coins(command, asked, sixteenths, call):
    result = command(f"dist binomial --n 4 --p 0.5 {asked} --json").json
    assert result["values"]["probability"] == pytest.approx(sixteenths / 16, abs=1e-15)
    assert result["values"]["complement"] == pytest.approx(1 - sixteenths / 16, abs=1e-15)
    assert result["r_call"].startswith(call)


def test_a_discrete_bound_says_whether_it_counts(command):
    assert "--below leaves out 2 itself" in command("dist poisson --mean 3 --below 2").out
    in_python = "`below` leaves out 2 itself; `at_most` includes it."
    assert sw.dist.poisson(mean=3, below=2).notes == (in_python,)


def test_a_possible_event_never_reads_as_impossible_or_sure():
    assert sw.dist.normal(above=40).conclusion.endswith("is below 1e-300.")
    assert sw.dist.normal(below=10).conclusion.endswith("is 1 − 7.6e-24.")
    assert sw.dist.uniform(above=1).conclusion.endswith("is 0.")
    assert sw.dist.binomial(n=5, p=1, at=5).conclusion.endswith("is 1.")


def test_a_very_narrow_span_keeps_its_digits():
    found = sw.dist.normal(between=[-1e-20, 1e-20]).probability
    assert found == pytest.approx(2e-20 / sqrt(2 * pi), rel=1e-12, abs=0)


def test_z_scores():
    assert sw.dist.normal(mean=100, sd=15, above=130).z_score == 2
    assert sw.dist.normal(mean=10, sd=2, between=[8, 15]).z_high == 2.5
    assert sw.dist.t(df=1, at=1).z_score is None


def test_the_z_scores_of_two_questions_are_in_order():
    result = sw.dist.normal(above=1, quantile=0.5)
    assert (result.z_low, result.z_high) == (0, 1)


def test_moments_that_do_not_exist_are_named():
    assert "the mean is undefined" in sw.dist.t(df=1).conclusion
    assert "the SD is infinite" in sw.dist.power_law(exponent=2.5).conclusion


def test_sums_and_means_of_listed_draws(command):
    assert sw.dist.discrete(values=[0.1, 0.2], sum_of=2, at=0.3).probability == pytest.approx(0.5)
    assert sw.dist.discrete(values=DIE, sum_of=100, at=600).probability == pytest.approx(
        6.0**-100, rel=1e-12, abs=0
    )
    mean = command("dist discrete --values 1,2,3,4,5,6 --mean-of 3 --at-most 4/3 --json").json
    assert mean["values"]["probability"] == pytest.approx(4 / 216)


def test_chances_may_be_weights_or_rounded():
    assert sw.dist.discrete(values=[0, 4], chances=[3, 1]).mean == 1
    rounded = sw.dist.discrete(values=[0, 1, 2], chances=[0.333] * 3)
    assert rounded.mean == pytest.approx(1)
    assert "scaled" in rounded.notes[0]


@pytest.mark.parametrize("rho", [-0.999, -0.5, 0, 0.9, 0.9999])
def test_a_quadrant_matches_sheppards_formula(rho):
    found = sw.dist.multivariate_normal(correlation=rho, above=[0, 0]).probability
    assert found == pytest.approx(0.25 + asin(rho) / (2 * pi), rel=1e-6)


@pytest.mark.parametrize(("size", "bound"), [(2, 9), (4, 6), (6, 0)])
def test_joint_tails_match_the_one_factor_integral(size, bound):
    def given_factor(z):
        return stats.norm.pdf(z) * stats.norm.sf(bound * sqrt(2) - z) ** size

    exact = integrate.quad(given_factor, -9, 20, epsabs=0, points=[bound])[0]
    found = sw.dist.multivariate_normal(mean=[0] * size, correlation=0.5, above=[bound] * size)
    assert found.probability == pytest.approx(exact, rel=1e-8, abs=4 * (found.std_error or 0))


def test_an_unbounded_variable_drops_out():
    found = sw.dist.multivariate_normal(sd=[1, 2, 3], correlation=0.4, below=[inf, 2, inf])
    assert found.probability == pytest.approx(stats.norm.cdf(1))


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("normal --sd 0", "--sd must be above 0"),
        ("normal --quantile 95", "give 0.95"),
        ("normal --between 2,1", "the lower first"),
        ("normal --above 2 --below 1", "--outside 1,2"),
        ("normal --below 1 --at-most 2", "only one of"),
        ("binomial --n 10 --p 1.2", "--p must be from 0 to 1"),
        ("binomial --n 10 --p 0.5 --at 1 --above 2", "only one of"),
        ("poisson --mean -1", "--mean must be"),
        ("uniform --low 3 --high 3", "--low must be below"),
        ("exponential --rate 1 --mean 2", "only one of"),
        ("power-law --exponent 1", "above 1"),
        ("discrete --values 1,2,3 --chances 0.2,0.3,0.4", "the total is 0.9"),
        ("discrete --values 1,2,3 --chances 0.5,0.5", "equally long"),
        ("discrete --values 0,1,1e14 --sum-of 2", "digits"),
        ("discrete --values 1,2,3,4,5,6 --sum-of 100000", "simulate sampling"),
        ('multivariate-normal --covariance "1,2;2,1"', "positive definite"),
        ('multivariate-normal --covariance "1,0.2;0.3,1"', "symmetric"),
        ("multivariate-normal --mean 0,0 --at 1,2,3", "equally long"),
    ],
)
def test_refusals(command, line, said):
    ran = command(f"dist {line}")
    assert ran.status == 2
    assert said in ran.err


def test_shared_options_are_real_parameters():
    assert "at_least" in inspect.signature(sw.dist.beta).parameters
    assert "P(X ≥ x)" in sw.dist.beta.__doc__
    with pytest.raises(TypeError, match="bellow"):
        sw.dist.normal(bellow=1)
    with pytest.raises(sw.StatwrightError, match="`mean`"):
        sw.dist.normal(mean=np.nan)


def test_the_chart_shades_the_event_and_stays_small():
    (chart,) = sw.dist.normal(above=1).charts
    assert min(chart.layers[0].x) == 1
    (chart,) = sw.dist.binomial(n=10**9, p=0.5, at_least=500_000_000).charts
    assert sum(len(layer.x) for layer in chart.layers) < 400
