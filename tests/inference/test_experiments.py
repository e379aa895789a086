"""Controls and lifts, ratios, baselines, and the split of an experiment."""

import numpy as np
import polars as pl
import pytest
from helpers import codes, finding_of

import statwright as sw

RNG = np.random.default_rng(8)
SESSIONS = RNG.poisson(3, 600) + 1
USERS = pl.DataFrame(
    {
        "arm": [*"AB"] * 300,
        "three": [*"ABC"] * 200,
        "sessions": SESSIONS,
        "orders": RNG.binomial(SESSIONS, 0.2 + 0.08 * (np.arange(600) % 2)),
        "before": (BEFORE := RNG.normal(20, 4, 600)),
        "spend": BEFORE + np.arange(600) % 2 + RNG.normal(size=600),
    }
)


def test_a_lift_is_bounded_where_the_t_test_of_the_scaled_control_rejects():
    """That is Fieller's interval, by its definition."""
    result = sw.compare(USERS, "spend", by="arm", control="A")
    a, b = (USERS.filter(arm=arm)["spend"] for arm in "AB")
    assert result.lift == pytest.approx(b.mean() / a.mean() - 1)
    assert "higher for B than for A" in result.conclusion
    critical = (result.conf_high - result.estimate) / result.std_error
    for end in (result.lift_low, result.lift_high):
        scaled = sw.test.t({"b": b, "a": a * (1 + end)}, "b", "a")
        assert abs(scaled.statistic) == pytest.approx(critical)


def test_many_arms_are_each_set_against_the_control():
    pairs = sw.compare(USERS, "spend", by="three", control="A").tables["pairs"]
    assert [(pair["first"], pair["second"]) for pair in pairs] == [("B", "A"), ("C", "A")]
    alone = sw.compare(
        USERS.filter(pl.col("three") != "C"), "spend", by="three", control="A", level=0.975
    )
    assert (pairs[0]["conf_low"], pairs[0]["lift_low"]) == pytest.approx(
        (alone.conf_low, alone.lift_low)
    )
    with pytest.raises(sw.StatwrightError, match='three has no level "a"'):
        sw.compare(USERS, "spend", by="three", control="a")


def test_a_ratio_is_the_share_of_sessions_clustered_by_user():
    result = sw.compare(USERS, "orders", by="arm", per="sessions", control="A")
    ratios = [own["orders"].sum() / own["sessions"].sum() for own in USERS.partition_by("arm")]
    assert result.estimate == pytest.approx(ratios[1] - ratios[0])
    each = USERS.with_row_index("user").with_columns(at=pl.int_ranges("sessions")).explode("at")
    each = each.select("user", "arm", ordered=pl.col("at") < pl.col("orders"))
    clustered = sw.compare(each, "ordered", by="arm", cluster="user", control="A", event="true")
    assert result.std_error == pytest.approx(clustered.std_error, rel=0.005)


def test_a_baseline_gives_the_adjusted_difference():
    result = sw.compare(USERS, "spend", by="arm", control="A", baseline="before")
    slope = sw.regress(USERS, "spend ~ arm + before").tables["coefficients"][1]
    assert (result.estimate, result.std_error) == pytest.approx(
        (slope["estimate"], slope["std_error"])
    )
    assert result.std_error < sw.compare(USERS, "spend", by="arm").std_error / 3


def arms(first, second, **options):
    counts = [first // 5, first - first // 5, second // 4, second - second // 4]
    rows = {"arm": [*"AABB"], "won": ["yes", "no"] * 2, "k": counts}
    return sw.compare(rows, "won", by="arm", counts_in="k", randomized=True, **options)


def test_a_broken_split_gets_no_cause():
    broken = arms(10_779, 9_221)
    assert finding_of(broken, "sample_ratio").severity == "problem"
    assert "cause" not in broken.conclusion
    assert "causes" in arms(10_779, 9_221, ratio=[54, 46]).conclusion
    assert "sample_ratio" in codes(arms(4000, 2000, ratio=[1, 1]))


@pytest.mark.parametrize("sizes", [(5050, 4950), (4030, 1970), (1010, 8990), (6020, 3980)])
def test_a_usual_plan_raises_no_alarm(sizes):
    assert "causes" in arms(*sizes).conclusion


def test_the_split_counts_the_units_that_were_assigned():
    user = np.repeat(np.arange(200), np.where(np.arange(200) % 2, 7, 6) * 5)
    rows = {"user_id": user, "arm": user % 2, "y": RNG.normal(size=len(user))}
    assert "sample_ratio" not in codes(sw.compare(rows, "y", by="arm", randomized=True))
    assert "sample_ratio" in codes(
        sw.compare(rows, "y", by="arm", randomized=True, structure=False)
    )


def test_a_large_rise_in_an_amount_that_is_mostly_zeros_is_not_small():
    rows = {"arm": [*"AABB"], "revenue": [0, 50] * 2, "k": [97_000, 3000, 96_160, 3840]}
    result = sw.compare(rows, "revenue", by="arm", counts_in="k")
    assert "small" not in result.conclusion
    assert result.lift == pytest.approx(3000 / 3840 - 1)


def test_durations_read_as_durations():
    times = ["3:41:10", "3:50:00", "3:45:20", "4:01:10", "4:10:00", "4:05:20"]
    result = sw.compare({"finish": times, "club": [*"aaabbb"]}, "finish", by="club")
    assert "Mean finish is 0:20:00 lower for a" in result.conclusion
    assert "3:45:30" in str(result)


def test_large_whole_numbers_that_differ_are_not_constant():
    steps = {"small": range(7), "x": [1, 3, 2, 5, 4, 7, 6], "g": [*"aaabbbb"]}
    rows = pl.DataFrame(steps).with_columns(large=pl.col("small") + 1e15)
    assert "constant_group" not in codes(sw.compare(rows, "large", by="g"))
    for formula in ("x ~ {}", "{} ~ x"):
        large, small = (sw.regress(rows, formula.format(name)) for name in ("large", "small"))
        assert large.r_squared == pytest.approx(small.r_squared)


def test_groups_of_one_row_are_not_said_to_be_constant():
    rows = {"x": [1, 2, 4], "y": [2, 3, 1], "g": [*"abc"]}
    assert "no group has two different values" in sw.plot(rows, "x", "y", by="g").conclusion
    with pytest.raises(sw.StatwrightError, match="no group has two different values"):
        sw.plot(rows, "y", by="g", kind="density")
