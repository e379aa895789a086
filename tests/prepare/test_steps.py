"""Each step, against an answer worked out by hand unless another source is named."""
# ruff: noqa: E501

import os
from datetime import date, datetime

import numpy as np
import polars as pl
import pytest
from helpers import FIXTURES, assert_same, codes

import statwright as sw
from statwright.analysis.prepare.step import STEPS

R = sw.Recipe()
_ = None
SALES = {
    "shop": ["a", "b", "a", "a", "b"],
    "item": ["x", "x", "y", "x", "y"],
    "kg": [1, 2, 4, 8, _],
}
GAPS = {"a": [1, _, _, 4], "b": [1, 2, _, 4], "c": [1, 2, _, _]}
DAYS = {"d": [date(2024, 2, 29), date(2023, 1, 1), _]}
MONTHLY = {
    "m": [date(*month, 1) for month in [(2024, 2), (2023, 11), (2023, 12), (2023, 12), (2024, 1), (2024, 3), (2024, 2)]],
    "g": [*"aaabbcb"],
    "v": [4, 1, 2, 8, 16, _, 32],
}  # fmt: skip
PRICES = {"item": ["x", "x", "z"], "price": [5, 6, 7]}
LEFT = {"item": ["x", "y", _], "kg": [1, 2, 3]}
NINE = {"x": [4, 8, 15, 21, 21, 24, 25, 28, 34]}
FIVE = {"x": [1, 2, 3, 4, 100]}
SIZES = {"s": ["m", "s", "l", "m", "m", "s", _]}


def after(recipe, data):
    table = sw.read(data, as_written=True)
    return sw.clean(table, recipe=recipe).to_polars().to_dict(as_series=False)


def x(*values):
    return {"x": list(values)}


