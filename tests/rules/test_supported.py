"""Which rules are marked as supported."""

import numpy as np
import polars as pl
import pytest
from helpers import codes, row

import statwright as sw
from statwright.numerics.rule_tests import Fourfolds, exact_tail


def lists(held, names="abcdefghijklmnopqrstuvwxyz"):
    return [[names[at] for at in np.flatnonzero(basket)] for basket in held]


def supported(data, **options):
    rules = sw.rules(data, **options).tables["rules"]
    return {("".join(r["antecedent"]), "".join(r["consequent"])) for r in rules if r["supported"]}


def noise(n=3000, m=12, share=0.2):
    return np.random.default_rng(4).random((n, m)) < share


def coin(n, share):
    return np.random.default_rng(9).random(n) < share


def test_exact_tail():
    # mantelhaen.test(array(c(9, 3, 2, 16, 5, 1, 4, 10, 0, 0, 3, 4), c(2, 2, 3)), exact = TRUE,
    #                 alternative = "greater")
    tables = Fourfolds(*np.array([[30, 20, 7], [11, 9, 3], [12, 6, 0], [9, 5, 0]]))
    assert exact_tail(tables) == pytest.approx(4.4232468e-05, rel=1e-6)


def test_p_value_is_fishers_times_the_search():
    # fisher.test(matrix(c(17, 5, 3, 15), 2), alternative = "greater"), times 6 pairs and 2.
    data = {"x": ["a"] * 20 + ["b"] * 20, "y": ["c"] * 17 + ["d"] * 3 + ["c"] * 5 + ["d"] * 15}
    rule = row(sw.rules(data), "rules", antecedent=("x=a",), consequent=("y=c",))
    assert rule["p_adjusted"] == pytest.approx(12 * 1.6420936e-04, rel=1e-6)
    assert rule["supported"]
    assert sw.rules(data, alpha=0.001).n_supported == 0


def test_a_real_pair_brings_no_passengers():
    held = noise()
    held[:, 1] |= held[:, 0] & coin(len(held), 0.6)
    assert supported(lists(held)) == {("a", "b"), ("b", "a")}


def test_two_items_that_matter_only_together():
    held = noise(share=0.4, m=6)
    held[:, 2] = np.where(coin(len(held), 0.8), held[:, 0] == held[:, 1], held[:, 2])
    found = supported(lists(held))
    assert ("ab", "c") in found
    assert all(set(left + right) <= set("abc") for left, right in found)


def test_a_rule_must_beat_every_simpler_one():
    """Given any two of a, b and c, the third raises the chance of y. But a alone does more."""
    counts = {"abc": (400, 80), "ab": (400, 20), "ac": (400, 20), "bc": (400, 20), "a": (9000, 99)}
    counts[""] = (9000, 5)
    columns = {name: [] for name in "abcy"}
    for items, (n, percent) in counts.items():
        for name in "abc":
            columns[name] += [f"is {name in items}"] * n
        columns["y"] += [f"is {100 * i < percent * n}" for i in range(n)]
    found = sw.rules(columns, min_count=100)
    triple = tuple(f"{name}=is True" for name in "abc")
    assert not row(found, "rules", antecedent=triple, consequent=("y=is True",))["supported"]
    assert row(found, "rules", antecedent=triple[:1], consequent=("y=is True",))["supported"]


def test_large_baskets_alone_support_nothing():
    rng = np.random.default_rng(2)
    baskets = lists(rng.random((4000, 20)) < rng.choice([0.05, 0.5], (4000, 1), p=[0.8, 0.2]))
    pairs = sw.rules(baskets, max_length=2)
    assert min(rule["lift"] for rule in pairs.tables["rules"]) > 2
    assert pairs.n_supported == 0


def test_a_bundle_does_not_link_the_other_items():
    held = noise(m=14)
    held[:, :6] = coin(len(held), 0.4)[:, None]
    assert {item for sides in supported(lists(held), max_length=2) for item in sides} == {*"abcdef"}


def test_baskets_of_one_size():
    rng = np.random.default_rng(3)
    baskets = [["a", "b", rng.choice([*"cdefghijklmn"])] for _ in range(60)]
    baskets += [list(rng.choice([*"abcdefghijklmn"], 3, replace=False)) for _ in range(300)]
    assert supported(baskets) == {("a", "b"), ("b", "a")}


def test_cells_that_are_missing_together_are_no_association():
    rng = np.random.default_rng(6)
    frame = pl.DataFrame({name: rng.choice(["p", "q"], 2000) for name in "xy"})
    result = sw.rules(pl.concat([frame, frame.clear(3000)]))
    assert min(rule["lift"] for rule in result.tables["rules"]) > 2
    assert (result.n_supported, codes(result)) == (0, ["missing_items"])


def test_thresholds_and_filters_do_not_change_a_p_value():
    held = noise(500)
    held[:, 1] |= held[:, 0] & coin(len(held), 0.3)
    sides = {"antecedent": ("a",), "consequent": ("b",)}
    wide = row(sw.rules(lists(held), min_count=3), "rules", **sides)
    narrow = row(
        sw.rules(lists(held), min_count=30, without="c,d", containing="a"), "rules", **sides
    )
    assert wide["p_adjusted"] == narrow["p_adjusted"] < 1


def test_p_value_within_basket_sizes():
    """The tables are counted here basket by basket, by the number of other items."""
    held = noise(500)
    held[:, 1] |= held[:, 0] & coin(len(held), 0.3)
    held = held[held.any(axis=1)]

    def tail(item, side, strata):
        parts = [held[strata == stratum] for stratum in np.unique(strata)]
        counts = [
            (len(p), *p[:, [item, side]].sum(axis=0), p[:, :2].all(axis=1).sum()) for p in parts
        ]
        return exact_tail(Fourfolds(*np.array(counts).T))

    sized = [tail(item, 1 - item, held.sum(axis=1) - held[:, item]) for item in (0, 1)]
    wanted = 66 * 2 * max(2 * max(sized), tail(0, 1, np.zeros(len(held))))
    rule = row(sw.rules(lists(held)), "rules", antecedent=("a",), consequent=("b",))
    assert 1e-4 < wanted < 1
    assert rule["p_adjusted"] == pytest.approx(wanted)
