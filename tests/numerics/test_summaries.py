"""Expected values come from exact fractions, NumPy, SciPy or arithmetic by hand."""

import statistics
from fractions import Fraction
from functools import reduce

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from statwright.numerics import bins
from statwright.numerics.density import count_peaks
from statwright.numerics.moments import Moments
from statwright.numerics.quantiles import percentile_ranks, quantiles, trimmed_mean
from statwright.numerics.tally import Tally, locate

DECIMALS = st.lists(st.integers(-2000, 2000).map(lambda n: n / 10), min_size=1, max_size=40)
ANY = st.lists(st.floats(allow_infinity=False), max_size=40)
NUMPY_METHODS = [
    "inverted_cdf", "averaged_inverted_cdf", "closest_observation", "interpolated_inverted_cdf",
    "hazen", "weibull", "linear", "median_unbiased", "normal_unbiased",
]  # fmt: skip


def tally(values):
    return Tally.of(np.array(values, dtype=float))


@given(DECIMALS, st.sampled_from([0, 1e9]), st.integers(1, 9))
def test_merged_moments_are_exact_despite_a_large_offset(values, offset, size):
    x = np.array(values) + offset
    merged = reduce(Moments.merge, (Moments.of(x[i : i + size]) for i in range(0, len(x), size)))
    exact = [Fraction(value) for value in x]
    assert merged.mean == pytest.approx(float(statistics.mean(exact)), rel=1e-14, abs=1e-12)
    assert merged.population_variance == pytest.approx(
        float(statistics.pvariance(exact)), rel=1e-12
    )
    whole = Moments.of(x)
    assert [merged.skewness, merged.kurtosis] == pytest.approx(
        [whole.skewness, whole.kurtosis], abs=1e-8, nan_ok=True
    )


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_moments_neither_overflow_nor_vanish(unit):
    x = np.array([1.0, 2, 4, 9, 20])
    moments = Moments.of(x * unit)
    assert moments.sd == pytest.approx(statistics.stdev(x) * unit, rel=1e-14, abs=0)
    assert moments.kurtosis == pytest.approx(stats.kurtosis(x, bias=False))


def test_equal_decimals_have_no_spread():
    assert Moments.of(np.full(7, 0.1)).merge(Moments.of(np.full(3, 0.1))).sd == 0


@given(ANY | DECIMALS | st.lists(st.integers(0, 40).map(lambda n: 1 + n * 2e-16)))
def test_locating_agrees_with_numpy_unique(values):
    x = np.array(values, dtype=float)
    found, places = locate(x)
    present = ~np.isnan(x)
    distinct, inverse, counts = np.unique(x[present], return_inverse=True, return_counts=True)
    assert (found.values.tolist(), found.counts.tolist()) == (distinct.tolist(), counts.tolist())
    assert places[present].tolist() == inverse.tolist()
    assert (places[~present] == -1).all()


@given(DECIMALS, st.integers(1, 9), st.integers(0, 64))
def test_quantiles_agree_with_numpy(values, kind, sixty_fourths):
    wanted = np.quantile(values, sixty_fourths / 64, method=NUMPY_METHODS[kind - 1])
    assert quantiles(tally(values), sixty_fourths / 64, kind) == pytest.approx(wanted, abs=1e-9)


@given(DECIMALS.filter(lambda values: len(values) > 1))
def test_quartiles_as_medians_of_halves(values):
    ordered, half = sorted(values), len(values) // 2
    wanted = [statistics.median(part) for part in (ordered[:half], ordered, ordered[-half:])]
    assert quantiles(tally(values), [0.25, 0.5, 0.75], "halves") == pytest.approx(wanted)


def test_seven_percent_of_a_hundred_is_seven():
    assert quantiles(tally(range(1, 101)), 0.07, 1) == 7


@given(DECIMALS, st.sampled_from([0, 0.125, 0.25]))
def test_trimmed_mean_and_ranks_agree_with_scipy(values, trim):
    assert trimmed_mean(tally(values), trim) == pytest.approx(stats.trim_mean(values, trim))
    wanted = stats.percentileofscore(values, values[0], kind="mean")
    assert percentile_ranks(tally(values), values[0]) == pytest.approx(wanted)


@given(DECIMALS | st.lists(st.floats(-1e300, 1e300), min_size=1, max_size=30), st.integers(1, 50))
def test_bins_hold_every_value(values, count):
    found = tally(values)
    for made in (bins.round_bins(found), bins.counted_bins(found, count)):
        assert made.counts(found).sum() == len(values)
        assert (np.diff(made.edges) > 0).all()
    assert (bins.fine_bins(found, count).place(found.values) >= 0).all()


@pytest.mark.parametrize("step", [1, 0.1, 25, 0.125])
@pytest.mark.parametrize("size", [7, 43, 230])
def test_evenly_spread_rounded_values_give_a_flat_histogram(step, size):
    found = tally(np.repeat((np.arange(size) * step).round(3), 20))
    assert len(set(bins.round_bins(found).counts(found)[:-1])) == 1


def test_months_make_the_bins_of_a_few_years():
    days = np.arange("2021-01-01", "2024-01-01", dtype="datetime64[D]").astype(float)
    assert bins.calendar_bins(tally(days)).counts(tally(days))[:2].tolist() in ([31, 28], [90, 91])


@pytest.mark.parametrize("n", [50, 500, 20_000])
def test_noise_seldom_makes_a_second_peak(n):
    rng = np.random.default_rng(1)
    draws = (rng.normal, rng.uniform, rng.exponential, lambda size: rng.poisson(4, size))
    peaks = [count_peaks(tally(draw(size=n))) for draw in draws for _ in range(15)]
    assert peaks.count(1) >= 58


def test_separated_groups_are_peaks():
    rng = np.random.default_rng(1)
    assert count_peaks(tally(rng.normal(np.repeat([0, 5], 150)))) == 2
    assert count_peaks(tally(rng.normal(np.repeat([0, 7, 14], 300)))) == 3
