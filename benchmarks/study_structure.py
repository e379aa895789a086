"""Whether the default answer is right on tables whose rows are not independent."""

import numpy as np
from designs import DESIGNS

import statwright as sw

TITLE = "Clusters, series, censoring and weights"
METHOD = """
Each verb gets the table and no word of its design (`benchmarks/designs.py`). "False claims" is the
share of 1,000 tables with no effect in which p is under 0.05, whatever cautions come with it. Its
Monte Carlo standard error is 0.7 points. "Power" is the share of 1,000 tables with an effect in
which p is under 0.05, beside that of the right model when it is told the design: a test on the
units' means or slopes, least squares with the true autocorrelation, trend and season, Cox's score
test, or the weighted regression. A question or a refusal counts as no claim in both.
"""
REPEATS = 1000


def regress(table, y, x):
    fit = sw.regress(table, f"{y} ~ {x}", challenge=False)
    return next(row["p_value"] for row in fit.tables["coefficients"] if row["term"] == x)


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


def rejects(verb, rows, y, x):
    try:
        p_value = verb(sw.read(rows), y, x)
    except sw.StatwrightError:
        return False
    return p_value is not None and p_value < 0.05


def studied(design, question, repeats=REPEATS):
    draw, of_x, of_arm = DESIGNS[design]
    verb, y, x = questions_of(design)[question]
    rng = np.random.default_rng(1)
    false = np.mean([rejects(verb, draw(rng, 0, x).rows, y, x) for _ in range(repeats)])
    drawn = [draw(rng, of_x if x == "x" else of_arm, x) for _ in range(repeats)]
    power = np.mean([rejects(verb, one.rows, y, x) for one in drawn])
    told = np.mean([one.told_p(y, x) < 0.05 for one in drawn])
    shares = {"False claims": false, "Power": power, "Right model": told}
    shown = {name: f"{share:.1%}" for name, share in shares.items()}
    return {"Design": design, "Verb": question, **shown, "Ratio": f"{power / told:.0%}"}


def questions_of(design):
    return OF_DURATIONS if "censoring" in design else QUESTIONS


def run():
    cells = [(design, question) for design in DESIGNS for question in questions_of(design)]
    return [studied(*cell) for cell in cells]
