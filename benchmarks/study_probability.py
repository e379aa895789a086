"""Whether the intervals of fits, posteriors and Monte Carlo estimates cover."""

from contextlib import suppress
from functools import partial

import numpy as np

import statwright as sw

TITLE = "Intervals of fits, posteriors and Monte Carlo estimates"
METHOD = """
Each row is the share of 1,000 runs whose 95% interval holds the truth, with a Monte Carlo standard
error of about 0.7 points. For a posterior, each run draws the truth from the prior. A run that is
refused, because its likelihood has no peak, is counted apart.
"""
RUNS = 1000
FITS = [
    ("normal", {"mean": 5, "sd": 2}, 10, lambda rng, n: rng.normal(5, 2, n)),
    ("exponential", {"rate": 0.5}, 10, lambda rng, n: rng.exponential(2, n)),
    ("poisson", {"mean": 3}, 10, lambda rng, n: rng.poisson(3, n)),
    ("bernoulli", {"p": 0.3}, 50, lambda rng, n: rng.binomial(1, 0.3, n)),
    ("uniform", {"low": 1, "high": 4}, 10, lambda rng, n: rng.uniform(1, 4, n)),
    ("power-law", {"exponent": 2.5}, 10, lambda rng, n: 1 + rng.pareto(1.5, n)),
    ("chi2", {"df": 4}, 30, lambda rng, n: rng.chisquare(4, n)),
    ("beta", {"alpha": 2, "beta": 5}, 100, lambda rng, n: rng.beta(2, 5, n)),
    ("f", {"df1": 4, "df2": 9}, 200, lambda rng, n: rng.f(4, 9, n)),
    ("t", {"location": 0, "scale": 1, "df": 4}, 200, lambda rng, n: rng.standard_t(4, n)),
]


def holds(found, truth):
    return found["conf_low"] <= truth <= found["conf_high"]


def fit(family, truth, n, draw, rng):
    rows = sw.dist.fit({"x": draw(rng, n)}, "x", family=family).tables["parameters"]
    found = {row["parameter"]: row for row in rows}
    return {name: holds(found[name], value) for name, value in truth.items()}


def posterior(arms, rng):
    p = rng.beta(2, 8, arms)
    result = sw.bayes.proportion(successes=rng.binomial(20, p), n=20, prior=[2, 8])
    return {"difference" if arms == 2 else "proportion": holds(result.values, p[0] - p[1:].sum())}


def monte_carlo(name, of, truth, rng):
    result = sw.simulate.estimate("uniform", of=of, n=2000, seed=int(rng.integers(2**31)))
    return {name: holds(result.values, truth)}


TRIALS = {
    **{f"dist fit {case[0]}, n = {case[2]}": partial(fit, *case) for case in FITS},
    "bayes proportion, n = 20": partial(posterior, 1),
    "bayes proportion, two arms of 20": partial(posterior, 2),
    "simulate estimate, mean of exp(x)": partial(monte_carlo, "mean", np.exp, np.e - 1),
    "simulate estimate, P(x < 0.02)": partial(monte_carlo, "probability", lambda x: x < 0.02, 0.02),
}


def run():
    rng, rows = np.random.default_rng(1), []
    for name, trial in TRIALS.items():
        runs = []
        for _ in range(RUNS):
            with suppress(sw.StatwrightError):
                runs.append(trial(rng))
        shares = (f"{key} {np.mean([found[key] for found in runs]):.1%}" for key in runs[0])
        rows.append({"Interval": name, "Covers": ", ".join(shares), "Refused": RUNS - len(runs)})
    return rows