# The recipe, the table, and the columns that it should then have.
# fmt: off
CASES = [
    (R.period(every="quarter").period("d", every="week", start=True), DAYS, {"d_quarter": ["2024 Q1", "2023 Q1", _], "d_week": [date(2024, 2, 26), date(2022, 12, 26), _]}),
    (R.aggregate("m:quarter", {"v": "sum"}).lag("v_sum", along="m:quarter"), MONTHLY, {"m:quarter": ["2023 Q4", "2024 Q1"], "v_sum_lag1": [_, 11]}),
    (R.lag(["v", "m", "g"], along="m", by="g"), MONTHLY, {"v_lag1": [_, _, 1, _, 8, _, 16], "m_lag1": [_, _, date(2023, 11, 1), _, date(2023, 12, 1), _, date(2024, 1, 1)], "g_lag1": [_, _, "a", _, "b", _, "b"]}),
    (R.lag("v", along="m", by="g", periods=-2), MONTHLY, {"v_lead2": [_, _, 4, 32, _, _, _]}),
    (R.lag("v", along="m", by="g", every="row"), MONTHLY, {"v_lag1": [2, _, 1, _, 8, _, 16]}),
    (R.lag("x"), x(1.5, _, 3, 4), {"x_lag1": [_, 1.5, _, 3]}),
    (R.difference("v", along="m", by="g", periods=2), MONTHLY, {"v_change2": [2, _, _, _, _, _, 24]}),
    (R.difference("x", along="t", relative=True), {"t": [202311, 202312, 202401, 202402], "x": [0, 4, 5, 4]}, {"x_growth1": [_, _, 0.25, -0.2]}),
    (R.rolling("v", 2, along="m", by="g", statistic="sum"), MONTHLY, {"v_sum2": [_, _, 3, _, 24, _, 48]}),
    (R.rolling("v", 3, along="m", by="g", lag=1, at_least=1), MONTHLY, {"v_mean3_lag1": [1.5, _, 1.0, _, 8.0, _, 12.0]}),
    (R.rolling("x", 2, statistic="sum"), x(1e20, 1.5, 2.5, 1.25), {"x_sum2": [_, 1e20, 4.0, 3.75]}),
    (R.running("v", along="m", by=["g", "m:year"]), MONTHLY, {"v_running_sum": [4, 1, 3, 8, 16, _, 48], "m:year": _}),
    (R.running("kg", statistic="mean").running("shop", statistic="count").running("kg", by="shop", statistic="max"), SALES, {"kg_running_mean": [1.0, 1.5, 7 / 3, 3.75, _], "shop_running_count": [1, 2, 3, 4, 5], "kg_running_max": [1, 2, 4, 8, _]}),
    (R.share("kg", by="shop"), SALES, {"kg_share": [1 / 13, 1.0, 4 / 13, 8 / 13, _]}),
    (R.share("x"), x(1, 3, _), {"x_share": [0.25, 0.75, _]}),
    (R.select(["kg", "shop"]), SALES, {"kg": SALES["kg"], "shop": SALES["shop"], "item": _}),
    (R.reverse("x", limits=[1, 7]), x(1, 2, _, 5), x(7, 6, _, 3)),
    (R.order_levels("s", levels=["s", "m", "l"], ordinal=True).reverse("s").encode("s", method="ordinal"), SIZES, {"s": [2, 3, 1, 2, 2, 3, _]}),
    (R.filter("kg > 1").correct("kg", 3, value=4.5, was={"kg": 4, "shop": "a"}), SALES, {"kg": [2, 4.5, 8]}),
    (R.correct("kg", 5, value=16, was={"kg": ""}), SALES, {"kg": [1, 2, 4, 8, 16]}),
    (R.correct("shop", 2, value="c", was={"shop": "b"}), SALES, {"shop": ["a", "c", "a", "a", "b"]}),
    (R.correct("shop", 1, was={"shop": "a"}), SALES, {"shop": [_, "b", "a", "a", "b"]}),
    (R.correct("d", 3, value="2020-05-06", was={"d": ""}), DAYS, {"d": [*DAYS["d"][:2], date(2020, 5, 6)]}),
    (R.drop("kg"), SALES, {"kg": _, "shop": SALES["shop"]}),
    (R.rename({"a": "b", "b": "a"}), GAPS, {"a": GAPS["b"], "b": GAPS["a"]}),
    (R.filter("kg > 1 and shop = 'a'"), SALES, {"kg": [4, 8]}),
    (R.sort(["shop", "kg"], descending=["kg"]), SALES, {"kg": [8, 4, 1, 2, _]}),
    (R.sort("x"), x("b", "C", "a"), x("a", "b", "C")),
    (R.derive("y", "x / 2"), x(1, 4, _), {"y": [0.5, 2.0, _]}),
    (R.derive("y", "case when x = 0 then -1 else 6 / x end"), x(0, 3), {"y": [-1, 2]}),
    (R.derive("y", "1 / x", undefined="missing"), x(0, 4), {"y": [_, 0.25]}),
    (R.derive("y", "case when x > 1 then 'hi' else 'lo' end"), x(0, 4), {"y": ["lo", "hi"]}),
    (R.derive("y", "7"), x(0, 4), {"y": [7, 7]}),
    (R.deduplicate(), x(1, 2, 1, _, _), x(1, 2, _)),
    (R.deduplicate(), x(0.0, -0.0, 1.5), x(0.0, 1.5)),
    (R.deduplicate("shop", keep="last"), SALES, {"kg": [8, _]}),
    (R.deduplicate(["shop", "item"], keep="none"), SALES, {"kg": [2, 4, _]}),
    (R.deduplicate("a"), GAPS, GAPS),
    (R.convert("x", to="number"), x("007", "12"), x(7, 12)),
    (R.convert("x", to="number", decimal="comma", invalid="missing"),
     x("1,5", "1.5", "a", "b", "c"), x(1.5, _, _, _, _)),
    (R.convert("x", to="date", format="%d%m%Y"), x("01022024"), x(date(2024, 2, 1))),
    (R.convert("x", to="text"), x(1.0, 2.5), x("1", "2.5")),
    (R.stack([{"kg": [0.5], "new": ["n"]}], source="from"), LEFT,
     {"kg": [1.0, 2.0, 3.0, 0.5], "item": ["x", "y", _, _], "new": [_, _, _, "n"],
      "from": ["the input"] * 3 + ["the table"]}),
    (R.join(PRICES, on="item"), LEFT, {"kg": [1, 1, 2, 3], "price": [5, 6, _, _]}),
    (R.join(PRICES, on="item", how="inner"), LEFT, {"kg": [1, 1], "price": [5, 6]}),
    (R.join(PRICES, on="item", how="right"), LEFT, {"item": ["x", "x", "z"], "kg": [1, 1, _]}),
    (R.join(PRICES, on="item", how="full"), LEFT, {"item": ["x", "x", "y", _, "z"]}),
    (R.join(PRICES, on="item", how="semi"), LEFT, {"kg": [1], "price": _}),
    (R.join(PRICES, on="item", how="anti"), LEFT, {"kg": [2, 3]}),
    (R.join({"k": [2.0, _], "kg": [9, 8]}, on="x", to="k"), {"x": [2, _], "kg": [1, 2]},
     {"kg_right": [9, _], "k": _}),
    (R.pivot(names="item", values="kg", statistic="sum"), SALES,
     {"shop": ["a", "b"], "x": [9, 2], "y": [4, _]}),
    (R.pivot(names="item", values="kg", by="shop", statistic="count"), SALES, {"y": [1, 0]}),
    (R.unpivot(["a", "b"]), {"k": ["p", "q"], "a": [1, 2], "b": [0.5, _]},
     {"k": ["p", "p", "q", "q"], "name": ["a", "b", "a", "b"], "value": [1.0, 0.5, 2.0, _]}),
    (R.aggregate("shop", {"kg": ["sum", "median", "variance", "count", "last"], "item": "mode"}),
     SALES, {"n": [3, 2], "kg_sum": [13, 2], "kg_median": [4.0, 2.0], "kg_variance": [37 / 3, _],
             "kg_count": [3, 1], "kg_last": [8, 2], "item_mode": ["x", "x"]}),
    (R.aggregate(statistics={"kg": ["min", "max", "mean", "distinct"]}), SALES,
     {"n": [5], "kg_min": [1], "kg_max": [8], "kg_mean": [3.75], "kg_distinct": [4]}),
    (R.subtotals(["shop", "item"], {"kg": "sum"}, label="*"), SALES,
     {"shop": list("aaabbb*"), "item": list("xy*xy**"), "kg_sum": [9, 4, 13, 2, _, 2, 15]}),
    (R.subtotals(["shop", "item"], cube=True), SALES, {"n": [2, 1, 3, 1, 1, 2, 3, 2, 5]}),
    (R.trim(), x(" a \t b\u00a0", " "), x("a b", _)),
    (R.case(to="title"), x("new YORK", "New york"), x("New York", "New York")),
    (R.strip(), x("(a)*", "x -$1,200.5!", "a-b 2024-01", "?"), x("a", "x -1,200.5", "ab 2024-01", _)),
    (R.strip(characters="#-"), x("#a-1", "b!"), x("a1", "b!")),
    (R.ascii(), x("Zürich", "Straße", "Łódź"), x("Zurich", "Strasse", "Lodz")),
    (R.mojibake(), x("café".encode().decode("cp1252"), "Ørsted"), x("café", "Ørsted")),
    (R.split("x", into=["p", "q"], separator=","), x("a, b, c", "d", _),
     {"p": ["a", "d", _], "q": ["b, c", _, _]}),
    (R.extract("x", pattern=r"([A-Z])(\d+)", into=["p", "q"]), x("row B07", "none"),
     {"p": ["B", _], "q": ["07", _]}),
    (R.extract("x", pattern=r"\d+", into="p"), x("a12b"), {"p": ["12"]}),
    (R.recode("x", values={"a": "b", "b": "a"}), x("a", "b", "c", _), x("b", "a", "c", _)),
    (R.recode("x", values={1: 5, "5.0": 1}), x(1, 3, 5), x(5, 3, 1)),
    (R.recode("x", values={"yes": 1}, other=0), x("yes", "no", _), x(1, 0, _)),
    (R.group_levels(groups={"big": ["m", "l"]}), SIZES, {"s": ["big", "s", "big", "big", "big", "s", _]}),
    (R.group_levels(top=1, other="o"), SIZES, {"s": ["m", "o", "o", "m", "m", "o", _]}),
    (R.group_levels(min_count=2, other="o"), SIZES, {"s": ["m", "s", "o", "m", "m", "s", _]}),
    (R.order_levels(levels=["s", "m", "l"]).sort("s"), SIZES, {"s": [*"ssmmml", _]}),
    (R.order_levels(by="frequency").sort("s"), SIZES, {"s": [*"mmmssl", _]}),
    (R.mark_missing(codes=[-9, "?"]), {"x": [1, -9], "y": ["?", "a"]}, {"x": [1, _], "y": [_, "a"]}),
    (R.mark_missing("x", codes="inf", below=0), x(np.inf, -1.0, 0.0), x(_, _, 0.0)),
    (R.drop_missing(), GAPS, {"b": [1]}),
    (R.drop_missing(how="all"), GAPS, {"b": [1, 2, 4]}),
    (R.drop_missing(["a", "b"], over=0.5), GAPS, {"b": [1, 2, 4]}),
    (R.drop_missing(what="columns", over=0.25), GAPS, {"a": _, "b": GAPS["b"], "c": _}),
    (R.flag_missing(), SALES, {"kg_missing": [0, 0, 0, 0, 1], "shop_missing": _}),
    (R.impute("s", method="constant", value="?"), SIZES, {"s": [*"mslmms?"]}),
    (R.impute("x", method="constant", value=0.5), x(1, _), x(1.0, 0.5)),
    (R.impute("d", method="constant", value=date(2020, 1, 2)), DAYS, {"d": [*DAYS["d"][:2], date(2020, 1, 2)]}),
    (R.impute(method="mean"), SALES, {"kg": [1.0, 2.0, 4.0, 8.0, 3.75]}),
    (R.impute(method="median"), SALES, {"kg": [1, 2, 4, 8, 3]}),
    (R.order_levels(levels=[*"slm"], ordinal=True).impute("s", method="median"), SIZES, {"s": [*"mslmmsl"]}),
    (R.impute("x", method="median", by="g"), {"x": [date(2020, 1, d) for d in (3, 1, 2)] + [_], "g": [1] * 4},
     x(*[date(2020, 1, d) for d in (3, 1, 2, 2)])),
    (R.impute(method="mode"), SIZES, {"s": [*"mslmmsm"]}),
    (R.impute("kg", method="mean", by="shop"), SALES, {"kg": [1, 2, 4, 8, 2]}),
    (R.impute("kg", method="hotdeck", by="item"), SALES | {"item": [*"xxyxy"]}, {"kg": [1, 2, 4, 8, 4]}),
    (R.impute("x", method="interpolate"), x(_, 1, _, _, 7, _), x(_, 1, 3, 5, 7, _)),
    (R.impute("x", method="interpolate", along="t", by="g"),
     {"x": [10, _, 0, 50, _], "t": [10, 1, 0, 0, 5], "g": [*"aaabb"]}, x(10, 1, 0, 50, _)),
    (R.impute("s", method="previous"), SIZES, {"s": [*"mslmmss"]}),
    (R.impute("y", method="regression"), {"x": [1, 2, 3, 10], "y": [3, 5, 7, _]}, {"y": [3.0, 5.0, 7.0, 21.0]}),
    (R.impute("y", method="regression", using="g"), {"g": [*"aabbb"], "y": [1, 3, 10, 20, _]},
     {"y": [1.0, 3.0, 10.0, 20.0, 15.0]}),
    (R.reduce(components=1, drop=True), {"a": [2, 4, 6, _], "b": [10, 30, 50, 7]}, {"PC1": [-(2**0.5), 0, 2**0.5, _]}),
    (R.cluster(["x"], k=2), {"x": [1, 2, 3, 20, 21, _]}, {"cluster": [*"11122", _]}),
    (R.impute("s", method="knn", k=3), {"x": [1, 2, 3, 9, 10, 2.5], "s": [*"abbaa", _]}, {"s": [*"abbaab"]}),
    (R.outliers(action="cap", method="iqr"), FIVE, x(1, 2, 3, 4, 7)),
    (R.outliers(action="cap"), FIVE, x(1.0, 2.0, 3.0, 4.0, 3 + 3.5 * 1.4826)),
    (R.outliers(action="drop", method="z", threshold=1.5), FIVE, x(1, 2, 3, 4)),
    (R.outliers(action="cap", method="percentile", threshold=25), FIVE, x(2, 2, 3, 4, 4)),
    (R.outliers(action="missing", lower=2), FIVE, x(_, 2, 3, 4, 100)),
    # Han, Kamber and Pei's example of smoothing.
    (R.smooth(bins=3), NINE, x(*[9] * 3, *[22] * 3, *[29] * 3)),
    (R.smooth(bins=3, method="median"), NINE, x(*[8] * 3, *[21] * 3, *[28] * 3)),
    (R.smooth(bins=3, method="boundary"), NINE, x(4, 4, 15, 21, 21, 24, 25, 25, 34)),
    (R.smooth("y", method="regression", using="x"), {"x": [0, 1, 2, 3], "y": [0, 3, 0, _]},
     {"y": [1.0, 1.0, 1.0, _]}),
    (R.scale(), x(1, 2, 3, _), x(-1.0, 0.0, 1.0, _)),
    (R.scale(method="minmax", range=[-1, 1]), x(2, 3, 6), x(-1.0, -0.5, 1.0)),
    (R.scale(method="robust", suffix="_r"), FIVE, FIVE | {"x_r": [-1.0, -0.5, 0.0, 0.5, 48.5]}),
    (R.scale(method="decimal"), x(-986, 917), x(-0.986, 0.917)),
    (R.round(digits=2), x(1.005, -2.675, 0.124, 1e300), x(1.01, -2.68, 0.12, 1e300)),
    (R.round(digits=-1), x(25, -14), x(30, -10)),
    (R.transform_values(method="log", base=10, offset=1), x(0, 999, _), x(0, 3, _)),
    (R.transform_values(method="log", base=3), x(81), x(4.0)),
    (R.transform_values(method="sqrt"), x(0, 9), x(0, 3)),
    (R.transform_values(method="power", power=-2), x(-2, _), x(0.25, _)),
    (R.transform_values(method="boxcox", power=0), x(np.e), x(1.0)),
    (R.transform_values(method="yeojohnson", power=0.5), x(3, -3), x(2.0, -14 / 3)),
    (R.bin(bins=10), x(0, 0.3, 1, _), x("[0, 0.1)", "[0.3, 0.4)", "[0.9, 1]", _)),
    (R.bin(method="depth", bins=3, labels=[*"abc"]), NINE, x(*"aaabbbccc")),
    (R.bin(method="depth", bins=2), x(0, 0, 0, 0, 1, 2), x(*["[0, 1)"] * 4, "[1, 2]", "[1, 2]")),
    (R.bin(method="kmeans", bins=2), x(1, 2, 3, 11, 13), x(*["[1, 7)"] * 3, *["[7, 13]"] * 2)),
    (R.bin(edges=[0, 18, np.inf], closed="right"), x(0, 18, 19), x("[0, 18]", "[0, 18]", "(18, inf]")),
    (R.encode(), x("b", "a", _), {"x": _, "x_a": [0, 1, _], "x_b": [1, 0, _]}),
    (R.encode(method="dummy"), x("b", "a", "c"), {"x_a": _, "x_b": [1, 0, 0], "x_c": [0, 0, 1]}),
    (R.order_levels(levels=[*"sml"]).encode(method="ordinal"), SIZES, {"s": [2, 1, 3, 2, 2, 1, _]}),
    # The published check value of CRC-32 is that of 123456789: CBF43926.
    (R.encode("x", method="hash"), x("123456789", _), {"x_6": [1, _], "x_5": [0, _], "x_16": _}),
    (R.interact(["a", "b", "c"], degree=3), {"a": [2, _], "b": [3, 1], "c": [5, 1]},
     {"a_x_b": [6, _], "b_x_c": [15, 1], "a_x_b_x_c": [30, _]}),
    (R.interact(["item", "s"]), {"item": ["x", _], "s": ["m", "l"]}, {"item_x_s": ["x & m", _]}),
    (R.row_statistic(["a", "b", "c"], statistic="sum"), GAPS, {"row_sum": [3, _, _, _]}),
    (R.row_statistic(["a", "b", "c"], at_least=2), GAPS, {"row_mean": [1, 2, _, 4]}),
    (R.row_statistic(["a", "b"], statistic="sd"), {"a": [1], "b": [3]}, {"row_sd": [2**0.5]}),
    (R.row_statistic(["a", "b", "c"], statistic="n_missing"), GAPS, {"row_n_missing": [0, 1, 3, 1]}),
    # A degree of a great circle is 6371.0088 × π / 180 km, across the date line too.
    (R.distance(latitude="n", longitude="e", places={"pole": [90, 0], "line": [0, -179.5]}),
     {"n": [88, 0, _], "e": [40, 179.5, 1]},
     {"nearest": ["pole", "line", _], "nearest_km": [2 * 111.1950802335, 111.1950802335, _]}),
    (R.distance(latitude="n", longitude="e", file={"name": ["o"], "n": [0], "e": [0]}),
     {"n": [1], "e": [0]}, {"nearest_km": [111.1950802335]}),
    (R.date_parts(parts=["quarter", "week", "weekday", "day_of_year", "weekend", "hour"]), DAYS,
     {"d_quarter": [1, 1, _], "d_week": [9, 52, _], "d_weekday": [4, 7, _],
      "d_day_of_year": [60, 1, _], "d_weekend": [0, 1, _], "d_hour": [0, 0, _]}),
    (R.epoch(), x(datetime(1970, 1, 2, 0, 0, 1)), {"x_epoch": [86_401]}),
    (R.epoch(unit="hours"), x("1970-01-01T05:00:00+02:00"), {"x_epoch": [3]}),
    (R.date_difference("y", start="d", end="2024-03-01"), DAYS, {"y": [1, 425, _]}),
    (R.date_difference("y", start="d", end="2025-02-28", unit="years"), DAYS, {"y": [0, 2, _]}),
    (R.date_difference("y", start="2024-01-02", end="d", unit="months"), DAYS, {"y": [1, -12, _]}),
    (R.holiday(country="de", dates=["2024-02-28"]), DAYS, {"d_holiday": [0, 1, _]}),
    (R.holiday(dates=[date(2024, 2, 29)]), DAYS, {"d_holiday": [1, 0, _]}),
]

