"""Comparisons and tests on a table in parts, where the parts could make a difference."""

import numpy as np
import polars as pl
import pytest
from helpers import Apart, assert_same_numbers, in_batches, in_parts, tiny_budget
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import stats

import statwright as sw
from scale import PART_ROWS, ROOM, sales
from statwright.analysis.inference.arithmetic import shifts
from statwright.engine.in_step import in_step
from statwright.numerics.quantiles import median

awkward = st.one_of(st.integers(-40, 40).map(float), st.sampled_from([0.0, -0.0, 1e300, -1e12]))


def agreed(verb, data, *columns, rows=7, **options):
    parted, whole = (verb(t, *columns, **options) for t in (in_batches(data, rows), data))
    assert_same_numbers(parted, whole)
    assert parted.notes == whole.notes
    return parted


@settings(max_examples=15)
@given(*[st.lists(awkward, min_size=15, max_size=50)] * 2)
def test_rank_sums_are_scipys(first, second):
    assume(len({*first, *second}) > 1)
    data = {"y": first + second, "g": ["a"] * len(first) + ["b"] * len(second)}
    table = sw.read(data, as_written=True)
    result = agreed(sw.test.mann_whitney, table, "y", by="g", rows=4)
    assert result.statistic == stats.mannwhitneyu(first, second).statistic


@pytest.mark.parametrize("verb", [sw.test.mann_whitney, sw.test.kruskal])
def test_values_that_only_rounding_tells_apart_tie_across_blocks(verb):
    rng = np.random.default_rng(1)
    plain = np.repeat([0.3, 1.0, 1.5, 7.0], [3, 90, 20, 40])
    noisy = plain + np.spacing(plain) * np.concatenate([np.arange(n) for n in (3, 90, 20, 40)])
    groups, order = rng.choice(["a", "b"], len(plain)), rng.permutation(len(plain))
    found = verb(in_batches({"y": noisy[order], "g": groups}, rows=5), "y", by="g")
    known = stats.mannwhitneyu if verb is sw.test.mann_whitney else stats.kruskal
    wanted = known(*(plain[order][groups == label] for label in "ab"))
    assert (found.statistic, found.p_value) == pytest.approx(tuple(wanted), rel=1e-12)
    assert_same_numbers(found, verb({"y": noisy[order], "g": groups}, "y", by="g"))


@pytest.mark.parametrize(
    ("verb", "columns", "options"),
    [
        (sw.test.mann_whitney, ["spend"], {"by": "member"}),
        (sw.test.wilcoxon, ["before", "after"], {}),
        (sw.compare, ["before", "after"], {"challenge": False}),
        (sw.compare, ["refund"], {"by": "region", "challenge": False}),
        (sw.compare, ["spend"], {"by": "dozen", "challenge": False}),
    ],
)
def test_the_grid_does_not_depend_on_the_parts(verb, columns, options, monkeypatch):
    monkeypatch.setattr(shifts, "MOST_VALUES", 300)
    data = sales().with_columns(dozen=pl.int_range(pl.len()) % 12)
    result = agreed(verb, sw.read(data), *columns, rows=200, **options)
    assert "about 300" in str(result)


def test_shapiro_draws_the_same_sample():
    data = {"y": np.random.default_rng(4).gamma(900, size=6000)}
    assert agreed(sw.test.shapiro, data, "y", rows=900).n_tested == 5000


def test_few_complete_rows_in_a_long_table_get_the_exact_tests():
    rng = np.random.default_rng(5)
    data = {name: rng.normal(size=300) for name in "abc"}
    data["a"][np.arange(300) % 30 > 0] = np.nan
    parted = sw.test.friedman(in_batches(data, 40, room=1000), "a", "b", "c")
    assert parted.p_permutation == sw.test.friedman(data, "a", "b", "c").p_permutation


