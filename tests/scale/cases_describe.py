import numpy as np
import polars as pl

import statwright as sw
from statwright.engine.series import from_codes
from statwright.table.column import Column

NUMBERS = ("spend", "before", "after", "visits", "refund")


def whole(result):
    """With the sentences and charts, which the plain comparison leaves out."""
    return {"json": result.to_dict(), "text": result.to_markdown()}


def with_many_groups(table):
    """One long group, and 59 short ones."""
    levels = tuple(f"shop {at:02}" for at in range(60))

    def shop(days):
        codes = days.cast(pl.Int64).to_numpy() % 80
        return from_codes(np.where(codes < 60, codes, 7), levels)

    return table.derive(Column("shop", "category", levels), "day", shop)


CASES = {
    "diff": lambda t, _: whole(sw.diff(t, sw.read(t, where="visits > 1"))),
    "pivot": lambda t, _: whole(sw.pivot(t, "spend", rows="region", columns="day:quarter")),
    "pivot_quantile": lambda t, _: sw.pivot(
        t, "spend", rows="region", quantile=0.9, where="visits > 1"
    ),
    "head": lambda t, _: sw.head(t, n=450),
    "crosstab": lambda t, _: sw.crosstab(t, "region", "member"),
    "crosstab_within": lambda t, _: sw.crosstab(t, "visits", "member", within="region"),
    "describe": lambda t, _: sw.describe(t),
    "describe_options": lambda t, _: sw.describe(
        t,
        quantile_type="halves",
        trim=0.25,
        percentiles=[0, 1, 33.3, 100],
        rank_of=[0, 50.1],
        frequencies=True,
        risk_free=1,
    ),
    "describe_by": lambda t, _: sw.describe(t, by="region", percentiles=[5], frequencies=True),
    "describe_by_many": lambda t, _: sw.describe(
        with_many_groups(t), "spend", "member", "remark", by="shop"
    ),
    "describe_by_two": lambda t, _: sw.describe(
        t, "spend", "bought", "remark", by=["region", "visits"]
    ),
    "pearson": lambda t, _: sw.correlate(t),
    "pearson_pair": lambda t, _: sw.correlate(t, "spend", "before"),
    "covariance": lambda t, _: sw.correlate(t, *NUMBERS, method="covariance"),
    "spearman": lambda t, _: sw.correlate(t, *NUMBERS, "day", method="spearman"),
    "spearman_pair": lambda t, _: sw.correlate(t, "spend", "after", method="spearman"),
    "audit": lambda t, _: whole(sw.audit(t)),
    "audit_checks": lambda t, _: whole(
        sw.audit(
            t,
            "visits",
            range={"spend": (50, None), "day": ("2022-06-01", None)},
            allowed={"region": ["east", "north"]},
            unique=[["order_id"], ["remark"], ["day", "region"]],
            require="after / visits > 5",
        )
    ),
    "report": lambda t, _: sw.report(t),
    "report_no_rows": lambda t, _: sw.report(t, rows=False),
    "missing": lambda t, _: sw.missing(t),
    "outliers": lambda t, _: sw.outliers(t, most=40),
    "outliers_iqr": lambda t, _: sw.outliers(t, "refund", method="iqr", most=40),
    "outliers_z_log": lambda t, _: sw.outliers(t, "spend", method="z", log=True),
    "outliers_percentile": lambda t, _: sw.outliers(t, "after", "spend", method="percentile"),
    **{
        f"plot_{kind}": lambda t, _, kind=kind: sw.plot(t, "spend", by="member", kind=kind)
        for kind in ("histogram", "density", "ecdf", "box", "dot", "qq")
    },
    "plot_dates": lambda t, _: sw.plot(t, "day"),
    "plot_line": lambda t, _: sw.plot(t, "day", "spend"),
    "plot_scatter": lambda t, _: sw.plot(t, "before", "spend", by="member"),
    "plot_bar": lambda t, _: sw.plot(t, "region", "spend", kind="bar"),
}
ON_SPARK = [
    *("head", "crosstab", "describe", "describe_by_many", "pearson", "spearman_pair"),
    *("describe_by_two", "audit_checks", "report", "pivot", "pivot_quantile", "diff"),
]