REFUSALS = [
    (R.lag("v", along="m"), MONTHLY, "rows 3 and 4 have the same month of m"),
    (R.lag("x", along="d"), {"d": [date(2024, 1, 2), date(2024, 1, 3), date(2024, 2, 20)], "x": [1, 2, 3]}, "not evenly spaced"),
    (R.reverse("x"), FIVE, "x needs the limits of its scale"),
    (R.reverse("x", limits=[1, 5]), FIVE, "x has 100 in row 5, which is outside the limits"),
    (R.correct("kg", 1, value="ten", was={"kg": 1}), SALES, 'kg is a number, so it cannot hold "ten"'),
    (R.select("kgs"), SALES, 'Step 1 (select): there is no column "kgs". Did you mean "kg"?'),
    (R.rename({"a": "b"}), GAPS, 'cannot be named "b"'),
    (R.drop("x"), x(1), "leaves no columns"),
    (R.filter("x + 1"), x(1), "must be a condition"),
    (R.filter("1 / x > 0"), x(1, 0), "the first is row 2"),
    (R.sort("x").derive("y", "x * x * x"), x(1e200, 1), "Step 2 (derive)"),
    (R.derive("y", "1e999"), x(1), "no finite value"),
    (R.derive("y", "(select 1)"), x(1), "no subquery"),
    (R.filter("x > 5").scale(), x(1), "left no rows"),
    (R.convert("x", to="number"), x("a", "b"), 'x has "a" in row 1 (and 1 more row like it)'),
    (R.join(PRICES, on="item", multiple="refuse"), LEFT, "matches several rows"),
    (R.join(PRICES, on="kg"), LEFT, 'in the table, there is no column "kg"'),
    (R.stack(x("1 lb", "2 lb")), x("1 kg", "2 kg"), "would mix the units kg and lb"),
    (R.pivot(names="item", values="kg"), SALES, "row 4, as does an earlier row"),
    (R.aggregate(statistics={"x": "sum"}), x(*[2**52] * 2100), "too large"),
    (R.subtotals("shop", label="a"), SALES, "label of the totals"),
    (R.recode("x", values={"a": 1}), x("a", "b"), "not recoded to a number"),
    (R.order_levels(levels=["s", "m"]), SIZES, 's has "l" in row 3'),
    (R.impute("kg", method="constant", value="none"), SALES, "kg is a number"),
    (R.impute("shop", method="mean"), SALES, "a number is needed"),
    (R.outliers(action="drop", method="iqr"), x(0, 0, 0, 0, 1), "one value"),
    (R.scale(), x(1.0, np.inf), "inf in row 2"),
    (R.sort("x").transform_values(method="log"), x(5, 0), "x has 0 in row 2"),
    (R.transform_values(method="power", power=0.5), x(-1), "not defined"),
    (R.transform_values(method="power", power=400), x(10), "too large"),
    (R.transform_values(method="boxcox"), x(2000, 2001, 2001, 2002, 2030), "all but equal"),
    (R.bin(edges=[0, 1]), x(2), "outside the edges"),
    (R.encode("x"), x(*range(2001)), "2,001 columns"),
    (R.interact(["x", "y"]), {"x": [1e200], "y": [1e200]}, "too large"),
    (R.holiday(country="US"), x(date(1500, 7, 4)), "the calendar runs from"),
]
# fmt: on


