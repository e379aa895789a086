"""Lags and running figures, against pandas on a full calendar, and replayed on later rows."""

import re
from datetime import date, datetime
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from helpers import codes, in_batches
from polars.testing import assert_frame_equal

import statwright as sw

SERIES = {"along": "day", "by": "shop"}
RECIPE = (
    sw.Recipe()
    .lag("sales", periods=7, **SERIES)
    .difference("sales", **SERIES)
    .rolling("sales", 5, statistic="sd", lag=1, at_least=3, **SERIES)
    .running("sales", **SERIES)
)


def shops():
    """Three shops' days in no order, of which a fifth are absent."""
    rng, days = (
        np.random.default_rng(1),
        pl.date_range(date(2024, 1, 1), date(2024, 3, 10), eager=True),
    )
    table = pl.DataFrame({"shop": [*"abc"]}).join(days.alias("day").to_frame(), how="cross")
    return table.with_columns(sales=rng.lognormal(3, 1, len(table))).sample(
        fraction=0.8, shuffle=True, seed=2
    )


@pytest.mark.parametrize("hold", [sw.read, lambda table: in_batches(table, 40)])
def test_figures_go_by_the_calendar(hold):
    found = sw.clean(hold(shops()), recipe=RECIPE).to_polars().to_pandas()
    for _, own in found.groupby("shop", observed=True):
        full = own.set_index("day").sort_index().asfreq("D")
        sales, there = full["sales"], full["sales"].notna()
        wanted = {
            "sales_lag7": sales.shift(7),
            "sales_change1": sales.diff(),
            "sales_sd5_lag1": sales.rolling(5, 3).std().shift(),
            "sales_running_sum": sales.cumsum(),
        }
        for name, values in wanted.items():
            np.testing.assert_allclose(full[name][there], values[there], rtol=1e-9)


@pytest.mark.parametrize("hold", [sw.read, lambda table: in_batches(table, 20)])
def test_later_rows_go_on_from_the_fitted_ones(hold, tmp_path):
    ends = pl.when(pl.col("shop") == "a").then(date(2024, 2, 10)).otherwise(date(2024, 2, 25))
    is_later = shops().select(pl.col("day") > ends).to_series()
    sw.clean(shops().filter(~is_later), recipe=RECIPE, save=tmp_path / "r.json")
    whole = sw.clean(shops(), recipe=RECIPE).to_polars()
    later = sw.clean(hold(shops().filter(is_later)), recipe=tmp_path / "r.json")
    assert_frame_equal(later.to_polars(), whole.filter(is_later))
    assert "continued_series" in codes(later)
    again = sw.clean(shops(), recipe=tmp_path / "r.json")
    assert_frame_equal(again.to_polars(), whole)
    assert "continued_series" not in codes(again)


def test_a_replay_keeps_the_fitted_period():
    months = [date(2024, month, 1) for month in (1, 2, 3)]
    fitted = sw.Recipe().lag("x", along="m").fit({"m": months, "x": [1, 2, 3]})
    later = fitted.transform({"m": [date(2024, 4, 1), date(2024, 6, 1)], "x": [4, 6]})
    assert later["x_lag1"].to_list() == [3, None]


def test_a_running_sum_that_cannot_go_on_says_so():
    fitted = sw.Recipe().running("x", along="t").fit({"t": [1, 2, 3], "x": [1, 2, 3]})
    overlapping = sw.clean({"t": [3, 4], "x": [3, 4]}, recipe=fitted)
    assert [
        finding.severity for finding in overlapping.findings if finding.code == "continued_series"
    ] == ["caution"]


@pytest.mark.parametrize(
    "times",
    [
        [datetime(2024, 1, 1, hour) for hour in (1, 2, 3, 5)],
        [2020.0, 2020.083, 2020.167, 2020.333],
        [1990, 1995, 2000, 2010],
        ["2020 Q3", "2020 Q4", "2021 Q1", "2021 Q3"],
    ],
)
def test_any_even_times_serve(times):
    found = sw.clean({"t": times, "x": [1, 2, 3, 4]}, recipe=sw.Recipe().lag("x", along="t"))
    assert found.to_polars()["x_lag1"].to_list() == [None, 1, 2, None]


def test_monday_follows_friday_where_no_weekend_has_a_row():
    days = pl.date_range(date(2024, 1, 1), date(2024, 2, 29), eager=True)
    table = pl.DataFrame({"day": days.filter(days.dt.weekday() < 6)}).with_row_index("x")
    found = sw.clean(table, recipe=sw.Recipe().difference("x", along="day")).to_polars()
    assert found["x_change1"].to_list() == [None] + [1] * (len(table) - 1)


def test_the_manuals_recipe_gives_growth_on_the_year(write):
    docs = Path(__file__).parents[2] / "docs"
    (recipe,) = re.findall(r"(?s)```toml\n(.*?)```", (docs / "time.md").read_text("utf-8"))
    found = sw.clean(docs / "sales.csv", recipe=write(recipe, "r.toml")).to_polars()
    north = found.filter(region="North")
    sums = north["amount_sum"]
    assert north["amount_sum_growth12"][11:13].to_list() == [
        None,
        pytest.approx(sums[12] / sums[0] - 1),
    ]