def test_more_pairs_of_conditions_than_are_ranked_at_once():
    values = np.random.default_rng(6).normal(size=(8, 60))
    data = dict(zip("abcdefgh", values, strict=True))
    last = agreed(sw.test.friedman, data, *data, rows=20).tables["pairs"][-1]
    known = stats.wilcoxon(values[6], values[7], correction=True, method="asymptotic")
    assert last["p_value"] == pytest.approx(known.pvalue)


def visits(**changes):
    who = [f"s{i}" for i in range(40)]
    data = {
        "y": list(np.sin(np.arange(80.0))),
        "g": ["a"] * 40 + ["b"] * 40,
        "who": who + who[::-1],
    }
    for name, cells in changes.items():
        for at, cell in cells.items():
            data[name][at] = cell
    return pl.DataFrame(data)


def test_unmatched_subjects_are_counted():
    data = visits(who={3: None, 50: "stranger"}, y={9: None}, g={20: None})
    parted, whole = (sw.test.t(t, "y", by="g", subject="who") for t in (in_batches(data), data))
    assert_same_numbers(parted, whole)
    assert (parted.n, parted.findings) == (72, whole.findings)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (visits(who={38: "s2", 11: "s10"}), '"s2" has more than one row where g is "a"'),
        (visits(who={41: "s39"}), '"s39" has more than one row where g is "b"'),
        (visits(who={at: f"t{at}" for at in range(40)}), "no who has a value for every level"),
        (visits(who=dict.fromkeys(range(80), "s")), '"s" has more than one row'),
    ],
)
def test_subjects_that_repeat_or_never_match_are_refused(data, message):
    for table in (data, in_batches(data)):
        with pytest.raises(sw.StatwrightError, match=message):
            sw.test.t(table, "y", by="g", subject="who")


def test_too_many_groups_are_counted_without_gathering_them():
    with pytest.raises(sw.StatwrightError, match="has 3,000 different values"):
        sw.test.t(in_batches(sales(), PART_ROWS, ROOM), "spend", by="before")


def test_a_number_that_begins_with_zeros_and_ones():
    data = {"y": np.append(np.arange(1200) % 2, np.arange(3000.0)), "g": ["a", "b"] * 2100}
    result = sw.compare(in_batches(data, 1000, ROOM), "y", by="g", challenge=False)
    assert result.method == "welch_t"


@pytest.mark.parametrize(
    ("verb", "options"),
    [
        (sw.test.bootstrap, {"draws": 200}),
        (sw.test.permutation, {"draws": 200, "statistic": "median"}),
        (sw.compare, {"missing": "impute", "imputations": 3, "challenge": False}),
    ],
)
def test_methods_that_need_every_case_work_if_there_is_room(verb, options):
    data = sales()[:600].select("after", "member")
    agreed(verb, data, "after", by="member", rows=100, **options)
    with pytest.raises(sw.StatwrightError, match=r"all 600 .*Raise sw.read\(…, memory="):
        verb(in_batches(data, 100, room=4000), "after", by="member", **options)


def test_groups_share_their_passes():
    backend, values = Apart(tiny_budget(20)), np.random.default_rng(7).standard_t(2, (6, 150))
    table = in_parts({"y": values.ravel(), "g": np.repeat([*"abcdef"], 150)}, backend, 100)
    (groups,) = table.engine.tallies_by(["y"], "g")
    backend.passes = 0
    found = in_step(lambda t: t.between(median(t), np.inf).sum(np.square), list(groups.values()))
    assert found == pytest.approx([np.sum(own[own > np.median(own)] ** 2) for own in values])
    assert backend.passes == 3


@pytest.mark.parametrize("verb", [sw.test.kruskal, sw.test.levene, sw.test.shapiro])
def test_passes_do_not_grow_with_the_groups(verb):
    def passes(count):
        backend = Apart(tiny_budget(50))
        values = np.random.default_rng(7).standard_t(2, 150 * count)
        table = in_parts({"y": values, "g": np.arange(len(values)) % count}, backend, 150)
        verb(table, "y", by="g")
        return backend.passes

    assert passes(6) <= passes(2) + 2