@pytest.mark.parametrize(
    ("recipe", "data", "wanted"), CASES, ids=lambda v: getattr(v, "steps", "") and v.steps[-1].do
)
def test_step(recipe, data, wanted):
    got = after(recipe, data)
    assert_same({name: got.get(name) for name in wanted}, wanted)


@pytest.mark.parametrize(
    ("recipe", "data"),
    [case[:2] for case in CASES if not {"file", "files"} & case[0].steps[0].given.keys()],
)
def test_both_stored_forms_give_the_same_table(recipe, data, tmp_path):
    table = sw.read(data, as_written=True)
    first = sw.clean(table, recipe=recipe, save=tmp_path / "r.json")
    assert sw.Recipe.load(recipe.save(tmp_path / "r.toml")).steps == recipe.steps
    assert sw.clean(table, recipe=tmp_path / "r.json").to_polars().equals(first.to_polars())
    assert str(first)
    assert sw.describe(first.table).n_rows == first.n_rows


def test_every_step_is_tested_and_chains():
    assert {step.do for recipe, *_ in CASES for step in recipe.steps} | {"embed"} == STEPS.keys()
    assert (
        STEPS.keys()
        == {getattr(method, "__name__", "") for method in vars(sw.Recipe).values()} & STEPS.keys()
    )


