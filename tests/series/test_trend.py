"""Expected values are sums by hand or by Polars, planted patterns, and published dates."""

from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from helpers import assert_same_numbers, codes, in_batches, published, row

import statwright as sw
from statwright.analysis.trend import charts
from statwright.numerics.series.decomposition import decomposed
from statwright.numerics.series.noise import NoisyFit


def days(first, last):
    return pl.date_range(date.fromisoformat(first), date.fromisoformat(last), eager=True)


def months(count, first=date(2015, 1, 1)):
    return pl.date_range(first, date(2100, 1, 1), "1mo", eager=True)[:count]


def ledger(first, last, n=4000, seed=1):
    rng, every = np.random.default_rng(seed), days(first, last)
    return pl.DataFrame(
        {
            "date": pl.concat([every[[0, -1]], every.gather(rng.integers(0, len(every), n - 2))]),
            "region": pl.Series(rng.choice(["N", "S", "W"], n)).scatter(range(0, n, 40), None),
            "sales": rng.lognormal(3, 0.5, n).round(2),
            "units": rng.integers(1, 9, n),
        }
    )


def between(table, first, last):
    return table.filter(pl.col("date").is_between(*map(date.fromisoformat, (first, last))))


@pytest.mark.parametrize(
    ("span", "options", "earlier", "later"),
    [
        (
            "2022-01-01 2024-03-15",
            {"every": "year"},
            "2023-01-01 2023-03-15",
            "2024-01-01 2024-03-15",
        ),
        (
            "2022-09-10 2023-12-31",
            {"every": "year"},
            "2022-09-10 2022-12-31",
            "2023-09-10 2023-12-31",
        ),
        (
            "2022-09-10 2023-10-20",
            {"every": "year"},
            "2022-09-10 2022-10-20",
            "2023-09-10 2023-10-20",
        ),
        ("2022-01-01 2023-03-30", {}, "2023-02-01 2023-02-28", "2023-03-01 2023-03-28"),
        ("2022-01-01 2023-03-31", {}, "2023-02-01 2023-02-28", "2023-03-01 2023-03-31"),
        (
            "2022-01-01 2023-03-09",
            {"against": "year"},
            "2022-03-01 2022-03-09",
            "2023-03-01 2023-03-09",
        ),
        (
            "2022-01-01 2023-05-09",
            {"every": "quarter"},
            "2023-01-01 2023-02-09",
            "2023-04-01 2023-05-09",
        ),
        (
            "2023-01-01 2023-03-08",
            {"every": "week"},
            "2023-02-27 2023-03-01",
            "2023-03-06 2023-03-08",
        ),
    ],
)
def test_like_is_compared_with_like_and_the_contributions_add_up(span, options, earlier, later):
    table = ledger(*span.split())
    found = sw.trend(table, "sales", by="region", **options)
    stretches = [between(table, *one.split()) for one in (earlier, later)]
    assert [found.previous, found.current] == pytest.approx([s["sales"].sum() for s in stretches])
    north = [one.filter(region="N")["sales"].sum() for one in stretches]
    assert row(found, "contributions", group="N")["change"] == pytest.approx(north[1] - north[0])
    assert sum(r["change"] for r in found.tables["contributions"]) == pytest.approx(found.change)


def test_periods_that_share_nothing_are_not_compared():
    found = sw.trend(ledger("2022-09-01", "2023-03-31"), "sales", every="year")
    assert found.change is None
    assert "partial_period" in codes(found)


def test_an_unfinished_day_is_left_out_of_the_comparison():
    hours = pl.datetime_range(datetime(2024, 1, 1), datetime(2024, 2, 10, 11), "1h", eager=True)
    table = pl.DataFrame({"at": hours, "kwh": 2.0})
    assert (sw.trend(table, "kwh").current, sw.trend(table, "kwh").change) == (48, 0)
    assert sw.trend(table, "kwh", every="month").previous == 9 * 48


