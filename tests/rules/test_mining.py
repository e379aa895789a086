"""The search against brute force."""

from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from helpers import row
from hypothesis import given
from hypothesis import strategies as st

import statwright as sw
from statwright.numerics import itemsets
from statwright.numerics.baskets import Baskets

BASKETS = st.lists(st.sets(st.sampled_from("abcdefg")), min_size=1, max_size=25).filter(any)
DRINKS = [
    line.split()
    for line in [
        "milk coke beer",
        "milk pepsi juice",
        "milk beer",
        "coke juice",
        "milk pepsi beer",
        "milk coke juice beer",
        "coke juice beer",
        "coke beer",
    ]
]


def subsets(items):
    return [frozenset(c) for k in range(1, len(items) + 1) for c in combinations(items, k)]


def brute_force(baskets, least, kind="frequent", longest=None):
    counts = {}
    for basket in baskets:
        for subset in subsets(sorted(basket)):
            counts[subset] = counts.get(subset, 0) + 1
    frequent = {s: count for s, count in counts.items() if count >= least}
    unfit = set()
    for larger, count in frequent.items():
        for smaller in (larger - {item} for item in larger):
            if kind == "maximal" or (kind == "closed" and frequent.get(smaller) == count):
                unfit.add(smaller)
    return {s: c for s, c in frequent.items() if s not in unfit and len(s) <= (longest or len(s))}


@given(
    BASKETS,
    st.integers(1, 5),
    st.sampled_from(["frequent", "closed", "maximal"]),
    st.sampled_from([None, None, 1, 2, 3]),
)
def test_itemsets(baskets, least, kind, longest):
    flag = "itemsets" if kind == "frequent" else kind
    rows = sw.rules(baskets, min_count=least, max_length=longest, **{flag: True}).tables["itemsets"]
    wanted = brute_force(baskets, least, kind, longest)
    assert {frozenset(r["items"]): r["count"] for r in rows} == wanted
    assert len(rows) == len(wanted)


@pytest.mark.parametrize("kind", ["frequent", "closed", "maximal"])
@pytest.mark.parametrize("batch", [1, 50, 1 << 17])
@pytest.mark.parametrize(("m", "least", "always"), [(8, 9, 0), (8, 30, 2), (70, 2, 0), (70, 4, 2)])
def test_dense_and_sparse_in_batches_of_any_size(monkeypatch, kind, batch, m, least, always):
    monkeypatch.setattr(itemsets, "_BATCH", batch)
    held = np.random.default_rng(m).random((400, m)) < 0.9 / np.arange(1, m + 1) ** (0.3 + m / 100)
    held[:, :always] = True
    baskets = Baskets.of(*np.nonzero(held), *held.shape)
    found = itemsets.mine(baskets, least, kind=kind, limit=10**6)
    sets = [frozenset(r) for members in found.members for r in found.items[members].tolist()]
    wanted = brute_force([np.flatnonzero(r).tolist() for r in held], least, kind)
    assert dict(zip(sets, found.counts, strict=True)) == wanted
    assert len(sets) == len(wanted)


@given(BASKETS, st.integers(1, 4), st.fractions(0, 1, max_denominator=7))
def test_rules(baskets, least, confidence):
    counts, n = brute_force(baskets, least), len(baskets)
    wanted = {
        (left, whole - left): count
        for whole, count in counts.items()
        for left in subsets(sorted(whole))[:-1]
        if Fraction(count, counts[left]) >= confidence
    }
    rows = sw.rules(baskets, min_count=least, min_confidence=float(confidence)).tables["rules"]
    assert len(rows) == len(wanted)
    for rule in rows:
        left, right = frozenset(rule["antecedent"]), frozenset(rule["consequent"])
        both, x, y = wanted[left, right] / n, counts[left] / n, counts[right] / n
        conviction = (1 - y) / (1 - both / x) if both < x else None
        figures = [rule[k] for k in ("support", "confidence", "lift", "leverage", "conviction")]
        assert figures == pytest.approx([both, both / x, both / x / y, both - x * y, conviction])