@pytest.mark.parametrize(("recipe", "data", "message"), REFUSALS, ids=[r[2] for r in REFUSALS])
def test_refusal(recipe, data, message):
    with pytest.raises(sw.StatwrightError) as caught:
        after(recipe, data)
    assert message in str(caught.value)


def test_a_correction_leaves_another_case_alone():
    result = sw.clean(SALES, recipe=R.correct("kg", 3, value=5, was={"kg": 4, "shop": "b"}))
    assert result.to_polars()["kg"].to_list() == SALES["kg"]
    assert "absent_value" in codes(result)


def test_a_join_reports_what_did_not_match_and_what_multiplied():
    result = sw.clean(LEFT, recipe=R.join(PRICES, on="item"))
    found = {finding.code: (finding.count, finding.rows) for finding in result.findings}
    assert found == {
        "unmatched_rows": (2, (2, 3)),
        "multiplied_rows": (1, (1,)),
        "unused_rows": (1, ()),
    }


def test_random_fills_follow_the_observed_values_and_a_hot_deck_keeps_one_donor():
    data = {"a": [1, 1, 1, 5] + [_] * 2000, "b": [10, 10, 10, 50] + [_] * 2000}
    apart, together = (pl.DataFrame(after(R.impute(method=m), data)) for m in ("random", "hotdeck"))
    assert (apart["a"] == 5).mean() == pytest.approx(0.25, abs=0.03)
    assert (apart["b"] == 10 * apart["a"]).mean() == pytest.approx(0.625, abs=0.04)
    assert (together["b"] == 10 * together["a"]).all()
    assert after(R.impute(method="random", seed=2), data) != apart.to_dict(as_series=False)


