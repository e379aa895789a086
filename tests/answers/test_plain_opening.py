"""What the plain report takes a table to be about. Figures are worked from the rows."""

from datetime import date, timedelta

import numpy as np
import pytest

import statwright as sw


def points(result):
    return [point["text"] for point in result.tables["highlights"]]


def rules(result):
    return {one["column"]: (one["kind"], one["sources"]) for one in result.tables["construction"]}


def test_a_models_flags_and_terms_are_construction():
    rng = np.random.default_rng(1)
    town, years, male = (
        rng.choice(list("abc"), 120),
        rng.normal(12, 2, 120),
        rng.integers(0, 2, 120),
    )
    wage = 2 * years + 5 * male + 4 * (town == "a") + rng.normal(size=120)
    data = {"wage": wage, "town": town, "years": years, "male": male}
    found = sw.report(data | {"in_a": 1 * (town == "a"), "male_years": male * years})
    assert rules(found) == {
        "in_a": ("function", ("town",)),
        "male_years": ("product", ("male", "years")),
    }
    assert not [said for said in points(found) if "in_a" in said or "male_years" in said]


def test_a_series_lags_and_changes_are_construction():
    level = 50 + np.random.default_rng(2).normal(size=41).cumsum()
    data = {"year": range(1980, 2020), "level": level[1:]}
    assert rules(sw.report(data | {"old": level[:-1]}))["old"] == ("function", ("level",))
    assert rules(sw.report(data | {"move": np.diff(level)}))["move"] == ("function", ("level",))


def test_sales_after_a_discount_are_construction():
    rng = np.random.default_rng(7)
    units, price = rng.integers(1, 12, 80), rng.uniform(5, 90, 80).round(2)
    off = rng.choice([0, 10, 25], 80)
    data = {"units": units, "price": price, "discount": off}
    found = sw.report(data | {"sales": (units * price * (1 - off / 100)).round(2)})
    assert rules(found) == {"sales": ("formula", ("units", "price", "discount"))}


def test_a_column_for_leavers_is_not_called_missing():
    rng = np.random.default_rng(3)
    left = rng.random(200) < 0.25
    data = {"salary": rng.normal(50, 9, 200), "status": np.where(left, "Terminated", "Active")}
    found = sw.report(data | {"notice": np.where(left, rng.uniform(1, 90, 200), np.nan)})
    assert found.outcome == "status"
    assert points(found)[0] == (
        f"notice is filled in only for one value of status ({left.mean():.0%} of rows)."
    )


def test_the_same_thing_measured_twice_does_not_lead():
    rng = np.random.default_rng(4)
    sex = rng.choice(["F", "M"], 200)
    time = rng.normal(5000, 600, 200) + 700 * (sex == "F")
    net = time / 1.05 * rng.normal(1, 0.02, 200)
    said = points(
        sw.report({"time": time, "net": net, "age": rng.uniform(20, 60, 200), "sex": sex})
    )
    assert "where sex is F" in said[1]
    assert f"time is usually about {np.median(time / net):.2f} times net" in said[2]


def test_of_two_likely_subjects_both_are_told():
    rng = np.random.default_rng(5)
    a, b, first, last = rng.normal(size=(4, 200))
    data = {"qx": 10 + a + first, "a": a, "b": b, "c": rng.normal(size=200), "zv": 20 + b + last}
    said = " ".join(points(sw.report(data)))
    for name, driver in (("qx", "a"), ("zv", "b")):
        assert f"{name} averages {data[name].mean():.3g}" in said
        assert f"Mean {name} rises with {driver}" in said


def test_a_peak_is_told_though_the_ranks_show_nothing():
    rng = np.random.default_rng(6)
    age = np.linspace(20, 60, 300)
    found = sw.report({"age": age, "score": 90 - (age - 40) ** 2 / 10 + rng.normal(0, 3, 300)})
    assert "peaks" in points(found)[1]
    assert not [said for said in points(found) if "No other column" in said]


