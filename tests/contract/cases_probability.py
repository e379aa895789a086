from functools import partial

import polars as pl

import statwright as sw
from contract import Case, on


def fit_derived(family, convert, **fixed):
    """Fit to a function of z that lies within the family's support."""

    def run(data, **options):
        table = sw.read(data)
        table = table.derive(table.column("z"), "z", lambda z: convert(z.cast(pl.Float64)))
        return sw.dist.fit(table, "z", family=family, **fixed, **options)

    return run


def fit(family, column, **named):
    return Case("dist fit", f"{family}", on(sw.dist.fit, column, family=family), **named)


SAMPLES = partial(on, n=8, repeats=200)
CASES = [
    fit("normal", "x", unitless=("ks_distance",)),
    fit("t", "z", unitless=("df", "ks_distance")),
    fit("exponential", "z", unitless=("ks_distance",)),
    fit("uniform", "x", unitless=("ks_distance",)),
    fit("power-law", "z", unitless=("exponent",)),
    fit("chi2", "z"),
    fit("bernoulli", "u"),
    fit("discrete", "x"),
    Case("dist fit", "f", fit_derived("f", lambda z: z / 7)),
    Case("dist fit", "beta", fit_derived("beta", lambda z: z / (z + 7))),
    Case("dist fit", "poisson", fit_derived("poisson", lambda z: z.floor())),
    Case("dist fit", "binomial", fit_derived("binomial", lambda z: z.floor(), trials=100)),
    Case("dist fit", "multivariate normal", on(sw.dist.fit, "x", "y", "z")),
    Case("bayes proportion", "", on(sw.bayes.proportion, "u", p=0.5, structure=False)),
    Case(
        "bayes proportion",
        "two arms",
        on(sw.bayes.proportion, "u", by="g", structure=False),
        symmetric=("n",),
        signed=("estimate",),
    ),
    Case("bayes proportion", "three arms", on(sw.bayes.proportion, "u", by="h")),
    Case(
        "bayes proportion",
        "in steps",
        on(sw.bayes.proportion, "u", by="h", sequential=True, structure=False),
    ),
    Case("simulate draws", "", on(sw.simulate.draws, "x", n=50)),
    Case(
        "simulate estimate",
        "",
        on(sw.simulate.estimate, "x", of="x > y", n=500),
        unitless=("estimate",),
    ),
    Case("simulate large-numbers", "", on(sw.simulate.large_numbers, "u", n=50)),
    Case("simulate sampling", "", SAMPLES(sw.simulate.sampling, "x"), unitless=("skewness",)),
    Case("simulate coverage", "", SAMPLES(sw.simulate.coverage, "x"), unitless=("coverage",)),
]
