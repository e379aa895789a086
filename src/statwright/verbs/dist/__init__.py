"""Distributions: probabilities, quantiles, moments and fits."""

from statwright.verbs.dist.fitting import fit
from statwright.verbs.dist.joint import multivariate_normal
from statwright.verbs.dist.univariate import (
    bernoulli,
    beta,
    binomial,
    chi2,
    discrete,
    exponential,
    f,
    normal,
    poisson,
    power_law,
    t,
    uniform,
)

__all__ = [
    "bernoulli",
    "beta",
    "binomial",
    "chi2",
    "discrete",
    "exponential",
    "f",
    "fit",
    "multivariate_normal",
    "normal",
    "poisson",
    "power_law",
    "t",
    "uniform",
]
