from math import inf, nan, sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from statwright import StatwrightError
from statwright.numerics.binomial import clopper_pearson, wilson
from statwright.numerics.decimals import difference
from statwright.numerics.multiplicity import adjusted
from statwright.numerics.noncentral import f_limit, t_limit
from statwright.numerics.roots import solve
from statwright.numerics.studentized import StudentizedRange
from statwright.table.events import event_of


@pytest.mark.parametrize("df", [1, 2.5, 30, 1e4, 1e9])
def test_the_range_of_two_is_students_t_far_into_the_tail(df):
    q = np.array([0, 0.1, 1, 4, 12, 35])
    tails = StudentizedRange(2).sf(q, np.full(len(q), df))
    assert tails == pytest.approx(2 * stats.t.sf(q / sqrt(2), df), rel=1e-8, abs=0)


@pytest.mark.parametrize(("k", "df"), [(3, 1), (3, 12.3), (10, 4), (200, 2), (200, 900)])
def test_the_studentized_range_agrees_with_scipy(k, df):
    q, dfs = np.array([1.0, 3.5, 6.5]), np.full(3, df)
    wanted = stats.studentized_range.sf(q, k, df)
    assert StudentizedRange(k).sf(q, dfs) == pytest.approx(wanted, rel=1e-7)
    for p in (0.5, 0.05, 1e-4):
        critical = StudentizedRange(k).upper_quantile(p, dfs)
        assert StudentizedRange(k).sf(critical, dfs) == pytest.approx(p, rel=1e-8)


@given(st.integers(-(10**9), 10**9), st.integers(-999, 999), st.integers(-5, 20))
def test_differences_are_those_of_the_decimals(start, gap, decimals):
    first, second, wanted = (float(f"{n}e{-decimals}") for n in (start + gap, start, gap))
    assert difference(np.array([first]), second)[0] == wanted


def test_large_whole_numbers_keep_their_differences():
    assert difference(np.array([1.7e15 + 11, 1.7e15 + 1]), 1.7e15).tolist() == [11, 1]


@pytest.mark.parametrize("t", [-40, -1, 0, 2.5, 1999])
@pytest.mark.parametrize("df", [1, 7.5, 1e7])
def test_noncentral_limits_invert_scipys_distributions(t, df):
    for share in (0.025, 0.975):
        assert stats.nct.sf(t, df, t_limit(t, df, share)) == pytest.approx(share, rel=1e-6)
        if limit := f_limit(t * t / 3, 3, df, share):
            assert stats.ncf.sf(t * t / 3, 3, df, limit) == pytest.approx(share, rel=1e-6)


@pytest.mark.parametrize("df", [3, 1e7, inf])
def test_the_approximate_limits_join_the_exact_ones(df):
    below, above = (f_limit(root**2, 1, df, 0.025) for root in (1999.999, 2000.001))
    assert above == pytest.approx(below, rel=3e-5)


def test_a_function_that_never_crosses_has_an_infinite_root():
    assert solve(lambda x: 1.0, 0, 1) == -inf


def test_intervals_for_a_share_reach_the_ends_exactly():
    # R: prop.test(0, 20, correct = FALSE) and binom.test(20, 20)
    assert wilson(0, 20) == (0, pytest.approx(0.16112515805281935))
    assert clopper_pearson(20, 20) == (pytest.approx(0.8315665290169147), 1)


def test_gaps_count_as_no_test():
    assert adjusted([0.01, nan, 0.4], "bonferroni") == pytest.approx([0.02, nan, 0.8], nan_ok=True)


@pytest.mark.parametrize(
    ("labels", "event"),
    [(["No", "Yes"], "Yes"), (["0", "1"], "1"), (["C", "T"], "C"), (["F", "T"], "T")],
)
def test_the_event_is_yes_like_or_else_rarer(labels, event):
    assert labels[event_of(labels, [1, 9], None, "x")] == event


def test_an_unknown_event_is_refused():
    with pytest.raises(StatwrightError, match='Did you mean "Yes"'):
        event_of(["No", "Yes"], [1, 9], "yes", "x")
