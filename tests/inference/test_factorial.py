import numpy as np
import polars as pl
import pytest
from helpers import assert_same, assert_same_numbers, codes, in_batches, published, row

import statwright as sw
from statwright.analysis.inference.arithmetic.cells import CellSums

LONG = {"by": ["group", "time"], "subject": "id"}


def wide():
    rng = np.random.default_rng(4)
    treated, own = np.arange(24) % 3 == 0, rng.normal(size=24)
    values = {f"t{at}": own + 1.5 * at * treated + rng.normal(size=24) for at in range(3)}
    return pl.DataFrame({"id": np.arange(24), "group": np.where(treated, "drug", "none"), **values})


def long(frame):
    return frame.unpivot(index=["id", "group"], variable_name="time", value_name="y")


def gapped():
    return wide().with_columns(t2=pl.when(pl.col("id") > 4).then("t2"))


def unnamed_terms(result):
    return [{**term, "term": ""} for term in result.tables["terms"]]


@pytest.mark.parametrize(("frame", "method"), [(wide, "mixed_anova"), (gapped, "mixed_model")])
def test_long_wide_shuffled_and_parted_data_agree(frame, method):
    rows = long(frame()).sample(fraction=1, shuffle=True, seed=1)
    result, columns = (
        sw.compare(rows, "y", **LONG),
        sw.compare(frame(), "t0", "t1", "t2", by="group"),
    )
    assert (result.method, result.n_subjects, result.term) == (method, 24, "group:time")
    assert result.conclusion.startswith("How mean y differs with group depends on time")
    assert_same(unnamed_terms(columns), unnamed_terms(result), 1e-6)
    assert_same_numbers(sw.compare(in_batches(rows, 20), "y", **LONG), result, 1e-6)


def test_the_named_test_leaves_out_those_that_compare_keeps():
    result = sw.test.anova(long(gapped()), "y", **LONG)
    assert (result.method, result.n_subjects, result.n_dropped) == ("mixed_anova", 19, 15)
    whole = sw.test.anova(long(gapped().drop_nulls()), "y", **LONG)
    assert_same(result.tables, whole.tables)


def test_one_factor_keeps_them_too_unless_it_is_a_pair():
    rows = long(gapped())
    kept = sw.compare(rows, "y", by="time", subject="id")
    assert (kept.method, kept.n_subjects, kept.n) == ("mixed_model", 24, 67)
    assert sw.compare(gapped(), "t0", "t1", "t2").statistic == pytest.approx(kept.statistic)
    assert sw.compare(gapped(), "t1", "t2").method == "paired_t"


