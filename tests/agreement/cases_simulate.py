from functools import partial

import numpy as np

import statwright as sw
from agreement import Check

TITLE = "Simulation"
# Simulated figures are set against exact ones, so they agree to within Monte Carlo error.
SIMULATED = 0.02
simulate = sw.simulate
WEIBULL = partial(simulate.draws, cdf=lambda x: -np.expm1(-x * x), low=0, n=40_000)

CHECKS = [
    Check("moments of a given CDF", partial(WEIBULL, n=1)),
    Check("draws from a given CDF", WEIBULL, SIMULATED),
    Check("Monte Carlo mean", partial(simulate.estimate, "chi2", df=3, of="sqrt(x)"), SIMULATED),
    Check(
        "Monte Carlo probability",
        partial(simulate.estimate, "multivariate-normal", correlation=0.5, of="x + y < 1"),
        SIMULATED,
    ),
    Check(
        "a column's standard error",
        partial(simulate.sampling, sw.penguins(), "body_mass_g", n=25, repeats=10),
    ),
    Check(
        "sampling distribution of a mean",
        partial(simulate.sampling, "exponential", n=10, repeats=50_000),
        SIMULATED,
    ),
    Check(
        "law of large numbers",
        partial(simulate.large_numbers, values=[1, 2, 10], chances=[5, 4, 1], n=50_000),
        SIMULATED,
    ),
    Check(
        "coverage of Wald's interval",
        partial(simulate.coverage, "bernoulli", p=0.1, method="wald"),
        SIMULATED,
    ),
]
