"""Figures that SciPy 1.17 gets wrong, which is why ``numerics`` works them out itself.

Each case has the call in R that gave the expected figure, and then SciPy's own.
"""

import pytest

from statwright.numerics.laws.continuous import Beta, ChiSquareLaw, FisherFLaw, StudentTLaw
from statwright.numerics.laws.discrete import Binomial, Poisson
from statwright.numerics.noncentral import f_limit


def top(law):
    return lambda share: law.quantile(share, upper=True)


@pytest.mark.parametrize(
    ("function", "at", "expected"),
    [
        # pt(1e200, 1, lower.tail = FALSE); 0
        (StudentTLaw(1).sf, 1e200, 3.1830988618378e-201),
        # qt(1e-100, 0.5); -4.7e153
        (StudentTLaw(0.5).quantile, 1e-100, -1.0284911563164e199),
        # pchisq(1999683772, 2e9); 8.05e-8
        (ChiSquareLaw(2e9).cdf, 1999683772, 2.86270166337798e-07),
        # dchisq(1e12, 1e12); 2.8236e-7
        (ChiSquareLaw(1e12).density, 1e12, 2.82094791773831e-07),
        # qf(1e-30, 3, 20, lower.tail = FALSE); inf
        (top(FisherFLaw(3, 20)), 1e-30, 7591.5768275081),
        # df(1, 1e9, 1e9); 6307.80
        (FisherFLaw(1e9, 1e9).density, 1, 6307.83130347344),
        # qbeta(1e-200, 5, 2000); 7.8e-22
        (Beta(5, 2000).quantile, 1e-200, 1.30128458276216e-43),
        # dbeta(0.5, 1e11, 1e11, log = TRUE); 12.78494
        (Beta(1e11, 1e11).log_density, 0.5, 12.7850002491012),
        # qbinom(1e-30, 1000, 0.3, lower.tail = FALSE); 1000
        (top(Binomial(1000, 0.3)), 1e-30, 473),
        # dbinom(5e11, 1e12, 0.5, log = TRUE); -14.04297
        (Binomial(10**12, 0.5).log_density, 5e11, -14.0413019106093),
        # ppois(1000158114, 1e9, lower.tail = FALSE); 8.06e-8
        (Poisson(1e9).sf, 1000158114, 2.86810652680356e-07),
        # qpois(1e-30, 3, lower.tail = FALSE); NaN
        (top(Poisson(3)), 1e-30, 39),
        # dpois(1e12, 1e12); 3.98972e-7
        (Poisson(1e12).density, 1e12, 3.98942280401399e-07),
    ],
)
def test_far_tails_and_large_counts(function, at, expected):
    assert float(function(at)) == pytest.approx(expected, rel=1e-9, abs=0)


def test_a_large_noncentrality():
    # uniroot(\(ncp) pf(600, 2, 300, ncp) - 0.975, c(900, 1100), tol = 1e-9); 973.34
    assert f_limit(600, 2, 300, 0.025) == pytest.approx(974.750924928926, rel=1e-8)
    # uniroot(\(ncp) pf(9000, 4, 1e7, ncp) - 0.975, c(3e4, 4e4), tol = 1e-9); 10000
    assert f_limit(9000, 4, 1e7, 0.025) == pytest.approx(35256.4389953299, rel=1e-8)