def test_a_month_that_ends_on_its_last_working_day_is_whole():
    working = days("2024-01-01", "2024-03-29").filter(
        days("2024-01-01", "2024-03-29").dt.weekday() < 6
    )
    found = sw.trend(pl.DataFrame({"date": working, "sales": 1.0}), "sales", every="month")
    assert (found.previous, found.current, codes(found)) == (21, 21, [])


def test_a_year_that_lacks_a_month_is_compared_over_the_others():
    table = pl.DataFrame({"date": months(24), "sales": np.arange(24.0)}).filter(
        pl.col("sales") != 3
    )
    found = sw.trend(table, "sales", every="year")
    assert (found.previous, found.change) == (66 - 3, 11 * 12)


def test_five_weeks_against_four_are_pointed_out():
    fridays = pl.date_range(date(2023, 1, 6), date(2023, 3, 31), "1w", eager=True)
    found = sw.trend(pl.DataFrame({"date": fridays, "sales": 10.0}), "sales", every="month")
    assert (found.previous, found.current) == (40, 50)
    assert "Per week, total sales did not change" in found.findings[0].message


def test_mix_is_parted_from_rate_and_a_reversal_is_named():
    table = {
        "year": [2022, 2022, 2023, 2023],
        "channel": ["shop", "web"] * 2,
        "orders": [400, 20, 110, 96],
        "visits": [800, 200, 200, 800],
    }
    found = sw.trend(table, "orders", per="visits", by="channel")
    assert (found.previous, found.current) == pytest.approx((0.42, 0.206))
    assert found.rate_effect == pytest.approx(0.5 * 0.05 + 0.5 * 0.02)
    assert found.mix_effect == pytest.approx(-0.6 * 0.525 + 0.6 * 0.11)
    assert "simpson" in codes(found)


def test_the_parts_of_a_mean_add_up_when_groups_come_and_go():
    table = {"year": [2022] * 3 + [2023] * 3, "g": list("aabbcc"), "price": [1, 2, 6, 8, 3, 4.5]}
    found = sw.trend(table, "price", by="g")
    assert found.change == pytest.approx(15.5 / 3 - 3)
    assert sum(r["change"] for r in found.tables["contributions"]) == pytest.approx(found.change)
    assert [row(found, "contributions", group=g)["rate"] for g in "abc"] == pytest.approx(
        [0, 2 / 3, 0]
    )


def test_rows_are_counted_and_two_labels_give_a_rate():
    table = {"year": [2022] * 4 + [2023] * 5, "left": ["no", "yes", "no", "no"] + ["yes"] * 5}
    assert (sw.trend(table).previous, sw.trend(table).current) == (4, 5)
    assert (sw.trend(table, "left").previous, sw.trend(table, "left").current) == (0.25, 1)
    assert sw.trend(table, "left", event="no", statistic="count").previous == 3


QUARTERS = [(year, part) for year in (2019, 2020, 2021) for part in (1, 2, 3, 4)][:-1]


