from dataclasses import replace

import numpy as np
import polars as pl
from helpers import held_like

import statwright as sw
from contract import Case, example

TESTS = ("statistic", "p_value")


def model(*formulas, **settings):
    """The table of influence names rows by number, so it is tested apart."""

    def run(data, **options):
        fitted = sw.regress(data, *formulas, **settings, **options)
        return replace(fitted, tables={**fitted.tables, "influence": []})

    return run


def changed(run, **columns):
    """The method on a table with further columns, fed in batches if the given one is."""

    def on_changed(data, **options):
        table = sw.read(data)
        frame = table.to_polars().with_columns(**columns)

        return run(held_like(table, frame), **options)

    return on_changed


TIME = 3 * pl.col("subject").cast(pl.String).str.slice(1).cast(int) + pl.col("visit").cast(
    pl.String
).replace_strict({"first": 0, "second": 1, "third": 2})
SEPARATED = (
    pl.when(pl.col("h").cast(pl.String) == "p")
    .then(pl.lit("no"))
    .otherwise(pl.col("u").cast(pl.String))
)
COUNT = pl.col("subject").cast(pl.String).str.slice(2).cast(int)


def predicted(data, counts_in=None):
    """Each row gets one prediction, so a table of counts is written out first."""
    if counts_in:
        data = data[np.repeat(np.arange(len(data)), data[counts_in])]
    result = sw.predict(sw.regress(example(), "y ~ x + h", challenge=False), data)
    rows = [{**row, "row": None} for row in result.tables["predictions"]]
    return replace(result, tables={"predictions": sorted(rows, key=lambda r: r["predicted"] or 0)})


CASES = [
    Case("predict", "", predicted),
    Case("regress", "linear", model("y ~ x * g + h", "y ~ x"), ("r_squared", *TESTS), TESTS),
    Case("regress", "weighted", model("y ~ x + g", weights="z", errors="classical"), TESTS, TESTS),
    Case("regress", "clustered", model("log(z) ~ x + g", cluster="subject"), TESTS, TESTS),
    Case("regress", "survey", model("u ~ x + g", survey_weights="z"), TESTS, TESTS),
    Case("regress", "means", model("y ~ x + g * h", means="h", within="g", contrast="q - p")),
    Case("regress", "marginal", model("u ~ x + g", means="g", marginal=True)),
    Case("regress", "solved", model("y ~ x + g", solve_for="x", target=10.5)),
    Case(
        "regress",
        "ar1",
        changed(model("y ~ x + g", ar1=True, time="t"), t=TIME),
        ("autocorrelation",),
    ),
    Case("regress", "logistic", model("u ~ x + g"), ("deviance", *TESTS), TESTS),
    Case("regress", "firth", changed(model("u ~ x + h"), u=SEPARATED), ("deviance",)),
    Case("regress", "poisson", changed(model("k ~ x + g", exposure="z"), k=COUNT), TESTS, TESTS),
    Case(
        "regress", "negbin", changed(model("k ~ x + g", family="negbin"), k=COUNT**2), TESTS, TESTS
    ),
    Case("regress", "multinomial", model("h ~ x + g", cluster="subject"), TESTS, TESTS),
    Case(
        "regress",
        "ordinal",
        changed(model("k ~ x + g", family="ordinal"), k=COUNT // 3),
        TESTS,
        TESTS,
    ),
    Case("regress", "mixed", model("y ~ x + (1 | subject) + (1 | visit)"), ("icc", *TESTS)),
    Case(
        "regress",
        "laplace",
        changed(model("k ~ x + g + (1 | subject)", family="poisson"), k=COUNT + TIME % 3),
        TESTS,
        TESTS,
    ),
    Case(
        "regress",
        "trials",
        changed(model("k ~ x + g", trials="m"), k=COUNT, m=COUNT + 1 + TIME % 7),
        ("deviance", *TESTS),
        TESTS,
    ),
    Case(
        "regress",
        "absorbed",
        model("y ~ x + g", absorb=["subject", "visit"], weights="z"),
        ("within_r_squared", *TESTS),
        TESTS,
    ),
    Case("regress", "fiml", model("y ~ x + z + g", missing="ml", structure=False), TESTS, TESTS),
    Case("regress", "pmm", model("y ~ x + g", missing="impute", imputations=4), TESTS),
    Case(
        "regress",
        "normal",
        model("u ~ x + y", missing="impute", imputations=4, imputer="normal"),
        TESTS,
    ),
    Case(
        "regress",
        "joint",
        model("y ~ x + h", missing="impute", imputations=4, imputer="joint"),
        TESTS,
    ),
    Case("regress", "delta", model("x ~ y", missing="impute", imputations=2, delta="x")),
    Case("missing", "", sw.missing, TESTS, TESTS),
]
