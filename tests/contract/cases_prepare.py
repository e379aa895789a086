from dataclasses import replace

import statwright as sw
from contract import Case

START = sw.Recipe()
RECIPES = {
    "scale": START.impute("x", method="median", by="h").scale(["x", "y"]),
    "transform": START.outliers("z", action="cap").transform_values("z", method="boxcox"),
    "bin": START.smooth("y", bins=4).bin("z", method="depth", bins=3).group_levels("h", top=1),
    "fill": START.impute("x", method="em", using=["y", "z"]).impute("g", method="knn", using="y"),
    "summaries": START.reduce(["x", "y", "z"]).cluster(["PC1", "h"], k=2).drop(["PC1", "PC2"]),
    "aggregate": START.subtotals(["g", "h"], {"x": ["mean", "sd"], "u": "mode"}),
}


def cleaned(recipe):
    """The result, with a description of its new table in place of what counts stored rows."""

    def run(data, **options):
        result = sw.clean(data, recipe=recipe, **options)
        described = sw.describe(result.table)
        values = {name: described.values[name] for name in ("n_rows", "n_columns")}
        return replace(result, values=values, tables=described.tables)

    return run


def survey(data, **options):
    return sw.describe(data, "x", "u", weights="z", strata="visit", cluster="h", **options)


CASES = [
    *(Case("clean", name, cleaned(recipe)) for name, recipe in RECIPES.items()),
    Case("sample", "", lambda data, **options: sw.sample(data, strata="h", n=12, **options)),
    Case("describe", "a survey", survey),
]
