"""Do pooled intervals cover the truth when values are missing at random?"""

from functools import partial

import numpy as np
import polars as pl

import statwright as sw
from statwright.numerics.likelihoods import expit

TITLE = "Intervals under missing at random"
METHOD = """
Each line is 1,000 seeded tables of 200 rows, analysed with the default settings and 20 imputations.
Whether a value is missing depends on recorded values, the outcome among them where a predictor has
the gaps, so that dropping incomplete rows is biased. The target for a 95% interval is 93% to 97%,
and the simulation's own standard error is 0.7 points. The logistic slope is about 0.02 too large at
this size even with no value missing.
"""
TABLES, ROWS = 1000, 200


def _gapped(values: np.ndarray, odds: np.ndarray, rng: np.random.Generator) -> pl.Series:
    return pl.Series(values).scatter(np.flatnonzero(rng.random(ROWS) < expit(odds)), None)


def linear(rng: np.random.Generator) -> pl.DataFrame:
    """The slope of x is 0.5. A third of x is missing, by y; and a sixth of z, by w."""
    w, z = rng.normal(size=(2, ROWS))
    x = 0.5 * z + rng.normal(size=ROWS)
    y = 0.5 * x + 0.3 * z + 0.3 * w + rng.normal(size=ROWS)
    return pl.DataFrame({"y": y, "x": _gapped(x, y - 1, rng), "z": _gapped(z, w - 2, rng), "w": w})


def labelled(rng: np.random.Generator) -> pl.DataFrame:
    """Group b lies 0.8 above a. A third of the groups are missing, by y."""
    x = rng.normal(size=ROWS)
    b = rng.random(ROWS) < expit(0.5 * x)
    y = 0.8 * b + 0.5 * x + rng.normal(size=ROWS)
    return pl.DataFrame({"y": y, "g": _gapped(np.where(b, "b", "a"), y - 1.3, rng), "x": x})


def logistic(rng: np.random.Generator) -> pl.DataFrame:
    """The log odds ratio of x is 0.7. A third of x is missing, by y and z together."""
    x, z = rng.normal(size=(2, ROWS))
    y = 1 * (rng.random(ROWS) < expit(0.7 * x + 0.5 * z))
    return pl.DataFrame({"y": y, "x": _gapped(x, 1.5 * y * z - 1, rng), "z": z})


def trial(rng: np.random.Generator) -> pl.DataFrame:
    """Arm a lies 0.5 above b. In a, those with a high baseline tend to drop out."""
    a, baseline = np.arange(ROWS) % 2 == 0, rng.normal(size=ROWS)
    y = 0.5 * a + baseline + rng.normal(size=ROWS)
    gapped = _gapped(y, np.where(a, baseline - 0.5, -1.5), rng)
    return pl.DataFrame({"y": gapped, "g": np.where(a, "a", "b"), "baseline": baseline})


def _slope(formula: str, data: pl.DataFrame, **options: object) -> dict[str, float]:
    return sw.regress(data, formula, **options).tables["coefficients"][1]


def _difference(data: pl.DataFrame, **options: object) -> dict[str, float]:
    extra = {"auxiliary": ["baseline"]} if options else {}
    return sw.compare(data, "y", by="g", **options, **extra).values


LINEAR = ("linear slope", linear, partial(_slope, "y ~ x + z + w"), 0.5)
LABELLED = ("imputed category", labelled, partial(_slope, "y ~ g + x"), 0.8)
LOGISTIC = ("logistic slope", logistic, partial(_slope, "y ~ x + z"), 0.7)
TRIAL = ("compare, with a baseline", trial, _difference, 0.5)
IMPUTE = {"missing": "impute"}
LINES = [
    (LINEAR, "complete rows", {}),
    (LINEAR, "predictive mean matching", IMPUTE),
    (LINEAR, "Bayesian linear draws", IMPUTE | {"imputer": "normal"}),
    (LINEAR, "joint normal", IMPUTE | {"imputer": "joint"}),
    (LINEAR, "maximum likelihood", {"missing": "ml"}),
    (LABELLED, "complete rows", {}),
    (LABELLED, "Bayesian logistic draws", IMPUTE),
    (LOGISTIC, "predictive mean matching", IMPUTE),
    (TRIAL, "complete rows", {}),
    (TRIAL, "predictive mean matching", IMPUTE),
]


def line(scenario: tuple, method: str, options: dict[str, object]) -> dict[str, object]:
    name, simulate, analyse, truth = scenario
    found = []
    for seed in range(TABLES):
        seeded = options | {"seed": seed} if options else {}
        row = analyse(simulate(np.random.default_rng([5, seed])), **seeded)
        found.append((row["estimate"], row["conf_low"], row["conf_high"]))
    estimate, low, high = np.array(found).T
    return {
        "Estimate": name,
        "Method": method,
        "Truth": truth,
        "Bias": f"{estimate.mean() - truth:+.3f}",
        "Mean width": f"{(high - low).mean():.3f}",
        "Coverage": f"{np.mean((low <= truth) & (truth <= high)):.1%}",
    }


def run() -> list[dict[str, object]]:
    return [line(*spec) for spec in LINES]
