"""Expected values come from R's HoltWinters, least squares by hand, and series with a known law."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from helpers import assert_same_numbers, codes, in_batches, published

import statwright as sw
from statwright.numerics.series.backtest import backtested_forecasts
from statwright.numerics.series.forecasting import forecasts
from statwright.numerics.series.smoothing import Smoothed, SmoothingGrid


def dates(first, count, step):
    return pl.date_range(date.fromisoformat(first), date(2060, 1, 1), step, eager=True)[:count]


def column(result, name):
    return [row[name] for row in result.tables["forecast"]]


def test_smoothing_agrees_with_r():
    """In R, with x <- as.numeric(Nile)[1:30], the least SSE that optim finds over the start of
    HoltWinters(c(0, 0, x), alpha = 0.3, beta = 0.1, gamma = FALSE, l.start = , b.start = ).
    """
    nile = published("datasets", "Nile")["value"].cast(pl.Float64).to_numpy()
    grid = SmoothingGrid(*(np.array([one]) for one in ("slope", 0.3, 0.03, 1.0, 4)))
    found = Smoothed.of([nile[:60], nile[:30]], grid)
    wanted = [785624.3, 974.7142, -12.59124]
    assert [found.squares[1, 0], found.levels[1, 0], found.slopes[1, 0]] == pytest.approx(
        wanted, rel=1e-5
    )


def test_the_airline_passengers_of_1960_are_foreseen():
    table = published("datasets", "AirPassengers")
    found, outcomes = (
        sw.forecast(table.head(132), "value", ahead=12),
        table["value"].to_numpy()[132:],
    )
    assert np.mean(np.abs(column(found, "estimate") / outcomes - 1)) < 0.05
    assert (
        np.mean(
            (column(found, "predicted_low") <= outcomes)
            & (outcomes <= column(found, "predicted_high"))
        )
        > 0.9
    )
    assert found.relative_error < 1


def test_a_line_with_a_season_goes_on():
    step = np.arange(54)
    values = step - 20 + np.tile([3.0, -1, 0, -2], 14)[:54]
    found = sw.forecast({"q": dates("2010-01-01", 48, "3mo"), "v": values[:48]}, "v", ahead=6)
    assert column(found, "estimate") == pytest.approx(values[48:], abs=1e-6)


@pytest.mark.parametrize("law", ["white", "walk"])
def test_limits_hold_about_their_share(law):
    noise = np.random.default_rng(1).normal(size=(150, 54))
    series = 100 + (noise.cumsum(axis=1) if law == "walk" else noise)
    found = backtested_forecasts(list(series[:, :48]), [], 6, 0.95)
    held = [
        (one.lows <= y) & (y <= one.highs) for one, y in zip(found, series[:, 48:], strict=True)
    ]
    assert 0.92 < np.mean(held) < 0.985


def test_limits_allow_for_a_short_trend_that_changes_its_pace():
    rng = np.random.default_rng(1)
    paces = 0.08 + rng.normal(0, 0.015, (150, 21)).cumsum(axis=1) + rng.normal(0, 0.04, (150, 21))
    series = 100 * np.exp(paces.cumsum(axis=1))
    found = backtested_forecasts(list(series[:, :15]), [], 6, 0.95)
    outcomes = zip(found, series[:, 15:], strict=True)
    assert np.mean([(one.lows <= y) & (y <= one.highs) for one, y in outcomes]) > 0.88


def test_a_backtest_sees_only_its_own_past():
    history = 50 + np.random.default_rng(2).normal(size=40).cumsum()
    (found,) = backtested_forecasts([history], [4], 1, 0.95)
    (alone,), *_ = forecasts([history[:-1]], [4], 1)
    assert found.backtest.errors[0] == pytest.approx(history[-1] - alone)
    assert found.backtest.naive_errors[0] == pytest.approx(history[-1] - history[-5])


def test_it_says_when_the_naive_forecast_does_as_well():
    values = np.tile(np.random.default_rng(3).uniform(10, 90, 12), 2)[:22]
    found = sw.forecast({"m": dates("2020-01-01", 22, "1mo"), "v": values}, "v", ahead=3)
    assert "no_better_than_baseline" in codes(found)
    assert "no better than repeating the last year" in found.conclusion


@pytest.mark.parametrize(
    ("times", "coming"),
    [
        (dates("2020-01-01", 13, "1mo").dt.month_end(), ["2021-02-28", "2021-03-31"]),
        (dates("2020-02-15", 8, "3mo"), ["2022-02-15", "2022-05-15"]),
        (dates("2024-01-05", 9, "2w"), ["2024-05-10", "2024-05-24"]),
        (dates("2024-01-01", 39, "1d").filter(np.arange(39) % 7 < 5), ["2024-02-09", "2024-02-12"]),
        (
            [date(2023, month, 1 + month * 11 % 27) for month in range(1, 10)],
            ["2023-10-13", "2023-11-13"],
        ),
        ([1990, 1995, 2000, 2005], [2010, 2015]),
        (["2020 Q2", "2020 Q3", "2020 Q4"], ["2021-01-01", "2021-04-01"]),
        (["FY2019", "FY2020", "FY2021"], ["FY2022", "FY2023"]),
        ([10, 20, 30, 50], [60, 70]),
        (["Week 8", "Week 9", "Week 10"], ["Week 11", "Week 12"]),
    ],
)
def test_the_times_go_on_as_the_table_has_them(times, coming):
    table = {"t": times, "v": np.arange(len(times)) % 3 + 1.5}
    assert column(sw.forecast(table, "v", time="t", ahead=2), "time") == coming


def test_an_unfinished_month_is_forecast_and_not_fitted():
    days = dates("2021-01-01", 365 * 2 + 10, "1d")
    found = sw.forecast(
        {"day": days, "sales": np.full(len(days), 2.0)}, "sales", every="month", ahead=2
    )
    assert column(found, "time") == ["2023-01-01", "2023-02-01"]
    assert column(found, "estimate") == pytest.approx([62, 56])
    assert "partial_period" in codes(found)


def test_rare_amounts_get_no_negative_limit_and_shares_none_above_one():
    counts = np.random.default_rng(4).poisson(0.4, 60)
    found = sw.forecast({"m": dates("2020-01-01", 60, "1mo"), "sold": counts}, "sold")
    assert min(column(found, "predicted_low")) == 0 < min(column(found, "estimate"))
    assert "many_zeros" in codes(found)
    once = {"m": dates("2020-01-01", 36, "1mo"), "sold": np.arange(36) // 30 * (np.arange(36) < 31)}
    assert min(column(sw.forecast(once, "sold"), "predicted_high")) > 0
    table = {"year": np.repeat(range(2015, 2021), 4), "paid": ["yes"] * 21 + ["no", "yes", "yes"]}
    assert max(column(sw.forecast(table, "paid"), "predicted_high")) == 1


def test_gaps_and_a_spike_hardly_move_the_forecast():
    step = np.arange(60)
    values = 100 + 30 * np.sin(step * np.pi / 6) + np.random.default_rng(5).normal(size=60)
    spoilt = np.where(np.isin(step, [14, 39, 40, 51]), np.nan, values + 900 * (step == 55))
    clean, found = (
        sw.forecast({"m": dates("2020-01-01", 60, "1mo"), "v": v}, "v") for v in (values, spoilt)
    )
    assert column(found, "estimate") == pytest.approx(column(clean, "estimate"), rel=0.05)
    assert "empty_periods" in codes(found)


def test_each_group_is_forecast_as_if_alone_and_a_short_one_is_named(tmp_path):
    rng, spans = np.random.default_rng(6), {"a": (0, 40), "b": (10, 36), "c": (38, 40)}
    months = dates("2020-01-01", 40, "1mo")
    table = pl.concat(
        pl.DataFrame({"m": months[start:end], "g": name, "v": rng.lognormal(3, 0.2, end - start)})
        for name, (start, end) in spans.items()
    )
    found = sw.forecast(table, "v", by="g", ahead=2, output=tmp_path / "f.csv")
    alone = sw.forecast(table.filter(g="b"), "v", ahead=2)
    assert column(found, "group") == ["a", "a", "b", "b"]
    assert column(found, "time")[2:] == column(alone, "time")
    assert column(found, "predicted_high")[2:] == pytest.approx(column(alone, "predicted_high"))
    assert any(finding.message.startswith("c has fewer than 3") for finding in found.findings)
    assert pl.read_csv(tmp_path / "f.csv")["estimate"].to_list() == pytest.approx(
        column(found, "estimate")
    )


def test_a_product_is_not_at_zero_before_its_first_sale_but_is_after_its_last():
    days = [
        date(2021, 1, 1) + timedelta(int(day))
        for day in np.random.default_rng(7).integers(0, 730, 3000)
    ]
    table = pl.DataFrame({"day": days, "sales": 1.0}).with_columns(product=pl.col("day").dt.year())
    found = sw.forecast(table, "sales", by="product", ahead=1)
    old, new = column(found, "estimate")
    assert old < 5
    assert 100 < new < 150
    assert [row["n_periods"] for row in found.tables["backtest"]] == [24, 12]
    assert_same_numbers(sw.forecast(in_batches(table, 500), "sales", by="product", ahead=1), found)


def test_two_periods_are_refused():
    with pytest.raises(sw.StatwrightError, match="2 whole years, and 3 are needed"):
        sw.forecast({"year": [2020, 2021], "v": [1, 2]}, "v")