@pytest.mark.parametrize(("first", "last"), [(63, 82), (90, 9)])
def test_years_of_two_digits_are_told_as_written(first, last):
    data = {"year": np.arange(first, first + 20) % 100, "level": np.arange(20.0) ** 2}
    found = sw.report(data)
    assert f"from year {first} to {last}" in found.conclusion
    assert f"from 0 in year {first} to 361 in year {last}" in points(found)[0]


def test_dated_events_that_grow_rarer():
    sizes = {2018: 120, 2019: 80, 2020: 40}
    days = [date(y, 1, 1) + timedelta(364 * at // n) for y, n in sizes.items() for at in range(n)]
    found = sw.report({"date": days, "kind": ["a", "b", "b"] * 80})
    assert "from 120 in 2018 to 40 in 2020" in " ".join(points(found))


def test_a_design_gives_its_layout_and_a_crossing():
    dose, feed = np.repeat(["high", "low"], 20), np.tile(np.repeat(["oats", "rye"], 10), 2)
    gain = 50 + 10 * ((dose == "high") == (feed == "oats")) + np.tile(np.arange(10.0), 4)
    found = sw.report({"dose": dose, "feed": feed, "gain": gain})
    assert "10 rows for each combination of dose (2 values) and feed (2 values)" in found.conclusion
    assert [said for said in points(found) if "depends on" in said and "by 10 where" in said]


def test_a_count_beside_its_trials_is_a_rate():
    total = np.tile([20, 50, 100, 200, 40, 80], 2)
    dead = total * np.repeat([1, 4], 6) // 10 + np.tile([0, 1, -1], 4)
    found = sw.report({"drug": np.repeat(["a", "b"], 6), "total": total, "dead": dead})
    assert f"a rate of {dead.sum() / total.sum():.0%}" in points(found)[0]
    assert "40% where drug is b, against 10% where it is a" in points(found)[1]
    assert found.measure == "dead"


def test_unlike_quantities_in_one_column_are_not_averaged():
    years, steps = list(range(2000, 2020)) * 2, np.arange(20.0)
    data = {"year": years, "indicator": np.repeat(["debt", "births"], 20)}
    said = " ".join(points(sw.report(data | {"value": [*(9000 + 50 * steps), *(30 - steps)]})))
    assert "value for births went from 30 in 2000 to 11 in 2019" in said
    assert "from 9,000 to 9,950 for debt" in said


def test_a_status_of_several_labels_is_told_by_its_bad_end():
    grade = np.repeat(["A", "B"], 200)
    status = np.repeat(["Paid", "Current", "Charged Off"] * 2, [100, 90, 10, 70, 70, 60])
    said = points(sw.report({"grade": grade, "status": status}))
    assert "of 400 rows (70) have status = Charged Off" in said[0]
    assert "30% where grade is B, against 5% where it is A" in said[1]


def test_a_lesser_link_with_a_rating_keeps_its_direction():
    rng, scale = np.random.default_rng(8), np.array(["disagree", "neutral", "agree"])
    a, b, c = rng.normal(size=(3, 1500))
    liking = rng.integers(0, 3, 1500)
    churn = np.where(a + b + c - 0.6 * liking + rng.normal(size=1500) > 0, "Yes", "No")
    found = sw.report({"churn": churn, "a": a, "b": b, "c": c, "liking": scale[liking]})
    assert "The share with churn = Yes also falls with liking." in points(found)


def test_a_numbered_factor_has_no_slope_and_a_code_no_link():
    rng, poison = np.random.default_rng(9), np.repeat([1, 2, 3], 16)
    time = 9 - 2 * poison + rng.normal(size=48)
    found = sw.report(
        {"time": time, "poison": poison, "census": 1000 + 7 * np.argsort(np.argsort(time))}
    )
    said = " ".join(points(found))
    assert f"{time[poison == 2].mean():.3g} where it is 2" in said
    assert "falls" not in said
    assert "census" not in said


def test_a_day_number_is_no_subject():
    rng = np.random.default_rng(10)
    wind = rng.normal(size=240)
    data = {"julian": np.repeat(np.arange(300, 330), 8), "wind": wind}
    assert sw.report(data | {"gas": rng.normal(size=240) - wind}).measure != "julian"


def test_a_time_within_the_follow_up_is_no_finding():
    rng = np.random.default_rng(11)
    time = rng.exponential(300, 150).round() + 1
    data = {"futime": time, "death": rng.integers(0, 2, 150)}
    found = sw.report(data | {"relapse_time": (time * rng.uniform(0.3, 1, 150)).round()})
    assert "relapse_time" not in " ".join(points(found))


def test_an_open_question_still_gives_the_shares():
    status = np.repeat([1, 2, 3], [30, 60, 10])
    time = np.random.default_rng(12).exponential(np.where(status == 1, 200, 900)).round() + 1
    asked, shares, *_ = points(sw.report({"time": time, "status": status}))
    assert asked.endswith("What follows holds if it is 1.")
    assert shares == "status is 2 for 60% of 100 rows, 1 for 30% and 3 for 10%."


def test_unrelated_questions_give_their_shares():
    rng, agreeing = np.random.default_rng(13), {"coal": 30, "sun": 90, "oil": 40, "wind": 80}
    data = {n: rng.permutation(["yes"] * k + ["no"] * (100 - k)) for n, k in agreeing.items()}
    assert points(sw.report(data))[0] == (
        "The share with yes is 90% in sun, 80% in wind, 40% in oil and 30% in coal."
    )


def test_named_rows_lead_by_their_rate_unless_the_report_is_to_share():
    towns = [f"{letter}ton" for letter in "ABCDEFGHIJKL"]
    population, total = 10_000 * np.arange(1, 13), np.array([9, *range(3, 14)])
    data = {"town": towns, "population": population, "total": total}
    assert "population is highest for Aton (90), Bton (15)" in " ".join(points(sw.report(data)))
    assert "Aton" not in " ".join(points(sw.report(data, rows=False)))


def test_repeated_measures_that_turn_are_told_in_time():
    week = np.tile(np.arange(1, 8), 20)
    level = 10 + abs(week - 4) + np.repeat(np.linspace(-1, 1, 20), 7)
    found = sw.report({"cow": np.repeat(np.arange(1, 21), 7), "week": week, "protein": level})
    assert "from 13 at week 1 to 10 at week 4 and 13 at week 7" in " ".join(points(found))


def test_a_count_in_many_periods_is_not_summed_over_them():
    years, kinds = np.repeat(np.arange(2000, 2020), 4), np.tile(["a", "a", "b", "b"], 20)
    data = {"year": years, "kind": kinds, "sex": ["f", "m"] * 40, "count": np.arange(100, 180)}
    assert "has 80 rows" in sw.report(data).conclusion
    assert f"counts {data['count'].sum():,} cases" in sw.report(data, counts_in="count").conclusion


def test_a_latin_square_is_named():
    row, column = np.divmod(np.arange(25), 5)
    spray, data = (row + column) % 5, {"row": row + 1, "column": column + 1}
    data |= {"treatment": np.array([*"ABCDE"])[spray], "yield": 9 * spray + np.sin(np.arange(25))}
    assert "a Latin square of row, column and treatment" in sw.report(data).conclusion


def test_a_ledger_with_a_flag_tells_its_total_and_takes_no_even_column_for_a_design():
    rng, n = np.random.default_rng(2), 6000
    days = [date(2022, 1, 1) + timedelta(int(day)) for day in rng.integers(0, 730, n)]
    kind, sales = rng.choice(["tools", "toys"], n), rng.integers(5, 90, n)
    returned = np.where(rng.random(n) < 0.05 + 0.1 * (kind == "toys"), "Yes", "No")
    data = {"kind": kind, "shelf": rng.choice([*"abcd"], n), "sales": sales, "returned": returned}
    found = sw.report({"order date": days} | data)
    assert (found.measure, found.outcome) == ("sales", "returned")
    assert f"{sales.sum():,}" in points(found)[0]
    assert sw.report({"date joined": days} | data).measure is None
    told = points(sw.report(data, target="returned", predict=False))
    assert not [point for point in told if "where shelf is" in point]
