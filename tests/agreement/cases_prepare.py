from helpers import FIXTURES, PENGUINS

import statwright as sw
from agreement import Check

TITLE = "Preparing data"
GAPS, START = FIXTURES / "missing.csv", sw.Recipe()
# R's optimisers find a flat maximum to about six digits.
OPTIMISED = 1e-5


def rows(data, recipe, n=3):
    return lambda: sw.head(sw.clean(data, recipe=recipe).table, n=n)


def of(expression):
    return START.derive("x", expression.replace("kg", "body_mass_g / 1000"))


def learned(recipe):
    return lambda: sw.clean(PENGUINS, recipe=recipe)


def power(expression, method):
    return learned(of(expression).transform_values("x", method=method))


def filled(method):
    return rows(GAPS, START.impute("y", method=method, using=["x", "z"]), 200)


CHECKS = [
    Check("z-scores", rows(PENGUINS, START.scale())),
    Check("Box-Cox power", power("kg", "boxcox"), OPTIMISED),
    Check("Yeo-Johnson power", power("kg - 4", "yeojohnson"), OPTIMISED),
    Check("Yeo-Johnson power of negative values", power("-kg", "yeojohnson"), OPTIMISED),
    Check(
        "Yeo-Johnson values",
        rows(PENGUINS, of("kg - 3.77").transform_values("x", method="yeojohnson", power=-0.4)),
    ),
    Check("k-means edges", learned(of("kg").bin("x", method="kmeans", bins=3))),
    Check("fill by regression", filled("regression")),
    Check("fill by EM", filled("em"), OPTIMISED),
]
