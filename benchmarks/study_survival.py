"""Whether a hazard ratio's interval holds the truth as often as it says."""

import numpy as np
import polars as pl

import statwright as sw
from statwright.models.error_kinds import CLUSTERED
from statwright.models.fitting import censoring
from statwright.models.fitting.cox import CoxSolution
from statwright.models.fitting.problem import prepare
from statwright.models.fitting.settings import ModelSettings
from statwright.models.formula.terms import parse_formula
from statwright.numerics.distributions import special

TITLE = "Coverage of hazard ratios"
METHOD = """
Each design is simulated 1,000 times, which leaves a Monte Carlo standard error of 0.7 points. The
hazard is Weibull's, with a ratio of 1.5 for a treatment and of 0.7 for each SD of a number. The
table counts how often the 95% interval holds each. In clusters, times are tied together by a normal
copula with a correlation of 0.5, which keeps those ratios, and a whole cluster has one treatment.
"""
REPEATS, TRUTH = 1000, np.log([1.5, 0.7])
DESIGNS = {
    "100 rows, a third censored": {"n": 100},
    "300 rows, five times in all": {"n": 300, "grid": 0.4},
    "About 200 rows that enter late, in 4 strata": {"n": 280, "late": True},
    "60 clusters of 4": {"n": 240, "size": 4},
}


def drawn(rng, n, grid=0.0, late=False, size=1):
    unit, x, site = np.arange(n) // size, rng.normal(size=n), rng.integers(0, 4 if late else 1, n)
    normal = (rng.normal(size=n)[unit] + rng.normal(size=n)) / np.sqrt(2)
    risk = np.exp(TRUTH @ [unit % 2, x] + site / 3)
    ends = (-np.log(special("ndtr", normal)) / risk) ** (1 / 1.3)
    limits, start = rng.uniform(0, 2, n), rng.uniform(0, 0.4, n)
    if grid:
        ends, limits = (np.ceil(times / grid) * grid for times in (ends, limits))
    columns = {"start": start, "stop": np.minimum(ends, limits), "died": 1 * (ends <= limits)}
    rows = pl.DataFrame(columns | {"treated": unit % 2, "x": x, "site": site, "unit": unit})
    return rows.filter(pl.col("stop") > pl.col("start")) if late else rows


def covered(rows, late=False, size=1, **_):
    """As ``regress`` fits it, without the checks and the charts."""
    outcome = "Surv(start, stop, died) ~ strata(site) +" if late else "Surv(stop, died) ~"
    settings = ModelSettings(errors=CLUSTERED, cluster="unit") if size > 1 else ModelSettings()
    formulas = [parse_formula(f"{outcome} treated + x")]
    table, (formula,), settings = censoring.settled(sw.read(rows), formulas, settings)
    model = CoxSolution.of(prepare(table, formula, settings)).model
    intervals = (model.estimates.estimate(model.contrast_of(at)).interval() for at in (1, 2))
    return [low <= true <= high for (low, high), true in zip(intervals, TRUTH, strict=True)]


def run():
    rng, rows = np.random.default_rng(1), []
    for name, design in DESIGNS.items():
        shares = np.mean([covered(drawn(rng, **design), **design) for _ in range(REPEATS)], axis=0)
        rows.append({"Design": name, "Treatment": f"{shares[0]:.1%}", "Number": f"{shares[1]:.1%}"})
    return rows
