from functools import partial

import polars as pl
from helpers import FIXTURES

import statwright as sw
from agreement import Check

TITLE = "Regression"
DATA = pl.read_csv(FIXTURES / "regression.csv")
NEW = {"x": [8, 13], "z": [1, 2], "g": ["c", "a"], "h": ["p", "p"]}
PLAIN, LOGIT = "y ~ x + z + g", "won ~ x + g * h"
# R's general optimisers stop at about six digits.
OPTIMISED = 1e-5


def fit(*formulas, data=DATA, **options):
    """As in R, the column t is a time axis only where a check says so."""
    return partial(sw.regress, data, *formulas, structure=False, **options)


def predicted(formula, **options):
    return lambda: sw.predict(fit(formula, **options)(), NEW)


classical = partial(fit, errors="classical")

CHECKS = [
    Check("linear model", classical("y ~ x * g + log(z)")),
    Check("weighted least squares", classical("y ~ x + g", weights="w")),
    Check("no intercept", classical("y ~ g + x:g - 1")),
    Check("reference level and offset", classical("y ~ C(g, ref='c') + z + offset(x)")),
    Check("HC3 errors", fit(PLAIN)),
    Check("weighted HC3 errors", fit("y ~ x + g", weights="w")),
    Check("clustered errors", fit(PLAIN, cluster="site", errors="cr1")),
    Check("factorial ANCOVA", classical("y ~ x + g * h")),
    Check("type II tests with HC3", fit("y ~ x * g * h")),
    Check(
        "type II tests with an empty cell",
        classical("y ~ g * h", data=DATA.filter((pl.col("g") != "c") | (pl.col("h") != "q"))),
    ),
    Check("nested linear models", classical(PLAIN, "y ~ x")),
    Check("variance inflation", fit(PLAIN)),
    Check("Breusch-Pagan test", fit(PLAIN)),
    Check("curvature tests", fit(PLAIN)),
    Check("autocorrelation", fit("series ~ t + x")),
    Check("residual normality", fit(PLAIN)),
    Check("leverage and Cook's distance", fit(PLAIN)),
    Check("prediction intervals", predicted(PLAIN, errors="classical")),
    Check("AR(1) errors", fit("series ~ x + g", ar1=True, time="t"), OPTIMISED),
    Check("logistic model", fit(LOGIT)),
    Check("logistic type II tests", fit(LOGIT)),
    Check("logistic influence", fit(LOGIT)),
    Check("logistic clustered errors", fit(LOGIT, cluster="site", errors="cr1")),
    Check("predicted probabilities", predicted(LOGIT)),
    Check("Poisson model with exposure", fit("visits ~ x + g", exposure="w")),
    Check("multinomial model", fit("pick ~ x + g"), OPTIMISED),
    Check("ordinal model", fit("grade ~ x + g", family="ordinal")),
    Check("ordinal predictions", predicted("grade ~ x + g", family="ordinal"), OPTIMISED),
    Check("Firth's logistic model", fit("sure ~ x + g")),
    Check("Firth's Poisson model", fit("none ~ x + g", family="poisson")),
    Check("Firth's multinomial model", fit("never ~ x + g")),
    Check("Firth's profile interval", fit("sure ~ x + g"), OPTIMISED),
]
