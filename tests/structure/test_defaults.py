"""Defaults that must suit what the rows are. Expected figures are worked from the rows."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from helpers import codes

import statwright as sw


def stretches(start, stop):
    rng = np.random.default_rng(1)
    begins = rng.integers(0, 40, 120)
    data = {start: begins, stop: begins + rng.integers(1, 30, 120), "x": rng.normal(size=120)}
    return pl.DataFrame(data | {"event": rng.integers(0, 2, 120)})


@pytest.mark.parametrize(("start", "stop"), [("t.start", "t.stop"), ("entry", "exit")])
def test_a_named_status_takes_the_evident_start(start, stop):
    data, formula = stretches(start, stop), f"{stop} ~ x"
    due = sw.regress(data, formula, status="event", start=start).coefficients
    assert sw.regress(data, formula, status="event").coefficients == pytest.approx(due)
    assert sw.regress(data, formula).coefficients == pytest.approx(due)
    plain = sw.regress(data, formula, status="event", structure=False).coefficients
    assert plain == pytest.approx(
        sw.regress(data.drop(start), formula, status="event").coefficients
    )


def test_a_start_that_may_come_later_is_none():
    data = stretches("start", "stop").with_columns(pl.col("start").reverse())
    assert sw.regress(data, "stop ~ x", status="event").values["n"] == 120


def samples(name, decimals):
    rng = np.random.default_rng(2)
    days = [date(2020, 1, 1) + timedelta(int(at)) for at in rng.integers(0, 1095, 400)]
    return pl.DataFrame({"date": days, name: rng.lognormal(1, 0.5, 400).round(decimals)})


@pytest.mark.parametrize(
    ("name", "decimals", "is_mean"),
    [("PCB138", 1, True), ("lead", 4, True), ("tips", 2, False), ("widgets", 0, False),
     ("sales", 4, False), ("net_value", 4, False), ("medianincome", 0, True)],
)  # fmt: skip
def test_samples_are_averaged_and_amounts_summed(name, decimals, is_mean):
    data = samples(name, decimals)
    rows = sw.trend(data, name, every="year").tables["series"]
    own = data.filter(pl.col("date").dt.year() == 2021)[name]
    assert rows[1]["value"] == pytest.approx(own.mean() if is_mean else own.sum())


def test_a_mass_is_averaged():
    """R: ``mean(penguins$body_mass_g, na.rm = TRUE)``."""
    assert sw.pivot(sw.penguins(), "body_mass_g", rows="species").total == pytest.approx(4201.754)


def test_a_slow_number_groups_no_single_series():
    rng = np.random.default_rng(3)
    data = {"date": [date(2020, 1, 1) + timedelta(at) for at in range(96)]}
    data |= {"normal": np.repeat(np.arange(40, 52), 8), "low": rng.normal(size=96)}
    data["high"] = np.repeat(rng.normal(0, 2, 12), 8) + data["low"] + rng.normal(size=96)
    assert "clustered" not in codes(sw.regress(data, "high ~ low"))


def test_a_lag_shows_that_rows_are_a_series():
    rng = np.random.default_rng(4)
    walks = rng.normal(0.3, 1, (2, 121)).cumsum(axis=1)
    data = {"m": walks[0, 1:], "m1": walks[0, :-1], "y": walks[1, 1:]}
    data |= {name: rng.normal(0, 0.1, 120) for name in ("dy", "dp", "dr", "du", "dv")}
    with pytest.raises(sw.StatwrightError, match="a series in time"):
        sw.regress(data, "m ~ y")


def test_a_step_along_a_long_tail_gives_odds_that_can_be_read():
    rng = np.random.default_rng(5)
    marker = rng.lognormal(4, 2, 300)
    ill = (rng.logistic(size=300) < 0.03 * marker - 1.5).astype(int)
    fit = sw.regress({"marker": marker, "ill": ill}, "ill ~ marker")
    assert fit.conclusion.startswith("With marker higher by 100,")
    assert f"{np.exp(100 * fit.coefficients[1]):.3g} times as high" in fit.conclusion
    assert "100%" not in fit.conclusion


def test_factors_that_only_multiply_do_not_interact():
    rng = np.random.default_rng(6)
    dose, kind = np.tile([0, 1], 150), np.repeat([0, 1, 2], 100)
    data = {"treatment": np.array(["off", "on"])[dose], "kind": np.array([*"abc"])[kind]}
    found = sw.report(data | {"y": np.exp(2 * dose + 2 * kind + rng.normal(0, 0.5, 300))})
    assert not any("depends on" in row["text"] for row in found.tables["highlights"])


def weather(smooth):
    rng = np.random.default_rng(7)
    days = [date(2020, 1, 1) + timedelta(at) for at in range(1096)]
    late = np.array([(day - timedelta(20)).month for day in days])
    season = np.array(["winter", "spring", "summer", "autumn"])[late % 12 // 3]
    wave = -10 * np.cos(2 * np.pi * (np.arange(1096) - 35) / 365.25)
    return pl.DataFrame(
        {"date": days, "season": season, "y": wave + rng.normal(0, 1 if smooth else 15, 1096)}
    )


@pytest.mark.parametrize("smooth", [True, False])
def test_seasons_are_not_compared_net_of_the_time_of_year(smooth):
    data = weather(smooth)
    means = dict(data.group_by("season").agg(pl.mean("y")).rows())
    fit = sw.regress(data, "y ~ season", reference={"season": "winter"}, challenge=False)
    gap = dict(zip(fit.term_names, fit.coefficients, strict=True))["season[summer]"]
    assert gap == pytest.approx(means["summer"] - means["winter"], rel=0.05)
    assert sw.compare(data, "y", by="season", challenge=False).p_value < 0.01


def test_a_wild_last_day_does_not_bend_the_week():
    """Every Saturday has 200 but the last, and other days 100."""
    days = [date(2023, 1, 1) + timedelta(at) for at in range(140)]
    sales = np.tile([100.0] * 6 + [200], 20) + np.random.default_rng(8).normal(0, 2, 140)
    sales[-1] = 140
    coming = sw.forecast({"date": days, "sales": sales}, "sales", ahead=7).tables["forecast"]
    assert coming[6]["estimate"] / coming[5]["estimate"] == pytest.approx(2, rel=0.02)


def test_a_pause_in_a_steady_rise_is_no_drop():
    values = np.arange(60.0) - (np.arange(60) >= 30) + np.random.default_rng(9).normal(0, 0.02, 60)
    said = sw.trend({"year": np.arange(1900, 1960), "level": 100 + values}, "level").conclusion
    assert "below its course in 1930" in said
    assert "dropped" not in said


def test_a_total_of_a_unit_s_trait_is_doubted():
    rng = np.random.default_rng(10)
    store = np.repeat(np.arange(1, 21), 8)
    data = {"store_id": store, "kind": np.array(["a", "b"])[store % 2]}
    data |= {"floor": rng.integers(100, 900, 21)[store], "sales": rng.integers(1, 99, 160)}
    assert "summed_again" in codes(sw.pivot(data, "floor", rows="kind"))
    assert "summed_again" not in codes(sw.pivot(data, "floor", rows="kind", statistic="mean"))
    assert "summed_again" not in codes(sw.pivot(data, "sales", rows="kind"))
