"""The engine in parts against NumPy, SciPy and Polars on the whole columns."""

import numpy as np
import polars as pl
import pytest
from helpers import in_batches
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import rankdata

import statwright as sw
from scale import PART_ROWS, ROOM, sales
from statwright.engine.abreast import pooled
from statwright.engine.in_step import each_tally
from statwright.engine.long_tally import LongTally
from statwright.numerics.quantiles import median, quantiles

awkward = st.one_of(
    st.floats(-1e300, 1e300), st.sampled_from([0.0, -0.0, 1.0, 5e-324, None]), st.floats(0, 1)
)


def parted(values):
    return in_batches(sw.read(pl.DataFrame(values), as_written=True), rows=5)


@settings(max_examples=25)
@given(st.lists(awkward, min_size=20, max_size=90), st.floats(0, 1), st.floats(-2, 2))
def test_order_statistics_are_exact(values, share, limit):
    values = [*values, 0.5]
    tally, known = parted({"x": values}).tally("x"), np.sort([v for v in values if v is not None])
    assert (tally.n, len(tally), tally.low, tally.high) == (
        len(known),
        len(set(known)),
        known[0],
        known[-1],
    )
    assert tally.nth(np.arange(1, len(known) + 1)).tolist() == known.tolist()
    assert tally.value_at(np.arange(len(tally))).tolist() == np.unique(known).tolist()
    assert tally.count_below(limit) == (known < limit).sum()
    assert tally.count_below(0.0, inclusive=True) == (known <= 0).sum()
    assert tally.between(limit, share).n == ((known >= limit) & (known <= share)).sum()
    assert tally.commonest.count == np.unique(known, return_counts=True)[1].max()


@settings(max_examples=25)
@given(st.lists(st.tuples(awkward, awkward), min_size=20, max_size=90), st.booleans())
def test_ranks_are_those_of_the_complete_rows(pairs, sorted_before):
    pairs = [*pairs, (0.5, 0.25)]
    x, y = np.array(pairs, dtype=float).T
    table = parted({"x": x, "y": y})
    table.tallies(["x", "y"] * sorted_before)
    ranks = table.ranked("x", "y").collect(["x", "y"])
    both = ~np.isnan(x) & ~np.isnan(y)
    for name, values in (("x", x), ("y", y)):
        assert ranks[name][both].tolist() == rankdata(values[both]).tolist()
        assert np.isnan(ranks[name][~both]).all()


def test_heavy_ties_and_wild_values_leave_the_blocks_even():
    tally = in_batches(sales(), 100, ROOM).tally("refund")
    assert isinstance(tally, LongTally)
    assert max(entry.length for entry in tally.entries) < 2 * 200
    shares = [0, 0.25, 0.6, 0.75, 0.999, 1]
    assert quantiles(tally, shares) == pytest.approx(np.quantile(sales()["refund"], shares))
    sizes = tally.mapped(np.abs)
    assert median(sizes) == np.median(sales()["refund"].abs())
    assert sizes.sum(np.sqrt) == pytest.approx(sales()["refund"].abs().sqrt().sum())


def test_groups():
    table = in_batches(sales(), PART_ROWS, ROOM)
    (groups,) = table.engine.tallies_by(["spend"], "region")
    known = sales().drop_nulls("region")
    medians = known.group_by("region").agg(pl.col("spend").median()).sort("region")["spend"]
    found = each_tally(lambda _, tally: median(tally), groups, table.each)
    assert list(found.values()) == pytest.approx(medians.to_list())
    assert median(pooled(list(groups.values()))) == pytest.approx(known["spend"].median())


@pytest.mark.parametrize(
    "names",
    [
        ["remark"],
        ["region", "visits"],
        ["day", "region", "after"],
        ["day", "visits"],
        ["before", "day"],
    ],
)
def test_distinct_rows(names):
    engine = in_batches(sales(), PART_ROWS, ROOM).engine
    assert engine.count_distinct_rows(names) == sales().select(names).n_unique()


def test_commonest_values_and_cases():
    engine, whole = in_batches(sales(), PART_ROWS, ROOM).engine, sw.read(sales()).engine
    assert engine.distinct("remark", 5) == whole.distinct("remark", 5)
    assert engine.distinct("remark", 0).n_distinct == sales()["remark"].n_unique()
    wanted = [2999, 0, 400, 399, 0]
    assert engine.cases(wanted, ["order_id"]).equals(sales()[wanted].select("order_id"))
    assert engine.cases([], ["order_id"]).is_empty()


def test_gathering_more_than_there_is_room_for_is_refused():
    with pytest.raises(sw.StatwrightError, match=r"all 3,000 rows of spend.*memory="):
        in_batches(sales(), PART_ROWS, ROOM).collect(["spend"])
