from dataclasses import replace
from functools import partial

import polars as pl

from agreement import Check
from agreement.cases_regression import DATA, NEW, OPTIMISED, fit
from statwright.models.families.registry import FAMILIES

TITLE = "Families of models"
OUTCOMES = {
    "measurement": "y",
    "count": "visits",
    "event": "won",
    "labels": "pick",
    "ranks": "grade",
}
RATES = "visits ~ x + g * h"


def usual(name, data=DATA, terms="x + g", **options):
    """The family's model of an outcome that suits it."""
    return fit(f"{OUTCOMES[FAMILIES[name].outcome]} ~ {terms}", data=data, family=name, **options)()


def with_predictions(name):
    fitted = usual(name)
    return replace(fitted, tables={**fitted.tables, **fitted.predict(NEW).tables})


negbin = partial(fit, family="negbin")
rates = partial(negbin, RATES, exposure="w")
CUBES = DATA.with_columns(k=pl.col("visits") ** 3 * (pl.col("won") == "yes"))

CHECKS = [
    *(Check(name, partial(with_predictions, name), OPTIMISED) for name in FAMILIES),
    Check("negative binomial with exposure", rates(), OPTIMISED),
    Check("negative binomial type II tests", rates(), OPTIMISED),
    Check("negative binomial HC3 errors", rates(errors="hc3"), OPTIMISED),
    Check("negative binomial clustered errors", rates(cluster="site", errors="cr1"), OPTIMISED),
    Check("negative binomial influence", rates(), OPTIMISED),
    Check("nested negative binomial models", rates("visits ~ x"), OPTIMISED),
    Check("negative binomial with a small theta", negbin("k ~ x", data=CUBES), OPTIMISED),
    Check("negative binomial with no overdispersion", negbin("grade ~ x")),
]
