"""Layouts that offices and portals produce. Figures are worked from the rows, or named from R."""

from datetime import date, timedelta

import numpy as np
import pytest
from answers.test_fair_openings import opening

import statwright as sw

COUNTRIES = [
    f"{first}{last}" for first in ("Nor", "Sud", "Est", "Wes") for last in ("ia", "land", "mark")
]


def days(count, first=date(2021, 1, 1)):
    return [first + timedelta(day) for day in range(count)]


@pytest.mark.parametrize("target", [None, "2004"])
def test_a_column_for_each_year_is_told_as_a_course(target):
    # Row k starts at 10 + k and loses k / 8 a year, so the means are 16.5 and 13.25.
    k = np.arange(1, 13)
    years = {str(2000 + at): 10 + k - at * k / 8 + (at % 2) * (k % 3) / 10 for at in range(5)}
    said = opening({"country": COUNTRIES, **years}, target)
    assert "the mean goes from 16.5 in 2000 to 13.2 in 2004" in said
    assert "12 fell, most of all Wesmark (from 22 to 16)" in said
    assert "lockstep" not in said


def test_many_series_side_by_side_are_counted_by_their_way():
    rng = np.random.default_rng(1)
    ends = dict(zip(COUNTRIES, [20, 150, *range(50, 100, 5)], strict=True))
    noise = np.pad(rng.normal(0, 9, (12, 18)), ((0, 0), (1, 1)))
    series = {
        n: np.linspace(100, end, 20) + e for (n, end), e in zip(ends.items(), noise, strict=True)
    }
    said = opening({"year": np.arange(1990, 2010), **series})
    assert (
        "fell, most of all Noria (from 100 to 20), and only Norland rose (from 100 to 150)" in said
    )


def test_a_product_with_no_row_for_a_day_sold_nothing():
    rng = np.random.default_rng(2)
    day, item = np.divmod(np.flatnonzero(rng.random(800) < 0.85), 8)
    revenue = rng.gamma(9, 10, len(day)).round(2)
    data = {"date": np.array(days(100))[day].tolist(), "product": np.array(COUNTRIES)[item]}
    said = opening(data | {"revenue": revenue})
    assert f"revenue adds up to {revenue.sum():,.0f} over {len(day)} rows" in said
    assert f"Total revenue averaged {revenue.sum() / 100:,.0f} a day" in said


def test_one_year_of_days_is_told_by_its_months():
    noise = np.random.default_rng(3).normal(size=365)
    temp = 10 - 9 * np.cos(2 * np.pi * (np.arange(365) - 14) / 365) + noise
    said = opening({"date": days(365), "temp": temp})
    assert f"up to {temp[181:212].mean():.3g} in July 2021 and down to" in said


def test_a_date_and_a_time_of_day_make_one_clock():
    hours = np.tile(np.arange(48) / 2, 20)
    load = 50 + 20 * np.cos((hours - 18.2) * np.pi / 12) + np.random.default_rng(4).normal(size=960)
    times = [f"{int(hour)}:{int(60 * (hour % 1)):02}" for hour in hours]
    said = opening({"date": np.repeat(days(20), 48).tolist(), "time": times, "load": load})
    assert f"load is highest around 18:00 (about {load[hours // 1 == 18].mean():.3g}), and" in said
    assert "lowest around 6:00" in said


def test_shocks_that_fade_are_no_new_levels():
    noise = np.random.default_rng(5).normal(0, 0.3, 240)
    found = sw.trend(
        {"t": np.arange(240), "y": 20 - np.arange(240) % 67 / 6 + noise}, "y", time="t"
    )
    assert "jumped" not in found.conclusion
    assert "trend falls" not in found.conclusion


def test_an_unclear_test_says_what_it_leaves_open():
    # Newcombe's limits from R's prop.test(correct = FALSE) of each share are -0.0320 and 0.1607.
    opened = np.repeat([1, 0, 1, 0], [13, 58, 47, 308])
    data = {"message": np.repeat(["A", "B"], [71, 355]), "opened": opened}
    for target in (None, "opened"):
        assert "with 71 and 355 rows, the gap may be anything from -3.2 to 16 points" in opening(
            data, target
        )


