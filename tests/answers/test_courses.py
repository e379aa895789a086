"""How the reports tell series and panels. Expected figures are R's, or worked from the rows."""

import numpy as np
import polars as pl
import pytest
from helpers import published

import statwright as sw
from statwright.numerics.series.outline import cycle_in, step_in


def opening(data, target=None):
    found = sw.report(data, target=target, predict=False)
    return " ".join([found.conclusion, *(point["text"] for point in found.tables["highlights"])])


def panel(values, unit="country", name="value"):
    """From each unit's values, which begin in 2001."""
    rows = [(u, 2001 + at, v) for u, own in values.items() for at, v in enumerate(own)]
    return pl.DataFrame(rows, [unit, "year", name], orient="row")


def growing(sizes, years=12):
    return {f"Land {chr(65 + at)}": s * np.arange(10, 10 + years) for at, s in enumerate(sizes)}


@pytest.mark.parametrize("target", [None, "value"])
def test_a_step_is_told_by_both_levels(target):
    """R: ``tapply(Nile, time(Nile) > 1898, mean)`` gives 1097.75 and 849.97."""
    said = opening(published("datasets", "Nile"), target)
    assert "averaged 1,098 up to 1898, and 850 after that" in said
    assert "may not be among" not in said


def test_a_regular_swing_is_told():
    """R: ``acf(lynx)`` peaks at a lag of 10."""
    assert "about every 10 years" in opening(published("datasets", "lynx"))


def test_a_rise_and_a_fall_are_told_by_their_turn():
    values = [*range(10, 50, 2), *range(50, 24, -2)]
    said = opening({"year": np.arange(1970, 1970 + len(values)), "level": values})
    assert "from 10 in 1970 up to 50 in 1990 and down to 26 in 2002" in said


@pytest.mark.parametrize("n", [30, 60, 150])
def test_noise_seldom_has_an_outline(n):
    draws = np.random.default_rng(n).normal(size=(200, n))
    assert np.mean([bool(step_in(own) or cycle_in(own)) for own in draws]) <= 0.01
    assert np.mean([bool(cycle_in(own.cumsum())) for own in draws]) <= 0.02


def test_a_season_with_no_true_zero_is_in_its_own_units():
    """R: ``mean(nottem[cycle(nottem) == 7]) - mean(nottem)`` is 12.86."""
    assert "July is highest, 12.9 above" in opening(published("datasets", "nottem"))


@pytest.mark.parametrize("whole", ["World", "Atlantis"])
def test_a_total_is_not_averaged_with_its_parts(whole):
    parts = growing([1, 2, 4, 8, 30])
    said = opening(panel(parts | {whole: sum(parts.values())}), "value")
    assert said.startswith(f"value for {whole} went from 450 in 2001 to 945 in 2012")
    assert "Land E accounts for 67% of the total" in said


def test_the_ends_of_a_panel_have_the_same_units():
    parts = {name: own.tolist() for name, own in growing([1, 2, 3, 4, 5, 9]).items()}
    said = opening(panel(parts | {"Land Z": [None] * 7 + [900, 901, 903, 904, 909]}))
    assert "from 40 in 2001 to 84 in 2012" in said
    assert "the 6 of 7 countries" in said


def test_a_stock_is_summed_over_places_and_not_over_time():
    said = opening(panel(growing([1, 2, 4, 8, 30]), name="inventory"), "inventory")
    assert "Total inventory went from 450 in 2001 to 945 in 2012" in said
    assert "adds up to" not in said


def test_an_amount_that_all_places_come_near_is_not_summed():
    said = opening(panel(growing(np.linspace(1, 1.4, 15)), name="revenue"))
    assert "Mean revenue went from 12 in 2001" in said


def test_series_in_step_are_not_called_unrelated():
    data = published("ggplot2", "economics").select("date", "unemploy", "uempmed")
    rho = data.select(pl.corr("unemploy", "uempmed", method="spearman")).item()
    said = opening(data, "unemploy")
    assert f"higher uempmed (a rank correlation of {rho:.2f})" in said
    assert "no clear link" not in said.lower()


def test_a_link_that_ranks_miss_is_not_denied():
    """R: ``cor.test(meap93$math10, meap93$expend)`` gives p = 0.0002."""
    data = published("wooldridge", "meap93").select("math10", "lnchprg", "expend")
    data = data.with_columns(luck=np.random.default_rng(1).normal(size=len(data)))
    assert "No clear link shows with luck, taken alone" in opening(data, "math10")


def test_an_early_fall_is_not_pooled_away():
    """R: ``tapply(Milk$protein, Milk$Time, mean)`` begins at 3.83."""
    said = opening(published("nlme", "Milk").select("protein", "Time"), "protein")
    assert "falls from 3.83 where Time is 1" in said


def test_a_daily_round_is_told():
    rng = np.random.default_rng(0)
    minutes = np.sort(rng.integers(0, 20 * 1440, 600))
    times = np.datetime64("2024-03-01T00:00", "ms") + minutes.astype("timedelta64[m]")
    wait = 10 + 5 * (minutes // 60 % 24 == 17) - 5 * (minutes // 60 % 24 == 4) + rng.random(600)
    assert "highest around 17:00 (about 15.5), and lowest around 4:00" in opening(
        {"at": times, "wait": wait}
    )