@pytest.mark.parametrize(
    "times",
    [
        {"t": [f"{year} Q{part}" for year, part in QUARTERS]},
        {"t": [f"Q{part}-{year % 100}" for year, part in QUARTERS]},
        {"t": [year + (part - 1) / 4 for year, part in QUARTERS]},
        {"t": [year + part / 10 for year, part in QUARTERS]},
        {"t": [100 * year + 3 * part for year, part in QUARTERS]},
        {"t": [f"{date(year, 3 * part, 1):%b-%y}" for year, part in QUARTERS]},
        {
            "t": [
                date(year + part // 4, 3 * part % 12 + 1, 1) - timedelta(1)
                for year, part in QUARTERS
            ]
        },
        {"year": [year for year, _ in QUARTERS], "quarter": [f"Q{part}" for _, part in QUARTERS]},
    ],
)
def test_quarters_are_known_however_they_are_written(times):
    table, time = {"v": [float(at * at) for at in range(11)], **times}, list(times)[-1]
    assert sw.trend(table, "v", time=time).tables["series"][-1]["period"] == "2021 Q3"
    found = sw.trend(table, "v", time=time, every="year", statistic="sum")
    assert (found.previous, found.current) == (16 + 25 + 36, 64 + 81 + 100)


def test_a_column_of_years_beside_the_dates_is_still_compared_like_for_like():
    table = ledger("2022-01-01", "2024-03-15").with_columns(Year=pl.col("date").dt.year())
    found, dated = (sw.trend(table, "sales", time=time) for time in ("Year", "date:year"))
    assert (
        found.previous
        == dated.previous
        == pytest.approx(between(table, "2023-01-01", "2023-03-15")["sales"].sum())
    )


def test_a_thin_last_year_is_doubted_where_nothing_else_tells():
    table = {"year": [2021] * 90 + [2022] * 100 + [2023] * 30, "sales": [1.5] * 220}
    assert "partial_period" in codes(sw.trend(table, "sales"))


def test_a_stray_date_is_not_the_latest_period():
    table = ledger("2022-01-01", "2023-03-31")
    strayed = pl.concat([table, table.head(1).with_columns(date=date(2032, 1, 5))])
    found = sw.trend(strayed, "sales")
    assert found.current == pytest.approx(sw.trend(table, "sales").current)
    assert "stray_dates" in codes(found)


def test_an_empty_period_is_zero_among_few_transactions_and_missing_in_a_regular_table():
    few = ledger("2022-01-01", "2023-12-31", 120)
    gapped = few.filter(pl.col("date").dt.strftime("%Y%m") != "202206")
    assert row(sw.trend(gapped, "sales"), "series", period="2022-06")["value"] == 0
    regular = pl.DataFrame({"date": months(9), "sales": range(9)}).filter(pl.col("sales") != 4)
    assert sw.trend(regular, "sales").tables["series"][4]["value"] is None
    assert sw.trend(regular, "sales", empty="zero").tables["series"][4]["value"] == 0


def test_planted_patterns_are_found_with_their_sizes():
    step, noise = np.arange(96), np.random.default_rng(2).normal(size=96)
    values = (
        100 + 0.5 * step + 6 * (step % 12 == 11) + 12 * (step >= 60) - 15 * (step == 30) + noise
    )
    found = sw.trend({"date": months(96), "v": values}, "v")
    (shift,), (spike,) = found.tables["breaks"], found.tables["unusual"]
    assert (shift["time"], spike["time"]) == ("2020-01-01", "2017-07-01")
    assert shift["after"] - shift["before"] == pytest.approx(12, abs=1.5)
    assert spike["value"] - spike["expected"] == pytest.approx(-15, abs=3)
    assert found.slope_low < 6 < found.slope_high
    assert row(found, "season", phase="December")["effect"] == pytest.approx(5.5, abs=1)


def test_the_nile_falls_in_1899_and_deaths_with_the_seat_belt_law():
    """The dates are Cobb's (1978) and Harvey and Durbin's (1986)."""
    for name, period in (("Nile", "1899"), ("UKDriverDeaths", "1983-02")):
        found = sw.trend(published("datasets", name), "value")
        assert [shift["period"] for shift in found.tables["breaks"]] == [period]


def test_the_lengths_of_months_are_no_season():
    found = sw.trend(ledger("2019-01-01", "2023-12-31", 200_000), "sales")
    assert not found.seasonal
    assert found.n_breaks == found.n_unusual == 0


def test_random_walks_seldom_have_a_break_or_a_season():
    walks = np.random.default_rng(3).normal(size=(40, 48)).cumsum(axis=1)
    models = [decomposed(walk, [12]).model for walk in walks]
    assert sum(bool(model.breaks or model.harmonics) for model in models) <= 3


def test_under_white_noise_the_fit_is_least_squares():
    rng, times = np.random.default_rng(4), np.arange(50.0)
    values, known = rng.normal(size=50), rng.normal(size=(50, 2))
    fit = NoisyFit.of(values, times, known)
    white = int(np.flatnonzero(~np.ptp(fit.kinds.spectra, axis=1).astype(bool))[0])
    wanted, squares, *_ = np.linalg.lstsq(np.column_stack([known, times**0]), values)
    assert (fit.coefficients[white] / fit.scales)[2:] == pytest.approx(wanted[:2])
    assert fit.squares[white] == pytest.approx(squares[0])


def test_parts_give_the_same_answer():
    table = ledger("2022-01-01", "2024-03-15", 600)
    options = {"per": "units", "by": "region"}
    assert_same_numbers(
        sw.trend(in_batches(table, 100), "sales", **options), sw.trend(table, "sales", **options)
    )


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ({"v": [1, 2], "a": months(2), "b": months(2)}, {}, "several columns of times"),
        ({"v": [1, 2], "g": ["x", "y"]}, {}, "no column of dates"),
        ({"v": [1, 2, 3], "g": ["x", "y", "z"]}, {"time": "g"}, "no order in time"),
        ({"v": [1, 2, 3], "t": [0.1, 0.37, 2.9]}, {"time": "t"}, "not evenly spaced"),
        ({"v": [1, 2, 3], "t": months(3)}, {"every": "day"}, "at most one time in each month"),
        ({"v": [1, 2, 3], "t": [1, 2, 3]}, {"time": "t", "every": "year"}, "steps and no dates"),
        (
            {"v": [1, 2, 3], "t": ["2020 Q1", "2020 Q2", "soon"]},
            {"time": "t"},
            '"soon" is not a period',
        ),
    ],
)
def test_what_cannot_be_a_series_is_refused_with_the_cause(table, options, message):
    with pytest.raises(sw.StatwrightError, match=message):
        sw.trend(table, "v", **options)


