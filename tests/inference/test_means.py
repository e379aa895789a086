import numpy as np
import polars as pl
import pytest
from helpers import assert_same, codes, row
from hypothesis import given
from hypothesis import strategies as st

import statwright as sw

TWO = {"g": [*"aaaabbbbb"], "y": [5, 7, 8, 9, 1, 2, 3, 6, 4]}
LONG = {
    "id": [1, 2, 3, 4, 4, 3, 2, 1, 5],
    "time": ["t1"] * 4 + ["t2"] * 4 + ["t1"],
    "y": [12, 21, 33, 42, 40, 30, 20, 10, 7],
}


def test_typed_summaries_equal_the_table():
    full = sw.test.t(TWO, "y", by="g")
    mean, sd, n = ([r[field] for r in full.tables["groups"]] for field in ("mean", "sd", "n"))
    assert_same(sw.test.t(mean=mean, sd=sd, n=n).values, full.values)


def test_a_column_for_each_group_equals_long_data():
    wide = sw.test.t({"a": [5, 7, 8, 9, None], "b": [1, 2, 3, 6, 4]}, "a", "b")
    assert wide.p_value == pytest.approx(sw.test.t(TWO, "y", by="g").p_value)
    assert (wide.n, wide.n_dropped, codes(wide)) == (9, 1, ["rows_dropped"])


def test_pairs_are_matched_by_subject_and_the_unmatched_are_counted():
    result = sw.test.t(LONG, "y", by="time", subject="id")
    # R: t.test(c(2, 1, 3, 2))
    assert (result.estimate, result.p_value) == (2, pytest.approx(0.016276603459428555))
    assert (result.n, result.n_dropped, result.n_subjects) == (8, 1, 4)
    assert "1 has no match by id" in result.findings[0].message


def test_a_repeated_subject_is_named():
    with pytest.raises(sw.StatwrightError, match='id "1" has more than one row where time is "t1"'):
        sw.test.t(LONG | {"id": [1, 2, 3, 4, 4, 3, 2, 1, 1]}, "y", by="time", subject="id")


def test_the_sentence_names_both_groups_and_the_direction():
    assert sw.test.t(TWO, "y", by="g").conclusion.startswith(
        "Mean y is 4.0 higher for a than for b"
    )
    turned = sw.test.t(sw.read(TWO, order={"g": ["b", "a"]}), "y", by="g")
    assert turned.conclusion.startswith("Mean y is 4.0 lower for b than for a")
    assert max(turned.estimate, turned.cohens_d, turned.cohens_d_high) < 0


def test_a_large_p_value_claims_no_equality():
    conclusion = sw.test.t(mean=[5, 5.1], sd=[1, 1], n=[9, 9]).conclusion
    assert "0.90 higher to 1.10 lower" in conclusion
    assert "too little evidence" in conclusion


@pytest.mark.parametrize(
    ("data", "arguments", "options", "message"),
    [
        ({"g": [*"aabbb"], "y": [0.1] * 5}, ["y"], {"by": "g"}, "y is constant"),
        ({"g": [*"aabb"], "y": [0.3, 0.1 + 0.2, 7, 7]}, ["y"], {"by": "g"}, "constant within each"),
        ({"a": [2.8, 3.2, 5.5], "b": [2.7, 3.1, 5.4]}, "ab", {"paired": True}, "is constant"),
        ({"g": [*"aab"], "y": [1, 2, 3]}, ["y"], {"by": "g"}, '"b" has 1 value'),
        ({"g": [*"aa"], "y": [1, 2]}, ["y"], {"by": "g"}, "form 1 group"),
        ({"g": [*"aabbcc"], "y": range(6)}, ["y"], {"by": "g"}, "Use test anova"),
        (TWO, ["y"], {"by": "g", "paired": True}, "never matched by row order"),
        (TWO, ["y"], {"by": "y"}, "named twice"),
        (TWO, ["g"], {}, "a number is needed"),
        (TWO, [], {}, "Name the column"),
        (TWO, ["y"], {"mean": 1}, "not both"),
        (TWO, ["y"], {"level": 0.05}, "give 0.95"),
        (None, [], {"mean": 1, "n": 5}, "`sd` is missing"),
        (None, [], {"mean": 1, "sd": 1, "n": [1, 200]}, "write 1200"),
        (None, [], {"mean": 1, "sd": -1, "n": 5}, "`sd` must be 0 or more"),
        (None, [], {"mean": 1, "sd": 0, "n": 5}, "constant"),
        (None, [], {"mean": 1, "sd": 1, "n": 2.5}, "`n` takes a whole number"),
        (None, [], {"mean": float("inf"), "sd": 1, "n": 5}, "finite"),
    ],
)
def test_refusals_name_the_cause(data, arguments, options, message):
    with pytest.raises(sw.StatwrightError, match=message):
        sw.test.t(data, *arguments, **options)