@pytest.mark.parametrize(("n", "gaps"), [(80, 0), (80, 0.3), (1500, 0.3)])
def test_neighbours_agree_with_scikit_learn(n, gaps):
    from sklearn.impute import KNNImputer

    rng = np.random.default_rng(1)
    values = rng.normal(size=(n, 4)) * [1, 100, 5, 2]
    values[rng.random((n, 4)) < gaps] = np.nan
    values[:10, 2] = np.nan
    values = values[~np.isnan(values).all(axis=1)]
    scale = np.nanstd(values, axis=0, ddof=1)
    wanted = KNNImputer(n_neighbors=4).fit_transform(values / scale) * scale
    got = after(R.impute(method="knn", k=4), dict(zip("abcd", values.T, strict=True)))
    np.testing.assert_allclose(np.array(list(got.values())).T, wanted)


def test_neighbours_fitted_by_an_earlier_release_give_the_rows_that_they_gave(tmp_path):
    rows = {"a": [1, 1, 1, 50, 60], "other": [5, _, _, 6, 7], "c": [_, 10, 10, 900, 1000]}
    stored = sw.Recipe.load(FIXTURES / "recipe-format-2-knn.json")
    assert stored.transform(rows)["c"][0] == 950
    assert sw.Recipe.load(stored.save(tmp_path / "again.json")).transform(rows)["c"][0] == 950
    assert after(R.impute("c", method="knn", k=2), rows)["c"][0] == 10