def shops():
    """Three shops sell 10 a month in 2023 and 11 in 2024, but c has no figure for December 2024."""
    table = pl.DataFrame({"shop": [*"abc"], "area": [*"NSS"]})
    table = table.join(months(24, date(2023, 1, 1)).alias("month").to_frame(), how="cross")
    return table.with_columns(sales=10 + (pl.col("month").dt.year() - 2023))[:-1]


@pytest.mark.parametrize("by", [(), "shop", "area"])
def test_a_month_that_one_shop_did_not_report_is_not_passed_off_as_a_fall(by):
    result = sw.trend(shops(), "sales", every="year", by=by)
    assert (result.previous, result.current) == (35 * 10, 35 * 11)
    assert result.conclusion.startswith("Like for like, total sales rose by 35 (10%)")
    (said,) = (finding.message for finding in result.findings if finding.code == "unequal_periods")
    assert "leaves out 1 value of c" in said
    for part in result.tables.get("contributions", ()):
        assert part["relative_change"] == pytest.approx(0.1)
    assert sw.trend(shops(), "sales", by=by).change == 0
    assert sw.trend(shops(), "sales", by=by, empty="zero").change == -11


def test_nor_by_a_pivot_or_a_forecast():
    found = sw.pivot(shops(), "sales", rows="shop", columns="month:year")
    rows = [*found.tables["cells"], *found.tables["column_totals"]]
    assert [r["growth"] for r in rows if r["column"] == "2024"] == pytest.approx([0.1] * 4)
    level = shops().with_columns(sales=10)
    assert sw.forecast(level, "sales", ahead=1).estimate == pytest.approx(30)


def test_groups_that_take_turns_are_no_panel():
    table = pl.DataFrame({"month": months(24), "half": [*"ab"] * 12, "v": range(24)})
    assert sw.trend(table, "v", by="half").change == 1


def test_a_few_dropouts_leave_a_table_regular():
    chicks = published("datasets", "ChickWeight")
    result = sw.trend(chicks, "weight", time="Time", statistic="sum")
    stayed = chicks.filter(pl.col("Time").max().over("Chick") == 21)
    assert result.previous == stayed.filter(Time=20)["weight"].sum()
    assert result.tables["series"][1]["value"] is None


