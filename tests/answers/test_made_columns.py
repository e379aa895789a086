"""Columns that a table's maker worked out beside the measured ones. Figures are the rows' own."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

import statwright as sw


def opening(data, target=None):
    found = sw.report(data, target=target, predict=False)
    return " ".join([found.conclusion, *(point["text"] for point in found.tables["highlights"])])


def links(data, target):
    found = sw.report(data, target=target, predict=False)
    return {row["column"] for row in found.tables["associations"]}


@pytest.mark.parametrize("size", [15, 80])
def test_a_group_mean_does_not_explain_its_own_column(size):
    rng = np.random.default_rng(size)
    school = np.repeat(np.arange(1, 41), size)
    hours = rng.normal(size=len(school))
    score = 50 + rng.normal(0, 3, 41)[school] + 2 * hours + rng.normal(0, 5, len(school))
    data = pl.DataFrame({"school": school, "hours": hours, "score": score})
    data = data.with_columns(mean_score=pl.col("score").mean().over("school"))
    assert links(data, "score") == {"hours"}


def test_a_trait_that_is_no_mean_is_still_tried():
    rng = np.random.default_rng(1)
    school = np.repeat(np.arange(1, 41), 15)
    goal = rng.normal(50, 5, 41)[school]
    data = {"school": school, "score_goal": goal, "score": goal / 2 + rng.normal(25, 2, 600)}
    assert links(data, "score") == {"score_goal"}


def test_the_limits_of_another_estimate_explain_nothing():
    rng = np.random.default_rng(2)
    women, widths = rng.normal(160, 20, 200), rng.uniform(2, 30, (2, 200))
    data = {"men": women + rng.normal(90, 25, 200), "women": women}
    data |= {"women_lcl": women - widths[0], "women_ucl": women + widths[1]}
    assert links(data, "men") == {"women"}


def test_a_place_on_a_map_is_not_the_subject():
    rng = np.random.default_rng(3)
    data = {name: rng.normal(size=150) for name in ("price", "lot", "size", "age", "tax", "roof")}
    data |= {"X": rng.uniform(860, 990, 150), "Y": rng.uniform(500, 580, 150)}
    assert sw.report(data).values["measure"] == "price"


def test_a_lag_is_no_starting_value():
    values = np.random.default_rng(4).poisson(5, 101)
    assert "the mean goes" not in opening(
        {"visits": values[1:], "lag_visits": values[:-1]}, "visits"
    )


@pytest.mark.parametrize("target", [None, "Close"])
def test_a_price_is_told_by_its_closing_values_and_its_swings(target):
    rng = np.random.default_rng(5)
    steps = rng.normal(0, 0.02, 200).clip(-0.045)
    steps[120] = np.log(0.95)
    close = 60 * np.exp(np.append(0, steps.cumsum()))
    opened = np.append(60, close[:-1])
    data = {
        "Date": [date(2020, 1, 1) + timedelta(at) for at in range(201)],
        "Open": opened,
        "High": np.maximum(opened, close) * rng.uniform(1, 1.02, 201),
        "Low": np.minimum(opened, close) * rng.uniform(0.98, 1, 201),
        "Close": close,
    }
    said = opening(data, target)
    assert f"Close went from 60 on 1 January 2020 to {close[-1]:.1f} on 19 July 2020" in said
    assert "the steepest fall was 5%, on 1 May 2020" in said
    assert "when Low" not in said


def test_a_setback_in_a_rise_is_told():
    rng = np.random.default_rng(6)
    means = np.array([0, 2, 4, 6, 8, 10, 5, 7, 9, 10, 11, 12])
    noise = rng.normal(size=(50, 12))
    score = (means + noise - noise.mean(axis=0)).ravel()
    data = {"id": np.repeat(np.arange(50), 12), "time": np.tile(np.arange(12), 50), "score": score}
    assert "it drops from 10 where time is 5, to 5 where it is 6" in opening(data, "score")


def test_a_gap_that_one_number_blurs_is_told():
    rng = np.random.default_rng(7)
    density, site = np.tile(np.linspace(20, 180, 40), 2), np.repeat(["a", "b"], 40)
    crop = 250 - density + 8 * (site == "a") + rng.normal(0, 4, 80)
    said = opening({"density": density, "yield": crop, "site": site})
    assert "That link is clear once density is held fixed" in said


def test_a_total_that_rests_on_a_few_rows_is_told():
    """Ten rows of 99 and 990 that average 1 add up to 1,980."""
    rng = np.random.default_rng(8)
    days = [date(2020, 1, 1) + timedelta(int(at)) for at in rng.integers(0, 900, 1000)]
    said = opening({"date": days, "amount": [99.0] * 10 + [0.5, 1, 1.5] * 330})
    assert "The largest 1% of the rows hold 50% of the total" in said


def test_a_population_groups_nothing():
    rng = np.random.default_rng(9)
    rows = [
        (year, state, kind, people, int(rng.poisson(50)))
        for year in range(2001, 2013)
        for state in "ABCDEFGHIJ"
        for people in [int(rng.integers(10_000, 900_000))]
        for kind in "wxyz"
    ]
    data = pl.DataFrame(rows, ["year", "state", "cause", "pop", "deaths"], orient="row")
    assert sw.report(data).values["unit"] != "pop"


def sources(data):
    return {row["column"]: tuple(row["sources"]) for row in sw.report(data).tables["construction"]}


def test_a_sum_is_found_among_more_columns_than_rows_allow():
    rng = np.random.default_rng(10)
    data = {f"item{chr(97 + at)}": rng.integers(0, 20, 28) for at in range(30)}
    parts = {name: rng.integers(0, 15, 28) for name in ("sleep", "mood", "fear")}
    assert sources(data | parts | {"score": sum(parts.values())}) == {"score": tuple(parts)}


def test_a_total_is_found_far_from_its_parts():
    rng = np.random.default_rng(11)
    hours = {f"h{at}": rng.poisson(30, 200) for at in range(24)}
    data = {"total": sum(hours.values()), "rain": rng.random(200), **hours}
    assert sources(data) == {"total": tuple(hours)}


def test_a_formula_has_no_terms_that_only_cancel():
    rng = np.random.default_rng(12)
    size, parts = rng.lognormal(10, 1, 300), rng.dirichlet([3, 3, 3, 3], 300).T
    data = {f"gdp{kind}": size * rng.normal(1, 0.001, 300) for kind in "abc"}
    data |= dict(zip("pqrs", parts.astype(np.float32).astype(float), strict=True))
    assert {*sources(data)["s"]} == {"p", "q", "r"}


def test_the_columns_that_a_long_one_was_stacked_from_do_not_explain_it():
    rng = np.random.default_rng(13)
    waves, age = rng.normal(size=(60, 3)) + rng.normal(size=(60, 1)), rng.integers(20, 60, 60)
    data = {"id": np.repeat(np.arange(60), 3), "time": np.tile([0, 1, 2], 60)}
    data |= {f"q{at}": np.repeat(waves[:, at], 3) for at in range(3)}
    data |= {"age": np.repeat(age, 3), "mood": waves.ravel()}
    assert links(data, "mood") == {"time", "age"}


def test_a_baseline_that_equals_the_first_visit_is_still_tried():
    rng = np.random.default_rng(14)
    waves = rng.normal(size=(60, 3)) + rng.normal(size=(60, 1))
    data = {"id": np.repeat(np.arange(60), 3), "time": np.tile([0, 1, 2], 60)}
    assert "base" in links(data | {"base": np.repeat(waves[:, 0], 3), "y": waves.ravel()}, "y")


def test_a_member_s_number_is_no_measure():
    rng = np.random.default_rng(15)
    home = np.repeat(np.arange(1, 301), 3)
    data = {"household": home, "rb": 100 * home + np.tile([1, 2, 3], 300)}
    data |= {"age": rng.normal(40, 9, 900), "pay": rng.normal(size=301)[home] + rng.random(900)}
    assert links(data, "pay") == {"age"}
    assert sw.regress(data, "pay ~ age").values["n_clusters"] == 300


def test_correct_answers_are_a_share_of_all():
    right, wrong = np.arange(10, 30), np.arange(25, 5, -1)
    said = opening({"contrast": np.arange(20) / 9, "Correct": right, "Incorrect": wrong})
    assert "Correct adds up to 390 and (Correct + Incorrect) to 700, a rate of 55.7%" in said


@pytest.mark.parametrize("name", ["treat", "cell"])
def test_the_cells_of_a_factorial_are_no_units(name):
    rng = np.random.default_rng(16)
    cell = np.tile(np.arange(16), 4)
    data = {name: [chr(65 + at) for at in cell], "n": cell // 4, "k": cell % 4}
    data["yield"] = 40 * data["n"] + 15 * data["k"] + rng.normal(0, 20, 64)
    assert sw.regress(data, "yield ~ n + k").tables["coefficients"][1]["df"] == 61


def test_stretches_of_one_follow_up_are_no_repeats():
    rng = np.random.default_rng(17)
    ends = rng.integers(5, 60, 200)
    rows = [(at, 0, end, int(rng.random() < 0.7)) for at, end in enumerate(ends[20:], 20)]
    rows += (row for at in range(20) for row in ((at, 0, 3, 0), (at, 3, ends[at], 1)))
    data = pl.DataFrame(rows, ["id", "start", "stop", "status"], orient="row")
    assert "repeated" not in opening(data)
