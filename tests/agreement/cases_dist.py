from functools import partial
from math import inf

import numpy as np

import statwright as sw
from agreement import Check

TITLE = "Distributions and their fits"
PENGUINS = sw.penguins()
BILLS = PENGUINS.to_polars()
U = np.arange(1, 81) / 81
MADE = {
    "heavy": U**-0.4 - (1 - U) ** -0.3,
    "odds": (U / (1 - U)) ** 0.6,
    "counts": np.floor(6 * U**2),
}
RATIOS = {"ratio": BILLS["bill_depth_mm"] / BILLS["bill_length_mm"]}
SIGMA = [[4, 1, -1], [1, 9, 2], [-1, 2, 3]]
# R finds these maxima and their curvature by finite differences.
SEARCHED = 1e-4


def dist(name, family, tolerance=1e-9, **options):
    return Check(name, partial(getattr(sw.dist, family), **options), tolerance)


def fit(name, data, column, family, tolerance=1e-9, **options):
    return Check(name, partial(sw.dist.fit, data, column, family=family, **options), tolerance)


CHECKS = [
    dist("normal", "normal", mean=100, sd=15, above=130, at=91, quantile=0.75),
    dist("normal, far out", "normal", between=[36, 37], at=30, top=1e-250),
    dist("mean of normal draws", "normal", mean=100, sd=15, mean_of=25, above=103),
    dist("t", "t", df=7.5, outside=[-2.1, 2.1], at=1.3, quantile=0.975),
    dist("t, far out", "t", df=2, below=-1e100, at=1e60, quantile=1e-290),
    dist("chi-square", "chi2", df=3, above=1200, at=2, quantile=1e-40),
    dist("chi-square, huge df", "chi2", df=1e9, below=999_700_000, at=1e9, quantile=1e-12),
    dist("F", "f", df1=3, df2=20, above=5000, at=2, quantile=0.95),
    dist("beta", "beta", alpha=20.5, beta=14.5, above=0.99, at=0.6, quantile=1e-30),
    dist("exponential", "exponential", mean=10, below=1e-20, at=12, top=1e-100),
    dist("uniform", "uniform", low=2, high=9, between=[3, 7], at=4, quantile=0.3),
    dist("power law", "power_law", exponent=5.5, minimum=2, above=1e9, at=3, quantile=0.9),
    dist("power law's moments", "power_law", exponent=5.5, minimum=2),
    dist("Bernoulli", "bernoulli", p=0.3, at=0, quantile=0.8),
    dist("binomial", "binomial", n=400, p=0.15, at_most=42),
    dist("binomial, far out", "binomial", n=1000, p=0.5, at_least=950, quantile=1e-50),
    dist("binomial, a billion trials", "binomial", n=10**9, p=0.3, at=300_010_000, quantile=0.025),
    dist("Poisson", "poisson", mean=3, above=2, below=10, top=0.001),
    dist("Poisson, huge mean", "poisson", mean=1e9, above=1_000_190_000, top=1e-9),
    dist("three dice", "discrete", values=range(1, 7), sum_of=3),
    dist(
        "bivariate normal",
        "multivariate_normal",
        mean=[1, 2],
        covariance=[[4, 1], [1, 9]],
        above=[-1, 0],
        below=[2, inf],
        at=[0, 1],
    ),
    # Ours is a quasi-Monte Carlo integral.
    dist("trivariate normal", "multivariate_normal", 2e-5, covariance=SIGMA, below=[1, 2, 0]),
    fit("normal fit", PENGUINS, "body_mass_g", "normal"),
    fit("normal fit's interval", PENGUINS, "body_mass_g", "normal"),
    fit("normal fit's Q-Q points", MADE, "heavy", "normal"),
    fit("exponential fit", MADE, "odds", "exponential"),
    fit("exponential fit's distance", MADE, "odds", "exponential"),
    fit("Poisson fit", MADE, "counts", "poisson"),
    fit("Poisson fit's interval", MADE, "counts", "poisson"),
    fit("binomial fit", MADE, "counts", "binomial", trials=7),
    fit("Bernoulli fit", PENGUINS, "sex", "bernoulli", event="female"),
    fit("discrete fit", MADE, "counts", "discrete"),
    fit("uniform fit", MADE, "odds", "uniform"),
    fit("power law fit", MADE, "odds", "power-law", minimum=1),
    fit("t fit", MADE, "heavy", "t", SEARCHED),
    fit("chi-square fit", MADE, "odds", "chi2", SEARCHED),
    fit("F fit", MADE, "odds", "f", SEARCHED),
    fit("beta fit", RATIOS, "ratio", "beta", SEARCHED),
    Check(
        "multivariate normal fit",
        partial(sw.dist.fit, PENGUINS, "bill_length_mm", "bill_depth_mm", "body_mass_g"),
    ),
]