@pytest.mark.parametrize(
    ("name", "summary", "is_doubted"),
    [
        ("unemploy", "mean", False),
        ("TotalPopulation", "mean", False),
        ("cumulative_sales", "mean", False),
        ("prices", "mean", False),
        ("psavert", "mean", True),
        ("staff_costs", "sum", False),
        ("new_subscribers", "sum", False),
        ("passengers", "sum", False),
    ],
)
def test_only_a_flow_is_added_up_over_time(name, summary, is_doubted):
    table = {"date": months(48), name: 100.0 + np.arange(48)}
    expected = {"mean": 141.5, "sum": 12 * 141.5}
    found = sw.trend(table, name, every="year")
    assert (found.summary, found.current) == (summary, pytest.approx(expected[summary]))
    assert ("level_or_flow" in codes(found)) == is_doubted
    assert sw.forecast(table, name, every="year").summary == summary
    cells = sw.pivot(table, name, rows="date:year").tables["cells"]
    assert cells[-1]["value"] == pytest.approx(expected[summary])
    assert sw.trend(table, name, every="year", statistic="sum").current == expected["sum"]


def test_a_stock_adds_up_over_places_and_not_over_time():
    dates = months(24).gather(np.repeat(np.arange(24), 2))
    table = {"date": dates, "depot": ["A", "B"] * 24, "inventory": [10.0, 30.0] * 24}
    assert sw.trend(table, "inventory").current == 40
    assert sw.forecast(table, "inventory").total is None
    assert sw.pivot(table, "inventory", rows="depot").total == 20
    by_month = sw.pivot(table, "inventory", rows="depot", columns="date:month")
    assert (by_month.total, by_month.tables["column_totals"][0]["value"]) == (None, 40)
    assert by_month.conclusion.startswith("The total of inventory is 40 in 2016-12.")


def test_a_discount_is_averaged_only_if_it_is_a_fraction():
    table = {"g": ["a", "b"] * 2, "discount": [0, 0.1, 0.2, 0.5], "Discounts": [0, 1, 2, 5.5]}
    totals = [sw.pivot(table, name, rows="g").total for name in ("discount", "Discounts")]
    assert totals == pytest.approx([0.2, 8.5])


def test_rounding_in_the_means_of_a_constant_is_no_pattern():
    table = ledger("2021-01-01", "2023-12-31").drop_nulls().with_columns(price=0.1)
    found = sw.trend(table, "price")
    assert found.n_unusual == 0
    assert "the same in every whole month" in found.conclusion
    assert sw.pivot(table, "price", rows="region").conclusion == "The mean price is 0.1."


def test_uneven_readings_are_told_from_transactions_by_their_memory():
    rng = np.random.default_rng(1)
    dates = days("2021-01-01", "2023-12-31").sample(300, seed=1).sort()
    steps = rng.normal(size=300).round(2)
    for values, summary in ((80 + steps.cumsum(), "mean"), (80 + steps, "sum")):
        assert sw.trend({"date": dates, "x": values}, "x", every="month").summary == summary


@pytest.mark.parametrize("n_groups", [3, 200])
def test_segments_are_the_same_whether_or_not_their_grid_is_kept(n_groups):
    table = ledger("2022-01-01", "2023-12-31").with_columns(
        shop=pl.Series([f"shop {at % n_groups}" for at in range(4000)])
    )
    found = sw.trend(table, "sales", by="shop", every="year").tables["contributions"]
    sums = between(table, "2023-01-01", "2023-12-31").group_by("shop").agg(pl.sum("sales"))
    assert {one["group"]: one["current"] for one in found} == pytest.approx(dict(sums.rows()))


