from datetime import date

import polars as pl

import statwright as sw
from contract import Case, on
from contract.cases_regression import changed

STEP = pl.col("subject").cast(pl.String).str.slice(1).cast(pl.Int64)
MONTHLY = {"day": pl.date(2022 + STEP // 12, STEP % 12 + 1, 1)}
LEDGER = {
    "day": pl.lit(date(2023, 1, 1))
    + pl.duration(days=STEP * 9 + pl.col("visit").cast(pl.String).str.len_chars())
}
CHANGE = ("relative_change", "growth", "slope_p_value", "n_breaks")
ERRORS = ("relative_error", "mase")

CASES = [
    Case("forecast", "", changed(on(sw.forecast, "x", time="day", ahead=3), **MONTHLY), ERRORS),
    Case(
        "forecast",
        "by group",
        changed(on(sw.forecast, "y", time="day", by="g", ahead=2), **MONTHLY),
        ERRORS[:1],
        ERRORS[:1],
    ),
    Case("trend", "sum", changed(on(sw.trend, "x", time="day", by="g"), **MONTHLY), CHANGE, CHANGE),
    Case(
        "trend",
        "mean",
        changed(on(sw.trend, "y", time="day", every="month", by="h", statistic="mean"), **LEDGER),
        CHANGE[:1],
    ),
]
