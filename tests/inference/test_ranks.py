from itertools import combinations, permutations, product

import numpy as np
import pytest
from helpers import codes
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

import statwright as sw

FEW = st.lists(st.integers(-3, 3), min_size=1, max_size=6)
SIDES = st.sampled_from(["two-sided", "less", "greater"])


def long(*groups):
    labels = np.repeat(range(len(groups)), [len(group) for group in groups])
    return {"y": np.concatenate(groups), "g": labels}


def share_beyond(values, seen, alternative):
    turn = {"two-sided": np.abs, "less": np.negative, "greater": np.positive}[alternative]
    return np.mean(turn(values) >= turn(seen) - 1e-9)


@given(FEW, FEW, SIDES)
def test_mann_whitney_counts_every_arrangement_of_tied_ranks(first, second, alternative):
    assume(len({*first, *second}) > 1)
    ranks = stats.rankdata(first + second) - (len(first + second) + 1) / 2
    sums = [sum(chosen) for chosen in combinations(ranks, len(first))]
    result = sw.test.mann_whitney(long(first, second), "y", by="g", alternative=alternative)
    assert result.p_value == pytest.approx(share_beyond(sums, sums[0], alternative))
    assert result.rank_biserial == pytest.approx(np.sign(np.subtract.outer(first, second)).mean())
    assert result.estimate == np.median(np.subtract.outer(first, second))


@given(FEW, SIDES)
def test_wilcoxon_counts_every_pattern_of_signs(values, alternative):
    assume(any(values))
    signed = np.array([value for value in values if value])
    ranks = stats.rankdata(abs(signed))
    sums = [ranks @ signs for signs in product([-1, 1], repeat=len(ranks))]
    result = sw.test.wilcoxon({"y": values}, "y", alternative=alternative)
    assert result.p_value == pytest.approx(share_beyond(sums, ranks @ np.sign(signed), alternative))
    assert (
        result.estimate == np.median(np.add.outer(values, values)[np.triu_indices(len(values))]) / 2
    )


def test_differences_that_are_equal_as_written_tie():
    a, b = np.array([[27, 27, 32, 37, 47, 55, 14], [28, 25, 31, 34, 45, 54, 13]])
    whole = sw.test.wilcoxon({"a": a, "b": b}, "a", "b")
    assert (
        sw.test.wilcoxon({"a": a / 10, "b": b / 10}, "a", "b").p_value == whole.p_value == 10 / 128
    )


def test_values_that_only_rounding_tells_apart_are_constant():
    with pytest.raises(sw.StatwrightError, match="constant"):
        sw.test.mann_whitney(long([0.3] * 30, [0.1 + 0.2] * 30), "y", by="g")


@pytest.mark.parametrize("decimals", [1, 2, 12])
def test_shifts_found_by_halving_equal_those_from_all_pairs(decimals):
    rng = np.random.default_rng(2)
    first, second = (rng.standard_cauchy(n).round(decimals) for n in (1100, 801))
    result = sw.test.mann_whitney(long(first, second), "y", by="g")
    assert result.estimate == pytest.approx(np.median(np.subtract.outer(first, second)), abs=1e-13)
    means = np.add.outer(first, first)[np.triu_indices(len(first))] / 2
    assert sw.test.wilcoxon({"y": first}, "y").estimate == pytest.approx(
        np.median(means), abs=1e-13
    )


def test_a_shift_from_many_values_says_that_it_used_a_grid():
    values = np.random.default_rng(3).normal(size=40_000)
    result = sw.test.mann_whitney(long(values + 0.25, values), "y", by="g")
    assert result.estimate == pytest.approx(0.25, abs=1e-3)
    assert "grid" in result.notes[1]


def test_the_grid_keeps_a_heavy_tie_in_its_place():
    amounts = np.linspace(50, 60, 60_001)
    result = sw.test.mann_whitney(long(amounts, [-1.0] + [0.0] * 9000 + [70.0]), "y", by="g")
    # By hand: nearly every difference is an amount minus 0.
    assert result.estimate == pytest.approx(55, abs=1e-3)


def test_the_grid_keeps_a_small_group_that_lies_apart():
    result = sw.test.mann_whitney(long([100, 200, 900], np.linspace(-1, 1, 200_001)), "y", by="g")
    # By hand: the middle of the one group minus the middle of the other.
    assert result.estimate == pytest.approx(200, abs=1e-3)


def test_groups_that_do_not_overlap_still_get_a_wide_interval():
    result = sw.test.mann_whitney(long([2001, 2002, 2003], np.arange(1000)), "y", by="g")
    assert result.rank_biserial == 1
    assert 0 < result.rank_biserial_low < 0.6


def test_kruskal_gives_the_exact_p_value_beside_the_approximate():
    result = sw.test.kruskal(long([1, 2], [3, 4], [5, 6, 7]), "y", by="g")
    # By hand: 6 of the 210 arrangements keep each group's ranks together.
    assert result.p_permutation == pytest.approx(6 / 210)
    assert result.p_value > 0.05
    assert codes(result) == ["small_sample"]


def test_friedmans_permutation_p_value_counts_every_order():
    rows = np.array([[1, 2, 3], [1, 3, 3], [2, 1, 3], [1, 2, 4]])
    orders = product(*(permutations(ranks) for ranks in stats.rankdata(rows, axis=1)))
    spreads = [np.sum(np.sum(order, axis=0) ** 2) for order in orders]
    result = sw.test.friedman(dict(zip("abc", rows.T, strict=True)), "a", "b", "c")
    assert result.p_permutation == pytest.approx(share_beyond(spreads, spreads[0], "greater"))


def test_shapiro_says_when_it_samples():
    result = sw.test.shapiro({"y": np.random.default_rng(4).normal(size=6000)}, "y")
    assert (result.n, result.n_tested) == (6000, 5000)
    assert "seeded sample of 5,000" in result.notes[1]


@pytest.mark.parametrize(
    ("test", "data", "options", "message"),
    [
        (sw.test.mann_whitney, long([1], [2], [3]), {"by": "g"}, "Use test kruskal"),
        (sw.test.mann_whitney, long([1, 2]), {}, "needs two groups"),
        (sw.test.wilcoxon, long([1], [2]), {"by": "g"}, "use test mann-whitney"),
        (sw.test.wilcoxon, long([4, 4]), {"mu": 4}, "constant at 4"),
        (sw.test.kruskal, long([1], [2], [3]), {"by": "g"}, "every group has 1 value"),
        (sw.test.shapiro, long([1, 2]), {}, "needs 3"),
        (sw.test.levene, long([1, 2], [3, 5, 9]), {"by": "g"}, "needs 3"),
        (sw.test.levene, long([0.1, 0.1, 0.3, 0.3], [1, 1, 7, 7]), {"by": "g"}, "constant"),
    ],
)
def test_refusals_name_the_cause(test, data, options, message):
    with pytest.raises(sw.StatwrightError, match=message):
        test(data, "y", **options)