def test_a_pivot_by_period_has_its_cells_from_one_pass(monkeypatch):
    monkeypatch.setattr("statwright.analysis.pivot.facts.SumsByCombination", None)
    table = ledger("2022-01-01", "2023-12-31")
    sides = pl.col("region").fill_null("(missing)"), pl.col("date").dt.strftime("%Y")
    sums = {
        (region, year): own
        for region, year, own in table.group_by(sides).agg(pl.sum("sales")).rows()
    }
    cells = sw.pivot(table, "sales", rows="region", columns="date:year").tables["cells"]
    assert {(one["row"], one["column"]): one["value"] for one in cells} == pytest.approx(sums)
    cells = sw.pivot(table, "sales", rows="date:year", columns="region").tables["cells"]
    assert {(one["column"], one["row"]): one["value"] for one in cells} == pytest.approx(sums)


def test_the_slope_since_a_turn_is_the_average_of_a_stretch_that_bends():
    steps = np.arange(200.0)
    exact = 500 + 0.02 * (steps - 100) ** 2 - 8 * np.maximum(steps - 100, 0)
    noise = np.random.default_rng(4).normal(size=200)
    found = sw.trend({"step": steps, "level": exact + noise}, "level", time="step")
    assert [row["kind"] for row in found.tables["breaks"]] == ["slope"]
    # By hand: the parabola rises by 0.02 × 99 a step over that stretch, less the turn's 8.
    assert found.slope == pytest.approx(0.02 * 99 - 8, abs=0.1)


def test_the_waterfall_steps_from_the_earlier_total_to_the_later(monkeypatch):
    drawn, draw = [], charts.waterfall
    monkeypatch.setattr(charts, "waterfall", lambda facts: drawn.append(draw(facts)) or drawn[-1])
    table = pl.DataFrame(
        {
            "year": [year for year in (2021, 2022, 2023) for _ in "NSW"],
            "region": [*"NSW"] * 3,
            "sales": [9.0, 19, 29, 10, 20, 30, 12, 16, 37],
        }
    )
    str(sw.trend(table, "sales", time="year", by="region"))
    bars = drawn[-1].layers[0]
    # By hand: from 60, W adds 7, N adds 2 and S takes 4.
    assert list(zip(bars.y, bars.x, bars.x2, bars.group, strict=True)) == [
        ("W", 60, 67, "Rise"),
        ("N", 67, 69, "Rise"),
        ("S", 69, 65, "Fall"),
    ]


def test_an_unnamed_rate_for_many_places_is_averaged():
    rates = np.random.default_rng(5).uniform(200, 900, (12, 20)).round(1)
    data = {
        "year": np.repeat(np.arange(2000, 2012), 20),
        "state": [f"s{n}" for n in range(20)] * 12,
    }
    found = sw.trend(data | {"violent": rates.ravel()}, "violent")
    assert [one["value"] for one in found.tables["series"]] == pytest.approx(rates.mean(axis=1))
    assert "level_or_flow" in codes(found)


def test_a_steep_side_of_a_regular_swing_is_no_break():
    rng = np.random.default_rng(6)
    swings = (np.arange(90) % 10 + rng.normal(0, 0.1, 90) for _ in range(5))
    assert not any(decomposed(swing, []).model.breaks for swing in swings)


@pytest.mark.parametrize(("steps", "said"), [([30], "jumped"), ([4, 14, 6, 6], "climbed")])
def test_a_level_that_takes_months_to_reach_is_no_jump(steps, said):
    rises = np.zeros(80)
    rises[40 : 40 + len(steps)] = steps
    level = 100 + rises.cumsum() + np.random.default_rng(7).normal(0, 2, 80)
    assert said in sw.trend({"month": months(80), "price": level}, "price").conclusion


@pytest.mark.parametrize("seed", range(3))
def test_the_rise_during_a_gap_counts_in_the_trend(seed):
    """Each stretch is level, and a line through the rows (``np.polyfit``) still rises."""
    steps = np.arange(200)
    values = 10 + steps // 20 * 0.2 + np.random.default_rng(seed).normal(0, 0.3, 200)
    kept = (steps % 20 < 14) | (steps > 190)
    found = sw.trend({"year": 1801 + steps[kept], "level": values[kept]}, "level")
    assert found.values["slope"] == pytest.approx(np.polyfit(steps[kept], values[kept], 1)[0], 0.15)
