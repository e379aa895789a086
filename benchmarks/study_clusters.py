"""Whether a model of each family keeps its level when its rows come in few clusters."""

import numpy as np
import polars as pl

import statwright as sw
from statwright.models.error_kinds import CLUSTERED
from statwright.models.families.registry import FAMILIES
from statwright.models.fitting import censoring
from statwright.models.fitting.fitting import fit_model
from statwright.models.fitting.problem import prepare
from statwright.models.fitting.settings import ModelSettings
from statwright.models.formula.terms import parse_formula
from statwright.numerics.distributions import special

TITLE = "Clustered errors in each family"
METHOD = """
Each design is simulated 500 times, which leaves a Monte Carlo standard error of 1 point. The
outcome comes from a normal number whose correlation within a cluster is 0.3. A whole cluster has
one value of x and one of three arms, and neither matters. The table counts how often each has
p < 0.05.
"""
REPEATS = 500
DESIGNS = {
    "12 clusters of 25": np.full(12, 25),
    "24 clusters of 3 to 60": np.geomspace(3, 60, 24).round().astype(int),
}
OUTCOMES = {
    "linear": "y",
    "logistic": "won",
    "poisson": "count",
    "ordinal": "grade",
    "multinomial": "grade",
    "cox": "Surv(time, died)",
}


def drawn(rng, sizes):
    unit = np.repeat(np.arange(len(sizes)), sizes)
    x, level = rng.normal(size=(2, len(sizes)))[:, unit]
    y = np.sqrt(0.3) * level + np.sqrt(0.7) * rng.normal(size=len(unit))
    ends, limits = -np.log(special("ndtr", y)), rng.uniform(0, 3, len(unit))
    columns = {"unit": unit, "x": x, "arm": np.array(list("abc"))[unit % 3], "y": y}
    columns |= {"won": 1 * (y > 0), "count": rng.poisson(np.exp(y / 2))}
    columns |= {"grade": np.digitize(y, [-0.5, 0.5]), "time": np.minimum(ends, limits)}
    table = sw.read(pl.DataFrame(columns | {"died": 1 * (ends <= limits)}))
    return table.as_labels("unit", "arm")


def claims(table, family):
    """As ``regress`` fits it, without the checks and the charts."""
    settings = ModelSettings(FAMILIES.get(family), errors=CLUSTERED, cluster="unit")
    formulas = [parse_formula(f"{OUTCOMES[family]} ~ x + arm")]
    table, (formula,), settings = censoring.settled(table, formulas, settings)
    model = fit_model(prepare(table, formula, settings)).model
    return [model.estimates.test(*model.type_two(t)).p_value < 0.05 for t in model.design.terms]


def run():
    rng, rows = np.random.default_rng(1), []
    for name, sizes in DESIGNS.items():
        tables = [drawn(rng, sizes) for _ in range(REPEATS)]
        for family in OUTCOMES:
            x, arm = np.mean([claims(table, family) for table in tables], axis=0)
            rows.append({"Design": name, "Family": family, "x": f"{x:.1%}", "Arm": f"{arm:.1%}"})
    return rows
