import polars as pl

import statwright as sw
from scale import sales

LINEAR = "spend ~ before + visits * member + region"


def drawn(result):
    """The result with the points of its charts, which must not depend on the split either."""

    def charts(blocks):
        for block in blocks:
            yield from charts(block.blocks) if hasattr(block, "blocks") else [block]

    points = [
        [list(map(float, own)) for own in (layer.x, layer.y) if not isinstance(own[0], str)]
        for chart in charts(result.body)
        for layer in getattr(chart, "layers", ())
        if layer.x is not None and layer.y is not None and len(layer.x) and len(layer.y)
    ]
    findings = [(f.code, f.message, f.count, f.rows) for f in result.findings]
    return {"values": result.values, **result.tables, "findings": findings, "points": points}


def fit(*formulas, **options):
    return lambda t, _: drawn(sw.regress(t, *formulas, **options))


def predicted(model):
    """A model of the first rows, so that others lie outside its ranges."""

    def run(table, folder):
        result = sw.predict(model(sales().head(150)), table, output=folder / "out.parquet")
        written = pl.read_parquet(folder / "out.parquet").drop("day").rows()
        return drawn(result) | {"written": written}

    return run


def evaluated(actual, formula, **options):
    def run(table, _):
        model = sw.regress(sales().head(300), formula, challenge=False)
        return drawn(sw.evaluate(sw.predict(model, table).table, actual, **options))

    return run


def reduced(table, folder):
    result = sw.reduce(table, "spend", "before", "after", "visits", output=folder / "out.parquet")
    return drawn(result) | {"written": pl.read_parquet(folder / "out.parquet").drop("day").rows()}


REGIONS = [f"probability_{region}" for region in ("east", "north", "south", "west")]
CASES = {
    "regress": fit(LINEAR),
    "regress means": fit("bought ~ before + region", means="region", marginal=True),
    "regress rivals": fit(LINEAR, "spend ~ before", errors="classical"),
    "regress weighted": fit("spend ~ before + day", weights="visits"),
    "regress tied influence": fit("visits ~ member"),
    "regress few clusters": fit("spend ~ before + member", cluster="region"),
    "regress many clusters": fit(LINEAR, cluster="remark"),
    "regress survey": fit("spend ~ before + member", survey_weights="chance"),
    "regress survey in clusters": fit("region ~ before", survey_weights="chance", cluster="remark"),
    "regress ar1": fit("spend ~ before + member", ar1=True),
    "regress ml": fit("spend ~ after + member", missing="ml"),
    "regress logistic": fit("bought ~ before + region + member"),
    "regress poisson": fit("visits ~ spend + member", exposure="chance", cluster="day"),
    "regress negbin": fit("visits ~ member", family="negbin", exposure="chance"),
    "regress multinomial": fit("region ~ before", cluster="remark"),
    "regress ordinal": fit("visits ~ spend", family="ordinal"),
    "regress mixed": fit("spend ~ before + member + (1 | visits) + (1 | region)"),
    "regress nested": fit("spend ~ before + (1 | visits/member)", "spend ~ (1 | visits)"),
    "regress absorbed": fit(
        "spend ~ before + member", absorb=["visits", "region"], cluster="visits"
    ),
    "regress absorbed by row": fit("spend ~ before", absorb=["visits", "region", "member"]),
    "regress trials": fit("cbind(visits, 3) ~ before + member"),
    "correlate holding": lambda t, _: drawn(
        sw.correlate(t, "spend", "after", holding=["before", "region"], method="spearman")
    ),
    "scale": lambda t, _: drawn(sw.scale(t, "spend", "before", "after", reverse="after")),
    "predict units": predicted(
        lambda rows: sw.regress(rows, "spend ~ after + (1 | visits:member)", challenge=False)
    ),
    "predict": predicted(lambda rows: sw.regress(rows, "spend ~ after + region", challenge=False)),
    "predict learner": predicted(
        lambda rows: sw.learn(rows, target="bought", features=["spend", "region"], model="tree")
    ),
    "evaluate chances": lambda t, _: drawn(sw.evaluate(t, "bought", score="chance")),
    "evaluate tied and wild scores": lambda t, _: drawn(
        sw.evaluate(t, "bought", score="refund", threshold=2)
    ),
    "evaluate labels": lambda t, _: drawn(sw.evaluate(t, "bought", predicted="member")),
    "evaluate numbers": lambda t, _: drawn(sw.evaluate(t, "spend", predicted="after")),
    "evaluate classes": evaluated("region", "region ~ spend", score=REGIONS),
    "reduce": reduced,
    "reduce by default": lambda t, _: drawn(sw.reduce(t, rotation="varimax")),
    "learn": lambda t, _: drawn(sw.learn(t, target="bought", model="logistic", most_rows=300)),
}
ON_SPARK = [
    "regress",
    "regress absorbed",
    "regress mixed",
    "regress logistic",
    "predict",
    "evaluate chances",
    "reduce",
]
