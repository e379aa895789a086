import polars as pl

import statwright as sw
from statwright.analysis.prepare.schema import plain

R = sw.Recipe()
NUMBERS = ["spend", "after"]
REGIONS = {"region": ["east", "east", "north", "moon", None], "tax": [0.1, 0.2, 0.3, 0.4, 0.5]}
STATISTICS = {
    "spend": ["count", "sum", "mean", "sd", "median", "min", "last"],
    "visits": ["sum", "mode", "distinct"],
}


def written(result, path):
    frame = pl.read_parquet(path)
    document = result.to_dict()
    return {
        **{key: document[key] for key in ("conclusion", "values", "tables", "findings")},
        "table": [result.table.columns, result.table.engine.count_gaps(result.table.names())],
        "schema": str(frame.schema),
        "rows": frame.to_dict(as_series=False),
    }


def cleaned(recipe):
    def case(table, folder):
        result = sw.clean(table, recipe=recipe, output=folder / "out.parquet")
        return written(result, folder / "out.parquet") | {"fit": plain(result.recipe.fitted)}

    return case


def sampled(**design):
    def case(table, folder):
        path = folder / "out.parquet"
        return written(sw.sample(table, **design, seed=3, output=path), path)

    return case


def draft(table, folder):
    sw.clean(table, draft=folder / "draft.toml")
    return (folder / "draft.toml").read_text()


CASES = {
    "clean": cleaned(None),
    "clean draft": draft,
    "clean learning": cleaned(
        R.filter("before > 30")
        .impute(NUMBERS, method="median")
        .outliers("spend", action="cap")
        .transform_values("chance", method="boxcox")
        .scale("before", method="robust")
        .bin("after", method="kmeans", bins=4)
        .smooth("spend", method="median")
        .group_levels("region", top=2)
        .encode("region")
    ),
    "clean fills": cleaned(
        R.impute("spend", method="interpolate", by="member", along="day")
        .impute("after", method="em", using=["before", "member"])
        .impute("region", method="hotdeck", by="visits")
    ),
    "clean moving": cleaned(
        R.deduplicate(["day", "member"], keep="last")
        .join(REGIONS, on="region", how="full")
        .sort(["member", "remark"], descending=["remark"])
    ),
    "clean aggregate": cleaned(R.aggregate("region", STATISTICS)),
    "sample": sampled(fraction=0.5),
    "sample with replacement": sampled(strata="region", n=4000, replace=True),
    "sample in stages": sampled(strata="member", cluster="day", clusters=300, per_cluster=1),
    "sample split": sampled(test=0.25, strata="region"),
}
ON_SPARK = ["clean moving", "sample split"]
