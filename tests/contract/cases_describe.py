from dataclasses import replace
from functools import partial

import statwright as sw
from contract import Case, on

FORMAL = ("checksums", "commands", "highlights")


def on_target(data, **options):
    """Without what tells one form of a table from another: rows that repeat are news."""
    result = sw.report(data, target="y", predict=False, **options)
    tables = {k: v for k, v in result.tables.items() if k not in FORMAL}
    return replace(result, values={**result.values, "methods": ""}, tables=tables)


def without_opening(data, **options):
    """The opening rightly warns of repeated rows when they are written out, but not of counts."""
    result = sw.report(data, **options)
    return replace(result, tables={**result.tables, "highlights": []})


def head(data, **options):
    """All the rows, in an order of their own."""
    result = sw.head(data, n=1000, **options)
    return replace(result, tables={**result.tables, "rows": sorted(result.tables["rows"], key=str)})


TESTED = ("p_value", "n")
PLOTS = {
    "histogram": ("x",),
    "density": ("x",),
    "ecdf": ("x",),
    "box": ("x",),
    "dot": ("x",),
    "qq": ("x",),
    "bar": ("h", "x"),
    "pie": ("h",),
    "line": ("y", "x"),
    "scatter": ("x", "y"),
    "pairs": ("x", "y", "z"),
}

CASES = [
    Case("pivot", "sum", on(sw.pivot, "x", rows="g", columns="h"), ("n",), ("total",)),
    Case(
        "pivot",
        "median",
        on(sw.pivot, "y", rows=["g", "u"], statistic="median"),
        ("n",),
        ("total",),
    ),
    Case("head", "", head),
    Case("describe", "", partial(sw.describe, frequencies=True), unitless=("n_duplicate_rows",)),
    Case("describe", "by", on(sw.describe, "x", "h", by="g", percentiles=[5, 33], rank_of=[10])),
    Case("describe", "by two", on(sw.describe, "x", "u", by=["g", "h"], percentiles=[90])),
    Case("crosstab", "of three", on(sw.crosstab, ["g", "u"], "h"), symmetric=("cramers_v", "n")),
    Case("crosstab", "", on(sw.crosstab, "g", "h"), symmetric=("cramers_v", "n")),
    Case("crosstab", "within", on(sw.crosstab, "g", "h", within="u"), symmetric=("cramers_v",)),
    *(
        Case(
            "correlate",
            method,
            on(sw.correlate, "x", "y", method=method),
            ("estimate", "conf_low", *TESTED),
        )
        for method in ("pearson", "spearman", "kendall")
    ),
    Case(
        "correlate", "covariance", on(sw.correlate, "x", "y", method="covariance"), unitless=TESTED
    ),
    *(
        Case(
            "correlate",
            f"partial {method}",
            on(sw.correlate, "x", "y", method=method, holding=["z", "g"]),
            ("estimate", "conf_low", *TESTED),
            ("estimate",),
        )
        for method in ("pearson", "spearman")
    ),
    Case("correlate", "all", partial(sw.correlate, method="spearman")),
    *(
        Case("plot", kind, on(sw.plot, *columns, kind=kind, by="g"))
        for kind, columns in PLOTS.items()
    ),
    Case("plot", "box by two", on(sw.plot, "x", kind="box", by=["g", "h"])),
    Case("plot", "pareto", on(sw.plot, "h", "z", kind="pareto")),
    Case("plot", "heatmap", on(sw.plot, kind="heatmap")),
    Case("report", "", without_opening, unitless=("n_pairs",)),
    Case("report", "to share", partial(without_opening, rows=False)),
    Case("report", "on a target", on_target, unitless=("n_tried", "n_supported")),
]
