from itertools import product
from math import comb, factorial, prod

import numpy as np
import pytest
from helpers import codes, row
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

import statwright as sw

CELL = st.integers(0, 4)
ARMS = {"arm": [*"aaaabbbb"], "cured": ["yes", "yes", "yes", "no", "yes", "no", "no", "no"]}


def chance(table):
    margins = prod(map(factorial, [*table.sum(axis=0), *table.sum(axis=1)]))
    return margins / (factorial(table.sum()) * prod(map(factorial, table.ravel())))


def tables_like(table):
    rows, columns = table.sum(axis=1), table.sum(axis=0)
    splits = (
        [part for part in product(*(range(min(c, r) + 1) for c in columns)) if sum(part) == r]
        for r in rows[:-1]
    )
    for top in product(*splits):
        if (last := columns - np.sum(top, axis=0)).min() >= 0:
            yield np.array([*top, last])


@given(st.sampled_from([(2, 2), (2, 3), (2, 5), (3, 3)]), st.lists(CELL, min_size=10, max_size=10))
def test_fisher_equals_a_sum_over_every_table(shape, cells):
    table = np.reshape(cells[: prod(shape)], shape)
    assume(table.sum(axis=0).all() and table.sum(axis=1).all())
    wanted = sum(p for p in map(chance, tables_like(table)) if p <= chance(table) * (1 + 1e-9))
    assert sw.test.fisher(table=table).p_value == pytest.approx(wanted)
    assert sw.test.fisher(table=table.T[::-1]).p_value == pytest.approx(wanted)


def test_fisher_keeps_a_tiny_p_value():
    # By hand: only the two tables on a diagonal are this rare.
    assert sw.test.fisher(table=[[300, 0], [0, 300]]).p_value == pytest.approx(
        2 / comb(600, 300), 1e-9, 0
    )
    rare = 6 * factorial(20) ** 3 / factorial(60)
    assert sw.test.fisher(table=20 * np.eye(3)).p_value == pytest.approx(rare, 1e-9, 0)


def test_a_table_too_large_to_list_is_drawn_and_says_so():
    table = np.random.default_rng(1).integers(5, 40, (6, 7))
    result = sw.test.fisher(table=table)
    assert (result.method, result.n_draws) == ("fisher_monte_carlo", 100_000)
    assert result.p_value == 1 / 100_001
    assert "Monte Carlo, from 100,000 seeded draws" in result.notes[0]


@given(
    st.integers(0, 60),
    st.integers(0, 60),
    st.floats(0.01, 0.99),
    st.sampled_from(["two-sided", "less", "greater"]),
)
def test_the_binomial_test_agrees_with_scipy(successes, failures, p, alternative):
    assume(n := successes + failures)
    ours = sw.test.proportion(
        successes=successes, n=n, p=p, method="exact", alternative=alternative
    )
    theirs = stats.binomtest(successes, n, p, alternative)
    assert ours.p_value == pytest.approx(theirs.pvalue, rel=1e-8, abs=0)
    assert (ours.conf_low, ours.conf_high) == pytest.approx(theirs.proportion_ci(), abs=1e-9)


@given(st.integers(0, 30), st.integers(0, 30), st.integers(0, 30))
def test_tangos_interval_leaves_out_zero_just_when_mcnemar_rejects(b, c, same):
    assume(b + c)
    result = sw.test.mcnemar(table=[[same, b], [c, 0]])
    assert -1 <= result.conf_low <= result.estimate <= result.conf_high <= 1
    assert (result.conf_low * result.conf_high > 0) == (result.p_value < 0.05)


def test_a_zero_cell_gives_an_open_interval_and_no_nan():
    result = sw.test.proportion(successes=[0, 8], n=[20, 20])
    assert (result.risk_ratio, result.risk_ratio_low) == (0, 0)
    assert 0 < result.risk_ratio_high < 1
    turned = sw.test.proportion(successes=[8, 0], n=[20, 20])
    assert (turned.odds_ratio, turned.odds_ratio_high) == (None, None)
    assert turned.odds_ratio_low == pytest.approx(1 / result.odds_ratio_high)
    assert "∞" in str(turned)


def test_the_event_is_named_and_can_be_chosen():
    result = sw.test.proportion(ARMS, "cured", by="arm")
    assert (result.event, result.estimate) == ("yes", 0.5)
    assert sw.test.proportion(ARMS, "cured", by="arm", event="no").estimate == -0.5
    assert sw.test.proportion({"x": [*"abcc"]}, "x", event="c").successes == 2


def test_two_columns_keep_their_level_order_as_in_r():
    assert (
        sw.test.fisher(ARMS, "arm", "cured").estimate
        < 1
        < sw.test.fisher(ARMS, "cured", by="arm").estimate
    )


def test_a_declared_level_that_never_occurs_counts_against_the_fit():
    table = sw.read({"die": [*"aabb"]}, order={"die": [*"abc"]})
    result = sw.test.fit(table, "die")
    assert (result.df, row(result, "cells", level="c")["count"]) == (2, 0)
    assert codes(result) == ["small_counts"]


def test_an_empty_row_takes_no_degree_of_freedom():
    assert sw.test.independence(table=[[9, 20], [0, 0], [30, 8]]).df == 1


def test_paired_columns_are_matched_by_label_when_one_lacks_a_level():
    result = sw.test.mcnemar({"a": ["yes"] * 6, "b": ["no"] * 5 + ["yes"]}, "a", "b", exact=True)
    assert (result.n_first_only, result.p_value) == (5, 2 / 32)


def test_strata_that_cannot_speak_change_nothing():
    strata = [[10, 5, 4, 8], [6, 9, 3, 12]]
    padded = sw.test.mantel_haenszel(table=[*strata, [1, 0, 0, 0], [0, 0, 0, 0], [0, 4, 0, 7]])
    plain = sw.test.mantel_haenszel(table=strata)
    assert (padded.p_value, padded.conf_low) == (plain.p_value, plain.conf_low)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("proportion --successes 30 --n 20", "cannot be 30 successes in 20"),
        ("proportion --successes -1 --n 20", "must be 0 or more"),
        ("proportion --successes 0 --n 0", "must be 1 or more"),
        ("proportion --successes 3 --n 20 --p 50", "between 0 and 1"),
        ("proportion --successes 0 --n 20 --method wald", "no Wald interval"),
        ("proportion --successes 0,0 --n 20,20", "constant"),
        ("proportion --successes 5 --n 1e12 --method exact", "up to 1,000,000,000"),
        ("fit --counts 3,4 --proportions 0.5,0.3", "add up to 0.8"),
        ("fit --counts 3,4 --proportions 1,0", "above 0"),
        ("fit --counts 3,4 --proportions 0.2,0.3,0.5", "needs one for each"),
        ("fit --counts 0,0", "Every count"),
        ("fit --counts 7", "one category"),
        ("independence --table '1,2;3'", "equally long"),
        ("independence --table '1,2.5;3,4'", "whole number"),
        ("independence --table '1,2'", "two"),
        ("independence --table '1,0;3,0'", "constant"),
        ("fisher --table '1,2,3;4,5,6' --alternative less", "larger than 2 × 2"),
        ("mcnemar --table '9,0;0,9'", "no subject's label changes"),
        ("mcnemar --table '1,2,3;4,5,6'", "square"),
        ("mantel-haenszel --table '1,2;3,4'", "four counts"),
    ],
)
def test_impossible_counts_are_refused(command, line, message):
    ran = command(f"test {line}")
    assert ran.status == 2
    assert message in ran.err
