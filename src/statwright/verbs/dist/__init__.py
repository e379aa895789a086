"""Distributions: probabilities, quantiles, moments and fits."""

from statwright.verbs.dist.fitting import fit as fit
from statwright.verbs.dist.multivariate import multivariate_normal as multivariate_normal
from statwright.verbs.dist.pair import joint as joint
from statwright.verbs.dist.univariate import bernoulli as bernoulli
from statwright.verbs.dist.univariate import beta as beta
from statwright.verbs.dist.univariate import binomial as binomial
from statwright.verbs.dist.univariate import chi2 as chi2
from statwright.verbs.dist.univariate import discrete as discrete
from statwright.verbs.dist.univariate import exponential as exponential
from statwright.verbs.dist.univariate import f as f
from statwright.verbs.dist.univariate import normal as normal
from statwright.verbs.dist.univariate import poisson as poisson
from statwright.verbs.dist.univariate import power_law as power_law
from statwright.verbs.dist.univariate import t as t
from statwright.verbs.dist.univariate import uniform as uniform