def test_a_row_counts_its_zeros_and_its_signs():
    recipe, rows = R, {"a": [0, -1, _, 2.5], "b": [0, -3, _, 0], "c": [-0.0, 4, _, _]}
    for statistic in ("n_zero", "n_negative", "n_positive"):
        recipe = recipe.row_statistic(list(rows), statistic=statistic, name=statistic)
    got = after(recipe.row_statistic(list(rows), statistic="n_zero", at_least=3), rows)
    assert (got["n_zero"], got["row_n_zero"]) == ([3, 0, 0, 1], [3, 0, _, _])
    assert (got["n_negative"], got["n_positive"]) == ([0, 2, 0, 0], [0, 1, 0, 1])


TEXTS = ["red apple pie", "green apple", "fast red car", "slow green car", "apple car", "pie pie"]


def test_embedding_agrees_with_scikit_learn(tmp_path):
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline

    peer = make_pipeline(TfidfVectorizer(), TruncatedSVD(2, algorithm="arpack")).fit(TEXTS)
    R.embed("x", dimensions=2).fit(x(*TEXTS)).save(tmp_path / "r.json")
    result = sw.clean(x("Red pie", "zebra", _), recipe=tmp_path / "r.json")
    got = result.to_polars()
    assert got[:2].to_numpy() == pytest.approx(peer.transform(["Red pie", "zebra"]))
    assert got.row(2) == (_, _)
    assert codes(result) == ["unseen_words"]


