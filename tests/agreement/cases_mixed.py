from helpers import published

import statwright as sw
from agreement import Check

TITLE = "Mixed models"
# R searches without gradients, or stops at a looser tolerance, and its df rest on differences.
SEARCHED, LAPLACE = 5e-5, 1e-4
SLOPES = "Reaction ~ Days + (Days | Subject)"
PACKAGES = {
    "lme4": "sleepstudy Dyestuff Dyestuff2 Penicillin Pastes cake VerbAgg grouseticks cbpp",
    "nlme": "Orthodont Oats Machines RatPupWeight Pixel",
    "mlmRev": "Early ScotsSec egsingle Contraception Mmmec",
    "MASS": "bacteria epil",
    "datasets": "ChickWeight",
    "plm": "Grunfeld",
}


def data(name):
    return published(next(p for p, names in PACKAGES.items() if name in names.split()), name)


def check(title, *formulas, tolerance=SEARCHED, then=lambda fit: fit, **options):
    """The title starts with the name of the data set."""

    def run():
        return then(sw.regress(data(title.split(":")[0]), *formulas, challenge=False, **options))

    return Check(title, run, tolerance)


def laplace(title, formula, **options):
    return check(title, formula, tolerance=LAPLACE, **options)


SEIZURES = "y ~ lbase + trt + V4 + (1 | subject)"
CHECKS = [
    check("sleepstudy: a random slope", SLOPES),
    check("sleepstudy: an uncorrelated slope", "Reaction ~ Days + (Days || Subject)"),
    check("Dyestuff: one grouping", "Yield ~ (1 | Batch)"),
    check("Dyestuff2: no variance", "Yield ~ (1 | Batch)"),
    check("Penicillin: crossed", "diameter ~ (1 | plate) + (1 | sample)"),
    check("Pastes: nested", "strength ~ (1 | batch/cask)"),
    check("cake: a split plot", "angle ~ recipe + temp + (1 | recipe:replicate)"),
    check("Orthodont: between and within", "distance ~ age * Sex + (age | Subject)"),
    check("Oats: three strata", "yield ~ nitro + Variety + (1 | Block/Variety)"),
    check("Machines: a category that varies", "score ~ Machine + (0 + Machine | Worker)"),
    check("ChickWeight: dropouts", "weight ~ Time * C(Diet) + (Time | Chick)"),
    check(
        "RatPupWeight: unbalanced and weighted",
        "weight ~ Treatment + sex + (1 | Litter)",
        weights="Lsize",
    ),
    check("Pixel: a nested slope", "pixel ~ day + day^2 + (day | Dog) + (1 | Dog:Side)"),
    check("Early: a correlation of -1", "cog ~ age * trt + (age | id)"),
    check(
        "Grunfeld: badly scaled", "inv ~ value + capital + year + (0 + value | firm) + (1 | year)"
    ),
    check("ScotsSec: partly crossed", "attain ~ verbal + sex + (1 | primary) + (1 | second)"),
    check("egsingle: slopes at two levels", "math ~ year + (year | childid) + (year | schoolid)"),
    check("RatPupWeight: tests of terms", "weight ~ Treatment + sex + Lsize + (1 | Litter)"),
    check("Oats: type II tests", "yield ~ C(nitro) * Variety + (1 | Block/Variety)"),
    check("sleepstudy: models compared", "Reaction ~ (1 | Subject)", SLOPES),
    check("sleepstudy: each unit", SLOPES),
    check(
        "sleepstudy: known and new units",
        SLOPES,
        then=lambda fit: fit.predict({"Days": [2, 7, 7], "Subject": [308, 372, 1]}),
    ),
    check("sleepstudy: intervals of the SDs", SLOPES),
    laplace("Contraception: logistic, with a slope", "use ~ age + urban + (urban | district)"),
    laplace("bacteria: logistic, in small units", "y ~ trt + week + (1 | ID)", event="y"),
    laplace("VerbAgg: logistic and crossed", "r2 ~ Anger + btype + (1 | id) + (1 | item)"),
    laplace("epil: Poisson", SEIZURES, family="poisson"),
    laplace("epil: negative binomial", SEIZURES, family="negbin"),
    laplace(
        "grouseticks: an effect for each row",
        "TICKS ~ C(YEAR) + cHEIGHT + (1 | BROOD) + (1 | INDEX) + (1 | LOCATION)",
        family="poisson",
    ),
    # glmer takes its errors from second differences of the likelihood itself.
    check(
        "Mmmec: rates",
        "deaths ~ uvb + (1 | region) + (1 | nation)",
        exposure="expected",
        tolerance=2e-3,
    ),
]
