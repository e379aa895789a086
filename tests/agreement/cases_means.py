import polars as pl
from helpers import published

import statwright as sw
from agreement import Check

TITLE = "Adjusted means"
# R's qtukey promises four digits, and its ptukey eight decimals.
TUKEY = 1e-4
PACKAGES = {
    "MASS": "anorexia quine Insurance birthwt housing",
    "carData": "Moore Womenlf",
    "datasets": "mtcars warpbreaks",
    "nlme": "RatPupWeight",
}


def check(title, formula, tolerance=TUKEY, errors="classical", **options):
    """The title starts with the name of the data set."""

    def run():
        name = title.split(":")[0]
        data = published(next(p for p, names in PACKAGES.items() if name in names.split()), name)
        if name == "housing":
            data = data.with_columns(pl.col("Sat").cast(pl.Enum(["Low", "Medium", "High"])))
        return sw.regress(data, formula, challenge=False, errors=errors, **options)

    return Check(title, run, tolerance)


ANCOVA, CROSSED = "Postwt ~ Treat + Prewt", "Postwt ~ Treat * Prewt"
ABSENCES, BIRTHS = "Days ~ Age * Lrn + Sex", "low ~ C(race) + lwt + smoke"
CHECKS = [
    check("anorexia: ANCOVA", ANCOVA, means="Treat"),
    check("anorexia: HC3 errors", ANCOVA, errors="hc3", means="Treat"),
    check(
        "anorexia: planned contrasts",
        ANCOVA,
        1e-9,
        means="Treat",
        contrast=["(CBT + FT) / 2 - Cont", "1,0,-1"],
    ),
    check("anorexia: parallel slopes", ANCOVA, 1e-9),
    check("anorexia: at a given weight", CROSSED, means="Treat", at={"Prewt": 90}),
    # Slopes are differences, here and in R.
    check("anorexia: each group's slope", CROSSED, 1e-6, marginal=True, within="Treat"),
    check(
        "Moore: unbalanced, simple effects",
        "conformity ~ fcategory * `partner.status`",
        means="fcategory",
        within="partner.status",
    ),
    check("quine: an empty cell", ABSENCES, means="Age"),
    check("quine: an empty cell, simple effects", ABSENCES, means="Age", within="Lrn"),
    check("mtcars: a number with two values", "mpg ~ C(cyl) * am + wt + wt^2", means="cyl"),
    check("warpbreaks: a logged outcome", "log(breaks) ~ wool * tension", means="tension"),
    check(
        "Insurance: rates",
        "Claims ~ Group + Age",
        exposure="Holders",
        means="Age",
        at={"Holders": 1},
    ),
    check("birthwt: logistic", BIRTHS, means="race"),
    check("birthwt: average effects", BIRTHS, 1e-6, marginal=True),
    check("Womenlf: multinomial", "partic ~ region + children + hincome", means="region"),
    check(
        "housing: ordinal", "Sat ~ Infl + Type", family="ordinal", counts_in="Freq", means="Infl"
    ),
    check(
        "RatPupWeight: mixed and unbalanced",
        "weight ~ Treatment * sex + (1 | Litter)",
        errors=None,
        means="Treatment",
    ),
]
