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
