from dataclasses import replace
from functools import partial

import statwright as sw
from contract import Case


def on(verb, *columns, **fixed):
    return lambda data, **options: verb(data, *columns, **fixed, **options)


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
    Case("describe", partial(sw.describe, frequencies=True), unitless=("n_duplicate_rows",)),
    Case("describe by", on(sw.describe, "x", "h", by="g", percentiles=[5, 33], rank_of=[10])),
    Case("crosstab", on(sw.crosstab, "g", "h"), symmetric=("cramers_v", "n")),
    Case("crosstab within", on(sw.crosstab, "g", "h", within="u"), symmetric=("cramers_v",)),
    *(
        Case(method, on(sw.correlate, "x", "y", method=method), ("estimate", "conf_low", *TESTED))
        for method in ("pearson", "spearman", "kendall")
    ),
    Case("covariance", on(sw.correlate, "x", "y", method="covariance"), unitless=TESTED),
    Case("correlate all", partial(sw.correlate, method="spearman")),
    *(Case(kind, on(sw.plot, *columns, kind=kind, by="g")) for kind, columns in PLOTS.items()),
    Case("pareto", on(sw.plot, "h", "z", kind="pareto")),
    Case("heatmap", on(sw.plot, kind="heatmap")),
    Case("report", without_opening, unitless=("n_pairs",)),
    Case("report to share", partial(without_opening, rows=False)),
    Case("report on a target", on_target, unitless=("n_tried", "n_supported")),
]