def test_the_room_between_two_means_is_welch_s():
    # R: t.test(extra ~ group, sleep) gives -3.3655 to 0.2055.
    extra = [
        0.7,
        -1.6,
        -0.2,
        -1.2,
        -0.1,
        3.4,
        3.7,
        0.8,
        0,
        2,
        1.9,
        0.8,
        1.1,
        0.1,
        -0.1,
        4.4,
        5.5,
        1.6,
        4.6,
        3.4,
    ]
    said = opening({"group": ["a"] * 10 + ["b"] * 10, "extra": extra}, "extra")
    assert "the gap may be anything from -0.21 to 3.4 (95% CI)" in said


def test_a_number_that_is_mostly_zero_is_told_by_the_share_that_is_not():
    rng = np.random.default_rng(6)
    age = rng.integers(1, 6, 3000)
    cost = (
        (rng.random(3000) < age / 12) * rng.gamma(9, 1, 3000) * np.array([9, 1, 6, 1, 2])[age - 1]
    )
    first, last = (f"{np.mean(cost[age == own] > 0):.0%}" for own in (1, 5))
    said = opening({"band": age, "cost": cost}, "cost")
    assert (
        f"The share with cost above 0 rises with band: {first} where band is 1, against {last}"
        in said
    )


def test_noise_about_a_line_is_not_told_bin_by_bin():
    for seed in range(12):
        rng = np.random.default_rng(seed)
        x = rng.uniform(0, 10, 2500)
        said = opening({"x": x, "score": 0.03 * x + rng.normal(size=2500)}, "score")
        assert "moves unevenly" not in said
        assert "uneven in between" not in said


def test_the_start_of_a_change_may_explain_its_end():
    rng = np.random.default_rng(7)
    before, growth = rng.integers(400, 900, 200), rng.integers(-20, 80, 200)
    data = {"api00": before + growth, "api99": before, "growth": growth, "meals": rng.random(200)}
    said = opening(data, "api00")
    assert "so growth was set aside" in said
    assert "Mean api00 rises with api99" in said


def test_a_code_for_never_makes_no_column_its_change():
    rng = np.random.default_rng(8)
    x = rng.normal(size=200)
    data = {"id": np.tile(np.arange(20), 10), "year": np.repeat(np.arange(2001, 2011), 20)}
    data |= {"start": np.tile(np.r_[rng.permutation(18) + 2, 10_000, 10_000], 10), "x": x}
    said = opening(data | {"y": x + rng.normal(size=200)}, "y")
    assert "When x rises by 1, y rises by" in said


@pytest.mark.parametrize(
    ("time", "status", "labels"),
    [("Survival_in_days", "Status", ["censored", "dead"]), ("lenfol", "fstat", [0, 1])],
)
def test_more_names_of_a_follow_up(time, status, labels):
    rng = np.random.default_rng(9)
    ended = np.arange(120) % 3 > 0
    data = {time: rng.exponential(90, 120).round() + 1, status: np.array(labels)[ended * 1]}
    assert "80 of 120 rows (67%) end in the event" in opening(data)


def test_a_log_tells_how_its_rows_are_spread_over_users():
    sizes = np.r_[[2] * 36, [32] * 4]
    rating = np.random.default_rng(10).integers(1, 6, 200)
    said = opening({"user_id": np.repeat(np.arange(40), sizes), "rating": rating})
    assert "from 2 to 32, with a median of 2. The busiest tenth have 64% of all rows" in said


def test_whole_numbers_before_a_flag_of_censoring_are_times():
    rng = np.random.default_rng(11)
    values, flags = rng.exponential(900, 200), rng.integers(0, 2, 200)
    assert "rfst seems to be cut short" in opening({"rfst": values.round(), "cens": flags})
    assert "cut short" not in opening({"nitrate": values / 1000, "censored": flags})


