from helpers import FIXTURES

import statwright as sw
from agreement import Check

TITLE = "Estimates from samples"
STAGED = FIXTURES / "survey-multistage.csv"


def on(kind, column="score", **options):
    return lambda: sw.describe(FIXTURES / f"survey-{kind}.csv", column, **options)


def filtered():
    return sw.describe(sw.clean(STAGED, recipe=sw.Recipe().filter("score > 58")).table, "score")


CHECKS = [
    Check("simple sample", on("simple")),
    Check("with replacement", on("replaced")),
    Check("stratified sample", on("stratified")),
    Check("cluster sample", on("cluster")),
    Check("three stages within strata", on("multistage")),
    Check("a domain", on("multistage", by="passed")),
    Check("a filtered sample", filtered),
    Check("a share", on("multistage", "passed", level=0.9)),
    Check(
        "a design that the user names",
        on("multistage", weights="design_weight", strata="region", cluster="school"),
    ),
    Check("a stratum of one unit", on("stratified", weights="design_weight", strata="school")),
]
