"""Whether the default answer is right on tables whose rows are not independent."""

from functools import partial

import numpy as np
import polars as pl
from designs import DESIGNS

import statwright as sw

TITLE = "Clusters, series, censoring and weights"
METHOD = """
Each verb gets the table and no word of its design (`benchmarks/designs.py`). "False claims" is the
share of 1,000 tables with no effect in which p is under 0.05, whatever cautions come with it. Its
Monte Carlo standard error is 0.7 points. "Power" is the share of 1,000 tables with an effect in
which p is under 0.05, beside that of the right model when it is told the design: a random intercept
by REML with Satterthwaite's df, a test on the subjects' own slopes, least squares with the true
autocorrelation, trend and season, Cox's score test, or the weighted regression. For a label under a
trend or a season it takes HC3 errors, without which its own false claims are 10%. For a label cut
from random walks, Student's t of the changes has 10% false claims in a series and 7% in a panel, so
that statistic is judged against 20,000 tables of the design with no effect. For counts it is least
squares on their logs with the true covariance. A question or a refusal counts as no claim in both.
"CR2" is least squares with small-sample clustered errors when it is told the clusters, which is the
default that Statwright aims to reach unaided. It and the random intercept are written anew in the
benchmark, and on six tables their p-values matched `clubSandwich` and `lmerTest` to five digits.

The aim is at most 7% false claims and 80% of the right model's power. Every row meets the first.
Three rows with clusters match the power of CR2, but fall short of a random intercept's. A clustered
fit keeps the plain estimate, which weighs large units too much and takes few degrees of freedom
from a number that varies between few units.
"""
REPEATS = 1000


def regress(table, y, x, family=None):
    fit = sw.regress(table, f"{y} ~ {x}", family=family, challenge=False)
    return fit.tables["coefficients"][-1]["p_value"]


def compare(table, y, x):
    return sw.compare(table, y, by=x, challenge=False).p_value


def correlate(table, y, x):
    return sw.correlate(table, y, x, challenge=False).p_value


QUESTIONS = {
    "`regress`": (regress, "y", "x"),
    "`correlate`": (correlate, "y", "x"),
    "`compare` a number": (compare, "y", "arm"),
    "`compare` a label": (compare, "won", "arm"),
}
OF_DURATIONS = {"`regress`": (regress, "time", "x"), "`compare`": (compare, "time", "arm")}
OF_WALKS = QUESTIONS | {"`regress` a label": (regress, "won", "arm")}
OF_DESIGN = {
    "Random walks, 120 months": OF_WALKS,
    "A panel of 20 countries × 15 years": OF_WALKS,
    "Counts whose rate wanders": {"`regress`": (partial(regress, family="poisson"), "cases", "x")},
    "Unequal censoring": OF_DURATIONS,
}


def rejects(verb, table, y, x):
    try:
        p_value = verb(table, y, x)
    except sw.StatwrightError:
        return False
    return p_value is not None and p_value < 0.05


def shares(draw, effect, predictor, questions, repeats):
    """For each question, how often the verb, the right model and CR2 reject, on the same tables."""
    rng, counts = np.random.default_rng(1), np.zeros((len(questions), 3))
    for _ in range(repeats):
        drawn = draw(rng, effect, predictor)
        table = sw.read(drawn.rows.with_columns(pl.col(pl.String).cast(pl.Categorical)))
        for own, (verb, y, x) in zip(counts, questions.values(), strict=True):
            own[:2] += rejects(verb, table, y, x), bool(effect) and drawn.told_p(y, x) < 0.05
            own[2] += bool(effect) and drawn.units is not None and drawn.cr2_p(y, x) < 0.05
    return dict(zip(questions, counts / repeats, strict=True))


def studied(design, repeats=REPEATS):
    draw, *effects = DESIGNS[design]
    questions = OF_DESIGN.get(design, QUESTIONS)
    false, found = shares(draw, 0, "x", questions, repeats), {}
    for predictor, effect in zip(("x", "arm"), effects, strict=False):
        own = {name: one for name, one in questions.items() if one[2] == predictor}
        found |= shares(draw, effect, predictor, own, repeats)
    for name, (power, told, cr2) in found.items():
        figures = {"False claims": false[name][0], "Power": power, "Right model": told}
        shown = {heading: f"{share:.1%}" for heading, share in figures.items()}
        shown |= {"Ratio": f"{power / told:.0%}", "CR2": f"{cr2:.1%}" if cr2 else ""}
        yield {"Design": design, "Verb": name, **shown}


def run():
    return [row for design in DESIGNS for row in studied(design)]