def test_a_mean_temperature_is_not_explained_by_its_extremes():
    rng = np.random.default_rng(12)
    low, gap = rng.integers(30, 60, 200), rng.integers(4, 30, 200)
    data = {"min_temp": low, "max_temp": low + gap, "mean_temp": low + gap // 2 + gap % 3 - 1}
    said = opening(data | {"wind": rng.random(200)}, "mean_temp")
    assert "so those were set aside" in said


def test_weak_links_of_an_outcome_are_told_if_it_has_no_others():
    rng = np.random.default_rng(13)
    data = {f"x{at}": rng.normal(size=30_000) for at in range(12)}
    called = rng.random(30_000) < 0.03
    churn = rng.random(30_000) < 0.28 + 0.19 * called
    said = opening(data | {"called": called * 1, "churn": churn * 1})
    assert f"is {churn[called].mean():.0%} where called is 1" in said


def test_a_treatment_is_known_by_its_labels_and_told_for_each_measure():
    rng = np.random.default_rng(14)
    given = np.arange(80) % 2
    pulse = (70 - 9 * given + rng.normal(0, 5, 80)).round(1)
    data = {"pill": np.array(["placebo", "active"])[given], "pulse": pulse}
    said = opening(data | {"score": rng.normal(size=80)})
    assert "Mean score is" in said
    assert f"Mean pulse is {pulse[given == 0].mean():.3g} where pill is placebo" in said


def test_a_rise_that_gathers_pace_is_placed_in_its_half():
    noise = np.random.default_rng(15).normal(0, 2, 36)
    months = [date(1995 + at // 12, 1 + at % 12, 1) for at in range(36)]
    said = opening({"month": months, "index": (np.arange(36) / 9) ** 4 - 50 + noise})
    assert "Most of that rise came in the second half" in said


def test_a_peak_that_is_only_the_trace_of_a_closer_link_is_not_told():
    rng = np.random.default_rng(16)
    age = rng.uniform(0, 10, 900)
    # Middling engines were sold in the latest years, and the price goes by age alone.
    power = 100 + rng.choice([-1, 1], 900) * (3 * age + rng.uniform(0, 9, 900))
    price = 20_000 - 1_500 * age + rng.normal(0, 900, 900)
    assert "peaks" not in opening({"age": age, "power": power, "price": price})
    curved = price - 9 * (power - 100) ** 2
    said = opening({"age": rng.permutation(age), "power": power, "price": curved})
    assert "Mean price peaks at" in said


def test_a_series_in_proportion_to_another_is_not_doubted():
    rng = np.random.default_rng(17)
    girls = (3000 + np.cumsum(rng.normal(0, 60, 120))).round()
    boys = (1.25 * girls + rng.normal(0, 9, 120)).round()
    months = [date(1990 + at // 12, 1 + at % 12, 1) for at in range(120)]
    said = opening({"month": months, "girls": girls, "boys": boys})
    assert "goes with higher" in said
    assert "do not settle" not in said


def test_a_few_planned_times_are_no_follow_up():
    rng = np.random.default_rng(18)
    dead = rng.integers(0, 2, 120)
    planned = np.tile([1, 2, 4, 8, 16, 32], 20)
    assert "end in the event" not in opening({"time": planned, "dead": dead})
    assert "end in the event" in opening({"time": rng.integers(1, 33, 120), "dead": dead})


def test_an_index_that_grows_is_told_by_its_pace_and_its_fastest_years():
    rates = np.where((np.arange(720) >= 240) & (np.arange(720) < 360), 1.09, 1.02) ** (1 / 12)
    index = 30 * np.cumprod(rates * np.random.default_rng(19).normal(1, 0.0002, 720))
    months = [date(1950 + at // 12, 1 + at % 12, 1) for at in range(720)]
    said = opening({"month": months, "index": index})
    assert "In its fastest 10 years, December 1969 to December 1979, it grew 9" in said
    assert "lowest in" not in said


def test_delays_that_build_up_through_the_day_are_told_by_the_hour():
    rng = np.random.default_rng(20)
    minutes = np.sort(rng.integers(0, 60, 4000) * 1440 + rng.integers(6 * 60, 23 * 60, 4000))
    minutes[:2] = 180, 181
    times = np.datetime64("2024-03-01T00:00", "ms") + minutes.astype("timedelta64[m]")
    delay = rng.exponential(20, 4000) + 25 * (minutes // 60 % 24 == 21)
    assert "delay is highest around 21:00" in opening({"left": times, "delay": delay})


def test_one_odd_row_does_not_make_a_small_group_the_extreme():
    rng = np.random.default_rng(21)
    codes = np.repeat(np.arange(26), [60] * 24 + [12, 12])
    score = np.array([*range(50, 74), 62, 90])[codes] + rng.normal(0, 3, len(codes))
    names = np.array([f"{a}{b}ville" for a in "BCDFGHJKLMNPR" for b in "ao"])[codes]
    score[np.flatnonzero(codes == 24)[0]] = -400
    said = opening({"maker": names, "score": score}, "score")
    assert "where it is Roville" in said
    assert "Raville" not in said


def test_a_census_by_numbered_age_and_sex_is_followed_by_its_total():
    year, age, sex = np.meshgrid(range(1990, 2002), range(0, 50, 5), (1, 2), indexing="ij")
    people = np.random.default_rng(22).poisson((year - 1980) * (900 - 9 * age))
    data = {"year": year, "age": age, "sex": sex, "people": people}
    said = opening({name: values.ravel() for name, values in data.items()})
    assert f"Total people went from {people[0].sum():,} in 1990" in said


def test_a_factor_is_tested_within_many_balanced_plots():
    rng = np.random.default_rng(23)
    field, dressed = np.repeat(rng.uniform(1, 9, 20).round(2), 4), np.tile(["a", "b"], 40)
    crop = np.repeat(rng.normal(50, 15, 20), 4) + 2 * (dressed == "b") + rng.normal(0, 1, 80)
    assert "could be chance" not in opening({"slope": field, "variety": dressed, "yield": crop})


def test_a_ratio_that_was_rounded_twice_is_not_broken():
    rng = np.random.default_rng(24)
    people, area = rng.integers(10**5, 10**7, 300), rng.integers(10**4, 10**5, 300)
    density = np.floor(np.floor(100 * people / area + 0.5) / 10 + 0.5) / 10
    assert "but not in" not in opening({"people": people, "area": area, "density": density})


def test_users_who_come_back_in_a_log_are_no_fault():
    rng = np.random.default_rng(25)
    users = [f"U{at:05}" for at in rng.permutation([*range(1800), *range(200)])]
    times = np.datetime64("2024-03-01T00:00", "ms") + rng.integers(0, 10**5, 2000) * 60_000
    data = {"user_id": users, "spend": rng.exponential(9, 2000), "items": rng.integers(1, 9, 2000)}
    assert "should have its own" in opening(data)
    assert "should have its own" not in opening(data | {"seen": times})


def test_series_that_are_keyed_by_an_id_are_not_averaged_together():
    rng = np.random.default_rng(26)
    sizes = np.repeat(10.0 ** (np.arange(9) % 6), 40)
    data = {"date": days(40) * 9, "series_id": np.repeat([f"Series {k}" for k in "ABCDEFGHI"], 40)}
    said = opening(data | {"value": sizes * rng.normal(1, 0.01, 360)})
    assert "value for Series" in said


def test_two_months_of_hourly_readings_are_followed_by_the_day():
    hours = np.arange(24 * 60)
    flow = np.random.default_rng(27).normal(100, 1, len(hours)) - 60 * (hours // 24 == 9)
    times = np.datetime64("2022-03-01T00:00", "ms") + hours * 3_600_000
    assert "lowest on 10 March 2022" in opening({"time": times, "flow": flow})


def test_long_numbers_of_sellers_are_not_averaged():
    rng = np.random.default_rng(28)
    sellers, bidders = rng.integers(10**6, 10**9, 30), rng.integers(10**6, 10**9, 200)
    data = {"Seller": rng.choice(sellers, 200), "Bidder": bidders, "Weight": rng.poisson(3, 200)}
    said = opening(data)
    assert "Seller averages" not in said
    assert "Bidder averages" not in said


def test_replicate_weights_are_no_predictors():
    rng = np.random.default_rng(29)
    data = {"income": rng.normal(50, 9, 300), "age": rng.normal(40, 9, 300)}
    data["finalwgt"] = rng.uniform(500, 9000, 300)
    data |= {f"brr_{at}": 2 * data["finalwgt"] * rng.integers(0, 2, 300) for at in range(1, 17)}
    found = sw.report(data, target="income", predict=False)
    assert [row["column"] for row in found.tables["associations"]] == ["age"]