@pytest.mark.parametrize(
    ("options", "keeps"),
    [
        ({"containing": "pepsi,juice"}, lambda x, y, _: {"pepsi", "juice"} & (x | y)),
        ({"antecedent": ["milk"]}, lambda x, y, _: "milk" in x),
        ({"consequent": ["Beer", "coke"]}, lambda x, y, _: y <= {"beer", "coke"}),
        ({"without": "beer"}, lambda x, y, _: "beer" not in x | y),
        ({"min_length": 3, "max_length": 3}, lambda x, y, _: len(x | y) == 3),
        ({"max_consequent": 1}, lambda x, y, _: len(y) == 1),
        ({"min_lift": 1.2}, lambda x, y, lift: round(lift, 9) >= 1.2),
    ],
)
def test_filters_only_select(options, keeps):
    def keyed(**options):
        rules = sw.rules(DRINKS, min_count=1, **options).tables["rules"]
        return {(frozenset(r["antecedent"]), frozenset(r["consequent"])): r for r in rules}

    every = keyed()
    wanted = {sides: rule for sides, rule in every.items() if keeps(*sides, rule["lift"])}
    assert keyed(**options) == wanted
    assert 0 < len(wanted) < len(every)


def test_itemsets_are_filtered_too():
    found = sw.rules(DRINKS, min_count=3, itemsets=True, containing="coke", min_length=2)
    assert {r["items"] for r in found.tables["itemsets"]} == {("beer", "coke"), ("coke", "juice")}


def test_interval():
    # prop.test(4, 5, correct = FALSE, conf.level = 0.9)
    rules = sw.rules(DRINKS, level=0.9)
    rule = row(rules, "rules", antecedent=("milk",), consequent=("beer",))
    assert (rule["conf_low"], rule["conf_high"]) == pytest.approx((0.4352925, 0.9540371))


@pytest.mark.parametrize("count", [7, 14, 28, 55, 56, 57, 58])
def test_thresholds_are_inclusive(count):
    baskets = [["tea", "jam"]] * count + [["tea"]] * (100 - count)
    share = float(f"0.{count:02}")
    assert sw.rules(baskets, min_support=share, min_confidence=share).n_rules == 2
    assert sw.rules(baskets, min_support=share + 1e-12).n_rules == 0
    assert sw.rules(baskets, min_count=1, min_confidence=share + 1e-12).n_rules == 1


def test_nothing_frequent():
    result = sw.rules([["tea"], ["jam"], ["jam"], ["egg"]], min_support=0.75)
    assert (result.n_rules, result.highest_support) == (0, 0.5)
    assert "The highest support is 50%, for jam" in result.conclusion


def dense(n=200, m=24):
    return [np.flatnonzero(r).tolist() for r in np.random.default_rng(1).random((n, m)) < 0.7]


@pytest.mark.parametrize("options", [{}, {"itemsets": True}, {"closed": True}, {"maximal": True}])
def test_stops_with_a_threshold_that_works(options):
    with pytest.raises(sw.StatwrightError, match=r"over 2,000 .*min_count=\d+") as refusal:
        sw.rules(dense(), min_count=2, limit=2000, **options)
    least = int(str(refusal.value).split("min_count=")[1].split()[0])
    result = sw.rules(dense(), min_count=least, limit=2000, **options)
    assert 100 < len(next(iter(result.tables.values()))) <= 2000


def test_stops_when_no_threshold_works():
    same = [list(range(60))] * 5
    with pytest.raises(sw.StatwrightError, match="No threshold gives fewer"):
        sw.rules(same, min_count=5, itemsets=True, limit=1000)
    assert sw.rules(same, min_count=5, closed=True).n_itemsets == 1


def test_picks_a_threshold_and_says_which():
    result = sw.rules(dense(), limit=3000)
    assert 1000 < result.n_rules <= 3000
    assert f"at least {result.min_count} baskets" in result.notes[1]
    again = sw.rules(dense(), min_count=result.min_count, max_length=result.max_length)
    assert again.tables == result.tables
