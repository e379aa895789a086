import polars as pl
from helpers import FIXTURES, published

import statwright as sw
from agreement import Check

TITLE = "Regression with clusters and sampling weights"
# R's svyolr searches with numerical derivatives.
SEARCHED = 1e-4
DESIGNED = {
    "survey_weight": (pl.col("age") / 30) ** 3,
    "died": pl.col("status") - 1,
    "months": (pl.col("time") / 30).ceil(),
    "grade": pl.col("ph.ecog").clip(0, 2),
}
STAGED = {"stratum": pl.col("age") % 5, "psu": pl.col("time") % 4}
FRAMES = {
    "ChickWeight": lambda: published("datasets", "ChickWeight").with_columns(
        precision=1 / (1 + pl.col("Time")), Diet=pl.format("d{}", "Diet")
    ),
    "cbpp": lambda: published("lme4", "cbpp"),
    "epil": lambda: published("MASS", "epil"),
    "EmplUK": lambda: published("plm", "EmplUK"),
    "lung": lambda: published("survival", "cancer").with_columns(**DESIGNED).drop("inst", "status"),
}


def fit(title, formula, tolerance=1e-7, more=(), **options):
    """The title starts with the name of the data set."""

    def run():
        rows = FRAMES[title.split(":")[0]]().with_columns(**dict(more))
        return sw.regress(rows, formula, challenge=False, **options)

    return Check(title, run, tolerance)


GROWTH, CROSSED, JOBS = "weight ~ Time + Diet", "weight ~ Time * Diet", "log(emp) ~ log(wage)"
LOSS = "wt.loss ~ sex + meal.cal"
CHECKS = [
    fit("ChickWeight: evident clusters", GROWTH),
    fit("ChickWeight: a term", GROWTH),
    fit("ChickWeight: all terms", CROSSED),
    fit("ChickWeight: a term beside its interaction", CROSSED),
    fit("ChickWeight: a planned contrast", GROWTH, means=["Diet"], contrast=["0,1,1,-2"]),
    fit("ChickWeight: weighted", GROWTH, weights="precision"),
    fit("cbpp: trials", "incidence ~ C(period)", trials="size", cluster="herd"),
    fit("epil: counts", "y ~ trt + lbase", family="poisson", cluster="subject"),
    fit("EmplUK: two effects, clustered by one", JOBS, absorb=["firm", "year"], cluster="firm"),
    fit(
        "EmplUK: two effects, clustered by the smaller",
        JOBS,
        absorb=["firm", "year"],
        cluster="year",
    ),
    fit("EmplUK: clustered across the levels", JOBS, absorb=["year"], cluster="sector"),
    fit("lung: weights alone", LOSS),
    fit("lung: strata and units", LOSS, more=STAGED),
    fit("lung: a weighted test of all terms", LOSS, more=STAGED),
    fit("lung: weighted odds", "died ~ sex + wt.loss", more=STAGED),
    fit("lung: weighted counts", "months ~ sex + wt.loss", family="poisson"),
    fit("lung: weighted ranks", "grade ~ sex + wt.loss", SEARCHED, STAGED, family="ordinal"),
    fit("lung: weighted hazards", "Surv(months, died) ~ sex + wt.loss", more=STAGED),
    fit("lung: hazards with weights alone", "Surv(time, died) ~ sex + age"),
    Check(
        "A table from sample",
        lambda: sw.regress(FIXTURES / "survey-multistage.csv", "score ~ passed", challenge=False),
    ),
]
