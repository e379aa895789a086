"""Distributions: probabilities, quantiles, moments and fits."""

from statwright.verbs.dist.continuous import (
    beta,
    chi2,
    exponential,
    f,
    normal,
    power_law,
    t,
    uniform,
)
from statwright.verbs.dist.counts import bernoulli, binomial, discrete, poisson
from statwright.verbs.dist.fitting import fit
from statwright.verbs.dist.joint import multivariate_normal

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
