"""Whether a mixed model's intervals cover its fixed effects as often as they claim."""

from functools import partial

import numpy as np

import statwright as sw

TITLE = "Coverage of mixed models"
METHOD = """
Each table has three predictors that differ only between units and three that vary within them, so
each fit gives six 95% intervals. Units are of unequal size, and their SD is 0.7 of the residual SD,
or 0.7 on the log or log odds scale. The Monte Carlo standard error of a coverage is about 1 point
with 150 fits, 0.7 with 300 and 0.4 with 900. "False alarms" are fits that raised
`varying_slopes`, `within_differs` or `nonlinear`, though the model is the true one. Satterthwaite's
method falls short for predictors between units when 20 units must also give a correlation. R's
lmerTest covers the same 92.1% on those 900 tables.
"""
BETWEEN, WITHIN = ["b1", "b2", "b3"], ["w1", "w2", "w3"]
SLOPE, SD = 0.3, 0.7


def table(rng, units, sizes, family="linear", slope_sd=0.0, items=0):
    unit = np.repeat(np.arange(units), rng.integers(sizes[0], sizes[1] + 1, units))
    x = np.vstack([rng.normal(size=(3, units))[:, unit], rng.normal(size=(3, len(unit)))])
    item = rng.integers(0, items or 1, len(unit))
    eta = SLOPE * x.sum(axis=0) + rng.normal(0, SD, units)[unit]
    eta += rng.normal(0, slope_sd, units)[unit] * x[3]
    eta += rng.normal(0, SD, items)[item] if items else 0
    draws = {
        "linear": lambda: eta + rng.normal(size=len(eta)),
        "logistic": lambda: 1 * (eta + rng.logistic(size=len(eta)) > 0),
        "poisson": lambda: rng.poisson(np.exp(eta)),
        "negbin": lambda: rng.poisson(np.exp(1 + eta) * rng.gamma(3, 1 / 3, len(eta))),
    }
    columns = dict(zip(BETWEEN + WITHIN, x, strict=True))
    return {**columns, "y": draws[family](), "unit": unit, "item": item}, family


DESIGNS = [
    ("Linear, 12 units of 2 to 8 rows", "(1 | unit)", 300, partial(table, units=12, sizes=(2, 8))),
    (
        "Linear, a random slope, 20 units of 3 to 12",
        "(w1 | unit)",
        900,
        partial(table, units=20, sizes=(3, 12), slope_sd=0.4),
    ),
    (
        "Linear, 20 units crossed with 8 items",
        "(1 | unit) + (1 | item)",
        300,
        partial(table, units=20, sizes=(3, 12), items=8),
    ),
    *(
        (
            f"{name}, 80 units of 4 to 12",
            "(1 | unit)",
            150,
            partial(table, units=80, sizes=(4, 12), family=family),
        )
        for name, family in (
            ("Logistic", "logistic"),
            ("Poisson", "poisson"),
            ("Negative binomial", "negbin"),
        )
    ),
    (
        "Linear, a random slope, 60 units of 3 to 12",
        "(w1 | unit)",
        300,
        partial(table, units=60, sizes=(3, 12), slope_sd=0.4),
    ),
]


def study(seed, title, random, repeats, draw):
    rng, covered, flags = np.random.default_rng(seed), [], []
    formula = f"y ~ {' + '.join(BETWEEN + WITHIN)} + {random}"
    for _ in range(repeats):
        data, family = draw(rng)
        fit = sw.regress(data, formula, family=family, challenge=False)
        covered.append([r["conf_low"] < SLOPE < r["conf_high"] for r in fit.tables["coefficients"]])
        alarm = any(
            f.code in ("varying_slopes", "within_differs", "nonlinear") for f in fit.findings
        )
        flags.append([fit.singular, not fit.converged, alarm])
    shares = [*np.mean(covered, axis=0)[1:].reshape(2, 3).mean(axis=1), *np.mean(flags, axis=0)]
    names = "Between units", "Within units", "Singular", "Not converged", "False alarms"
    figures = {name: f"{share:.1%}" for name, share in zip(names, shares, strict=True)}
    return {"Design": title, "Fits": repeats, **figures}


def run():
    return [study(seed, *design) for seed, design in enumerate(DESIGNS)]
