from dataclasses import fields

import polars as pl
from helpers import held_like

import statwright as sw
from contract import Case

TESTS = ("statistic", "p_value")


def model(*formulas, **settings):
    """The table of influence names rows by number, so it is tested apart."""

    def run(data, **options):
        fitted = sw.regress(data, *formulas, **settings, **options)
        parts = {field.name: getattr(fitted, field.name) for field in fields(sw.Result)}
        return sw.Result(**parts | {"tables": {**fitted.tables, "influence": []}})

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

CASES = [
    Case("linear", model("y ~ x * g + h", "y ~ x"), ("r_squared", *TESTS), TESTS),
    Case("weighted", model("y ~ x + g", weights="z", errors="classical"), TESTS, TESTS),
    Case("clustered", model("log(z) ~ x + g", cluster="subject"), TESTS, TESTS),
    Case("solved", model("y ~ x + g", solve_for="x", target=10.5)),
    Case("ar1", changed(model("y ~ x + g", ar1=True, time="t"), t=TIME), ("autocorrelation",)),
    Case("logistic", model("u ~ x + g"), ("deviance", *TESTS), TESTS),
    Case("firth", changed(model("u ~ x + h"), u=SEPARATED), ("deviance",)),
    Case("poisson", changed(model("k ~ x + g", exposure="z"), k=COUNT), TESTS, TESTS),
    Case("multinomial", model("h ~ x + g", cluster="subject"), TESTS, TESTS),
    Case("ordinal", changed(model("k ~ x + g", family="ordinal"), k=COUNT // 3), TESTS, TESTS),
    Case("fiml", model("y ~ x + z + g", missing="ml"), TESTS, TESTS),
    Case("pmm", model("y ~ x + g", missing="impute", imputations=4), TESTS),
    Case("normal", model("u ~ x + y", missing="impute", imputations=4, imputer="normal"), TESTS),
    Case("joint", model("y ~ x + h", missing="impute", imputations=4, imputer="joint"), TESTS),
    Case("delta", model("x ~ y", missing="impute", imputations=2, delta="x")),
    Case("missing", sw.missing, TESTS, TESTS),
]