@given(st.floats(-3, 3), st.floats(0.2, 5), st.integers(2, 400), st.sampled_from([0.8, 0.95]))
def test_both_intervals_leave_out_zero_just_when_the_test_rejects(mean, sd, n, level):
    result = sw.test.t(mean=[mean, 0], sd=[sd, 1], n=[n, 12], level=level)
    rejects = result.p_value < 1 - level
    assert (result.conf_low * result.conf_high > 0) == rejects
    assert (result.cohens_d_low * result.cohens_d_high > 0) == rejects


@given(st.floats(-1, 1), st.integers(3, 300))
def test_equivalence_holds_just_when_its_interval_is_within_the_margin(mean, n):
    result = sw.test.equivalence(mean=mean, sd=1, n=n, margin=[-0.4, 0.6])
    assert result.level == 0.9
    assert (result.p_value < 0.05) == (result.conf_low > -0.4 and result.conf_high < 0.6)


@pytest.mark.parametrize("test", [sw.test.t, sw.test.anova])
@pytest.mark.parametrize("factor", [1e-200, 1e200])
def test_extreme_units_change_nothing(test, factor):
    scaled = TWO | {"y": np.array(TWO["y"]) * factor}
    assert test(scaled, "y", by="g").p_value == pytest.approx(test(TWO, "y", by="g").p_value)


def test_anova_keeps_its_digits_under_a_large_offset():
    # By hand: the means are 2, 3 and 7 and each variance is 1, so F = 3 * 7 / 1.
    data = {"g": [*"aaabbbccc"], "y": 2.0**50 / 1000 + np.array([1, 2, 3, 2, 3, 4, 6, 7, 8])}
    assert sw.test.anova(data, "y", by="g", equal_var=True).statistic == pytest.approx(21, 1e-12)


def test_anova_of_two_groups_is_the_t_test():
    t, anova = sw.test.t(TWO, "y", by="g"), sw.test.anova(TWO, "y", by="g")
    pair = row(anova, "pairs", first="a")
    assert (anova.p_value, pair["p_adjusted"]) == pytest.approx((t.p_value, t.p_value))
    assert pair["conf_low"] == pytest.approx(t.conf_low)


def test_welchs_anova_refuses_a_constant_group_that_the_classic_one_bears():
    data = {"g": [*"aabbccd"], "y": [1, 1, 2, 4, 5, 7, 3]}
    with pytest.raises(sw.StatwrightError, match='"a" is constant'):
        sw.test.anova(pl.DataFrame(data).head(6), "y", by="g")
    assert sw.test.anova(data, "y", by="g", equal_var=True).df2 == 3


def test_many_groups_keep_the_display_short():
    rng = np.random.default_rng(1)
    data = {"g": np.repeat(np.arange(60), 5), "y": rng.normal(size=300)}
    result = sw.test.anova(data, "y", by="g")
    assert len(result.tables["pairs"]) == 60 * 59 / 2
    assert len(str(result).splitlines()) < 70


def test_conditions_that_fail_become_cautions():
    outlier = {"y": [1, 2, 3, 2, 1, 2, 3, 2, 1, 2, 90]}
    assert codes(sw.test.t(outlier, "y")) == ["skewed"]
    assert codes(sw.test.t(mean=[1, 2], sd=[1, 5], n=[9, 9], equal_var=True)) == [
        "unequal_variances"
    ]
    assert codes(sw.test.t(mean=[1, 2], sd=[0, 5], n=[9, 9])) == ["constant_group"]


def test_commands_take_typed_figures(command):
    # R: 2 * pt(-0.4 / sqrt(1.6^2 / 100 + 1.43^2 / 50), 49)
    ran = command("test t --mean 7.18,6.78 --sd 1.60,1.43 --n 100,50 --df conservative --json")
    assert ran.json["values"]["p_value"] == pytest.approx(0.12729960525979991)
    lines = {
        "test z --mean 103 --sigma 15 --n 100 --mu 100": "z = 2.00",
        "test equivalence --mean 0 --sd 1 --n 9 --margin -1,2": "lies between -1 and 2",
        "test anova --mean 1,2,3 --sd 1,1,1 --n 9,9,9 --equal-var": "F(2, 24)",
    }
    for line, wanted in lines.items():
        assert wanted in " ".join(command(line).out.split())


def test_equal_means_leave_room_for_an_effect():
    result = sw.test.anova(mean=[5, 5, 5], sd=[1, 1, 1], n=[6, 6, 6])
    assert (result.p_value, result.eta_squared) == (1, 0)
    assert result.eta_squared_high > 0.2


def test_many_small_groups_do_not_fool_the_conclusion():
    rng = np.random.default_rng(8)
    results = [
        sw.test.anova(
            {"y": rng.normal(size=120), "g": np.arange(120) // 3}, "y", by="g", posthoc="none"
        )
        for _ in range(30)
    ]
    assert sum(result.p_value < 0.05 for result in results) > 10
    assert sum("There is evidence" in result.conclusion for result in results) < 5