def test_sentence_model_pools_the_tokens_of_a_folder(tmp_path):
    """The model looks each word up in a table, so its mean vectors are known."""
    reason = "the embed extra, or onnx to build the model, is not installed"
    onnx, tokenizers, _runtime = (
        pytest.importorskip(name, reason=reason) for name in ("onnx", "tokenizers", "onnxruntime")
    )
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel({"?": 0, "a": 1, "b": 2}, "?"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    (tmp_path / "onnx").mkdir()
    graph = """<ir_version: 8, opset_import: ["": 13]> g (int64[B, T] input_ids) => (float[B, T, 2] y)
        <float[3, 2] table = {9, 9, 3, 0, 0, 4}> { y = Gather(table, input_ids) }"""
    onnx.save(onnx.parser.parse_model(graph), tmp_path / "onnx" / "model.onnx")
    got = after(R.embed("x", method="sentence", model=tmp_path), x("a b", "b", _))
    assert_same(got, {"x_1": [0.6, 0.0, _], "x_2": [0.8, 1.0, _]})


def test_the_manuals_sentence_model_at_its_commit(tmp_path):
    """Sentence-Transformers' quickstart gives these similarities for all-MiniLM-L6-v2."""
    if not os.environ.get("CI"):
        pytest.skip("this downloads a model of 90 MB, so it runs only with CI=true")
    texts = [
        "The weather is lovely today.",
        "It's so sunny outside!",
        "He drove to the stadium.",
        "word " * 253 + "end",
        "word " * 254 + "end",
    ]
    table = sw.read({"x": texts}, types={"x": "text"})
    recipe = R.embed("x", method="sentence", model="Xenova/all-MiniLM-L6-v2")
    result = sw.clean(table, recipe=recipe, save=tmp_path / "fit.json")
    vectors = result.table.to_polars().to_numpy()
    assert vectors[1:3] @ vectors[0] == pytest.approx([0.6660, 0.1046], abs=1e-3)
    assert [f.rows for f in result.findings if f.code == "text_cut"] == [(5,)]
    assert "751bff37182d3f1213fa05d7196b954e230abad9" in (tmp_path / "fit.json").read_text()
    replayed = sw.clean(table, recipe=tmp_path / "fit.json").table.to_polars().to_numpy()
    assert replayed == pytest.approx(vectors)
