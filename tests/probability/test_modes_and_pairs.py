"""Modes, Sharpe ratios and joint tables. The answers are arithmetic by hand, or SciPy's peaks."""

import numpy as np
import pytest
from helpers import row
from scipy import stats

import statwright as sw
from statwright import dist


@pytest.mark.parametrize(
    ("found", "peer"),
    [
        (lambda: dist.chi2(df=5), stats.chi2(5)),
        (lambda: dist.f(df1=6, df2=9), stats.f(6, 9)),
        (lambda: dist.beta(alpha=2, beta=5), stats.beta(2, 5)),
        (lambda: dist.beta(alpha=3, beta=1), stats.beta(3, 1)),
        (lambda: dist.power_law(exponent=3, minimum=2), stats.pareto(2, scale=2)),
    ],
)
def test_the_mode_is_where_the_density_peaks(found, peer):
    grid = np.arange(5001) / 1000
    assert found().mode == pytest.approx(grid[peer.pdf(grid).argmax()], abs=1e-3)


@pytest.mark.parametrize(
    ("found", "mode", "count"),
    [
        (lambda: dist.binomial(n=10, p=0.3), 3, 1),
        (lambda: dist.binomial(n=9, p=0.3), 2, 2),
        (lambda: dist.binomial(n=4, p=1), 4, 1),
        (lambda: dist.poisson(mean=3), 2, 2),
        (lambda: dist.poisson(mean=0), 0, 1),
        (lambda: dist.discrete(values=range(1, 7), sum_of=3), 10, 2),
        (lambda: dist.discrete(values=range(1, 7)), None, 0),
        (lambda: dist.beta(alpha=0.5, beta=0.5), 0, 2),
        (lambda: dist.beta(alpha=1, beta=1), None, 0),
    ],
)
def test_ties_for_the_mode_are_counted(found, mode, count):
    assert ((result := found()).mode, result.n_modes) == (mode, count)


def test_a_sure_tail_is_exactly_one():
    for n in (3, 10, 17):
        for found in (
            dist.binomial(n=n, p=0.3),
            dist.poisson(mean=n / 7),
            dist.discrete(values=range(n)),
        ):
            assert found.tables["distribution"][0]["at_least"] == 1
            assert "e-16" not in str(found)


def test_the_sharpe_ratio():
    found = dist.discrete(values=[20, -10], chances=[0.5, 0.5], risk_free=2)
    assert found.sharpe_ratio == pytest.approx(3 / 15)
    with pytest.raises(sw.StatwrightError, match="SD, which here is infinite"):
        dist.t(df=2, risk_free=0)


def test_a_joint_table_gives_its_margins_and_moments():
    found = dist.joint(x=[1, 0], y=[0, 1, 2], chances=[[1, 2, 3], [2, 1, 1]])
    assert (found.mean_x, found.mean_y, found.mean_of_product) == pytest.approx((0.6, 1.1, 0.8))
    assert found.correlation == pytest.approx(0.14 / (0.24 * 0.69) ** 0.5)
    assert row(found, "joint", x=1, y=2)["x_given_y"] == pytest.approx(0.75)
    margin = row(found, "marginals", variable="x", value=0)
    assert (margin["probability"], margin["mean_of_other"]) == pytest.approx((0.4, 0.75))


def test_no_correlation_is_told_from_independence():
    assert dist.joint(x=[1, 2], y=[3, 7], chances=[[0.03, 0.07], [0.27, 0.63]]).independent
    square = dist.joint(x=[-0.1, 0, 0.1], y=[0.01, 0, 0.01], chances=[1, 1, 1])
    assert (square.covariance, square.independent) == (0, False)


def test_a_portfolio_of_two_returns():
    pairs = {"x": [20, -10], "y": [0, 10], "chances": [0.5, 0.5]}
    found = dist.joint(**pairs, weights=[0.5, 0.5], risk_free=1)
    assert (found.mean, found.sd, found.sharpe_ratio) == pytest.approx((5, 5, 0.8))
    assert dist.joint(**pairs, weights=[0.1, 0.3]).sd == 0
    with pytest.raises(sw.StatwrightError, match="is 1 by 3, and must be 2 by 2"):
        dist.joint(**pairs | {"chances": [1, 2, 3]})