def test_incomplete_blocks_need_no_complete_subject():
    rows = long(wide()).filter(pl.col("time") != pl.format("t{}", pl.col("id") // 8))
    result = sw.compare(rows, "y", by="time", subject="id")
    assert (result.method, result.n_subjects, result.epsilon) == ("mixed_model", 24, None)


def test_one_gap_in_many_leaves_the_tests_much_as_they_were():
    days = published("lme4", "sleepstudy")
    whole, kept = (
        sw.compare(d, "Reaction", by="Days", subject="Subject") for d in (days, days[1:])
    )
    assert (kept.df1, kept.df2) == pytest.approx((whole.df1, whole.df2), rel=0.1)


def test_the_order_of_the_factors_only_names_the_terms():
    first = sw.test.anova(long(wide()), "y", **LONG)
    second = sw.test.anova(long(wide()), "y", by=["time", "group"], subject="id")
    assert row(second, "terms", term="time:group")["statistic"] == pytest.approx(first.statistic)
    assert {pair["within"] for pair in second.tables["simple_pairs"]} == {"drug", "none"}


def test_the_robust_test_of_two_groups_is_welchs():
    averaged = wide().with_columns(mean=pl.mean_horizontal("t0", "t1", "t2"))
    term = row(sw.test.anova(long(wide()), "y", **LONG), "terms", term="group")
    assert term["p_robust"] == pytest.approx(sw.test.t(averaged, "mean", by="group").p_value)


def test_simple_pairs_are_those_of_each_level_alone():
    data = sw.penguins().to_polars()
    crossed = sw.test.anova(data, "body_mass_g", by=["species", "sex"])
    alone = sw.test.anova(data.filter(pl.col("sex") == "male"), "body_mass_g", by="species")
    own = [pair for pair in crossed.tables["simple_pairs"] if pair["within"] == "male"]
    for field in ("estimate", "conf_low", "df", "p_adjusted"):
        wanted = [pair[field] for pair in alone.tables["pairs"]]
        assert [pair[field] for pair in own] == pytest.approx(wanted)


def test_small_cells_that_vary_most_fool_f_and_not_the_robust_test():
    rng, cells, one = np.random.default_rng(2), np.repeat(range(4), [8, 25, 25, 25]), np.eye(1)
    rejected = np.zeros(2)
    for _ in range(600):
        values = rng.normal(scale=np.where(cells, 1, 4))[None]
        sums = CellSums.of(4, cells, values, np.ones(len(cells)))
        between = sums.hypothesis([2, 2], (0, 1))
        f = sums.squares(between, one) / (sums.error(one)[0] / sums.df)
        # R: qf(0.95, 1, 79)
        rejected += f > 3.9619, sums.unpooled_test(between, one).p_value < 0.05
    assert rejected[0] / 600 > 0.2
    assert 0.03 < rejected[1] / 600 < 0.07


def test_the_conclusion_goes_by_the_robust_test_in_uneven_cells():
    noise = np.tile([-1.0, 1.0], 33)
    a, b = np.repeat(["p", "p", "q", "q"], [6, 20, 20, 20]), np.repeat([*"uvuv"], [6, 20, 20, 20])
    data = pl.DataFrame({"a": a, "b": b, "y": np.r_[4 + 6 * noise[:6], noise[6:]]})
    result = sw.test.anova(data, "y", by=["a", "b"])
    assert result.p_value < 0.05
    assert "too little evidence" in result.conclusion
    assert "allowing for unequal variances" in result.conclusion
    classic = sw.test.anova(data, "y", by=["a", "b"], equal_var=True)
    assert classic.conclusion.startswith("How mean y differs with a depends on b")
    assert "unequal_variances" in codes(classic)


def test_empty_cells_give_type_two_tests_and_say_so():
    result = sw.compare(sw.penguins(), "body_mass_g", by=["species", "island"], steps=True)
    assert "not_estimable" in codes(result)
    assert row(result, "terms", term="species:island")["p_value"] is None
    assert row(result, "means", term="species", group="Gentoo")["estimate"] is None


def test_a_level_that_only_gaps_have_is_no_empty_cell():
    extra = pl.DataFrame({"id": [99], "group": ["other"], "time": ["t0"], "y": [None]})
    rows = pl.concat([long(wide()), extra], how="vertical_relaxed")
    assert "not_estimable" not in codes(sw.compare(rows, "y", **LONG))


def test_a_model_that_memory_cannot_hold_points_to_the_test_that_it_can():
    rows = long(pl.concat([gapped()] * 40).with_columns(id=pl.int_range(pl.len())))
    parted = in_batches(rows, 500, room=50_000)
    with pytest.raises(sw.StatwrightError, match=r"in memory at once.* Or use test anova"):
        sw.compare(parted, "y", **LONG)
    assert sw.test.anova(parted, "y", **LONG).n_subjects == 19 * 40


TIMED = long(wide()).with_columns(y=pl.col("y").abs(), died=pl.col("id") % 2)
MISNAMED = long(wide()).with_columns(id=pl.col("id").replace(1, 0))


@pytest.mark.parametrize(
    ("data", "columns", "options", "words"),
    [
        (MISNAMED, ["y"], LONG, 'id "0" has rows in several levels of group'),
        (long(wide()), ["y"], {"by": ["id", "time"]}, "each cell has one case"),
        (long(wide()), ["group"], {"by": ["id", "time"]}, "need a number"),
        (long(wide()), ["y"], {"by": ["time", "time"]}, "named twice"),
        (long(wide()), ["y"], LONG | {"alternative": "less"}, "no meaning"),
        (long(wide()), ["y"], LONG | {"missing": "impute"}, "takes one factor"),
        (long(wide()).with_columns(y=2.5), ["y"], LONG, "nothing varies"),
        (long(wide()).with_columns(group=pl.lit("a")), ["y"], LONG, 'group is "a" in every row'),
        (TIMED, ["y"], {"by": ["group", "time"], "status": "died"}, "takes one grouping"),
        (wide(), ["t0", "t1"], {"by": "group", "subject": "id"}, "each row is one subject"),
        (wide(), ["t0", "t1"], {"by": "group", "independent": True}, "Give one column"),
    ],
)
def test_unsound_designs_are_refused(data, columns, options, words):
    with pytest.raises(sw.StatwrightError, match=words):
        sw.compare(data, *columns, **options)
